declare i32 @source()
declare void @sink(i32)
@kept = internal global { i32, i32 } zeroinitializer

define internal i32 @same(i32 %x) {
  ret i32 %x
}
define internal i32 @clean(i32 %x) {
  ret i32 %x
}
define internal void @keep(ptr %to, i32 %x) {
entry:
  store i32 %x, ptr %to
  ret void
}

; EXPECT: secret.flow
;   secret.flow(@f:%s, @f:%entry#5)
;   secret.flow(@f:%s, @later:%entry#2)
; EXPECT: secret.path(@f:%s, @later:%entry#2, _, _)
;   secret.path(@f:%s, @later:%entry#2, 0, @f:%s)
;   secret.path(@f:%s, @later:%entry#2, 1, @f:%sum)
;   secret.path(@f:%s, @later:%entry#2, 2, @keep:%x)
;   secret.path(@f:%s, @later:%entry#2, 3, @keep:%entry#0)
;   secret.path(@f:%s, @later:%entry#2, 6, @later:%first)
;   secret.path(@f:%s, @later:%entry#2, 7, @later:%first)
define void @f() {
entry:
  %s = call i32 @source()
  %sum = add i32 %s, 1
  %through = call i32 @same(i32 %sum)
  %other_call = call i32 @same(i32 0)
  %cleaned = call i32 @clean(i32 %s)
  call void @sink(i32 %through)
  call void @sink(i32 %other_call)
  call void @sink(i32 %cleaned)
  call void @keep(ptr @kept, i32 %sum)
  ret void
}

define void @later() {
entry:
  %first = load i32, ptr @kept
  %second = load i32, ptr getelementptr (i8, ptr @kept, i64 4)
  call void @sink(i32 %first)
  call void @sink(i32 %second)
  ret void
}
