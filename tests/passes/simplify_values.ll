; ARGS: --passes=simplify-values
target triple = "x86_64-pc-linux-gnu"

@table = global [4 x i32] zeroinitializer
@port = global i32 0
@label = global ptr blockaddress(@named_block, %never)
declare void @use(...) memory(inaccessiblemem: readwrite)
declare void @anything()
declare void @stops() noreturn
declare i32 @personality(...)

; CHECK-LABEL: @forwards(
; CHECK: call void (...) @use(i32 %x, i32 %first, i32 %first, i16 %part, i32 %after)
define void @forwards(ptr %p, ptr %q, i32 %x, i1 %c) {
  store i32 %x, ptr %p
  %stored = load i32, ptr %p
  %part = load i16, ptr %p
  %first = load i32, ptr %q
  br i1 %c, label %more, label %end
more:
  %second = load i32, ptr %q
  call void @anything()
  %after = load i32, ptr %q
  call void (...) @use(i32 %stored, i32 %first, i32 %second, i16 %part, i32 %after)
  br label %end
end:
  ret void
}

; The first may be poison where the second is not, and one in a branch is not there after it.
; CHECK-LABEL: @does_not_forward(
; CHECK: call void (...) @use(ptr %promised, ptr %plain, i32 %later, i32 %volatile, i32 %atomic)
define void @does_not_forward(ptr %p, ptr %q, i1 %c) {
  %promised = load ptr, ptr %p, !nonnull !{}
  %plain = load ptr, ptr %p
  br i1 %c, label %side, label %end
side:
  %aside = load i32, ptr %q
  call void (...) @use(i32 %aside)
  br label %end
end:
  %later = load i32, ptr %q
  %volatile = load volatile i32, ptr %q
  %atomic = load atomic i32, ptr %q monotonic, align 4
  call void (...) @use(ptr %promised, ptr %plain, i32 %later, i32 %volatile, i32 %atomic)
  ret void
}

; CHECK-LABEL: @rebuilds(
; CHECK: end:
; CHECK-NEXT: %risky = phi
; CHECK-NEXT: %cheap = add i32 %x, 1
; CHECK-NEXT: call void (...) @use(i32 %cheap, i32 %risky)
define void @rebuilds(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %side, label %end
side:
  %sum = add nsw i32 %x, 1
  %quotient = udiv i32 %x, %y
  br label %end
end:
  %cheap = phi i32 [ poison, %entry ], [ %sum, %side ]
  %risky = phi i32 [ poison, %entry ], [ %quotient, %side ]
  call void (...) @use(i32 %cheap, i32 %risky)
  ret void
}

; CHECK-LABEL: @rebuilds_nothing_unused(
; CHECK-NOT: = {{mul|add|phi}}
; CHECK: ret void
define void @rebuilds_nothing_unused(i32 %x, i1 %c) {
entry:
  %twice = mul i32 %x, 2
  br i1 %c, label %side, label %end
side:
  %sum = add i32 %twice, 1
  br label %end
end:
  %cheap = phi i32 [ poison, %entry ], [ %sum, %side ]
  %unused = mul i32 %cheap, 3
  ret void
}

; CHECK-NOT: @only_for_the_dead
define internal void @only_for_the_dead() {
  call void @anything()
  ret void
}

; CHECK-LABEL: @mode_is_two(
; CHECK-NEXT: br label %two
; CHECK-EMPTY:
; CHECK-NEXT: two:
; CHECK-NEXT: br label %end
; CHECK-EMPTY:
; CHECK-NEXT: end:
; CHECK-NEXT: store i32 20, ptr getelementptr (i8, ptr @table, i64 8)
define internal void @mode_is_two(i64 %mode, ptr %base) {
  switch i64 %mode, label %other [ i64 2, label %two ]
two:
  br label %end
other:
  call void @only_for_the_dead()
  br label %end
end:
  %n = phi i32 [ 20, %two ], [ 0, %other ]
  %at = getelementptr i32, ptr %base, i64 %mode
  store i32 %n, ptr %at
  ret void
}

; CHECK-NOT: @doubles(
define internal i32 @doubles(i32 %n) {
  %twice = add i32 %n, %n
  ret i32 %twice
}

define internal i32 @polls() {
  %n = load volatile i32, ptr @port
  ret i32 %n
}

define internal void @waits() {
  fence seq_cst
  ret void
}

define internal void @spins(i1 %c) {
  br label %loop
loop:
  br i1 %c, label %loop, label %end
end:
  ret void
}

declare void @throws() memory(none) willreturn

; CHECK-LABEL: define void @calls(
; CHECK-NEXT: call void @mode_is_two(
; CHECK-NEXT: call i32 @polls()
; CHECK-NEXT: call void @waits()
; CHECK-NEXT: call void @spins(
; CHECK-NEXT: call void @throws()
; CHECK-NEXT: call void @stops()
; CHECK-NEXT: unreachable
define void @calls(i32 %x, i1 %c) {
  call void @mode_is_two(i64 2, ptr @table)
  call i32 @doubles(i32 %x)
  call i32 @polls()
  call void @waits()
  call void @spins(i1 %c)
  call void @throws()
  call void @stops()
  call void @anything()
  ret void
}

; CHECK-LABEL: @slots(
; CHECK-NEXT: %copied = alloca i32
; CHECK-NEXT: store i32 %x, ptr %copied
; CHECK-NEXT: call void @llvm.memcpy
; CHECK-NEXT: ret i32 %x
define i32 @slots(ptr %out, i32 %x) {
  %slot = alloca i32
  %copied = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  store i32 %x, ptr %slot
  store i32 %x, ptr %copied
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %copied, i64 4, i1 false)
  %n = load i32, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret i32 %n
}

define internal void @quiet() {
  store i32 1, ptr @port
  ret void
}

; CHECK-LABEL: @cannot_land(
; CHECK-NEXT: call void @quiet()
; CHECK-NOT: landingpad
define void @cannot_land() personality ptr @personality {
  invoke void @quiet() to label %end unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
end:
  ret void
}

; CHECK-LABEL: define void @named_block(
; CHECK: never:
; CHECK-NEXT: unreachable
define void @named_block() {
  br i1 false, label %never, label %end
never:
  call void @anything()
  br label %end
end:
  ret void
}

define i32 @seven() {
  ret i32 7
}

; CHECK-LABEL: @must_tail(
; CHECK-NEXT: %n = musttail call i32 @seven()
; CHECK-NEXT: ret i32 %n
define i32 @must_tail() {
  %n = musttail call i32 @seven()
  ret i32 %n
}

; CHECK-LABEL: @frozen(
; CHECK-NEXT: %fixed = freeze i32 undef
; CHECK-NEXT: ret i32 %fixed
define i32 @frozen() {
  %fixed = freeze i32 undef
  ret i32 %fixed
}

; CHECK-LABEL: @unoptimised(
; CHECK-NEXT: add i32 1, 1
define i32 @unoptimised() noinline optnone {
  %two = add i32 1, 1
  ret i32 %two
}
