; What each ordering stops. @a and @b are different objects that other threads can see.
@a = global i32 0
@b = global i32 0

; A read moves above a release, which MemorySSA counts as a write of all shared memory. A write stays below.
; HOLDS: memdep(@release:%x, "Def", @release:%entry#0)
; HOLDS: clobber_as_memdep(@release:%x, "Clobber", @release:%entry#3)
; HOLDS: memdep(@release:%entry#6, "Clobber", @release:%entry#5)
define void @release() {
entry:
  store i32 1, ptr @a
  store atomic i32 1, ptr @b release, align 4
  store atomic i32 1, ptr @b seq_cst, align 4
  fence release
  %x = load i32, ptr @a
  fence release
  store i32 2, ptr @a
  ret void
}

; HOLDS: memdep(@acquire:%after_load, "Clobber", @acquire:%load)
; HOLDS: memdep(@acquire:%after_fence, "Clobber", @acquire:%entry#4)
; HOLDS: memdep(@acquire:%after_update, "Clobber", @acquire:%update)
; HOLDS: memdep(@acquire:%after_failure, "Clobber", @acquire:%exchange)
; HOLDS: memdep(@acquire:%private, "Def", @acquire:%entry#1)
; HOLDS: memdep(@acquire:%update, "Clobber", @acquire:%after_fence)
define void @acquire() {
entry:
  %slot = alloca i32
  store i32 1, ptr %slot
  %load = load atomic i32, ptr @b acquire, align 4
  %after_load = load i32, ptr @a
  fence acq_rel
  %after_fence = load i32, ptr @a
  %update = atomicrmw add ptr @a, i32 1 seq_cst
  %after_update = load i32, ptr @b
  %exchange = cmpxchg ptr @a, i32 0, i32 1 monotonic acquire
  %after_failure = load i32, ptr @b
  %private = load i32, ptr %slot
  ret void
}

; HOLDS: memdep(@relaxed:%x, "Def", @relaxed:%entry#0)
define void @relaxed() {
entry:
  store i32 1, ptr @a
  %unordered = load atomic i32, ptr @b unordered, align 4
  %monotonic = load atomic i32, ptr @b monotonic, align 4
  store atomic i32 1, ptr @b monotonic, align 4
  %x = load i32, ptr @a
  ret void
}

; HOLDS: memdep(@volatile:%plain, "Def", @volatile:%entry#0)
; HOLDS: memdep(@volatile:%ordered, "Clobber", @volatile:%entry#1)
define void @volatile() {
entry:
  store i32 1, ptr @a
  store volatile i32 1, ptr @b
  %plain = load i32, ptr @a
  %ordered = load volatile i8, ptr getelementptr (i8, ptr @a, i64 4)
  ret void
}
