; An i16 is aligned to 4 bytes here. That pads the elements of an array, but not the lanes of a vector.
target datalayout = "e-i16:32"

@lanes = constant <4 x i16> <i16 10, i16 20, i16 30, i16 40>
@elements = constant [4 x i16] [i16 10, i16 20, i16 30, i16 40]

; EXPECT: potential_integer
;   potential_integer(@read:%element, 20)
;   potential_integer(@read:%lane, 30)
define void @read() {
  %lane = load i16, ptr getelementptr (i8, ptr @lanes, i64 4)
  %element = load i16, ptr getelementptr (i8, ptr @elements, i64 4)
  ret void
}
