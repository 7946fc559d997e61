; HOLDS: memdep(@both:%x, "Def", @both:%left#1)
; HOLDS: memdep(@both:%x, "Def", @both:%right#1)
define i32 @both(i1 %c, ptr %a, ptr %b) {
entry:
  br i1 %c, label %left, label %right
left:
  %a2 = getelementptr i32, ptr %a, i64 -2
  store i32 1, ptr %a2
  br label %join
right:
  %b7 = getelementptr i32, ptr %b, i64 7
  store i32 2, ptr %b7
  br label %join
join:
  %base = phi ptr [ %a, %left ], [ %b, %right ]
  %i = phi i32 [ -2, %left ], [ 7, %right ]
  %p = getelementptr i32, ptr %base, i32 %i
  %x = load i32, ptr %p
  ret i32 %x
}

; Read as unsigned, -2 is far from the store.
; ABSENT: memdep(@unsigned:%x, "Def", _)
define i32 @unsigned(i1 %c, ptr %a) {
entry:
  %a2 = getelementptr i32, ptr %a, i64 -2
  store i32 1, ptr %a2
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %i = phi i8 [ -2, %entry ], [ 7, %other ]
  %wide = zext i8 %i to i64
  %p = getelementptr i32, ptr %a, i64 %wide
  %x = load i32, ptr %p
  ret i32 %x
}

; A counter as wide as the address wraps with it. A narrower one does not.
; HOLDS: memdep(@wide:%x, "Def", @wide:%loop#5)
define void @wide(ptr %a, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  %next = add i64 %i, 1
  %q = getelementptr i32, ptr %p, i64 1
  store i32 %x, ptr %q
  br i1 %c, label %loop, label %done
done:
  ret void
}

; ABSENT: memdep(@narrow:%x, "Def", @narrow:%loop#5)
; HOLDS: memdep(@narrow:%x, "Clobber", @narrow:%loop#5)
define void @narrow(ptr %a, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %a, i8 %i
  %x = load i32, ptr %p
  %next = add i8 %i, 1
  %q = getelementptr i32, ptr %p, i64 1
  store i32 %x, ptr %q
  br i1 %c, label %loop, label %done
done:
  ret void
}
