// Puts probes into modules and runs them in LLVM's JIT. `src/referee/probes.rs` calls this, and only in a child
// process.

#include "llvm-c/Core.h"
#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/ExecutionEngine/Orc/TargetProcess/TargetExecutionUtils.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <iostream>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace {

using Hook = void (*)(const void *site, uint64_t *frame, uint64_t address, uint64_t size, int64_t result);

// As in `src/referee/probes.rs`.
struct Probe {
  LLVMValueRef at;
  bool isBefore;
  const void *site;
};

struct Launch {
  const LLVMModuleRef *modules;
  size_t moduleCount;
  const char *const *arguments;
  size_t argumentCount;
  const char *const *libraries;
  size_t libraryCount;
};

// The memory that `inst` has just read, written or allocated. The size is 0 if it is not known.
std::pair<Value *, Value *> memoryOf(Instruction *inst, IRBuilder<> &builder) {
  auto wide = [&](Value *value) { return builder.CreateZExtOrTrunc(value, builder.getInt64Ty()); };
  auto bytes = [&](TypeSize size) { return builder.CreateTypeSize(builder.getInt64Ty(), size); };
  auto sizeOf = [&](Value *value) { return bytes(inst->getDataLayout().getTypeStoreSize(value->getType())); };
  if (auto *load = dyn_cast<LoadInst>(inst))
    return {load->getPointerOperand(), sizeOf(load)};
  if (auto *store = dyn_cast<StoreInst>(inst))
    return {store->getPointerOperand(), sizeOf(store->getValueOperand())};
  if (auto *update = dyn_cast<AtomicRMWInst>(inst))
    return {update->getPointerOperand(), sizeOf(update)};
  if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(inst))
    return {exchange->getPointerOperand(),
            builder.CreateSelect(builder.CreateExtractValue(exchange, 1), sizeOf(exchange->getNewValOperand()),
                                 builder.getInt64(0))};
  if (auto *fill = dyn_cast<AnyMemIntrinsic>(inst))
    return {fill->getRawDest(), wide(fill->getLength())};
  if (auto *slot = dyn_cast<AllocaInst>(inst->isLifetimeStartOrEnd() ? inst->getOperand(0) : inst))
    return {slot, builder.CreateMul(bytes(inst->getDataLayout().getTypeAllocSize(slot->getAllocatedType())),
                                    wide(slot->getArraySize()))};
  auto *call = dyn_cast<CallBase>(inst);
  if (!call || !call->getType()->isPointerTy())
    return {nullptr, builder.getInt64(0)};
  if (Attribute size = call->getFnAttr(Attribute::AllocSize); size.isValid()) {
    auto [each, count] = size.getAllocSizeArgs();
    return {call, builder.CreateMul(wide(call->getArgOperand(each)),
                                    count ? wide(call->getArgOperand(*count)) : builder.getInt64(1))};
  }
  // Front ends other than clang declare these bare.
  if (is_contained({"malloc", "_Znwm", "_Znam"}, call->getCalledOperand()->getName()) && call->arg_size() == 1 &&
      call->getArgOperand(0)->getType()->isIntegerTy())
    return {call, wide(call->getArgOperand(0))};
  return {call, builder.getInt64(0)};
}

// Nothing may come between a `musttail` call and its return, nor before the pad of a block that has only that.
std::optional<BasicBlock::iterator> placeOf(const Probe &probe, Instruction *start) {
  auto *phi = dyn_cast<PHINode>(unwrap(probe.at));
  if (isa<Argument>(unwrap(probe.at)))
    return start->getIterator();
  if (auto *block = phi ? phi->getParent() : dyn_cast<BasicBlock>(unwrap(probe.at))) {
    BasicBlock::iterator first = block->isEntryBlock() ? start->getIterator() : block->getFirstInsertionPt();
    return first == block->end() ? std::nullopt : std::optional(first);
  }
  auto *inst = unwrap<Instruction>(probe.at);
  if (probe.isBefore)
    return inst->isEHPad() ? std::nullopt : std::optional(inst->getIterator());
  if (auto *invoke = dyn_cast<InvokeInst>(inst))
    return SplitEdge(invoke->getParent(), invoke->getNormalDest())->getTerminator()->getIterator();
  auto *call = dyn_cast<CallInst>(inst);
  if (inst->isTerminator() || (call && call->isMustTailCall()))
    return std::nullopt;
  return std::next(inst->getIterator());
}

