; ARGS: --passes=infer-address-spaces
; FILECHECK: --implicit-check-not=.as.
; What changes meaning in a narrower space, and what cannot be copied.
target triple = "amdgcn-amd-amdhsa"

$grouped = comdat any
@tile = addrspace(3) global [4 x i32] poison
@calls = private addrspace(1) global i32 0, comdat($grouped)
declare void @wait_for_group() noduplicate

; Address 0 is valid in LDS, so only `inbounds` rules out wrapping there.
; CHECK-LABEL: @flags(
; CHECK: %before = getelementptr i8, ptr addrspace(3) %tile, i64 -4
; CHECK: %after = getelementptr i32, ptr addrspace(3) %before, i64 %index
; CHECK: %inside = getelementptr inbounds nuw i8, ptr addrspace(3) %after, i64 4
; CHECK: store i32 0, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i64 -4)
define i32 @flags(ptr addrspace(3) %tile, i64 %index) {
  %flat = addrspacecast ptr addrspace(3) %tile to ptr
  %before = getelementptr nusw i8, ptr %flat, i64 -4
  %after = getelementptr nuw i32, ptr %before, i64 %index
  %inside = getelementptr inbounds nuw i8, ptr %after, i64 4
  %value = load i32, ptr %inside
  store i32 0, ptr getelementptr nusw (i8, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 -4)
  ret i32 %value
}

define internal i32 @waits(ptr %source) {
  call void @wait_for_group()
  %value = load i32, ptr %source
  ret i32 %value
}

define internal i32 @grouped(ptr %source) comdat {
  store i32 1, ptr addrspace(1) @calls
  %value = load i32, ptr %source
  ret i32 %value
}

define amdgpu_kernel void @kernel(ptr %global) {
  call i32 @waits(ptr addrspacecast (ptr addrspace(3) @tile to ptr))
  call i32 @waits(ptr %global)
  call i32 @grouped(ptr addrspacecast (ptr addrspace(3) @tile to ptr))
  call i32 @grouped(ptr %global)
  ret void
}
