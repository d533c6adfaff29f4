#include "Build/BudgetCheck.h"

#include "Binary/KernelFilter.h"
#include "Binary/Ptx.h"
#include "Binary/Symbols.h"
#include "Build/CalleeOverCap.h"
#include "Target/Occupancy.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace regopt {
namespace {

constexpr StringLiteral InsteadOfSharedSpills =
    "move chosen values to shared memory with 'park(...)' on a region or "
    "'place(shared)' on a variable instead";

/// Why ptxas refused to spill to shared memory, if that is what Message says.
std::optional<std::string> sharedSpillRefusal(StringRef Message,
                                              const CodegenOptions &Codegen) {
  if (!Message.contains("enable_smem_spilling") &&
      !Message.contains_insensitive("smem spilling"))
    return std::nullopt;
  if (Message.contains("per-function"))
    return Codegen.DeviceDebug   ? "under -G"
           : Codegen.Relocatable ? "under -rdc"
                                 : "when it compiles each function by itself";
  if (Message.contains("dynamic"))
    return "in a kernel that uses dynamic shared memory";
  if (Message.contains_insensitive("abi"))
    return "in a kernel that makes a real call: printf, assert, malloc, "
           "recursion or a function pointer";
  if (Message.contains("setmax"))
    return "in a kernel that uses setmaxnreg";
  return ("here: " + Message).str();
}

class BudgetChecker {
public:
  BudgetChecker(ArrayRef<KernelSummary> Kernels, const PtxasLog &Log,
                const CodegenOptions &Codegen, PtxProvider CompileToPtx,
                bool WithAdvice)
      : Kernels(Kernels), Log(Log), Codegen(Codegen),
        CompileToPtx(CompileToPtx), WithAdvice(WithAdvice),
        Matches(matchKernels(Log.Kernels, Kernels)) {}

  Diagnostics run() {
    for (const std::string &Message : Log.Errors)
      explainFailure(Message);
    // After an error ptxas's figures describe no code.
    if (!Log.Errors.empty())
      return std::move(Diags);
    for (auto [Made, Source] : zip(Log.Kernels, Matches)) {
      if (!Source) {
        reportUnmatched(Made);
      } else if (Source->HasDirectives) {
        checkCap(*Source, Made);
        checkSpills(*Source, Made);
        checkCallRegions(*Source, Made);
        if (WithAdvice)
          checkSharedMemory(*Source, Made);
        checkPlacements(*Source, Made);
      }
    }
    return std::move(Diags);
  }

private:
  const KernelName &nameOf(const KernelSummary &K) {
    if (Names.empty())
      Names = nameKernels(Kernels);
    return Names[&K - Kernels.data()];
  }

  void explainFailure(StringRef Message) {
    if (std::optional<std::string> Why = sharedSpillRefusal(Message, Codegen))
      return explainSharedSpills(*Why);
    SmallVector<StringRef, 5> Parts;
    if (Regex("function '([^']+)' uses too much shared data "
              "\\((0x[0-9a-f]+) bytes.*, (0x[0-9a-f]+) max")
            .match(Message, &Parts))
      explainSharedOverflow(Parts[1], Parts[2], Parts[3]);
    else if (std::optional<CalleeOverCap> Call = CalleeOverCap::parse(Message))
      explainCallee(*Call);
  }

  /// ptxas does not name the kernel, so each candidate is shown.
  void explainSharedSpills(StringRef Why) {
    std::set<SourcePos> Clauses;
    for (const KernelSummary &K : Kernels)
      if (K.SpillTo == Spill::Shared)
        Clauses.insert(K.SpillWhere);
    if (Clauses.empty())
      return;
    Diagnostic &D = Diags.error(*Clauses.begin(),
                                "ptxas cannot spill to shared memory " + Why);
    for (const SourcePos &Other : drop_begin(Clauses))
      D.note(Other, "ptxas does not name the kernel; it may also be this one");
    D.advise(InsteadOfSharedSpills);
  }

  /// The kernel behind a symbol in one of ptxas's errors, on each target.
  std::vector<const KernelSummary *> kernelsNamed(StringRef Symbol) const {
    std::set<Arch> Targets;
    for (const KernelSummary &K : Kernels)
      Targets.insert(K.Target);
    std::vector<KernelResources> Probes;
    for (Arch Target : Targets)
      Probes.push_back({Symbol.str(), Target});
    std::vector<const KernelSummary *> Found = matchKernels(Probes, Kernels);
    erase(Found, nullptr);
    return Found;
  }

