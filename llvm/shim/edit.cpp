// The edits themselves. `src/edit.rs` declares these functions for Rust.

#include "journal.h"
#include "sink.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace {

class Editor : public Journal {
public:
  using Journal::Journal;

  // What the text declares and the module has already is the module's. Anything else moves there.
  std::unique_ptr<Module> parse(const std::string &text, Function *within) {
    Snippet snippet(module.getContext(), text, within);
    if (snippet.takesBlockAddress)
      return fail("an edit cannot take the address of a block");
    for (auto &[reference, isDefined] : snippet.references) {
      Value *value = lookup(reference, within);
      if (value && isDefined && !reference.isGlobal && !reference.number)
        return fail("%" + reference.name + " is defined already");
      // The parser declares intrinsics itself.
      if (value && !snippet.defines(reference) && !(reference.isGlobal && value->getName().starts_with("llvm.")))
        snippet.bind(reference, value);
    }
    if (std::string error = snippet.parse(module, within); !error.empty())
      return fail(error);
    for (GlobalValue &global : snippet.module->global_values()) {
      auto *known = module.getNamedValue(global.getName());
      bool isStandIn = known && !snippet.defines({true, global.getName().str(), {}});
      auto *function = dyn_cast<Function>(&global);
      if (!function && !isa<GlobalVariable>(global))
        return fail("an edit cannot add an alias or an ifunc");
      if (known && !isStandIn &&
          (known->getType() != global.getType() || known->getValueType() != global.getValueType() ||
           (!global.isDeclaration() && !(function && isa<Function>(known)))))
        return fail("@" + global.getName() + " exists already, and differs");
    }
    snippet.connect();
    SmallVector<GlobalObject *> globals(make_pointer_range(snippet.module->global_objects()));
    // All the uses first: replacing one may free a constant, which must not be the module's yet.
    for (GlobalObject *global : globals)
      if (auto *known = module.getNamedValue(global->getName()))
        global->replaceAllUsesWith(known);
    for (GlobalObject *global : globals) {
      auto *known = module.getNamedValue(global->getName());
      auto *function = dyn_cast<Function>(global);
      if (known && !global->isDeclaration()) {
        replaceBody(cast<Function>(known), function);
      } else if (!known && !(within && global->getName() == Snippet::WRAPPER)) {
        adopt(global);
        if (function)
          touched[function].reset(new Original);
      }
    }
    return std::move(snippet.module);
  }

  void replaceBody(Function *function, Function *source) {
    symbolsChanged = true;
    eraseBlocks(function);
    undo.push_back([function, attributes = function->getAttributes(), linkage = function->getLinkage(),
                    isLocal = function->isDSOLocal(), visibility = function->getVisibility(),
                    convention = function->getCallingConv(), subprogram = function->getSubprogram(),
                    personality = function->hasPersonalityFn() ? function->getPersonalityFn() : nullptr] {
      function->setAttributes(attributes);
      function->setLinkage(linkage);
      function->setVisibility(visibility);
      function->setDSOLocal(isLocal);
      function->setCallingConv(convention);
      function->setSubprogram(subprogram);
      function->setPersonalityFn(personality);
    });
    function->setAttributes(source->getAttributes());
    function->setLinkage(source->getLinkage());
    function->setCallingConv(source->getCallingConv());
    function->setSubprogram(nullptr);
    function->setPersonalityFn(source->hasPersonalityFn() ? source->getPersonalityFn() : nullptr);
    for (Argument &argument : function->args()) {
      undo.push_back([&argument, name = argument.getName().str()] { argument.setName(name); });
      argument.setName("");
    }
    for (auto [argument, given] : zip(function->args(), source->args())) {
      undo.push_back([argument = &argument] { argument->setName(""); });
      given.replaceAllUsesWith(&argument);
      argument.setName(given.getName());
    }
    function->splice(function->end(), source);
    for (BasicBlock &block : *function)
      added(&block);
  }

