; With "eh-asynch", a hardware fault anywhere in the scope unwinds, although the scope intrinsics are `nounwind`.
declare i32 @__CxxFrameHandler3(...)
@stage = internal global i32 0

; HOLDS: may_unwind(@guarded:%entry#1)
; HOLDS: live_block(@guarded:%cleanup)
; HOLDS: potential_integer(@guarded:%reached, 1)
define void @guarded(ptr %address) personality ptr @__CxxFrameHandler3 {
entry:
  store i32 0, ptr @stage
  invoke void @llvm.seh.scope.begin() to label %body unwind label %cleanup
body:
  store i32 1, ptr @stage
  store volatile i32 1, ptr %address
  store i32 2, ptr @stage
  invoke void @llvm.seh.scope.end() to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %pad = cleanuppad within none []
  %reached = load i32, ptr @stage
  cleanupret from %pad unwind to caller
}

!llvm.module.flags = !{!0}
!0 = !{i32 2, !"eh-asynch", i32 1}
