// LLVM's analyses of one function. `src/oracle.rs` calls this, and only in a child process.

#include "oracle.h"

#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/MemoryDependenceAnalysis.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Scalar/InferAddressSpaces.h"

using namespace llvm;

namespace {

// As in `src/pairs.rs`.
enum : uint8_t { Apart = 1, SameStart = 2, Shifted = 4, Reads = 1, Writes = 2, GaveUp = 128 };

// As in `src/oracle.rs`.
enum : uint32_t { IsUse = 1, IsDef = 2, IsPhi = 3, IsCertain = 4, IsTooDeep = 8 };
enum : uint32_t { OnClobber, OnDef, OnUnknown };

// LLVM stops short of the object of `pointer`, at a depth that no option changes.
bool isTooDeep(const Value *pointer) { return getUnderlyingObject(pointer) != getUnderlyingObject(pointer, 1000); }

// LLVM ties a load of constant memory to the entry as soon as it is made. That is its clobber, and not its place.
const MemoryAccess *stateBefore(const MemoryUseOrDef *access, const MemorySSA &memory) {
  DomTreeNode *node = memory.getDomTree().getNode(access->getBlock());
  if (!node || !access->isOptimized())
    return access->getDefiningAccess();
  for (const MemoryAccess &earlier :
       make_range(std::next(access->getReverseIterator()), memory.getBlockAccesses(access->getBlock())->rend()))
    if (!isa<MemoryUse>(earlier))
      return &earlier;
  while ((node = node->getIDom()))
    if (const MemorySSA::DefsList *defs = memory.getBlockDefs(node->getBlock()))
      return &defs->back();
  return memory.getLiveOnEntryDef();
}

// Whether `clobber` is a store that is known to write some of what `inst` touches.
bool certainlyWrites(Oracle &oracle, const MemoryAccess *clobber, const Instruction *inst) {
  auto *def = dyn_cast<MemoryDef>(clobber);
  auto *store = def ? dyn_cast_or_null<StoreInst>(def->getMemoryInst()) : nullptr;
  if (!store || !isa<LoadInst, StoreInst>(inst))
    return false;
  AAQueryInfo query(*oracle.aliases, &*oracle.captures);
  AliasResult result = oracle.aliases->alias(MemoryLocation::get(store), MemoryLocation::get(inst), query);
  return result == AliasResult::MustAlias || result == AliasResult::PartialAlias;
}

void setOption(StringRef name, StringRef value) {
  cl::Option *option = cl::getRegisteredOptions().lookup(name);
  if (!option || option->addOccurrence(0, name, value))
    report_fatal_error("LLVM has no limit called " + name);
}

} // namespace