  void insert(Instruction *before, const std::string &text) {
    Function *function = before->getFunction();
    Original &original = touch(function);
    auto snippet = parse(text, function);
    if (!snippet)
      return;
    Function *wrapper = snippet->getFunction(Snippet::WRAPPER);
    wrapper->back().back().eraseFromParent();
    DebugLoc location = before->getDebugLoc();
    if (auto *subprogram = function->getSubprogram(); subprogram && !location)
      location = DILocation::get(module.getContext(), 0, 0, subprogram);
    for (Value *local : localsOf(*wrapper)) {
      if (local->getName().starts_with("irlog."))
        local->setName("");
      if (auto *inst = dyn_cast<Instruction>(local)) {
        inst->setDebugLoc(location);
        original.edgesChanged |= inst->isTerminator();
      }
    }
    // Only a first block without a label goes on from where `before` is.
    BasicBlock *first = wrapper->front().hasName() ? nullptr : &wrapper->front(), *last = before->getParent();
    while (first && !first->empty()) {
      Instruction *inst = &first->front();
      BasicBlock::iterator place = before->getIterator();
      // A phi has to stay ahead of the debug records there.
      place.setHeadBit(isa<PHINode>(inst));
      inst->moveBefore(*before->getParent(), place);
      added(inst);
    }
    for (BasicBlock &block : make_early_inc_range(*wrapper))
      if (&block != first && (!block.empty() || block.hasName() || !block.use_empty())) {
        block.moveAfter(std::exchange(last, &block));
        added(&block);
      }
  }

  // `text` is spelled as an operand, without its type.
  Value *valueOf(const std::string &text, Type *type, Function *within) {
    if (StringRef(text).ltrim().starts_with("%")) {
      auto references = Snippet(module.getContext(), text, true).references;
      Value *local = references.size() == 1 ? lookup(references[0].first, within) : nullptr;
      return !local                     ? fail("there is no " + text)
             : local->getType() == type ? local
                                        : fail(text + " has another type than what it replaces");
    }
    std::string spelled;
    raw_string_ostream stream(spelled);
    type->print(stream, /*IsForDebug=*/false, /*NoDetails=*/true);
    auto snippet = parse("freeze " + spelled + " " + text, within);
    auto *value =
        snippet ? dyn_cast<Constant>(snippet->getFunction(Snippet::WRAPPER)->front().front().getOperand(0)) : nullptr;
    return value && value->getType() == type ? value : fail(text + " is not a constant of type " + spelled);
  }

  void replaceOperand(Instruction *user, unsigned position, const std::string &text) {
    if (position >= user->getNumOperands())
      return (void)fail("it has only " + Twine(user->getNumOperands()) + " operands");
    if (Value *value = valueOf(text, user->getOperand(position)->getType(), user->getFunction())) {
      touch(user->getFunction()).edgesChanged |= isa<BasicBlock>(value);
      set(user->getOperandUse(position), value);
    }
  }

  void replaceUses(Value *old, const std::string &text) {
    Function *function = functionOf(old);
    if (!function)
      return (void)fail("only the uses of an instruction, an argument or a block can be replaced");
    Value *value = valueOf(text, old->getType(), function);
    if (!value)
      return;
    touch(function).edgesChanged |= isa<BasicBlock>(value);
    redirectDebugUses(old, value);
    for (Use *use : SmallVector<Use *>(make_pointer_range(old->uses())))
      if (use->getUser() != value && isa<Instruction>(use->getUser()))
        set(*use, value);
  }

  // The verifier would otherwise meet it among the users of what stays.
  void disconnect(Instruction &inst) {
    if (!inst.getType()->isVoidTy())
      redirectDebugUses(&inst, PoisonValue::get(inst.getType()));
    for (Use &use : inst.operands())
      set(use, nullptr);
    if (MDNode *link = inst.getMetadata(LLVMContext::MD_DIAssignID)) {
      undo.push_back([&inst, link] { inst.setMetadata(LLVMContext::MD_DIAssignID, link); });
      inst.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    }
  }

