; Summaries, and the clobbers that use them. Each answer that is finer than `clobber` has a near miss beside it.
@g = global i32 0
@h = global i32 0
@saved = global ptr null

declare void @unknown()
declare noalias ptr @malloc(i64) memory(inaccessiblemem: readwrite)
declare void @keeps_but_writes(ptr captures(none))
declare void @barrier() convergent

; EXPECT: function_may_through(@copy, _, _)
;   function_may_through(@copy, 0, "write")
;   function_may_through(@copy, 1, "read")
; ABSENT: function_may(@copy, _, _)
; ABSENT: function_captures(@copy, _)
define void @copy(ptr %to, ptr %from) {
  %slot = alloca i32
  %x = load i32, ptr %from
  store i32 %x, ptr %slot
  %field = getelementptr i8, ptr %to, i64 4
  store i32 %x, ptr %field
  ret void
}

; Through a recursion that swaps its arguments.
; HOLDS: function_may_through(@swapping, 1, "write")
; HOLDS: function_may_on_global(@swapping, @h, "read")
; HOLDS: calls(@swapping, @swapping)
; ABSENT: calls_indirectly(@swapping)
define void @swapping(ptr %a, ptr %b) {
  call void @copy(ptr %a, ptr @h)
  call void @swapping(ptr %b, ptr %a)
  ret void
}

define void @sets_g() {
  call void @copy(ptr @g, ptr @h)
  ret void
}

; HOLDS: function_captures(@saves, 0)
define void @saves(ptr %p) {
  store ptr %p, ptr @saved
  ret void
}

; HOLDS: function_captures(@lends, 0)
define void @lends(ptr %p, i1 %c) {
  %q = select i1 %c, ptr %p, ptr @g
  call void @saves(ptr %q)
  ret void
}

define ptr @returns(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4
  ret ptr %q
}

define void @reads_and_calls(ptr %p) {
  %x = load i32, ptr %p
  call void @unknown()
  ret void
}

define void @spills(ptr captures(none) %p) {
  %slot = alloca ptr
  store ptr %p, ptr %slot
  %again = load ptr, ptr %slot
  store i32 1, ptr %again
  ret void
}

define void @wraps(ptr %p) {
  call void @keeps_but_writes(ptr %p)
  ret void
}

define ptr @allocates() {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p
  ret ptr %p
}

define void @variadic(i32 %n, ...) {
  %list = alloca [4 x ptr]
  call void @llvm.va_start.p0(ptr %list)
  %p = va_arg ptr %list, ptr
  store i32 1, ptr %p
  ret void
}

; ABSENT: function_may_through(@changes_its_copy, _, _)
define void @changes_its_copy(ptr byval(i32) %p) {
  store i32 1, ptr %p
  ret void
}

; ABSENT: summarised(@replaceable)
define linkonce_odr void @replaceable(ptr %p) {
  ret void
}

define void @synchronises() convergent {
  call void @barrier()
  ret void
}

; HOLDS: calls_indirectly(@indirect)
; HOLDS: function_may(@indirect, "other", "write")
define void @indirect(ptr %f) {
  call void %f()
  ret void
}

; HOLDS: summary_clobber(@arguments:%written, @arguments:%entry#2)
; HOLDS: summary_clobber(@arguments:%read, @arguments)
; HOLDS: summary_clobber(@arguments:%global, @arguments)
; HOLDS: clobber(@arguments:%global, @arguments:%entry#2)
; HOLDS: summary_clobber(@arguments:%after.bundle, @arguments:%entry#6)
; HOLDS: summary_clobber(@arguments:%after.replaceable, @arguments:%entry#8)
define void @arguments() {
entry:
  %a = alloca [2 x i32]
  %b = alloca i32
  call void @copy(ptr %a, ptr %b)
  %written = load i32, ptr %a
  %read = load i32, ptr %b
  %global = load i32, ptr @g
  call void @copy(ptr %a, ptr %b) [ "any"() ]
  %after.bundle = load i32, ptr @g
  call void @replaceable(ptr %a)
  %after.replaceable = load i32, ptr @g
  ret void
}

; The argument may point to either global.
; HOLDS: summary_clobber(@globals:%written, @globals:%entry#0)
; HOLDS: summary_clobber(@globals:%other, @globals)
; HOLDS: summary_clobber(@globals:%through, @globals:%entry#0)
; HOLDS: summary_clobber(@globals:%passed, @globals:%entry#4)
define void @globals(ptr %p) {
entry:
  call void @sets_g()
  %written = load i32, ptr @g
  %other = load i32, ptr @h
  %through = load i32, ptr %p
  call void @copy(ptr %p, ptr %p)
  %passed = load i32, ptr @h
  ret void
}

; The call still depends on the store to what it reads.
; HOLDS: summary_clobber(@confined:%entry#2, @confined:%entry#1)
; HOLDS: summary_clobber(@confined:%x, @confined:%entry#1)
; HOLDS: clobber(@confined:%x, @confined:%entry#4)
; HOLDS: summary_clobber(@confined:%y, @confined:%entry#4)
; ABSENT: summary_escapes(@confined:%slot)
define void @confined() {
entry:
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @reads_and_calls(ptr %slot)
  %p = load ptr, ptr @saved
  store i32 2, ptr %p
  %x = load i32, ptr %slot
  store i32 3, ptr %slot
  %y = load i32, ptr %p
  ret void
}

; HOLDS: summary_clobber(@captured:%lent.x, @captured:%entry#6)
; HOLDS: summary_clobber(@captured:%returned.x, @captured:%entry#6)
; HOLDS: summary_clobber(@captured:%variadic.x, @captured:%entry#6)
define void @captured(i1 %c) {
entry:
  %lent = alloca i32
  %returned = alloca i32
  %variadic = alloca i32
  call void @lends(ptr %lent, i1 %c)
  %p = call ptr @returns(ptr %returned)
  call void (i32, ...) @variadic(i32 1, ptr %variadic)
  store i32 1, ptr %p
  %lent.x = load i32, ptr %lent
  %returned.x = load i32, ptr %returned
  %variadic.x = load i32, ptr %variadic
  ret void
}

; Writes that do not go through the argument's own name.
; HOLDS: summary_clobber(@hidden:%spilled, @hidden:%entry#1)
; HOLDS: summary_clobber(@hidden:%wrapped, @hidden:%entry#3)
; HOLDS: summary_clobber(@hidden:%allocated, @hidden:%p)
define void @hidden() {
entry:
  %slot = alloca i32
  call void @spills(ptr %slot)
  %spilled = load i32, ptr %slot
  call void @wraps(ptr %slot)
  %wrapped = load i32, ptr %slot
  %p = call ptr @allocates()
  %allocated = load i32, ptr %p
  ret void
}

; HOLDS: summary_clobber(@copied:%entry#1, @copied:%entry#0)
; HOLDS: summary_clobber(@copied:%x, @copied:%entry#0)
define void @copied() {
entry:
  store i32 1, ptr @g
  call void @changes_its_copy(ptr byval(i32) @g)
  %x = load i32, ptr @g
  ret void
}

; Other threads have the same `noalias` argument.
; HOLDS: summary_clobber(@threads:%x, @threads:%entry#1)
; HOLDS: summary_clobber(@threads:%y, @threads:%entry#3)
define void @threads(ptr noalias %shared) {
entry:
  call void @reads_and_calls(ptr %shared)
  call void @synchronises()
  %x = load i32, ptr %shared
  fence acquire
  %y = load i32, ptr %shared
  ret void
}
