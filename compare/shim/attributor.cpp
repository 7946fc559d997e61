// The answers of LLVM's Attributor. `src/attributor.rs` calls this, and only in a child process.
//
// Its own `run` goes on to rewrite the module, so this takes only its first step, which is private: the shim is
// compiled without access control.

#include "oracle.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/IPO/Attributor.h"

using namespace llvm;

namespace {

// As in `src/attributor.rs`.
enum : uint32_t { Integer, Zero, Undefined, Local, OtherConstant, Dead };
enum : uint32_t { InCall, CallsLater, Anywhere };

struct Reach {
  uint32_t kind;
  LLVMValueRef from, to;
};

class Solver {
  AnalysisGetter analyses;
  BumpPtrAllocator allocator;
  CallGraphUpdater updater;
  SetVector<Function *> functions;
  InformationCache cache;

  AttributorConfig configure(Module &module, bool liftsLimits) {
    for (Function &function : module)
      functions.insert(&function);
    AttributorConfig config(updater);
    config.IsModulePass = true;
    config.RewriteSignatures = false;
    if (liftsLimits)
      config.MaxFixpointIterations = 1000000;
    return config;
  }

public:
  Attributor attributor;

  Solver(Oracle &oracle, bool liftsLimits)
      : analyses(oracle.functions), cache(oracle.module, analyses, allocator, nullptr),
        attributor(functions, cache, configure(oracle.module, liftsLimits)) {
    // As in the pass, an internal function is looked at only once a call to it is found to be live.
    for (Function *function : functions)
      if (!function->hasLocalLinkage() || function->hasAddressTaken())
        attributor.identifyDefaultAbstractAttributes(*function);
  }

  void solve() {
    attributor.Phase = Attributor::AttributorPhase::UPDATE;
    attributor.runTillFixpoint();
    attributor.Phase = Attributor::AttributorPhase::MANIFEST;
  }
};

bool hasPotentials(const Value *value) {
  return !isa<BasicBlock>(value) && value->getType()->isFirstClassType() && !value->getType()->isTokenTy();
}

// Takes the constant getelementptrs off `pointer`, and gives their sum.
int64_t stripOffsets(Value *&pointer, const DataLayout &layout) {
  auto *gep = dyn_cast<GEPOperator>(pointer);
  if (!gep || !gep->getType()->isPointerTy())
    return 0;
  APInt offset(layout.getIndexTypeSizeInBits(gep->getType()), 0);
  if (!gep->accumulateConstantOffset(layout, offset) || offset.getBitWidth() > 64)
    return 0;
  pointer = gep->getPointerOperand();
  return offset.getSExtValue() + stripOffsets(pointer, layout);
}

} // namespace

