#include "Build/Builder.h"

#include "Binary/Symbols.h"
#include "Build/BudgetCheck.h"
#include "Build/LinkPlan.h"
#include "Build/Tools.h"
#include "Rewrite/Rewriter.h"
#include "Support/Parallel.h"
#include "Toolchain/JobSelection.h"
#include "llvm/ADT/StringExtras.h"

#include <mutex>

using namespace llvm;

namespace regopt {
namespace {

/// Makes each value once. Others who ask for it meanwhile wait.
template <typename Key, typename Value> class Memo {
public:
  const Value &get(const Key &Which, function_ref<Value()> Make) {
    std::unique_lock Lock(Mutex);
    auto &[Once, Made] = Entries[Which];
    Lock.unlock();
    std::call_once(Once, [&] { Made.emplace(Make()); });
    return *Made;
  }

private:
  std::mutex Mutex;
  std::map<Key, std::pair<std::once_flag, std::optional<Value>>> Entries;
};

/// Expected, but one that several callers can read.
template <typename T> struct Outcome {
  Outcome(Expected<T> Result) {
    if (Result)
      Value = std::make_shared<const T>(std::move(*Result));
    else
      Fault = toString(Result.takeError());
  }

  std::shared_ptr<const T> Value;
  std::string Fault;
};

bool isLinked(const Job &J) { return J.Source.Codegen.Relocatable; }

/// The job's code that a link for Wanted takes, or null.
const CodeTarget *codeFor(const Job &J, const CodeTarget &Wanted) {
  for (const CodeTarget &Own : reverse(J.Targets))
    if (isLinked(J) && Own.Real == Wanted.Real)
      return &Own;
  for (const CodeTarget &Own : reverse(J.Targets))
    if (isLinked(J) && Own.Target <= Wanted.Target &&
        Own.Target / 10 == Wanted.Target / 10)
      return &Own;
  return nullptr;
}

} // namespace

class Builder::State {
public:
  State(std::vector<Job> All, RewriteOptions Rewriting, unsigned Threads)
      : Jobs(std::move(All)), Rewriting(std::move(Rewriting)),
        Threads(Threads) {
    for (auto [Index, J] : enumerate(Jobs))
      ByFile.emplace(J.realFile(), Index);
  }

  std::optional<size_t> indexOf(const Job &J) const {
    for (const auto &Entry : make_range(ByFile.equal_range(J.realFile())))
      if (isSameBuild(Jobs[Entry.second], J))
        return Entry.second;
    return std::nullopt;
  }

  Expected<Build> compile(size_t Index, const CodeTarget &Target,
                          const BuildOptions &Options) {
    const Outcome<FileContents> &Files =
        Rewrites.get(Index, [&]() -> Expected<FileContents> {
          RewriteResult Result = rewrite(Jobs[Index].Source, Rewriting);
          for (const Diagnostic &D : Result.Diags.distinct())
            if (D.Level == Severity::Error)
              return createStringError("cannot rewrite '" +
                                       Jobs[Index].Source.File +
                                       "': " + D.Message);
          return std::move(Result.Files);
        });
    if (!Files.Value)
      return createStringError(Files.Fault);
    return Build::compile(Jobs[Index], Target, *Files.Value, Options);
  }

  const Outcome<Build> &compileOnce(size_t Index, const CodeTarget &Target,
                                    bool LineInfo) {
    return Parts.get(
        {Index, Target.Virtual, Target.Real, Target.IsLto, LineInfo},
        [&] { return compile(Index, Target, {.LineInfo = LineInfo}); });
  }

