; ARGS: --passes=simplify-values
; A coroutine may resume on another thread, where a thread-local variable has another address.
@counter = internal thread_local global i32 0
@other = thread_local global i32 0
declare void @sink(i32, ptr)

; CHECK-LABEL: @resumes(
; CHECK: call void @sink(i32 %value, ptr %saved)
define void @resumes() presplitcoroutine {
  %slot = alloca ptr
  store ptr @other, ptr %slot
  %old = call ptr @llvm.threadlocal.address.p0(ptr @counter)
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  %new = call ptr @llvm.threadlocal.address.p0(ptr @counter)
  store i32 1, ptr %new
  store i32 2, ptr %old
  %value = load i32, ptr %new
  %saved = load ptr, ptr %slot
  call void @sink(i32 %value, ptr %saved)
  ret void
}

@single = internal thread_local global i32 0

; CHECK-LABEL: @stays_on_thread(
; CHECK: call void @sink(i32 2, ptr @other)
define void @stays_on_thread() {
  %slot = alloca ptr
  store ptr @other, ptr %slot
  %old = call ptr @llvm.threadlocal.address.p0(ptr @single)
  %new = call ptr @llvm.threadlocal.address.p0(ptr @single)
  store i32 1, ptr %new
  store i32 2, ptr %old
  %value = load i32, ptr %new
  %saved = load ptr, ptr %slot
  call void @sink(i32 %value, ptr %saved)
  ret void
}
