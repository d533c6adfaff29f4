#include "Advice/Proposals.h"

#include "Binary/Symbols.h"
#include "Search/BudgetSteps.h"
#include "Search/RelatedFiles.h"
#include "Search/Storage.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt::search {

static bool wantsFewerRegisters(const KernelReport &K) {
  const Figures &Built = K.Built;
  return Built.Fit && Built.Fit->limitedBy() == Limit::Registers &&
         !K.ThreadsAssumed &&
         (!K.Ran || K.Ran->Sizes[0].Size.blocks() >= K.Ran->Sizes[0].room());
}

bool mayHaveProposals(const KernelReport &K) {
  return none_of(K.Findings, [](auto &F) { return F.Cause == "debug"; }) &&
         (K.Built.spillBytes() || wantsFewerRegisters(K) ||
          any_of(K.Findings, [](const Finding &F) {
            return F.Cause == "assert" ||
                   (F.Kind == "local_memory" && F.IsProblem);
          }));
}

/// "'a', 'b' and 'c'".
static std::string listOf(ArrayRef<std::string> All) {
  const SetVector<StringRef> Distinct(All.begin(), All.end());
  const ArrayRef<StringRef> Names = Distinct.getArrayRef();
  return "'" + join(Names.drop_back(), "', '") +
         (Names.size() > 1 ? "' and '" : "") + Names.back().str() + "'";
}

namespace {

/// A variable in local memory, in a function that a patch may edit.
struct Resident {
  size_t Index;
  const Finding *Found;
  const OutlineVariable *Variable;
  const FunctionOutline *Function;
};

class Proposer {
public:
  Proposer(const KernelReport &K, const Subject &Kernel, const Binary &Original)
      : K(K), Kernel(Kernel), Original(Original) {
    for (auto [Index, F] : enumerate(K.Findings))
      if (F.Kind == "local_memory" && F.IsProblem)
        addResident(Index, F);
  }

  Proposals run() {
    if (K.Built.cannotLaunch()) {
      add({forLaunch()});
      return Result;
    }
    add({withoutCopies()});
    add({gridConstants()});
    add({placements(/*Prefer=*/true), placements(/*Prefer=*/false)});
    if (K.Built.spillBytes())
      add(forSpills());
    else if (wantsFewerRegisters(K) && Kernel.isLaunchKnown())
      add(forOccupancy());
    if (const std::vector<size_t> Calls = findings("call", "assert");
        !Calls.empty() && Kernel.Functions.front().MayDropAsserts)
      add({{.Aim = Goal::FewerRegisters,
            .Flag = "-DNDEBUG",
            .Summary = "Build with -DNDEBUG, which takes out every assert.",
            .Answers = Calls}});
    return Result;
  }

private:
  void addResident(size_t Index, const Finding &F) {
    if (const auto Owner = Kernel.OwnersLeftAlone.find(F.Variable);
        Owner != Kernel.OwnersLeftAlone.end())
      Result.Untried.insert(formatv("Nothing was tried in '{}': {}.",
                                    Owner->second,
                                    Kernel.LeftAlone.at(Owner->second)));
    for (const FunctionOutline &Function : Kernel.Functions)
      for (const OutlineVariable &V : Function.Variables)
        if (V.Where == F.Variable && V.Name == F.Variables.front() &&
            !V.IsPlaced) {
          Residents.push_back({Index, &F, &V, &Function});
          return;
        }
  }

  std::vector<size_t> findings(StringRef Kind, StringRef Cause = "") const {
    std::vector<size_t> Indices;
    for (auto [Index, F] : enumerate(K.Findings))
      if (F.Kind == Kind && (Cause.empty() || F.Cause == Cause))
        Indices.push_back(Index);
    return Indices;
  }

  bool knowsBlock() const {
    return Kernel.Kernel.Threads || Kernel.MostThreads;
  }

  void add(const Alternatives &All) {
    Alternatives Kept;
    for (const Proposal &Each : All)
      if (Each.Plan.needsBlockSize() && !knowsBlock())
        Result.WantsBlockSize = true;
      else if ((Each.Plan.size() || !Each.Flag.empty()) &&
               none_of(Kept, [&](auto &Old) { return Old.Plan == Each.Plan; }))
        Kept.push_back(Each);
    if (!Kept.empty())
      Result.Lists.push_back(std::move(Kept));
  }

