// Source variables and inlined calls. `src/debug_info.rs` declares these functions for Rust.

#include "debug_info.h"

#include "llvm-c/Core.h"

using namespace llvm;

namespace {

struct Text {
  const char *start;
  size_t length;

  Text(StringRef text) : start(text.data()), length(text.size()) {}
};

struct Frame {
  Text function, directory, file;
  uint32_t line, column;
};

} // namespace

extern "C" {

void irlog_variables(LLVMValueRef inst, void *state, void (*visit)(void *, LLVMValueRef, const Text *)) {
  visitVariables(*unwrap<Instruction>(inst), [&](Value *value, Text name) { visit(state, wrap(value), &name); });
}

void irlog_frames(LLVMValueRef inst, void *state, void (*visit)(void *, const Frame *)) {
  visitFrames(*unwrap<Instruction>(inst), [&](const DILocation &at, StringRef function) {
    Frame frame{function, at.getDirectory(), at.getFilename(), at.getLine(), at.getColumn()};
    visit(state, &frame);
  });
}
}
