// Applies a list of rewrites at once. `src/rewrite.rs` declares this function for Rust.
//
// As with the edits of `journal.h`, no global, constant, type or metadata node is freed. Nothing is taken back: after a
// failure the module is only fit to be dropped.

#include "annotations.h"
#include "journal.h"
#include "retype.h"
#include "signature.h"
#include "sink.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace {

// As in `src/rewrite.rs`. They are applied in this order.
enum Verb : uint32_t {
  CloneCallee,
  SetMetadata,
  Rebuild,
  ReplaceUse,
  ReplaceUses,
  Retype,
  Narrow,
  FoldBranch,
  MakeUnreachable,
  Erase,
  ReturnInstead,
  RemoveAttribute,
  SetAttribute
};
enum Sort : uint32_t { Integer, Zero, Undefined, Address };

struct Rewrite {
  Verb verb;
  Sort sort;
  Value *subject, *other;
  int64_t position, amount;
  const char *name, *text;
};

class Rewriter : public Journal {
  ArrayRef<Rewrite> all;
  bool notesPositions;
  SetVector<Function *> changed;
  // The rewrite that last changed an instruction or a function, or that erases something.
  DenseMap<const Value *, const Rewrite *> blame;
  DenseMap<Value *, Value *> replacements;
  struct Clone {
    Function *function = nullptr;
    ValueToValueMapTy values;
  };
  std::map<std::pair<Function *, std::string>, Clone> clones;
  // They wait until every clone has been made from the functions as they were.
  std::vector<std::pair<CallBase *, Function *>> redirected;
  MapVector<Function *, std::map<int64_t, Output>> outputs;
  SetVector<Value *> doomed;
  DenseSet<Value *> gone;
  Retyper retyper;

  void change(Function *function) {
    if (changed.insert(function) && notesPositions)
      touch(function);
  }

  void create(Function *function) {
    changed.insert(function);
    blame[function] = current;
    touched[function].reset(new Original);
    symbolsChanged = true;
  }

  template <class Kind> Kind *as(Value *value, const char *wanted) {
    return isa<Kind>(value) ? cast<Kind>(value) : fail(Twine("it applies only to ") + wanted);
  }

  Use *operand(const Rewrite &rewrite) {
    auto *user = as<Instruction>(rewrite.subject, "an instruction");
    return user && uint64_t(rewrite.position) < user->getNumOperands() ? &user->getOperandUse(rewrite.position)
                                                                       : fail("there is no such operand");
  }

  bool isSpace(Value *pointer, int64_t space) {
    if (!pointer->getType()->isPtrOrPtrVectorTy() || !isUInt<24>(space))
      fail("it needs a pointer, and the number of an address space");
    return complaint.empty();
  }

  // What `rewrite` puts in the place of `old`. Only a pointer may have another type, in another space.
  Value *replacement(const Rewrite &rewrite, Value *old) {
    Type *type = old->getType();
    if (type->isVoidTy() || type->isLabelTy() || type->isMetadataTy() || type->isTokenTy())
      return fail("there is no value to replace");
    switch (rewrite.sort) {
    case Integer:
      return type->isIntOrIntVectorTy()
                 ? ConstantInt::get(type, APInt(64, rewrite.amount).sextOrTrunc(type->getScalarSizeInBits()))
                 : fail("an integer cannot replace a value of another type");
    case Zero:
      return type->isX86_AMXTy() ? fail("its type has no zero") : Constant::getNullValue(type);
    case Undefined:
      return UndefValue::get(type);
    case Address:
      break;
    }
    Value *value = rewrite.other;
    if (Function *owner = functionOf(value); owner && owner != functionOf(rewrite.subject))
      return fail("the new value is in another function");
    if (!(type->isPointerTy() && value->getType()->isPointerTy()) && (value->getType() != type || rewrite.amount))
      return fail("the new value has another type");
    if (!rewrite.amount)
      return value;
    if (isa<Instruction>(value))
      return fail("an `$Address` has to start from a constant or an argument");
    IRBuilder<> builder(&*functionOf(rewrite.subject)->getEntryBlock().getFirstInsertionPt());
    Type *index = module.getDataLayout().getIndexType(value->getType());
    return builder.CreatePtrAdd(
        value, ConstantInt::get(index, APInt(64, rewrite.amount).sextOrTrunc(index->getIntegerBitWidth())));
  }

  // A replacement may be replaced in turn.
  Value *resolved(Value *value) {
    SmallVector<Value *> path;
    for (; Value *next = replacements.lookup(value); value = next) {
      if (path.size() > replacements.size())
        return fail("the replacements form a cycle");
      path.push_back(value);
    }
    for (Value *step : path)
      replacements[step] = value;
    return value;
  }

