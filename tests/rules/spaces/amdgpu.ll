target triple = "amdgcn-amd-amdhsa"
target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p4:64:64-p5:32:32-A5"
declare ptr @llvm.ptrmask.p0.i64(ptr, i64)
declare i1 @llvm.amdgcn.is.shared(ptr)
declare void @llvm.assume(i1)
declare void @llvm.amdgcn.s.barrier()
declare ptr @unknown()
declare void @keep(ptr)

@tile = addrspace(3) global [4 x i32] undef

; HOLDS: address_space(@values:%stepped, 3)
; HOLDS: address_space(@values:%masked, 3)
; HOLDS: address_space(@values:%or_null, 3)
; HOLDS: address_space(@values:%lane, 3)
; HOLDS: address_space(@values:%round, 1)
; ABSENT: address_space(@values:%narrowed, _)
; ABSENT: address_space(@values:%reread, _)
; ABSENT: address_space(@values:%mixed, _)
; ABSENT: address_space(@values:%lanes, _)
; HOLDS: stays_flat(@values:%beyond, "merge", @values:%mixed)
; HOLDS: stays_flat(@values:%tainted, "result", @values:%result)
; HOLDS: stays_flat(@values:%given, "argument", @values:%given)
; HOLDS: stays_flat(@values:%narrowed, "integer", @values:%narrowed)
define void @values(i1 %c, ptr addrspace(1) %g, ptr addrspace(3) %s, ptr %given) {
entry:
  %global = addrspacecast ptr addrspace(1) %g to ptr
  br label %loop
loop:
  %stepped = phi ptr [ addrspacecast (ptr addrspace(3) @tile to ptr), %entry ], [ %next, %loop ]
  %next = getelementptr i32, ptr %stepped, i64 1
  br i1 %c, label %loop, label %done
done:
  %masked = call ptr @llvm.ptrmask.p0.i64(ptr %next, i64 -8)
  %or_null = select i1 %c, ptr %next, ptr null
  %vector = insertelement <2 x ptr> poison, ptr %next, i32 0
  %lane = extractelement <2 x ptr> %vector, i32 0
  %lanes = insertelement <2 x ptr> %vector, ptr %global, i32 1
  %bits = ptrtoint ptr addrspace(1) %g to i64
  %round = inttoptr i64 %bits to ptr
  %few = ptrtoint ptr %global to i32
  %narrowed = inttoptr i32 %few to ptr
  %offset = ptrtoint ptr addrspace(3) %s to i64
  %reread = inttoptr i64 %offset to ptr
  %mixed = select i1 %c, ptr %global, ptr %next
  %beyond = getelementptr i8, ptr %mixed, i64 4
  %result = call ptr @unknown()
  %tainted = select i1 %c, ptr %global, ptr %result
  ret void
}

; HOLDS: address_space_at(@assumed:%inside, @assumed:%p, 3)
; ABSENT: address_space_at(@assumed:%before, _, _)
; ABSENT: address_space_at(@assumed:%after, _, _)
define void @assumed(ptr %p, i1 %c) {
  br i1 %c, label %then, label %join
then:
  %before = load volatile i32, ptr %p
  %shared = call i1 @llvm.amdgcn.is.shared(ptr %p)
  call void @llvm.assume(i1 %shared)
  %inside = load i32, ptr %p
  br label %join
join:
  %after = load i32, ptr %p
  ret void
}

define internal ptr @one_space(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 4
  ret ptr %next
}

define internal void @two_spaces(ptr %p) {
  ret void
}

; HOLDS: address_space(@calls:%p, 1)
; HOLDS: address_space(@calls:%returned, 1)
; ABSENT: address_space(@two_spaces:%p, _)
define amdgpu_kernel void @calls(ptr %p) {
  %returned = call ptr @one_space(ptr %p)
  call void @two_spaces(ptr %p)
  call void @two_spaces(ptr addrspacecast (ptr addrspace(3) @tile to ptr))
  ret void
}

; The host wrote what is in constant memory, and what a kernel finds behind its arguments.
; HOLDS: address_space(@loaded:%constant, 1)
; HOLDS: address_space(@loaded:%on_entry, 1)
; HOLDS: address_space(@loaded:%nested, 1)
; HOLDS: address_space(@loaded:%stored, 3)
; ABSENT: address_space(@loaded:%perhaps_stored, _)
; ABSENT: address_space(@loaded:%after_barrier, _)
; HOLDS: stays_flat(@loaded:%after_barrier, "loaded", @loaded:%after_barrier)
; HOLDS: address_space(@loaded:%private, 3)
; HOLDS: address_space(@loaded:%read_only, 1)
; ABSENT: address_space(@loaded:%in_part, _)
define amdgpu_kernel void @loaded(ptr addrspace(4) %c, ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) noalias readonly %fixed) {
  %slot = alloca ptr, addrspace(5)
  %constant = load ptr, ptr addrspace(4) %c
  %on_entry = load ptr, ptr addrspace(1) %a
  %nested = load ptr, ptr %on_entry
  store ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr addrspace(1) %a
  %stored = load ptr, ptr addrspace(1) %a
  %perhaps_stored = load ptr, ptr addrspace(1) %b
  store ptr %stored, ptr addrspace(5) %slot
  fence release
  call void @llvm.amdgcn.s.barrier()
  fence acquire
  %after_barrier = load ptr, ptr addrspace(1) %a
  %private = load ptr, ptr addrspace(5) %slot
  %read_only = load ptr, ptr addrspace(1) %fixed
  store i32 7, ptr addrspace(5) %slot
  %in_part = load ptr, ptr addrspace(5) %slot
  ret void
}

; Its caller may have stored any pointer there.
; ABSENT: address_space(@not_a_kernel:%p, _)
define void @not_a_kernel(ptr addrspace(1) %a) {
  %p = load ptr, ptr addrspace(1) %a
  ret void
}

@box = addrspace(3) global ptr undef

; The host cannot write shared memory.
; ABSENT: address_space(@from_shared:%p, 1)
define amdgpu_kernel void @from_shared() {
  %p = load ptr, ptr addrspace(3) @box
  ret void
}