  void eraseBlocks(Function *function) {
    touch(function);
    while (!function->empty() && complaint.empty())
      erase(&function->back());
  }

  void erase(Value *value) {
    if (auto *inst = dyn_cast<Instruction>(value)) {
      touch(inst->getFunction()).edgesChanged |= inst->isTerminator();
      disconnect(*inst);
      undo.push_back(
          [inst, block = inst->getParent(), next = inst->getNextNode(), records = inst->getDbgReinsertionPosition()] {
            BasicBlock::iterator place = next ? next->getIterator() : block->end();
            place.setHeadBit(true);
            inst->insertBefore(*block, place);
            block->reinsertInstInDbgRecords(inst, records);
          });
      inst->removeFromParent();
    } else if (auto *block = dyn_cast<BasicBlock>(value)) {
      if (block->hasAddressTaken())
        return (void)fail("a block whose address is taken cannot be erased");
      touch(block->getParent()).edgesChanged = true;
      for (Instruction &inst : *block) {
        disconnect(inst);
        for (DbgVariableRecord &record : filterDbgVars(inst.getDbgRecordRange()))
          if (record.isDbgAssign()) {
            undo.push_back([&record, link = record.getAssignID()] { record.setAssignId(link); });
            record.setAssignId(DIAssignID::getDistinct(module.getContext()));
          }
      }
      undo.push_back(
          [block, function = block->getParent(), next = block->getNextNode()] { block->insertInto(function, next); });
      block->removeFromParent();
    } else if (auto *function = dyn_cast<Function>(value)) {
      unnamedGlobals();
      symbolsChanged = true;
      eraseBlocks(function);
      undo.push_back(
          [=, next = std::next(function->getIterator())] { module.getFunctionList().insert(next, function); });
      function->removeFromParent();
    } else {
      return (void)fail("only an instruction, a block or a function can be erased");
    }
    erased.push_back(value);
  }

  bool isFree(const std::string &name, Function *function) {
    if (name.empty() || function->getValueSymbolTable()->lookup(name))
      fail("%" + name + " is not free as the name of a new block");
    return complaint.empty();
  }

  void split(Instruction *before, const std::string &name) {
    BasicBlock *head = before->getParent();
    touch(head->getParent());
    if (!head->getTerminator())
      fail("its block has no terminator");
    if (!isFree(name, head->getParent()))
      return;
    BasicBlock *tail = head->splitBasicBlock(before->getIterator(), name);
    added(tail);
    undo.push_back([=] {
      tail->replaceSuccessorsPhiUsesWith(tail, head);
      head->splice(head->end(), tail);
    });
    added(head->getTerminator());
  }

  void clone(ArrayRef<BasicBlock *> blocks, const std::string &suffix) {
    Function *function = blocks[0]->getParent();
    auto &numbered = touch(function).numbered;
    auto nameOf = [&](Value *value) {
      return (value->hasName() ? value->getName().str()
                               : std::to_string(llvm::find(numbered, value) - numbered.begin())) +
             suffix;
    };
    for (BasicBlock *block : blocks) {
      if (block->getParent() != function || !block->getTerminator() || block->hasAddressTaken() ||
          count(blocks, block) > 1)
        fail("the blocks have to be distinct, complete and in one function, and their addresses not taken");
      if (!isFree(nameOf(block), function))
        return;
    }
    ValueToValueMapTy copies;
    SmallVector<BasicBlock *> clones;
    for (BasicBlock *block : blocks) {
      clones.push_back(CloneBasicBlock(block, copies, suffix, function));
      copies[block] = clones.back();
      clones.back()->setName(nameOf(block));
      for (Instruction &inst : *block)
        if (!inst.hasName() && is_contained(numbered, &inst))
          copies[&inst]->setName(nameOf(&inst));
      added(clones.back());
    }
    remapInstructionsInBlocks(clones, copies);
    for (auto [block, copy] : zip(blocks, clones))
      for (BasicBlock *exit : successors(block))
        for (PHINode &phi : exit->phis())
          if (int at = phi.getBasicBlockIndex(block); at >= 0 && !is_contained(blocks, exit)) {
            willChangeIncoming(phi);
            Value *value = phi.getIncomingValue(at), *copied = copies.lookup(value);
            phi.addIncoming(copied ? copied : value, copy);
          }
  }

