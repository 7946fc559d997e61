; ARGS: --passes=infer-address-spaces
target triple = "amdgcn-amd-amdhsa"

@tile = addrspace(3) global [8 x i32] poison
declare void @keeps(ptr)

; CHECK-LABEL: @accesses(
; CHECK-NEXT: %at = getelementptr inbounds nuw i32, ptr addrspace(3) %shared, i64 1
; CHECK-NEXT: %at.as0 = addrspacecast ptr addrspace(3) %at to ptr
; CHECK-NEXT: %n = load i32, ptr addrspace(3) %at, align 2, !nontemporal
; CHECK-NEXT: store ptr %at.as0, ptr addrspace(3) %at
; CHECK-NEXT: atomicrmw add ptr addrspace(3) %at,
; CHECK-NEXT: cmpxchg weak ptr addrspace(3) %at,
; CHECK-NEXT: load volatile i32, ptr %at.as0
; CHECK-NEXT: call void @llvm.memcpy.p3.p0.i64(ptr addrspace(3) align 4 %at, ptr nonnull %any,
; CHECK-NEXT: store i32 1, ptr addrspace(3) getelementptr inbounds (i32, ptr addrspace(3) @tile, i64 2)
define void @accesses(ptr addrspace(3) %shared, ptr %any) {
  %flat = addrspacecast ptr addrspace(3) %shared to ptr
  %at = getelementptr inbounds nuw i32, ptr %flat, i64 1
  %n = load i32, ptr %at, align 2, !nontemporal !{i32 1}
  store ptr %at, ptr %at
  atomicrmw add ptr %at, i32 1 monotonic
  cmpxchg weak ptr %at, i32 0, i32 1 monotonic monotonic
  load volatile i32, ptr %at
  call void @llvm.memcpy.p0.p0.i64(ptr nonnull align 4 %at, ptr nonnull %any, i64 4, i1 false)
  store i32 1, ptr getelementptr inbounds (i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 2)
  ret void
}

; CHECK-LABEL: @compares(
; CHECK: icmp eq ptr addrspace(3) %a, %b
; CHECK-NEXT: icmp ne ptr addrspace(3) %a, addrspacecast (ptr null to ptr addrspace(3))
; CHECK-NEXT: icmp ult ptr %x, %y
; CHECK: icmp eq ptr %far, %y
define void @compares(ptr addrspace(3) %a, ptr addrspace(3) %b, i64 %i) {
  %x = addrspacecast ptr addrspace(3) %a to ptr
  %y = addrspacecast ptr addrspace(3) %b to ptr
  icmp eq ptr %x, %y
  icmp ne ptr %x, null
  icmp ult ptr %x, %y
  %far = getelementptr i8, ptr %x, i64 %i
  icmp eq ptr %far, %y
  ret void
}

; Cast back, an address that may be out of bounds would have lost its high bits.
; CHECK-LABEL: @out_of_bounds(
; CHECK: %far = getelementptr i8, ptr %flat, i64 %i
; CHECK: store i8 0, ptr addrspace(3) %far.as3
; CHECK-NEXT: call void @keeps(ptr %far)
define void @out_of_bounds(ptr addrspace(3) %shared, i64 %i) {
  %flat = addrspacecast ptr addrspace(3) %shared to ptr
  %far = getelementptr i8, ptr %flat, i64 %i
  store i8 0, ptr %far
  call void @keeps(ptr %far)
  ret void
}

; CHECK-LABEL: @masks(
; CHECK: %low = call ptr addrspace(3) @llvm.ptrmask.p3.i32(ptr addrspace(3) %shared, i32 -8)
; CHECK: %high = call ptr @llvm.ptrmask.p0.i64(ptr %flat, i64 %mask)
define void @masks(ptr addrspace(3) %shared, i64 %mask) {
  %flat = addrspacecast ptr addrspace(3) %shared to ptr
  %low = call ptr @llvm.ptrmask.p0.i64(ptr %flat, i64 -8)
  store i8 0, ptr %low
  %high = call ptr @llvm.ptrmask.p0.i64(ptr %flat, i64 %mask)
  store i8 0, ptr %high
  ret void
}

; CHECK-LABEL: @lanes(
; CHECK: call <2 x i32> @llvm.masked.gather.v2i32.v2p1(<2 x ptr addrspace(1)> align 4 %each,
define <2 x i32> @lanes(ptr addrspace(1) %global, <2 x i64> %i, <2 x i1> %on) {
  %flat = addrspacecast ptr addrspace(1) %global to ptr
  %each = getelementptr i32, ptr %flat, <2 x i64> %i
  %n = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> align 4 %each, <2 x i1> %on, <2 x i32> poison)
  ret <2 x i32> %n
}

; An argument may be null, which is in no space.
; CHECK-LABEL: @tests(
; CHECK: %perhaps = call i1 @llvm.amdgcn.is.shared(ptr %flat)
; CHECK-NEXT: call void @answers(i1 true, i1 false, i1 %perhaps)
declare void @answers(i1, i1, i1)
define void @tests(ptr addrspace(3) %shared) {
  %flat = addrspacecast ptr addrspace(3) %shared to ptr
  %yes = call i1 @llvm.amdgcn.is.shared(ptr addrspacecast (ptr addrspace(3) @tile to ptr))
  %no = call i1 @llvm.amdgcn.is.private(ptr %flat)
  %perhaps = call i1 @llvm.amdgcn.is.shared(ptr %flat)
  call void @answers(i1 %yes, i1 %no, i1 %perhaps)
  ret void
}

; CHECK-LABEL: @assumed(
; CHECK-NEXT: addrspacecast
; CHECK-NEXT: store i8 0, ptr %any
; CHECK: store i8 1, ptr addrspace(3) %any.as3
define void @assumed(ptr %any) {
  store i8 0, ptr %any
  %is = call i1 @llvm.amdgcn.is.shared(ptr %any)
  call void @llvm.assume(i1 %is)
  store i8 1, ptr %any
  ret void
}

; CHECK-LABEL: @assumed_through_an_integer(
; CHECK: store i8 0, ptr %early
; CHECK: store i8 1, ptr addrspace(3) %late.as3
define void @assumed_through_an_integer(ptr %any) {
  %bits = ptrtoint ptr %any to i64
  %early = inttoptr i64 %bits to ptr
  store i8 0, ptr %early
  %is = call i1 @llvm.amdgcn.is.shared(ptr %any)
  call void @llvm.assume(i1 %is)
  %late = inttoptr i64 %bits to ptr
  store i8 1, ptr %late
  ret void
}

; CHECK-LABEL: define internal void @clears(
; CHECK: store i32 0, ptr %p
define internal void @clears(ptr %p) {
  store i32 0, ptr %p
  ret void
}

define internal void @passes_on(ptr %p) {
  call void @clears(ptr %p)
  ret void
}

define internal ptr @second() {
  ret ptr getelementptr inbounds (i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 1)
}

; CHECK-LABEL: @callers(
; CHECK: call void @passes_on.as.3(ptr %result)
; CHECK-NEXT: call void @passes_on(ptr %any)
; CHECK-NEXT: store i32 1, ptr addrspace(3) %result.as3
; CHECK-LABEL: define internal void @passes_on.as.3(
; CHECK-NEXT: call void @clears.as.3(ptr %p)
; CHECK-LABEL: define internal void @clears.as.3(
; CHECK: store i32 0, ptr addrspace(3) %p.as3
define void @callers(ptr %any) {
  %result = call ptr @second()
  call void @passes_on(ptr %result)
  call void @passes_on(ptr %any)
  store i32 1, ptr %result
  ret void
}
