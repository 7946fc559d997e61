; Null is a valid address in one function, so it counts wherever it is passed from.

; ABSENT: potential_value(@read_word:%value, _, $Integer(1))
define internal i32 @read_word(ptr %address) null_pointer_is_valid {
  %value = load i32, ptr %address
  ret i32 %value
}

; HOLDS: root_memory(@read_either:%source, _, 15, _, _)
define i32 @read_either(i1 %use_slot) {
  %slot = alloca i32
  store i32 1, ptr %slot
  %source = select i1 %use_slot, ptr %slot, ptr null
  %value = call i32 @read_word(ptr %source)
  ret i32 %value
}

; HOLDS: calls_unknown(@call_either:%result)
define i32 @call_either(i1 %use_function) null_pointer_is_valid {
  %callee = select i1 %use_function, ptr @read_either, ptr null
  %result = call i32 %callee(i1 true)
  ret i32 %result
}

; HOLDS: may_alias(@valid_null:%a, @valid_null:%b)
define void @valid_null(ptr %p, i1 %c) null_pointer_is_valid {
  %s = alloca i32
  %e = select i1 %c, ptr %s, ptr null
  %a = load i32, ptr %e
  %b = load i32, ptr %p
  ret void
}
