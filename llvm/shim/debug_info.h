// What debug info says about a body. Extraction and the digest both read it through these.
#pragma once

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Instructions.h"

// Calls `visit` with each local that a record before `inst` names as a source variable, or as its slot.
template <class Visit> void visitVariables(const llvm::Instruction &inst, Visit visit) {
  for (llvm::DbgVariableRecord &record : llvm::filterDbgVars(inst.getDbgRecordRange())) {
    auto named = [&](llvm::Value *value) {
      if (llvm::isa_and_nonnull<llvm::Instruction, llvm::Argument>(value) && !record.getVariable()->getName().empty())
        visit(value, record.getVariable()->getName());
    };
    if (!record.hasArgList() && record.getExpression()->getNumElements() == 0)
      named(record.getVariableLocationOp(0));
    if (record.isDbgAssign() && llvm::isa_and_nonnull<llvm::AllocaInst>(record.getAddress()) &&
        !record.getExpression()->isFragment())
      named(record.getAddress());
  }
}

// Calls `visit` with the place of `inst` and its source function, and then with each call that was inlined.
template <class Visit> void visitFrames(const llvm::Instruction &inst, Visit visit) {
  for (const llvm::DILocation *at = inst.getDebugLoc().get(); at; at = at->getInlinedAt())
    visit(*at, at->getScope()->getSubprogram()->getName());
}
