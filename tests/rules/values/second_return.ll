; These calls return twice without the attribute.
@buffer = global [5 x ptr] zeroinitializer
declare noalias ptr @malloc(i64)
declare i32 @_setjmp(ptr)
declare i32 @returns_once(ptr)

define internal void @clear_and_jump(ptr captures(none) %cell) {
  store i32 0, ptr %cell
  call void @llvm.eh.sjlj.longjmp(ptr @buffer)
  unreachable
}

; EXPECT: returns_twice
;   returns_twice(@builtin:%jumped)
;   returns_twice(@without_attribute:%jumped)

; HOLDS: potential_integer(@builtin:%status, 0)
; HOLDS: clobber(@builtin:%status, @builtin:%jumped)
; HOLDS: may_reach(@clear_and_jump:%0#0, @builtin:%status)
; HOLDS: may_reach_in_call(@builtin:%jump#0, @builtin:%status)
define i32 @builtin() {
entry:
  %cell = call noalias ptr @malloc(i64 4)
  store i32 1, ptr %cell
  %jumped = call i32 @llvm.eh.sjlj.setjmp(ptr @buffer)
  %is_first = icmp eq i32 %jumped, 0
  br i1 %is_first, label %jump, label %landed
jump:
  call void @clear_and_jump(ptr %cell)
  ret i32 2
landed:
  %status = load i32, ptr %cell
  ret i32 %status
}

define void @without_attribute() {
  %jumped = call i32 @_setjmp(ptr @buffer)
  %once = call i32 @returns_once(ptr @buffer)
  ret void
}
