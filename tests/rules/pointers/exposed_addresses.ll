; With an `inttoptr`, each address that a `ptrtoint` exposes may come back, by any route.
@counted = internal global i32 0
@unexposed = internal global i32 0

; HOLDS: points_outside(@count_up_to_address:%restored)
; HOLDS: escaped_object(@counted)
; ABSENT: escaped_object(@unexposed)
define internal void @count_up_to_address() {
entry:
  store i32 1, ptr @unexposed
  %address = ptrtoint ptr @counted to i64
  br label %loop
loop:
  %guess = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %guess, 1
  %is_found = icmp eq i64 %guess, %address
  br i1 %is_found, label %done, label %loop
done:
  %restored = inttoptr i64 %guess to ptr
  ret void
}
