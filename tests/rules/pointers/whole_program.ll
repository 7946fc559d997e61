; Everything that is only declared belongs to a standard library, which may call the program's own `malloc`.
; HOLDS: escaped_object(@malloc)
; HOLDS: whole_program()
; ABSENT: escaped_object(@hook)
@hook = global ptr null
@stderr = external global ptr
@_ZTVN10__cxxabiv117__class_type_infoE = external global ptr

declare i32 @puts(ptr)

define ptr @malloc(i64 %size) {
  ret ptr null
}

define i32 @main() {
  ret i32 0
}
