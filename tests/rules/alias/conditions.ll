; An index that adds something which a branch has shown not to be 0 names another element.
; HOLDS: no_alias(@f:%own, @f:%partner)
; HOLDS: may_alias(@f:%wide, @f:%partner)
; HOLDS: may_alias(@f:%own, @f:%unguarded)
; HOLDS: may_alias(@f:%own, @f:%after_join)
define void @f(ptr %p, i32 %i, i32 %j, i1 %more) {
entry:
  %a = getelementptr inbounds i32, ptr %p, i32 %i
  %own = load i32, ptr %a
  %wide = load i64, ptr %a
  %positive = icmp sgt i32 %j, 0
  br i1 %positive, label %loop, label %other
loop:
  %k = xor i32 %i, %j
  %b = getelementptr inbounds i32, ptr %p, i32 %k
  %partner = load i32, ptr %b
  br i1 %more, label %loop, label %join
other:
  %l = xor i32 %i, %j
  %c = getelementptr inbounds i32, ptr %p, i32 %l
  %unguarded = load i32, ptr %c
  br label %join
join:
  %m = add i32 %i, %j
  %d = getelementptr inbounds i32, ptr %p, i32 %m
  %after_join = load i32, ptr %d
  ret void
}
