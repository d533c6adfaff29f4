#include "Survey/Objects.h"

#include "Binary/BuiltFile.h"
#include "Target/Gpu.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace regopt {
namespace {

/// What two builds of one text agree on, whatever nvcc calls their symbols.
using Contents = std::multiset<std::pair<unsigned, std::string>>;

Contents contentsOf(const Cubin &Binary) {
  Contents All;
  for (const CubinFunction &F : make_second_range(Binary.Functions))
    All.emplace(F.Threads.value_or(0), F.Code);
  return All;
}

/// Each statement's first word, which names no symbol.
Contents contentsOf(StringRef Ptx) {
  std::string Opcodes;
  for (StringRef Line : split(Ptx, '\n'))
    if (const StringRef Word = getToken(Line.split("//").first).first;
        !Word.empty() && (isLower(Word[0]) || Word.starts_with(".max") ||
                          Word == ".minnctapersm" || Word == ".local"))
      Opcodes += Word;
  return {{0, Opcodes}};
}

std::optional<Contents> contentsOf(const CodePiece &Piece) {
  const std::optional<std::string> Bytes = expectedToOptional(Piece.bytes());
  if (Bytes && Piece.Kind == CodePiece::Ptx)
    return contentsOf(*Bytes);
  const auto Binary = expectedToOptional(readCubin(Bytes.value_or("")));
  return Binary ? std::optional(contentsOf(*Binary)) : std::nullopt;
}

std::optional<Contents> contentsOf(const Build &Made,
                                   CodePiece::KindType Kind) {
  if (Kind == CodePiece::Cubin)
    return contentsOf(Made.unlinked()->Binary);
  const std::optional<std::string> Ptx = expectedToOptional(Made.ownPtx());
  return Ptx ? std::optional(contentsOf(*Ptx)) : std::nullopt;
}

const CodePiece *pieceFor(const BuiltFile &Object, const CodeTarget &Target) {
  const bool IsCubin = Target.IsAssembled && !Target.IsLto;
  for (const CodePiece &Piece : Object.pieces())
    if (Piece.Kind == (IsCubin ? CodePiece::Cubin : CodePiece::Ptx) &&
        (Piece.TargetName.empty() ||
         parseArch(Piece.TargetName) ==
             (IsCubin ? Target.Target : Target.PassTarget)))
      return &Piece;
  return nullptr;
}

sys::TimePoint<> timeOf(const std::string &File) {
  sys::fs::file_status Status;
  return sys::fs::status(File, Status) ? sys::TimePoint<>()
                                       : Status.getLastModificationTime();
}

} // namespace

void findUnrewrittenObjects(const Job &J, const CodeTarget &Target,
                            const FileContents &Rewritten, const Build &Shipped,
                            Builder &Plain, Measurement &Result) {
  for (const std::string &Path : J.Objects) {
    // One from before a directive was written lacks it with good reason.
    const bool IsCurrent =
        all_of(make_first_range(Rewritten), [&](const std::string &Source) {
          return timeOf(Source) <= timeOf(Path);
        });
    const auto Object =
        IsCurrent ? expectedToOptional(BuiltFile::open(Path)) : std::nullopt;
    const CodePiece *Piece = Object ? pieceFor(*Object, Target) : nullptr;
    const auto Found = Piece ? contentsOf(*Piece) : std::nullopt;
    if (Found && Found == contentsOf(Shipped, Piece->Kind))
      continue;
    const auto Without =
        Found ? expectedToOptional(Plain.compile(J, Target)) : std::nullopt;
    if (Without && Found == contentsOf(*Without, Piece->Kind))
      Result.Unrewritten.push_back({Path, J.realFile()});
    else
      Result.HasUncheckedObject = true;
  }
}

} // namespace regopt
