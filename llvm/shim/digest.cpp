// Reduces a function's body to a hash and a list of the things outside it that it refers to. `src/digest.rs` declares
// this for Rust. It has to cover all that extraction reads of a body.

#include "debug_info.h"

#include "llvm-c/Core.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace {

// As in `src/digest.rs`.
enum Sort : uint32_t { IsConstant, IsType, IsNode, IsKind, IsLocal };
enum Part : uint32_t { Attachments = 1, Locations = 2, Names = 4, Variables = 8 };

// These bits hold alignments, orderings, predicates, calling conventions and most flags.
struct Bits : Value {
  static unsigned of(const Value &value) {
    return (value.*&Bits::getSubclassDataFromValue)() << 16 | value.getRawSubclassOptionalData() << 8 |
           value.getValueID();
  }
};

struct Digest {
  uint32_t parts;
  void *state;
  void (*outside)(void *state, Sort, const void *);
  std::vector<uint32_t> words;
  // Each thing is written as the number of those that were met before it.
  DenseMap<const void *, uint32_t> met;

  void number(uint64_t value) { words.insert(words.end(), {uint32_t(value), uint32_t(value >> 32)}); }
  void text(StringRef value) { number(xxh3_64bits(value)); }

  void thing(Sort sort, const void *address) {
    auto [entry, isNew] = met.try_emplace(address, met.size());
    words.push_back(entry->second << 3 | sort);
    if (isNew && sort != IsLocal)
      outside(state, sort, address);
  }

  template <class Range> void list(const Range &range) {
    words.push_back(range.size());
    words.insert(words.end(), range.begin(), range.end());
  }

  void definition(const Value &value) {
    if (!value.use_empty() || (parts & Variables && value.isUsedByMetadata()) || isa<BasicBlock>(value))
      thing(IsLocal, &value);
    if (parts & Names)
      text(value.getName());
  }

  void attribute(Attribute attribute) {
    if (attribute.isEnumAttribute() || attribute.isIntAttribute() || attribute.isTypeAttribute())
      words.push_back(attribute.getKindAsEnum());
    else
      text(attribute.getAsString());
    if (attribute.isIntAttribute())
      number(attribute.getValueAsInt());
    if (attribute.isTypeAttribute())
      thing(IsType, attribute.getValueAsType());
  }

  void call(const CallBase &call) {
    thing(IsType, call.getFunctionType());
    words.push_back(call.getAttributes().getNumAttrSets());
    for (AttributeSet set : call.getAttributes()) {
      words.push_back(set.getNumAttributes());
      for (Attribute each : set)
        attribute(each);
    }
    words.push_back(call.getNumOperandBundles());
    for (auto &bundle : call.bundle_op_infos()) {
      text(bundle.Tag->getKey());
      words.insert(words.end(), {bundle.Begin, bundle.End});
    }
  }

  // What is not among the operands or the bits.
  void particulars(const Instruction &inst) {
    if (auto *gep = dyn_cast<GetElementPtrInst>(&inst))
      thing(IsType, gep->getSourceElementType());
    else if (auto *called = dyn_cast<CallBase>(&inst))
      call(*called);
    else if (auto *slot = dyn_cast<AllocaInst>(&inst))
      thing(IsType, slot->getAllocatedType());
    else if (auto *phi = dyn_cast<PHINode>(&inst))
      for (BasicBlock *pred : phi->blocks())
        thing(IsLocal, pred);
    else if (auto *choice = dyn_cast<SwitchInst>(&inst))
      for (auto each : choice->cases())
        thing(IsConstant, each.getCaseValue());
    else if (auto *extraction = dyn_cast<ExtractValueInst>(&inst))
      list(extraction->getIndices());
    else if (auto *insertion = dyn_cast<InsertValueInst>(&inst))
      list(insertion->getIndices());
    else if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&inst))
      list(shuffle->getShuffleMask());
    else if (auto scope = getAtomicSyncScopeID(&inst))
      text(inst.getContext().getSyncScopeName(*scope).value_or(""));
  }

  void instruction(const Instruction &inst) {
    words.insert(words.end(), {Bits::of(inst), inst.getNumOperands() << 1 | inst.use_empty()});
    definition(inst);
    for (const Value *operand : inst.operands())
      thing(isa<Instruction, Argument, BasicBlock>(operand) ? IsLocal : IsConstant, operand);
    thing(IsType, inst.getType());
    particulars(inst);
    if (parts & Attachments) {
      SmallVector<std::pair<unsigned, MDNode *>, 4> all;
      inst.getAllMetadataOtherThanDebugLoc(all);
      words.push_back(all.size());
      for (auto [kind, node] : all) {
        thing(IsKind, reinterpret_cast<void *>(uintptr_t(kind)));
        thing(IsNode, node);
      }
    }
    if (parts & Locations)
      visitFrames(inst, [&](const DILocation &at, StringRef function) {
        words.insert(words.end(), {~0u, at.getLine(), at.getColumn()});
        text(at.getFilename());
        text(function);
      });
    if (parts & Variables)
      visitVariables(inst, [&](const Value *value, StringRef name) {
        thing(IsLocal, value);
        text(name);
      });
  }
};

} // namespace

// Calls `outside` once with each constant, type, node and kind of attachment, in the order in which they are met.
extern "C" void irlog_digest(LLVMValueRef function, uint32_t parts, void *state,
                             void (*outside)(void *, Sort, const void *), uint64_t hash[2]) {
  Digest digest{parts, state, outside};
  digest.met.reserve(256);
  for (Argument &argument : unwrap<Function>(function)->args()) {
    digest.words.push_back(Bits::of(argument) << 1 | argument.use_empty());
    digest.definition(argument);
    digest.thing(IsType, argument.getType());
  }
  for (BasicBlock &block : *unwrap<Function>(function)) {
    digest.words.insert(digest.words.end(), {block.getValueID(), block.hasAddressTaken()});
    digest.definition(block);
    for (Instruction &inst : block)
      digest.instruction(inst);
  }
  XXH128_hash_t result =
      xxh3_128bits({reinterpret_cast<const uint8_t *>(digest.words.data()), 4 * digest.words.size()});
  hash[0] = result.low64;
  hash[1] = result.high64;
}
