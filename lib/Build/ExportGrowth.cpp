// Growth's check of the functions that the device link gives to other files.
#include "Build/ExportCosts.h"
#include "Build/MergedLocals.h"
#include "Build/RegisterGrowth.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {

constexpr StringLiteral MakeItInternal =
    "make it 'static', or put the class or function around it in an unnamed "
    "namespace";

static StringRef remedyFor(const ExportedFunction &Function, bool IsLto) {
  if (Function.Way == ExportedFunction::ByAddress)
    return "make it 'static', and call it directly: not through a pointer, a "
           "template argument or a virtual function";
  if (IsLto)
    return MakeItInternal;
  return "make it 'static', or define it '__forceinline__' in a header";
}

namespace {

/// Compares one cubin with that of a build without directives.
class ExportCheck {
public:
  ExportCheck(ArrayRef<ExportedFunction> Exports, const Cubin &Made, bool IsLto,
              Growth::Plain<Cubin> CompilePlain)
      : Symbols(Exports, Made), Merged(Made), Costs(Made),
        Target(Made.TargetName), Card(findGpu(parseArch(Target).value_or(0))),
        IsLto(IsLto), CompilePlain(CompilePlain) {}

  /// What the link could take for something else of another file, or empty.
  Expected<StringRef> mixUpOf(const ExportedFunction &Function) {
    if (Merged.hasCodeOf(Function))
      return "a lambda or local class, which is not inlined,";
    for (const std::string &Symbol : Merged.variablesOf(Function)) {
      if (Error Fault = compileBefore())
        return Fault;
      if (!Before->Weak.contains(Symbol))
        return "a 'static' or '__shared__' variable, which they would rename,";
    }
    return "";
  }

  /// What its directives would take from its callers, or empty.
  Expected<std::string> costOf(const ExportedFunction &Function) {
    std::vector<std::string> Signatures = Symbols.signaturesOf(Function);
    if (Function.AddsSharedMemory && (IsLto || !Signatures.empty()))
      return "it would take shared memory that their launches may need";
    if (!Card)
      return "";
    // Only the stand-in has inlined it: the link still gets it whole.
    const bool IsInKernels = IsLto && Signatures.empty();
    if (IsInKernels)
      Signatures = Symbols.kernelsOf(Function);
    const BlockNeed Need{.LaterRegisters = Function.LaterRegisters};
    for (const std::string &Signature : Signatures) {
      const unsigned Now = Costs.registersOf(Signature).value_or(0);
      if (!IsLto && !mayFailBlock(*Card, Now, Need))
        continue;
      if (Error Fault = compileBefore())
        return Fault;
      const unsigned Then = Before->Costs.registersOf(Signature).value_or(Now);
      const auto Lost = lossOfBlock(Need, *Card, Target, Then, Now);
      // A kernel's count drifts, and its file checks its launches anyway.
      const bool Grows =
          IsInKernels ? hasGrown(Then, Now) : IsLto && Now > Then;
      if (!Lost && !Grows)
        continue;
      if (IsInKernels)
        return formatv(
                   "they may grow as '{}' does, from {} registers to {} on {}",
                   Signature, Then, Now, Target)
            .str();
      return Lost ? Lost->Change
                  : formatv(
                        "it would use {} more registers on {}, which the link "
                        "may add to a kernel's own",
                        Now - Then, Target)
                        .str();
    }
    return "";
  }

private:
  struct PlainBuild {
    CallCosts Costs;
    std::set<std::string> Weak;
  };

  Error compileBefore() {
    if (Before)
      return Error::success();
    Cubin Old;
    Error Fault = CompilePlain().moveInto(Old);
    Before = {CallCosts(Old), std::move(Old.Symbols.Weak)};
    return Fault;
  }

  const ExportSymbols Symbols;
  const MergedLocals Merged;
  const CallCosts Costs;
  std::optional<PlainBuild> Before;
  const StringRef Target;
  const Gpu *const Card;
  const bool IsLto;
  const Growth::Plain<Cubin> CompilePlain;
};

} // namespace

// A cap would not do: on a function it does not reach the callees, and Clang
// and CUDA before 12.9 have none.
void Growth::findInExports(ArrayRef<ExportedFunction> Exports,
                           const Cubin &Made, bool IsLto,
                           Plain<Cubin> CompilePlain) {
  ExportCheck Check(Exports, Made, IsLto, CompilePlain);
  for (const ExportedFunction &Each : Exports) {
    auto Withhold = [&](const Twine &Why, StringRef Remedy) {
      Held.Withheld.insert(Each.key());
      Diags
          .warning(Each.Where,
                   "the directives that '" + Each.Name +
                       "' runs have no effect, even in this file: " + Why)
          .advise(Remedy);
    };
    Expected<StringRef> Mixed = Check.mixUpOf(Each);
    if (!Mixed) {
      warnUnchecked(Each.Where, Each.Name, Mixed.takeError());
    } else if (!Mixed->empty()) {
      Withhold("the link could mix up " + *Mixed + " with another file's",
               MakeItInternal);
      continue;
    }
    if (Each.Way == ExportedFunction::LocalsOnly)
      continue;
    Expected<std::string> Cost = Check.costOf(Each);
    if (!Cost)
      warnUnchecked(Each.Where, Each.Name, Cost.takeError());
    else if (!Cost->empty())
      Withhold("kernels in other files may call it, and with them " + *Cost,
               remedyFor(Each, IsLto));
  }
}

} // namespace regopt
