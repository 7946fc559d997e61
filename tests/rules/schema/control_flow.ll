; Edges and both dominator trees, with an irreducible cycle, an endless loop and an unreachable block.
define i32 @g(i32 %n, i1 %c) {
entry:
; HOLDS: switch(@g:%entry#0, @g:%n, @g:%left)
; HOLDS: switch_case(@g:%entry#0, i32 2, @g:%right)
; HOLDS: successor(@g:%entry, 2, @g:%right)
  switch i32 %n, label %left [ i32 1, label %right
                               i32 2, label %right
                               i32 3, label %spin ]
left:
; HOLDS: branch(@g:%left#0, @g:%c, @g:%right, @g:%exit)
  br i1 %c, label %right, label %exit
right:
; EXPECT: predecessor(@g:%right, _, _)
;   predecessor(@g:%right, 0, @g:%entry)
;   predecessor(@g:%right, 1, @g:%left)
  br label %left
spin:
  br label %spin
dead:
  br label %exit
exit:
; HOLDS: phi(@g:%r, @g:%dead, i32 1)
  %r = phi i32 [ 0, %left ], [ 1, %dead ]
  ret i32 %r
}

; EXPECT: immediate_dominator
;   immediate_dominator(@g:%exit, @g:%left)
;   immediate_dominator(@g:%left, @g:%entry)
;   immediate_dominator(@g:%right, @g:%entry)
;   immediate_dominator(@g:%spin, @g:%entry)
; EXPECT: immediate_post_dominator
;   immediate_post_dominator(@g:%dead, @g:%exit)
;   immediate_post_dominator(@g:%left, @g:%exit)
;   immediate_post_dominator(@g:%right, @g:%left)
; EXPECT: unreachable_block
;   unreachable_block(@g:%dead)
; HOLDS: dominates(@g:%entry, @g:%exit)
; ABSENT: dominates(@g:%right, @g:%left)
; HOLDS: post_dominates(@g:%exit, @g:%right)
; ABSENT: post_dominates(@g:%exit, @g:%entry)
; HOLDS: cycle_head(@g:%spin)