extern "C" {

// For each potential: the body, the position, the scope, the sort, and two words that say which. For another constant
// those are an offset, and the length of its text follows, and then a byte of that in each word.
const uint32_t *irlog_potential_values(Oracle *oracle, bool liftsLimits, const Body *bodies, size_t count,
                                       size_t *length) {
  Solver &solver = *new Solver(*oracle, liftsLimits);
  Attributor &attributor = solver.attributor;
  DenseMap<const Value *, std::pair<uint32_t, uint32_t>> places;
  for (uint32_t body = 0; body < count; body++) {
    attributor.getOrCreateAAFor<AAIsDead>(IRPosition::function(*unwrap<Function>(bodies[body].function)));
    for (uint32_t at = 0; at < bodies[body].count; at++) {
      Value *value = unwrap(bodies[body].locals[at]);
      places[value] = {body, at};
      if (hasPotentials(value))
        attributor.getOrCreateAAFor<AAPotentialValues>(IRPosition::value(*value));
    }
  }
  solver.solve();
  ModuleSlotTracker slots(&oracle->module);
  for (uint32_t body = 0; body < count; body++) {
    auto *liveness = attributor.lookupAAFor<AAIsDead>(IRPosition::function(*unwrap<Function>(bodies[body].function)));
    for (uint32_t at = 0; at < bodies[body].count; at++) {
      Value *value = unwrap(bodies[body].locals[at]);
      if (auto *block = dyn_cast<BasicBlock>(value); block && liveness && liveness->isAssumedDead(block))
        oracle->words.append({body, at, 0, Dead, 0, 0});
      for (uint32_t scope = 0; scope < 2 && hasPotentials(value); scope++) {
        SmallVector<AA::ValueAndContext> potentials;
        bool isAssumed = false;
        if (!attributor.getAssumedSimplifiedValues(IRPosition::value(*value), nullptr, potentials,
                                                   scope ? AA::Intraprocedural : AA::Interprocedural, isAssumed))
          continue;
        for (Value *potential : map_range(potentials, [](auto &it) { return it.getValue(); })) {
          // It keeps a constant without its casts, and puts them back when it rewrites.
          if (Value *typed = AA::getWithType(*potential, *value->getType()))
            potential = typed;
          auto *integer = dyn_cast<ConstantInt>(potential);
          oracle->words.append({body, at, scope});
          if (integer && integer->getType()->isIntegerTy() && integer->getBitWidth() <= 64) {
            oracle->words.append({Integer, uint32_t(integer->getSExtValue()), uint32_t(integer->getSExtValue() >> 32)});
          } else if (isa<UndefValue>(potential) ||
                     (isa<Constant>(potential) && !integer && cast<Constant>(potential)->isNullValue())) {
            oracle->words.append({isa<UndefValue>(potential) ? Undefined : Zero, 0, 0});
          } else if (isa<Constant>(potential)) {
            int64_t offset = stripOffsets(potential, oracle->module.getDataLayout());
            std::string text;
            raw_string_ostream stream(text);
            potential->printAsOperand(stream, !isa<GlobalValue>(potential), slots);
            oracle->words.append({OtherConstant, uint32_t(offset), uint32_t(offset >> 32), uint32_t(text.size())});
            oracle->words.append(text.begin(), text.end());
          } else {
            // One of a function that is not compared says nothing here, like the value itself.
            auto [other, position] = places.contains(potential) ? places.lookup(potential) : std::pair(body, at);
            oracle->words.append({Local, other, position});
          }
        }
      }
    }
  }
  return oracle->listing(length);
}

// A word for each question: whether it may reach. Those within a call go to `isPotentiallyReachable`.
const uint32_t *irlog_reachability(Oracle *oracle, bool liftsLimits, const Reach *questions, size_t count,
                                   size_t *length) {
  ArrayRef all(questions, count);
  oracle->words.clear();
  Solver *solver = any_of(all, [](Reach it) { return it.kind != InCall; }) ? new Solver(*oracle, liftsLimits) : nullptr;
  auto ask = [&](Reach question) {
    Instruction &from = *unwrap<Instruction>(question.from);
    Function &function = *from.getFunction();
    if (question.kind == InCall)
      return isPotentiallyReachable(&from, unwrap<Instruction>(question.to), nullptr,
                                    &oracle->functions.getResult<DominatorTreeAnalysis>(function),
                                    &oracle->functions.getResult<LoopAnalysis>(function));
    auto *reach = solver->attributor.getOrCreateAAFor<AAInterFnReachability>(IRPosition::function(function));
    if (reach && question.kind == CallsLater)
      return reach->instructionCanReach(solver->attributor, from, *unwrap<Function>(question.to));
    return !reach || AA::isPotentiallyReachable(solver->attributor, from, *unwrap<Instruction>(question.to), *reach,
                                                nullptr, [](const Function &) { return true; });
  };
  // It keeps up to date only what it has been asked before it solves.
  if (solver) {
    for_each(all, ask);
    solver->solve();
  }
  for (Reach question : all)
    oracle->words.push_back(ask(question));
  return oracle->listing(length);
}
}
