// Parses text that refers to the values of an existing module. LLVM parses only whole modules, so the text is wrapped
// in a small one, with a stand-in for each value that it names.
#pragma once

#include "llvm/AsmParser/LLParser.h"
#include "llvm/AsmParser/SlotMapping.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Support/SourceMgr.h"

#include <map>

// `%name`, `@name`, `%5` or `@5`.
struct Reference {
  bool isGlobal;
  std::string name;
  std::optional<unsigned> number;

  // Numbered stand-ins would have to be declared in order, so they get names.
  std::string standIn() const { return number ? "irlog." + std::to_string(*number) : name; }
  bool operator<(const Reference &other) const {
    return std::tie(isGlobal, name, number) < std::tie(other.isGlobal, other.name, other.number);
  }
};

class Snippet {
  llvm::LLVMContext &context;
  std::string text;
  std::map<Reference, llvm::Value *> standIns;

  static std::string quoted(const std::string &name) {
    std::string out;
    llvm::raw_string_ostream stream(out);
    llvm::printEscapedString(name, stream);
    return '"' + out + '"';
  }

public:
  static constexpr const char *WRAPPER = "irlog.wrapper";
  // In the order of the text, with whether the text defines it there.
  std::vector<std::pair<Reference, bool>> references;
  bool takesBlockAddress = false;
  std::unique_ptr<llvm::Module> module;

  // With `isBody`, the text is instructions. Otherwise it is definitions, whose local names are their own.
  Snippet(llvm::LLVMContext &context, const std::string &source, bool isBody) : context(context) {
    using namespace llvm::lltok;
    llvm::SourceMgr files;
    llvm::SMDiagnostic ignored;
    files.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(source), {});
    llvm::LLLexer lexer(source, files, ignored, context);
    const char *copied = source.c_str();
    bool inHeader = false, followsReference = false;
    for (Kind kind = lexer.Lex(); kind != Eof && kind != llvm::lltok::Error; kind = lexer.Lex()) {
      if (std::exchange(followsReference, false) && kind == llvm::lltok::equal)
        references.back().second = true;
      takesBlockAddress |= kind == kw_blockaddress;
      inHeader |= kind == kw_define;
      bool isGlobal = kind == GlobalVar || kind == GlobalID;
      if (kind == GlobalID || (kind == LocalVarID && isBody)) {
        references.push_back({{isGlobal, "", lexer.getUIntVal()}, false});
        const char *start = lexer.getLoc().getPointer() + 1;
        text.append(copied, start).append(references.back().first.standIn());
        copied = start + strspn(start, "0123456789");
      } else if (kind == GlobalVar || kind == LocalVar || kind == LabelStr) {
        references.push_back({{isGlobal, lexer.getStrVal(), {}}, kind == LabelStr});
      } else {
        inHeader |= kind == kw_declare;
        continue;
      }
      references.back().second |= isGlobal && std::exchange(inHeader, false);
      followsReference = true;
    }
    text.append(copied);
  }

  bool defines(const Reference &reference) const {
    return llvm::any_of(references,
                        [&](auto &it) { return it.second && !(it.first < reference || reference < it.first); });
  }

  void bind(const Reference &reference, llvm::Value *value) { standIns[reference] = value; }

  // Returns LLVM's complaint, or nothing. Afterwards the text uses the real values. A body is the function `WRAPPER`,
  // and ends with an `unreachable` that is not its own.
  std::string parse(const llvm::Module &target, bool isBody) {
    llvm::SlotMapping slots;
    std::string globals, parameters, blocks;
    auto knowType = [&](llvm::StringRef name) {
      if (auto *type = llvm::StructType::getTypeByName(context, name))
        slots.NamedTypes[name] = type;
    };
    for (auto &[reference, isDefined] : references)
      if (!reference.isGlobal && (isBody || !defines(reference)))
        knowType(reference.name);
    for (auto &[reference, value] : standIns) {
      std::string name = quoted(reference.standIn());
      if (reference.isGlobal) {
        globals += "@" + name + " = external addrspace(" + std::to_string(value->getType()->getPointerAddressSpace()) +
                   ") global i8\n";
      } else if (llvm::isa<llvm::BasicBlock>(value)) {
        blocks += name + ": unreachable\n";
      } else {
        std::string type = "irlog.type." + std::to_string(parameters.size());
        slots.NamedTypes[type] = value->getType();
        parameters += (parameters.empty() ? "%" : ", %") + type + " %" + name;
      }
    }
    std::string wrapped =
        "define void @" + std::string(WRAPPER) + "(" + parameters + ") {\n" + text + "\nunreachable\n" + blocks + "}\n";
    // Only the parser of a lone type accepts known types. It takes the first `i8`, and `Run` skips the second.
    std::string source = "i8 i8\n" + globals + (isBody ? wrapped : text);
    llvm::SourceMgr files;
    llvm::SMDiagnostic error;
    files.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(source), {});
    module = std::make_unique<llvm::Module>("snippet", context);
    module->setDataLayout(target.getDataLayout());
    llvm::LLParser parser(source, files, error, module.get(), nullptr, context);
    llvm::Type *type;
    unsigned read;
    if (parser.parseTypeAtBeginning(type, read, &slots) || parser.Run(/*UpgradeDebugInfo=*/false))
      return (error.getMessage() + " in `" + error.getLineContents().trim() + "`").str();
    llvm::StripDebugInfo(*module);
    return "";
  }

  // Makes the text use the real values, and deletes the stand-ins.
  void connect() {
    for (auto &[reference, value] : standIns) {
      std::string name = reference.standIn();
      llvm::Value *standIn = reference.isGlobal ? module->getNamedValue(name)
                                                : module->getFunction(WRAPPER)->getValueSymbolTable()->lookup(name);
      // The blocks of a phi are not among its operands.
      if (auto *block = llvm::dyn_cast<llvm::BasicBlock>(standIn)) {
        for (auto &each : *block->getParent())
          for (auto &inst : each)
            if (auto *phi = llvm::dyn_cast<llvm::PHINode>(&inst))
              phi->replaceIncomingBlockWith(block, llvm::cast<llvm::BasicBlock>(value));
      }
      standIn->replaceAllUsesWith(value);
      if (auto *block = llvm::dyn_cast<llvm::BasicBlock>(standIn))
        block->eraseFromParent();
      else if (auto *global = llvm::dyn_cast<llvm::GlobalValue>(standIn))
        global->eraseFromParent();
    }
  }
};
