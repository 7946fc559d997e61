declare void @unknown()
declare void @take(ptr)
declare void @barrier() convergent
declare ptr @llvm.launder.invariant.group.p0(ptr)

; HOLDS: memdep(@group:%same, "Def", @group:%entry#0)
; ABSENT: memdep(@group:%same, "Clobber", _)
; HOLDS: memdep(@group:%untagged, "Clobber", @group:%entry#3)
; ABSENT: memdep(@group:%laundered, "Def", _)
; ABSENT: memdep(@group:%undominated, "Def", @group:%side)
define void @group(ptr %p, ptr %q, i1 %c) {
entry:
  store i8 1, ptr %p, !invariant.group !0
  call void @unknown()
  %same = load i8, ptr %p, !invariant.group !0
  call void @unknown()
  %untagged = load i8, ptr %p
  %fresh = call ptr @llvm.launder.invariant.group.p0(ptr %p)
  call void @unknown()
  %laundered = load i8, ptr %fresh, !invariant.group !0
  br i1 %c, label %then, label %join
then:
  %side = load i8, ptr %q, !invariant.group !0
  br label %join
join:
  call void @unknown()
  %undominated = load i8, ptr %q, !invariant.group !0
  ret void
}

; HOLDS: memdep(@restricted:%before, "Def", @restricted:%entry#0)
; HOLDS: memdep(@restricted:%shared, "Clobber", @restricted:%entry#3)
; HOLDS: memdep(@restricted:%after, "Clobber", @restricted:%entry#7)
define void @restricted(ptr noalias %p) {
entry:
  store i32 1, ptr %p
  call void @unknown()
  %before = load i32, ptr %p
  call void @barrier()
  %shared = load i32, ptr %p
  call void @take(ptr %p)
  store i32 2, ptr %p
  call void @unknown()
  %after = load i32, ptr %p
  ret void
}

!0 = !{}
