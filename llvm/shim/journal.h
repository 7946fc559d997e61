// The steps that edits are made of, each with the way to take it back.
//
// No edit frees a global, a constant, a type or a metadata node: Rust keeps pointers to those. A global that goes is
// moved to a second module, the attic.
#pragma once

#include "finder.h"

#include "llvm-c/Core.h"
#include "llvm/IR/CFG.h"

using Visit = void (*)(void *, LLVMValueRef, const uint32_t *, size_t);

// It is in the context of `module`, and is created if `attic` is null.
inline Module &atticOf(LLVMModuleRef module, LLVMModuleRef *attic) {
  if (!*attic)
    *attic = wrap(new Module("attic", unwrap(module)->getContext()));
  return *unwrap(*attic);
}

class Journal : public Finder {
  Module &attic;

protected:
  std::vector<std::function<void()>> undo;
  // Unlinked: those that go if the edits are kept, and those that go if they are not.
  std::vector<Value *> erased, withdrawn;

public:
  bool symbolsChanged = false;

  Journal(Module &module, Module &attic) : Finder(module), attic(attic) {}

  void set(Use &use, Value *value) {
    undo.push_back(
        [user = use.getUser(), at = use.getOperandNo(), old = use.get()] { user->getOperandUse(at).set(old); });
    use.set(value);
  }

  void willChangeIncoming(PHINode &phi) {
    SmallVector<Value *> values(phi.incoming_values());
    SmallVector<BasicBlock *> blocks(phi.blocks());
    undo.push_back([&phi, values, blocks] {
      while (phi.getNumIncomingValues())
        phi.removeIncomingValue(phi.getNumIncomingValues() - 1, /*DeletePHIIfEmpty=*/false);
      for (auto [value, block] : zip(values, blocks))
        phi.addIncoming(value, block);
    });
  }

  void redirectDebugUses(Value *from, Value *to) {
    SmallVector<DbgVariableRecord *> records;
    findDbgUsers(from, records);
    for (auto *record : records) {
      Value *address = record->isDbgAssign() ? record->getAddress() : nullptr;
      undo.push_back([record, address, location = record->getRawLocation()] {
        record->setRawLocation(location);
        if (address)
          record->setAddress(address);
      });
      record->replaceVariableLocationOp(from, to, /*AllowEmpty=*/true);
    }
  }

  void added(Instruction *inst) {
    undo.push_back([=] {
      inst->removeFromParent();
      withdrawn.push_back(inst);
    });
  }

  void added(BasicBlock *block) {
    touch(block->getParent()).edgesChanged = true;
    undo.push_back([=] {
      block->removeFromParent();
      withdrawn.push_back(block);
    });
  }

  void adopt(GlobalObject *global) {
    unnamedGlobals();
    symbolsChanged = true;
    if (auto *comdat = global->getComdat())
      global->setComdat(module.getOrInsertComdat(comdat->getName()));
    move(global, module);
    undo.push_back([=] { retire(global); });
  }

  static void move(GlobalObject *global, Module &to) {
    if (global->getParent())
      global->removeFromParent();
    if (auto *function = dyn_cast<Function>(global))
      to.getFunctionList().push_back(function);
    else
      to.insertGlobalVariable(cast<GlobalVariable>(global));
  }

  void retire(GlobalObject *global) {
    move(global, attic);
    global->setComdat(nullptr);
    if (auto *function = dyn_cast<Function>(global))
      function->dropAllReferences();
    else
      cast<GlobalVariable>(global)->setInitializer(nullptr);
  }

  // Drops what a phi has for an edge that is gone.
  void trimPhis(Function &function) {
    for (BasicBlock &block : function)
      for (PHINode &phi : block.phis()) {
        SmallDenseMap<BasicBlock *, int> edges;
        for (BasicBlock *pred : predecessors(&block))
          edges[pred]++;
        for (unsigned at = phi.getNumIncomingValues(), before = at; at-- > 0;)
          if (edges[phi.getIncomingBlock(at)]-- <= 0) {
            if (phi.getNumIncomingValues() == before)
              willChangeIncoming(phi);
            phi.removeIncomingValue(at, /*DeletePHIIfEmpty=*/false);
          }
      }
  }

  void report(void *state, Visit visit) {
    for (auto &[function, original] : touched) {
      if (function->getParent() != &module)
        continue;
      std::vector<uint32_t> positions;
      for (Value *local : localsOf(*function))
        positions.push_back(original->positions.lookup_or(local, -1));
      visit(state, wrap(function), positions.data(), positions.size());
    }
  }

  void end(bool keeps) {
    if (keeps)
      withdrawn = erased;
    while (!keeps && !undo.empty()) {
      undo.back()();
      undo.pop_back();
    }
    for (Value *value : withdrawn)
      if (auto *block = dyn_cast<BasicBlock>(value))
        block->dropAllReferences();
      else if (auto *inst = dyn_cast<Instruction>(value))
        inst->dropAllReferences();
    for (Value *value : withdrawn)
      if (auto *function = dyn_cast<Function>(value)) {
        if (function->isUsedByMetadata())
          ValueAsMetadata::handleDeletion(function);
        retire(function);
      } else {
        value->deleteValue();
      }
  }
};