  void check() {
    for (auto &[function, original] : touched)
      if (original->edgesChanged && all_of(*function, [](BasicBlock &block) { return block.getTerminator(); }))
        trimPhis(*function);
    for (Value *value : erased) {
      std::string name = value->getName().str();
      auto *block = dyn_cast<BasicBlock>(value);
      auto *function = dyn_cast<Function>(value);
      bool isUsed = function ? !function->hasZeroLiveUses() : !value->use_empty();
      if (isUsed || (block && any_of(*block, [](Instruction &inst) { return !inst.use_empty(); })))
        return (void)fail((name.empty() ? "an unnamed value" : "`" + name + "`") +
                          (block && !isUsed ? " has a value that" : "") + " is erased, but still used");
    }
    for (auto &[function, _] : touched) {
      std::string faults;
      raw_string_ostream stream(faults);
      if (function->getParent() == &module && verifyFunction(*function, &stream))
        return (void)fail("the edits leave @" + function->getName() + " invalid: " + StringRef(faults).trim());
    }
  }
};

} // namespace

extern "C" {

Editor *irlog_editor_new(LLVMModuleRef module, LLVMModuleRef *attic) {
  return new Editor(*unwrap(module), atticOf(module, attic));
}

// `verb` is the position of the edit's variant in `Edit`. Writes a complaint if it fails.
void irlog_editor_apply(Editor *editor, unsigned verb, const char *const *names, size_t count, unsigned position,
                        const char *text, Sink out) {
  auto instruction = [&] { return editor->findAs<Instruction>(names[0], "an instruction"); };
  enum { Insert, Erase, ReplaceOperand, ReplaceUses, Split, Clone, Define };
  Value *subject = verb == Define || count == 0                            ? nullptr
                   : verb == Erase || verb == ReplaceUses || verb == Clone ? editor->find(names[0])
                                                                           : instruction();
  SmallVector<BasicBlock *> blocks;
  for (size_t at = 0; verb == Clone && at < count; at++)
    blocks.push_back(editor->findAs<BasicBlock>(names[at], "a block"));
  if (verb == Define)
    editor->parse(text, nullptr);
  else if (subject && editor->complaint.empty())
    switch (verb) {
    case Insert:
      editor->insert(cast<Instruction>(subject), text);
      break;
    case Erase:
      editor->erase(subject);
      break;
    case ReplaceOperand:
      editor->replaceOperand(cast<Instruction>(subject), position, text);
      break;
    case ReplaceUses:
      editor->replaceUses(subject, text);
      break;
    case Split:
      editor->split(cast<Instruction>(subject), text);
      break;
    case Clone:
      editor->clone(blocks, text);
    }
  SinkStream(out) << editor->complaint;
}

// Verifies what was edited. Unless it writes a complaint, it calls `visit` with each function that was touched and
// still exists, and for each of its locals the position that it had before, or -1. Returns whether a symbol may have
// changed.
bool irlog_editor_check(Editor *editor, void *state, Visit visit, Sink out) {
  editor->check();
  SinkStream(out) << editor->complaint;
  if (editor->complaint.empty())
    editor->report(state, visit);
  return editor->symbolsChanged;
}

void irlog_editor_end(Editor *editor, bool keeps) {
  editor->end(keeps);
  delete editor;
}
}
