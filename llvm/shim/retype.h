// Moves pointers to other address spaces in place, and casts wherever a use then wants another space than it finds.
#pragma once

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

class Retyper {
  MapVector<Instruction *, unsigned> retyped;
  MapVector<Use *, unsigned> wanted;
  DenseMap<std::pair<Value *, Type *>, Value *> casts;
  SetVector<Instruction *> bypassed;

  static unsigned spaceOf(Value *pointer) { return pointer->getType()->getPointerAddressSpace(); }

  static Type *inSpace(Value *pointer, unsigned space) {
    return pointer->getType()->getWithNewType(PointerType::get(pointer->getContext(), space));
  }

  // Only a pointer that stays within its object is known not to wrap at another index width and base address.
  static GEPNoWrapFlags getPortableFlags(const GEPOperator &gep) {
    return gep.isInBounds() ? gep.getNoWrapFlags() : GEPNoWrapFlags::none();
  }

  // Null is cast like any other address: its bits differ between spaces.
  static Constant *convert(Constant *pointer, unsigned space) {
    if (auto *cast = dyn_cast<AddrSpaceCastOperator>(pointer); cast && cast->getSrcAddressSpace() == space)
      return llvm::cast<Constant>(cast->getPointerOperand());
    auto *gep = dyn_cast<GEPOperator>(pointer);
    if (!gep)
      return ConstantExpr::getAddrSpaceCast(pointer, inSpace(pointer, space));
    SmallVector<Value *> indices(gep->indices());
    return ConstantExpr::getGetElementPtr(gep->getSourceElementType(),
                                          convert(cast<Constant>(gep->getPointerOperand()), space), indices,
                                          getPortableFlags(*gep));
  }

  // Null if there is no place for the cast.
  Value *convert(Value *pointer, unsigned space) {
    if (auto *constant = dyn_cast<Constant>(pointer))
      return convert(constant, space);
    if (auto *cast = dyn_cast<AddrSpaceCastInst>(pointer); cast && spaceOf(cast->getOperand(0)) == space) {
      bypassed.insert(cast);
      return cast->getOperand(0);
    }
    Type *type = inSpace(pointer, space);
    Value *&cast = casts[{pointer, type}];
    if (cast)
      return cast;
    auto *inst = dyn_cast<Instruction>(pointer);
    std::optional<BasicBlock::iterator> place =
        inst ? inst->getInsertionPointAfterDef()
             : llvm::cast<Argument>(pointer)->getParent()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    if (!place)
      return nullptr;
    std::string name = pointer->hasName() ? (pointer->getName() + ".as" + Twine(space)).str() : "";
    auto *made = new AddrSpaceCastInst(pointer, type, name, *place);
    made->setDebugLoc(inst ? inst->getDebugLoc() : DebugLoc());
    return cast = made;
  }

  // An intrinsic is named after its types.
  static bool redeclare(CallBase &call) {
    Intrinsic::ID id = call.getIntrinsicID();
    if (id == Intrinsic::ptrmask) {
      Type *index = call.getDataLayout().getIndexType(call.getType());
      call.setArgOperand(1, IRBuilder<>(&call).CreateSExtOrTrunc(call.getArgOperand(1), index));
    }
    SmallVector<Type *> parameters, overloads;
    for (Use &argument : call.args()) {
      parameters.push_back(argument->getType());
      // In another space, 0 may be a real address.
      unsigned position = argument.getOperandNo();
      if (position < call.getFunctionType()->getNumParams() &&
          parameters.back() != call.getFunctionType()->getParamType(position))
        call.removeParamAttr(position, Attribute::NonNull);
    }
    auto *type = FunctionType::get(call.getType(), parameters, false);
    if (type == call.getFunctionType())
      return true;
    if (!id || !Intrinsic::getIntrinsicSignature(id, type, overloads))
      return false;
    call.removeRetAttr(Attribute::NonNull);
    call.setCalledFunction(Intrinsic::getOrInsertDeclaration(call.getModule(), id, overloads));
    return true;
  }

public:
  // Casts that no longer change anything, or that nothing uses any more.
  std::vector<Instruction *> spent;

  // Its pointer operands follow it, and its uses keep their type.
  void retype(Instruction *pointer, unsigned space) { retyped[pointer] = space; }

  void narrow(Use &use, unsigned space) { wanted[&use] = space; }

  // `use` is about to get a pointer that may be in another space.
  void keep(Use &use) { wanted.try_emplace(&use, spaceOf(use)); }

  // Gives an instruction that cannot take its new operands, or null.
  Instruction *apply() {
    for (auto [pointer, space] : retyped) {
      auto *call = dyn_cast<CallBase>(pointer);
      for (Use &operand : call ? call->args() : pointer->operands())
        if (operand->getType()->isPtrOrPtrVectorTy())
          wanted[&operand] = space;
    }
    // The order of a list of uses depends on how the module was read.
    SetVector<Function *> functions;
    for (auto [pointer, _] : retyped)
      functions.insert(pointer->getFunction());
    for (Function *function : functions)
      for (BasicBlock &block : *function)
        for (Instruction &user : block)
          for (Use &use : user.operands())
            if (retyped.contains(dyn_cast<Instruction>(use.get())))
              keep(use);
    for (auto [pointer, space] : retyped) {
      if (auto *gep = dyn_cast<GetElementPtrInst>(pointer); gep && spaceOf(gep) != space)
        gep->setNoWrapFlags(getPortableFlags(*cast<GEPOperator>(gep)));
      pointer->mutateType(inSpace(pointer, space));
    }
    SetVector<Instruction *> users;
    for (auto [use, space] : wanted) {
      users.insert(cast<Instruction>(use->getUser()));
      Value *converted = spaceOf(*use) == space ? use->get() : convert(use->get(), space);
      if (!converted)
        return users.back();
      use->set(converted);
    }
    for (Instruction *user : users) {
      if (auto *call = dyn_cast<CallBase>(user); call && call->getIntrinsicID() && !redeclare(*call))
        return user;
      if (isa<AddrSpaceCastInst>(user) && user->getType() == user->getOperand(0)->getType()) {
        user->replaceAllUsesWith(user->getOperand(0));
        bypassed.insert(user);
      }
    }
    copy_if(bypassed, std::back_inserter(spent), [](Instruction *cast) { return cast->use_empty(); });
    return nullptr;
  }
};
