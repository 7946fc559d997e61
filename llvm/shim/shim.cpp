// What LLVM's C API lacks. `src/shim.rs` declares these functions for Rust.

#include "sink.h"

#include "llvm-c/Core.h"
#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/FormattedStream.h"

using namespace llvm;

namespace {

bool hasNumberedStruct(Type *type) {
  auto *record = dyn_cast<StructType>(type);
  return record && !record->isLiteral() ? !record->hasName() : any_of(type->subtypes(), hasNumberedStruct);
}

// Without its module, LLVM would print a struct such as `%0` as its address. Its number would not last either.
void printType(Type *type, raw_ostream &out) {
  auto list = [&](ArrayRef<Type *> types) { interleaveComma(types, out, [&](Type *each) { printType(each, out); }); };
  auto *record = dyn_cast<StructType>(type);
  auto *signature = dyn_cast<FunctionType>(type);
  if (!hasNumberedStruct(type)) {
    type->print(out, /*IsForDebug=*/false, /*NoDetails=*/true);
  } else if (signature) {
    list(signature->getReturnType());
    out << " (";
    list(signature->params());
    out << (!signature->isVarArg() ? ")" : signature->getNumParams() ? ", ...)" : "...)");
  } else if (type->isArrayTy()) {
    out << "[" << type->getArrayNumElements() << " x ";
    list(type->subtypes());
    out << "]";
  } else if (record && record->isOpaque()) {
    out << "type opaque";
  } else {
    bool isPacked = record && record->isPacked();
    out << (record && record->isLiteral() ? "" : "type ") << (isPacked ? "<{ " : "{ ");
    list(type->subtypes());
    out << (isPacked ? " }>" : " }");
  }
}

struct Annotator : AssemblyAnnotationWriter {
  void *state;
  void (*annotate)(void *state, LLVMValueRef value, Sink out);

  void emit(const Value *value, raw_ostream &out) {
    auto append = [](void *stream, const char *bytes, size_t length) {
      static_cast<raw_ostream *>(stream)->write(bytes, length);
    };
    annotate(state, wrap(value), Sink{&out, append});
  }
  void emitBasicBlockStartAnnot(const BasicBlock *block, formatted_raw_ostream &out) override { emit(block, out); }
  void emitInstructionAnnot(const Instruction *inst, formatted_raw_ostream &out) override { emit(inst, out); }
};

} // namespace

