// Turns a function into a stub that calls its old body, and stores what that returns instead of storing it.
#pragma once

#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

// The stores of one type to one argument, in the order of the function.
using Output = SmallVector<StoreInst *, 2>;

// What described the old result, or the stores that have gone.
inline AttributeList bodyAttributes(Function &function, ArrayRef<Output> outputs) {
  LLVMContext &context = function.getContext();
  AttributeList attributes = function.getAttributes().removeAttributesAtIndex(context, AttributeList::ReturnIndex);
  for (auto kind : {Attribute::AllocSize, Attribute::AllocKind})
    attributes = attributes.removeFnAttribute(context, kind);
  for (Argument &argument : function.args()) {
    unsigned index = argument.getArgNo();
    attributes = attributes.removeParamAttribute(context, index, Attribute::Returned);
    // A pointer that was captured by a store is now captured by the result.
    CaptureInfo captures = attributes.getParamAttrs(index).getCaptureInfo();
    if ((captures.getOtherComponents() | captures.getRetComponents()) != captures.getRetComponents())
      attributes = attributes.removeParamAttribute(context, index, Attribute::Captures);
  }
  for (const Output &stores : outputs)
    attributes = attributes.removeParamAttribute(context, cast<Argument>(stores[0]->getPointerOperand())->getArgNo(),
                                                 Attribute::Initializes);
  return attributes;
}

// Each return gives its own value, if any, and then the last one of each output. The old returns go to `spent`.
inline void returnOutputs(Function &body, ArrayRef<Output> outputs, std::vector<Instruction *> &spent) {
  std::vector<SSAUpdater> lastStored(outputs.size());
  for (auto [stores, last] : zip(outputs, lastStored)) {
    last.Initialize(stores[0]->getValueOperand()->getType(), "");
    for (StoreInst *store : stores)
      last.AddAvailableValue(store->getParent(), store->getValueOperand());
  }
  for (BasicBlock &block : body) {
    auto *old = dyn_cast<ReturnInst>(block.getTerminator());
    if (!old)
      continue;
    SmallVector<Value *> fields(old->operands());
    for (SSAUpdater &last : lastStored)
      fields.push_back(last.GetValueAtEndOfBlock(&block));
    IRBuilder<>(old).CreateAggregateRet(fields.data(), fields.size());
    spent.push_back(old);
  }
}

// Gives the new function. The stub stores the outputs in their order. The old stores go to `spent`.
inline Function *splitOffBody(Function &stub, ArrayRef<Output> outputs, std::vector<Instruction *> &spent) {
  LLVMContext &context = stub.getContext();
  bool hasResult = !stub.getReturnType()->isVoidTy();
  SmallVector<Type *> fields(hasResult, stub.getReturnType());
  for (const Output &stores : outputs)
    fields.push_back(stores[0]->getValueOperand()->getType());
  auto *type =
      FunctionType::get(StructType::create(context, fields, stub.getName()), stub.getFunctionType()->params(), false);
  // The body is in no comdat: once the stub is inlined, code outside the stub's comdat refers to it.
  auto *body = Function::Create(type, GlobalValue::PrivateLinkage, stub.getAddressSpace(), stub.getName() + ".body");
  stub.getParent()->getFunctionList().insert(stub.getIterator(), body);
  body->setAttributes(bodyAttributes(stub, outputs));
  body->setCallingConv(stub.getCallingConv());
  body->setSection(stub.getSection());
  if (stub.hasGC())
    body->setGC(stub.getGC());
  if (stub.hasPersonalityFn())
    body->setPersonalityFn(stub.getPersonalityFn());
  body->setSubprogram(stub.getSubprogram());
  stub.setSubprogram(nullptr);
  body->splice(body->end(), &stub);
  returnOutputs(*body, outputs, spent);

  SmallVector<Value *> targets, arguments;
  for (const Output &stores : outputs) {
    targets.push_back(stores[0]->getPointerOperand());
    for (StoreInst *store : stores) {
      store->setOperand(1, PoisonValue::get(targets.back()->getType()));
      spent.push_back(store);
    }
  }
  for (auto [outer, inner] : zip(stub.args(), body->args())) {
    outer.replaceAllUsesWith(&inner);
    inner.setName(outer.getName());
    bool isDropped = inner.use_empty() && is_contained(targets, &outer);
    if (isDropped)
      body->removeParamAttrs(inner.getArgNo(), AttributeFuncs::getUBImplyingAttributes());
    arguments.push_back(isDropped ? static_cast<Value *>(PoisonValue::get(outer.getType())) : &outer);
  }
  IRBuilder<> builder(BasicBlock::Create(context, "", &stub));
  CallInst *call = builder.CreateCall(body, arguments);
  call->setCallingConv(body->getCallingConv());
  call->setAttributes(body->getAttributes().removeFnAttributes(context));
  if (body->hasFnAttribute(Attribute::StrictFP))
    call->addFnAttr(Attribute::StrictFP);
  for (auto [field, stores, target] : enumerate(outputs, targets)) {
    StoreInst *made =
        builder.CreateAlignedStore(builder.CreateExtractValue(call, hasResult + field), target, stores[0]->getAlign());
    made->copyMetadata(*stores[0], {LLVMContext::MD_tbaa, LLVMContext::MD_nontemporal});
    // It stands for them all, so it says only what each of them does.
    for (StoreInst *store : stores) {
      made->setAlignment(std::min(made->getAlign(), store->getAlign()));
      for (unsigned kind : {LLVMContext::MD_tbaa, LLVMContext::MD_nontemporal})
        if (made->getMetadata(kind) != store->getMetadata(kind))
          made->setMetadata(kind, nullptr);
    }
  }
  hasResult ? builder.CreateRet(builder.CreateExtractValue(call, 0)) : builder.CreateRetVoid();
  return body;
}
