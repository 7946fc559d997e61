declare i32 @mark() nocallback nounwind
declare void @outside()
declare i32 @setjmp(ptr) returns_twice nocallback nounwind

; HOLDS: in_call(@local:%first, @local:%last)
; ABSENT: in_call(@local:%last, @local:%first)
; HOLDS: reach(@local:%last, @local:%first)
; HOLDS: unlimited(@local:%last, @local:%first)
; HOLDS: in_call(@local:%looped, @local:%looped)
; ABSENT: in_call(@local:%first, @local:%first)
; ABSENT: reach(@local:%first, @local:%dead)
define void @local(i1 %c) {
  %first = call i32 @mark()
  br i1 false, label %never, label %loop
never:
  %dead = call i32 @mark()
  br label %loop
loop:
  %looped = call i32 @mark()
  br i1 %c, label %loop, label %done
done:
  %last = call i32 @mark()
  ret void
}

define internal i32 @reads_only() memory(none) {
  %inside = add i32 1, 1
  ret i32 %inside
}

define internal void @uncalled() {
  ret void
}

; A call whose result is unused is still an edge. Nothing follows the endless loop.
; HOLDS: later(@ends:%before, @reads_only)
; HOLDS: reach(@ends:%before, @reads_only:%inside)
; HOLDS: reach(@reads_only:%inside, @ends:%after)
; ABSENT: reach(@reads_only:%inside, @ends:%before)
; ABSENT: enters(@ends:%after, @reads_only)
; ABSENT: enters(@local:%first, @uncalled)
define void @ends() {
  %before = call i32 @mark()
  %unused = call i32 @reads_only()
  %after = call i32 @mark()
  br label %forever
forever:
  br label %forever
}

; HOLDS: later(@calls_out:%before, @local)
; HOLDS: later(@calls_out:%before, @reads_only)
; ABSENT: later(@calls_out:%after, @local)
define void @calls_out() {
  %before = call i32 @mark()
  call void @outside()
  %after = call i32 @mark()
  ret void
}

; HOLDS: in_call(@jumps:%late, @jumps:%early)
; ABSENT: in_call(@jumps:%late, @jumps:%first)
define void @jumps(ptr %buffer) {
  %first = call i32 @mark()
  %again = call i32 @setjmp(ptr %buffer)
  %early = call i32 @mark()
  %late = call i32 @mark()
  call void @outside()
  ret void
}

; HOLDS: guarded(@avoids:%first, @avoids:%guard)
; HOLDS: guarded(@avoids:%guard, @avoids:%behind)
; ABSENT: guarded(@avoids:%first, @avoids:%behind)
; HOLDS: guarded(@avoids:%first, @avoids:%joined)
define void @avoids(i1 %c) {
  %first = call i32 @mark()
  br i1 %c, label %side, label %join
side:
  %guard = call i32 @mark()
  %behind = call i32 @mark()
  br label %join
join:
  %joined = call i32 @mark()
  ret void
}

define internal void @helper() {
  %inside = call i32 @mark()
  ret void
}

; A call returns to what follows it, though no fresh call gets there.
; HOLDS: guarded(@helper:%inside, @resumes:%after)
; ABSENT: guarded(@resumes:%first, @helper:%inside)
define void @resumes() {
  %first = call i32 @mark()
  %guard = call i32 @mark()
  call void @helper()
  %after = call i32 @mark()
  ret void
}

; HOLDS: reach(@frame:%late, @frame:%early)
; ABSENT: alive(@frame:%late, @frame:%early)
define void @frame() {
  %slot = alloca i32
  %early = call i32 @mark()
  %late = call i32 @mark()
  ret void
}

; The outer call's slot lives on when the inner call returns.
; HOLDS: alive(@nested:%bottom, @nested:%after)
define void @nested(i1 %c) {
  %slot = alloca i32
  br i1 %c, label %deeper, label %stop
deeper:
  call void @nested(i1 false)
  %after = call i32 @mark()
  ret void
stop:
  %bottom = call i32 @mark()
  ret void
}
