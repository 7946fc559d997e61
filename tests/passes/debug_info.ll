; ARGS: --passes=simplify-values,rewrite-out-arguments,infer-address-spaces
target triple = "amdgcn-amd-amdhsa"

; CHECK: define private %f @f.body({{.*}} !dbg [[SCOPE:![0-9]+]]
; CHECK-NEXT: #dbg_value(i32 3, [[VARIABLE:![0-9]+]], !DIExpression(),
; CHECK-NEXT: #dbg_value(i32 %x, [[VARIABLE]], !DIExpression(DW_OP_plus_uconst, 4, DW_OP_stack_value),
; CHECK-NEXT: %at = getelementptr inbounds i32, ptr addrspace(3) %shared, i32 %x, !dbg [[LINE:![0-9]+]]
; CHECK-NEXT: #dbg_value(ptr addrspace(3) %at, [[VARIABLE]],
; CHECK-NEXT: %n = load i32, ptr addrspace(3) %at, align 4, !dbg [[LINE]]
; CHECK: [[SCOPE]] = distinct !DISubprogram(name: "f"
define void @f(ptr addrspace(5) %out, ptr addrspace(3) %shared, i32 %x) !dbg !3 {
  %three = add i32 1, 2, !dbg !5
    #dbg_value(i32 %three, !4, !DIExpression(), !5)
  %unused = add i32 %x, 4, !dbg !5
    #dbg_value(i32 %unused, !4, !DIExpression(), !5)
  %flat = addrspacecast ptr addrspace(3) %shared to ptr, !dbg !5
  %at = getelementptr inbounds i32, ptr %flat, i32 %x, !dbg !5
    #dbg_value(ptr %at, !4, !DIExpression(), !5)
  %n = load i32, ptr %at, !dbg !5
  %sum = add i32 %n, %three, !dbg !5
  store i32 %sum, ptr addrspace(5) %out, !dbg !5
  ret void, !dbg !5
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !DISubroutineType(types: !{}), unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "v", scope: !3, file: !1, line: 2)
!5 = !DILocation(line: 2, column: 7, scope: !3)
