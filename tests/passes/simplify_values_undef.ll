; ARGS: --passes=simplify-values
; A value that may be `undef` becomes another only if that is never poison.
declare void @sink(i32)

; CHECK-LABEL: @merged(
; CHECK: call void @sink(i32 %with_undef)
; CHECK-NEXT: call void @sink(i32 %any)
; CHECK-NEXT: call void @sink(i32 %defined)
; CHECK-NEXT: call void @sink(i32 %frozen)
; CHECK-NEXT: call void @sink(i32 5)
; CHECK-NEXT: ret <2 x i32> %with_poison_lane
define <2 x i32> @merged(i1 %condition, i32 %any, i32 noundef %defined) {
  %frozen = freeze i32 %any
  %with_undef = select i1 %condition, i32 undef, i32 %any
  %with_poison = select i1 %condition, i32 poison, i32 %any
  %with_noundef = select i1 %condition, i32 undef, i32 %defined
  %with_freeze = select i1 %condition, i32 undef, i32 %frozen
  %with_constant = select i1 %condition, i32 undef, i32 5
  %with_poison_lane = select i1 %condition, <2 x i32> undef, <2 x i32> <i32 1, i32 poison>
  call void @sink(i32 %with_undef)
  call void @sink(i32 %with_poison)
  call void @sink(i32 %with_noundef)
  call void @sink(i32 %with_freeze)
  call void @sink(i32 %with_constant)
  ret <2 x i32> %with_poison_lane
}

; CHECK-LABEL: @uninitialised(
; CHECK: store i32 %any, ptr %slot
; CHECK: ret i32 %value
define i32 @uninitialised(i1 %condition, i32 %any) {
entry:
  %slot = alloca i32
  br i1 %condition, label %assign, label %join
assign:
  store i32 %any, ptr %slot
  br label %join
join:
  %value = load i32, ptr %slot
  ret i32 %value
}

; CHECK-LABEL: @second_lifetime(
; CHECK: ret i32 undef
define i32 @second_lifetime(i32 %any) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  store i32 %any, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  call void @llvm.lifetime.start.p0(ptr %slot)
  %value = load i32, ptr %slot
  ret i32 %value
}

; Unknown metadata may make the first load poison where the second is not.
; CHECK-LABEL: @reloaded(
; CHECK: call void @sink(i32 %plain)
; CHECK: call void @sink(i32 %hinted)
define void @reloaded(ptr %p, ptr %q) {
  %annotated = load i32, ptr %p, !unknown !{}
  %plain = load i32, ptr %p
  %hinted = load i32, ptr %q, !nontemporal !{i32 1}
  %repeated = load i32, ptr %q
  call void @sink(i32 %plain)
  call void @sink(i32 %repeated)
  ret void
}