  void put(Use &use, Value *value) {
    if (use->getType() != value->getType())
      retyper.keep(use);
    use.set(value);
    blame[use.getUser()] = current;
  }

  void replaceAll(Value *old) {
    Value *value = resolved(old);
    if (!value)
      return;
    if (old->isUsedByMetadata())
      redirectDebugUses(old, value);
    for (Use &use : make_early_inc_range(old->uses()))
      put(use, value);
  }

  Clone *cloneOf(Function *original, const std::string &suffix) {
    if (!original || original->isDeclaration() ||
        any_of(*original, [](BasicBlock &it) { return it.hasAddressTaken(); }))
      return fail("what is copied has to be defined, and the address of none of its blocks taken");
    Clone &clone = clones[{original, suffix}];
    if (!clone.function) {
      clone.function = CloneFunction(original, clone.values);
      clone.function->setName(original->getName() + suffix);
      clone.function->setLinkage(GlobalValue::InternalLinkage);
      clone.function->setComdat(nullptr);
      create(clone.function);
    }
    return &clone;
  }

  void cloneCallee(CallBase &call, const std::string &within, const std::string &suffix) {
    Clone *caller = within.empty() ? nullptr : cloneOf(call.getFunction(), within);
    if (Clone *callee = complaint.empty() ? cloneOf(call.getCalledFunction(), suffix) : nullptr)
      redirected.push_back({caller ? cast<CallBase>(caller->values[&call]) : &call, callee->function});
  }

  void rebuild(Instruction &old, Instruction &model) {
    if (model.getFunction() != old.getFunction() || model.getType() != old.getType() || model.isTerminator() ||
        isa<PHINode>(model))
      return (void)fail("the model has to be of the same function and type, and neither a phi nor a terminator");
    Instruction *copy = model.clone();
    // Its flags may have been true only where it was.
    copy->dropPoisonGeneratingAnnotations();
    copy->insertInto(old.getParent(), isa<PHINode>(old) ? old.getParent()->getFirstInsertionPt() : old.getIterator());
    copy->setDebugLoc(old.getDebugLoc());
    if (doomed.contains(&old))
      copy->takeName(&old);
    blame[copy] = current;
    replacements[&old] = copy;
  }

  void foldBranch(Instruction &last, BasicBlock *target) {
    auto *invoke = dyn_cast<InvokeInst>(&last);
    if (invoke ? invoke->getNormalDest() != target
               : !isa<BranchInst, SwitchInst, IndirectBrInst>(last) || !is_contained(successors(&last), target))
      return (void)fail("it needs a branch and one of its targets, or an invoke and its normal one");
    if (invoke) {
      CallInst *call = createCallMatchingInvoke(invoke);
      call->insertBefore(invoke->getIterator());
      call->takeName(invoke);
      invoke->replaceAllUsesWith(call);
    }
    BranchInst::Create(target, last.getIterator())->copyMetadata(last, {LLVMContext::MD_dbg, LLVMContext::MD_loop});
    doomed.insert(&last);
  }

  void makeUnreachable(Instruction &first) {
    BasicBlock *block = first.getParent();
    for (Instruction &inst : make_range(first.getIterator(), block->end()))
      doom(&inst);
    (new UnreachableInst(module.getContext(), block))->setDebugLoc(first.getDebugLoc());
  }

  void returnInstead(StoreInst &store, int64_t order) {
    Output &stores = outputs[store.getFunction()][order];
    StoreInst *first = stores.empty() ? &store : stores[0];
    if (!isa<Argument>(store.getPointerOperand()) || store.getPointerOperand() != first->getPointerOperand() ||
        store.getValueOperand()->getType() != first->getValueOperand()->getType() || store.getFunction()->isVarArg())
      fail("the stores with one order have to be of one type, to one argument of a function that is not variadic");
    stores.push_back(&store);
  }

  void doom(Value *value) {
    doomed.insert(value);
    blame[value] = current;
  }

