; A global that anything but a followed operand refers to may be written or called from anywhere.
module asm ".quad in_assembly"

; ABSENT: tracked_object(@in_prefix)
; ABSENT: tracked_object(@in_prologue)
; ABSENT: tracked_object(@in_assembly)
; ABSENT: named_in_text(@sembly)
; HOLDS: tracked_object(@in)
@in_prefix = internal global i32 1
@in_prologue = internal global i32 1
@in_assembly = internal global i32 1
@sembly = internal global i32 1
@in = internal global i32 1

define void @descriptor() prefix ptr @in_prefix prologue ptr getelementptr (i8, ptr @in_prologue, i64 1) {
  ret void
}

declare !callback !{!{i64 0, i64 2, i1 false}, !{i64 1, i64 -1, i1 false}} void @run_both(ptr, ptr, i32)
declare !callback !{!{i64 0, i64 0, i1 false}} void @run_on_itself(ptr)

; The second encoding passes an unknown value.
; ABSENT: potential_value(@called_twice:%item, _, _)
; HOLDS: potential_value(@called_once:%item, "function", $Integer(7))
; HOLDS: has_unknown_callers(@gets_itself)
; ABSENT: has_unknown_callers(@called_once)
define internal void @called_twice(i32 %item) { ret void }
define internal void @called_once(i32 %item) { ret void }
define internal void @gets_itself(ptr %self) { ret void }

define void @start() {
  call void @run_both(ptr @called_twice, ptr @called_twice, i32 7)
  call void @run_both(ptr @called_once, ptr null, i32 7)
  call void @run_on_itself(ptr @gets_itself)
  ret void
}

; HOLDS: never_null(@in)
; ABSENT: never_null(@absolute)
@absolute = external global i8, !absolute_symbol !{i64 0, i64 256}
