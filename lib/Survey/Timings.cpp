#include "Survey/Timings.h"

#include "Binary/Symbols.h"
#include "Report/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace regopt {

struct Timings::Claim {
  KernelReport *Kernel;
  const ObjectFacts *Object;
  Entries Won;
  /// The places of other kernels that fit some of them as well.
  std::set<std::string> Rivals;
};

static std::set<std::string> binariesOf(ArrayRef<profile::Profile> Profiles) {
  std::set<std::string> Paths;
  for (const profile::Profile &Run : Profiles)
    Paths.insert(Run.Binaries.begin(), Run.Binaries.end());
  return Paths;
}

Timings::Timings(ArrayRef<profile::Profile> Profiles)
    : Files(binariesOf(Profiles)) {
  double Longest = 0;
  for (auto [Index, Run] : enumerate(Profiles)) {
    RunReport &Total = Runs.emplace_back(
        RunReport{Run.Command, Run.GpuName, Run.Card, Run.Multiprocessors, 0,
                  Run.milliseconds(), Run.WallSeconds, Run.WasCutShort,
                  !Run.Failure.empty()});
    Milliseconds += Total.Milliseconds;
    if (Total.Milliseconds > Longest) {
      Longest = Total.Milliseconds;
      Card = Run.Card;
    }
    for (const std::string &Gap : Run.Gaps)
      Gaps.push_back(formatv("In '{}', {}.", Run.Command, Gap));
    for (const profile::KernelTime &Kernel : Run.Kernels) {
      Total.Launches += Kernel.launches();
      std::map<Geometry, SizeTime> Sizes;
      for (const profile::LaunchGroup &Group : Kernel.Groups) {
        SizeTime &Sum =
            Sizes
                .try_emplace(Group.Size,
                             SizeTime{Group.Size, Index, Run.Multiprocessors})
                .first->second;
        Sum.Launches += Group.Launches;
        Sum.Milliseconds += Group.Milliseconds;
      }
      std::vector<Entry> &Namesakes =
          Launched[demangledSignature(Kernel.Symbol)];
      for (const SizeTime &Time : make_second_range(Sizes))
        Namesakes.push_back(
            {Kernel.Symbol, Kernel.Registers, Kernel.StaticSharedBytes, Time});
    }
  }
  for (std::vector<Entry> &Namesakes : make_second_range(Launched))
    sort(Namesakes, [](const Entry &A, const Entry &B) {
      return std::tie(B.Time.Milliseconds, A.Time.Run, A.Time.Size, A.Symbol) <
             std::tie(A.Time.Milliseconds, B.Time.Run, B.Time.Size, B.Symbol);
    });
}

bool Timings::mayHaveRun(StringRef Symbol) const {
  return Launched.contains(demangledSignature(Symbol));
}

/// The symbol of a kernel that is local to its file may name the file, between
/// two hashes: "step_cu" in `_GLOBAL__N__5c1e07aa_7_step_cu_9d4f3b20`.
static StringRef fileIn(StringRef Symbol) {
  static const Regex Mark("(_GLOBAL__N__|_INTERNAL_|__nv_static_[0-9]+__)[0-9a-"
                          "f]{8}_([0-9]+)_(.*)");
  SmallVector<StringRef, 4> Parts;
  size_t Length = 0;
  return Mark.match(Symbol, &Parts) && to_integer(Parts[2], Length)
             ? Parts[3].take_front(Length)
             : "";
}

/// CUPTI gives what a launch sets aside, which is never less than this.
static bool haveSameRegisters(unsigned Reported, unsigned Compiled) {
  constexpr unsigned Least = 16;
  return std::max(Reported, Least) == std::max(Compiled, Least);
}

std::optional<Timings::Likeness> Timings::likeness(const Entry &E,
                                                   const KernelReport &K,
                                                   const ObjectFacts &Object) {
  const bool IsExact = Object.Symbols ? Object.Symbols->contains(E.Symbol)
                                      : E.Symbol == K.Mangled;
  if (!IsExact) {
    const StringRef Theirs = fileIn(E.Symbol), Ours = fileIn(K.Mangled);
    if (!Theirs.empty() && !Ours.empty() && Theirs != Ours)
      return std::nullopt;
  }
  // LaunchedThreads is the largest block that the source launches.
  const unsigned Threads = E.Time.Size.threads();
  const int Block = Threads > K.Bounds.value_or(Threads)            ? 0
                    : Threads > K.LaunchedThreads.value_or(Threads) ? 1
                    : Threads != K.LaunchedThreads                  ? 2
                                                                    : 3;
  return Likeness(!Object.IsElsewhere, IsExact,
                  haveSameRegisters(E.Registers, K.Built.Registers),
                  E.StaticSharedBytes == K.Built.SharedBytes, Block);
}

