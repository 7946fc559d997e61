target triple = "amdgcn-amd-amdhsa"
@tile = addrspace(3) global i32 poison
declare void @handler()

; A function is in no data space.
; ABSENT: address_space(@with_function:%selected, _)
; ABSENT: address_space(@with_function:%loaded, _)
; HOLDS: stays_flat(@with_function:%selected, "opaque", @handler)
define void @with_function(i1 %is_function) {
entry:
  %slot = alloca ptr, addrspace(5)
  %selected = select i1 %is_function, ptr @handler, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
  store ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr addrspace(5) %slot
  br i1 %is_function, label %replace, label %join
replace:
  store ptr @handler, ptr addrspace(5) %slot
  br label %join
join:
  %loaded = load ptr, ptr addrspace(5) %slot
  ret void
}

; An i57 has the store size of a pointer, but not all its bits.
; ABSENT: address_space(@round_trip:%truncated, _)
; HOLDS: address_space(@round_trip:%exact, 3)
; HOLDS: address_space(@round_trip:%extended, 3)
define void @round_trip(ptr addrspace(3) %tile) {
  %flat = addrspacecast ptr addrspace(3) %tile to ptr
  %i57 = ptrtoint ptr %flat to i57
  %truncated = inttoptr i57 %i57 to ptr
  %i64 = ptrtoint ptr %flat to i64
  %exact = inttoptr i64 %i64 to ptr
  %i128 = ptrtoint ptr %flat to i128
  %extended = inttoptr i128 %i128 to ptr
  ret void
}
