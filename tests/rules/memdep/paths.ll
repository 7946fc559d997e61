declare void @unknown()
declare void @keeps(ptr)
declare i32 @pure(ptr) memory(read)
declare noalias ptr @malloc(i64) memory(inaccessiblemem: readwrite)
declare i32 @setjmp(ptr) returns_twice

; HOLDS: memdep(@local:%first, "Def", @local:%entry#0)
; HOLDS: memdep(@local:%again, "Def", @local:%first)
; HOLDS: memdep(@local:%other, "Clobber", @local:%entry#0)
; HOLDS: memdep(@local:%entry#4, "Def", @local:%other)
; HOLDS: memdep(@local:%wide, "Def", @local:%entry#4)
; HOLDS: memdep(@local:%high, "Clobber", @local:%wide)
; HOLDS: memdep(@local:%entry#0, "NonFuncLocal", @local)
define void @local(ptr %p, ptr %q) {
entry:
  store i32 1, ptr %p
  %first = load i32, ptr %p
  %again = load i32, ptr %p
  %other = load i32, ptr %q
  store i32 2, ptr %p
  %wide = load i64, ptr %p
  %r = getelementptr i8, ptr %p, i64 4
  %high = load i32, ptr %r
  ret void
}

; EXPECT: memdep(@translated:%x, _, _)
;   memdep(@translated:%x, "Def", @translated:%left#0)
;   memdep(@translated:%x, "NonFuncLocal", @translated)
;   memdep(@translated:%x, "NonLocal", @translated:%join)
define void @translated(ptr noalias %a, ptr noalias %b, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %a
  br label %join
right:
  store i32 2, ptr %a
  br label %join
join:
  %p = phi ptr [ %a, %left ], [ %b, %right ]
  %x = load i32, ptr %p
  ret void
}

; The store of one turn is the load of the next. Two turns back, it is merely somewhere in the array.
; EXPECT: memdep(@turns:%x, _, _)
;   memdep(@turns:%x, "Def", @turns:%entry#0)
;   memdep(@turns:%x, "Def", @turns:%loop#5)
;   memdep(@turns:%x, "NonLocal", @turns:%loop)
; HOLDS: memdep(@turns:%behind, "Def", @turns:%x)
define void @turns(ptr %p, i1 %more) {
entry:
  store i32 0, ptr %p
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i64 %i, 1
  %here = getelementptr inbounds i32, ptr %p, i64 %i
  %there = getelementptr inbounds i32, ptr %here, i64 1
  %x = load i32, ptr %here
  store i32 %x, ptr %there
  %back = getelementptr inbounds i32, ptr %here, i64 -1
  %behind = load i32, ptr %back
  br i1 %more, label %loop, label %done
done:
  ret void
}

; HOLDS: memdep(@far_back:%x, "Clobber", @far_back:%loop#3)
; HOLDS: memdep(@flips:%x, "Clobber", @flips:%loop#4)
define void @far_back(ptr %start, i1 %more) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p
  %ahead = getelementptr inbounds i32, ptr %p, i64 5
  store i32 %x, ptr %ahead
  %next = getelementptr inbounds i32, ptr %p, i64 1
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @flips(ptr noalias %a, ptr noalias %b, i1 %more) {
entry:
  br label %loop
loop:
  %c = phi i1 [ false, %entry ], [ true, %loop ]
  %from = select i1 %c, ptr %a, ptr %b
  %to = select i1 %c, ptr %b, ptr %a
  %x = load i32, ptr %from
  store i32 1, ptr %to
  br i1 %more, label %loop, label %done
done:
  ret void
}

; HOLDS: memdep(@fresh:%from_slot, "Def", @fresh:%slot)
; HOLDS: memdep(@fresh:%from_heap, "Def", @fresh:%heap)
; HOLDS: memdep(@fresh:%restarted, "Def", @fresh:%entry#6)
define void @fresh() {
entry:
  %slot = alloca i32
  %heap = call ptr @malloc(i64 4)
  call void @unknown()
  %from_slot = load i32, ptr %slot
  %from_heap = load i32, ptr %heap
  call void @llvm.lifetime.end.p0(ptr %slot)
  call void @llvm.lifetime.start.p0(ptr %slot)
  %restarted = load i32, ptr %slot
  ret void
}

; A slot is out of a call's reach until it escapes. In a loop, or after setjmp, a later escape comes first.
; HOLDS: memdep(@escape:%before, "Def", @escape:%entry#1)
; HOLDS: memdep(@escape:%after, "Clobber", @escape:%entry#6)
; HOLDS: memdep(@escape_in_loop:%x, "Clobber", @escape_in_loop:%loop#1)
; HOLDS: memdep(@escape_and_jump:%x, "Clobber", @escape_and_jump:%entry#3)
define void @escape() {
entry:
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @unknown()
  %before = load i32, ptr %slot
  call void @keeps(ptr %slot)
  store i32 2, ptr %slot
  call void @unknown()
  %after = load i32, ptr %slot
  ret void
}

define void @escape_in_loop() {
entry:
  %slot = alloca i32
  br label %loop
loop:
  store i32 1, ptr %slot
  call void @unknown()
  %x = load i32, ptr %slot
  br label %latch
latch:
  call void @keeps(ptr %slot)
  br label %loop
}

define void @escape_and_jump(ptr %context) {
entry:
  %slot = alloca i32
  %pass = call i32 @setjmp(ptr %context)
  store i32 1, ptr %slot
  call void @unknown()
  %x = load i32, ptr %slot
  call void @keeps(ptr %slot)
  ret void
}

; A pointer that was loaded before the escape cannot be the slot.
; HOLDS: memdep(@loaded:%x, "Def", @loaded:%entry#3)
; HOLDS: memdep(@loaded:%y, "Clobber", @loaded:%entry#7)
define void @loaded(ptr %holder) {
entry:
  %slot = alloca i32
  %early = load ptr, ptr %holder
  call void @keeps(ptr %slot)
  store i32 1, ptr %slot
  store i32 2, ptr %early
  %x = load i32, ptr %slot
  %late = load ptr, ptr %holder
  store i32 3, ptr %late
  %y = load i32, ptr %slot
  ret void
}

; HOLDS: memdep(@calls:%second, "Def", @calls:%first)
; HOLDS: memdep(@calls:%different, "NonFuncLocal", @calls)
; EXPECT: memdep(@calls:%third, _, _)
;   memdep(@calls:%third, "Clobber", @calls:%write#0)
;   memdep(@calls:%third, "Def", @calls:%second)
;   memdep(@calls:%third, "NonLocal", @calls:%join)
; HOLDS: memdep(@calls:%join#1, "Clobber", @calls:%third)
define void @calls(ptr %p, ptr %q, i1 %c) {
entry:
  %first = call i32 @pure(ptr %p)
  %different = call i32 @pure(ptr %q)
  %second = call i32 @pure(ptr %p)
  br i1 %c, label %write, label %join
write:
  store i32 1, ptr %q
  br label %join
join:
  %third = call i32 @pure(ptr %p)
  call void @unknown()
  ret void
}
