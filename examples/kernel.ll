; A kernel that takes a pointer to pointers, and mixes one of them with shared memory.
target triple = "amdgcn-amd-amdhsa"

@tile = addrspace(3) global float undef

define amdgpu_kernel void @scale(ptr %rows, i1 %cached) {
entry:
  %row = load ptr, ptr %rows
  %either = select i1 %cached, ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr %row
  %x = load float, ptr %either
  store float %x, ptr %row
  ret void
}
