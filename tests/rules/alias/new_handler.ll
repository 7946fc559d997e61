; `operator new` calls the handler when memory runs out, and that may write anything.
; HOLDS: may_mod(@f:%new, @f:%x)
declare ptr @_Znwm(i64) nobuiltin
declare ptr @_ZSt15set_new_handlerPFvvE(ptr)

define void @f(ptr %p) {
  %new = call noalias ptr @_Znwm(i64 8) builtin
  %x = load i64, ptr %p
  ret void
}
