; ARGS: --passes=simplify-values --function @chosen --function unused
@cell = internal global i32 0

; What the others do is known, but they stay as they are, and so does what they still need.
; CHECK-LABEL: @chosen(
; CHECK-NEXT: store i32 5, ptr @cell
; CHECK-NEXT: ret i32 6
define internal i32 @chosen(i32 %n) {
  store i32 %n, ptr @cell
  %next = add i32 %n, 1
  ret i32 %next
}

; CHECK-LABEL: @unused(
define internal void @unused() {
  ret void
}

; CHECK-LABEL: @other(
; CHECK: load i32, ptr @cell
; CHECK: call void @unused()
define i32 @other() {
  %next = call i32 @chosen(i32 5)
  %n = load i32, ptr @cell
  br i1 false, label %never, label %end
never:
  call void @unused()
  br label %end
end:
  ret i32 %n
}