  void explainSharedOverflow(StringRef Symbol, StringRef UsedText,
                             StringRef MaxText) {
    unsigned Used = 0, Max = 0;
    if (UsedText.getAsInteger(0, Used) || MaxText.getAsInteger(0, Max))
      return;
    for (const KernelSummary *K : kernelsNamed(Symbol)) {
      if (!K->AddedSharedBytes || K->AddedSharedBytes > Used)
        continue;
      Diagnostic &D = Diags.error(
          nameOf(*K).Where,
          formatv("'{}' needs {} bytes of static shared memory ({} of its own "
                  "+ {} from 'place(shared)' and 'park'), {} more than the {} "
                  "that a block may have",
                  nameOf(*K).Label, Used, Used - K->AddedSharedBytes,
                  K->AddedSharedBytes, Used - Max, Max));
      noteSharedVariables(D, *K);
      D.advise("keep less in shared memory, or lower 'threads'");
      return;
    }
  }

  void explainCallee(const CalleeOverCap &Call) {
    const std::vector<const KernelSummary *> Named = kernelsNamed(Call.Kernel);
    const KernelSummary *K = Named.empty() ? nullptr : Named.front();
    const RegionSummary *Region = K ? regionOf(*K, Call.Callee) : nullptr;
    // The compile stops at the target that fails.
    const Arch Target = Log.Kernels.empty() ? 0 : Log.Kernels.back().Target;
    if (!Region && !Modules.contains(Target))
      if (auto &Module = Modules[Target];
          auto Text = expectedToOptional(CompileToPtx(Target)))
        Module.emplace(*Text);
    Call.explain(K, K ? &nameOf(*K) : nullptr, Region,
                 Region || !Modules[Target] ? nullptr : &*Modules[Target],
                 Diags);
  }

  void reportUnmatched(const KernelResources &Made) {
    if (!Unmatched) {
      std::set<const KernelSummary *> Taken(Matches.begin(), Matches.end());
      Unmatched.emplace();
      for (const KernelSummary &K : Kernels)
        if (K.HasDirectives && !Taken.count(&K))
          Unmatched->push_back(&K);
    }
    for (const KernelSummary *K : *Unmatched)
      if (K->Target == Made.Target &&
          templateName(demangledName(K->Mangled)) ==
              templateName(demangledName(Made.Mangled)))
        Diags.warning(nameOf(*K).Where,
                      "the budget of '" + nameOf(*K).Label +
                          "' is not checked: its instantiations "
                          "cannot be told apart in ptxas's output");
  }

  void checkCap(const KernelSummary &K, const KernelResources &Made) {
    if (K.Cap && K.Cap->FromDirective && Made.Registers > K.Cap->Registers) {
      Diagnostic &D = Diags.error(
          K.Cap->Where,
          formatv("'{}' uses {} registers on {}, over the {} that '{}' allows",
                  nameOf(K).Label, Made.Registers, Made.TargetName,
                  K.Cap->Registers, K.Cap->Spelling));
      if (K.Cap->Registers < MinRegisterCap)
        D.advise(formatv("ptxas raises every cap to {}", MinRegisterCap));
      else
        D.advise("ptxas did not apply the cap; an option passed with -Xptxas "
                 "may override it");
    }
    if (!Codegen.MaxRegCount || !(K.Cap ? WithAdvice : bool(K.Threads)) ||
        Made.Registers <= std::max(*Codegen.MaxRegCount, MinRegisterCap))
      return;
    Diags
        .warning(K.Cap && K.Cap->Where.isValid() ? K.Cap->Where
                                                 : nameOf(K).Where,
                 formatv("-maxrregcount={} has no effect on '{}', which uses "
                         "{} registers on {}: {}",
                         *Codegen.MaxRegCount, nameOf(K).Label, Made.Registers,
                         Made.TargetName,
                         K.Threads ? "launch bounds override it"
                                   : "the kernel's own cap overrides it"))
        .advise(formatv("state the budget as 'maxregs({})' in the kernel's "
                        "directive",
                        *Codegen.MaxRegCount));
  }

