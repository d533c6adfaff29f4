// The part of Build that spares NVVM and ptxas the work that nobody asked for.
#include "Binary/KernelFilter.h"
#include "Build/Build.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {

/// The time that `-v` adds to ptxas grows with the square of the number of
/// kernels. At twice this many, it is as much as all the rest.
constexpr size_t MostVerboseKernels = 1000;

/// nvcc hands the entries to a shell in one word, whose length is limited.
constexpr size_t LongestList = 60000;

static bool canBeListed(ArrayRef<std::string> Entries) {
  const std::string List = join(Entries, ",");
  return !List.empty() && List.size() < LongestList &&
         !StringRef(List).contains('$');
}

Expected<DeviceCode> Build::assemble(StringRef Ptx,
                                     ArrayRef<std::string> Entries,
                                     bool Quiet) const {
  DeviceCodeOptions Options = Step;
  Options.Ptx = Ptx;
  Options.Quiet = Quiet;
  if (canBeListed(Entries))
    Options.ExtraFlags.push_back("--entries=" + join(Entries, ","));
  return compileDeviceCode(*J, Target, {}, Options);
}

/// nvcc's symbols are known only once it has made the PTX, so a selection stops
/// there, and then has ptxas assemble some entries. NVVM has to see the whole
/// file: it inlines and specialises a function by what all its callers do.
Error Build::compileSelected(const BuildOptions &Options) {
  Step = {.LineInfo = LineInfo,
          .ExtraFlags = Options.ExtraFlags,
          .TimeoutSeconds = Options.TimeoutSeconds};
  if (!Options.Ptx.empty())
    return assemble(Options.Ptx, {}, /*Quiet=*/false).moveInto(Code);
  // Other files may need any part of relocatable code.
  const bool IsDivisible =
      !J->isBuiltByClang() && !J->Source.Codegen.Relocatable;
  auto IsCrowded = [&](size_t Kernels) {
    return IsDivisible && !J->Source.Codegen.DeviceDebug &&
           Kernels > MostVerboseKernels;
  };
  Step.Quiet = IsCrowded(count_if(Options.Kernels, [&](const KernelSummary &K) {
    return K.Target == Target.Target;
  }));
  const bool SharesPtx = Options.LinesFollow && !LineInfo && !J->HasLineInfo;
  if (!IsDivisible || (Options.Filters.empty() && !Options.Admits &&
                       !(Step.Quiet && SharesPtx)))
    return compileDeviceCode(*J, Target, *Files, Step).moveInto(Code);

  DeviceCodeOptions ToPtx = Step;
  ToPtx.PtxOnly = true;
  ToPtx.LineInfo |= SharesPtx;
  std::string Text;
  if (Error E = compileDeviceCode(*J, Target, *Files, ToPtx).moveInto(Code))
    return E;
  if (Error E = readFile(Code.Ptx).moveInto(Text))
    return E;
  if (SharesPtx) {
    LinedPtx = std::make_shared<std::string>(std::move(Text));
    Text = withoutLineInfo(*LinedPtx);
  }

  std::vector<KernelResources> Entries;
  for (const std::string &Symbol : PtxModule(Text).kernels())
    Entries.push_back({Symbol, Target.Target});
  const std::vector<KernelName> All = nameKernels(Entries, Options.Kernels);
  for (auto [Kernel, IsWanted] : zip(All, selectKernels(Options.Filters, All)))
    (IsWanted && (!Options.Admits || Options.Admits(Kernel.Symbol)) ? Selected
                                                                    : Skipped)
        .push_back(Kernel.Symbol);
  if (Selected.empty())
    return Error::success();
  if (Skipped.empty() || !canBeListed(Selected)) {
    Selected.clear();
    Skipped.clear();
  }
  Step.Quiet = IsCrowded(All.size() - Skipped.size());
  return assemble(Text, Selected, Step.Quiet).moveInto(Code);
}

Expected<Build> Build::withLines() const {
  Build Lined = *this;
  Lined.LineInfo = Lined.Step.LineInfo = true;
  return Lined.withPtx(*LinedPtx);
}

Expected<Build> Build::withPtx(StringRef Text) const {
  Build Other = *this;
  Other.Own.clear();
  if (Error E = assemble(Text, Selected, Step.Quiet).moveInto(Other.Code))
    return E;
  if (Error E = Other.read())
    return E;
  return Other;
}

/// A cubin has a kernel's registers, barriers and shared memory. Spills can
/// only be counted in its code, where not every toolkit marks them, so ptxas is
/// asked about the kernels that may have any.
Expected<PtxasLog> Build::figuresOfQuietRun(const std::string &Cubin) const {
  auto Bare = readImage(Cubin);
  if (!Bare)
    return Bare.takeError();
  PtxasLog Log;
  Words Doubtful;
  for (const auto &[Symbol, K] : (*Bare)->Kernels) {
    // ptxas does not print its own routines, such as that for a division.
    const bool CallsNothing = all_of(K.Callees, [](const FunctionResources &F) {
      return StringRef(F.Mangled).starts_with("__cuda_");
    });
    if (K.StackBytes || !CallsNothing ||
        !(*Bare)->Binary.Functions.at(Symbol).Spills.empty())
      Doubtful.push_back(Symbol);
    else
      Log.Kernels.emplace_back(K).Callees.clear();
  }

  Expected<std::string> Ptx = readFile(Code.Ptx);
  if (!Ptx)
    return Ptx.takeError();
  std::set<std::string> Left(Doubtful.begin(), Doubtful.end());
  for (ArrayRef<std::string> Rest = Doubtful; !Left.empty() && !Rest.empty();) {
    size_t Count = 0;
    for (size_t Length = 0; Count < std::min(Rest.size(), MostVerboseKernels) &&
                            (Length += Rest[Count].size() + 1) < LongestList;)
      ++Count;
    Expected<DeviceCode> Run =
        assemble(*Ptx, Rest.take_front(Count), /*Quiet=*/false);
    Expected<PtxasLog> Part =
        Run ? parsePtxasLog(Run->Log, J->Source.Codegen) : Run.takeError();
    if (!Part)
      return Part;
    for (KernelResources &K : Part->Kernels)
      if (Left.erase(K.Mangled))
        Log.Kernels.push_back(std::move(K));
    append_range(Log.Functions, Part->Functions);
    // With none named, ptxas has printed them all.
    Rest = Rest.drop_front(Count ? Count : Rest.size());
  }
  return Log;
}

} // namespace regopt
