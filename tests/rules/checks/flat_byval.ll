target triple = "nvptx64-nvidia-cuda"

; All callers of @read_copy are known, so the message must not blame an unknown one.
; HOLDS: finding("flat-access", @read_copy:%value, "this access stays flat, as its pointer is a `byval` argument")
define internal i32 @read_copy(ptr byval(i32) %copy) {
  %value = load i32, ptr %copy
  ret i32 %value
}

define ptx_kernel void @kernel(ptr %pointer) {
  %value = call i32 @read_copy(ptr byval(i32) %pointer)
  store i32 %value, ptr %pointer
  ret void
}