void Timings::apply(const Entries &Launches, KernelReport &K) const {
  const Entry &Heaviest = *Launches.front();
  Timing &Ran = K.Ran.emplace();
  Ran.Registers = haveSameRegisters(Heaviest.Registers, K.Built.Registers)
                      ? K.Built.Registers
                      : Heaviest.Registers;
  auto Fit = [](Arch Card, const Launch &L) {
    const Gpu *G = findGpu(Card);
    return G && L.Threads ? computeOccupancy(*G, L) : std::nullopt;
  };
  for (const Entry *E : Launches) {
    SizeTime &Time = Ran.Sizes.emplace_back(E->Time);
    Time.Fit =
        Fit(Runs[Time.Run].Card, {Ran.Registers, Time.Size.threads(),
                                  E->StaticSharedBytes + Time.Size.SharedBytes,
                                  K.Built.Launched.Barriers});
    Ran.Launches += Time.Launches;
    Ran.Milliseconds += Time.Milliseconds;
  }
  Ran.Share = Ran.Milliseconds / Milliseconds;

  K.Target = Runs[Heaviest.Time.Run].Card;
  K.ThreadsAssumed = false;
  K.RefusedThreads.reset();
  for (Figures *F : {&K.Built, K.Plain ? &*K.Plain : nullptr})
    if (F) {
      F->Launched.Threads = Heaviest.Time.Size.threads();
      F->Launched.SharedBytes = F->SharedBytes + Heaviest.Time.Size.SharedBytes;
      F->Fit = Fit(K.Target, F->Launched);
    }
  if (K.NotFinal.empty() &&
      parseArch(K.TargetName).value_or(K.Target) / 10 != K.Target / 10)
    K.NotFinal = formatv("these figures are for {}, and the GPU is an {}",
                         K.TargetName, archName(K.Target));
}

void Timings::guess(KernelReport &K, const ObjectFacts &Object) const {
  const auto Found = Launched.find(K.Signature);
  if (Found == Launched.end())
    return;
  Claim Alone{&K, &Object};
  distribute(Found->second, Alone);
  if (!Alone.Won.empty())
    apply(Alone.Won, K);
}

Timings::Entries Timings::distribute(ArrayRef<Entry> Namesakes,
                                     MutableArrayRef<Claim> Claims) {
  // A kernel is one build, so the launches that fit best choose first.
  std::multimap<std::optional<Likeness>, const Entry *, std::greater<>> Queue;
  for (const Entry &E : Namesakes) {
    std::optional<Likeness> Best;
    for (const Claim &C : Claims)
      Best = std::max(Best, likeness(E, *C.Kernel, *C.Object));
    Queue.emplace(Best, &E);
  }
  Entries Left;
  for (const Entry *E : make_second_range(Queue)) {
    std::optional<Likeness> Best;
    std::vector<Claim *> Equals;
    for (Claim &C : Claims) {
      const std::optional<Likeness> Own = likeness(*E, *C.Kernel, *C.Object);
      if (!Own || Own < Best ||
          (!C.Won.empty() &&
           (C.Won[0]->Registers != E->Registers ||
            C.Won[0]->StaticSharedBytes != E->StaticSharedBytes)))
        continue;
      if (std::exchange(Best, Own) < Own)
        Equals.clear();
      Equals.push_back(&C);
    }
    if (Equals.empty()) {
      Left.push_back(E);
      continue;
    }
    Claim &Winner = *Equals.front();
    Winner.Won.push_back(E);
    // Copies of a header's kernel are one kernel to the user.
    for (const Claim *Other : Equals)
      if (placeOf(*Other->Kernel) != placeOf(*Winner.Kernel) &&
          Other->Kernel->Where.Line)
        Winner.Rivals.insert(placeOf(*Other->Kernel));
  }
  // Back to the order of Namesakes.
  for (Claim &C : Claims)
    sort(C.Won);
  sort(Left);
  return Left;
}

std::vector<KernelReport>
Timings::withoutSource(const Entries &Launches) const {
  std::map<std::tuple<StringRef, unsigned, unsigned>, Entries> Builds;
  for (const Entry *E : Launches)
    Builds[{E->Symbol, E->Registers, E->StaticSharedBytes}].push_back(E);
  std::vector<KernelResources> Symbols;
  for (const Entries &Each : make_second_range(Builds))
    Symbols.push_back({Each.front()->Symbol});

  std::vector<KernelReport> Kernels;
  for (auto [Each, Name] :
       zip(make_second_range(Builds), nameKernels(Symbols, {}))) {
    const Entry &E = *Each.front();
    KernelReport &K = Kernels.emplace_back(
        KernelReport{Name.Name, demangledSignature(E.Symbol), E.Symbol, Name});
    K.TargetName = archName(Runs[E.Time.Run].Card);
    K.Built.Registers = K.Built.Launched.Registers = E.Registers;
    K.Built.SharedBytes = E.StaticSharedBytes;
    apply(Each, K);
  }
  return Kernels;
}

Measurement Timings::assign(MutableArrayRef<Measurement> Parts) const {
  std::map<StringRef, std::vector<Claim>> BySignature;
  for (Measurement &Part : Parts)
    for (KernelReport &K : Part.Kernels)
      BySignature[K.Signature].push_back({&K, &Part.Object});

  Measurement Rest{.Notes = Gaps};
  Entries Left;
  for (const auto &[Signature, Namesakes] : Launched)
    append_range(Left, distribute(Namesakes, BySignature[Signature]));
  for (const std::vector<Claim> &Claims : make_second_range(BySignature))
    for (const Claim &C : Claims) {
      KernelReport &K = *C.Kernel;
      const std::optional<Timing> Guessed = std::exchange(K.Ran, {});
      if (C.Won.empty())
        continue;
      apply(C.Won, K);
      K.Ran->Rivals.assign(C.Rivals.begin(), C.Rivals.end());
      if (Guessed && Guessed->Sizes[0].Size != K.Ran->Sizes[0].Size)
        erase_if(K.Findings, [](const Finding &F) {
          return F.Kind == "occupancy" || F.Kind == "grid";
        });
    }
  for (Measurement &Part : Parts)
    erase_if(Part.Kernels, [](const KernelReport &K) { return !K.Ran; });
  Rest.Kernels = withoutSource(Left);
  return Rest;
}

} // namespace regopt
