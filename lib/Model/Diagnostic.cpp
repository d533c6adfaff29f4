#include "Model/Diagnostic.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace regopt {
namespace {

class Printer {
public:
  explicit Printer(raw_ostream &OS) : OS(OS) {}

  void print(SourceMgr::DiagKind Kind, const SourcePos &At, StringRef Message,
             const std::optional<FixIt> &Fix = std::nullopt) {
    if (!At.isValid()) {
      SMDiagnostic("", Kind, Message).print("regopt", OS);
      return;
    }
    SMLoc Loc = locate(At);
    if (!Loc.isValid()) {
      std::string Place = displayPath(At.File);
      if (At.Line)
        Place += ":" + std::to_string(At.Line);
      SMDiagnostic(Place, Kind, Message).print(nullptr, OS);
      return;
    }
    SmallVector<SMFixIt, 1> Fixes;
    if (Fix)
      Fixes.emplace_back(
          SMRange(Loc, SMLoc::getFromPointer(Loc.getPointer() + Fix->Length)),
          Fix->Text);
    Sources.PrintMessage(OS, Loc, Kind, Message, {}, Fixes);
  }

private:
  SMLoc locate(const SourcePos &At) {
    auto [Entry, IsNew] = Buffers.try_emplace(At.File, 0);
    if (IsNew)
      if (auto Text = MemoryBuffer::getFile(At.File))
        Entry->second = Sources.AddNewSourceBuffer(
            MemoryBuffer::getMemBufferCopy((*Text)->getBuffer(),
                                           displayPath(At.File)),
            SMLoc());
    if (!Entry->second || !At.Line)
      return {};
    return Sources.FindLocForLineAndColumn(Entry->second, At.Line, At.Column);
  }

  raw_ostream &OS;
  SourceMgr Sources;
  StringMap<unsigned> Buffers;
};

} // namespace

Diagnostic &Diagnostics::error(const SourcePos &At, const Twine &Message) {
  return All.emplace_back(Diagnostic{Severity::Error, At, Message.str()});
}

Diagnostic &Diagnostics::warning(const SourcePos &At, const Twine &Message) {
  return All.emplace_back(Diagnostic{Severity::Warning, At, Message.str()});
}

Diagnostic &Diagnostics::cost(const SourcePos &At, const Twine &Message) {
  warning(At, Message).IsCost = true;
  return All.back();
}

void Diagnostics::dropCosts() {
  erase_if(All, std::mem_fn(&Diagnostic::IsCost));
}

void Diagnostics::append(const Diagnostics &Other) {
  append_range(All, Other.All);
}

bool Diagnostics::hasErrors() const {
  return any_of(All,
                [](const Diagnostic &D) { return D.Level == Severity::Error; });
}

std::vector<Diagnostic> Diagnostics::distinct() const {
  std::vector<Diagnostic> Result;
  StringSet<> Seen;
  for (const Diagnostic &D : All)
    if (Seen.insert((D.Where.File + ":" + Twine(D.Where.Line) + ":" +
                     Twine(D.Where.Column) + ":" + D.Message)
                        .str())
            .second)
      Result.push_back(D);
  return Result;
}

void Diagnostics::print(raw_ostream &OS) const {
  Printer Out(OS);
  for (const Diagnostic &D : distinct()) {
    Out.print(D.Level == Severity::Error ? SourceMgr::DK_Error
                                         : SourceMgr::DK_Warning,
              D.Where, D.Message, D.Fix);
    for (const Note &N : D.Notes)
      Out.print(SourceMgr::DK_Note, N.Where, N.Message);
  }
}

} // namespace regopt
