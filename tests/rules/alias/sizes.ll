; Locations that a user's rule builds.
; HOLDS: apart(@f:%p, 4, @f:%q)
; ABSENT: apart(@f:%p, 5, @f:%q)
; ABSENT: apart(@f:%p, -1, @f:%q)
; ABSENT: apart(@f:%p, 9223372036854775807, @f:%q)
; HOLDS: apart(@f:%p, -1, @f:%slot)
define void @f(ptr %p) {
  %slot = alloca i8
  %q = getelementptr i8, ptr %p, i64 4
  ret void
}
