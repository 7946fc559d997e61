; ARGS: --passes=replace-alloca
target triple = "x86_64-pc-linux-gnu"

@digits = constant [4 x i8] c"0123"
@replaceable = weak constant [4 x i8] c"0123"
declare void @looks(ptr captures(none) readonly)
declare void @compares(ptr captures(address) readonly)

; CHECK-LABEL: @lends(
; CHECK-NEXT: call void @looks(ptr @digits)
; CHECK-NEXT: ret
define void @lends() {
  %slot = alloca [4 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr @digits, i64 4, i1 false)
  call void @looks(ptr %slot)
  ret void
}

; CHECK-LABEL: @shows_address(
; CHECK-NEXT: alloca
define void @shows_address() {
  %slot = alloca [4 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr @digits, i64 4, i1 false)
  call void @compares(ptr %slot)
  ret void
}

; CHECK-LABEL: @may_be_shorter(
; CHECK-NEXT: alloca
define void @may_be_shorter() {
  %slot = alloca [4 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr @replaceable, i64 2, i1 false)
  call void @looks(ptr %slot)
  ret void
}
