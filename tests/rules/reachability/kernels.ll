; RULES: paths.dl
target triple = "nvptx64-nvidia-cuda"
@tile = internal addrspace(3) global i32 undef

; HOLDS: reach(@first:%x, @second:%y)
; ABSENT: alive(@first:%x, @second:%y)
; ABSENT: later(@first:%x, @second)
define ptx_kernel void @first() {
  %x = load i32, ptr addrspace(3) @tile
  call void asm sideeffect "bar.sync 0;", ""() nounwind
  ret void
}

; HOLDS: later(@second:%y, @first)
define ptx_kernel void @second() {
  %y = load i32, ptr addrspace(3) @tile
  call void asm sideeffect "call.uni somewhere;", ""() nounwind
  ret void
}
