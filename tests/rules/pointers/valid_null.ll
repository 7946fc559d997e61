@target = internal global i32 0

; Null is an address in the callee alone.
; HOLDS: points_outside(@store_and_load:%loaded)
; HOLDS: escaped_object(@target)
define internal void @store_and_load(ptr %pointer) null_pointer_is_valid {
  store ptr @target, ptr %pointer
  %loaded = load ptr, ptr %pointer
  ret void
}
define internal void @pass_null() {
  call void @store_and_load(ptr null)
  ret void
}
