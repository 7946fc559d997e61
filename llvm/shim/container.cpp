// Finds the modules in archives, objects and bitcode files, and links modules. `src/container.rs` is its caller.

#include "guard.h"
#include "sink.h"

#include "llvm-c/Core.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace {

// Gets the name of a file or member, and one of its modules; or no bytes if it has none.
using VisitModule = function_ref<void(StringRef name, StringRef bitcode)>;

// A linker concatenates the bitcode files in a section, and LLVM's reader takes one. A file is its magic number and then
// blocks, each with a header word whose low bits are 1, and a word for its length.
size_t getFirstFileLength(StringRef bytes) {
  if (!bytes.starts_with("BC"))
    return bytes.size();
  uint64_t length = 4;
  while (length + 8 <= bytes.size() && (bytes[length] & 3) == bitc::ENTER_SUBBLOCK)
    length += 8 + 4 * uint64_t(support::endian::read32le(bytes.data() + length + 4));
  // If something else follows, LLVM's reader decides whether that is an error.
  StringRef rest = bytes.substr(length).ltrim('\0');
  return length <= bytes.size() && (rest.empty() || rest.starts_with("BC")) ? length : bytes.size();
}

// Each module becomes a bitcode file of its own. No module is parsed, so this works for newer bitcode too.
Error visitBitcode(StringRef name, StringRef bytes, VisitModule visit) {
  while (!bytes.empty()) {
    StringRef file = bytes.take_front(getFirstFileLength(bytes));
    bytes = bytes.drop_front(file.size()).ltrim('\0');
    auto modules = getBitcodeModuleList(MemoryBufferRef(file, name));
    if (!modules)
      return modules.takeError();
    if (modules->size() < 2) {
      visit(name, file);
      continue;
    }
    for (BitcodeModule &module : *modules) {
      SmallVector<char, 0> single;
      BitcodeWriter writer(single);
      single.append(module.getBuffer().begin(), module.getBuffer().end());
      writer.copyStrtab(module.getStrtab());
      visit(name, StringRef(single.data(), single.size()));
    }
  }
  return Error::success();
}

// Fat LTO objects have `.llvm.lto`. `-fembed-bitcode` and rustc write `.llvmbc`, which is `__bitcode` in Mach-O.
Expected<StringRef> findEmbeddedBitcode(const object::ObjectFile &object) {
  for (StringRef expected : {".llvm.lto", ".llvmbc", "__bitcode"})
    for (const object::SectionRef &section : object.sections()) {
      auto name = section.getName();
      if (!name)
        return name.takeError();
      // `-fembed-bitcode=marker` leaves a section of at most one byte.
      if (*name == expected && section.getSize() > 1)
        return section.getContents();
    }
  return "";
}

Error visitFile(StringRef name, StringRef bytes, VisitModule visit) {
  file_magic magic = identify_magic(bytes);
  if (magic == file_magic::bitcode)
    return visitBitcode(name, bytes, visit);
  StringRef bitcode;
  if (object::SymbolicFile::isSymbolicFile(magic, nullptr)) {
    auto object = object::ObjectFile::createObjectFile(MemoryBufferRef(bytes, name));
    if (!object)
      return object.takeError();
    if (Error error = findEmbeddedBitcode(**object).moveInto(bitcode))
      return error;
  }
  if (bitcode.empty())
    visit(name, "");
  return visitBitcode(name, bitcode, visit);
}

// The member of a thin archive is a file of its own, and is named by its path.
Error visitMember(const object::Archive::Child &member, VisitModule visit) {
  const object::Archive &archive = *member.getParent();
  auto name = member.getName();
  if (!name)
    return name.takeError();
  std::string fullName = (archive.getFileName() + "(" + *name + ")").str();
  if (Error error = archive.isThin() ? member.getFullName().moveInto(fullName) : Error::success())
    return error;
  auto bytes = member.getBuffer();
  Error error = bytes ? visitFile(fullName, *bytes, visit) : bytes.takeError();
  return error ? createFileError(*name, std::move(error)) : Error::success();
}

Error visitArchive(MemoryBufferRef input, VisitModule visit) {
  auto archive = object::Archive::create(input);
  if (!archive)
    return archive.takeError();
  Error iterationError = Error::success();
  for (const object::Archive::Child &member : (*archive)->children(iterationError))
    if (Error error = visitMember(member, visit))
      return joinErrors(std::move(error), std::move(iterationError));
  return iterationError;
}

// Runs `work` on the file `name`, and writes to `report` only if that fails.
void runReporting(StringRef name, Sink report, function_ref<Error()> work) {
  SinkStream stream(report);
  runGuarded(name, stream, [&] {
    if (Error error = work())
      stream << name << ": " << toString(std::move(error));
  });
}

} // namespace

extern "C" {

// Whether the bytes are bitcode, an archive or an object, rather than text.
bool irlog_is_container(const char *bytes, size_t length) {
  file_magic magic = identify_magic(StringRef(bytes, length));
  return magic == file_magic::bitcode || magic == file_magic::archive ||
         object::SymbolicFile::isSymbolicFile(magic, nullptr);
}

// `path` is where the bytes were read from, which a thin archive's members are relative to.
void irlog_visit_modules(const char *bytes, size_t length, const char *path, void *state,
                         void (*visit)(void *, const char *, size_t, const char *, size_t), Sink error) {
  StringRef contents(bytes, length);
  auto forward = [&](StringRef name, StringRef bitcode) {
    visit(state, name.data(), name.size(), bitcode.data(), bitcode.size());
  };
  runReporting(path, error, [&] {
    return identify_magic(contents) == file_magic::archive ? visitArchive(MemoryBufferRef(contents, path), forward)
                                                           : visitFile(path, contents, forward);
  });
}

// Writes nothing if the bitcode is invalid.
void irlog_bitcode_producer(const char *bytes, size_t length, Sink producer) {
  runGuarded("", nulls(), [&] {
    MemoryBufferRef input(StringRef(bytes, length), "");
    SinkStream(producer) << expectedToOptional(getBitcodeProducerString(input)).value_or("");
  });
}

// Visits each word of the response file `@PATH`, and of those that it names in turn. If there is no such file, the one
// word is `argument`.
void irlog_expand_response_file(const char *argument, void *state, void (*visit)(void *, const char *), Sink error) {
  runReporting(argument, error, [&] {
    BumpPtrAllocator allocator;
    SmallVector<const char *> words{argument};
    Error result = cl::ExpansionContext(allocator, cl::TokenizeGNUCommandLine).expandResponseFiles(words);
    for (const char *word : words)
      visit(state, word);
    return result;
  });
}

// Links the bitcode of the module `name` into `destination`. The linker's messages go to `report`.
bool irlog_link(LLVMModuleRef destination, const char *bytes, size_t length, const char *name, Sink report) {
  bool isLinked = false;
  runReporting(name, report, [&] {
    auto source = parseBitcodeFile(MemoryBufferRef(StringRef(bytes, length), name), unwrap(destination)->getContext());
    isLinked = source && !Linker::linkModules(*unwrap(destination), std::move(*source));
    return source.takeError();
  });
  return isLinked;
}
}
