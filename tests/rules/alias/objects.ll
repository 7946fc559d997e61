; Distinct objects, and the ways in which a pointer gets out. Each load is named for its pointer.
@g = global i32 0
@h = global i32 0
@twin = alias i32, ptr @g
@replaceable = weak alias i32, ptr @g
@small = global i8 0, align 1
@replaced = weak global i8 0, align 1

declare noalias ptr @allocate()
declare void @keep(ptr)
declare void @look(ptr captures(none))
declare { i32, ptr } @wrap(ptr) memory(none) nounwind willreturn
declare ptr @pass(ptr captures(ret: address, provenance))

; HOLDS: no_alias(@kinds:%g, @kinds:%h)
; HOLDS: must_alias(@kinds:%g, @kinds:%twin)
; HOLDS: may_alias(@kinds:%h, @kinds:%replaceable)
; HOLDS: may_alias(@kinds:%arg, @kinds:%g)
; HOLDS: no_alias(@kinds:%arg, @kinds:%slot)
; HOLDS: no_alias(@kinds:%arg, @kinds:%new)
; HOLDS: no_alias(@kinds:%arg, @kinds:%restrict)
; HOLDS: no_alias(@kinds:%either, @kinds:%h)
; HOLDS: may_alias(@kinds:%either, @kinds:%slot)
; HOLDS: no_alias(@kinds:%arg, @kinds:%small)
; HOLDS: may_alias(@kinds:%arg, @kinds:%replaced)
; HOLDS: may_alias(@kinds:%g, @escapes:%loaded)
define void @kinds(ptr %p, ptr noalias %r, i1 %c) {
  %s = alloca i32
  %n = call ptr @allocate()
  %e = select i1 %c, ptr %s, ptr @g
  %g = load i32, ptr @g
  %h = load i32, ptr @h
  %twin = load i32, ptr @twin
  %replaceable = load i32, ptr @replaceable
  %small = load i8, ptr @small
  %replaced = load i8, ptr @replaced
  %arg = load i32, ptr %p
  %restrict = load i32, ptr %r
  %slot = load i32, ptr %s
  %new = load i32, ptr %n
  %either = load i32, ptr %e
  ret void
}

; EXPECT: escapes
;   escapes(@escapes:%as.integer)
;   escapes(@escapes:%in.struct)
;   escapes(@escapes:%in.vector)
;   escapes(@escapes:%kept)
;   escapes(@escapes:%r)
;   escapes(@escapes:%stored)
; HOLDS: no_alias(@escapes:%private, @escapes:%loaded)
; HOLDS: may_alias(@escapes:%public, @escapes:%loaded)
; HOLDS: may_alias(@escapes:%restrict, @escapes:%loaded)
; HOLDS: may_alias(@escapes:%given, @escapes:%returned)
define ptr @escapes(ptr %out, ptr noalias %r) {
  %looked.at = alloca i32
  %kept = alloca i32
  %stored = alloca i32
  %as.integer = alloca i32
  %in.struct = alloca i32
  %in.vector = alloca i32
  %passed = alloca i32
  call void @look(ptr %looked.at)
  %same = icmp eq ptr %looked.at, %out
  call void @keep(ptr %kept)
  %inside = getelementptr i8, ptr %stored, i64 1
  store ptr %inside, ptr %out
  store ptr %r, ptr %out
  %address = ptrtoint ptr %as.integer to i64
  %wrapped = call { i32, ptr } @wrap(ptr %in.struct)
  %lanes = getelementptr i8, ptr %in.vector, <2 x i64> zeroinitializer
  %back = call ptr @pass(ptr %passed)
  %q = load ptr, ptr %out
  %loaded = load i32, ptr %q
  %private = load i32, ptr %looked.at
  %public = load i32, ptr %stored
  %restrict = load i32, ptr %r
  %given = load i32, ptr %passed
  %returned = load i32, ptr %back
  ret ptr %looked.at
}

; HOLDS: no_alias(@null:%a, @null:%b)
define void @null(ptr %p, i1 %c) {
  %s = alloca i32
  %e = select i1 %c, ptr %s, ptr null
  %a = load i32, ptr %e
  %b = load i32, ptr %p
  ret void
}

; An offset that stays in bounds cannot lead to the start of an object. One that may leave them can.
; HOLDS: no_alias(@deep:%inside, @deep:%g)
; HOLDS: may_alias(@deep:%anywhere, @deep:%g)
define void @deep(ptr %p) {
  %i = getelementptr inbounds i8, ptr %p, i64 8
  %a = getelementptr i8, ptr %p, i64 8
  %inside = load i8, ptr %i
  %anywhere = load i8, ptr %a
  %g = load i32, ptr @g
  ret void
}

; A coroutine may resume on another thread.
; ABSENT: must_alias(@resumes:%before, @resumes:%after)
; HOLDS: may_alias(@resumes:%before, @resumes:%after)
@per_thread = thread_local global i32 0
define void @resumes() presplitcoroutine {
  %before = load i32, ptr @per_thread
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  %after = load i32, ptr @per_thread
  ret void
}