extern "C" {

ModuleSlotTracker *irlog_slots_new(LLVMModuleRef module) { return new ModuleSlotTracker(unwrap(module)); }

void irlog_slots_free(ModuleSlotTracker *slots) { delete slots; }

void irlog_print_operand(LLVMValueRef value, bool withType, ModuleSlotTracker *slots, Sink out) {
  SinkStream stream(out);
  unwrap(value)->printAsOperand(stream, withType, *slots);
}

void irlog_print_instruction(LLVMValueRef inst, ModuleSlotTracker *slots, Sink out) {
  SinkStream stream(out);
  slots ? unwrap(inst)->print(stream, *slots) : unwrap(inst)->print(stream);
}

void irlog_print_type(LLVMTypeRef type, Sink out) {
  SinkStream stream(out);
  printType(unwrap(type), stream);
}

// `annotate` is called at the start of each block and before each instruction.
void irlog_print_function(LLVMValueRef function, void *state, void (*annotate)(void *, LLVMValueRef, Sink), Sink out) {
  SinkStream stream(out);
  Annotator annotator;
  annotator.state = state;
  annotator.annotate = annotate;
  unwrap<Function>(function)->print(stream, &annotator);
}

// The bits are in the order of `FLAGS` in `src/value.rs`.
uint32_t irlog_flags(LLVMValueRef handle) {
  const Value *value = unwrap(handle);
  auto *wrapping = dyn_cast<OverflowingBinaryOperator>(value);
  auto *truncation = dyn_cast<TruncInst>(value);
  auto *exact = dyn_cast<PossiblyExactOperator>(value);
  auto *disjoint = dyn_cast<PossiblyDisjointInst>(value);
  auto *extension = dyn_cast<PossiblyNonNegInst>(value);
  auto *gep = dyn_cast<GEPOperator>(value);
  auto *compare = dyn_cast<ICmpInst>(value);
  auto *inst = dyn_cast<Instruction>(value);
  auto *exchange = dyn_cast<AtomicCmpXchgInst>(value);
  auto *call = dyn_cast<CallInst>(value);
  auto *pad = dyn_cast<LandingPadInst>(value);
  auto *global = dyn_cast<GlobalValue>(value);
  auto *variable = dyn_cast<GlobalVariable>(value);
  FastMathFlags math = isa<FPMathOperator>(value) ? cast<FPMathOperator>(value)->getFastMathFlags() : FastMathFlags();
  const bool flags[] = {
      (wrapping && wrapping->hasNoSignedWrap()) || (truncation && truncation->hasNoSignedWrap()),
      (wrapping && wrapping->hasNoUnsignedWrap()) || (truncation && truncation->hasNoUnsignedWrap()) ||
          (gep && gep->hasNoUnsignedWrap()),
      exact && exact->isExact(),
      disjoint && disjoint->isDisjoint(),
      extension && extension->hasNonNeg(),
      gep && gep->isInBounds(),
      gep && gep->hasNoUnsignedSignedWrap(),
      compare && compare->hasSameSign(),
      inst && inst->isVolatile(),
      exchange && exchange->isWeak(),
      call && call->isTailCall(),
      call && call->isMustTailCall(),
      call && call->isNoTailCall(),
      pad && pad->isCleanup(),
      math.noNaNs(),
      math.noInfs(),
      math.noSignedZeros(),
      math.allowReciprocal(),
      math.allowContract(),
      math.approxFunc(),
      math.allowReassoc(),
      variable && variable->isConstant(),
      variable && variable->isExternallyInitialized(),
      global && global->isThreadLocal(),
      global && global->isDSOLocal(),
      global && global->hasGlobalUnnamedAddr(),
      global && global->isInterposable(),
      global && global->hasExactDefinition(),
      isa<Function>(value) && global->getParent()->getModuleFlag("eh-asynch"),
  };
  uint32_t bits = 0;
#pragma GCC unroll 32
  for (unsigned at = 0; at < std::size(flags); at++)
    bits |= uint32_t(flags[at]) << at;
  return bits;
}

const char *irlog_opcode_name(LLVMValueRef value) {
  return Instruction::getOpcodeName(Operator::getOpcode(unwrap(value)));
}

const char *irlog_intrinsic_name(unsigned id, size_t *length) {
  StringRef name = Intrinsic::getBaseName(id);
  *length = name.size();
  return name.data();
}

// The predicate of a comparison, or the operation of an atomicrmw.
void irlog_operation(LLVMValueRef value, Sink out) {
  if (auto *compare = dyn_cast<CmpInst>(unwrap(value)))
    SinkStream(out) << CmpInst::getPredicateName(compare->getPredicate());
  if (auto *update = dyn_cast<AtomicRMWInst>(unwrap(value)))
    SinkStream(out) << AtomicRMWInst::getOperationName(update->getOperation());
}

void irlog_sync_scope(LLVMValueRef inst, Sink out) {
  if (auto id = getAtomicSyncScopeID(unwrap<Instruction>(inst)))
    SinkStream(out) << unwrap(inst)->getContext().getSyncScopeName(*id).value_or("");
}

// Fails when the value does not fit 64 bits.
bool irlog_integer(LLVMValueRef value, bool isSigned, uint64_t *result) {
  auto *integer = dyn_cast<ConstantInt>(unwrap(value));
  if (!integer || !integer->getType()->isIntegerTy())
    return false;
  const APInt &bits = integer->getValue();
  if (isSigned ? !bits.isSignedIntN(64) : !bits.isIntN(64))
    return false;
  *result = isSigned ? bits.getSExtValue() : bits.getZExtValue();
  return true;
}

const char *irlog_constant_bytes(LLVMValueRef value, size_t *length) {
  auto *data = dyn_cast<ConstantDataSequential>(unwrap(value));
  StringRef bytes = data ? data->getRawDataValues() : "";
  *length = bytes.size();
  return bytes.data();
}

// `sizes` gets the store size, the allocation size and the alignment. Returns whether they are multiples of vscale.
bool irlog_type_sizes(LLVMModuleRef module, LLVMTypeRef type, uint64_t sizes[3]) {
  const DataLayout &layout = unwrap(module)->getDataLayout();
  sizes[0] = layout.getTypeStoreSize(unwrap(type)).getKnownMinValue();
  sizes[1] = layout.getTypeAllocSize(unwrap(type)).getKnownMinValue();
  sizes[2] = layout.getABITypeAlign(unwrap(type)).value();
  return layout.getTypeStoreSize(unwrap(type)).isScalable();
}

uint64_t irlog_field_offset(LLVMModuleRef module, LLVMTypeRef type, unsigned field) {
  return unwrap(module)
      ->getDataLayout()
      .getStructLayout(unwrap<StructType>(type))
      ->getElementOffset(field)
      .getKnownMinValue();
}

unsigned irlog_alloca_space(LLVMModuleRef module) { return unwrap(module)->getDataLayout().getAllocaAddrSpace(); }

// Null if `global` is in no comdat.
const char *irlog_comdat_name(LLVMValueRef global, size_t *length) {
  const Comdat *comdat = unwrap<GlobalValue>(global)->getComdat();
  StringRef name = comdat ? comdat->getName() : StringRef();
  *length = name.size();
  return name.data();
}

bool irlog_has_address_taken(LLVMValueRef block) { return unwrap<BasicBlock>(block)->hasAddressTaken(); }

unsigned irlog_index_width(LLVMModuleRef module, unsigned space, bool *isIntegral) {
  *isIntegral = !unwrap(module)->getDataLayout().isNonIntegralAddressSpace(space);
  return unwrap(module)->getDataLayout().getIndexSizeInBits(space);
}

// `index` is as in `LLVMAttributeIndex`. The attributes stay where they are for as long as the context does.
const Attribute *irlog_attributes(LLVMValueRef value, unsigned index, size_t *count) {
  auto *call = dyn_cast<CallBase>(unwrap(value));
  AttributeSet set = (call ? call->getAttributes() : unwrap<Function>(value)->getAttributes()).getAttributes(index);
  *count = set.end() - set.begin();
  return set.begin();
}

const char *irlog_attribute_name(LLVMAttributeRef handle, size_t *length) {
  Attribute attribute = unwrap(handle);
  StringRef name = attribute.isStringAttribute() ? attribute.getKindAsString()
                                                 : Attribute::getNameFromAttrKind(attribute.getKindAsEnum());
  *length = name.size();
  return name.data();
}

// The half-open range at `position` of a `range` or `initializes` attribute, if it has one that fits 64 bits.
bool irlog_attribute_range(LLVMAttributeRef handle, size_t position, int64_t bounds[2]) {
  Attribute attribute = unwrap(handle);
  ArrayRef<ConstantRange> ranges;
  if (attribute.isConstantRangeAttribute())
    ranges = attribute.getValueAsConstantRange();
  if (attribute.isConstantRangeListAttribute())
    ranges = attribute.getValueAsConstantRangeList();
  if (position >= ranges.size() || ranges[position].getBitWidth() > 64)
    return false;
  bounds[0] = ranges[position].getLower().getSExtValue();
  bounds[1] = ranges[position].getUpper().getSExtValue();
  return true;
}

// Calls `visit` with each attachment but `!dbg`.
void irlog_metadata(LLVMValueRef value, void *state, void (*visit)(void *, unsigned kind, LLVMMetadataRef)) {
  SmallVector<std::pair<unsigned, MDNode *>, 4> all;
  if (auto *inst = dyn_cast<Instruction>(unwrap(value)))
    inst->getAllMetadataOtherThanDebugLoc(all);
  if (auto *global = dyn_cast<GlobalObject>(unwrap(value)))
    global->getAllMetadata(all);
  for (auto [kind, node] : all)
    if (kind != LLVMContext::MD_dbg)
      visit(state, kind, wrap(node));
}

bool irlog_is_distinct(LLVMMetadataRef node) { return unwrap<MDNode>(node)->isDistinct(); }

// Of the block of a `blockaddress`: how many before it in its function have their address taken.
unsigned irlog_block_address_rank(LLVMValueRef value) {
  BasicBlock *block = unwrap<BlockAddress>(value)->getBasicBlock();
  return std::count_if(block->getParent()->begin(), block->getIterator(),
                       [](BasicBlock &it) { return it.hasAddressTaken(); });
}

void irlog_metadata_kind(LLVMModuleRef module, unsigned kind, Sink out) {
  SmallVector<StringRef, 64> names;
  unwrap(module)->getMDKindNames(names);
  SinkStream(out) << (kind < names.size() ? names[kind] : "");
}
}
