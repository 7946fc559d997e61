declare void @take(ptr)
declare i32 @setjmp(ptr) returns_twice
@greeting = private constant [6 x i8] c"hello\00"

; HOLDS: variable_read(@merging:%first, @merging:%slot, @merging:%entry#3)
; HOLDS: variable_read(@merging:%merged, @merging:%slot, @merging:%join)
; EXPECT: variable_merge
;   variable_merge(@merging:%join, @merging:%slot, @merging:%entry, @merging:%entry#3)
;   variable_merge(@merging:%join, @merging:%slot, @merging:%then, @merging:%then#2)
; HOLDS: based_on(@merging:%field, $Plain(@merging:%p), 8, 0)
; HOLDS: based_on(@merging:%merged, $Merged(@merging:%join, @merging:%slot), 0, 0)
; ABSENT: local_variable(@merging:%lent)
; ABSENT: local_variable(@merging:%punned)
define ptr @merging(ptr %p, i1 %c) {
entry:
  %slot = alloca ptr
  %lent = alloca ptr
  %punned = alloca ptr
  store ptr %p, ptr %slot
  store i32 0, ptr %punned
  call void @take(ptr %lent)
  br i1 %c, label %then, label %join
then:
  %first = load ptr, ptr %slot
  %field = getelementptr i8, ptr %first, i64 8
  store ptr %field, ptr %slot
  br label %join
join:
  %merged = load ptr, ptr %slot
  ret ptr %merged
}

; A later store may come before the second return.
; ABSENT: variable_read(@twice:%x, _, _)
define i32 @twice(ptr %buffer) {
  %slot = alloca i32
  store i32 1, ptr %slot
  call i32 @setjmp(ptr %buffer)
  %x = load i32, ptr %slot
  store i32 2, ptr %slot
  ret i32 %x
}

; HOLDS: constant_string(@greeting, "hello")
; HOLDS: constant_string(@named:%tail, "llo")
; HOLDS: source_name(@named:%n, "count")
; HOLDS: inlined_call(@named:%tail, "inner", "named", "a.c", 9, 3)
; HOLDS: source_frame(@named:%tail, 0, "inner", "a.c", 2, 5)
define ptr @named(i32 %n) !dbg !3 {
  #dbg_value(i32 %n, !5, !DIExpression(), !6)
  %tail = getelementptr i8, ptr @greeting, i64 2, !dbg !7
  ret ptr %tail
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "named", file: !1, line: 8, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "inner", file: !1, line: 1, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: "count", scope: !3)
!6 = !DILocation(line: 9, column: 3, scope: !3)
!7 = !DILocation(line: 2, column: 5, scope: !4, inlinedAt: !6)
