; MemoryPhis, and the walk across them.

; EXPECT: memory_phi
;   memory_phi(@diamond:%join)
;   memory_phi(@translated:%join)
;   memory_phi(@unreachable:%join)
; EXPECT: memory_phi_operand(@diamond:%join, _, _)
;   memory_phi_operand(@diamond:%join, @diamond:%entry, @diamond:%entry#1)
;   memory_phi_operand(@diamond:%join, @diamond:%then, @diamond:%then#0)
; HOLDS: clobber(@diamond:%untouched, @diamond:%entry#0)
; HOLDS: clobber(@diamond:%touched, @diamond:%join)
; HOLDS: clobber(@diamond:%then#0, @diamond:%entry#1)
define void @diamond(ptr noalias %a, ptr noalias %b, i1 %c) {
entry:
  store i32 1, ptr %a
  store i32 2, ptr %b
  br i1 %c, label %then, label %join
then:
  store i32 3, ptr %b
  br label %join
join:
  %untouched = load i32, ptr %a
  %touched = load i32, ptr %b
  ret void
}

; Each branch writes the object that the other one chooses.
; HOLDS: clobber(@translated:%spared, @translated)
; HOLDS: clobber(@translated:%hit, @translated:%join)
define void @translated(ptr noalias %a, ptr noalias %b, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %b
  br label %join
right:
  store i32 1, ptr %a
  br label %join
join:
  %p = phi ptr [ %a, %left ], [ %b, %right ]
  %q = phi ptr [ %b, %left ], [ %b, %right ]
  %spared = load i32, ptr %p
  %hit = load i32, ptr %q
  ret void
}

; HOLDS: clobber(@unreachable:%x, @unreachable:%entry#0)
; HOLDS: defining_access(@unreachable:%dead#1, @unreachable:%entry)
define void @unreachable(ptr noalias %p, ptr noalias %other, i1 %c) {
entry:
  store i32 7, ptr %p
  br i1 %c, label %side, label %join
side:
  store i32 1, ptr %other
  br label %join
dead:
  %self = getelementptr i32, ptr %self, i64 1
  store i32 1, ptr %self
  br label %join
join:
  %x = load i32, ptr %p
  ret void
}
