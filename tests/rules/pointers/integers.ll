; Addresses as integers, in a module without `inttoptr`.
@base = internal global i32 1
@target = internal global i32 0
@array = internal global [8 x i32] zeroinitializer
@compared = internal global i32 0
@absolute = internal global i32 0

; base - (base - target) is the address of @target.
; HOLDS: points_outside(@subtract_difference:%restored)
; HOLDS: escaped_object(@target)
define internal void @subtract_difference() {
  %slot = alloca [1 x i64]
  %from = ptrtoint ptr @base to i64
  %to = ptrtoint ptr @target to i64
  %distance = sub i64 %from, %to
  %address = sub i64 %from, %distance
  store i64 %address, ptr %slot
  %restored = load ptr, ptr %slot
  ret void
}

; A difference from null is the address itself.
; HOLDS: escaped_object(@absolute)
define internal i64 @get_distance(ptr %from, ptr %to) {
  %from_address = ptrtoint ptr %from to i64
  %to_address = ptrtoint ptr %to to i64
  %distance = sub i64 %to_address, %from_address
  ret i64 %distance
}
define i64 @get_address() {
  %address = call i64 @get_distance(ptr null, ptr @absolute)
  ret i64 %address
}

; A difference of offsets from one pointer says nothing about its address, and nor does a comparison.
; ABSENT: escaped_object(@array)
; ABSENT: escaped_object(@compared)
define i64 @get_length(i64 %index) {
  %last = getelementptr i32, ptr @array, i64 %index
  %begin = ptrtoint ptr @array to i64
  %end = ptrtoint ptr %last to i64
  %bytes = sub i64 %end, %begin
  %length = sdiv i64 %bytes, 4
  %address = ptrtoint ptr @compared to i64
  %is_low = icmp ult i64 %address, 4096
  ret i64 %length
}
