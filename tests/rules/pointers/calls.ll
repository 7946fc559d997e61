declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
declare ptr @_Znwm(i64)
declare ptr @__rust_alloc(i64, i64)
declare void @qsort(ptr, i64, i64, ptr)
@a = internal global i32 0
@b = internal global i32 0
@last = internal global ptr null
@square = internal constant [3 x ptr] [ptr null, ptr @square_area, ptr @square_sides]
@circle = internal constant [3 x ptr] [ptr null, ptr @circle_area, ptr null]

define internal void @square_area(ptr %this) {
  ret void
}
define internal void @square_sides(ptr %this) {
  ret void
}
define internal void @circle_area(ptr %this) {
  ret void
}

; EXPECT: call_target(@virtual:%entry#6, _)
;   call_target(@virtual:%entry#6, @square_area)
; ABSENT: calls_outside(_)
; HOLDS: points_to(@square_area:%this, @virtual:%shape, 0)
define internal void @virtual() {
entry:
  %shape = call ptr @_Znwm(i64 8)
  %other = call ptr @__rust_alloc(i64 8, i64 8)
  store ptr getelementptr (i8, ptr @square, i64 8), ptr %shape
  store ptr getelementptr (i8, ptr @circle, i64 8), ptr %other
  %vtable = load ptr, ptr %shape
  %method = load ptr, ptr %vtable
  call void %method(ptr %shape)
  ret void
}

define internal ptr @wrapper() {
  %block = call ptr @malloc(i64 16)
  %header = getelementptr i8, ptr %block, i64 8
  store ptr @last, ptr %header
  ret ptr %block
}
define internal ptr @keeper() {
  %block = call ptr @malloc(i64 16)
  store ptr %block, ptr @last
  ret ptr %block
}

; Each call of a wrapper has its own object, with what the wrapper has put there. One that keeps its object is no wrapper.
; EXPECT: points_to(@objects:%in_one, _, _)
;   points_to(@objects:%in_one, @a, 0)
; HOLDS: points_to(@objects:%from_wrapper, @last, 0)
; HOLDS: points_to(@objects:%moved, @b, 0)
; EXPECT: points_to(@objects:%kept, _, _)
;   points_to(@objects:%kept, @keeper:%block, 0)
define internal void @objects() {
  %one = call ptr @wrapper()
  %two = call ptr @wrapper()
  store ptr @a, ptr %one
  store ptr @b, ptr %two
  %in_one = load ptr, ptr %one
  %header = getelementptr i8, ptr %one, i64 8
  %from_wrapper = load ptr, ptr %header
  %grown = call ptr @realloc(ptr %two, i64 32)
  %moved = load ptr, ptr %grown
  %kept = call ptr @keeper()
  ret void
}

; HOLDS: call_target(@sorts:%entry#1, @order)
; HOLDS: points_to(@order:%right, @sorts:%array, -1)
define internal i32 @order(ptr %left, ptr %right) {
  ret i32 0
}
define internal void @sorts() {
entry:
  %array = alloca [4 x i32]
  call void @qsort(ptr %array, i64 4, i64 4, ptr @order)
  ret void
}
