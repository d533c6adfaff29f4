// What calls cost: those of the driver's functions, and those that the compiler
// did not inline.
#include "Binary/Symbols.h"
#include "Explain/Findings.h"
#include "Report/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {

/// The first line of each call that the kernel reaches, by the callee.
static std::map<std::string, SourceLine> callsOf(const Evidence &Facts) {
  std::set<std::string> Symbols = Facts.Ptx.reachedFrom(Facts.Made.Mangled);
  Symbols.insert(Facts.Made.Mangled);
  std::map<std::string, SourceLine> Calls;
  for (const std::string &Symbol : Symbols)
    if (const PtxFunction *F = Facts.Ptx.find(Symbol))
      for (const auto &[Callee, Lines] : F->CallLines)
        Calls.try_emplace(Callee, Facts.usersLine(Lines));
  return Calls;
}

static std::optional<Finding>
explainRuntimeCalls(const Evidence &Facts,
                    const std::map<std::string, SourceLine> &Calls) {
  Finding F{"call"};
  std::vector<std::string> Parts;
  for (const auto &[Callee, Where] : Calls)
    if (const StringRef Name = runtimeFunctionOf(Callee); !Name.empty()) {
      Parts.push_back(formatv("{} at {}", Name, Facts.place(Where)));
      F.Where = Where;
      F.Cause = Name;
    }
  const unsigned Now = Facts.Kernel.Built.Registers;
  const std::optional<unsigned> Without = Facts.RegistersWithoutRuntime;
  if (Parts.empty() || Without >= Now)
    return std::nullopt;
  F.Message = join(Parts, " and ") +
              (Parts.size() > 1 ? " are calls" : " is a call") +
              " into the driver, which ";
  F.Message += Without ? formatv("raises the kernel from {} registers to {}, "
                                 "even if no thread makes it.",
                                 *Without, Now)
                             .str()
                       : "takes registers even if no thread makes it.";
  return F;
}

static Finding explainRealCall(const Evidence &Facts, const std::string &Callee,
                               const SourceLine &Where) {
  Finding F{.Kind = "call", .Where = Where, .Cause = "call", .Callee = Callee};
  const bool Recurses = Facts.Ptx.reachedFrom(Callee).contains(Callee);
  F.Message =
      Callee.empty()
          ? "The call at " + Facts.place(Where) + " goes through a pointer"
          : formatv("'{}' is not inlined at {}{}", demangledName(Callee),
                    Facts.place(Where), Recurses ? ", and is recursive" : "")
                .str();
  F.Message += ", so the caller's values and the callee's need registers at "
               "the same time";
  if (Facts.Profile)
    if (const auto Cost = Facts.Profile->byLine()[Where]; Cost.Live)
      F.Message += formatv(": up to {} are live during the call", Cost.Live);
  F.Message += ".";
  for (const FunctionResources &Each : Facts.Made.Callees)
    if (Each.Mangled == Callee && Each.Registers)
      F.Details.push_back(formatv(
          "It is compiled by itself and takes {}. A lower cap on the kernel "
          "fails the device link, unless the function has that cap too.",
          counted(Each.Registers, "register")));
  return F;
}

std::vector<Finding> explainCalls(const Evidence &Facts) {
  const std::map<std::string, SourceLine> Calls = callsOf(Facts);
  std::vector<Finding> All;
  auto IsRegion = [&](StringRef Callee) {
    return any_of(Facts.Kernel.Regions, [&](const RegionReport &Each) {
      return !Each.Source.SymbolTag.empty() &&
             Callee.contains(Each.Source.SymbolTag);
    });
  };
  constexpr size_t MostCalls = 3;
  for (const auto &[Callee, Where] : Calls)
    if (runtimeFunctionOf(Callee).empty() && !IsRegion(Callee) &&
        !StringRef(Callee).starts_with("__internal") && All.size() < MostCalls)
      All.push_back(explainRealCall(Facts, Callee, Where));
  if (std::optional<Finding> F = explainRuntimeCalls(Facts, Calls))
    All.insert(All.begin(), std::move(*F));
  return All;
}

} // namespace regopt
