// Finds what a name stands for in a module that is being edited.
#pragma once

#include "snippet.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

// Arguments, then each block followed by its instructions.
inline std::vector<Value *> localsOf(Function &function) {
  std::vector<Value *> locals;
  for (Argument &argument : function.args())
    locals.push_back(&argument);
  for (BasicBlock &block : function) {
    locals.push_back(&block);
    for (Instruction &inst : block)
      locals.push_back(&inst);
  }
  return locals;
}

// A function as it was before the first edit. Numbers and positions in names refer to this.
struct Original {
  std::vector<Value *> locals, numbered;
  DenseMap<Value *, uint32_t> positions;
  bool edgesChanged = false;
};

inline Function *functionOf(Value *local) {
  if (auto *argument = dyn_cast<Argument>(local))
    return argument->getParent();
  auto *inst = dyn_cast<Instruction>(local);
  auto *block = inst ? inst->getParent() : dyn_cast<BasicBlock>(local);
  return block ? block->getParent() : nullptr;
}

class Finder {
  std::optional<std::vector<GlobalValue *>> numberedGlobals;

public:
  Module &module;
  MapVector<Function *, std::unique_ptr<Original>> touched;
  // About the first thing that failed.
  std::string complaint;

  explicit Finder(Module &module) : module(module) {}

  std::nullptr_t fail(const Twine &message) {
    if (complaint.empty())
      complaint = message.str();
    return nullptr;
  }

  Original &touch(Function *function) {
    auto &original = touched[function];
    if (!original) {
      original.reset(new Original{localsOf(*function)});
      for (auto [position, local] : enumerate(original->locals)) {
        original->positions[local] = position;
        if (!local->hasName() && !local->getType()->isVoidTy())
          original->numbered.push_back(local);
      }
    }
    return *original;
  }

  const std::vector<GlobalValue *> &unnamedGlobals() {
    if (!numberedGlobals) {
      numberedGlobals.emplace();
      for (GlobalValue &global :
           concat<GlobalValue>(module.globals(), module.aliases(), module.ifuncs(), module.functions()))
        if (!global.hasName())
          numberedGlobals->push_back(&global);
    }
    return *numberedGlobals;
  }

  Value *lookup(const Reference &reference, Function *within) {
    unsigned number = reference.number.value_or(0);
    if (reference.isGlobal && !reference.number)
      return module.getNamedValue(reference.name);
    if (reference.isGlobal)
      return number < unnamedGlobals().size() && unnamedGlobals()[number]->getParent() == &module
                 ? unnamedGlobals()[number]
                 : nullptr;
    if (!within)
      return nullptr;
    auto &numbered = touch(within).numbered;
    Value *local = !reference.number          ? within->getValueSymbolTable()->lookup(reference.name)
                   : number < numbered.size() ? numbered[number]
                                              : nullptr;
    return local && functionOf(local) == within ? local : nullptr;
  }

  // `@f`, `@f:%x`, or `@f:%block#3`.
  Value *find(const std::string &name) {
    auto [path, suffix] = StringRef(name).rsplit('#');
    unsigned position;
    bool hasPosition = !suffix.getAsInteger(10, position);
    // The lexer would take `@f:` for a label.
    std::string spaced = hasPosition ? path.str() : name;
    size_t colon = spaced.find(":%", spaced.compare(0, 2, "@\"") ? 0 : spaced.find('"', 2));
    if (colon != std::string::npos)
      spaced[colon] = ' ';
    Value *found = nullptr;
    for (auto &[reference, _] : Snippet(module.getContext(), spaced, true).references)
      if (!(found = lookup(reference, dyn_cast_or_null<Function>(found))))
        break;
    if (auto *block = dyn_cast_or_null<BasicBlock>(found); block && hasPosition)
      found = instructionAt(block, position);
    else if (hasPosition)
      found = nullptr;
    return found ? found : fail("there is no " + name);
  }

  Instruction *instructionAt(BasicBlock *block, size_t position) {
    Original &original = touch(block->getParent());
    auto known = original.positions.find(block);
    if (known == original.positions.end())
      return position < block->size() ? &*std::next(block->begin(), position) : nullptr;
    auto rest = ArrayRef(original.locals).drop_front(known->second + 1).take_while(IsaPred<Instruction>);
    return position < rest.size() && functionOf(rest[position]) ? cast<Instruction>(rest[position]) : nullptr;
  }

  template <class Kind> Kind *findAs(const std::string &name, const char *wanted) {
    Value *found = find(name);
    return found && isa<Kind>(found) ? cast<Kind>(found) : fail(name + " is not " + wanted);
  }
};
