; RULES: integers.dl
declare void @outside()
declare void @keep(ptr)
declare void @quiet() nocallback nosync
declare i32 @setjmp(ptr) returns_twice nocallback nosync
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare i32 @personality(...)

@pair = internal global { i32, i32 } { i32 1, i32 2 }
@exported = global i32 1
@replaceable = weak constant i32 1
@preset = internal externally_initialized global i32 1
@device = internal global i32 1
@source = private constant [2 x i32] [i32 3, i32 4]

; HOLDS: only(@initialisers:%second, 2)
; HOLDS: may_be(@initialisers:%a, 7)
; HOLDS: may_be(@initialisers:%b, 7)
; HOLDS: may_be(@initialisers:%c, 7)
; HOLDS: may_be(@initialisers:%d, 7)
define void @initialisers() {
  %second = load i32, ptr getelementptr (i8, ptr @pair, i64 4)
  %a = load i32, ptr @exported
  %b = load i32, ptr @replaceable
  %c = load i32, ptr @preset
  %d = load volatile i32, ptr @device
  ret void
}

; HOLDS: only(@overwritten:%x, 2)
; HOLDS: may_read_from(@overwritten:%x, @overwritten:%entry#3)
; ABSENT: may_read_from(@overwritten:%x, @overwritten:%entry#2)
; HOLDS: unread_store(@overwritten:%entry#2)
; ABSENT: unread_store(@overwritten:%entry#3)
; HOLDS: may_be(@overwritten:%y, 2)
; HOLDS: may_be(@overwritten:%y, 3)
define void @overwritten(i1 %c) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 1, ptr %a
  store i32 2, ptr %a
  %x = load i32, ptr %a
  %either = select i1 %c, ptr %a, ptr %b
  store i32 3, ptr %either
  %y = load i32, ptr %a
  ret void
}

; HOLDS: may_be(@escaped:%x, 7)
; ABSENT: unread_store(@escaped:%entry#1)
; HOLDS: may_be(@escaped:%y, 7)
; ABSENT: unread_store(@escaped:%entry#6)
define void @escaped(i1 %c, ptr %foreign) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  call void @keep(ptr %a)
  %x = load i32, ptr %a
  %b = alloca i32
  %either = select i1 %c, ptr %b, ptr %foreign
  store i32 1, ptr %either
  %y = load i32, ptr %either
  ret void
}

; HOLDS: only(@bytes:%zero, 0)
; HOLDS: only(@bytes:%still_zero, 0)
; HOLDS: only(@bytes:%copied, 4)
; ABSENT: potential_value(@bytes:%mixed, _, _)
; ABSENT: potential_value(@bytes:%anywhere, _, _)
define void @bytes(i64 %n) {
  %cleared = alloca [4 x i32]
  call void @llvm.memset.p0.i64(ptr %cleared, i8 0, i64 16, i1 false)
  %at = getelementptr i8, ptr %cleared, i64 %n
  %zero = load i32, ptr %at
  store i8 0, ptr %at
  %still_zero = load i32, ptr %cleared
  %copy = alloca [2 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @source, i64 8, i1 false)
  %high = getelementptr i8, ptr %copy, i64 4
  %copied = load i32, ptr %high
  %parts = alloca i32
  store i32 -1, ptr %parts
  store i8 0, ptr %parts
  %mixed = load i32, ptr %parts
  %array = alloca [4 x i32]
  store i32 1, ptr %array
  %somewhere = getelementptr i8, ptr %array, i64 %n
  store i32 2, ptr %somewhere
  %anywhere = load i32, ptr %array
  ret void
}

@state = internal global i32 0

define void @called_back() {
  store i32 5, ptr @state
  ret void
}

; HOLDS: only(@others:%kept, 1)
; HOLDS: may_be(@others:%after_call, 5)
; HOLDS: may_be(@others:%after_fence, 5)
; HOLDS: may_be(@others:%atomic, 5)
define void @others() {
  store i32 1, ptr @state
  call void @quiet()
  %kept = load i32, ptr @state
  call void @outside()
  %after_call = load i32, ptr @state
  store i32 1, ptr @state
  fence acquire
  %after_fence = load i32, ptr @state
  store i32 1, ptr @state
  %atomic = load atomic i32, ptr @state monotonic, align 4
  ret void
}

define internal void @sets(ptr %p) {
  store i32 2, ptr %p
  ret void
}

define internal void @may_set(ptr %p, i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  store i32 3, ptr %p
  ret void
no:
  ret void
}

; HOLDS: only(@callees:%x, 2)
; HOLDS: may_be(@callees:%y, 2)
; HOLDS: may_be(@callees:%y, 3)
; ABSENT: may_be(@callees:%y, 1)
define void @callees(i1 %c) {
  %a = alloca i32
  store i32 1, ptr %a
  call void @sets(ptr %a)
  %x = load i32, ptr %a
  call void @may_set(ptr %a, i1 %c)
  %y = load i32, ptr %a
  ret void
}

define internal void @throws_between(ptr %p) {
  store i32 2, ptr %p
  call void @outside()
  store i32 3, ptr %p
  ret void
}

; HOLDS: may_be(@unwinding:%x, 2)
; ABSENT: unread_store(@throws_between:%0#0)
define void @unwinding() personality ptr @personality {
  %a = alloca i32
  store i32 1, ptr %a
  invoke void @throws_between(ptr %a) to label %done unwind label %caught
caught:
  %pad = landingpad { ptr, i32 } cleanup
  %x = load i32, ptr %a
  ret void
done:
  ret void
}

; HOLDS: may_be(@jumps:%x, 2)
define void @jumps(ptr %buffer) {
  %a = alloca i32
  store i32 1, ptr %a
  %again = call i32 @setjmp(ptr %buffer)
  %x = load i32, ptr %a
  store i32 2, ptr %a
  call void @outside()
  ret void
}

; A store to this call's slot does not overwrite the caller's, nor one to this turn's slot the last turn's.
; HOLDS: may_be(@instances:%x, 2)
define internal void @instances(ptr %outer, i1 %c) {
  %own = alloca i32
  store i32 1, ptr %own
  br i1 %c, label %deeper, label %read
deeper:
  store i32 2, ptr %own
  call void @instances(ptr %own, i1 false)
  ret void
read:
  %x = load i32, ptr %outer
  ret void
}

; HOLDS: may_be(@turns:%x, 2)
define void @turns(i1 %c) {
entry:
  call void @instances(ptr @pair, i1 %c)
  br label %head
head:
  %last = phi ptr [ @pair, %entry ], [ %slot, %head ]
  %slot = alloca i32
  store i32 1, ptr %slot
  %x = load i32, ptr %last
  store i32 2, ptr %slot
  br i1 %c, label %head, label %done
done:
  ret void
}