  void apply(const Rewrite &rewrite) {
    Value *subject = rewrite.subject;
    auto instruction = [&](Value *value) { return as<Instruction>(value, "an instruction"); };
    switch (rewrite.verb) {
    case CloneCallee:
      if (auto *call = as<CallBase>(subject, "a call"))
        cloneCallee(*call, rewrite.name, rewrite.text);
      break;
    case SetMetadata:
      fail(setMetadata(subject, rewrite.name, rewrite.text));
      break;
    case Rebuild:
      if (instruction(subject) && instruction(rewrite.other))
        rebuild(*cast<Instruction>(subject), *cast<Instruction>(rewrite.other));
      break;
    case ReplaceUse:
      if (Use *use = operand(rewrite))
        if (Value *value = replacement(rewrite, *use))
          put(*use, value);
      break;
    case ReplaceUses:
      if (!functionOf(subject))
        fail("it applies only to an instruction or an argument");
      else if (Value *value = replacement(rewrite, subject))
        replacements[subject] = value;
      break;
    case Retype:
      if (instruction(subject) && isSpace(subject, rewrite.amount))
        retyper.retype(cast<Instruction>(subject), rewrite.amount);
      break;
    case Narrow:
      if (Use *use = operand(rewrite); use && isSpace(*use, rewrite.amount))
        retyper.narrow(*use, rewrite.amount);
      break;
    case FoldBranch:
      if (instruction(subject) && as<BasicBlock>(rewrite.other, "a block"))
        foldBranch(*cast<Instruction>(subject), cast<BasicBlock>(rewrite.other));
      break;
    case MakeUnreachable:
      if (instruction(subject))
        makeUnreachable(*cast<Instruction>(subject));
      break;
    case Erase:
      break;
    case ReturnInstead:
      if (auto *store = as<StoreInst>(subject, "a store"))
        returnInstead(*store, rewrite.amount);
      break;
    case RemoveAttribute:
    case SetAttribute:
      fail(changeAttributes(subject, rewrite.position, rewrite.text, rewrite.verb == RemoveAttribute));
    }
  }

  // What is going to be erased needs no other change, but its uses do.
  bool isMoot(const Rewrite &rewrite) {
    auto *inst = dyn_cast<Instruction>(rewrite.subject);
    return rewrite.verb != ReplaceUses && rewrite.verb != Rebuild &&
           (doomed.contains(rewrite.subject) || gone.contains(rewrite.subject) ||
            (inst && doomed.contains(inst->getParent())) || doomed.contains(functionOf(rewrite.subject)));
  }

  bool applyAll(Verb first, Verb last, function_ref<void(const Rewrite &)> action) {
    for (const Rewrite &rewrite : all)
      if (complaint.empty() && first <= rewrite.verb && rewrite.verb <= last)
        action(*(current = &rewrite));
    return complaint.empty();
  }

  bool applyAll(Verb first, Verb last) {
    return applyAll(first, last, [&](const Rewrite &rewrite) {
      if (isMoot(rewrite))
        return;
      blame[rewrite.subject] = &rewrite;
      apply(rewrite);
    });
  }

  bool failAt(const Value *value, const Twine &message) {
    current = blame.lookup_or(value, current);
    fail(message);
    return false;
  }

  bool retypeAll() {
    if (Instruction *user = retyper.apply())
      return failAt(user, "an instruction cannot take its pointers in those address spaces");
    doomed.insert_range(retyper.spent);
    return true;
  }

  // Unlinks what is doomed. It is freed at the end, so that no new value gets its address.
  bool unlink() {
    SetVector<Function *> rewired;
    SetVector<Value *> parts;
    for (Value *value : doomed) {
      auto *inst = dyn_cast<Instruction>(value);
      if (!doomed.contains(functionOf(value)) && !(inst && doomed.contains(inst->getParent())))
        parts.insert(value);
    }
    // Users first, so that a debug record can follow a chain of them.
    for (Value *value : reverse(parts))
      if (auto *inst = dyn_cast<Instruction>(value); inst && inst->isUsedByMetadata())
        salvageDebugInfo(*inst);
    // What is still used can be freed only together with its users.
    std::vector<std::function<void()>> relink;
    for (Value *value : parts) {
      if (auto *inst = dyn_cast<Instruction>(value)) {
        if (inst->isTerminator())
          rewired.insert(inst->getFunction());
        relink.push_back([inst, block = inst->getParent()] { inst->insertInto(block, block->end()); });
        inst->dropAllReferences();
        inst->removeFromParent();
      } else if (auto *block = dyn_cast<BasicBlock>(value)) {
        rewired.insert(block->getParent());
        relink.push_back([block, function = block->getParent()] { block->insertInto(function); });
        block->dropAllReferences();
        block->removeFromParent();
      } else {
        relink.push_back([this, value] { module.getFunctionList().push_back(cast<Function>(value)); });
        for (BasicBlock &block : *cast<Function>(value))
          block.dropAllReferences();
        cast<Function>(value)->removeFromParent();
        symbolsChanged = true;
      }
    }
    for (Function *function : rewired)
      if (all_of(*function, [](BasicBlock &block) { return block.getTerminator(); }))
        trimPhis(*function);
    for (Value *value : parts) {
      auto *block = dyn_cast<BasicBlock>(value);
      auto *function = dyn_cast<Function>(value);
      if (function
              ? !function->hasZeroLiveUses() || any_of(*function, [](BasicBlock &it) { return it.hasAddressTaken(); })
              : !value->use_empty() || (block && any_of(*block, [](Instruction &it) { return !it.use_empty(); }))) {
        for (auto &step : relink)
          step();
        return failAt(value, "what it erases is still used");
      }
    }
    append_range(erased, parts);
    gone.insert_range(doomed);
    doomed.clear();
    return true;
  }

