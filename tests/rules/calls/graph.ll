declare !callback !0 void @broker(ptr, ptr)
declare void @keep(ptr)
declare void @outside()
declare void @quiet() nocallback nounwind willreturn

define internal void @task(ptr %data) {
  ret void
}

define internal void @handed_out() {
  ret void
}

; HOLDS: callback_call(@spawn:%entry#0, 0, @task)
; HOLDS: callback_argument(@spawn:%entry#0, @task, 0, @spawn:%data)
; HOLDS: may_call(@spawn:%entry#0, @task)
; ABSENT: has_unknown_callers(@task)
; HOLDS: has_unknown_callers(@handed_out)
define void @spawn(ptr %data) {
entry:
  call void @broker(ptr @task, ptr %data)
  call void @keep(ptr @handed_out)
  ret void
}

; HOLDS: may_recurse(@ping)
; HOLDS: may_recurse(@pong)
; HOLDS: may_recurse(@spawn)
; ABSENT: may_recurse(@beside)
; ABSENT: may_recurse(@leaf)
define internal void @ping() {
  call void @pong()
  ret void
}

define internal void @pong() {
  call void @leaf()
  call void @ping()
  ret void
}

define void @beside() {
  call void @ping()
  ret void
}

define void @leaf() {
  call void @quiet()
  ret void
}

define void @throws() {
  call void @outside()
  ret void
}

define void @spins() {
  br label %again
again:
  br label %again
}

define weak void @replaceable() {
  ret void
}

; ABSENT: may_unwind(@outcomes:%entry#0)
; HOLDS: will_return(@outcomes:%entry#0)
; HOLDS: may_unwind(@outcomes:%entry#1)
; ABSENT: will_return(@outcomes:%entry#1)
; HOLDS: may_unwind(@outcomes:%entry#2)
; ABSENT: will_return(@outcomes:%entry#2)
; ABSENT: will_return(@outcomes:%entry#3)
; ABSENT: will_return(@outcomes:%entry#4)
define void @outcomes() {
entry:
  call void @leaf()
  call void @throws()
  call void @replaceable()
  call void @beside()
  call void @spins()
  ret void
}

@handlers = internal constant [2 x ptr] [ptr @leaf, ptr @throws]
@hook = global ptr @leaf

; EXPECT: may_call(@indirect:%entry#1, _)
;   may_call(@indirect:%entry#1, @leaf)
;   may_call(@indirect:%entry#1, @throws)
; EXPECT: may_call(@indirect:%entry#3, _)
;   may_call(@indirect:%entry#3, @throws)
; HOLDS: may_call(@indirect:%entry#7, @leaf)
; EXPECT: calls_unknown
;   calls_unknown(@indirect:%entry#5)
;   calls_unknown(@indirect:%entry#7)
define void @indirect(i1 %c, ptr %given) {
entry:
  %either = select i1 %c, ptr @leaf, ptr @throws
  call void %either()
  %listed = load ptr, ptr getelementptr (ptr, ptr @handlers, i64 1)
  call void %listed()
  %hooked = load ptr, ptr @hook
  call void %hooked()
  %half = select i1 %c, ptr @leaf, ptr %given
  call void %half()
  ret void
}

!0 = !{!1}
!1 = !{i64 0, i64 1, i1 false}

; HOLDS: has_unknown_callers(@resumed)
define internal void @resumed() presplitcoroutine {
  ret void
}
