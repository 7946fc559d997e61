; Pointers that enter or leave the program other than through a call of an unknown function.
@hook = internal externally_initialized global ptr null
@constant_hook = internal externally_initialized constant ptr null
@constant_bytes = internal externally_initialized constant [8 x i8] c"12345678"
@in_prefix = internal global [2 x i32] zeroinitializer
@in_prologue = internal global i32 0
@in_struct = internal global i32 0
@in_copy = internal global i32 0
@assumed = internal global i32 0
@original = internal constant { ptr } zeroinitializer

; HOLDS: points_outside(@load_hooks:%variable)
; HOLDS: points_outside(@load_hooks:%constant)
; HOLDS: points_outside(@load_hooks:%bytes)
define internal void @load_hooks() {
  %variable = load ptr, ptr @hook
  %constant = load ptr, ptr @constant_hook
  %bytes = load ptr, ptr @constant_bytes
  ret void
}

; HOLDS: points_outside(@call_intrinsics:%self)
; HOLDS: points_outside(@call_intrinsics:%frame)
; ABSENT: escaped_object(@assumed)
define internal void @call_intrinsics() {
  %block = call ptr @llvm.thread.pointer.p0()
  %self = load ptr, ptr %block
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  call void @llvm.assume(i1 true) [ "align"(ptr @assumed, i64 4) ]
  ret void
}

; HOLDS: escaped_object(@in_prefix)
; HOLDS: escaped_object(@in_prologue)
; HOLDS: points_outside(@descriptor:%data)
define internal void @descriptor() prefix ptr getelementptr (i8, ptr @in_prefix, i64 4) prologue ptr @in_prologue {
  %prefix = getelementptr ptr, ptr @descriptor, i64 -1
  %data = load ptr, ptr %prefix
  ret void
}

; HOLDS: call_target(@call_wrapped:%signed_result, @signed)
; HOLDS: call_target(@call_wrapped:%equivalent_result, @equivalent)
; HOLDS: points_outside(@signed:%parameter)
define internal i32 @signed(ptr %parameter) {
  ret i32 0
}
define internal i32 @equivalent() {
  ret i32 0
}
define internal void @call_wrapped() {
  %signed_result = call i32 ptrauth (ptr @signed, i32 0)(ptr null) [ "ptrauth"(i32 0, i64 0) ]
  %equivalent_result = call i32 dso_local_equivalent @equivalent()
  ret void
}

; The fields of a `byval` struct are among the variadic arguments.
; HOLDS: points_outside(@take_variadic:%field)
; HOLDS: escaped_object(@in_struct)
define internal void @take_variadic(...) {
  %list = alloca [3 x ptr]
  call void @llvm.va_start.p0(ptr %list)
  %area = load ptr, ptr %list
  %field = load ptr, ptr %area
  ret void
}
; The copy of a constant can be written.
; HOLDS: points_to(@overwrite_copy:%stored, @in_copy, 0)
define internal void @overwrite_copy(ptr byval({ ptr }) %copy) {
  store ptr @in_copy, ptr %copy
  %stored = load ptr, ptr %copy
  ret void
}
define internal void @pass_by_value() {
  %struct = alloca { ptr }
  store ptr @in_struct, ptr %struct
  call void (...) @take_variadic(ptr byval({ ptr }) %struct)
  call void @overwrite_copy(ptr byval({ ptr }) @original)
  ret void
}
