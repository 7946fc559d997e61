target datalayout = "e-p:64:64-i64:64"

; `nuw` keeps an index from going back. A positive constant inside it could make up for a negative variable.
; HOLDS: no_alias(@forward:%header, @forward:%element)
; HOLDS: no_alias(@forward:%header, @forward:%nested)
; HOLDS: may_alias(@forward:%header, @forward:%signed)
; HOLDS: may_alias(@forward:%header, @forward:%unbounded)
; HOLDS: may_alias(@forward:%first, @forward:%shifted)
; HOLDS: may_alias(@forward:%header, @forward:%back_then_forward)
define void @forward(ptr %p, i64 %i, i64 %j) {
  %header = load i64, ptr %p
  %items = getelementptr inbounds i8, ptr %p, i64 8
  %first = load i32, ptr %items
  %a = getelementptr inbounds nuw i32, ptr %items, i64 %i
  %element = load i32, ptr %a
  %b = getelementptr inbounds nuw i32, ptr %a, i64 %j
  %nested = load i32, ptr %b
  %c = getelementptr inbounds i32, ptr %items, i64 %i
  %signed = load i32, ptr %c
  %d = getelementptr nuw i32, ptr %items, i64 %i
  %unbounded = load i32, ptr %d
  %next = add nsw i64 %i, 1
  %e = getelementptr inbounds nuw i32, ptr %items, i64 %next
  %shifted = load i32, ptr %e
  %f = getelementptr inbounds nuw i32, ptr %c, i64 %j
  %back_then_forward = load i32, ptr %f
  ret void
}

; Indices that may wrap still differ by their constants. 256 is 0 in eight bits.
; HOLDS: no_alias(@wrapping:%at, @wrapping:%after)
; HOLDS: may_alias(@wrapping:%wide, @wrapping:%after)
; HOLDS: may_alias(@wrapping:%up, @wrapping:%down)
define void @wrapping(ptr %p, i32 %i, i8 %k) {
  %i.1 = add i32 %i, 1
  %x = zext i32 %i to i64
  %y = zext i32 %i.1 to i64
  %a = getelementptr i32, ptr %p, i64 %x
  %b = getelementptr i32, ptr %p, i64 %y
  %at = load i32, ptr %a
  %wide = load i64, ptr %a
  %after = load i32, ptr %b
  %k.up = add i8 %k, 127
  %k.down = add i8 %k, -128
  %u = zext i8 %k.up to i64
  %v = zext i8 %k.down to i64
  %c = getelementptr i8, ptr %p, i64 %u
  %d = getelementptr i8, ptr %p, i64 %v
  %up = load i16, ptr %c
  %down = load i8, ptr %d
  ret void
}

; HOLDS: no_alias(@counters:%before, @counters:%rising)
; HOLDS: may_alias(@counters:%before, @counters:%wrapped)
; HOLDS: may_alias(@counters:%before, @counters:%falling)
; HOLDS: no_alias(@counters:%beyond, @counters:%falling)
; HOLDS: may_alias(@counters:%before, @counters:%anywhere)
define void @counters(ptr %p, i32 %start, i1 %more) {
entry:
  %q = getelementptr inbounds i32, ptr %p, i64 -1
  %before = load i32, ptr %q
  %r = getelementptr inbounds i32, ptr %p, i64 1
  %beyond = load i32, ptr %r
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
  %l = phi i32 [ %start, %entry ], [ %l.next, %loop ]
  %a = getelementptr inbounds i32, ptr %p, i32 %i
  %rising = load i32, ptr %a
  %b = getelementptr inbounds i32, ptr %p, i32 %j
  %wrapped = load i32, ptr %b
  %c = getelementptr inbounds i32, ptr %p, i32 %k
  %falling = load i32, ptr %c
  %d = getelementptr inbounds i32, ptr %p, i32 %l
  %anywhere = load i32, ptr %d
  %i.next = add nsw i32 %i, 1
  %j.next = add i32 %j, 1
  %k.next = add nsw i32 %k, -1
  %l.next = add nsw i32 %l, 1
  br i1 %more, label %loop, label %done
done:
  ret void
}

; An access as large as its object is at its start.
; HOLDS: must_alias(@whole:%only, @whole:%indexed)
; ABSENT: must_alias(@whole:%half, @whole:%either)
define void @whole(i1 %more) {
entry:
  %one = alloca [1 x i32]
  %two = alloca [2 x i32]
  %only = load i32, ptr %one
  %half = load i32, ptr %two
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %a = getelementptr i32, ptr %one, i64 %i
  %indexed = load i32, ptr %a
  %b = getelementptr i32, ptr %two, i64 %i
  %either = load i32, ptr %b
  %next = add i64 %i, 1
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Two choices among the elements of one array.
; HOLDS: no_alias(@fields:%key, @fields:%value)
; HOLDS: may_alias(@fields:%wide_key, @fields:%value)
define void @fields(ptr noalias %p, ptr noalias %q, ptr noalias %r, i64 %i, i64 %j, i1 %c, i1 %d) {
  %a = getelementptr inbounds { i32, i32 }, ptr %p, i64 %i, i32 0
  %b = getelementptr inbounds { i32, i32 }, ptr %p, i64 %j, i32 1
  %x = select i1 %c, ptr %a, ptr %q
  %y = select i1 %d, ptr %b, ptr %r
  %key = load i32, ptr %x
  %wide_key = load i64, ptr %x
  %value = load i32, ptr %y
  ret void
}

; HOLDS: partial_alias(@partial:%long, @partial:%high, 4)
; HOLDS: partial_alias(@partial:%long, @partial:%low, 0)
; ABSENT: partial_alias(@partial:%low, @partial:%low, _)
; ABSENT: partial_alias(@partial:%low, @partial:%high, _)
define void @partial(ptr %p) {
  %long = load i64, ptr %p
  %low = load i32, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  %high = load i32, ptr %q
  ret void
}