  bool splitAll() {
    for (auto &[function, byOrder] : outputs) {
      std::vector<Instruction *> spent;
      for (auto &[_, stores] : byOrder)
        if (any_of(stores, [&](StoreInst *store) { return gone.contains(store); }))
          return failAt(stores[0], "another edit has made the store unreachable");
      current = blame[byOrder.begin()->second[0]];
      create(splitOffBody(*function, to_vector(make_second_range(byOrder)), spent));
      doomed.insert_range(spent);
    }
    return true;
  }

  // Blames a rewrite of an instruction that the verifier quotes, or else any in that function.
  bool verify() {
    for (Function *function : changed) {
      std::string faults;
      raw_string_ostream stream(faults);
      if (function->getParent() != &module || function->isDeclaration() || !verifyFunction(*function, &stream))
        continue;
      current = blame.lookup(function);
      ModuleSlotTracker slots(&module);
      for (Instruction &inst : instructions(*function)) {
        std::string text;
        raw_string_ostream printed(text);
        inst.print(printed, slots);
        if (blame.contains(&inst) && StringRef(faults).contains(text + "\n")) {
          current = blame[&inst];
          break;
        }
      }
      fail("it leaves @" + function->getName() + " invalid: " + StringRef(faults).trim());
      return false;
    }
    return true;
  }

  // What a declaration says is checked only with the whole module.
  bool verifyDeclarations() {
    auto found = find_if(changed, [&](Function *it) { return it->getParent() == &module && it->isDeclaration(); });
    std::string faults;
    raw_string_ostream stream(faults);
    return found == changed.end() || !verifyModule(module, &stream) ||
           failAt(*found, "it leaves the module invalid: " + StringRef(faults).trim());
  }

public:
  const Rewrite *current = nullptr;

  Rewriter(Module &module, Module &attic, ArrayRef<Rewrite> all, bool notesPositions)
      : Journal(module, attic), all(all), notesPositions(notesPositions) {}

  bool run() {
    size_t functions = module.size();
    bool isPlaced = applyAll(CloneCallee, SetAttribute, [&](const Rewrite &rewrite) {
      auto *function = isa<Function>(rewrite.subject) ? cast<Function>(rewrite.subject) : functionOf(rewrite.subject);
      if (!function || function->getParent() != &module)
        return (void)fail("it applies only to a function, or to something in one");
      if (rewrite.verb == Erase && isa<Argument>(rewrite.subject))
        return (void)fail("an argument cannot be erased");
      change(function);
      blame.try_emplace(function, &rewrite);
      if (rewrite.verb == Erase)
        doom(rewrite.subject);
    });
    if (!isPlaced || !applyAll(CloneCallee, CloneCallee))
      return false;
    for (auto [call, clone] : redirected)
      call->setCalledFunction(clone);
    clones.clear();
    auto replace = [&](const Rewrite &rewrite) {
      if (rewrite.verb != ReplaceUse)
        replaceAll(rewrite.subject);
    };
    // Those of a call come early, as an invoke may become another instruction. Those of a function are for its stub.
    auto attribute = [&](bool isOfCall) {
      return applyAll(RemoveAttribute, SetAttribute, [&](const Rewrite &rewrite) {
        if (isa<Function>(rewrite.subject) != isOfCall && !isMoot(rewrite))
          apply(rewrite);
      });
    };
    bool isDone = attribute(true) && applyAll(SetMetadata, ReplaceUses) && applyAll(Rebuild, ReplaceUses, replace) &&
                  applyAll(Retype, Narrow) && retypeAll() && applyAll(FoldBranch, ReturnInstead) && unlink() &&
                  splitAll() && unlink() && attribute(false);
    symbolsChanged |= module.size() != functions;
    // The verifier would meet what is unlinked among the users of debug info.
    end(true);
    return isDone && verify() && verifyDeclarations();
  }
};

} // namespace

// `rewrites` are sorted by their verbs. On a failure it writes a complaint, and sets `culprit` to the position of one
// of them. Otherwise, if there is a `visit`, it calls that as `irlog_editor_check` does, and returns the same.
extern "C" bool irlog_rewrite(LLVMModuleRef module, LLVMModuleRef *attic, const Rewrite *rewrites, size_t count,
                              size_t *culprit, void *state, Visit visit, Sink out) {
  Rewriter rewriter(*unwrap(module), atticOf(module, attic), {rewrites, count}, visit != nullptr);
  if (!rewriter.run()) {
    *culprit = rewriter.current - rewrites;
    SinkStream(out) << rewriter.complaint;
    return false;
  }
  if (visit)
    rewriter.report(state, visit);
  return rewriter.symbolsChanged;
}