  void checkSpills(const KernelSummary &K, KernelResources Made) {
    if (K.SpillTo == Spill::Local ||
        (K.SpillTo == Spill::Shared && !WithAdvice))
      return;
    if (any_of(Log.Functions, [](const auto &F) { return F.spills(); }))
      if (const PtxModule *Module = ptxFor(K))
        addReachedFunctions(Made, Log, *Module);
    if (!Made.spills())
      return;
    std::string Amount =
        formatv("{} bytes of stores and {} of loads on {}",
                Made.SpillStoreBytes, Made.SpillLoadBytes, Made.TargetName);
    if (K.SpillTo == Spill::Shared) {
      Diags
          .warning(K.SpillWhere,
                   "'" + nameOf(K).Label +
                       "' still spills to local memory: " + Amount)
          .advise("ptxas takes only the shared memory that costs no block, and "
                  "none across a real call; " +
                  InsteadOfSharedSpills);
      return;
    }
    Diagnostic &D = Diags.error(
        K.SpillWhere,
        "'" + nameOf(K).Label + "' spills despite 'spill(none)': " + Amount);
    for (const FunctionResources &Callee : Made.Callees) {
      if (!Callee.spills())
        continue;
      const RegionSummary *Region = regionOf(K, Callee.Mangled);
      D.note(Region ? Region->Begin : SourcePos(),
             formatv("{} bytes of the stores are in {}", Callee.SpillStoreBytes,
                     describe(K, Callee.Mangled)));
    }
    if (K.Cap)
      D.note(K.Cap->Where, formatv("'{}' caps it at {} registers",
                                   K.Cap->Spelling, K.Cap->Registers));
    D.advise("'regopt explain' shows the lines that spill, with " +
             kernelOption(nameOf(K), Names));
  }

  /// ptxas prints no register count for a function, but it does obey the cap
  /// that the PTX carries.
  void checkCallRegions(const KernelSummary &K, const KernelResources &Made) {
    if (!Codegen.Relocatable)
      return;
    for (const FunctionResources &F : Log.Functions) {
      const RegionSummary *Region = regionOf(K, F.Mangled);
      if (F.Target != Made.Target || !Region || !Region->MaxRegs)
        continue;
      const PtxModule *Module = ptxFor(K);
      const PtxFunction *Outlined = Module ? Module->find(F.Mangled) : nullptr;
      // A template's other instantiations have the same tag and may have
      // another cap.
      if (Outlined && Module->reachedFrom(Made.Mangled).count(F.Mangled) &&
          Outlined->MaxRegisters.value_or(MaxRegistersPerThread) >
              *Region->MaxRegs)
        Diags.warning(Region->Begin,
                      formatv("the compiler did not apply 'maxregs({})' to the "
                              "function that region '{}' became",
                              *Region->MaxRegs, Region->Name));
    }
  }

  void checkSharedMemory(const KernelSummary &K, const KernelResources &Made) {
    const Gpu *G = findGpu(Made.Target);
    if (!K.AddedSharedBytes || !K.Threads || !G)
      return;
    // ptxas drops what is never used.
    unsigned Added = std::min(K.AddedSharedBytes, Made.SharedBytes);
    Launch With{Made.Registers, *K.Threads, Made.SharedBytes, Made.Barriers};
    Launch Without = With;
    Without.SharedBytes -= Added;
    std::optional<Occupancy> Now = computeOccupancy(*G, With),
                             Before = computeOccupancy(*G, Without);
    if (!Now || !Before || Now->Blocks >= Before->Blocks)
      return;
    Diagnostic &D = Diags.warning(
        nameOf(K).Where,
        formatv("shared memory lowers the occupancy of '{}' on {} from {} to "
                "{} blocks per SM ({:P0} to {:P0})",
                nameOf(K).Label, Made.TargetName, Before->Blocks, Now->Blocks,
                Before->fraction(), Now->fraction()));
    D.advise(formatv("a block takes {} bytes of its own + {} from "
                     "'place(shared)' and 'park' + {} for the driver = {}, of "
                     "the SM's {}",
                     Without.SharedBytes, Added, G->ReservedSharedBytes,
                     Made.SharedBytes + G->ReservedSharedBytes,
                     G->SharedBytesPerSm));
    noteSharedVariables(D, K);
  }

  void checkPlacements(const KernelSummary &K, const KernelResources &Made) {
    // -G keeps every variable in memory.
    if (Codegen.DeviceDebug)
      return;
    for (const PlacedVariable &V : K.Placed) {
      auto HoldsIt = [&](const FunctionResources &F) {
        return F.StackBytes >= static_cast<int>(V.Bytes);
      };
      if (V.Place != Placement::Registers ||
          (Made.StackBytes < V.Bytes && none_of(Log.Functions, HoldsIt)))
        continue;
      const PtxModule *Module = ptxFor(K);
      if (!Module)
        return;
      std::set<std::string> Symbols = Module->reachedFrom(Made.Mangled);
      Symbols.insert(Made.Mangled);
      for (const std::string &Symbol : Symbols)
        if (const PtxFunction *F = Module->find(Symbol))
          for (const FrameSlot &Slot : F->Slots)
            if (Slot.Bytes >= V.Bytes)
              checkLeftLocalMemory(V, Slot, Made.TargetName);
    }
    checkSpilledPlacements(K, Made);
  }

