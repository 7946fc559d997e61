; ARGS: --passes=rewrite-out-arguments
; FILECHECK: '--implicit-check-not=define private'
; What may and may not follow the last store. Only the functions with a `.body` here are rewritten.
target triple = "amdgcn-amd-amdhsa"

declare void @anything()
declare void @looks() memory(read) nounwind willreturn
declare void @touches(ptr addrspace(5)) memory(argmem: readwrite) nounwind willreturn
declare void @pure() memory(none) nounwind willreturn
declare void @throws() memory(none) willreturn
declare void @hangs() memory(none) nounwind

; CHECK-LABEL: define {{.*}}@own_read_after(
define void @own_read_after(ptr addrspace(5) %o) {
  store i16 3, ptr addrspace(5) %o
  load i16, ptr addrspace(5) %o
  ret void
}

; CHECK-LABEL: define {{.*}}@own_read_before.body(
define void @own_read_before(ptr addrspace(5) %o) {
  load i16, ptr addrspace(5) %o
  store i16 3, ptr addrspace(5) %o
  ret void
}

; CHECK-LABEL: define {{.*}}@own_volatile_read_after(
define void @own_volatile_read_after(ptr addrspace(5) %o) {
  store i16 3, ptr addrspace(5) %o
  load volatile i16, ptr addrspace(5) %o
  ret void
}

; CHECK-LABEL: define {{.*}}@own_atomic_read_before.body(
define void @own_atomic_read_before(ptr addrspace(5) %o) {
  load atomic i16, ptr addrspace(5) %o monotonic, align 2
  store i16 3, ptr addrspace(5) %o
  ret void
}

; CHECK-LABEL: define {{.*}}@only_volatile(
define void @only_volatile(ptr addrspace(5) %o) {
  store volatile i16 3, ptr addrspace(5) %o
  ret void
}

; CHECK-LABEL: define {{.*}}@only_atomic(
define void @only_atomic(ptr addrspace(5) %o) {
  store atomic i16 3, ptr addrspace(5) %o monotonic, align 2
  ret void
}

; CHECK-LABEL: define {{.*}}@then_own_release(
define void @then_own_release(ptr addrspace(5) %o) {
  store i16 3, ptr addrspace(5) %o
  store atomic i16 4, ptr addrspace(5) %o release, align 2
  ret void
}

; LLVM 22 moves the store past each of these four reads, which may see it.
; CHECK-LABEL: define {{.*}}@other_read_after(
define void @other_read_after(ptr addrspace(5) %o, ptr addrspace(5) %q) {
  store i16 3, ptr addrspace(5) %o
  load i16, ptr addrspace(5) %q
  ret void
}

; CHECK-LABEL: define {{.*}}@other_volatile_read_after(
define void @other_volatile_read_after(ptr addrspace(5) %o, ptr addrspace(5) %q) {
  store i16 3, ptr addrspace(5) %o
  load volatile i16, ptr addrspace(5) %q
  ret void
}

; CHECK-LABEL: define {{.*}}@other_monotonic_read_after(
define void @other_monotonic_read_after(ptr addrspace(5) %o, ptr addrspace(5) %q) {
  store i16 3, ptr addrspace(5) %o
  load atomic i16, ptr addrspace(5) %q monotonic, align 2
  ret void
}

; CHECK-LABEL: define {{.*}}@reading_call_after(
define void @reading_call_after(ptr addrspace(5) %o) {
  store i16 3, ptr addrspace(5) %o
  call void @looks()
  ret void
}

; And past this one.
; CHECK-LABEL: define {{.*}}@copy_from_other_after(
define void @copy_from_other_after(ptr addrspace(5) %o, ptr addrspace(5) %q, ptr addrspace(5) noalias %to) {
  store i16 3, ptr addrspace(5) %o
  call void @llvm.memcpy.p5.p5.i32(ptr addrspace(5) %to, ptr addrspace(5) %q, i32 2, i1 false)
  ret void
}

; CHECK-LABEL: define {{.*}}@distinct_read_after.body(
define void @distinct_read_after(ptr addrspace(5) noalias %o, ptr addrspace(5) noalias %q) {
  store i16 3, ptr addrspace(5) %o
  load i16, ptr addrspace(5) %q
  ret void
}

; CHECK-LABEL: define {{.*}}@acquire_after(
define void @acquire_after(ptr addrspace(5) noalias %o, ptr addrspace(5) noalias %q) {
  store i16 3, ptr addrspace(5) %o
  load atomic i16, ptr addrspace(5) %q acquire, align 2
  ret void
}

; CHECK-LABEL: define {{.*}}@other_volatile_write_after(
define void @other_volatile_write_after(ptr addrspace(5) %o, ptr addrspace(5) %q) {
  store i16 3, ptr addrspace(5) %o
  store volatile i16 4, ptr addrspace(5) %q
  ret void
}

; CHECK-LABEL: define {{.*}}@other_release_after(
define void @other_release_after(ptr addrspace(5) %o, ptr addrspace(5) %q) {
  store i16 3, ptr addrspace(5) %o
  store atomic i16 4, ptr addrspace(5) %q release, align 2
  ret void
}

; CHECK-LABEL: define {{.*}}@other_unordered_after(
define void @other_unordered_after(ptr addrspace(5) %o, ptr addrspace(5) %q) {
  store i16 3, ptr addrspace(5) %o
  store atomic i16 4, ptr addrspace(5) %q unordered, align 2
  ret void
}

; CHECK-LABEL: define {{.*}}@argument_call_after(
define void @argument_call_after(ptr addrspace(5) %o, ptr addrspace(5) %q) {
  store i16 3, ptr addrspace(5) %o
  call void @touches(ptr addrspace(5) %q)
  ret void
}

; CHECK-LABEL: define {{.*}}@distinct_call_after.body(
define void @distinct_call_after(ptr addrspace(5) noalias %o, ptr addrspace(5) noalias %q) {
  store i16 3, ptr addrspace(5) %o
  call void @touches(ptr addrspace(5) %q)
  ret void
}

; CHECK-LABEL: define {{.*}}@unknown_call_after(
define void @unknown_call_after(ptr addrspace(5) %o) {
  store i16 3, ptr addrspace(5) %o
  call void @anything()
  ret void
}

; CHECK-LABEL: define {{.*}}@fill_after(
define void @fill_after(ptr addrspace(5) %o, ptr addrspace(5) %q) {
  store i16 3, ptr addrspace(5) %o
  call void @llvm.memset.p5.i32(ptr addrspace(5) %q, i8 1, i32 2, i1 false)
  ret void
}

; CHECK-LABEL: define {{.*}}@distinct_fill_after.body(
define void @distinct_fill_after(ptr addrspace(5) noalias %o, ptr addrspace(5) noalias %q) {
  store i16 3, ptr addrspace(5) %o
  call void @llvm.memset.p5.i32(ptr addrspace(5) %q, i8 1, i32 2, i1 false)
  ret void
}

; CHECK-LABEL: define {{.*}}@other_read_before.body(
define void @other_read_before(ptr addrspace(5) %o, ptr addrspace(5) %q) {
  load i16, ptr addrspace(5) %q
  store i16 3, ptr addrspace(5) %o
  ret void
}

; CHECK-LABEL: define {{.*}}@other_volatile_read_before.body(
define void @other_volatile_read_before(ptr addrspace(5) %o, ptr addrspace(5) %q) {
  load volatile i16, ptr addrspace(5) %q
  store i16 3, ptr addrspace(5) %o
  ret void
}

; CHECK-LABEL: define {{.*}}@release_before.body(
define void @release_before(ptr addrspace(5) %o, ptr addrspace(5) %q) {
  store atomic i16 4, ptr addrspace(5) %q release, align 2
  store i16 3, ptr addrspace(5) %o
  ret void
}

; A store does not move past any synchronisation.
; CHECK-LABEL: define {{.*}}@distinct_seq_cst_after(
define void @distinct_seq_cst_after(ptr addrspace(5) noalias %o, ptr addrspace(5) noalias %q) {
  store i16 3, ptr addrspace(5) %o
  store atomic i16 4, ptr addrspace(5) %q seq_cst, align 2
  ret void
}

; CHECK-LABEL: define {{.*}}@release_fence_after(
define void @release_fence_after(ptr addrspace(5) %o) {
  store i16 3, ptr addrspace(5) %o
  fence release
  ret void
}

; CHECK-LABEL: define {{.*}}@full_fence_after(
define void @full_fence_after(ptr addrspace(5) %o) {
  store i16 3, ptr addrspace(5) %o
  fence seq_cst
  ret void
}

; CHECK-LABEL: define {{.*}}@earlier_block.body(
define void @earlier_block(ptr addrspace(5) %o) {
  store i16 3, ptr addrspace(5) %o
  br label %end
end:
  ret void
}

; CHECK-LABEL: define {{.*}}@pure_call_after.body(
define void @pure_call_after(ptr addrspace(5) %o) {
  store i16 3, ptr addrspace(5) %o
  call void @pure()
  ret void
}

; CHECK-LABEL: define {{.*}}@unwinding_after(
define void @unwinding_after(ptr addrspace(5) %o) {
  store i16 3, ptr addrspace(5) %o
  call void @throws()
  ret void
}

; CHECK-LABEL: define {{.*}}@endless_after(
define void @endless_after(ptr addrspace(5) %o) {
  store i16 3, ptr addrspace(5) %o
  call void @hangs()
  ret void
}

; CHECK-LABEL: define {{.*}}@one_path_only(
define void @one_path_only(ptr addrspace(5) %o, i1 %c) {
  br i1 %c, label %yes, label %end
yes:
  store i16 3, ptr addrspace(5) %o
  br label %end
end:
  ret void
}

; CHECK-LABEL: define {{.*}}@read_on_a_way_that_never_returns(
define void @read_on_a_way_that_never_returns(ptr addrspace(5) %o, ptr addrspace(5) %q, i1 %c) {
  store i16 3, ptr addrspace(5) %o
  br i1 %c, label %spin, label %end
spin:
  load volatile i16, ptr addrspace(5) %q
  br label %spin
end:
  ret void
}

; CHECK-LABEL: define {{.*}}@read_in_the_next_turn(
define void @read_in_the_next_turn(ptr addrspace(5) %o, ptr addrspace(5) %q, i1 %c) {
  br label %loop
loop:
  load i16, ptr addrspace(5) %q
  store i16 3, ptr addrspace(5) %o
  br i1 %c, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: define {{.*}}@global_memory(
define void @global_memory(ptr addrspace(1) %o) {
  store i16 3, ptr addrspace(1) %o
  ret void
}

; CHECK-LABEL: define {{.*}}@a_copy(
define void @a_copy(ptr addrspace(5) byval(i16) %o) {
  store i16 3, ptr addrspace(5) %o
  ret void
}

; CHECK-LABEL: define {{.*}}@two_types(
define void @two_types(ptr addrspace(5) %o) {
  store i8 1, ptr addrspace(5) %o
  store i16 3, ptr addrspace(5) %o
  ret void
}

; CHECK-LABEL: define {{.*}}@variadic(
define void @variadic(ptr addrspace(5) %o, ...) {
  store i16 3, ptr addrspace(5) %o
  ret void
}

; CHECK-LABEL: define {{.*}}@sixteen_registers.body(
define void @sixteen_registers(ptr addrspace(5) %o) {
  store [16 x i32] zeroinitializer, ptr addrspace(5) %o
  ret void
}

; CHECK-LABEL: define {{.*}}@seventeen_registers(
define void @seventeen_registers(ptr addrspace(5) %o) {
  store [17 x i32] zeroinitializer, ptr addrspace(5) %o
  ret void
}

; CHECK-LABEL: define {{.*}}@no_room(
define [16 x i32] @no_room(ptr addrspace(5) %o) {
  store i16 3, ptr addrspace(5) %o
  ret [16 x i32] zeroinitializer
}

; CHECK-LABEL: define {{.*}}@entry_point(
define amdgpu_kernel void @entry_point(ptr addrspace(5) %o) {
  store i16 3, ptr addrspace(5) %o
  ret void
}

; CHECK-LABEL: define {{.*}}@unoptimised(
define void @unoptimised(ptr addrspace(5) %o) noinline optnone {
  store i16 3, ptr addrspace(5) %o
  ret void
}

; The scope begins anew in each turn, so the read may see the store of the turn before.
; CHECK-LABEL: define {{.*}}@scoped_read_in_the_next_turn(
define void @scoped_read_in_the_next_turn(ptr addrspace(5) %o, ptr addrspace(5) %q, i1 %c) {
  br label %loop
loop:
  %from = phi ptr addrspace(5) [ null, %0 ], [ %q, %write ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  load i16, ptr addrspace(5) %from, !noalias !0
  br i1 %c, label %write, label %stop
write:
  store i16 3, ptr addrspace(5) %o, !alias.scope !0
  br i1 %c, label %loop, label %end
stop:
  unreachable
end:
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
