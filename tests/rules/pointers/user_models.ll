; ABSENT: lacks_signature(_)
; ABSENT: contradicts_signature(_, _)
@pool = internal global [64 x i8] zeroinitializer
@counted = internal global i32 0

declare i32 @pool_count(ptr)

define internal ptr @pool_get() {
  ret ptr @pool
}

; A user's model needs no signature, and applies to a definition too.
; EXPECT: points_to(@use_pool:%block, _, _)
;   points_to(@use_pool:%block, @use_pool:%block, 0)
; ABSENT: escaped_object(@counted)
define internal void @use_pool() {
  %block = call ptr @pool_get()
  store ptr @counted, ptr %block
  %count = call i32 @pool_count(ptr %block)
  ret void
}
