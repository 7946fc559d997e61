; RULES: integers.dl

define ptr @either(i1 %which, ptr %p) {
  %slot = alloca ptr
  store ptr %p, ptr %slot
  %kept = load ptr, ptr %slot
  %result = select i1 %which, ptr %kept, ptr null
  ret ptr %result
}

define ptr @swaps(i1 %again, ptr %a, ptr %b) {
  br i1 %again, label %more, label %done
more:
  %inner = call ptr @swaps(i1 false, ptr %b, ptr %a)
  ret ptr %inner
done:
  ret ptr %a
}

declare ptr @fresh()

define ptr @or_fresh(i1 %which, ptr %p) {
  %new = call ptr @fresh()
  %result = select i1 %which, ptr %p, ptr %new
  ret ptr %result
}

define ptr @wraps(i1 %which, ptr %p) {
  %result = call ptr @or_fresh(i1 %which, ptr %p)
  ret ptr %result
}

@last = internal global ptr null

define ptr @remembers(i1 %which, ptr %p) {
  %old = load ptr, ptr @last
  store ptr %p, ptr @last
  %result = select i1 %which, ptr %p, ptr %old
  ret ptr %result
}

; HOLDS: potential_value(@caller:%a, "function", $Of(@caller:%p))
; HOLDS: potential_value(@caller:%a, "function", $Zero())
; ABSENT: potential_value(@caller:%a, _, $Of(@caller:%q))
; HOLDS: potential_value(@caller:%b, "function", $Of(@caller:%p))
; HOLDS: potential_value(@caller:%b, "function", $Of(@caller:%q))
; ABSENT: potential_value(@caller:%c, "function", _)
; ABSENT: potential_value(@caller:%d, "function", _)
define void @caller(i1 %which, ptr %p, ptr %q) {
  %a = call ptr @either(i1 %which, ptr %p)
  %other = call ptr @either(i1 %which, ptr %q)
  %b = call ptr @swaps(i1 %which, ptr %p, ptr %q)
  %c = call ptr @wraps(i1 %which, ptr %p)
  %d = call ptr @remembers(i1 %which, ptr %p)
  ret void
}

define internal void @twice(ptr %out) {
  store i32 1, ptr %out
  store i32 2, ptr %out
  ret void
}

define internal void @first_of(ptr %out, ptr %other) {
  store i32 2, ptr %out
  ret void
}

; HOLDS: only(@lender:%a_now, 2)
; HOLDS: only(@lender:%b_now, 2)
; HOLDS: may_be(@lender:%c_now, 5)
define void @lender() {
  %a = alloca i32
  %b = alloca i32
  %c = alloca i32
  %d = alloca i32
  call void @twice(ptr %a)
  call void @twice(ptr %b)
  %a_now = load i32, ptr %a
  %b_now = load i32, ptr %b
  call void @first_of(ptr %c, ptr %d)
  store i32 5, ptr %c
  call void @first_of(ptr %d, ptr %c)
  %c_now = load i32, ptr %c
  ret void
}
