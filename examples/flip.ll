; Two buffers swap roles on each turn, so the load reads what the turn before it stored.
@even = global i32 0
@odd = global i32 0

define i32 @main() {
entry:
  br label %turn
turn:
  %swapped = phi i1 [ false, %entry ], [ true, %turn ]
  %source = select i1 %swapped, ptr @odd, ptr @even
  %target = select i1 %swapped, ptr @even, ptr @odd
  %old = load i32, ptr %source
  store i32 1, ptr %target
  br i1 %swapped, label %end, label %turn
end:
  %status = sub i32 %old, 1
  ret i32 %status
}
