; Copies that would shift a stored pointer without a bound, if the solver did not widen them.
@cell = internal global i32 0
@other = internal global i32 0

; The source is at a negative offset, so each round of the copy moves the pointer up.
; HOLDS: points_to(@shift_up_from_negative_offset:%first, @cell, 0)
define internal void @shift_up_from_negative_offset(i1 %condition, i64 %size) {
  %items = alloca [4 x ptr]
  %last = getelementptr i8, ptr %items, i64 24
  store ptr @cell, ptr %last
  %past = getelementptr i8, ptr %items, i64 32
  %end = select i1 %condition, ptr %items, ptr %past
  %source = getelementptr i8, ptr %end, i64 -8
  call void @llvm.memmove.p0.p0.i64(ptr %items, ptr %source, i64 %size, i1 false)
  %first = load ptr, ptr %items
  ret void
}

; HOLDS: points_to(@shift_down_from_large_offset:%first, @cell, 0)
define internal void @shift_down_from_large_offset(i64 %size) {
  %items = alloca [1000000000 x ptr]
  %last = getelementptr i8, ptr %items, i64 7999999992
  store ptr @cell, ptr %last
  %second = getelementptr i8, ptr %items, i64 8
  call void @llvm.memmove.p0.p0.i64(ptr %items, ptr %second, i64 %size, i1 false)
  %first = load ptr, ptr %items
  ret void
}

; HOLDS: points_to(@shift_up_by_constant_length:%moved, @cell, 0)
define internal void @shift_up_by_constant_length() {
  %items = alloca [100000001 x ptr]
  store ptr @cell, ptr %items
  %second = getelementptr i8, ptr %items, i64 8
  call void @llvm.memmove.p0.p0.i64(ptr %second, ptr %items, i64 800000000, i1 false)
  %moved = load ptr, ptr %second
  ret void
}

; A short copy within one element of an array moves only the words that it covers, however large the element is.
; EXPECT: points_to(@shift_within_element:%moved, _, _)
;   points_to(@shift_within_element:%moved, @cell, 0)
; EXPECT: points_to(@shift_within_element:%uncovered, _, _)
;   points_to(@shift_within_element:%uncovered, @other, 0)
define internal void @shift_within_element(i64 %index) {
  %rows = alloca [2 x [2000000 x ptr]]
  %row = getelementptr inbounds [2000000 x ptr], ptr %rows, i64 %index
  %second = getelementptr inbounds i8, ptr %row, i64 8
  %third = getelementptr inbounds i8, ptr %row, i64 16
  store ptr @cell, ptr %row
  store ptr @other, ptr %third
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %row, i64 8, i1 false)
  %moved = load ptr, ptr %second
  %uncovered = load ptr, ptr %third
  ret void
}
