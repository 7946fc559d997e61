; One name stands for many values, so what holds within an iteration need not hold across two.
@front = global i32 0
@back = global i32 0

; HOLDS: no_alias(@row:%seen, @row:%loop#5)
; HOLDS: clobber(@row:%seen, @row:%loop)
; HOLDS: clobber(@row:%elsewhere, @row)
define void @row(ptr noalias %row, ptr noalias %other, i1 %more) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %here = getelementptr inbounds i32, ptr %row, i64 %i
  %next = add i64 %i, 1
  %ahead = getelementptr inbounds i32, ptr %row, i64 %next
  %seen = load i32, ptr %here
  store i32 7, ptr %ahead
  %there = getelementptr inbounds i32, ptr %other, i64 %i
  %elsewhere = load i32, ptr %there
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The same accesses, with an index that the loop does not change.
; HOLDS: clobber(@invariant:%seen, @invariant)
define void @invariant(ptr %row, i64 %i, i1 %more) {
entry:
  br label %loop
loop:
  %here = getelementptr inbounds i32, ptr %row, i64 %i
  %ahead = getelementptr inbounds i32, ptr %here, i64 1
  %seen = load i32, ptr %here
  store i32 7, ptr %ahead
  br i1 %more, label %loop, label %done
done:
  ret void
}

; HOLDS: no_alias(@flip:%seen, @flip:%loop#4)
; HOLDS: clobber(@flip:%seen, @flip:%loop)
define void @flip(i1 %more) {
entry:
  br label %loop
loop:
  %odd = phi i1 [ false, %entry ], [ %even, %loop ]
  %from = select i1 %odd, ptr @back, ptr @front
  %to = select i1 %odd, ptr @front, ptr @back
  %seen = load i32, ptr %from
  store i32 7, ptr %to
  %even = xor i1 %odd, true
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A list node is loaded anew in a cycle that has two entries.
; HOLDS: clobber(@irreducible:%seen, @irreducible:%second)
define void @irreducible(ptr noalias %cursor, i1 %c) {
entry:
  br i1 %c, label %first, label %second
first:
  br label %second
second:
  %node = load volatile ptr, ptr %cursor
  %field = getelementptr i8, ptr %node, i64 4
  %seen = load i32, ptr %node
  store i32 1, ptr %field
  br label %first
}

; A scope that is declared in the loop holds for one iteration. One that is declared before it holds throughout.
; HOLDS: clobber(@scopes:%renewed, @scopes:%loop)
; HOLDS: clobber(@scopes:%lasting, @scopes)
define void @scopes(ptr %a, ptr %b, i1 %more) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !{!2})
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !{!1})
  %renewed = load i32, ptr %a, !alias.scope !{!1}
  %lasting = load i32, ptr %a, !alias.scope !{!2}
  store i32 1, ptr %b, !noalias !{!1, !2}
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}

; A fixed place in a private object crosses a cycle with two entries, unless something in the cycle writes it.
; HOLDS: clobber(@private_in_two_entries:%untouched, @private_in_two_entries:%entry#2)
; HOLDS: clobber(@private_in_two_entries:%written, @private_in_two_entries:%right)
; HOLDS: clobber(@private_in_two_entries:%chosen, @private_in_two_entries:%right)
define void @private_in_two_entries(ptr %p, i1 %c) {
entry:
  %pair = alloca [2 x i32]
  %other = alloca i32
  store i32 0, ptr %pair
  %second = getelementptr i8, ptr %pair, i64 4
  %either = select i1 %c, ptr %other, ptr %p
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %second
  store i32 2, ptr %either
  br label %right
right:
  br i1 %c, label %left, label %done
done:
  %untouched = load i32, ptr %pair
  %written = load i32, ptr %second
  %chosen = load i32, ptr %other
  ret void
}
