; Assembly can name @hook.
; ABSENT: whole_program()
; HOLDS: escaped_object(@hook)
@hook = global ptr null

define i32 @main() {
  call void asm sideeffect "movq $$1, hook(%rip)", ""()
  ret i32 0
}
