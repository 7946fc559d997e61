; EXPECT: in_loop(_, @nest:%inner)
;   in_loop(@nest:%inner, @nest:%inner)
; EXPECT: in_loop(_, @nest:%outer)
;   in_loop(@nest:%outer, @nest:%outer)
;   in_loop(@nest:%inner, @nest:%outer)
;   in_loop(@nest:%latch, @nest:%outer)
; EXPECT: parent_loop
;   parent_loop(@nest:%inner, @nest:%outer)
; HOLDS: loop_depth(@nest:%inner, 2)
; HOLDS: loop_depth(@nest:%done, 0)
; EXPECT: loop_exit(@nest:%outer, _, _)
;   loop_exit(@nest:%outer, @nest:%latch, @nest:%done)
; HOLDS: control_dependent(@nest:%outer, @nest:%latch, @nest:%outer)
; HOLDS: control_dependent(@nest:%inner, @nest:%inner, @nest:%inner)
; ABSENT: control_dependent(@nest:%done, _, _)
; ABSENT: irreducible_head(@nest:%outer)
define void @nest(i1 %c) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %c, label %inner, label %latch
latch:
  br i1 %c, label %outer, label %done
done:
  ret void
}

; HOLDS: on_cycle(@tangle:%a)
; HOLDS: on_cycle(@tangle:%b)
; ABSENT: on_cycle(@tangle:%entry)
; ABSENT: in_loop(@tangle:%a, _)
; HOLDS: irreducible_head(_)
define void @tangle(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  br i1 %c, label %a, label %done
done:
  ret void
}

; EXPECT: control_dependent(@arms:%deep, _, _)
;   control_dependent(@arms:%deep, @arms:%then, @arms:%deep)
; HOLDS: controlled_by(@arms:%deep, @arms:%entry)
; ABSENT: controlled_by(@arms:%join, _)
define void @arms(i1 %c, i1 %d) {
entry:
  br i1 %c, label %then, label %join
then:
  br i1 %d, label %deep, label %join
deep:
  br label %join
join:
  ret void
}
