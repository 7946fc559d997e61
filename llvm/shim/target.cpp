// Classifies a target triple. `src/target.rs` is its caller.

#include "llvm/TargetParser/Triple.h"

using namespace llvm;

// In each field, 0 means that the triple does not say.
struct TripleClass {
  // The family of a GPU, as one architecture of it.
  unsigned gpu;
  unsigned architecture;
  unsigned objectFormat;
};

extern "C" TripleClass irlog_classify_triple(const char *text, size_t length) {
  Triple triple(Triple::normalize(StringRef(text, length)));
  if (triple.isGPU() || triple.isSPIR() || triple.isDXIL()) {
    auto family = triple.isAMDGPU()         ? Triple::amdgcn
                  : triple.isNVPTX()        ? Triple::nvptx
                  : triple.isSPIROrSPIRV()  ? Triple::spirv
                                            : triple.getArch();
    // A vendor's device library may name another architecture of the family than the kernels that call it.
    return {family, 0, 0};
  }
  // ARM and Thumb code call each other.
  auto architecture = !triple.isThumb() ? triple.getArch() : triple.isLittleEndian() ? Triple::arm : Triple::armeb;
  // With no operating system, the object format is only LLVM's default.
  return {0, architecture, triple.isOSUnknown() ? Triple::UnknownObjectFormat : triple.getObjectFormat()};
}
