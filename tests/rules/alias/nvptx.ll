target triple = "nvptx64-nvidia-cuda"

; HOLDS: no_alias(@f:%global, @f:%shared)
; HOLDS: may_alias(@f:%generic, @f:%shared)
; HOLDS: may_alias(@f:%cluster, @f:%shared)
define void @f(ptr %p, ptr addrspace(1) %g, ptr addrspace(3) %s, ptr addrspace(7) %c) {
  %generic = load i32, ptr %p
  %global = load i32, ptr addrspace(1) %g
  %shared = load i32, ptr addrspace(3) %s
  %cluster = load i32, ptr addrspace(7) %c
  ret void
}
