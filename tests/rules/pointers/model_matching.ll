; A standard library's model applies to a declaration with its signature.
@pool = internal global [64 x i8] zeroinitializer
@kept = internal global i32 0
@freed = internal global i32 0

; ABSENT: model_name(@send, _)
declare void @send(ptr, ptr)
; ABSENT: model_name(@strchr, _)
declare ptr @strchr(ptr, i64)
; ABSENT: model_name(@strlen, _)
declare i64 @strlen(ptr, ...)
; ABSENT: model_name(@strcmp, _)
declare i32 @strcmp(ptr)
; ABSENT: model_name(@puts, _)
declare i32 @puts(ptr) nobuiltin
; ABSENT: model_name(@__strcpy_chk, _)
declare ptr @__strcpy_chk(ptr, ptr)
; HOLDS: model_name(@__memcpy_chk, "memcpy")
declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
; HOLDS: model_name(@__snprintf_chk, "snprintf")
declare i32 @__snprintf_chk(ptr, i64, i32, i64, ptr, ...)
; HOLDS: model_name(@_ZdlPvmSt11align_val_t, "_ZdlPvmSt11align_val_t")
declare void @_ZdlPvmSt11align_val_t(ptr, i64, i64) nobuiltin
declare void @free(ptr)
declare ptr @_Znwm(i64) nobuiltin

; ABSENT: is_allocator(@malloc)
define ptr @malloc(i64 %size) {
  ret ptr @pool
}
; ABSENT: is_allocator(@valloc)
define private ptr @valloc(i64 %size) {
  ret ptr @pool
}
define internal void @on_reply() {
  ret void
}

; HOLDS: points_to(@call_all:%public, @pool, 0)
; HOLDS: points_to(@call_all:%private, @pool, 0)
; HOLDS: escaped_object(@on_reply)
; HOLDS: escaped_object(@kept)
; ABSENT: escaped_object(@freed)
; HOLDS: points_outside(@call_all:%replaceable)
; ABSENT: points_outside(@call_all:%builtin)
define internal void @call_all() {
  %public = call ptr @malloc(i64 8)
  %private = call ptr @valloc(i64 8)
  call void @send(ptr null, ptr @on_reply)
  call void @free(ptr @kept) nobuiltin
  call void @free(ptr @freed)
  %replaceable = call ptr @_Znwm(i64 8)
  %builtin = call ptr @_Znwm(i64 8) builtin
  ret void
}
