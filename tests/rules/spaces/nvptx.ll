target triple = "nvptx64-nvidia-cuda"

; HOLDS: address_space(@kernel:%p, 1)
; HOLDS: address_space(@kernel:%slot, 5)
; ABSENT: address_space(@kernel:%copy, _)
define ptx_kernel void @kernel(ptr %p, ptr byval(i32) %copy) {
  %slot = alloca i32
  ret void
}

; The inliner may drop the copy, and pass the caller's pointer.
; ABSENT: address_space(@device:%p, _)
; ABSENT: address_space(@device:%copy, _)
define void @device(ptr %p, ptr byval(i32) %copy) {
  ret void
}

; An earlier kernel may have left a pointer to constant memory in a buffer, but not in this one's parameters.
; HOLDS: stays_flat(@loads:%from_buffer, "loaded", @loads:%from_buffer)
; HOLDS: stays_flat(@loads:%from_unchanged, "loaded", @loads:%from_unchanged)
; HOLDS: address_space(@loads:%from_parameter, 1)
define ptx_kernel void @loads(ptr %buffer, ptr noalias readonly %unchanged, ptr byval(ptr) %parameter) {
  %from_buffer = load ptr, ptr %buffer
  %from_unchanged = load ptr, ptr %unchanged
  %from_parameter = load ptr, ptr %parameter
  ret void
}
