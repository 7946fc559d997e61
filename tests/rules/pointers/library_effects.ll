; Each model covers all that its function does with pointers.
declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)
declare ptr @memcpy(ptr, ptr, i64)
declare ptr @strncpy(ptr, ptr, i64)
declare ptr @strdup(ptr)
declare ptr @getcwd(ptr, i64)
declare i64 @strtoul(ptr, ptr, i32)
declare i64 @read(i32, ptr, i64)
declare i64 @write(i32, ptr, i64)
declare i32 @putchar(i32)
declare i32 @getchar()
declare i32 @printf(ptr, ...)
declare i32 @__isoc99_sscanf(ptr, ptr, ...)
declare void @qsort(ptr, i64, i64, ptr)

@text = private constant [3 x i8] c"ab\00"
@string_format = private constant [3 x i8] c"%s\00"
@pointer_format = private constant [7 x i8] c"\0A%18p\0A\00"
@allocating_format = private constant [4 x i8] c"%ms\00"
@written = internal global i32 0
@put = internal global i32 0
@printed = internal global i32 0
@printed_text = internal global [4 x i8] zeroinitializer
@copied = internal global i32 0
@key0 = internal global i32 0
@key1 = internal global i32 0
@value0 = internal global i32 0
@value1 = internal global i32 0
@reallocated = internal global i32 0
@pairs = internal global [4 x ptr] [ptr @key0, ptr @value0, ptr @key1, ptr @value1]
@hooks = internal constant [3 x ptr] [ptr @realloc, ptr @memcpy, ptr @free]

; HOLDS: escaped_object(@written)
; HOLDS: points_outside(@relay_block:%pointer)
; ABSENT: escaped_object(@relay_block:%sent)
; ABSENT: escaped_object(@relay_block:%received)
define internal void @relay_block() {
  %sent = alloca ptr
  %received = alloca ptr
  store ptr @written, ptr %sent
  call i64 @write(i32 1, ptr %sent, i64 8)
  call i64 @read(i32 0, ptr %received, i64 8)
  %pointer = load ptr, ptr %received
  ret void
}

; HOLDS: escaped_object(@put)
; HOLDS: points_outside(@relay_byte:%pointer)
define internal void @relay_byte() {
  %sent = alloca ptr
  %received = alloca ptr
  store ptr @put, ptr %sent
  %byte = load i8, ptr %sent
  %character = zext i8 %byte to i32
  call i32 @putchar(i32 %character)
  %input = call i32 @getchar()
  %input_byte = trunc i32 %input to i8
  store i8 %input_byte, ptr %received
  %pointer = load ptr, ptr %received
  ret void
}

; HOLDS: escaped_object(@printed)
; ABSENT: escaped_object(@printed_text)
; HOLDS: points_outside(@print_and_parse:%parsed)
; HOLDS: points_to(@print_and_parse:%end, @text, -1)
; ABSENT: points_outside(@print_and_parse:%end)
; HOLDS: points_outside(@print_and_parse:%word)
; HOLDS: points_outside(@print_and_parse:%path)
define internal void @print_and_parse() {
  %number_slot = alloca i64
  %end_slot = alloca ptr
  %word_slot = alloca ptr
  call i32 (ptr, ...) @printf(ptr @pointer_format, ptr @printed)
  call i32 (ptr, ...) @printf(ptr @string_format, ptr @printed_text)
  %number = call i64 @strtoul(ptr @text, ptr %end_slot, i32 16)
  store i64 %number, ptr %number_slot
  %parsed = load ptr, ptr %number_slot
  %end = load ptr, ptr %end_slot
  call i32 (ptr, ptr, ...) @__isoc99_sscanf(ptr @text, ptr @allocating_format, ptr %word_slot)
  %word = load ptr, ptr %word_slot
  %path = call ptr @getcwd(ptr null, i64 0)
  ret void
}

; The caller's name for the object has to escape too.
; HOLDS: points_to(@use_logged:%block, @allocate_and_log:%block, 0)
; HOLDS: escaped_object(@allocate_and_log:%block)
define internal ptr @allocate_and_log() {
  %block = call ptr @malloc(i64 8)
  call i32 (ptr, ...) @printf(ptr @pointer_format, ptr %block)
  ret ptr %block
}
define internal void @use_logged() {
  %block = call ptr @allocate_and_log()
  ret void
}

; HOLDS: escaped_object(@copied)
; HOLDS: points_outside(@copy_text:%from_copy)
; HOLDS: points_outside(@copy_text:%from_duplicate)
; ABSENT: points_outside(@copy_text:%from_literal)
define internal void @copy_text() {
  %source = alloca ptr
  %copy = alloca ptr
  %literal = alloca ptr
  store ptr @copied, ptr %source
  call ptr @strncpy(ptr %copy, ptr %source, i64 8)
  %from_copy = load ptr, ptr %copy
  %duplicate = call ptr @strdup(ptr %source)
  %from_duplicate = load ptr, ptr %duplicate
  call ptr @strncpy(ptr %literal, ptr @text, i64 3)
  call void @llvm.memset.p0.i64(ptr %literal, i8 0, i64 8, i1 false)
  %from_literal = load ptr, ptr %literal
  ret void
}

; Elements change places, and their fields stay apart.
; EXPECT: points_to(@sort_pairs:%first, _, _)
;   points_to(@sort_pairs:%first, @key0, 0)
;   points_to(@sort_pairs:%first, @key1, 0)
; ABSENT: points_outside(@sort_pairs:%first)
define internal i32 @compare_pairs(ptr %left, ptr %right) {
  ret i32 0
}
define internal void @sort_pairs() {
  call void @qsort(ptr @pairs, i64 2, i64 16, ptr @compare_pairs)
  %first = load ptr, ptr @pairs
  ret void
}

; EXPECT: points_to(@call_indirectly:%result, _, _)
;   points_to(@call_indirectly:%result, @reallocated, 0)
; ABSENT: points_outside(@call_indirectly:%result)
; ABSENT: escaped_object(@call_indirectly:%new)
define internal void @call_indirectly() {
  %copy = alloca ptr
  %reallocate = load ptr, ptr @hooks
  %copy_memory = load ptr, ptr getelementptr (ptr, ptr @hooks, i64 1)
  %deallocate = load ptr, ptr getelementptr (ptr, ptr @hooks, i64 2)
  %old = call ptr @malloc(i64 8)
  store ptr @reallocated, ptr %old
  %new = call ptr %reallocate(ptr %old, i64 4096)
  %returned = call ptr %copy_memory(ptr %copy, ptr %new, i64 8)
  call void %deallocate(ptr %new)
  %result = load ptr, ptr %returned
  ret void
}
