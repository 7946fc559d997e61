; ARGS: --passes=rewrite-out-arguments
; FILECHECK: '--implicit-check-not=define private'
; The stub is inlined and linked later. Only the functions with a `.body` here are rewritten.
target triple = "x86_64-pc-linux-gnu"

$shared = comdat any
$counted = comdat any
@calls = private global i32 0, comdat($counted)
declare i32 @count_lanes() convergent nounwind willreturn memory(none)

; CHECK: define private %shared @shared.body(ptr %out) {
; CHECK: define linkonce_odr void @shared(ptr %out) [[INLINED:#[0-9]+]] comdat {
define linkonce_odr void @shared(ptr %out) comdat {
  store i32 1, ptr %out
  ret void
}

define linkonce_odr void @counted(ptr %out) comdat {
  store i32 1, ptr @calls
  store i32 1, ptr %out
  ret void
}

define weak void @replaceable(ptr %out) {
  store i32 1, ptr %out
  ret void
}

; A caller without AVX2 would look for the result in other registers.
; CHECK: define private %vector @vector.body(ptr %out) [[AVX2:#[0-9]+]] {
; CHECK: define void @vector(ptr %out) [[AVX2]] {
define void @vector(ptr %out) "target-features"="+avx2" {
  store <8 x i32> zeroinitializer, ptr %out
  ret void
}

; CHECK: define private %nested_float @nested_float.body(ptr %out) {
; CHECK: define void @nested_float(ptr %out) {
define void @nested_float(ptr %out) {
  store { i32, [2 x float] } zeroinitializer, ptr %out
  ret void
}

; CHECK: define private %captured @captured.body(ptr %value, ptr %out)
define void @captured(ptr captures(address, provenance, ret: none) %value, ptr %out) {
  store ptr %value, ptr %out
  ret void
}

define void @has_token(ptr %out) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  %count = call i32 @count_lanes() [ "convergencectrl"(token %token) ]
  store i32 %count, ptr %out
  ret void
}

define void @gets_token(ptr %out) convergent {
  store i32 1, ptr %out
  ret void
}

define void @passes_token(ptr %out) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  call void @gets_token(ptr %out) [ "convergencectrl"(token %token) ]
  ret void
}

define void @unique(ptr %out) noduplicate {
  store i32 1, ptr %out
  ret void
}

define void @exported(ptr %out) "wasm-export-name"="exported" {
  store i32 1, ptr %out
  ret void
}

define void @may_fault(ptr %out, ptr noalias %device) {
  store i32 1, ptr %out
  store volatile i32 1, ptr %device
  ret void
}

define void @saves_frame(ptr %out, ptr %buffer) {
  %jumped = call i32 @llvm.eh.sjlj.setjmp(ptr %buffer)
  store i32 %jumped, ptr %out
  ret void
}

; CHECK-DAG: attributes [[INLINED]] = { alwaysinline }
; CHECK-DAG: attributes [[AVX2]] = { "target-features"="+avx2" }
