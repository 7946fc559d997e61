; What calls and atomics clobber.
@g = global i32 0
@fixed = constant i32 1

declare void @unknown()
declare void @reader() memory(read)
declare void @through(ptr captures(none), ptr readonly captures(none)) memory(argmem: readwrite)
declare noalias ptr @calloc(i64, i64) memory(inaccessiblemem: readwrite) allockind("alloc,zeroed")
declare i32 @setjmp(ptr) returns_twice

; EXPECT: clobber(@unknown_call:%global, _)
;   clobber(@unknown_call:%global, @unknown_call:%entry#2)
; HOLDS: clobber(@unknown_call:%private, @unknown_call:%entry#1)
; HOLDS: clobber(@unknown_call:%constant, @unknown_call)
; HOLDS: memory_use(@unknown_call:%entry#3)
; HOLDS: clobber(@unknown_call:%entry#3, @unknown_call:%entry#2)
define void @unknown_call() {
entry:
  %s = alloca i32
  store i32 1, ptr %s
  call void @unknown()
  call void @reader()
  %global = load i32, ptr @g
  %private = load i32, ptr %s
  %constant = load i32, ptr @fixed
  ret void
}

; HOLDS: clobber(@arguments:%written, @arguments:%entry#2)
; HOLDS: clobber(@arguments:%read, @arguments)
; HOLDS: clobber(@arguments:%global, @arguments)
; A bundle may do what the callee's attributes rule out.
; HOLDS: clobber(@arguments:%after.bundle, @arguments:%entry#6)
define void @arguments() {
entry:
  %a = alloca i32
  %b = alloca i32
  call void @through(ptr %a, ptr %b)
  %written = load i32, ptr %a
  %read = load i32, ptr %b
  %global = load i32, ptr @g
  call void @reader() [ "anything"() ]
  %after.bundle = load i32, ptr @g
  ret void
}

; HOLDS: clobber(@lengths:%inside, @lengths:%entry#0)
; HOLDS: clobber(@lengths:%beyond, @lengths)
; HOLDS: clobber(@lengths:%perhaps, @lengths:%entry#5)
define void @lengths(ptr %p, i64 %n) {
entry:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i1 false)
  %seventh = getelementptr i8, ptr %p, i64 7
  %eighth = getelementptr i8, ptr %p, i64 8
  %inside = load i8, ptr %seventh
  %beyond = load i8, ptr %eighth
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  %perhaps = load i8, ptr %eighth
  ret void
}

; HOLDS: clobber(@zeroed:%x, @zeroed:%p)
define void @zeroed() {
  %p = call ptr @calloc(i64 1, i64 4)
  %x = load i32, ptr %p
  ret void
}

; HOLDS: clobber(@twice:%x, @twice:%again)
define void @twice(ptr %buffer) {
  %s = alloca i32
  store i32 1, ptr %s
  %again = call i32 @setjmp(ptr %buffer)
  %x = load i32, ptr %s
  ret void
}

; An acquire shows other threads' stores, but none to a slot that they cannot know.
; HOLDS: clobber(@atomics:%relaxed, @atomics)
; HOLDS: clobber(@atomics:%global, @atomics:%acquire)
; HOLDS: clobber(@atomics:%private, @atomics)
; HOLDS: clobber(@atomics:%second, @atomics:%first)
define void @atomics(ptr noalias %flag, ptr noalias %device) {
  %s = alloca i32
  %monotonic = load atomic i32, ptr %flag monotonic, align 4
  %relaxed = load i32, ptr @g
  %acquire = load atomic i32, ptr %flag acquire, align 4
  %global = load i32, ptr @g
  %private = load i32, ptr %s
  %first = load volatile i32, ptr %device
  %second = load volatile i32, ptr @g
  ret void
}
