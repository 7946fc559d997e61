; ARGS: --passes=replace-alloca
; A slot has `undef` where the copy has not written, so its source must have no poison there.
target triple = "amdgcn-amd-amdhsa"

@unknown = external addrspace(4) constant [2 x i32], align 4
@defined = addrspace(4) constant [2 x i32] [i32 3, i32 4], align 4
@poisoned = addrspace(4) constant [2 x i32] [i32 3, i32 poison], align 4

; CHECK-LABEL: @read_before_copy(
; CHECK: %a = load i32, ptr addrspace(5) %of_unknown
; CHECK: %b = load i32, ptr addrspace(4) @defined
define void @read_before_copy() {
  %of_unknown = alloca [2 x i32], align 4, addrspace(5)
  %of_defined = alloca [2 x i32], align 4, addrspace(5)
  %a = load i32, ptr addrspace(5) %of_unknown
  %b = load i32, ptr addrspace(5) %of_defined
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %of_unknown, ptr addrspace(4) @unknown, i64 8, i1 false)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %of_defined, ptr addrspace(4) @defined, i64 8, i1 false)
  ret void
}

; CHECK-LABEL: @partial_copy(
; CHECK: %a = load i32, ptr addrspace(4) @poisoned
; CHECK: %b = load i32, ptr addrspace(5) %second
define void @partial_copy() {
  %read_within = alloca [2 x i32], align 4, addrspace(5)
  %read_beyond = alloca [2 x i32], align 4, addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %read_within, ptr addrspace(4) @poisoned, i64 4, i1 false)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %read_beyond, ptr addrspace(4) @poisoned, i64 4, i1 false)
  %a = load i32, ptr addrspace(5) %read_within
  %second = getelementptr inbounds i8, ptr addrspace(5) %read_beyond, i32 4
  %b = load i32, ptr addrspace(5) %second
  ret void
}

; CHECK-LABEL: @lifetimes(
; CHECK: %a = load i32, ptr addrspace(4) @unknown
; CHECK: %b = load i32, ptr addrspace(5) %restarted
define void @lifetimes() {
  %started = alloca [2 x i32], align 4, addrspace(5)
  %restarted = alloca [2 x i32], align 4, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %started)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %started, ptr addrspace(4) @unknown, i64 8, i1 false)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %restarted, ptr addrspace(4) @unknown, i64 8, i1 false)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %restarted)
  %a = load i32, ptr addrspace(5) %started
  %b = load i32, ptr addrspace(5) %restarted
  ret void
}
