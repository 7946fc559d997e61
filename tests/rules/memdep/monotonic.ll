; Two monotonic loads that may be of one address keep their order. Any other two loads may be exchanged.
@a = global i32 0
@b = global i32 0

; EXPECT: memdep
;   memdep(@apart:%first, "NonFuncLocal", @apart)
;   memdep(@apart:%second, "NonFuncLocal", @apart)
;   memdep(@both_monotonic:%first, "NonFuncLocal", @both_monotonic)
;   memdep(@both_monotonic:%second, "Clobber", @both_monotonic:%first)
;   memdep(@one_unordered:%first, "NonFuncLocal", @one_unordered)
;   memdep(@one_unordered:%second, "NonFuncLocal", @one_unordered)
;   memdep(@one_unordered:%third, "NonFuncLocal", @one_unordered)
define void @both_monotonic(ptr %p, ptr %q) {
  %first = load atomic i32, ptr %p monotonic, align 4
  %second = load atomic i32, ptr %q monotonic, align 4
  ret void
}

define void @apart() {
  %first = load atomic i32, ptr @a monotonic, align 4
  %second = load atomic i32, ptr @b monotonic, align 4
  ret void
}

define void @one_unordered(ptr %p, ptr %q, ptr %r) {
  %first = load atomic i32, ptr %p unordered, align 4
  %second = load atomic i32, ptr %q monotonic, align 4
  %third = load i32, ptr %r
  ret void
}
