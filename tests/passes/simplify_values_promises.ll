; ARGS: --passes=simplify-values
; A constant does not replace a pointer whose accesses an attribute tells apart from others.
@counter = global [2 x i32] zeroinitializer

; CHECK-LABEL: @argument_memory(
; CHECK: store i32 7, ptr %target
; CHECK: store i32 7, ptr %second
define internal void @argument_memory(ptr %target, i32 %value) memory(argmem: write) {
  store i32 %value, ptr %target
  %second = getelementptr i8, ptr %target, i64 4
  store i32 %value, ptr %second
  call void @inner(ptr %target)
  ret void
}

; The promise of the caller covers what the callee does.
; CHECK-LABEL: @inner(
; CHECK: store i32 1, ptr %target
define internal void @inner(ptr %target) {
  store i32 1, ptr %target
  ret void
}

; CHECK-LABEL: @promised_by_call(
; CHECK: store i32 1, ptr %target
define internal void @promised_by_call(ptr %target) {
  store i32 1, ptr %target
  ret void
}

; CHECK-LABEL: @initialises(
; CHECK: store i32 1, ptr %target
define internal void @initialises(ptr initializes((0, 4)) %target) {
  store i32 1, ptr %target
  ret void
}

; CHECK-LABEL: @unaliased(
; CHECK: store i32 1, ptr %target
define internal void @unaliased(ptr noalias %target) {
  store i32 1, ptr %target
  ret void
}

; CHECK-LABEL: @any_memory(
; CHECK: store i32 1, ptr @counter
define internal void @any_memory(ptr %target) memory(write) {
  store i32 1, ptr %target
  ret void
}

define void @caller() {
  call void @argument_memory(ptr @counter, i32 7)
  call void @promised_by_call(ptr @counter) memory(argmem: write)
  call void @initialises(ptr @counter)
  call void @unaliased(ptr @counter)
  call void @any_memory(ptr @counter)
  ret void
}
