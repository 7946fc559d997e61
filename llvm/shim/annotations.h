// Sets metadata and attributes that are given as IR text. Each function gives a complaint, or "".
#pragma once

#include "llvm/ADT/FloatingPointMode.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/ConstantRangeList.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

// `subject` is a function or an instruction.
inline std::string setMetadata(Value *subject, StringRef name, StringRef text) {
  SMDiagnostic fault;
  auto parsed = parseAssemblyString(("!node = !{!0}\n!0 = " + text).str(), fault, subject->getContext());
  if (!parsed)
    return fault.getMessage().str();
  unsigned kind = subject->getContext().getMDKindID(name);
  if (kind == LLVMContext::MD_dbg || kind == LLVMContext::MD_DIAssignID || !parsed->global_values().empty())
    return "it takes neither debug info nor globals";
  MDNode *node = parsed->getNamedMetadata("node")->getOperand(0);
  if (auto *function = dyn_cast<Function>(subject))
    function->setMetadata(kind, node);
  else if (auto *inst = dyn_cast<Instruction>(subject))
    inst->setMetadata(kind, node);
  else
    return "it applies only to an instruction or a function";
  return "";
}

// The attribute that promises what both `existing` and `added` do. They are of one kind. One that is no promise is replaced.
inline Attribute conjoinAttributes(LLVMContext &context, Attribute existing, Attribute added) {
  switch (added.getKindAsEnum()) {
  case Attribute::Memory:
    return Attribute::getWithMemoryEffects(context, existing.getMemoryEffects() & added.getMemoryEffects());
  case Attribute::Captures:
    return Attribute::getWithCaptureInfo(context, existing.getCaptureInfo() & added.getCaptureInfo());
  case Attribute::NoFPClass:
    return Attribute::getWithNoFPClass(context, existing.getNoFPClass() | added.getNoFPClass());
  case Attribute::Alignment:
  case Attribute::Dereferenceable:
  case Attribute::DereferenceableOrNull:
    return existing.getValueAsInt() > added.getValueAsInt() ? existing : added;
  case Attribute::Initializes:
    return Attribute::get(context, Attribute::Initializes,
                          ConstantRangeList(existing.getInitializes())
                              .unionWith(ConstantRangeList(added.getInitializes()))
                              .rangesRef());
  case Attribute::Range:
    // The verifier rejects `added` if its width is wrong.
    return existing.getRange().getBitWidth() == added.getRange().getBitWidth()
               ? Attribute::get(context, Attribute::Range, existing.getRange().intersectWith(added.getRange()))
               : added;
  default:
    return added;
  }
}

// `existing` with `added`, such that no promise of either is lost.
inline AttrBuilder mergeAttributes(LLVMContext &context, AttributeSet existing, AttributeSet added) {
  AttrBuilder merged(context, existing);
  for (Attribute attribute : added) {
    bool isRepeated = !attribute.isStringAttribute() && existing.hasAttribute(attribute.getKindAsEnum());
    merged.addAttribute(isRepeated
                            ? conjoinAttributes(context, existing.getAttribute(attribute.getKindAsEnum()), attribute)
                            : attribute);
  }
  // The verifier allows only one of these three, and any two of them imply `readnone`.
  if (merged.contains(Attribute::ReadNone) ||
      (merged.contains(Attribute::ReadOnly) && merged.contains(Attribute::WriteOnly)))
    merged.removeAttribute(Attribute::ReadOnly).removeAttribute(Attribute::WriteOnly).addAttribute(Attribute::ReadNone);
  return merged;
}

// Position -1 is the result, and -2 the function. To remove an attribute, `text` is its name.
inline std::string changeAttributes(Value *subject, int64_t position, StringRef text, bool removes) {
  auto *function = dyn_cast<Function>(subject);
  auto *call = dyn_cast<CallBase>(subject);
  if (!function && !call)
    return "it applies only to a function or a call";
  if (position < -2 || position >= int64_t(call ? call->arg_size() : function->arg_size()))
    return "there is no such parameter";
  LLVMContext &context = subject->getContext();
  AttributeList list = call ? call->getAttributes() : function->getAttributes();
  bool isOfFunction = position == -2;
  unsigned index = isOfFunction ? AttributeList::FunctionIndex : position + 1;
  if (removes) {
    Attribute::AttrKind kind = Attribute::getAttrKindFromName(text);
    list = kind ? list.removeAttributeAtIndex(context, index, kind) : list.removeAttributeAtIndex(context, index, text);
  } else {
    SMDiagnostic fault;
    std::string declaration =
        isOfFunction ? ("declare void @f() " + text).str() : ("declare void @f(ptr " + text + ")").str();
    auto parsed = parseAssemblyString(declaration, fault, context);
    if (!parsed)
      return fault.getMessage().str();
    AttributeList given = parsed->getFunction("f")->getAttributes();
    AttrBuilder merged =
        mergeAttributes(context, list.getAttributes(index), isOfFunction ? given.getFnAttrs() : given.getParamAttrs(0));
    list = list.removeAttributesAtIndex(context, index).addAttributesAtIndex(context, index, merged);
  }
  call ? call->setAttributes(list) : function->setAttributes(list);
  return "";
}
