; The mode is only ever set to what it starts as, so the slow path is dead.
@mode = internal global i32 1

define internal i32 @fast(i32 %n) {
entry:
  ret i32 %n
}

define internal i32 @slow(i32 %n) {
entry:
  store i32 2, ptr @mode
  ret i32 0
}

define i32 @main(i32 %count) {
entry:
  %mode = load i32, ptr @mode
  %is_fast = icmp eq i32 %mode, 1
  br i1 %is_fast, label %quickly, label %slowly
quickly:
  %one = icmp eq i32 %count, 1
  %size = select i1 %one, i32 0, i32 8
  %quick = call i32 @fast(i32 %size)
  ret i32 %quick
slowly:
  %late = call i32 @slow(i32 %count)
  ret i32 %late
}
