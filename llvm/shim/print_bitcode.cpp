// A program that prints the bitcode on standard input as text, with the libLLVM that its argument names.
// `src/version/next_library.rs` runs it. The exit status is 2 if the library does not load, and 1 for invalid bitcode.

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

namespace {

[[noreturn]] void fail(int status, const char *message) {
  fputs(message, stderr);
  _exit(status);
}

// Calls a function of LLVM's C API. The headers of that release need not be installed.
template <class Result, class... Arguments> Result call(void *library, const char *name, Arguments... arguments) {
  void *function = dlsym(library, name);
  if (!function)
    fail(2, dlerror());
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

} // namespace

int main(int, char **arguments) {
  void *library = dlopen(arguments[1], RTLD_LAZY);
  if (!library)
    fail(2, dlerror());
  void *context = call<void *>(library, "LLVMContextCreate"), *buffer = nullptr, *module = nullptr;
  char *message = nullptr;
  if (call<int>(library, "LLVMCreateMemoryBufferWithSTDIN", &buffer, &message) ||
      call<int>(library, "LLVMParseIRInContext2", context, buffer, &module, &message) ||
      call<int>(library, "LLVMPrintModuleToFile", module, "-", &message))
    fail(1, message);
  // Destroying the module and the library's globals would only take time.
  _exit(0);
}
