; ARGS: --passes=infer-address-spaces
target triple = "amdgcn-amd-amdhsa"

@tile = addrspace(3) global i32 poison

; Copies follow an argument deeper than there are rounds.
; CHECK-LABEL: define amdgpu_kernel void @deep(
; CHECK: call void @level1.as.1(
define amdgpu_kernel void @deep(ptr %global) {
  call void @level1(ptr %global)
  call void @level1(ptr addrspacecast (ptr addrspace(3) @tile to ptr))
  ret void
}
define internal void @level1(ptr %p) {
  call void @level2(ptr %p)
  ret void
}
define internal void @level2(ptr %p) {
  call void @level3(ptr %p)
  ret void
}
define internal void @level3(ptr %p) {
  store i32 1, ptr %p
  ret void
}

; A space may have several digits.
; CHECK-LABEL: define amdgpu_kernel void @wide(
; CHECK: call void @outer.as.1.3(
; CHECK: call void @outer.as.10.1(
define amdgpu_kernel void @wide(ptr %global, ptr addrspace(10) %other) {
  %flat = addrspacecast ptr addrspace(10) %other to ptr
  call void @outer(ptr %global, ptr addrspacecast (ptr addrspace(3) @tile to ptr))
  call void @outer(ptr %flat, ptr %global)
  call void @outer(ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr %flat)
  ret void
}
define internal void @outer(ptr %p, ptr %q) {
  call void @inner(ptr %p, ptr %q)
  ret void
}
define internal void @inner(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret void
}

; CHECK-LABEL: define internal void @level1.as.1(
; CHECK: call void @level2.as.1(
; CHECK-LABEL: define internal void @outer.as.1.3(
; CHECK: call void @inner.as.1.3(
; CHECK-LABEL: define internal void @outer.as.10.1(
; CHECK: call void @inner.as.10.1(
; CHECK-LABEL: define internal void @level2.as.1(
; CHECK: call void @level3.as.1(
; CHECK-LABEL: define internal void @level3.as.1(
; CHECK: store i32 1, ptr addrspace(1)