// An integer is read as signed. Anything but that and a pointer is 0.
Value *resultOf(const Probe &probe, IRBuilder<> &builder) {
  Value *value = unwrap(probe.at);
  if (probe.isBefore || !value->getType()->isIntOrPtrTy())
    return builder.getInt64(0);
  // Otherwise a sum that overflows is poison, and widening it may give a number that it cannot hold.
  if (auto *inst = dyn_cast<Instruction>(value))
    inst->dropPoisonGeneratingAnnotations();
  return value->getType()->isPointerTy() ? builder.CreatePtrToInt(value, builder.getInt64Ty())
                                         : builder.CreateSExtOrTrunc(value, builder.getInt64Ty());
}

// What the JIT's code passes to `__emutls_get_address`.
struct ThreadLocal {
  size_t size, alignment;
  void *unused;
  const void *initial;
};

// Only what is used of this is ever touched.
constexpr size_t threadLocalBytes = size_t(1) << 32;
char *threadLocalArena;

// The C library would take each instance from the heap at its first use. Earlier writes to those bytes would then look
// like writes to the variable, so these get addresses that nothing else has had.
void *addressOf(const ThreadLocal *variable) {
  static std::atomic<size_t> used;
  // Leaked, because the program's own destructors may still need it.
  static thread_local auto &instances = *new DenseMap<const ThreadLocal *, void *>;
  void *&instance = instances[variable];
  if (instance)
    return instance;
  size_t room = variable->size + variable->alignment, start = used.fetch_add(room);
  if (start + room > threadLocalBytes)
    report_fatal_error("the program has more than 4 GB of thread-local variables");
  instance = reinterpret_cast<void *>(alignAddr(threadLocalArena + start, Align(variable->alignment)));
  return variable->initial ? memcpy(instance, variable->initial, variable->size) : instance;
}

Error defineThreadLocals(orc::LLJIT &jit) {
  void *arena =
      mmap(nullptr, threadLocalBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (arena == MAP_FAILED)
    return errorCodeToError(errnoAsErrorCode());
  threadLocalArena = static_cast<char *>(arena);
  return jit.getMainJITDylib().define(
      orc::absoluteSymbols({{jit.mangleAndIntern("__emutls_get_address"),
                             {orc::ExecutorAddr::fromPtr(addressOf), JITSymbolFlags::Exported}}}));
}

orc::LLJIT *running;

// Ends the program as the C library would, but without the exit handlers of the process that it was forked from.
void finish(int status, void *) {
  consumeError(running->deinitialize(running->getMainJITDylib()));
  std::cout.flush();
  fflush(nullptr);
  _exit(status);
}

Error add(orc::LLJIT &jit, Module *module) {
  StripDebugInfo(*module);
  // The reader's would print every remark of the code generator.
  module->getContext().setDiagnosticHandler(std::make_unique<DiagnosticHandler>());
  // A probe on the return that follows one makes it an ordinary call.
  for (Function &function : *module)
    for (BasicBlock &block : function)
      for (Instruction &inst : block)
        if (auto *call = dyn_cast<CallInst>(&inst);
            call && call->isMustTailCall() && call != block.getTerminatingMustTailCall())
          call->setTailCallKind(CallInst::TCK_None);
  std::string faults;
  raw_string_ostream stream(faults);
  if (verifyModule(*module, &stream))
    return createStringError("the probes left invalid IR: " + faults);
  // The libraries of this process may be anywhere in its address space.
  for (GlobalValue &global : module->global_values())
    if (global.isDeclaration()) {
      global.setVisibility(GlobalValue::DefaultVisibility);
      global.setDSOLocal(false);
    }
  for (Function &function : make_filter_range(*module, [](Function &it) { return !it.isDeclaration(); })) {
    // The code generator would trust it, and the probes have made it untrue.
    function.removeFnAttr(Attribute::Memory);
    // No library has such a function, as a compiler would have inlined it.
    if (function.hasAvailableExternallyLinkage() && function.hasFnAttribute(Attribute::AlwaysInline))
      function.setLinkage(GlobalValue::InternalLinkage);
  }
  module->setDataLayout(jit.getDataLayout());
  // The code generator takes coroutines only once they are split.
  const char *split = "coro-cond(coro-early,cgscc(coro-split),coro-cleanup)";
  if (Error error = unwrap(LLVMRunPasses(wrap(module), split, nullptr, LLVMCreatePassBuilderOptions())))
    return error;
  return jit.addIRModule({std::unique_ptr<Module>(module), std::unique_ptr<LLVMContext>(&module->getContext())});
}

Error execute(const Launch &launch, std::string &messages, void (*started)(void *), void *state) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  for (const char *library : ArrayRef(launch.libraries, launch.libraryCount))
    if (std::string cause; sys::DynamicLibrary::LoadLibraryPermanently(library, &cause))
      return createStringError(cause);
  Expected<orc::JITTargetMachineBuilder> host = orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  // An optimiser would act on the very facts that are being checked.
  host->setCodeGenOptLevel(CodeGenOptLevel::None);
  Expected<std::unique_ptr<orc::LLJIT>> jit = orc::LLJITBuilder().setJITTargetMachineBuilder(*host).create();
  if (!jit)
    return jit.takeError();
  running = jit->release();
  running->getExecutionSession().setErrorReporter([&](Error error) { messages += toString(std::move(error)); });
  if (Error error = defineThreadLocals(*running))
    return error;
  for (LLVMModuleRef module : ArrayRef(launch.modules, launch.moduleCount))
    if (Error error = add(*running, unwrap(module)))
      return error;
  Expected<orc::ExecutorAddr> main = running->lookup("main");
  if (!main)
    return main.takeError();
  started(state);
  on_exit(finish, nullptr);
  if (Error error = running->initialize(running->getMainJITDylib()))
    return error;
  std::vector<std::string> arguments(launch.arguments, launch.arguments + launch.argumentCount);
  exit(orc::runAsMain(main->toPtr<int (*)(int, char *[])>(), arguments));
}

} // namespace

