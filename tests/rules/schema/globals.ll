; Globals, constants, attributes and metadata.

; HOLDS: initializer(@text, [4 x i8] c"a\09b\00")
; HOLDS: string_value([4 x i8] c"a\09b\00", "a\tb")
; HOLDS: data_element(_, 2, 98)
; HOLDS: linkage(@text, "private")
; HOLDS: flag(@text, "constant")
@text = private constant [4 x i8] c"a\09b\00"
; HOLDS: gep(ptr getelementptr (i8, ptr @text, i64 2), @text, 2, 0)
; HOLDS: operand({ ptr, double } { ptr getelementptr (i8, ptr @text, i64 2), double 1.500000e+00 }, 1, double 1.500000e+00)
; HOLDS: float_value(_, 1.5)
; HOLDS: flag(@0, "interposable")
; HOLDS: section(@0, "data")
@0 = weak global { ptr, double } { ptr getelementptr (i8, ptr @text, i64 2), double 1.5 }, section "data"
; HOLDS: pointer_type(ptr addrspace(3), 3, 64)
; ABSENT: defined(@shared)
@shared = external addrspace(3) global i32
; HOLDS: global_alias(@other, @text)
@other = alias i8, ptr @text

; HOLDS: demangled_name(@_ZN2ns3getEi, "ns::get(int)")
; HOLDS: parameter_attribute(@_ZN2ns3getEi, -1, "noalias", 0)
; HOLDS: parameter_range(@_ZN2ns3getEi, 0, "range", -1, 5)
declare noalias ptr @_ZN2ns3getEi(i32 range(i32 -1, 5))
; HOLDS: demangled_name(@_ZN4core3fmt5write17h0123456789abcdefE, "core::fmt::write")
declare void @_ZN4core3fmt5write17h0123456789abcdefE()

; HOLDS: captures(@use, 0, "other", "all", "none")
; HOLDS: captures(@use, 0, "return", "all", "all")
; HOLDS: parameter_type(@use, 1, "byval", i64)
; HOLDS: memory_excludes(@use, "argmem", "write")
; ABSENT: memory_excludes(@use, "argmem", "read")
; HOLDS: string_attribute(@use, "key", "value")
declare void @use(ptr captures(address, ret: address, provenance), ptr byval(i64)) memory(argmem: read) "key"="value"

define void @f(ptr %p) !dbg !5 {
entry:
; HOLDS: direct_call(@f:%entry#0, @use)
; HOLDS: parameter_attribute(@f:%entry#0, 0, "align", 16)
; HOLDS: call_attribute(@f:%entry#0, "nounwind")
; HOLDS: bundle_operand(@f:%entry#0, 2, "deopt", i32 9)
; HOLDS: source_location(@f:%entry#0, "f.c", 4, 7)
  call void @use(ptr align 16 %p, ptr byval(i64) %p) nounwind [ "deopt"(i32 9) ], !dbg !6
; HOLDS: metadata(@f:%x, "range", _)
; HOLDS: metadata_integer(_, 1, 10)
  %x = load i8, ptr %p, !range !7
  ret void
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "f.c", directory: "")
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "f", file: !2, line: 3, type: !4, spFlags: DISPFlagDefinition, unit: !1)
!6 = !DILocation(line: 4, column: 7, scope: !5)
!7 = !{i8 0, i8 10}
