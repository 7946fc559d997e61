; The facts of each kind of instruction.
target triple = "x86_64-pc-linux-gnu"

%pair = type { i8, i64 }

define i32 @memory(ptr %p, i64 %n) {
entry:
; HOLDS: alloca(@memory:%slot, %pair, i32 2)
; HOLDS: type_size(%pair, 16, 16)
; HOLDS: field_type(%pair, 1, i64, 8)
  %slot = alloca %pair, i32 2
; HOLDS: gep(@memory:%field, @memory:%slot, 24, 0)
; HOLDS: flag(@memory:%field, "inbounds")
  %field = getelementptr inbounds %pair, ptr %slot, i64 1, i32 1
; HOLDS: gep(@memory:%cell, @memory:%p, -40, 1)
; HOLDS: gep_term(@memory:%cell, 0, @memory:%n, 4)
; ABSENT: flag(@memory:%cell, _)
  %cell = getelementptr [10 x i32], ptr %p, i64 -1, i64 %n
; HOLDS: gep_scalable_term(@memory:%lane, 0, i64 2, 16)
  %lane = getelementptr <vscale x 4 x i32>, ptr %p, i64 2
; The layout comes from the triple, so an i64 is aligned to 8.
; HOLDS: alignment(@memory:%0, 8)
; HOLDS: load(@memory:%0, @memory:%field)
; HOLDS: flag(@memory:%0, "volatile")
  %0 = load volatile i64, ptr %field
; HOLDS: store(@memory:%entry#5, i32 7, @memory:%cell)
; HOLDS: atomic(@memory:%entry#5, "release", "singlethread")
  store atomic i32 7, ptr %cell syncscope("singlethread") release, align 4
; HOLDS: atomicrmw(@memory:%old, "max", @memory:%p, i32 1)
  %old = atomicrmw max ptr %p, i32 1 monotonic
; HOLDS: cmpxchg(@memory:%swap, @memory:%p, i32 0, @memory:%old)
; HOLDS: atomic(@memory:%swap, "acq_rel", "")
; HOLDS: failure_ordering(@memory:%swap, "acquire")
  %swap = cmpxchg weak ptr %p, i32 0, i32 %old acq_rel acquire
; HOLDS: aggregate_index(@memory:%seen, 0, 0)
  %seen = extractvalue { i32, i1 } %swap, 0
; HOLDS: opcode(@memory:%entry#9, "fence")
  fence seq_cst
; HOLDS: return_value(@memory:%entry#10, @memory:%seen)
  ret i32 %seen
}

define <2 x float> @"odd name"(i8 %0, <2 x float> %"v 1") {
; HOLDS: binary(@"odd name":%2, "shl", @"odd name":%0, i8 3)
; HOLDS: flag(@"odd name":%2, "nuw")
; ABSENT: flag(@"odd name":%2, "nsw")
; HOLDS: instruction(@"odd name":%2, @"odd name":%1, 0)
  %2 = shl nuw i8 %0, 3
; HOLDS: cast(@"odd name":%3, "zext", @"odd name":%2)
  %3 = zext nneg i8 %2 to i32
; HOLDS: compare(@"odd name":%4, "ult", @"odd name":%3, i32 -1)
; HOLDS: integer_value(i32 -1, -1)
; HOLDS: unsigned_value(i32 -1, 4294967295)
  %4 = icmp ult i32 %3, -1
; HOLDS: shuffle_mask(@"odd name":%5, 0, 1)
; HOLDS: shuffle_mask(@"odd name":%5, 1, -1)
  %5 = shufflevector <2 x float> %"v 1", <2 x float> poison, <2 x i32> <i32 1, i32 poison>
; HOLDS: select(@"odd name":%6, @"odd name":%4, @"odd name":%5, @"odd name":%"v 1")
; HOLDS: flag(@"odd name":%6, "nnan")
  %6 = select nnan i1 %4, <2 x float> %5, <2 x float> %"v 1"
  ret <2 x float> %6
}
