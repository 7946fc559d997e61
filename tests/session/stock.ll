; ModuleID = 'stock.c'
source_filename = "stock.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@items = internal unnamed_addr global ptr null, align 8, !dbg !0
@.str = private unnamed_addr constant [7 x i8] c"no %s\0A\00", align 1, !dbg !5
@refusals = dso_local local_unnamed_addr global i32 0, align 4, !dbg !29
@sales = dso_local local_unnamed_addr global i32 0, align 4, !dbg !26
@.str.1 = private unnamed_addr constant [5 x i8] c"bolt\00", align 1, !dbg !11
@.str.2 = private unnamed_addr constant [4 x i8] c"nut\00", align 1, !dbg !16
@.str.3 = private unnamed_addr constant [9 x i8] c"took %f\0A\00", align 1, !dbg !21

; Function Attrs: nofree noinline nounwind memory(readwrite, target_mem0: none, target_mem1: none) uwtable
define dso_local void @add(ptr noundef %0, i32 noundef %1, float noundef %2) local_unnamed_addr #0 !dbg !52 {
    #dbg_value(ptr %0, !56, !DIExpression(), !60)
    #dbg_value(i32 %1, !57, !DIExpression(), !60)
    #dbg_value(float %2, !58, !DIExpression(), !60)
  %4 = tail call fastcc ptr @find(ptr noundef %0), !dbg !61
    #dbg_value(ptr %4, !59, !DIExpression(), !60)
  %5 = icmp eq ptr %4, null, !dbg !62
  br i1 %5, label %6, label %12, !dbg !64

6:                                                ; preds = %3
  %7 = tail call dereferenceable_or_null(24) ptr @malloc(i64 noundef 24) #8, !dbg !65
    #dbg_value(ptr %7, !59, !DIExpression(), !60)
  %8 = load ptr, ptr @items, align 8, !dbg !67, !tbaa !68
  store ptr %8, ptr %7, align 8, !dbg !71, !tbaa !68
  %9 = getelementptr inbounds nuw i8, ptr %7, i64 8, !dbg !71
  store ptr %0, ptr %9, align 8, !dbg !71, !tbaa !72
  %10 = getelementptr inbounds nuw i8, ptr %7, i64 16, !dbg !71
  store i32 0, ptr %10, align 8, !dbg !71, !tbaa !48
  %11 = getelementptr inbounds nuw i8, ptr %7, i64 20, !dbg !71
  store float %2, ptr %11, align 4, !dbg !71, !tbaa !74
  store ptr %7, ptr @items, align 8, !dbg !76, !tbaa !68
  br label %12, !dbg !77

12:                                               ; preds = %6, %3
  %13 = phi ptr [ %4, %3 ], [ %7, %6 ], !dbg !60
    #dbg_value(ptr %13, !59, !DIExpression(), !60)
  %14 = getelementptr inbounds nuw i8, ptr %13, i64 16, !dbg !78
  %15 = load i32, ptr %14, align 8, !dbg !79, !tbaa !80
  %16 = add nsw i32 %15, %1, !dbg !82
  store i32 %16, ptr %14, align 8, !dbg !83, !tbaa !80
  ret void, !dbg !84
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: nofree noinline norecurse nosync nounwind memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define internal fastcc ptr @find(ptr noundef readnone captures(address) %0) unnamed_addr #2 !dbg !85 {
    #dbg_value(ptr %0, !89, !DIExpression(), !91)
    #dbg_value(ptr poison, !90, !DIExpression(), !91)
  br label %2, !dbg !92

2:                                                ; preds = %6, %1
  %3 = phi ptr [ @items, %1 ], [ %4, %6 ]
  %4 = load ptr, ptr %3, align 8, !dbg !91, !tbaa !68
    #dbg_value(ptr %4, !90, !DIExpression(), !91)
  %5 = icmp eq ptr %4, null, !dbg !93
  br i1 %5, label %10, label %6, !dbg !94

6:                                                ; preds = %2
  %7 = getelementptr inbounds nuw i8, ptr %4, i64 8, !dbg !95
  %8 = load ptr, ptr %7, align 8, !dbg !95, !tbaa !96
  %9 = icmp eq ptr %8, %0, !dbg !97
  br i1 %9, label %10, label %2, !dbg !98, !llvm.loop !99

