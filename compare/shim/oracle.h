// LLVM's analysis managers for one module, set up as `opt` sets them up.
#pragma once

#include "llvm-c/Core.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

namespace llvm {

// As in `src/oracle.rs`.
struct Body {
  LLVMValueRef function;
  const LLVMValueRef *locals;
  size_t count;
};

inline std::unique_ptr<TargetMachine> machineFor(const Triple &triple) {
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(triple, error);
  return std::unique_ptr<TargetMachine>(target ? target->createTargetMachine(triple, "", "", {}, std::nullopt)
                                               : nullptr);
}

struct Oracle {
  Module &module;
  std::unique_ptr<TargetMachine> machine;
  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;

  // Of the current function.
  AAResults *aliases = nullptr;
  std::optional<SimpleCaptureAnalysis> captures;
  std::vector<MemoryLocation> locations;
  std::vector<bool> tooDeep;
  DenseMap<const Value *, uint32_t> positions;
  SmallVector<uint32_t> words;

  explicit Oracle(Module &module)
      : module(module), machine(machineFor(module.getTargetTriple())), builder(machine.get()) {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  void enter(Function &function) {
    functions.clear();
    aliases = &functions.getResult<AAManager>(function);
    captures.emplace();
  }

  Function &enter(const Body &body) {
    enter(*unwrap<Function>(body.function));
    words.clear();
    positions.clear();
    for (uint32_t at = 0; at < body.count; at++)
      positions[unwrap(body.locals[at])] = at;
    return *unwrap<Function>(body.function);
  }

  const uint32_t *listing(size_t *length) {
    *length = words.size();
    return words.data();
  }
};

} // namespace llvm
