@a = internal global i32 0
@b = internal global i32 0
@table = internal constant [2 x { ptr, ptr }] [{ ptr, ptr } { ptr @a, ptr null }, { ptr, ptr } { ptr null, ptr @b }]

; EXPECT: points_to(@fields:%second, _, _)
;   points_to(@fields:%second, @b, 0)
; EXPECT: points_to(@fields:%copied, _, _)
;   points_to(@fields:%copied, @b, 0)
; EXPECT: points_to(@fields:%field, _, _)
;   points_to(@fields:%field, @fields:%pair, 8)
; EXPECT: points_to(@fields:%column, _, _)
;   points_to(@fields:%column, @a, 0)
; ABSENT: points_outside(@fields:%second)
define internal void @fields(i64 %i) {
  %pair = alloca { ptr, ptr }
  %copy = alloca { ptr, ptr }
  %field = getelementptr i8, ptr %pair, i64 8
  store ptr @a, ptr %pair
  store ptr @b, ptr %field
  %second = load ptr, ptr %field
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %field, i64 8, i1 false)
  %copied = load ptr, ptr %copy
  %row = getelementptr inbounds { ptr, ptr }, ptr @table, i64 %i
  %column = load ptr, ptr %row
  ret void
}

; A pointer is followed as an integer, in a vector and byte by byte.
; HOLDS: points_to(@disguised:%untagged, @a, _)
; HOLDS: points_to(@disguised:%lane, @b, 0)
; HOLDS: points_to(@disguised:%bytewise, @a, _)
define internal void @disguised(i64 %i) {
  %word = alloca [1 x i64]
  %lanes = alloca [2 x ptr]
  %bytes = alloca [8 x i8]
  %integer = ptrtoint ptr @a to i64
  %tagged = or i64 %integer, 1
  store i64 %tagged, ptr %word
  %untagged = load ptr, ptr %word
  store <2 x ptr> <ptr null, ptr @b>, ptr %lanes
  %high = getelementptr i8, ptr %lanes, i64 8
  %lane = load ptr, ptr %high
  %from = getelementptr i8, ptr %word, i64 %i
  %to = getelementptr i8, ptr %bytes, i64 %i
  %byte = load i8, ptr %from
  store i8 %byte, ptr %to
  %bytewise = load ptr, ptr %bytes
  ret void
}

; A pointer that a recursion moves reaches each element, and the analysis ends.
; HOLDS: points_to(@walk:%element, @b, 0)
define internal void @walk(ptr %p) {
  %element = load ptr, ptr %p
  %next = getelementptr i8, ptr %p, i64 8
  call void @walk(ptr %next)
  ret void
}
define internal void @start() {
  %array = alloca [9 x ptr]
  %last = getelementptr i8, ptr %array, i64 64
  store ptr @b, ptr %last
  call void @walk(ptr %array)
  ret void
}

; HOLDS: points_to(@variadic:%got, @a, 0)
define internal void @variadic(...) {
  %list = alloca [3 x ptr]
  call void @llvm.va_start.p0(ptr %list)
  %got = va_arg ptr %list, ptr
  ret void
}
define internal void @passes() {
  call void (...) @variadic(ptr @a)
  ret void
}
