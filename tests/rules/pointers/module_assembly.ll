; Assembly may use each symbol that it names, and so the input is no whole program.
module asm "call from_assembly"

; ABSENT: whole_program()
; HOLDS: escaped_object(@from_assembly)
; ABSENT: escaped_object(@unnamed)
define internal void @from_assembly() { ret void }
define internal void @unnamed() { ret void }

; The linker may replace a weak constant.
; HOLDS: constant_string(@fixed, "a")
; ABSENT: constant_string(@replaceable, _)
@fixed = constant [2 x i8] c"a\00"
@replaceable = weak constant [2 x i8] c"a\00"

define i32 @main() { ret i32 0 }
