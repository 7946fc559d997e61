// Reads and verifies a module, or a piece of one. `src/read.rs` is its caller.

#include "guard.h"
#include "sink.h"

#include "llvm-c/Core.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <mutex>

using namespace llvm;

// Which bodies of a bitcode file to read.
struct Selection {
  void *state;
  // Is asked about each function with a body, in their order.
  bool (*takes)(void *state, size_t position, const char *name, size_t length);
  // Is told of each function that has got a stub for its body.
  void (*leaves)(void *state, LLVMValueRef function);
  bool takesReferenced;
};

namespace {

std::optional<std::string> layoutOf(const Triple &triple) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    InitializeAllTargetInfos();
    InitializeAllTargets();
    InitializeAllTargetMCs();
  });
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(triple, error);
  if (!target)
    return std::nullopt;
  std::unique_ptr<TargetMachine> machine(target->createTargetMachine(triple, "", "", {}, std::nullopt));
  if (!machine)
    return std::nullopt;
  return machine->createDataLayout().getStringRepresentation();
}

// As `opt` does, it drops debug info that is broken or of another version, and keeps the module.
bool verify(Module &module) {
  if (getDebugMetadataVersionFromModule(module) != DEBUG_METADATA_VERSION)
    StripDebugInfo(module);
  std::string faults;
  raw_string_ostream stream(faults);
  bool brokenDebugInfo = false;
  if (verifyModule(module, &stream, &brokenDebugInfo)) {
    *messages << module.getModuleIdentifier() << ": invalid IR: " << faults;
    return false;
  }
  if (brokenDebugInfo) {
    *messages << module.getModuleIdentifier() << ": ignoring invalid debug info\n";
    StripDebugInfo(module);
  }
  return true;
}

// Stubs keep the module valid, so that LLVM upgrades and verifies it as it would the whole.
Expected<std::unique_ptr<Module>> parsePiece(MemoryBufferRef input, const Selection &selection, LLVMContext &context,
                                             ParserCallbacks callbacks) {
  auto module =
      getLazyBitcodeModule(input, context, /*ShouldLazyLoadMetadata=*/false, /*IsImporting=*/false, callbacks);
  if (!module)
    return module;
  std::vector<Function *> defined, referenced;
  for (Function &function : **module)
    if (!function.isDeclaration())
      defined.push_back(&function);
  for (auto [position, function] : enumerate(defined))
    if (selection.takes(selection.state, position, function->getName().data(), function->getName().size()))
      if (Error error = function->materialize())
        return error;
  if (selection.takesReferenced)
    copy_if(defined, std::back_inserter(referenced),
            [](Function *function) { return !function->materialized_use_empty(); });
  for (Function *function : referenced)
    if (Error error = function->materialize())
      return error;
  for (Function *function : defined)
    if (function->isMaterializable()) {
      function->setIsMaterializable(false);
      new UnreachableInst(context, BasicBlock::Create(context, "", function));
      selection.leaves(selection.state, wrap(function));
    }
  if (Error error = (*module)->materializeAll())
    return error;
  return module;
}

Module *parse(MemoryBufferRef input, StringRef givenTriple, const Selection *selection, LLVMContext &context) {
  auto layout = [&](StringRef triple, StringRef written) -> std::optional<std::string> {
    StringRef chosen = givenTriple.empty() ? triple : givenTriple;
    if (!written.empty() || chosen.empty())
      return std::nullopt;
    return layoutOf(Triple(Triple::normalize(chosen)));
  };
  StringRef name = input.getBufferIdentifier();
  SMDiagnostic error;
  std::unique_ptr<Module> module;
  if (!selection)
    module = parseIR(input, error, context, ParserCallbacks(layout));
  else if (Error fault = parsePiece(input, *selection, context, ParserCallbacks(layout)).moveInto(module))
    error = SMDiagnostic(name, SourceMgr::DK_Error, toString(std::move(fault)));
  if (!module) {
    error.print(nullptr, *messages, /*ShowColors=*/false, /*ShowKindLabel=*/false);
    return nullptr;
  }
  if (!givenTriple.empty())
    module->setTargetTriple(Triple(Triple::normalize(givenTriple)));
  return verify(*module) ? module.release() : nullptr;
}

} // namespace

extern "C" {

// The module owns a new context. `bytes[length]` has to be 0, and `selection` null for text. Errors and warnings go to
// `report`.
LLVMModuleRef irlog_read(const char *bytes, size_t length, const char *name, const char *triple,
                         const Selection *selection, Sink report) {
  SinkStream stream(report);
  auto *context = new LLVMContext;
  context->setDiagnosticHandlerCallBack([](const DiagnosticInfo *info, void *) {
    DiagnosticPrinterRawOStream printer(messages ? *messages : errs());
    info->print(printer);
    printer << "\n";
  });
  Module *module = nullptr;
  bool finished = runGuarded(name, stream, [&] {
    module = parse(MemoryBufferRef(StringRef(bytes, length), name), triple, selection, *context);
  });
  // After a crash the context cannot be trusted even to destroy itself.
  if (!finished)
    BuryPointer(context);
  else if (!module)
    delete context;
  return wrap(module);
}
}
