#include "Survey/Program.h"

#include "Binary/Cubin.h"
#include "Binary/Ptx.h"
#include "Target/Gpu.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt {

unsigned preferenceFor(Arch Code, bool IsAssembled, Arch Card) {
  if (Code > Card)
    return 0;
  return IsAssembled && Code / 10 == Card / 10 ? Card + Code : Code;
}

ProgramFiles::ProgramFiles(const std::set<std::string> &Paths) {
  for (const std::string &Path : Paths) {
    std::optional<BuiltFile> File = expectedToOptional(BuiltFile::open(Path));
    if (!File || File->pieces().empty())
      continue;
    for (const CodePiece &Piece : File->pieces())
      Pieces.emplace(Piece.Stored.size(), Piece.Stored);
    Files.emplace(Path, std::move(*File));
  }
}

/// False where the piece does not tell its kernels.
static bool addKernels(const CodePiece &Piece, std::set<std::string> &Symbols) {
  if (Piece.Kind == CodePiece::LtoIr)
    return false;
  const std::optional<std::string> Bytes = expectedToOptional(Piece.bytes());
  if (!Bytes)
    return false;
  if (Piece.Kind == CodePiece::Ptx) {
    for (const std::string &Symbol : PtxModule(*Bytes).kernels())
      Symbols.insert(Symbol);
    return true;
  }
  const std::optional<Cubin> Code = expectedToOptional(readCubin(*Bytes));
  if (Code)
    for (const auto &[Symbol, Function] : Code->Functions)
      if (Function.IsKernel)
        Symbols.insert(Symbol);
  return Code.has_value();
}

ObjectFacts ProgramFiles::factsAbout(const Job &J) const {
  if (J.Objects.empty())
    return {};
  std::set<std::string> Symbols;
  bool MayBeLinked = Files.empty();
  for (const std::string &Path : J.Objects) {
    const std::optional<BuiltFile> Object =
        expectedToOptional(BuiltFile::open(Path));
    if (!Object || Object->pieces().empty())
      return {};
    for (const CodePiece &Piece : Object->pieces()) {
      if (!addKernels(Piece, Symbols))
        return {};
      // A device link makes other code of it.
      MayBeLinked |= Piece.AwaitsLink ||
                     is_contained(make_second_range(make_range(
                                      Pieces.equal_range(Piece.Stored.size()))),
                                  Piece.Stored);
    }
  }
  return {Symbols, !MayBeLinked};
}

Words ProgramFiles::smallOnes(Arch Card) const {
  constexpr uint64_t MostBytes = 64 << 20;
  Words Paths;
  for (const auto &[Path, File] : Files) {
    std::map<Arch, uint64_t> Bytes;
    for (const CodePiece &Piece : File.pieces())
      if (const Arch Code = parseArch(Piece.TargetName).value_or(Card);
          Code <= Card)
        Bytes[Code] +=
            std::max<uint64_t>(Piece.Stored.size(), Piece.UnpackedBytes);
    if (all_of(make_second_range(Bytes),
               [](uint64_t Count) { return Count <= MostBytes; }))
      Paths.push_back(Path);
  }
  return Paths;
}

} // namespace regopt
