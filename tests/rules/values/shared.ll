; RULES: integers.dl
target triple = "amdgcn-amd-amdhsa"
declare void @llvm.amdgcn.s.barrier()

@flag = internal addrspace(3) global i32 undef
@scratch = internal addrspace(3) global i32 undef
@lasting = internal addrspace(1) global i32 1

; Another thread may have stored 2 before the barrier.
; HOLDS: may_be(@first:%seen, 2)
; HOLDS: unread_store(@first:%entry#0)
; ABSENT: unread_store(@first:%leader#0)
define amdgpu_kernel void @first(i1 %leads) {
entry:
  store i32 1, ptr addrspace(3) @scratch
  store i32 3, ptr addrspace(1) @lasting
  br i1 %leads, label %leader, label %follower
leader:
  store i32 2, ptr addrspace(3) @flag
  call void @llvm.amdgcn.s.barrier()
  ret void
follower:
  call void @llvm.amdgcn.s.barrier()
  %seen = load i32, ptr addrspace(3) @flag
  ret void
}

; Shared memory ends with its kernel, and global memory does not.
; HOLDS: potential_value(@second:%fresh, "program", $Undefined())
; HOLDS: may_be(@second:%left, 3)
define amdgpu_kernel void @second() {
  %fresh = load i32, ptr addrspace(3) @scratch
  %left = load i32, ptr addrspace(1) @lasting
  ret void
}

; The callee's attribute does not show that it acquires, but its body does.
; HOLDS: potential_integer(@reads_under_lock:%seen, 2)
@guarded = internal global i32 0

define internal void @lock(ptr %mutex) memory(argmem: readwrite) nounwind {
  %old = atomicrmw xchg ptr %mutex, i32 1 acquire
  ret void
}

define i32 @reads_under_lock(ptr %mutex) {
  store i32 1, ptr @guarded
  call void @lock(ptr %mutex)
  %seen = load i32, ptr @guarded
  ret i32 %seen
}

define void @writes_under_lock() {
  store i32 2, ptr @guarded
  ret void
}
