; @plugin_init is defined in another file, whose code can name @hook.
; ABSENT: whole_program()
; HOLDS: escaped_object(@hook)
@hook = global ptr null
@plugin_init = external global ptr

define i32 @main() {
  ret i32 0
}