10:                                               ; preds = %2, %6
  %11 = phi ptr [ null, %2 ], [ %4, %6 ], !dbg !91
  ret ptr %11, !dbg !103
}

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite)
declare !dbg !104 noalias noundef ptr @malloc(i64 noundef) local_unnamed_addr #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nofree noinline nounwind uwtable
define dso_local range(i32 -2147483647, -2147483648) i32 @sell(ptr noundef %0, i32 noundef %1, ptr noundef captures(none) %2) local_unnamed_addr #4 !dbg !109 {
    #dbg_value(ptr %0, !114, !DIExpression(), !118)
    #dbg_value(i32 %1, !115, !DIExpression(), !118)
    #dbg_value(ptr %2, !116, !DIExpression(), !118)
  %4 = tail call fastcc ptr @find(ptr noundef %0), !dbg !119
    #dbg_value(ptr %4, !117, !DIExpression(), !118)
  %5 = icmp eq ptr %4, null, !dbg !120
  br i1 %5, label %10, label %6, !dbg !122

6:                                                ; preds = %3
  %7 = getelementptr inbounds nuw i8, ptr %4, i64 16, !dbg !123
  %8 = load i32, ptr %7, align 8, !dbg !123, !tbaa !80
  %9 = icmp slt i32 %8, %1, !dbg !124
  br i1 %9, label %10, label %14, !dbg !125

10:                                               ; preds = %6, %3
  %11 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, ptr noundef %0), !dbg !126
  %12 = load i32, ptr @refusals, align 4, !dbg !128, !tbaa !48
  %13 = add nsw i32 %12, 1, !dbg !129
  store i32 %13, ptr @refusals, align 4, !dbg !130, !tbaa !48
  br label %23, !dbg !131

14:                                               ; preds = %6
  %15 = sub nsw i32 %8, %1, !dbg !132
  store i32 %15, ptr %7, align 8, !dbg !133, !tbaa !80
  %16 = sitofp i32 %1 to float, !dbg !134
  %17 = getelementptr inbounds nuw i8, ptr %4, i64 20, !dbg !135
  %18 = load float, ptr %17, align 4, !dbg !135, !tbaa !136
  %19 = load float, ptr %2, align 4, !dbg !137, !tbaa !74
  %20 = tail call float @llvm.fmuladd.f32(float %16, float %18, float %19), !dbg !138
  store float %20, ptr %2, align 4, !dbg !139, !tbaa !74
  %21 = load i32, ptr @sales, align 4, !dbg !140, !tbaa !48
  %22 = add nsw i32 %21, 1, !dbg !141
  store i32 %22, ptr @sales, align 4, !dbg !142, !tbaa !48
  br label %23, !dbg !143

23:                                               ; preds = %14, %10
  %24 = phi i32 [ 0, %10 ], [ %22, %14 ], !dbg !118
  ret i32 %24, !dbg !144
}

; Function Attrs: nofree nounwind
declare !dbg !145 noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #5

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #6

; Function Attrs: nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define dso_local void @scale(ptr noalias noundef captures(none) %0, ptr noalias noundef readonly captures(none) %1, i32 noundef %2, i32 noundef %3) local_unnamed_addr #7 !dbg !148 {
    #dbg_value(ptr %0, !156, !DIExpression(), !162)
    #dbg_value(ptr %1, !157, !DIExpression(), !162)
    #dbg_value(i32 %2, !158, !DIExpression(), !162)
    #dbg_value(i32 %3, !159, !DIExpression(), !162)
    #dbg_value(i32 0, !160, !DIExpression(), !163)
    #dbg_value(i32 0, !160, !DIExpression(), !163)
  %5 = icmp sgt i32 %2, 0, !dbg !164
  br i1 %5, label %6, label %9, !dbg !166

6:                                                ; preds = %4
  %7 = load i32, ptr @refusals, align 4
  %8 = zext nneg i32 %2 to i64, !dbg !167
  br label %10, !dbg !168

9:                                                ; preds = %26, %4
  ret void, !dbg !169

