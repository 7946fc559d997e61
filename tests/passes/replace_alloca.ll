; ARGS: --passes=replace-alloca
target triple = "amdgcn-amd-amdhsa"

@primes = addrspace(4) constant [4 x i32] [i32 2, i32 3, i32 5, i32 7], align 4
@changing = addrspace(1) global [4 x i32] zeroinitializer, align 4
@loose = addrspace(4) constant [16 x i8] zeroinitializer, align 1

declare void @looks(ptr captures(none) readonly)

; CHECK-LABEL: @walks(
; CHECK-NEXT: entry:
; CHECK-NEXT: br label %loop
; CHECK: %at = phi ptr addrspace(4) [ getelementptr (i8, ptr addrspace(4) @primes, i64 4), %entry ], [ %next, %loop ]
; CHECK-NEXT: %n = load i32, ptr addrspace(4) %at, align 4, !nontemporal
; CHECK-NEXT: %next = getelementptr inbounds i32, ptr addrspace(4) %at, i32 1
; CHECK: call void @llvm.memcpy.p1.p4.i64(ptr addrspace(1) %out, ptr addrspace(4) %at,
; CHECK-NEXT: ret void
define void @walks(ptr addrspace(1) %out) {
entry:
  %slot = alloca [3 x i32], addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %slot)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @primes, i64 1), i64 12, i1 false)
  br label %loop
loop:
  %at = phi ptr addrspace(5) [ %slot, %entry ], [ %next, %loop ]
  %n = load i32, ptr addrspace(5) %at, !nontemporal !{i32 1}
  %next = getelementptr inbounds i32, ptr addrspace(5) %at, i32 1
  %more = icmp ult i32 %n, 7
  br i1 %more, label %loop, label %end
end:
  call void @llvm.memcpy.p1.p5.i64(ptr addrspace(1) %out, ptr addrspace(5) %at, i64 4, i1 false)
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %slot)
  ret void
}

; Only the flat space holds both.
; CHECK-LABEL: @mixes(
; CHECK-NOT: alloca
; CHECK: %either = select i1 %c, ptr %{{.*}}, ptr %other.as0
; CHECK-NEXT: load i32, ptr %either
define i32 @mixes(ptr addrspace(4) byref([4 x i32]) align 4 %given, ptr addrspace(5) %other, i1 %c) {
  %slot = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) %given, i64 16, i1 false)
  %either = select i1 %c, ptr addrspace(5) %slot, ptr addrspace(5) %other
  %n = load i32, ptr addrspace(5) %either
  ret i32 %n
}

; CHECK-LABEL: @source_changes(
; CHECK-NEXT: alloca
define i32 @source_changes() {
  %slot = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p1.i64(ptr addrspace(5) %slot, ptr addrspace(1) @changing, i64 8, i1 false)
  %n = load i32, ptr addrspace(5) %slot
  ret i32 %n
}

; CHECK-LABEL: @less_aligned(
; CHECK-NEXT: alloca
define i32 @less_aligned() {
  %slot = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) @loose, i64 8, i1 false)
  %n = load i32, ptr addrspace(5) %slot
  ret i32 %n
}

; CHECK-LABEL: @too_short(
; CHECK-NEXT: alloca
define i32 @too_short() {
  %slot = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @primes, i64 8), i64 8, i1 false)
  %n = load i32, ptr addrspace(5) %slot
  ret i32 %n
}

; CHECK-LABEL: @size_unknown(
; CHECK-NEXT: alloca
define i32 @size_unknown(ptr addrspace(4) align 4 %given) {
  %slot = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) %given, i64 8, i1 false)
  %n = load i32, ptr addrspace(5) %slot
  ret i32 %n
}

; CHECK-LABEL: @volatile_copy(
; CHECK-NEXT: alloca
define i32 @volatile_copy() {
  %slot = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) @primes, i64 8, i1 true)
  %n = load i32, ptr addrspace(5) %slot
  ret i32 %n
}

; CHECK-LABEL: @two_copies(
; CHECK-NEXT: alloca
define i32 @two_copies() {
  %slot = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) @primes, i64 8, i1 false)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) @primes, i64 8, i1 false)
  %n = load i32, ptr addrspace(5) %slot
  ret i32 %n
}

; CHECK-LABEL: @copied_further_in(
; CHECK-NEXT: alloca
define i32 @copied_further_in() {
  %slot = alloca [4 x i32], addrspace(5)
  %half = getelementptr inbounds i8, ptr addrspace(5) %slot, i32 8
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %half, ptr addrspace(4) @primes, i64 8, i1 false)
  %n = load i32, ptr addrspace(5) %slot
  ret i32 %n
}

; CHECK-LABEL: @written(
; CHECK-NEXT: alloca
define i32 @written() {
  %slot = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) @primes, i64 8, i1 false)
  store i8 0, ptr addrspace(5) %slot
  %n = load i32, ptr addrspace(5) %slot
  ret i32 %n
}

; CHECK-LABEL: @volatile_read(
; CHECK-NEXT: alloca
define i32 @volatile_read() {
  %slot = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) @primes, i64 8, i1 false)
  load volatile i8, ptr addrspace(5) %slot
  %n = load i32, ptr addrspace(5) %slot
  ret i32 %n
}

; CHECK-LABEL: @compared(
; CHECK-NEXT: alloca
define i32 @compared(ptr addrspace(5) %other) {
  %slot = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) @primes, i64 8, i1 false)
  icmp eq ptr addrspace(5) %slot, %other
  %n = load i32, ptr addrspace(5) %slot
  ret i32 %n
}

; CHECK-LABEL: @cast_back(
; CHECK-NEXT: alloca
define i32 @cast_back() {
  %slot = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) @primes, i64 8, i1 false)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  %back = addrspacecast ptr %flat to ptr addrspace(5)
  load i8, ptr addrspace(5) %back
  %n = load i32, ptr addrspace(5) %slot
  ret i32 %n
}

; CHECK-LABEL: @callee_may_know_the_space(
; CHECK-NEXT: alloca
define i32 @callee_may_know_the_space() {
  %slot = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) @primes, i64 8, i1 false)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  call void @looks(ptr %flat)
  %n = load i32, ptr addrspace(5) %slot
  ret i32 %n
}

; CHECK-LABEL: @offset_may_wrap(
; CHECK-NEXT: alloca
define i32 @offset_may_wrap(i32 %i) {
  %slot = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %slot, ptr addrspace(4) @primes, i64 8, i1 false)
  %at = getelementptr i32, ptr addrspace(5) %slot, i32 %i
  load i8, ptr addrspace(5) %at
  %n = load i32, ptr addrspace(5) %slot
  ret i32 %n
}
