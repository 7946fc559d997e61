; RULES: integers.dl
@table = global ptr @taken

define internal i32 @known(i32 %n) {
  %sum = add i32 %n, 1
  ret i32 %sum
}

define internal i32 @taken(i32 %n) {
  %sum = add i32 %n, 1
  ret i32 %sum
}

define i32 @exported(i32 %n) {
  %sum = add i32 %n, 1
  ret i32 %sum
}

define internal i32 @mismatched(i32 %n) {
  %sum = add i32 %n, 1
  ret i32 %sum
}

define weak i32 @replaceable() {
  ret i32 1
}

define internal ptr @first_field(ptr %p) {
  %field = getelementptr { i32, i32 }, ptr %p, i32 0, i32 0
  ret ptr %field
}

define internal ptr @copied(ptr byval(i32) %copy) {
  ret ptr %copy
}

; HOLDS: only(@caller:%a, 2)
; HOLDS: may_be(@taken:%sum, 7)
; HOLDS: may_be(@exported:%sum, 7)
; HOLDS: may_be(@mismatched:%sum, 7)
; HOLDS: may_be(@caller:%e, 7)
; HOLDS: potential_value(@caller:%f, "function", $Of(@caller:%p))
; ABSENT: potential_value(@caller:%f, _, $Of(@caller:%q))
; ABSENT: potential_value(@copied:%copy, _, _)
; ABSENT: potential_value(@caller:%h, _, $Of(@caller:%p))
define void @caller(ptr %p, ptr %q) {
  %a = call i32 @known(i32 1)
  %b = call i32 @taken(i32 1)
  %c = call i32 @exported(i32 1)
  %d = call i32 @mismatched(i32 1)
  call void @mismatched(i64 6)
  %e = call i32 @replaceable()
  %f = call ptr @first_field(ptr %p)
  %g = call ptr @first_field(ptr %q)
  %h = call ptr @copied(ptr byval(i32) %p)
  ret void
}

declare i32 @fresh()

; A phi has last turn's %new, which is not what %new is now.
; HOLDS: potential_value(@turns:%same, "function", $Of(@turns:%once))
; ABSENT: potential_value(@turns:%old, "function", $Of(@turns:%new))
; ABSENT: potential_value(@turns:%seen, "function", $Of(@turns:%new))
; HOLDS: potential_value(@turns:%seen, "function", $Of(@turns:%old))
define void @turns(i1 %again) {
entry:
  %once = call i32 @fresh()
  br label %head
head:
  %same = phi i32 [ %once, %entry ], [ %same, %head ]
  %old = phi i32 [ undef, %entry ], [ %new, %head ]
  %new = call i32 @fresh()
  %seen = select i1 %again, i32 %old, i32 0
  br i1 %again, label %head, label %done
done:
  ret void
}

; The inner call's %made is another one.
; HOLDS: potential_value(@recursive:%given, "program", $Of(@recursive:%made))
; ABSENT: potential_value(@recursive:%given, "function", $Of(@recursive:%made))
define internal void @recursive(i32 %given) {
  %made = call i32 @fresh()
  call void @recursive(i32 %made)
  ret void
}

define void @start() {
  call void @recursive(i32 0)
  ret void
}
