target triple = "spirv64-unknown-unknown"

; Here 4 is the flat space, and 0 is private.
; HOLDS: address_space(@f:%field, 0)
; HOLDS: address_space(@f:%global, 1)
; ABSENT: address_space(@f:%either, _)
; ABSENT: address_space(@f:%slot, _)
define spir_func void @f(ptr addrspace(1) %g, i1 %c) {
  %slot = alloca [2 x i32]
  %private = addrspacecast ptr %slot to ptr addrspace(4)
  %field = getelementptr i8, ptr addrspace(4) %private, i64 4
  %global = addrspacecast ptr addrspace(1) %g to ptr addrspace(4)
  %either = select i1 %c, ptr addrspace(4) %field, ptr addrspace(4) %global
  ret void
}
