// Runs LLVM on input that may be corrupt, and collects its messages.
#pragma once

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

#include <mutex>

// Where this thread reports during `runGuarded`.
inline thread_local llvm::raw_ostream *messages;
inline thread_local bool hasFailedAllocation;

// Turns a crash into a failed call for as long as any thread holds one.
class CrashGuard {
  static inline std::mutex mutex;
  static inline int holders = 0;

public:
  CrashGuard() {
    std::lock_guard<std::mutex> lock(mutex);
    if (holders++ == 0)
      llvm::CrashRecoveryContext::Enable();
  }
  ~CrashGuard() {
    std::lock_guard<std::mutex> lock(mutex);
    if (--holders == 0)
      llvm::CrashRecoveryContext::Disable();
  }
};

// Returns false, with a message about the file `name` in `report`, if LLVM crashed in `work`.
inline bool runGuarded(llvm::StringRef name, llvm::raw_ostream &report, llvm::function_ref<void()> work) {
  static std::once_flag initialised;
  std::call_once(initialised, [] {
    // Otherwise invalid IR with debug info aborts inside the parser. `verify` in `read.cpp` does the upgrade's work.
    const char *arguments[] = {"irlog", "-disable-auto-upgrade-debug-info"};
    llvm::cl::ParseCommandLineOptions(2, arguments);
    llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
      (messages ? *messages : llvm::errs()) << reason << "\n";
      llvm::sys::Process::Exit(1);
    });
    llvm::install_bad_alloc_error_handler([](void *, const char *, bool) {
      hasFailedAllocation = true;
      if (!messages)
        llvm::errs() << "error: LLVM is out of memory\n";
      llvm::sys::Process::Exit(1, /*NoCleanup=*/true);
    });
    llvm::install_out_of_memory_new_handler();
  });
  messages = &report;
  hasFailedAllocation = false;
  CrashGuard guard;
  bool isFinished = llvm::CrashRecoveryContext().RunSafely(work);
  messages = nullptr;
  if (!isFinished)
    report << name
           << (hasFailedAllocation ? ": LLVM ran out of memory while reading this file; it is too large, or corrupt\n"
                                   : ": LLVM crashed while reading this file; it is probably corrupt\n");
  return isFinished;
}
