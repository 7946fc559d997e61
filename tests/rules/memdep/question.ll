; Asked from the return, a read of %out passes the load that may alias it, and a write does not.
; EXPECT: pointer_memdep
;   pointer_memdep(@f:%entry#2, @f:%out, 4, "read", "Def", @f:%entry#0)
;   pointer_memdep(@f:%entry#2, @f:%out, 4, "write", "Def", @f:%x)
define void @f(ptr %out, ptr %other) {
entry:
  store i32 0, ptr %out
  %x = load i32, ptr %other
  ret void
}
