; HOLDS: no_alias(@types:%int, @types:%float)
; HOLDS: may_alias(@types:%int, @types:%char)
; HOLDS: may_alias(@types:%int, @types:%first)
; HOLDS: no_alias(@types:%first, @types:%second)
; HOLDS: may_alias(@types:%int, @types:%foreign)
; HOLDS: must_alias(@types:%int, @types:%punned)
; ABSENT: no_alias(@types:%int, @types:%punned)
define void @types(ptr %a, ptr %b, ptr %c) {
  %int = load i32, ptr %a, !tbaa !10
  %punned = load float, ptr %a, !tbaa !11
  %float = load float, ptr %b, !tbaa !11
  %char = load i8, ptr %b, !tbaa !12
  %first = load i32, ptr %b, !tbaa !13
  %second = load i32, ptr %c, !tbaa !14
  %foreign = load i32, ptr %c, !tbaa !15
  ret void
}

; HOLDS: no_alias(@scopes:%in.one, @scopes:%outside.one)
; HOLDS: may_alias(@scopes:%in.both, @scopes:%outside.one)
; HOLDS: no_alias(@scopes:%in.both, @scopes:%outside.both)
define void @scopes(ptr %a, ptr %b) {
  %in.one = load i32, ptr %a, !alias.scope !{!21}
  %in.both = load i32, ptr %a, !alias.scope !{!21, !22}
  %outside.one = load i32, ptr %b, !noalias !{!21}
  %outside.both = load i32, ptr %b, !noalias !{!21, !22}
  ret void
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!5 = !{!"word", !{!"another language"}, i64 0}
!10 = !{!2, !2, i64 0}
!11 = !{!3, !3, i64 0}
!12 = !{!1, !1, i64 0}
!13 = !{!4, !2, i64 0}
!14 = !{!4, !2, i64 4}
!15 = !{!5, !5, i64 0}
!20 = distinct !{!20}
!21 = distinct !{!21, !20}
!22 = distinct !{!22, !20}
