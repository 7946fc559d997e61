; Another file may replace @initialize with code that names @hook.
; ABSENT: whole_program()
; HOLDS: escaped_object(@hook)
@hook = global ptr null

define weak void @initialize() {
  ret void
}

define i32 @main() {
  ret i32 0
}
