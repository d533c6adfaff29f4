#include "Search/CompiledFile.h"

#include "Binary/CodeIdentity.h"
#include "Binary/Cubin.h"
#include "Binary/Symbols.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace regopt::search {

/// The figures that a cubin does not record in full.
static constexpr unsigned KernelFigures::*Counts[] = {
    &KernelFigures::Registers,      &KernelFigures::SharedBytes,
    &KernelFigures::StackBytes,     &KernelFigures::SpillStoreBytes,
    &KernelFigures::SpillLoadBytes, &KernelFigures::Barriers};

/// A line for each kernel: its symbol and its Counts.
static std::string tableOf(const Build &Made) {
  std::string Table;
  for (const KernelResources *K : Made.kernels()) {
    const KernelFigures Figures{K->Registers,      K->SharedBytes,
                                K->StackBytes,     K->SpillStoreBytes,
                                K->SpillLoadBytes, K->Barriers};
    Table += K->Mangled;
    for (auto Count : Counts)
      Table += ' ' + utostr(Figures.*Count);
    Table += '\n';
  }
  return Table;
}

static std::string linesOf(const Diagnostics &Diags) {
  std::string Lines;
  for (const Diagnostic &Each : Diags.distinct())
    if (Each.Level == Severity::Warning)
      Lines += "\nwarning: " + Each.Message;
  return Lines;
}

std::string CompiledFile::entryOf(const Build &Made, StringRef Ptx,
                                  const Diagnostics &Warnings, double Seconds) {
  const Image &Code = Made.image();
  std::string Log = Made.log() + linesOf(Warnings);
  std::erase(Log, '\0');
  return join_items('\0', tableOf(Made), Ptx,
                    Code.Binary.IsRelocatable ? Made.whyNotFinal() : "", Log,
                    std::to_string(Seconds), Code.Bytes);
}

static uint64_t hashOf(const Cubin &Image, StringRef Symbol,
                       const KernelFigures &Figures) {
  SetVector<StringRef> Reached;
  Reached.insert(Symbol);
  std::multiset<std::string> Code;
  for (size_t I = 0; I < Reached.size(); ++I)
    if (auto Each = Image.Functions.find(Reached[I]);
        Each != Image.Functions.end()) {
      Code.insert(withoutVariableOffsets(Each->second.Code));
      Reached.insert_range(Each->second.Calls);
    }
  return xxh3_64bits(utostr(Figures.Registers) + ' ' +
                     utostr(Figures.SharedBytes) + join(Code, ""));
}

Expected<CompiledFile> CompiledFile::read(StringRef Entry) {
  enum { Table, Ptx, WhyUnlinked, Log, Seconds, Bytes };
  SmallVector<StringRef> Fields;
  Entry.split(Fields, '\0', Bytes);
  Fields.resize(Bytes + 1);
  Expected<regopt::Cubin> Image = readCubin(Fields[Bytes]);
  if (!Image)
    return Image.takeError();
  CompiledFile File{Fields[Bytes].str(), Fields[Ptx].str(),
                    Fields[WhyUnlinked].str(), Fields[Log].str()};
  Fields[Seconds].getAsDouble(File.Seconds);
  SmallVector<StringRef> Lines;
  SplitString(Fields[Table], Lines, "\n");
  for (StringRef Line : Lines) {
    auto [Symbol, Numbers] = Line.split(' ');
    const CubinFunction &Function = Image->Functions[Symbol.str()];
    CompiledKernel Kernel{
        Symbol.str(), {.MaxThreads = Function.Threads}, Function.Code};
    for (auto Count : Counts)
      (Numbers = Numbers.ltrim()).consumeInteger(10, Kernel.Figures.*Count);
    for (const Subroutine &Each : Function.Subroutines)
      if (StringRef(Each.Symbol).contains("9region_atI"))
        Kernel.Regions.push_back(Each.Offset);
    Kernel.CodeHash = hashOf(*Image, Symbol, Kernel.Figures);
    // The symbol of a local kernel holds a hash of the file.
    const bool IsLocal = Symbol.contains("_GLOBAL__N_") ||
                         Symbol.contains("_INTERNAL_") ||
                         Symbol.starts_with("__nv_static_");
    std::string Key = IsLocal ? demangledSignature(Symbol) : Symbol.str();
    while (File.Kernels.contains(Key))
      Key += '+';
    File.Kernels[Key] = std::move(Kernel);
  }
  for (const auto &[Symbol, Function] : Image->Functions)
    if (!Function.IsKernel)
      File.Functions[demangledSignature(Symbol)] += Function.Code;
  return File;
}

void CompiledFile::addWarnings(const Diagnostics &Diags) {
  Log += linesOf(Diags);
}

/// By their words alone, since a patch moves lines and changes figures.
static std::map<std::string, StringRef> warningsIn(StringRef Log) {
  std::map<std::string, StringRef> All;
  for (StringRef Line : split(Log, '\n'))
    for (StringRef Start : {"warning: ", "warning : ", "warning #"})
      if (const StringRef Text = Line.substr(Line.find(Start)); !Text.empty()) {
        std::string Wording = Text.str();
        std::erase_if(Wording, isDigit);
        All[Wording] = Text;
      }
  return All;
}

std::string CompiledFile::newWarning(const CompiledFile &Before) const {
  const auto Known = warningsIn(Before.Log);
  for (const auto &[Wording, Text] : warningsIn(Log))
    if (!Known.contains(Wording))
      return Text.str();
  return "";
}

} // namespace regopt::search