  Proposal forLaunch() const {
    const unsigned Threads = K.Built.Launched.Threads;
    const Budget Limit =
        Kernel.MostThreads == Threads
            ? Budget{.Blocks = 1}
            : Budget{.MaxRegs = registersForBlocks(Threads, 1)};
    return {Goal::Launch, Candidate().with(Limit), "",
            formatv("Make the compiler fit a block of {} threads.", Threads),
            findings("occupancy")};
  }

  /// Each file that compiles the function sees its own calls of it.
  bool sparesCopyEverywhere(const Resident &Each) const {
    for (const ParsedFile &File : Kernel.Related->files())
      for (const FunctionOutline &Function : File.Parsed.Outlines)
        for (const OutlineVariable &V : Function.Variables)
          if (V.Where == Each.Variable->Where &&
              V.WithoutCopy != Each.Variable->WithoutCopy)
            return false;
    return all_of(Each.Variable->WithoutCopy, [&](const auto &Edit) {
      return Edit.first.Begin.File == Each.Function->Begin.File;
    });
  }

  Proposal withoutCopies() const {
    Proposal All;
    std::vector<std::string> OfKernel, OfCallees, Parts;
    for (const Resident &Each : Residents) {
      if (Each.Variable->WithoutCopy.empty() || !sparesCopyEverywhere(Each))
        continue;
      for (const auto &[Span, Text] : Each.Variable->WithoutCopy)
        All.Plan = All.Plan.with(
            Pragma{.Kind = Pragma::Text, .Where = Span.Begin, .Values = Text});
      All.Answers.push_back(Each.Index);
      (Each.Function->Mangled == Kernel.Kernel.Mangled ? OfKernel : OfCallees)
          .push_back(Each.Variable->Name);
    }
    if (!OfKernel.empty())
      Parts.push_back("Declare " + listOf(OfKernel) +
                      " const __grid_constant__, so that threads read it in "
                      "place.");
    if (!OfCallees.empty())
      Parts.push_back("Pass " + listOf(OfCallees) + " by const reference.");
    All.Summary = join(Parts, " ");
    return All;
  }

  /// For parameters whose other declarations an edit cannot reach.
  Proposal gridConstants() const {
    const FunctionOutline &Own = Kernel.Functions.front();
    Proposal All;
    std::vector<std::string> Names;
    for (const Resident &Each : Residents)
      if (Each.Function == &Own &&
          is_contained(Own.usableGridConstants(), Each.Variable->Name) &&
          !sparesCopyEverywhere(Each)) {
        Names.push_back(Each.Variable->Name);
        All.Plan = All.Plan.with(Pragma::gridConstant(Own, Names.back()));
        All.Answers.push_back(Each.Index);
      }
    if (!Names.empty())
      All.Summary = "Make " + listOf(Names) +
                    " a grid constant, so that threads read it in place.";
    return All;
  }

  std::optional<Pragma> inlining(const Finding &F) const {
    for (const FunctionOutline &Each : drop_begin(Kernel.Functions))
      if (!F.Callee.empty() && Each.MayInline && Each.When == "" &&
          Each.InlineDirectiveAt.isValid() &&
          demangledSignature(Each.Mangled) == demangledSignature(F.Callee))
        return Pragma{.Kind = Pragma::Inline,
                      .Where = Each.InlineDirectiveAt,
                      .Names = {Each.Name}};
    return std::nullopt;
  }