10:                                               ; preds = %6, %26
  %11 = phi i64 [ 0, %6 ], [ %28, %26 ]
  %12 = phi i32 [ %7, %6 ], [ %27, %26 ]
    #dbg_value(i64 %11, !160, !DIExpression(), !163)
  switch i32 %3, label %23 [
    i32 0, label %13
    i32 1, label %17
  ], !dbg !170

13:                                               ; preds = %10
  %14 = getelementptr inbounds nuw float, ptr %1, i64 %11, !dbg !171
  %15 = load float, ptr %14, align 4, !dbg !173, !tbaa !74
  %16 = getelementptr inbounds nuw float, ptr %0, i64 %11, !dbg !174
  store float %15, ptr %16, align 4, !dbg !175, !tbaa !74
  br label %26, !dbg !176

17:                                               ; preds = %10
  %18 = getelementptr inbounds nuw float, ptr %1, i64 %11, !dbg !177
  %19 = load float, ptr %18, align 4, !dbg !177, !tbaa !74
  %20 = getelementptr inbounds nuw float, ptr %0, i64 %11, !dbg !178
  %21 = load float, ptr %20, align 4, !dbg !179, !tbaa !74
  %22 = fadd float %19, %21, !dbg !180
  store float %22, ptr %20, align 4, !dbg !181, !tbaa !74
  br label %26, !dbg !182

23:                                               ; preds = %10
  %24 = trunc nuw nsw i64 %11 to i32, !dbg !183
  %25 = add nsw i32 %12, %24, !dbg !183
  store i32 %25, ptr @refusals, align 4, !dbg !184, !tbaa !48
  br label %26, !dbg !185

26:                                               ; preds = %13, %17, %23
  %27 = phi i32 [ %12, %13 ], [ %12, %17 ], [ %25, %23 ]
  %28 = add nuw nsw i64 %11, 1, !dbg !186
    #dbg_value(i64 %28, !160, !DIExpression(), !163)
  %29 = icmp eq i64 %28, %8, !dbg !167
  br i1 %29, label %9, label %10, !dbg !187, !llvm.loop !188
}

; Function Attrs: nofree noinline nounwind uwtable
define dso_local i32 @main() local_unnamed_addr #4 !dbg !190 {
  %1 = alloca [2 x float], align 8, !DIAssignID !198
    #dbg_assign(i1 poison, !194, !DIExpression(), !198, ptr %1, !DIExpression(), !199)
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #9, !dbg !200
  store i64 0, ptr %1, align 8, !dbg !201, !DIAssignID !202
    #dbg_assign(i64 0, !194, !DIExpression(), !202, ptr %1, !DIExpression(), !199)
  tail call void @add(ptr noundef nonnull @.str.1, i32 noundef 10, float noundef 5.000000e-01), !dbg !203
  %2 = call i32 @sell(ptr noundef nonnull @.str.1, i32 noundef 3, ptr noundef nonnull %1), !dbg !204
  %3 = call i32 @sell(ptr noundef nonnull @.str.2, i32 noundef 1, ptr noundef nonnull %1), !dbg !205
  %4 = getelementptr inbounds nuw i8, ptr %1, i64 4, !dbg !206
  %5 = load i32, ptr @sales, align 4, !dbg !207, !tbaa !48
  call void @scale(ptr noundef nonnull %4, ptr noundef nonnull %1, i32 noundef 1, i32 noundef %5), !dbg !208
  %6 = load float, ptr %4, align 4, !dbg !209, !tbaa !74
  %7 = fpext float %6 to double, !dbg !209
  %8 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.3, double noundef %7), !dbg !210
  %9 = load i32, ptr @refusals, align 4, !dbg !211, !tbaa !48
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #9, !dbg !212
  ret i32 %9, !dbg !213
}

