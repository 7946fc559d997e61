; Constant and variable offsets. Each condition has its near miss.
target datalayout = "p1:32:32"

; HOLDS: no_alias(@constant:%first, @constant:%second)
; HOLDS: may_alias(@constant:%wide, @constant:%second)
; ABSENT: must_alias(@constant:%wide, @constant:%first)
; HOLDS: may_alias(@constant:%scalable, @constant:%far)
define void @constant(ptr %p) {
  %q = getelementptr i32, ptr %p, i64 1
  %r = getelementptr i32, ptr %p, i64 100
  %first = load i32, ptr %p
  %second = load i32, ptr %q
  %wide = load i64, ptr %p
  %scalable = load <vscale x 1 x i8>, ptr %p
  %far = load i32, ptr %r
  ret void
}

; Two halves of the address space add up to nothing.
; ABSENT: no_alias(@wraps:%a, @wraps:%b)
define void @wraps(ptr addrspace(1) %p) {
  %half = getelementptr i8, ptr addrspace(1) %p, i32 -2147483648
  %whole = getelementptr i8, ptr addrspace(1) %half, i32 -2147483648
  %a = load i8, ptr addrspace(1) %p
  %b = load i8, ptr addrspace(1) %whole
  ret void
}

; HOLDS: no_alias(@linear:%at, @linear:%next)
; HOLDS: must_alias(@linear:%next, @linear:%also.next)
; HOLDS: may_alias(@linear:%at, @linear:%other)
define void @linear(ptr %p, i64 %i, i64 %j) {
  %i1 = add i64 %i, 1
  %a = getelementptr i32, ptr %p, i64 %i
  %b = getelementptr i32, ptr %p, i64 %i1
  %c = getelementptr i8, ptr %a, i64 4
  %d = getelementptr i32, ptr %p, i64 %j
  %at = load i32, ptr %a
  %next = load i32, ptr %b
  %also.next = load i32, ptr %c
  %other = load i32, ptr %d
  ret void
}

; For %i = 127, the sum that wraps is -128, so its element is the one at %i - 255.
; HOLDS: no_alias(@extension:%exact, @extension:%below)
; HOLDS: may_alias(@extension:%wrapped, @extension:%below)
define void @extension(ptr %p, i8 %i) {
  %nsw = add nsw i8 %i, 1
  %plain = add nuw i8 %i, 1
  %a = getelementptr i8, ptr %p, i8 %nsw
  %b = getelementptr i8, ptr %p, i8 %plain
  %at = getelementptr i8, ptr %p, i8 %i
  %c = getelementptr i8, ptr %at, i64 -255
  %exact = load i8, ptr %a
  %wrapped = load i8, ptr %b
  %below = load i8, ptr %c
  ret void
}

; Different fields of any two elements. A stride of 12 survives wrapping only as 4.
; HOLDS: no_alias(@fields:%x, @fields:%y)
; HOLDS: may_alias(@fields:%x, @fields:%wrapping.y)
define void @fields(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds [3 x i32], ptr %p, i64 %i, i64 0
  %b = getelementptr inbounds [3 x i32], ptr %p, i64 %j, i64 1
  %c = getelementptr [3 x i32], ptr %p, i64 %j, i64 1
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %wrapping.y = load i32, ptr %c
  ret void
}

; HOLDS: no_alias(@bounds:%low, @bounds:%after)
; HOLDS: may_alias(@bounds:%low, @bounds:%last)
; HOLDS: no_alias(@bounds:%unsigned, @bounds:%before)
; HOLDS: may_alias(@bounds:%signed, @bounds:%before)
define void @bounds(ptr %p, i64 %n, i32 %m) {
  %masked = and i64 %n, 7
  %z = zext i32 %m to i64
  %a = getelementptr i32, ptr %p, i64 %masked
  %b = getelementptr i32, ptr %p, i64 8
  %c = getelementptr i32, ptr %p, i64 7
  %d = getelementptr i32, ptr %p, i64 %z
  %e = getelementptr i32, ptr %p, i32 %m
  %f = getelementptr i32, ptr %p, i64 -1
  %low = load i32, ptr %a
  %after = load i32, ptr %b
  %last = load i32, ptr %c
  %unsigned = load i32, ptr %d
  %signed = load i32, ptr %e
  %before = load i32, ptr %f
  ret void
}

; HOLDS: no_alias(@choices:%one, @choices:%other)
; HOLDS: may_alias(@choices:%one, @choices:%unrelated)
; HOLDS: may_alias(@choices:%any, @choices:%any.other)
; HOLDS: no_alias(@choices:%one, @choices:%third)
define void @choices(ptr %p, i1 %c, i1 %d) {
  %q = getelementptr i32, ptr %p, i64 1
  %r = getelementptr i32, ptr %p, i64 2
  %a = select i1 %c, ptr %p, ptr %q
  %b = select i1 %c, ptr %q, ptr %p
  %e = select i1 %d, ptr %q, ptr %p
  %u = select i1 undef, ptr %p, ptr %q
  %v = select i1 undef, ptr %q, ptr %p
  %one = load i32, ptr %a
  %other = load i32, ptr %b
  %unrelated = load i32, ptr %e
  %any = load i32, ptr %u
  %any.other = load i32, ptr %v
  %third = load i32, ptr %r
  ret void
}

; %previous is the last iteration's %current, and so the same address as %behind.
; HOLDS: may_alias(@lagging:%a, @lagging:%b)
define void @lagging(ptr %row, ptr noalias %spare, i1 %more) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %previous = phi ptr [ %spare, %entry ], [ %current, %loop ]
  %current = getelementptr inbounds i32, ptr %row, i64 %i
  %behind = getelementptr inbounds i32, ptr %current, i64 -1
  %a = load i32, ptr %previous
  %b = load i32, ptr %behind
  %next = add i64 %i, 1
  br i1 %more, label %loop, label %done
done:
  ret void
}
