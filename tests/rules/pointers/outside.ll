declare void @unknown(ptr)
declare i64 @strlen(ptr)
@hidden = internal global i32 0
@inner = internal global i32 0
@handed = internal global i32 0
@public = global ptr null

; HOLDS: escaped_object(@f:%lent)
; HOLDS: escaped_object(@inner)
; HOLDS: points_outside(@f:%after)
; HOLDS: points_to(@f:%after, @inner, 0)
; ABSENT: escaped_object(@f:%measured)
; ABSENT: escaped_object(@hidden)
; ABSENT: points_outside(@f:%own)
; HOLDS: points_outside(@f:%from_public)
; HOLDS: escaped_object(@handed)
; HOLDS: points_outside(@f:%made)
; HOLDS: calls_outside(@f:%entry#12)
; HOLDS: points_outside(@callback:%p)
; ABSENT: whole_program()
define void @f(ptr %out, i64 %n) {
entry:
  %lent = alloca [1 x ptr]
  %measured = alloca [1 x ptr]
  store ptr @inner, ptr %lent
  store ptr @hidden, ptr %measured
  call void @unknown(ptr %lent)
  %length = call i64 @strlen(ptr %measured)
  %after = load ptr, ptr %lent
  %own = load ptr, ptr %measured
  %from_public = load ptr, ptr @public
  %indirect = load ptr, ptr %out
  store ptr @handed, ptr %indirect
  %made = inttoptr i64 %n to ptr
  call void %from_public(ptr @callback)
  ret void
}

define internal void @callback(ptr %p) {
  ret void
}

define i32 @main() {
  ret i32 0
}
