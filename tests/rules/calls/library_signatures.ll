; A function is the C library's only if it has that signature.
declare void @free(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64, ...)
declare ptr @memchr(ptr, ptr, i64)
declare noalias ptr @calloc(i64)
declare noalias ptr @malloc(i64)

; EXPECT: library_call
;   library_call(@f:%allocated, "malloc")

; ABSENT: tracked_object(@f:%allocated)
define void @f(ptr %p) {
  %allocated = call ptr @malloc(i64 4)
  %zeroed = call ptr @calloc(i64 4)
  %order = call i32 (ptr, ptr, i64, ...) @memcmp(ptr %p, ptr %p, i64 1)
  %found = call ptr @memchr(ptr %p, ptr %p, i64 1)
  call void @free(ptr %allocated, ptr %p)
  ret void
}

; An intrinsic without `nocallback` may run other code, unless the rules list it.
; HOLDS: may_call_back(@intrinsics:%entry#0)
; ABSENT: may_call_back(@intrinsics:%entry#1)
define void @intrinsics(ptr %p) {
entry:
  call void @llvm.xray.customevent(ptr %p, i64 1)
  call void @llvm.trap()
  ret void
}