  /// An array in memory is both written and read there. Asking for both keeps
  /// out another array that merely shares a line with this one.
  void checkLeftLocalMemory(const PlacedVariable &V, const FrameSlot &Slot,
                            StringRef Target) {
    const SourcePos *Read = nullptr;
    bool IsWritten = false;
    for (const FrameAccess &Each : Slot.Accesses)
      for (const SourcePos &Use :
           concat<const SourcePos>(ArrayRef(V.Where), V.Uses))
        if (any_of(Each.Lines, [&](auto &Line) { return Line.isAt(Use); })) {
          IsWritten |= Each.Kind != FrameAccess::Load;
          Read = Each.Kind != FrameAccess::Store ? &Use : Read;
        }
    if (Read && IsWritten)
      Diags
          .warning(V.Where, "'" + V.Name + "' is still in local memory on " +
                                Target + " despite 'place(registers)'")
          .note(*Read, "this line uses it there")
          .advise("'place(shared)' takes any index");
  }

  /// No name reaches ptxas, so which values it has spilled is not known.
  void checkSpilledPlacements(const KernelSummary &K,
                              const KernelResources &Made) {
    const auto First = find_if(K.Placed, [&](const PlacedVariable &V) {
      return V.Place == Placement::Registers;
    });
    if (First != K.Placed.end() && Made.spills())
      Diags
          .warning(First->Where,
                   formatv("'{}' may be back in local memory despite "
                           "'place(registers)': '{}' spills {} bytes on {}",
                           First->Name, nameOf(K).Label, Made.SpillStoreBytes,
                           Made.TargetName))
          .advise("allow more registers, or use 'place(shared)'");
  }

  const PtxModule *ptxFor(const KernelSummary &K) {
    auto [Entry, IsNew] = Modules.try_emplace(K.Target);
    if (IsNew) {
      if (Expected<std::string> Text = CompileToPtx(K.Target))
        Entry->second.emplace(*Text);
      else
        Diags.warning(nameOf(K).Where, "cannot finish checking '" +
                                           nameOf(K).Label +
                                           "': " + toString(Text.takeError()));
    }
    return Entry->second ? &*Entry->second : nullptr;
  }

  static const RegionSummary *regionOf(const KernelSummary &K,
                                       StringRef Symbol) {
    for (const RegionSummary &Region : K.Regions)
      if (!Region.SymbolTag.empty() && Symbol.contains(Region.SymbolTag))
        return &Region;
    return nullptr;
  }

  static std::string describe(const KernelSummary &K, StringRef Callee) {
    if (const RegionSummary *Region = regionOf(K, Callee))
      return "region '" + Region->Name + "'";
    return "'" + demangledName(Callee) + "'";
  }

  static void noteSharedVariables(Diagnostic &D, const KernelSummary &K) {
    for (const PlacedVariable &V : K.Placed)
      if (V.Place == Placement::Shared && K.Threads)
        D.note(V.Where, formatv("'{}' takes {} bytes x {} threads = {}", V.Name,
                                V.Bytes, *K.Threads, V.Bytes * *K.Threads));
  }

  ArrayRef<KernelSummary> Kernels;
  const PtxasLog &Log;
  const CodegenOptions &Codegen;
  PtxProvider CompileToPtx;
  const bool WithAdvice;
  std::vector<const KernelSummary *> Matches;
  /// Made when the first is needed.
  std::vector<KernelName> Names;
  std::optional<std::vector<const KernelSummary *>> Unmatched;
  std::map<Arch, std::optional<PtxModule>> Modules;
  Diagnostics Diags;
};

} // namespace

Diagnostics checkBudgets(ArrayRef<KernelSummary> Kernels, const PtxasLog &Log,
                         const CodegenOptions &Codegen,
                         PtxProvider CompileToPtx, bool WithAdvice) {
  return BudgetChecker(Kernels, Log, Codegen, CompileToPtx, WithAdvice).run();
}

Diagnostics checkBudgets(ArrayRef<KernelSummary> Kernels, StringRef Log,
                         const CodegenOptions &Codegen,
                         PtxProvider CompileToPtx) {
  Expected<PtxasLog> Figures = parsePtxasLog(Log, Codegen);
  if (Figures)
    return checkBudgets(Kernels, *Figures, Codegen, CompileToPtx);
  Diagnostics Diags;
  Diags.error({}, toString(Figures.takeError()));
  return Diags;
}

} // namespace regopt
