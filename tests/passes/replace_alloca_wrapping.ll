; ARGS: --passes=replace-alloca
; Offsets wrap at 32 bits on the stack, and at 64 in constant memory. Each address here is 4 bytes into its slot.
target triple = "amdgcn-amd-amdhsa"

@table = addrspace(4) constant [2 x i32] [i32 3, i32 4], align 4

; CHECK-LABEL: @wide_index(
; CHECK: load i32, ptr addrspace(5) %second
define i32 @wide_index() {
  %slot = alloca [2 x i32], align 4, addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) @table, i64 8, i1 false)
  %second = getelementptr i8, ptr addrspace(5) %slot, i64 4294967300
  %value = load i32, ptr addrspace(5) %second
  ret i32 %value
}

; CHECK-LABEL: @wide_stride(
; CHECK: load i32, ptr addrspace(5) %second
define i32 @wide_stride() {
  %slot = alloca [2 x i32], align 4, addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) @table, i64 8, i1 false)
  %second = getelementptr [1073741825 x i32], ptr addrspace(5) %slot, i32 1
  %value = load i32, ptr addrspace(5) %second
  ret i32 %value
}

; CHECK-LABEL: @small_offset(
; CHECK: load i32, ptr addrspace(4) %second
define i32 @small_offset() {
  %slot = alloca [2 x i32], align 4, addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) @table, i64 8, i1 false)
  %second = getelementptr [2 x i32], ptr addrspace(5) %slot, i32 0, i32 1
  %value = load i32, ptr addrspace(5) %second
  ret i32 %value
}

; The load says that it is not from constant memory.
; CHECK-LABEL: @promised_space(
; CHECK: %slot = alloca
define i32 @promised_space() {
  %slot = alloca [2 x i32], align 4, addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) @table, i64 8, i1 false)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  %value = load i32, ptr %flat, !noalias.addrspace !{i32 1, i32 5}
  ret i32 %value
}
