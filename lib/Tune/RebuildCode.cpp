#include "Tune/RebuildCode.h"

#include "Binary/BuiltFile.h"
#include "Binary/Cubin.h"
#include "Replay/CubinSymbols.h"
#include "Support/Scratch.h"
#include "Target/Gpu.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"

#include <cstring>

using namespace llvm;

namespace regopt::tune {

static bool holdsName(StringRef Bytes, StringRef Symbol) {
  const std::string Name = Symbol.str() + '\0';
  return memmem(Bytes.data(), Bytes.size(), Name.data(), Name.size());
}

/// Whether its device code has the name. The largest libraries are not the
/// user's, and take too long to unpack.
static bool definesKernel(const std::string &File, StringRef Symbol) {
  constexpr uint64_t MostBytes = 256 << 20;
  const auto Built = expectedToOptional(BuiltFile::open(File));
  uint64_t Bytes = 0;
  for (const CodePiece &Piece :
       Built ? Built->pieces() : ArrayRef<CodePiece>()) {
    if ((Bytes += Piece.UnpackedBytes) > MostBytes)
      return false;
    const std::string Code = expectedToOptional(Piece.bytes()).value_or("");
    if (holdsName(Code, (".text." + Symbol).str()) ||
        StringRef(Code).contains((".entry " + Symbol + "(").str()))
      return true;
  }
  return false;
}

bool namesKernel(const std::string &File, StringRef Symbol) {
  const auto Buffer = MemoryBuffer::getFile(File, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
  const StringRef Bytes = Buffer ? (*Buffer)->getBuffer() : "";
  if (!Bytes.starts_with(ELF::ElfMagic))
    return Bytes.contains(Symbol);
  const auto Elf = expectedToOptional(object::ELF64LEFile::create(Bytes));
  if (!Elf || Elf->getHeader().e_machine == ELF::EM_CUDA)
    return holdsName(Bytes, Symbol);

  // The host code registers each kernel of its fatbins by name.
  bool HasFatbin = false;
  std::vector<StringRef> Constants;
  for (const auto &Section : expectedToOptional(Elf->sections())
                                 .value_or(object::ELF64LE::ShdrRange())) {
    const StringRef Name =
        expectedToOptional(Elf->getSectionName(Section)).value_or("");
    HasFatbin |= Name == ".nv_fatbin";
    if (Name.starts_with(".rodata"))
      Constants.push_back(Bytes.substr(Section.sh_offset, Section.sh_size));
  }
  // The name of an `extern "C"` kernel may be any word.
  return HasFatbin &&
         any_of(Constants,
                [&](StringRef Each) { return holdsName(Each, Symbol); }) &&
         (Symbol.starts_with("_Z") || definesKernel(File, Symbol));
}

namespace {

struct KernelCode {
  Arch Target = 0;
  /// Without the constants, which a link or another `__LINE__` changes.
  std::string Hash;
  unsigned Registers = 0, SharedBytes = 0, StackBytes = 0;

  bool hasFiguresOf(const KernelCode &Other) const {
    return Registers == Other.Registers && SharedBytes == Other.SharedBytes &&
           StackBytes == Other.StackBytes;
  }
  auto operator<=>(const KernelCode &) const = default;
};

std::optional<KernelCode> codeIn(StringRef Bytes, const std::string &Symbol) {
  if (!holdsName(Bytes, Symbol))
    return std::nullopt;
  const std::optional<Cubin> Image = expectedToOptional(readCubin(Bytes));
  if (!Image || !Image->Functions.contains(Symbol))
    return std::nullopt;
  const CubinFunction &Kernel = Image->Functions.at(Symbol);
  return KernelCode{parseArch(Image->TargetName).value_or(0),
                    replay::readSymbols(Bytes).Functions[Symbol].Unlinked,
                    Kernel.Registers, Kernel.SharedBytes, Kernel.StackBytes};
}

std::set<KernelCode> codeOf(const BuiltKernel &Kernel, Arch Target) {
  std::set<KernelCode> All;
  for (const std::string &Path : Kernel.Files) {
    const auto File = expectedToOptional(BuiltFile::open(Path));
    for (const CodePiece &Piece :
         File ? File->pieces() : ArrayRef<CodePiece>()) {
      if (Piece.Kind != CodePiece::Cubin ||
          parseArch(Piece.TargetName).value_or(Target) != Target)
        continue;
      const std::optional<KernelCode> Code =
          codeIn(expectedToOptional(Piece.bytes()).value_or(""), Kernel.Symbol);
      if (Code && Code->Target == Target)
        All.insert(*Code);
    }
  }
  return All;
}

} // namespace

bool holdOneBuild(const std::set<std::string> &Files, const std::string &Symbol,
                  Arch Target) {
  // Each compile gives such a kernel another symbol.
  if (StringRef(Symbol).contains("_GLOBAL__N_") ||
      StringRef(Symbol).contains("_INTERNAL_"))
    return false;
  BuiltKernel Kernel{Symbol};
  for (const std::string &File : Files)
    if (namesKernel(File, Symbol))
      Kernel.Files.push_back(File);
  return codeOf(Kernel, Target).size() == 1;
}

Expected<Presence> presenceOf(const PatchPart &Part, const BuiltKernel &Before,
                              const BuiltKernel &After) {
  if (Part.BlockThreads && !After.Blocks.empty() &&
      !After.Blocks.contains(Part.BlockThreads))
    return Presence::Untuned;
  Expected<std::string> Bytes = readFile(Part.Cubin);
  if (!Bytes)
    return Bytes.takeError();
  const std::optional<KernelCode> Winner = codeIn(*Bytes, Part.CubinSymbol);
  if (!Winner)
    return createStringError("'" + Part.Cubin + "' lacks " + Part.Label);
  const std::set<KernelCode> New = codeOf(After, Winner->Target);
  if (New.contains(*Winner))
    return Presence::Tuned;
  if (Part.MustMatch)
    return New == codeOf(Before, Winner->Target) ? Presence::Untuned
                                                 : Presence::Other;

  const bool RanAlike = After.Figures == Before.Figures;
  if (New.empty()) {
    // The driver reports no kernel with fewer.
    constexpr unsigned FewestRegisters = 16;
    const bool RanAsWinner = any_of(After.Figures, [&](const auto &Each) {
      return std::max(Each.first, FewestRegisters) ==
                 std::max(Winner->Registers, FewestRegisters) &&
             Each.second == Winner->SharedBytes;
    });
    return RanAlike && !RanAsWinner ? Presence::Untuned : Presence::Tuned;
  }
  if (New == codeOf(Before, Winner->Target))
    return RanAlike ? Presence::Untuned : Presence::Tuned;
  // A link with more files, or the patch's other parts, can reorder its code.
  return any_of(New, [&](auto &Each) { return Each.hasFiguresOf(*Winner); })
             ? Presence::Tuned
             : Presence::Other;
}

} // namespace regopt::tune
