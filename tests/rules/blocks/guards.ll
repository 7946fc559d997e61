; HOLDS: edge_compares(@both:%entry, @both:%yes, "slt", @both:%n, i32 10)
; HOLDS: edge_compares(@both:%entry, @both:%yes, "ne", @both:%p, ptr null)
; ABSENT: edge_compares(@both:%entry, @both:%no, _, _, _)
; HOLDS: tested(@both:%yes, "slt", @both:%n, i32 10)
define void @both(i32 %n, ptr %p) {
entry:
  %small = icmp slt i32 %n, 10
  %null = icmp eq ptr %p, null
  %set = xor i1 %null, true
  %and = select i1 %small, i1 %set, i1 false
  br i1 %and, label %yes, label %no
yes:
  br label %no
no:
  ret void
}

; EXPECT: edge_implies(@either:%entry, _, @either:%a, _)
;   edge_implies(@either:%entry, @either:%no, @either:%a, 0)
; ABSENT: guards(@either:%entry, @either:%no)
define void @either(i1 %a, i1 %b) {
entry:
  %or = or i1 %a, %b
  %wide = zext i1 %or to i64
  %hint = call i64 @llvm.expect.i64(i64 %wide, i64 0)
  %test = icmp eq i64 %hint, 0
  br i1 %test, label %no, label %yes
yes:
  br label %no
no:
  ret void
}

; HOLDS: edge_implies(@joined:%join, @joined:%yes, @joined:%a, 1)
; HOLDS: edge_implies(@joined:%join, @joined:%yes, @joined:%b, 1)
; ABSENT: edge_implies(@joined:%join, @joined:%no, @joined:%a, _)
; ABSENT: edge_implies(@joined:%join, @joined:%no, @joined:%b, _)
define void @joined(i1 %a, i1 %b) {
entry:
  br i1 %a, label %second, label %join
second:
  br label %join
join:
  %and = phi i1 [ false, %entry ], [ %b, %second ]
  br i1 %and, label %yes, label %no
yes:
  ret void
no:
  ret void
}

; HOLDS: edge_compares(@cases:%entry, @cases:%one, "eq", @cases:%n, i32 1)
; ABSENT: edge_compares(@cases:%entry, @cases:%several, _, _, _)
; HOLDS: edge_compares(@cases:%entry, @cases:%other, "ne", @cases:%n, i32 3)
; ABSENT: edge_compares(@cases:%entry, @cases:%other, _, _, i32 4)
define void @cases(i32 %n) {
entry:
  switch i32 %n, label %other [ i32 1, label %one
                                i32 2, label %several
                                i32 3, label %several
                                i32 4, label %other ]
one:
  ret void
several:
  ret void
other:
  ret void
}