  /// A home for each variable that can have one: the likelier of two if Prefer.
  Proposal placements(bool Prefer) {
    // Past these sizes selects cost more than they save, and registers run out.
    constexpr unsigned MostSelectedBytes = 64, MostBytes = 512;
    unsigned Room = sharedRoom(Kernel, Original);
    Proposal All;
    std::map<std::string, std::vector<std::string>> Names;
    for (const auto &[Index, F, V, Function] : Residents) {
      const bool FitsShared =
          V->mayBePlaced(Placement::Shared) && V->Bytes <= Room;
      Result.WantsBlockSize |= FitsShared && !knowsBlock();
      const bool MayShare = FitsShared && knowsBlock(),
                 MayHold = V->mayBePlaced(Placement::Registers) &&
                           V->Bytes <= MostBytes && F->Callee.empty(),
                 IsCheap = !V->RuntimeIndex || V->Bytes <= MostSelectedBytes;
      if (const std::optional<Pragma> Inline = inlining(*F);
          Inline && !V->RuntimeIndex && V->WithoutCopy.empty() &&
          (Prefer || !MayShare)) {
        All.Plan = All.Plan.with(*Inline);
        Names["Inline {}."].push_back(Inline->Names[0]);
      } else if (MayShare && (!MayHold || IsCheap != Prefer)) {
        Room -= V->Bytes;
        All.Plan = All.Plan.with(Pragma::place(*V, Placement::Shared));
        Names["Keep {} in shared memory."].push_back(V->Name);
      } else if (MayHold && (IsCheap || !Prefer)) {
        All.Plan = All.Plan.with(Pragma::place(*V, Placement::Registers));
        Names["Keep {} in registers."].push_back(V->Name);
      } else {
        if (V->Bytes >
            std::max(MostBytes, knowsBlock() ? sharedRoom(Kernel, Original)
                                             : MaxStaticSharedBytes / WarpSize))
          Result.Untried.insert(formatv(
              "'{}' is too large for registers or shared memory.", V->Name));
        continue;
      }
      All.Answers.push_back(Index);
    }
    All.Summary = join(
        map_range(
            Names,
            [](const auto &Each) {
              return formatv(Each.first.c_str(), listOf(Each.second)).str();
            }),
        " ");
    return All;
  }

  Alternatives forSpills() const {
    Alternatives All;
    auto Add = [&](const Candidate &Plan, const std::string &Summary) {
      All.push_back({Goal::FewerSpills, Plan, "", Summary, findings("spill")});
    };
    // A spilled word is stored once, as a rule.
    const unsigned Wanted = Original.Registers + Original.SpillStoreBytes / 8;
    const BudgetSteps::Step *Looser = nullptr;
    for (const BudgetSteps::Step &Each : Budgets.steps())
      if (Each.Registers > Original.Registers &&
          (!Looser || Each.Registers >= Wanted))
        Looser = &Each;
    if (Budgets.canSpillToShared() && !Original.HasCalls)
      Add(Candidate().with(Budget{.SpillShared = true}),
          "Spill to shared memory in place of local memory.");
    if (Looser && Kernel.isLaunchKnown())
      Add(Candidate().with(Looser->Limit),
          formatv("Allow {} registers.", Looser->Registers));
    if (const std::optional<Pragma> Park = bestPark())
      Add(Candidate().with(*Park), parking(*Park) + ".");
    return All;
  }

  Alternatives forOccupancy() const {
    const Budget Limit = Budgets.below(Original.Registers, 1);
    if (!Limit.isCap())
      return {};
    const std::string Cap =
        formatv("at {} registers, so that more blocks run at once.",
                Budgets.registersUnder(Limit));
    Alternatives All;
    auto Add = [&](ArrayRef<Pragma> More, const std::string &Summary) {
      All.push_back({Goal::MoreBlocks, Candidate().with(Limit).with(More), "",
                     Summary, findings("occupancy")});
    };
    Add({}, "Cap the kernel " + Cap);
    if (const std::optional<Pragma> Park = bestPark())
      Add(*Park, parking(*Park) + ", and cap the kernel " + Cap);
    return All;
  }

  std::optional<Pragma> bestPark() const {
    const CutFinder Cuts(Kernel.Functions);
    const StorageMoves Moves =
        findStorageMoves(Kernel, Original, Cuts.blocks());
    return Moves.Parks.empty() ? std::nullopt : std::optional(Moves.Parks[0]);
  }

  static std::string parking(const Pragma &Park) {
    return formatv("Park {} in shared memory during the loop at line {}",
                   listOf(Park.Names), Park.Where.Line);
  }

  const KernelReport &K;
  const Subject &Kernel;
  const Binary &Original;
  const BudgetSteps Budgets{Kernel, Original};
  std::vector<Resident> Residents;
  Proposals Result;
};

} // namespace

Proposals propose(const KernelReport &K, const Subject &Kernel,
                  const Binary &Original) {
  return Proposer(K, Kernel, Original).run();
}

} // namespace regopt::search
