; RULES: integers.dl

@table = global [8 x i32] zeroinitializer
@own = thread_local global i32 0
@published = internal global ptr poison

; HOLDS: potential_value(@element:%field, "function", $Address(@table, 12))
; HOLDS: potential_value(@element:%back, "function", $Of(@table))
; ABSENT: potential_value(@element:%any, _, _)
define internal void @element(ptr %base, i64 %index, i64 %unknown) {
  %row = getelementptr i32, ptr %base, i64 %index
  %field = getelementptr i8, ptr %row, i64 4
  %back = getelementptr i8, ptr %field, i64 -12
  %any = getelementptr i32, ptr %base, i64 %unknown
  ret void
}

define internal { i32, i32 } @pair(i32 %second, i32 %first) {
  %half = insertvalue { i32, i32 } poison, i32 %first, 0
  %whole = insertvalue { i32, i32 } %half, i32 %second, 1
  ret { i32, i32 } %whole
}

; HOLDS: only(@parts:%second, 3)
; HOLDS: may_be(@parts:%first, 7)
; HOLDS: potential_value(@parts:%newest, "function", $Of(@parts:%y))
; ABSENT: potential_value(@parts:%newest, _, $Of(@parts:%x))
define void @parts(i64 %n, i32 %x, i32 %y) {
  call void @element(ptr @table, i64 2, i64 %n)
  %both = call { i32, i32 } @pair(i32 3, i32 %x)
  %first = extractvalue { i32, i32 } %both, 0
  %second = extractvalue { i32, i32 } %both, 1
  %old = insertvalue [1 x i32] poison, i32 %x, 0
  %new = insertvalue [1 x i32] %old, i32 %y, 0
  %newest = extractvalue [1 x i32] %new, 0
  ret void
}

; HOLDS: potential_value(@neutral:%same, "function", $Of(@neutral:%x))
; ABSENT: potential_value(@neutral:%negated, _, _)
; ABSENT: potential_value(@neutral:%perhaps, _, _)
; HOLDS: potential_value(@neutral:%back, "function", $Of(@neutral:%x))
; ABSENT: potential_value(@neutral:%cut, _, _)
define void @neutral(i32 %x, i1 %which) {
  %zero = and i32 %x, 0
  %same = sub i32 %x, %zero
  %negated = sub i32 %zero, %x
  %bit = select i1 %which, i32 0, i32 1
  %perhaps = add i32 %x, %bit
  %wide = sext i32 %x to i64
  %back = trunc i64 %wide to i32
  %cut = trunc i64 %wide to i16
  ret void
}

; HOLDS: only(@floats:%below, 0)
; HOLDS: only(@floats:%above_or_nan, -1)
; HOLDS: may_be(@floats:%above, 0)
; HOLDS: may_be(@floats:%itself, 0)
; HOLDS: may_be(@floats:%flushed, -1)
; HOLDS: potential_value(@floats:%plus, "function", $Zero())
; ABSENT: potential_value(@floats:%minus, _, $Zero())
define void @floats(double %x, i1 %which) {
  %size = call double @llvm.fabs.f64(double %x)
  %below = fcmp olt double %size, 0.0
  %above_or_nan = fcmp ugt double %size, -1.0
  %above = fcmp ogt double %size, -1.0
  %itself = fcmp oeq double %x, %x
  %flushed = fcmp oeq double %size, 0x8000000000000001
  %plus = select i1 %which, double 0.0, double 0.0
  %minus = select i1 %which, double -0.0, double -0.0
  ret void
}

define void @publishes() {
  store ptr @own, ptr @published
  ret void
}

; It may be another thread's.
; ABSENT: potential_value(@receives:%theirs, "function", _)
define void @receives() {
  %theirs = load ptr, ptr @published
  ret void
}
