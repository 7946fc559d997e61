; ARGS: --passes=mark-noclobber
target triple = "amdgcn-amd-amdhsa"

declare void @anything()

; CHECK-LABEL: @first(
; CHECK: %n = load {{.*}}, align 4, !amdgpu.noclobber
define amdgpu_kernel void @first(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %n = load i32, ptr addrspace(1) %in
  store i32 1, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @after_store(
; CHECK: %n = load {{.*}}, align 4{{$}}
define amdgpu_kernel void @after_store(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(1) %out
  %n = load i32, ptr addrspace(1) %in
  ret void
}

; CHECK-LABEL: @after_distinct_store(
; CHECK: %n = load {{.*}}, align 4, !amdgpu.noclobber
define amdgpu_kernel void @after_distinct_store(ptr addrspace(1) %in, ptr addrspace(1) noalias %out) {
  store i32 1, ptr addrspace(1) %out
  call void @llvm.amdgcn.s.barrier()
  %n = load i32, ptr addrspace(1) %in
  ret void
}

; CHECK-LABEL: @later_store_of_a_faster_wave(
; CHECK: %n = load {{.*}}, align 4{{$}}
define amdgpu_kernel void @later_store_of_a_faster_wave(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  call void @llvm.amdgcn.s.barrier()
  %n = load i32, ptr addrspace(1) %in
  store i32 1, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @another_waves_element(
; CHECK: %n = load {{.*}}, align 4{{$}}
define amdgpu_kernel void @another_waves_element(ptr addrspace(1) noalias %in) {
  %next = getelementptr i32, ptr addrspace(1) %in, i64 1
  store i32 1, ptr addrspace(1) %next
  call void @llvm.amdgcn.s.barrier()
  %n = load i32, ptr addrspace(1) %in
  ret void
}

; CHECK-LABEL: @group_fence(
; CHECK: %n = load {{.*}}, align 4, !amdgpu.noclobber
define amdgpu_kernel void @group_fence(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  fence syncscope("workgroup") acquire
  %n = load i32, ptr addrspace(1) %in
  ret void
}

; CHECK-LABEL: @device_fence(
; CHECK: %n = load {{.*}}, align 4{{$}}
define amdgpu_kernel void @device_fence(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  fence syncscope("agent") acquire
  %n = load i32, ptr addrspace(1) %in
  ret void
}

; CHECK-LABEL: @unknown_call(
; CHECK: %n = load {{.*}}, align 4{{$}}
define amdgpu_kernel void @unknown_call(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  call void @anything()
  %n = load i32, ptr addrspace(1) %in
  ret void
}

; CHECK-LABEL: @through_a_loaded_copy(
; CHECK: %n = load {{.*}}, align 4{{$}}
define amdgpu_kernel void @through_a_loaded_copy(ptr addrspace(1) noalias %in, ptr addrspace(1) %table) {
  store ptr addrspace(1) %in, ptr addrspace(1) %table
  call void @llvm.amdgcn.s.barrier()
  %out = load ptr addrspace(1), ptr addrspace(1) %table
  store i32 1, ptr addrspace(1) %out
  call void @llvm.amdgcn.s.barrier()
  %n = load i32, ptr addrspace(1) %in
  ret void
}

; CHECK-LABEL: @volatile(
; CHECK: %n = load {{.*}}, align 4{{$}}
define amdgpu_kernel void @volatile(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %n = load volatile i32, ptr addrspace(1) %in
  ret void
}

; CHECK-LABEL: @atomic(
; CHECK: %n = load {{.*}}, align 4{{$}}
define amdgpu_kernel void @atomic(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %n = load atomic i32, ptr addrspace(1) %in monotonic, align 4
  ret void
}

; CHECK-LABEL: @shared(
; CHECK: %n = load {{.*}}, align 4{{$}}
define amdgpu_kernel void @shared(ptr addrspace(3) %in) {
  %n = load i32, ptr addrspace(3) %in
  ret void
}

; CHECK-LABEL: @no_kernel(
; CHECK: %n = load {{.*}}, align 4{{$}}
define void @no_kernel(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %n = load i32, ptr addrspace(1) %in
  ret void
}
