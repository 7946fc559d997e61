; ARGS: --passes=infer-address-spaces
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @kernel(
; CHECK: %slot = alloca ptr
; CHECK: call void @llvm.lifetime.start.p0(ptr %slot)
; CHECK-NEXT: store ptr %out, ptr addrspace(5) %slot.as5
; CHECK-NEXT: %again = load ptr, ptr addrspace(5) %slot.as5
; CHECK: store volatile i32 1, ptr addrspace(1) %again.as1
; CHECK-NEXT: atomicrmw add ptr %count,
; CHECK-NEXT: load volatile i32, ptr %count
define ptx_kernel void @kernel(ptr %out) {
  %slot = alloca ptr
  %count = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  store ptr %out, ptr %slot
  %again = load ptr, ptr %slot
  store volatile i32 1, ptr %again
  atomicrmw add ptr %count, i32 1 monotonic
  load volatile i32, ptr %count
  ret void
}

; A cast here does not keep null.
; CHECK-LABEL: @perhaps_null(
; CHECK: %either = select i1 %c, ptr %flat, ptr null
; CHECK: icmp eq ptr %either, null
define i1 @perhaps_null(ptr addrspace(3) %shared, i1 %c) {
  %flat = addrspacecast ptr addrspace(3) %shared to ptr
  %either = select i1 %c, ptr %flat, ptr null
  store i8 0, ptr %either
  %none = icmp eq ptr %either, null
  ret i1 %none
}

; CHECK-LABEL: @tests(
; CHECK: %unsure = call i1 @llvm.nvvm.isspacep.shared(ptr %before)
; CHECK-NEXT: call void @answers(i1 true, i1 false, i1 %unsure)
declare void @answers(i1, i1, i1)
define void @tests(ptr addrspace(3) %shared) {
  %flat = addrspacecast ptr addrspace(3) %shared to ptr
  %after = getelementptr i8, ptr %flat, i64 8
  %before = getelementptr i8, ptr %flat, i64 -8
  %yes = call i1 @llvm.nvvm.isspacep.shared.cluster(ptr %after)
  %no = call i1 @llvm.nvvm.isspacep.local(ptr %after)
  %unsure = call i1 @llvm.nvvm.isspacep.shared(ptr %before)
  call void @answers(i1 %yes, i1 %no, i1 %unsure)
  ret void
}

; CHECK-LABEL: @there_and_back(
; CHECK-NEXT: %next = getelementptr i8, ptr addrspace(3) %shared, i64 8
; CHECK-NEXT: ret ptr addrspace(3) %next
define ptr addrspace(3) @there_and_back(ptr addrspace(3) %shared) {
  %flat = addrspacecast ptr addrspace(3) %shared to ptr
  %next = getelementptr i8, ptr %flat, i64 8
  %back = addrspacecast ptr %next to ptr addrspace(3)
  ret ptr addrspace(3) %back
}
