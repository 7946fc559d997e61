; A pointer is aligned to 16 bytes here, but the lanes of a vector are 8 bytes apart.
target datalayout = "e-p:64:128"

@first = internal global i32 0
@second = internal global i32 0
@lanes = internal global <2 x ptr> <ptr @first, ptr @second>

; HOLDS: points_to(@read:%lane, @second, 0)
define void @read() {
  %lane = load ptr, ptr getelementptr (i8, ptr @lanes, i64 8), align 8
  ret void
}
