; What calls, `noalias` and type tags promise, and where real programs need them not to be believed.
target datalayout = "e-p:64:64-i64:64"

@declared = external global i32
@counter = global i32 0

declare ptr @_Znwm(i64) nobuiltin
declare ptr @sized(i64) allocsize(0)
declare double @sets_errno(double) memory(errnomem: write)
declare void @fills(ptr) memory(argmem: write)
declare void @copies(ptr byval(i32)) memory(none)
declare void @keeps(ptr)
declare void @barrier() convergent

define ptr @_Znam(i64 %size) nobuiltin {
  store i32 1, ptr @counter
  ret ptr null
}

; ABSENT: may_mod(@new:%sane, @new:%long)
; HOLDS: may_mod(@new:%sane, @new:%int)
; HOLDS: may_mod(@new:%direct, @new:%long)
; HOLDS: may_mod(@new:%not_sane, @new:%long)
; HOLDS: may_mod(@new:%replaced, @new:%long)
define void @new(ptr %p) {
  %sane = call noalias ptr @_Znwm(i64 8) builtin
  %direct = call noalias ptr @_Znwm(i64 8)
  %not_sane = call ptr @_Znwm(i64 8) builtin
  %replaced = call noalias ptr @_Znam(i64 8) builtin
  %long = load i64, ptr %p
  %int = load i32, ptr %p
  ret void
}

; HOLDS: may_mod(@errno:%call, @errno:%int)
; ABSENT: may_mod(@errno:%call, @errno:%double)
define void @errno(ptr %p) {
  %call = call double @sets_errno(double 1.0)
  %int = load i32, ptr %p
  %double = load double, ptr %p
  ret void
}

; HOLDS: no_alias(@sizes:%byte, @sizes:%int)
; HOLDS: may_alias(@sizes:%byte, @sizes:%small)
; HOLDS: no_alias(@sizes:%global, @sizes:%field)
; HOLDS: may_alias(@sizes:%global, @sizes:%int)
define void @sizes(ptr %slot) {
  %new = call noalias ptr @sized(i64 2)
  call void @keeps(ptr %new)
  %p = load ptr, ptr %slot
  %byte = load i8, ptr %new
  %int = load i32, ptr %p
  %small = load i16, ptr %p
  %global = load i32, ptr @declared
  %q = getelementptr inbounds i8, ptr %p, i64 4
  %field = load i32, ptr %q
  ret void
}

; HOLDS: may_alias(@oversized:%int, @oversized:%long)
define void @oversized() {
  %slot = alloca i32, align 4
  %int = load i32, ptr %slot
  %long = load i64, ptr %slot
  ret void
}

; ABSENT: may_mod(@tail:%entry#3, @tail:%x)
; HOLDS: may_mod(@tail:%entry#4, @tail:%x)
; HOLDS: may_ref(@tail:%entry#5, @tail:%x)
define void @tail(ptr %holder) {
entry:
  %slot = alloca i32
  call void @keeps(ptr %slot)
  %p = load ptr, ptr %holder
  tail call void @fills(ptr %p)
  call void @fills(ptr %p)
  tail call void @copies(ptr byval(i32) %p)
  %x = load i32, ptr %slot
  ret void
}

define void @helper() convergent {
  ret void
}

define void @__syncthreads() convergent {
  call void @barrier()
  ret void
}

; ABSENT: may_mod(@device:%entry#0, @device:%read)
; HOLDS: may_mod(@device:%entry#0, @device:%entry#4)
; ABSENT: may_mod(@device:%entry#1, @device:%entry#4)
; HOLDS: may_mod(@device:%entry#2, @device:%entry#4)
; HOLDS: may_mod(@device:%entry#1, @device:%updated)
; HOLDS: may_mod(@device:%entry#0, @device:%lent)
; ABSENT: may_mod(@device:%entry#0, @device:%entry#7)
define void @device(ptr noalias sret(i32) %result, ptr noalias %in, ptr noalias %out, ptr noalias %both, ptr noalias %passed) {
entry:
  call void @barrier()
  call void @helper()
  call void @__syncthreads()
  %read = load i32, ptr %in
  store i32 1, ptr %out
  %updated = load i32, ptr %both
  store i32 2, ptr %both
  store i32 3, ptr %result
  call void @fills(ptr captures(none) %passed)
  %lent = load i32, ptr %passed
  ret void
}

; HOLDS: may_mod(@kernel:%entry#0, @kernel:%entry#1)
define ptx_kernel void @kernel(ptr noalias %out) {
entry:
  call void @helper()
  store i32 1, ptr %out
  ret void
}

; A header may be the start of a larger struct. Two larger ones are still apart.
; HOLDS: may_alias(@header:%as_header, @header:%as_table)
; HOLDS: no_alias(@header:%as_table, @header:%as_string)
; HOLDS: no_alias(@header:%as_header, @header:%other_field)
define void @header(ptr %p, ptr %q, ptr %r, ptr %s) {
  %as_header = load i32, ptr %p, !tbaa !{!3, !1, i64 4}
  %as_table = load i32, ptr %q, !tbaa !{!4, !1, i64 4}
  %as_string = load i32, ptr %r, !tbaa !{!5, !1, i64 4}
  %other_field = load i32, ptr %s, !tbaa !{!4, !1, i64 0}
  ret void
}

; The block from the free list is given a new type.
; HOLDS: may_alias(@reuse:%link, @reuse:%join#1)
; HOLDS: no_alias(@reuse:%unrelated, @reuse:%join#1)
define void @reuse(ptr %list, ptr %fresh, ptr %other, i1 %has_one) {
entry:
  %unrelated = load i32, ptr %other, !tbaa !{!1, !1, i64 0}
  br i1 %has_one, label %take, label %join
take:
  %link = load i32, ptr %list, !tbaa !{!1, !1, i64 0}
  br label %join
join:
  %block = phi ptr [ %list, %take ], [ %fresh, %entry ]
  store float 1.0, ptr %block, !tbaa !{!2, !2, i64 0}
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!"Header", !1, i64 0, !1, i64 4}
!4 = !{!"Table", !1, i64 0, !1, i64 4, !1, i64 8}
!5 = !{!"String", !1, i64 0, !1, i64 4, !2, i64 8}

declare i8 @llvm.coro.suspend(token, i1)

; HOLDS: clobber(@suspends:%after, @suspends:%state)
define i32 @suspends(ptr noalias %p) presplitcoroutine {
  store i32 1, ptr %p
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  %after = load i32, ptr %p
  ret i32 %after
}