extern "C" {

// For the whole process.
void irlog_lift_limits() {
  setOption("memssa-check-limit", "1000000000");
  setOption("dom-tree-reachability-max-bbs-to-explore", "1000000000");
  setOption("memdep-block-scan-limit", "1000000000");
  setOption("memdep-block-number-limit", "1000000000");
  setOption("memdep-cache-global-limit", "1000000000");
  // LLVM reserves room for that many at each query.
  setOption("capture-tracking-max-uses-to-explore", "1000000");
}

Oracle *irlog_oracle_new(LLVMModuleRef module) { return new Oracle(*unwrap(module)); }

// The two functions below refer to `accesses` by position.
void irlog_alias_begin(Oracle *oracle, LLVMValueRef function, const LLVMValueRef *accesses, size_t count) {
  oracle->enter(*unwrap<Function>(function));
  oracle->locations.clear();
  oracle->tooDeep.clear();
  for (LLVMValueRef access : ArrayRef(accesses, count)) {
    oracle->locations.push_back(MemoryLocation::get(unwrap<Instruction>(access)));
    oracle->tooDeep.push_back(isTooDeep(oracle->locations.back().Ptr));
  }
}

// Only what escapes is kept between queries. A shared cache of answers would make them depend on their order.
uint8_t irlog_alias(Oracle *oracle, size_t a, size_t b) {
  AAQueryInfo query(*oracle->aliases, &*oracle->captures);
  AliasResult result = oracle->aliases->alias(oracle->locations[a], oracle->locations[b], query);
  switch (result) {
  case AliasResult::NoAlias:
    return Apart;
  case AliasResult::MustAlias:
    return SameStart;
  case AliasResult::PartialAlias:
    return result.hasOffset() && result.getOffset() != 0 ? Shifted : SameStart | Shifted;
  default:
    return Apart | SameStart | Shifted | (oracle->tooDeep[a] || oracle->tooDeep[b] ? GaveUp : 0);
  }
}

uint8_t irlog_mod_ref(Oracle *oracle, LLVMValueRef call, size_t access) {
  AAQueryInfo query(*oracle->aliases, &*oracle->captures);
  ModRefInfo result = oracle->aliases->getModRefInfo(unwrap<CallBase>(call), oracle->locations[access], query);
  return (isRefSet(result) ? Reads : 0) | (isModSet(result) ? Writes : 0) | (oracle->tooDeep[access] ? GaveUp : 0);
}

// For each local: its role, the state before it, and its clobber. A state is a MemoryDef, a MemoryPhi's block, or the
// entry.
const uint32_t *irlog_memory_ssa(Oracle *oracle, const Body *body, size_t *length) {
  Function &function = oracle->enter(*body);
  MemorySSA &memory = oracle->functions.getResult<MemorySSAAnalysis>(function).getMSSA();
  auto positionOf = [&](const MemoryAccess *state) {
    auto *access = dyn_cast<MemoryUseOrDef>(state);
    return oracle->positions.lookup(access && access->getMemoryInst() ? cast<Value>(access->getMemoryInst())
                                                                      : state->getBlock());
  };
  oracle->words.resize(3 * body->count);
  std::vector<MemoryUseOrDef *> accesses;
  for (BasicBlock &block : function) {
    if (memory.getMemoryAccess(&block))
      oracle->words[3 * oracle->positions.lookup(&block)] = IsPhi;
    for (Instruction &inst : block)
      if (MemoryUseOrDef *access = memory.getMemoryAccess(&inst))
        accesses.push_back(access);
  }
  // The walker overwrites these.
  for (MemoryUseOrDef *access : accesses)
    oracle->words[3 * positionOf(access) + 1] = positionOf(stateBefore(access, memory));
  BatchAAResults batch(*oracle->aliases);
  for (MemoryUseOrDef *access : accesses) {
    uint32_t *answer = &oracle->words[3 * positionOf(access)];
    MemoryAccess *clobber = memory.getWalker()->getClobberingMemoryAccess(access, batch);
    const Value *pointer = getLoadStorePointerOperand(access->getMemoryInst());
    answer[0] = (isa<MemoryDef>(access) ? IsDef : IsUse) |
                (certainlyWrites(*oracle, clobber, access->getMemoryInst()) ? IsCertain : 0) |
                (pointer && isTooDeep(pointer) ? IsTooDeep : 0);
    // A fence is given as its own clobber, which says nothing.
    answer[2] = clobber == access ? answer[1] : positionOf(clobber);
  }
  return oracle->listing(length);
}

// For each result of each reachable access: the access, the kind, and the instruction or else the entry.
const uint32_t *irlog_memdep(Oracle *oracle, const Body *body, size_t *length) {
  Function &function = oracle->enter(*body);
  MemoryDependenceResults &memdep = oracle->functions.getResult<MemoryDependenceAnalysis>(function);
  DominatorTree &tree = oracle->functions.getResult<DominatorTreeAnalysis>(function);
  for (Instruction &inst : instructions(function)) {
    if (!inst.mayReadOrWriteMemory() || !tree.isReachableFromEntry(inst.getParent()))
      continue;
    auto add = [&](MemDepResult result, BasicBlock *block) {
      if (result.isNonLocal() || !tree.isReachableFromEntry(block))
        return;
      // At a select that is the pointer, LLVM stops for GVN's sake, and has found nothing.
      bool isUnknown = result.isUnknown() || isa_and_nonnull<SelectInst>(result.getInst());
      const Value *on = result.getInst() ? cast<Value>(result.getInst()) : &function.getEntryBlock();
      oracle->words.append({oracle->positions.lookup(&inst),
                            isUnknown        ? OnUnknown
                            : result.isDef() ? OnDef
                                             : OnClobber,
                            oracle->positions.lookup(on)});
    };
    MemDepResult local = memdep.getDependency(&inst);
    add(local, inst.getParent());
    if (!local.isNonLocal())
      continue;
    auto *call = dyn_cast<CallBase>(&inst);
    // For these it has no query beyond the block, or none by the pointer that it has just used.
    if (call ? call->isLifetimeStartOrEnd() ||
                   getFreedOperand(call, &oracle->functions.getResult<TargetLibraryAnalysis>(function))
             : !MemoryLocation::getOrNone(&inst)) {
      add(MemDepResult::getUnknown(), inst.getParent());
    } else if (call) {
      for (const NonLocalDepEntry &entry : memdep.getNonLocalCallDependency(call))
        add(entry.getResult(), entry.getBB());
    } else {
      SmallVector<NonLocalDepResult> results;
      memdep.getNonLocalPointerDependency(&inst, results);
      for (const NonLocalDepResult &result : results)
        add(result.getResult(), result.getBB());
    }
  }
  return oracle->listing(length);
}

// For each local: the address space of its pointer after `infer-address-spaces`, plus 1, if it is an access that is
// left.
const uint32_t *irlog_address_spaces(Oracle *oracle, const Body *body, size_t *length) {
  Function &function = oracle->enter(*body);
  std::vector<WeakVH> locals;
  for (LLVMValueRef local : ArrayRef(body->locals, body->count))
    locals.emplace_back(unwrap(local));
  InferAddressSpacesPass().run(function, oracle->functions);
  for (Value *local : locals) {
    bool isAccess = isa_and_nonnull<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(local);
    oracle->words.push_back(
        isAccess ? MemoryLocation::get(cast<Instruction>(local)).Ptr->getType()->getPointerAddressSpace() + 1 : 0);
  }
  return oracle->listing(length);
}
}
