target triple = "amdgcn-amd-amdhsa"

; HOLDS: no_alias(@callable:%global, @callable:%shared)
; HOLDS: may_alias(@callable:%flat, @callable:%shared)
; HOLDS: no_alias(@callable:%global, @callable:%flattened)
; HOLDS: may_alias(@callable:%global, @callable:%constant)
define void @callable(ptr %f, ptr addrspace(1) %g, ptr addrspace(3) %s, ptr addrspace(4) %c) {
  %cast = addrspacecast ptr addrspace(3) %s to ptr
  %flat = load i32, ptr %f
  %global = load i32, ptr addrspace(1) %g
  %shared = load i32, ptr addrspace(3) %s
  %constant = load i32, ptr addrspace(4) %c
  %flattened = load i32, ptr %cast
  ret void
}

; The host cannot pass a flat pointer to shared memory. Other threads write through %r before the barrier.
; HOLDS: no_alias(@kernel:%flat, @kernel:%shared)
; HOLDS: clobber(@kernel:%restrict, @kernel:%entry#2)
define amdgpu_kernel void @kernel(ptr %f, ptr addrspace(3) %s, ptr addrspace(1) noalias %r) {
entry:
  %flat = load i32, ptr %f
  %shared = load i32, ptr addrspace(3) %s
  call void @llvm.amdgcn.s.barrier()
  %restrict = load i32, ptr addrspace(1) %r
  store i32 1, ptr addrspace(1) %r
  ret void
}
