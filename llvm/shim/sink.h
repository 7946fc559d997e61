// Passes text to Rust.
#pragma once

#include "llvm/Support/raw_ostream.h"

// Appends to a Rust `Vec<u8>`.
struct Sink {
  void *buffer;
  void (*append)(void *buffer, const char *bytes, size_t length);
};

class SinkStream : public llvm::raw_ostream {
  Sink sink;
  uint64_t written = 0;

  void write_impl(const char *bytes, size_t length) override {
    sink.append(sink.buffer, bytes, length);
    written += length;
  }
  uint64_t current_pos() const override { return written; }

public:
  explicit SinkStream(Sink sink) : raw_ostream(/*unbuffered=*/true), sink(sink) {}
};
