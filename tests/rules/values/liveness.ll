; RULES: integers.dl
declare void @stop() noreturn
declare void @quiet() nounwind
declare void @loud()
declare i32 @personality(...)

; The value is 1 only because the edge is dead, and the edge is dead only because the value is 1.
; HOLDS: only(@optimistic:%x, 1)
; ABSENT: live_block(@optimistic:%change)
; ABSENT: live_edge(@optimistic:%head, @optimistic:%change)
; ABSENT: live_function(@only_from_dead_code)
define i32 @optimistic(i1 %again) {
entry:
  br label %head
head:
  %x = phi i32 [ 1, %entry ], [ %next, %latch ]
  %same = icmp eq i32 %x, 1
  br i1 %same, label %latch, label %change
change:
  call void @only_from_dead_code()
  br label %latch
latch:
  %next = phi i32 [ %x, %head ], [ 2, %change ]
  br i1 %again, label %head, label %done
done:
  ret i32 %x
}

define internal void @only_from_dead_code() {
  ret void
}

; A counter outgrows its set, so its loop ends.
; ABSENT: potential_value(@counter:%i, _, _)
; HOLDS: live_block(@counter:%done)
define void @counter() {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %head, label %done
done:
  ret void
}

; HOLDS: only(@folds:%wrapped, -128)
; HOLDS: only(@folds:%widened, 128)
; HOLDS: only(@folds:%halved, 64)
; HOLDS: only(@folds:%unsigned, 0)
; HOLDS: only(@folds:%masked, 0)
; HOLDS: only(@folds:%twice, 0)
; HOLDS: may_be(@folds:%apart, 1)
; HOLDS: may_be(@folds:%apart, -1)
; HOLDS: may_be(@folds:%frozen, 5)
; ABSENT: potential_value(@folds:%huge, _, $Integer(0))
define void @folds(i1 %c, i1 %d, i8 %any) {
  %wrapped = add i8 127, 1
  %widened = zext i8 %wrapped to i32
  %halved = lshr i8 %wrapped, 1
  %unsigned = icmp ult i8 %wrapped, 1
  %masked = and i8 %any, 0
  %a = select i1 %c, i8 1, i8 2
  %b = select i1 %d, i8 1, i8 2
  %twice = sub i8 %a, %a
  %apart = sub i8 %a, %b
  %maybe = select i1 %c, i8 1, i8 poison
  %frozen = freeze i8 %maybe
  %huge = shl i128 1, 64
  ret void
}

; HOLDS: live_block(@cases:%one)
; HOLDS: live_block(@cases:%other)
; ABSENT: live_block(@cases:%two)
define void @cases(i1 %c) {
entry:
  %n = select i1 %c, i32 1, i32 3
  switch i32 %n, label %other [ i32 1, label %one  i32 2, label %two ]
one:
  ret void
two:
  ret void
other:
  ret void
}

define internal void @never_returns() {
  call void @stop()
  ret void
}

define weak void @replaceable() {
  call void @stop()
  ret void
}

; HOLDS: live_instruction(@returning:%after_weak)
; ABSENT: live_instruction(@returning:%after_stop)
; HOLDS: live_block(@returning:%caught)
; ABSENT: live_block(@returning:%never_caught)
define void @returning(i32 %n) personality ptr @personality {
entry:
  invoke void @quiet() to label %next unwind label %never_caught
next:
  invoke void @loud() to label %last unwind label %caught
last:
  call void @replaceable()
  %after_weak = add i32 %n, 1
  call void @never_returns()
  %after_stop = add i32 %n, 2
  ret void
never_caught:
  %first = landingpad { ptr, i32 } cleanup
  ret void
caught:
  %second = landingpad { ptr, i32 } cleanup
  ret void
}

@weak = extern_weak global i8
@strong = external global i8

; HOLDS: only(@nulls:%never, 0)
; HOLDS: may_be(@nulls:%perhaps, -1)
; HOLDS: may_be(@nulls:%wrapping, -1)
define void @nulls(i64 %n) {
  %never = icmp eq ptr @strong, null
  %perhaps = icmp eq ptr @weak, null
  %moved = getelementptr i8, ptr @strong, i64 %n
  %wrapping = icmp eq ptr %moved, null
  ret void
}