  const std::vector<Job> Jobs;
  const RewriteOptions Rewriting;
  const unsigned Threads;
  std::multimap<std::string, size_t> ByFile;
  Memo<size_t, Outcome<FileContents>> Rewrites;
  Memo<std::tuple<size_t, std::string, std::string, bool, bool>, Outcome<Build>>
      Parts;
  /// By target.
  Memo<std::string, LinkPlanner> Planners;
  Memo<std::pair<std::string, std::set<std::string>>, Outcome<ToolOutput>>
      Links;
};

struct Builder::Choice {
  std::vector<Part> Needed, Whole;
  std::string Ambiguous;
};

Builder::Builder(std::vector<Job> Jobs, RewriteOptions Rewriting,
                 unsigned Threads)
    : Known(std::make_unique<State>(std::move(Jobs), std::move(Rewriting),
                                    Threads)) {}

Builder::~Builder() = default;

void Builder::provide(const Job &J, FileContents Rewritten) {
  Known->Rewrites.get(*Known->indexOf(J), [&]() -> Expected<FileContents> {
    return std::move(Rewritten);
  });
}

Builder::Part Builder::partOf(size_t Index, const CodeTarget &Target,
                              bool LineInfo) {
  const CodeTarget *Own = codeFor(Known->Jobs[Index], Target);
  return Own ? Known->compileOnce(Index, *Own, LineInfo).Value : nullptr;
}

Builder::Choice Builder::choosePartners(const Build &Unit) {
  const std::vector<Job> &Jobs = Known->Jobs;
  const std::optional<size_t> Self = Known->indexOf(*Unit.J);
  if (!Self || Jobs.size() == 1)
    return {};
  const LinkPlanner &Planner = Known->Planners.get(Unit.Target.Real, [&] {
    std::vector<LinkUnit> Units(Jobs.size());
    forEachInParallel(Jobs.size(), Known->Threads, [&](size_t I) {
      const Part Compiled = partOf(I, Unit.Target, /*LineInfo=*/false);
      Units[I] = {Compiled ? &Compiled->Symbols : nullptr, programOf(Jobs[I]),
                  Jobs[I].Objects.empty() ? Jobs[I].realFile()
                                          : Jobs[I].Objects.front()};
    });
    return LinkPlanner(std::move(Units));
  });
  if (!partOf(*Self, Unit.Target, /*LineInfo=*/false))
    return {};

  const LinkPlan Plan = Planner.plan(*Self);
  // A pointer may lead anywhere, and the optimiser sees the whole program.
  const bool NeedsWhole = any_of(Plan.Needed, [&](size_t I) {
    const Part Each = partOf(I, Unit.Target, /*LineInfo=*/false);
    return Each->Target.IsLto || Each->Symbols.CallsThroughPointer;
  });
  const auto Members = to_vector(NeedsWhole ? Plan.Whole : Plan.Needed);
  std::vector<Part> Parts(Members.size());
  forEachInParallel(Members.size(), Known->Threads, [&](size_t I) {
    if (Members[I] != *Self)
      Parts[I] = partOf(Members[I], Unit.Target, Unit.LineInfo);
  });
  Choice Result{.Ambiguous = Plan.Ambiguous};
  for (auto [Index, Each] : zip(Members, Parts)) {
    if (Each)
      Result.Whole.push_back(Each);
    if (Each && Plan.Needed.contains(Index))
      Result.Needed.push_back(Each);
  }
  return Result;
}

Expected<Build> Builder::link(Build Unit, const BuildOptions &Options,
                              bool IsShared) {
  std::string Obstacle;
  // True when the figures are final, and an error when they never will be.
  auto LinkWith = [&](ArrayRef<Part> Others) -> Expected<bool> {
    // In one order, so that each member of a program asks for the same link.
    std::vector<const Build *> Members = {&Unit};
    for (const Part &Each : Others)
      Members.push_back(Each.get());
    sort(Members, [](const Build *A, const Build *B) {
      return std::tie(A->J->Objects, A->J->Source.File) <
             std::tie(B->J->Objects, B->J->Source.File);
    });
    LinkInput Input{.TimeoutSeconds = Options.TimeoutSeconds};
    for (const Build *Each : Members) {
      Input.Files.push_back(Each->Code.Cubin);
      Input.IsLto |= Each->Target.IsLto;
      Input.Printed.push_back(Each->Printed.get());
    }
    auto Run = [&] {
      return linkDeviceCode(Unit.J->Tools, Unit.Target.Real, Input);
    };
    const Outcome<ToolOutput> Linked =
        IsShared && !Others.empty()
            ? Known->Links.get(
                  {Unit.Target.Real, {Input.Files.begin(), Input.Files.end()}},
                  Run)
            : Run();
    if (!Linked.Value)
      return createStringError(Linked.Fault);
    const ToolOutput &Output = *Linked.Value;
    if (const std::set<std::string> Refused = Output.refusedKernels();
        any_of(make_second_range(Unit.Own), [&](const std::string &Symbol) {
          return Refused.contains(Symbol);
        }))
      return createStringError("cannot link '" + Unit.J->Source.File +
                               "' for " + Unit.Target.Real + ":\n" +
                               StringRef(Output.Log).trim());
    if (!Output.Made) {
      Obstacle = Output.complaint();
      return false;
    }
    Unit.adopt(Output.Made);
    Unit.Partners = Others;
    return true;
  };

  // Most files need no other, and a link tells so sooner than a compile of all.
  Expected<bool> IsDone = false;
  if (IsDone && !Unit.Target.IsLto && !Unit.Symbols.CallsThroughPointer)
    IsDone = LinkWith({});
  if (IsDone && !*IsDone) {
    const Choice Partners = choosePartners(Unit);
    IsDone = LinkWith(Partners.Whole);
    if (IsDone && !*IsDone && Partners.Needed.size() < Partners.Whole.size())
      IsDone = LinkWith(Partners.Needed);
    if (!Partners.Ambiguous.empty())
      Obstacle =
          "several files define '" + demangledName(Partners.Ambiguous) + "'";
  }
  if (!IsDone)
    return IsDone.takeError();
  if (*IsDone) {
    if (Unit.Target.IsAssembled || Unit.Target.IsLto)
      Unit.NotFinal.clear();
    return Unit;
  }

  if (Unit.Target.IsLto) {
    CodeTarget Separate = Unit.Target;
    Separate.IsLto = false;
    if (Error E = Build::compile(*Unit.J, Separate, *Unit.Files, Options)
                      .moveInto(Unit))
      return E;
  }
  Unit.NotFinal = whyUnlinked(Obstacle);
  return Unit;
}

Expected<Build> Builder::compile(const Job &J, const CodeTarget &Target) {
  return Known->compile(*Known->indexOf(J), Target, {});
}

Expected<Build> Builder::unlinked(const Job &J, CodeTarget Target) {
  Target.IsLto = false;
  const Outcome<Build> &Unit =
      Known->compileOnce(*Known->indexOf(J), Target, /*LineInfo=*/false);
  if (!Unit.Value)
    return createStringError(Unit.Fault);
  return *Unit.Value;
}

Expected<Build> Builder::build(const Job &J, const CodeTarget &Target,
                               const BuildOptions &Options) {
  const size_t Index = *Known->indexOf(J);
  if (!isLinked(J))
    return Known->compile(Index, Target, Options);
  const Outcome<Build> &Unit =
      Known->compileOnce(Index, Target, Options.LineInfo);
  if (!Unit.Value)
    return createStringError(Unit.Fault);
  if (!Unit.Value->Own.empty())
    return link(*Unit.Value, Options, /*IsShared=*/true);
  Build NoKernels = *Unit.Value;
  NoKernels.adopt(std::make_shared<Image>());
  return NoKernels;
}

Expected<Build> Builder::build(const Job &J, const CodeTarget &Target,
                               FileContents Files,
                               const BuildOptions &Options) {
  Expected<Build> Unit = Build::compile(J, Target, std::move(Files), Options);
  if (!Unit || !isLinked(J))
    return Unit;
  return link(std::move(*Unit), Options, /*IsShared=*/false);
}

Expected<std::vector<KernelResources>>
Builder::figures(const Job &J, const CodeTarget &Target,
                 const BuildOptions &Options) {
  Expected<Build> Made = build(J, Target, Options);
  if (!Made)
    return Made.takeError();
  return Made->figures();
}

Diagnostics Builder::explainFailure(const Job &J, const CodeTarget &Target,
                                    const RewriteResult &Rewritten,
                                    StringRef Message) {
  const std::optional<PtxasLog> Log =
      expectedToOptional(parsePtxasLog(Message, J.Source.Codegen));
  if (!Log || Log->Errors.empty())
    return {};
  auto PtxWithLines = [&](Arch) -> Expected<std::string> {
    Build Unit(J, Target, Rewritten.Files, /*LineInfo=*/true);
    if (Message.starts_with("cannot link"))
      Unit.Partners = choosePartners(Unit).Whole;
    return Unit.ptx();
  };
  return checkBudgets(J.onEachTarget(Rewritten.Kernels), *Log, J.Source.Codegen,
                      PtxWithLines);
}

} // namespace regopt