extern "C" {

// Gives `function` a frame of zeroed `words`, and has each of `probes` call `hook`.
void irlog_add_probes(LLVMValueRef handle, size_t words, const Probe *probes, size_t count, Hook hook) {
  Function &function = *unwrap<Function>(handle);
  if (function.hasFnAttribute(Attribute::Naked))
    return;
  Instruction *start = &function.getEntryBlock().front();
  IRBuilder<> builder(start);
  Value *frame = builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), words));
  builder.CreateMemSet(frame, builder.getInt8(0), words * 8, Align(8));
  auto pointerTo = [&](const void *address) {
    return builder.CreateIntToPtr(builder.getInt64(reinterpret_cast<uintptr_t>(address)), builder.getPtrTy());
  };
  Type *pointer = builder.getPtrTy(), *word = builder.getInt64Ty();
  auto *signature = FunctionType::get(builder.getVoidTy(), {pointer, pointer, word, word, word}, false);
  // All the places are found first, so that probes at one place stay in their order.
  std::vector<std::optional<BasicBlock::iterator>> places;
  for (const Probe &probe : ArrayRef(probes, count))
    places.push_back(placeOf(probe, start));
  for (auto [probe, place] : zip(ArrayRef(probes, count), places)) {
    if (!place)
      continue;
    builder.SetInsertPoint(*place);
    auto *inst = probe.isBefore ? nullptr : dyn_cast<Instruction>(unwrap(probe.at));
    auto [memory, size] = inst ? memoryOf(inst, builder) : std::pair<Value *, Value *>();
    // In another space, such as that of a segment register, the number is no address.
    bool isPlain = memory && memory->getType()->getPointerAddressSpace() == 0;
    builder.CreateCall(signature, pointerTo(reinterpret_cast<const void *>(hook)),
                       {pointerTo(probe.site), frame,
                        isPlain ? builder.CreatePtrToInt(memory, word) : builder.getInt64(0),
                        isPlain ? size : builder.getInt64(0), resultOf(probe, builder)});
  }
}

// Takes the modules, calls `started` once they are compiled, and exits as the program does. If it cannot, it gives the
// reason to `failed`, and returns.
void irlog_execute(const Launch *launch, void *state, void (*started)(void *), void (*failed)(void *, const char *)) {
  static std::string messages;
  std::string last = toString(execute(*launch, messages, started, state));
  failed(state, (messages.empty() ? last : messages).c_str());
}

// Whether code for `triple` runs on this machine.
bool irlog_is_host(const char *triple) {
  Triple given(Triple::normalize(triple)), host(sys::getProcessTriple());
  return given.getArch() == host.getArch() && (given.getOS() == host.getOS() || given.getOS() == Triple::UnknownOS);
}

const char *irlog_host_triple() {
  static std::string triple = sys::getProcessTriple();
  return triple.c_str();
}
}
