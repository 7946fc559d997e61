; ARGS: --passes=rewrite-out-arguments,rewrite-out-arguments
; Here stack slots are in address space 0. The second run finds nothing more to do.
target triple = "x86_64-pc-linux-gnu"

; CHECK-NOT: .body.body
; CHECK-LABEL: define private %halve @halve.body(i32 noundef %n, ptr %rest) #0 {
; CHECK: ret %halve
; CHECK-LABEL: define noundef i32 @halve(i32 noundef %n, ptr noundef %rest) #1 {
; CHECK-NEXT: [[ALL:%.*]] = call %halve @halve.body(i32 noundef %n, ptr poison)
; CHECK-NEXT: [[REST:%.*]] = extractvalue %halve [[ALL]], 1
; CHECK-NEXT: store i32 [[REST]], ptr %rest, align 1
; CHECK-NEXT: [[HALF:%.*]] = extractvalue %halve [[ALL]], 0
; CHECK-NEXT: ret i32 [[HALF]]
define noundef i32 @halve(i32 noundef %n, ptr noundef %rest) noinline {
  %half = lshr i32 %n, 1
  %bit = and i32 %n, 1
  store i32 %bit, ptr %rest, align 1
  ret i32 %half
}

; CHECK-LABEL: @arms.body(
; CHECK-NOT: store
; CHECK: phi i8 [ {{.*}} ], [ {{.*}} ]
; CHECK-LABEL: define void @arms(
define void @arms(ptr %out, i1 %c) {
  br i1 %c, label %one, label %two
one:
  store i8 1, ptr %out
  br label %end
two:
  store i8 2, ptr %out
  br label %end
end:
  ret void
}

; They may be one slot, so they keep their order.
; CHECK-LABEL: define void @backwards(
; CHECK: store {{.*}}, ptr %second
; CHECK: store {{.*}}, ptr %first
define void @backwards(ptr %first, ptr %second) {
  store i8 2, ptr %second
  store i8 1, ptr %first
  ret void
}

; The first store stays, and needs the pointer.
; CHECK-LABEL: @again.body(ptr %out, ptr %other)
; CHECK-NEXT: store i8 1, ptr %out
; CHECK: call {{.*}}@again.body(ptr %out, ptr %other)
define void @again(ptr %out, ptr %other) {
  store i8 1, ptr %out
  %seen = load i8, ptr %other
  store i8 %seen, ptr %out
  ret void
}

; Only the later of the two fits.
; CHECK-LABEL: @budget.body(
; CHECK-NEXT: store [10 x i32] zeroinitializer, ptr %a
; CHECK-NEXT: ret
define void @budget(ptr %a, ptr %b) {
  store [10 x i32] zeroinitializer, ptr %a
  store [10 x i32] zeroinitializer, ptr %b
  ret void
}

; CHECK-NOT: @crossed.body
; CHECK-LABEL: define void @crossed(
define void @crossed(ptr %a, ptr %b, i1 %c) {
  br i1 %c, label %one, label %two
one:
  store i8 1, ptr %a
  store i8 2, ptr %b
  ret void
two:
  store i8 2, ptr %b
  store i8 1, ptr %a
  ret void
}

; CHECK: attributes #0 = { noinline }
; CHECK: attributes #1 = { alwaysinline }
