; Accesses that certainly overlap alias, whatever their type tags say.
@number = global float 0.0, align 16

; HOLDS: clobber(@local:%half, @local:%entry#1)
define i16 @local(float %input, i64 %index) {
entry:
  %slot = alloca [2 x float]
  store float %input, ptr %slot, !tbaa !0
  %address = getelementptr inbounds i16, ptr %slot, i64 %index
  %half = load i16, ptr %address, !tbaa !1
  ret i16 %half
}

; HOLDS: clobber(@whole_global:%half, @whole_global:%entry#0)
define i16 @whole_global(float %input, i64 %index) {
entry:
  store float %input, ptr @number, !tbaa !0
  %address = getelementptr inbounds i16, ptr @number, i64 %index
  %half = load i16, ptr %address, !tbaa !1
  ret i16 %half
}

; HOLDS: clobber(@bounded_index:%half, @bounded_index:%entry#1)
; HOLDS: clobber(@bounded_index:%in_loop, @bounded_index:%entry#1)
; HOLDS: clobber(@bounded_index:%anywhere, @bounded_index)
define void @bounded_index(ptr %p, float %input, i64 %index) {
entry:
  %sink = alloca i16
  store float %input, ptr %p, !tbaa !0
  %bit = and i64 %index, 1
  %address = getelementptr inbounds i16, ptr %p, i64 %bit
  %half = load i16, ptr %address, !tbaa !1
  %element = getelementptr inbounds i16, ptr %p, i64 %index
  %anywhere = load i16, ptr %element, !tbaa !1
  br label %loop
loop:
  %counter = phi i64 [ 0, %entry ], [ %next, %loop ]
  %parity = and i64 %counter, 1
  %lane = getelementptr inbounds i16, ptr %p, i64 %parity
  %in_loop = load i16, ptr %lane, !tbaa !1
  store i16 %in_loop, ptr %sink
  %next = add i64 %counter, 1
  br label %loop
}

!0 = !{!2, !2, i64 0}
!1 = !{!3, !3, i64 0}
!2 = !{!"float", !4, i64 0}
!3 = !{!"short", !4, i64 0}
!4 = !{!"char", !5, i64 0}
!5 = !{!"root"}