attributes #0 = { nofree noinline nounwind memory(readwrite, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { nofree noinline norecurse nosync nounwind memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nofree noinline nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #8 = { allocsize(0) }
attributes #9 = { nounwind }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!41, !42, !43, !44, !45, !46, !47}
!llvm.errno.tbaa = !{!48}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "items", scope: !2, file: !3, line: 14, type: !31, isLocal: true, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, globals: !4, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "stock.c", directory: ".", checksumkind: CSK_MD5, checksum: "b01da5871e964cc60f2b9b1fd7bec75a")
!4 = !{!5, !11, !16, !21, !0, !26, !29}
!5 = !DIGlobalVariableExpression(var: !6, expr: !DIExpression())
!6 = distinct !DIGlobalVariable(scope: null, file: !3, line: 37, type: !7, isLocal: true, isDefinition: true)
!7 = !DICompositeType(tag: DW_TAG_array_type, baseType: !8, size: 56, elements: !9)
!8 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!9 = !{!10}
!10 = !DISubrange(count: 7)
!11 = !DIGlobalVariableExpression(var: !12, expr: !DIExpression())
!12 = distinct !DIGlobalVariable(scope: null, file: !3, line: 57, type: !13, isLocal: true, isDefinition: true)
!13 = !DICompositeType(tag: DW_TAG_array_type, baseType: !8, size: 40, elements: !14)
!14 = !{!15}
!15 = !DISubrange(count: 5)
!16 = !DIGlobalVariableExpression(var: !17, expr: !DIExpression())
!17 = distinct !DIGlobalVariable(scope: null, file: !3, line: 59, type: !18, isLocal: true, isDefinition: true)
!18 = !DICompositeType(tag: DW_TAG_array_type, baseType: !8, size: 32, elements: !19)
!19 = !{!20}
!20 = !DISubrange(count: 4)
!21 = !DIGlobalVariableExpression(var: !22, expr: !DIExpression())
!22 = distinct !DIGlobalVariable(scope: null, file: !3, line: 61, type: !23, isLocal: true, isDefinition: true)
!23 = !DICompositeType(tag: DW_TAG_array_type, baseType: !8, size: 72, elements: !24)
!24 = !{!25}
!25 = !DISubrange(count: 9)
!26 = !DIGlobalVariableExpression(var: !27, expr: !DIExpression())
!27 = distinct !DIGlobalVariable(name: "sales", scope: !2, file: !3, line: 15, type: !28, isLocal: false, isDefinition: true)
!28 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!29 = !DIGlobalVariableExpression(var: !30, expr: !DIExpression())
!30 = distinct !DIGlobalVariable(name: "refusals", scope: !2, file: !3, line: 15, type: !28, isLocal: false, isDefinition: true)
!31 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !32, size: 64)
!32 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "item", file: !3, line: 7, size: 192, elements: !33)
!33 = !{!34, !35, !38, !39}
!34 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !32, file: !3, line: 8, baseType: !31, size: 64)
!35 = !DIDerivedType(tag: DW_TAG_member, name: "name", scope: !32, file: !3, line: 9, baseType: !36, size: 64, offset: 64)
!36 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !37, size: 64)
!37 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !8)
!38 = !DIDerivedType(tag: DW_TAG_member, name: "count", scope: !32, file: !3, line: 10, baseType: !28, size: 32, offset: 128)
!39 = !DIDerivedType(tag: DW_TAG_member, name: "price", scope: !32, file: !3, line: 11, baseType: !40, size: 32, offset: 160)
!40 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!41 = !{i32 7, !"Dwarf Version", i32 5}
!42 = !{i32 2, !"Debug Info Version", i32 3}
!43 = !{i32 1, !"wchar_size", i32 4}
!44 = !{i32 8, !"PIC Level", i32 2}
!45 = !{i32 7, !"PIE Level", i32 2}
!46 = !{i32 7, !"uwtable", i32 2}
!47 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!48 = !{!49, !49, i64 0}
!49 = !{!"int", !50, i64 0}
!50 = !{!"omnipotent char", !51, i64 0}
!51 = !{!"Simple C/C++ TBAA"}
!52 = distinct !DISubprogram(name: "add", scope: !3, file: !3, line: 24, type: !53, scopeLine: 24, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !55, keyInstructions: true)
!53 = !DISubroutineType(types: !54)
!54 = !{null, !36, !28, !40}
!55 = !{!56, !57, !58, !59}
!56 = !DILocalVariable(name: "name", arg: 1, scope: !52, file: !3, line: 24, type: !36)
!57 = !DILocalVariable(name: "count", arg: 2, scope: !52, file: !3, line: 24, type: !28)
!58 = !DILocalVariable(name: "price", arg: 3, scope: !52, file: !3, line: 24, type: !40)
!59 = !DILocalVariable(name: "item", scope: !52, file: !3, line: 25, type: !31)
!60 = !DILocation(line: 0, scope: !52)
!61 = !DILocation(line: 25, column: 23, scope: !52, atomGroup: 1, atomRank: 2)
!62 = !DILocation(line: 26, column: 8, scope: !63, atomGroup: 2, atomRank: 2)
!63 = distinct !DILexicalBlock(scope: !52, file: !3, line: 26, column: 7)
!64 = !DILocation(line: 26, column: 7, scope: !63, atomGroup: 2, atomRank: 1)
!65 = !DILocation(line: 27, column: 12, scope: !66, atomGroup: 3, atomRank: 2)
!66 = distinct !DILexicalBlock(scope: !63, file: !3, line: 26, column: 14)
!67 = !DILocation(line: 28, column: 27, scope: !66, atomGroup: 4, atomRank: 2)
!68 = !{!69, !69, i64 0}
!69 = !{!"p1 _ZTS4item", !70, i64 0}
!70 = !{!"any pointer", !50, i64 0}
!71 = !DILocation(line: 28, column: 13, scope: !66, atomGroup: 4, atomRank: 1)
!72 = !{!73, !73, i64 0}
!73 = !{!"p1 omnipotent char", !70, i64 0}
!74 = !{!75, !75, i64 0}
!75 = !{!"float", !50, i64 0}
!76 = !DILocation(line: 29, column: 11, scope: !66, atomGroup: 5, atomRank: 1)
!77 = !DILocation(line: 30, column: 3, scope: !66)
!78 = !DILocation(line: 31, column: 9, scope: !52)
!79 = !DILocation(line: 31, column: 15, scope: !52)
!80 = !{!81, !49, i64 16}
!81 = !{!"item", !69, i64 0, !73, i64 8, !49, i64 16, !75, i64 20}
!82 = !DILocation(line: 31, column: 15, scope: !52, atomGroup: 6, atomRank: 2)
!83 = !DILocation(line: 31, column: 15, scope: !52, atomGroup: 6, atomRank: 1)
!84 = !DILocation(line: 32, column: 1, scope: !52, atomGroup: 7, atomRank: 1)
!85 = distinct !DISubprogram(name: "find", scope: !3, file: !3, line: 17, type: !86, scopeLine: 17, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !88, keyInstructions: true)
!86 = !DISubroutineType(types: !87)
!87 = !{!31, !36}
!88 = !{!89, !90}
!89 = !DILocalVariable(name: "name", arg: 1, scope: !85, file: !3, line: 17, type: !36)
!90 = !DILocalVariable(name: "item", scope: !85, file: !3, line: 18, type: !31)
!91 = !DILocation(line: 0, scope: !85)
!92 = !DILocation(line: 19, column: 3, scope: !85)
!93 = !DILocation(line: 19, column: 10, scope: !85, atomGroup: 2, atomRank: 2)
!94 = !DILocation(line: 19, column: 15, scope: !85, atomGroup: 2, atomRank: 1)
!95 = !DILocation(line: 19, column: 24, scope: !85)
!96 = !{!81, !73, i64 8}
!97 = !DILocation(line: 19, column: 29, scope: !85)
!98 = !DILocation(line: 19, column: 3, scope: !85, atomGroup: 3, atomRank: 1)
!99 = distinct !{!99, !92, !100, !101, !102}
!100 = !DILocation(line: 20, column: 18, scope: !85)
!101 = !{!"llvm.loop.mustprogress"}
!102 = !{!"llvm.loop.unroll.disable"}
!103 = !DILocation(line: 21, column: 3, scope: !85, atomGroup: 6, atomRank: 1)
!104 = !DISubprogram(name: "malloc", scope: !3, file: !3, line: 5, type: !105, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!105 = !DISubroutineType(types: !106)
!106 = !{!107, !108}
!107 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!108 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!109 = distinct !DISubprogram(name: "sell", scope: !3, file: !3, line: 34, type: !110, scopeLine: 34, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !113, keyInstructions: true)
!110 = !DISubroutineType(types: !111)
!111 = !{!28, !36, !28, !112}
!112 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !40, size: 64)
!113 = !{!114, !115, !116, !117}
!114 = !DILocalVariable(name: "name", arg: 1, scope: !109, file: !3, line: 34, type: !36)
!115 = !DILocalVariable(name: "count", arg: 2, scope: !109, file: !3, line: 34, type: !28)
!116 = !DILocalVariable(name: "takings", arg: 3, scope: !109, file: !3, line: 34, type: !112)
!117 = !DILocalVariable(name: "item", scope: !109, file: !3, line: 35, type: !31)
!118 = !DILocation(line: 0, scope: !109)
!119 = !DILocation(line: 35, column: 23, scope: !109, atomGroup: 1, atomRank: 2)
!120 = !DILocation(line: 36, column: 8, scope: !121, atomGroup: 2, atomRank: 2)
!121 = distinct !DILexicalBlock(scope: !109, file: !3, line: 36, column: 7)
!122 = !DILocation(line: 36, column: 13, scope: !121, atomGroup: 2, atomRank: 1)
!123 = !DILocation(line: 36, column: 22, scope: !121)
!124 = !DILocation(line: 36, column: 28, scope: !121, atomGroup: 3, atomRank: 2)
!125 = !DILocation(line: 36, column: 13, scope: !121, atomGroup: 3, atomRank: 1)
!126 = !DILocation(line: 37, column: 5, scope: !127)
!127 = distinct !DILexicalBlock(scope: !121, file: !3, line: 36, column: 37)
!128 = !DILocation(line: 38, column: 13, scope: !127)
!129 = !DILocation(line: 38, column: 13, scope: !127, atomGroup: 4, atomRank: 2)
!130 = !DILocation(line: 38, column: 13, scope: !127, atomGroup: 4, atomRank: 1)
!131 = !DILocation(line: 39, column: 5, scope: !127, atomGroup: 5, atomRank: 1)
!132 = !DILocation(line: 41, column: 15, scope: !109, atomGroup: 6, atomRank: 2)
!133 = !DILocation(line: 41, column: 15, scope: !109, atomGroup: 6, atomRank: 1)
!134 = !DILocation(line: 42, column: 15, scope: !109)
!135 = !DILocation(line: 42, column: 29, scope: !109)
!136 = !{!81, !75, i64 20}
!137 = !DILocation(line: 42, column: 12, scope: !109)
!138 = !DILocation(line: 42, column: 12, scope: !109, atomGroup: 7, atomRank: 2)
!139 = !DILocation(line: 42, column: 12, scope: !109, atomGroup: 7, atomRank: 1)
!140 = !DILocation(line: 43, column: 10, scope: !109)
!141 = !DILocation(line: 43, column: 10, scope: !109, atomGroup: 8, atomRank: 2)
!142 = !DILocation(line: 43, column: 10, scope: !109, atomGroup: 9, atomRank: 1)
!143 = !DILocation(line: 43, column: 3, scope: !109, atomGroup: 8, atomRank: 1)
!144 = !DILocation(line: 44, column: 1, scope: !109, atomGroup: 10, atomRank: 1)
!145 = !DISubprogram(name: "printf", scope: !3, file: !3, line: 4, type: !146, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!146 = !DISubroutineType(types: !147)
!147 = !{!28, !36, null}
!148 = distinct !DISubprogram(name: "scale", scope: !3, file: !3, line: 46, type: !149, scopeLine: 46, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !155, keyInstructions: true)
!149 = !DISubroutineType(types: !150)
!150 = !{null, !151, !152, !28, !28}
!151 = !DIDerivedType(tag: DW_TAG_restrict_type, baseType: !112)
!152 = !DIDerivedType(tag: DW_TAG_restrict_type, baseType: !153)
!153 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !154, size: 64)
!154 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !40)
!155 = !{!156, !157, !158, !159, !160}
!156 = !DILocalVariable(name: "to", arg: 1, scope: !148, file: !3, line: 46, type: !151)
!157 = !DILocalVariable(name: "from", arg: 2, scope: !148, file: !3, line: 46, type: !152)
!158 = !DILocalVariable(name: "count", arg: 3, scope: !148, file: !3, line: 46, type: !28)
!159 = !DILocalVariable(name: "mode", arg: 4, scope: !148, file: !3, line: 46, type: !28)
!160 = !DILocalVariable(name: "at", scope: !161, file: !3, line: 47, type: !28)
!161 = distinct !DILexicalBlock(scope: !148, file: !3, line: 47, column: 3)
!162 = !DILocation(line: 0, scope: !148)
!163 = !DILocation(line: 0, scope: !161)
!164 = !DILocation(line: 47, column: 23, scope: !165, atomGroup: 13, atomRank: 1)
!165 = distinct !DILexicalBlock(scope: !161, file: !3, line: 47, column: 3)
!166 = !DILocation(line: 47, column: 3, scope: !161, atomGroup: 14, atomRank: 1)
!167 = !DILocation(line: 47, column: 23, scope: !165, atomGroup: 2, atomRank: 1)
!168 = !DILocation(line: 47, column: 3, scope: !161)
!169 = !DILocation(line: 53, column: 1, scope: !148, atomGroup: 12, atomRank: 1)
!170 = !DILocation(line: 48, column: 5, scope: !165, atomGroup: 4, atomRank: 1)
!171 = !DILocation(line: 49, column: 22, scope: !172)
!172 = distinct !DILexicalBlock(scope: !165, file: !3, line: 48, column: 19)
!173 = !DILocation(line: 49, column: 22, scope: !172, atomGroup: 5, atomRank: 2)
!174 = !DILocation(line: 49, column: 13, scope: !172)
!175 = !DILocation(line: 49, column: 20, scope: !172, atomGroup: 5, atomRank: 1)
!176 = !DILocation(line: 49, column: 32, scope: !172, atomGroup: 6, atomRank: 1)
!177 = !DILocation(line: 50, column: 23, scope: !172)
!178 = !DILocation(line: 50, column: 13, scope: !172)
!179 = !DILocation(line: 50, column: 20, scope: !172)
!180 = !DILocation(line: 50, column: 20, scope: !172, atomGroup: 7, atomRank: 2)
!181 = !DILocation(line: 50, column: 20, scope: !172, atomGroup: 7, atomRank: 1)
!182 = !DILocation(line: 50, column: 33, scope: !172, atomGroup: 8, atomRank: 1)
!183 = !DILocation(line: 51, column: 23, scope: !172, atomGroup: 9, atomRank: 2)
!184 = !DILocation(line: 51, column: 23, scope: !172, atomGroup: 9, atomRank: 1)
!185 = !DILocation(line: 52, column: 5, scope: !172)
!186 = !DILocation(line: 47, column: 34, scope: !165, atomGroup: 10, atomRank: 2)
!187 = !DILocation(line: 47, column: 3, scope: !161, atomGroup: 3, atomRank: 1)
!188 = distinct !{!188, !168, !189, !101, !102}
!189 = !DILocation(line: 52, column: 5, scope: !161)
!190 = distinct !DISubprogram(name: "main", scope: !3, file: !3, line: 55, type: !191, scopeLine: 55, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !193, keyInstructions: true)
!191 = !DISubroutineType(types: !192)
!192 = !{!28}
!193 = !{!194}
!194 = !DILocalVariable(name: "takings", scope: !190, file: !3, line: 56, type: !195)
!195 = !DICompositeType(tag: DW_TAG_array_type, baseType: !40, size: 64, elements: !196)
!196 = !{!197}
!197 = !DISubrange(count: 2)
!198 = distinct !DIAssignID()
!199 = !DILocation(line: 0, scope: !190)
!200 = !DILocation(line: 56, column: 3, scope: !190)
!201 = !DILocation(line: 56, column: 9, scope: !190, atomGroup: 1, atomRank: 1)
!202 = distinct !DIAssignID()
!203 = !DILocation(line: 57, column: 3, scope: !190)
!204 = !DILocation(line: 58, column: 3, scope: !190)
!205 = !DILocation(line: 59, column: 3, scope: !190)
!206 = !DILocation(line: 60, column: 10, scope: !190)
!207 = !DILocation(line: 60, column: 38, scope: !190)
!208 = !DILocation(line: 60, column: 3, scope: !190)
!209 = !DILocation(line: 61, column: 23, scope: !190)
!210 = !DILocation(line: 61, column: 3, scope: !190)
!211 = !DILocation(line: 62, column: 10, scope: !190, atomGroup: 3, atomRank: 2)
!212 = !DILocation(line: 63, column: 1, scope: !190)
!213 = !DILocation(line: 62, column: 3, scope: !190, atomGroup: 3, atomRank: 1)
