// All that is known about a build's kernels, ready to be printed in any format.
#ifndef REGOPT_REPORT_REPORT_H
#define REGOPT_REPORT_REPORT_H

#include "Binary/KernelNames.h"
#include "Binary/Profile.h"
#include "Model/Diagnostic.h"
#include "Model/Geometry.h"
#include "Model/Kernel.h"
#include "Target/Occupancy.h"

namespace regopt {

/// The block size that occupancy is shown for when nothing states one.
constexpr unsigned AssumedThreads = 256;

/// One build of one kernel. Spills and stack include its callees.
struct Figures {
  unsigned Registers = 0;
  unsigned StackBytes = 0;
  unsigned SpillStoreBytes = 0;
  unsigned SpillLoadBytes = 0;
  unsigned SharedBytes = 0;
  /// The launch that Fit is for. Its shared memory includes the dynamic part.
  Launch Launched;
  /// None for a GPU whose limits are not known.
  std::optional<Occupancy> Fit;

  unsigned spillBytes() const { return SpillStoreBytes + SpillLoadBytes; }
  bool cannotLaunch() const { return Fit && !Fit->Blocks; }
};

struct RegionReport {
  RegionSummary Source;
  /// None without nvdisasm. All zero when the region left no instruction.
  std::optional<CodeCost> Cost;

  bool isOverBudget() const {
    return Cost && Source.MaxRegs && Cost->Live > *Source.MaxRegs;
  }
};

struct Finding {
  /// For tools, as is Cause. docs/reports.md lists the values of both.
  std::string Kind;
  /// Line is 0 when it has no place.
  SourceLine Where;
  std::string Message;
  std::vector<std::string> Details;
  /// The variables that it is about.
  std::vector<std::string> Variables;
  std::string Cause;
  /// False when it only states how things are.
  bool IsProblem = false;
  /// For local memory: the size of the variable.
  unsigned Bytes = 0;
  /// The part of the kernel's stack that it accounts for, and no other does.
  unsigned StackBytes = 0;
  /// The name in the variable's declaration.
  SourcePos Variable;
  /// The symbol of the function that is not inlined, where that is a cause.
  std::string Callee;
  /// The index of the kernel's advice that answers it.
  std::optional<size_t> Remedy;
};

/// Replaces the bytes from Begin up to End.
struct SourceEdit {
  SourcePos Begin, End;
  std::string Text;
  /// The column of Begin and of End in UTF-16 units, as editors count.
  unsigned BeginUnit = 0, EndUnit = 0;
};

/// A line of the source with the edits in it, as a diff has it.
struct EditedLine {
  SourceLine Where;
  /// Each starts with '+', '-' or a space.
  std::vector<std::string> Text;
};

/// A change that has been compiled, and that helps.
struct Advice {
  /// One sentence.
  std::string Summary;
  std::vector<SourceEdit> Edits;
  std::vector<EditedLine> Preview;
  /// A flag for the compiler, in place of edits.
  std::string Flag;
  Figures After;
  /// By the estimate of `suggest`; above 1 is faster.
  double Speed = 1;
  /// The labels of the other kernels whose code it changes.
  std::vector<std::string> AlsoChanges;

  /// The `#pragma` lines that it adds, with a line break between them.
  std::string directives() const;
};

struct ListingLine {
  unsigned Number = 0;
  /// Valid UTF-8, with tabs expanded and no control characters.
  std::string Text;
  /// None for a line that left no instruction.
  std::optional<CodeCost> Cost;
  /// How many regions lie around it, their own directives included.
  unsigned RegionDepth = 0;
};

/// The lines of one file that a kernel's code comes from, ascending, with gaps.
struct Listing {
  std::string File;
  std::vector<ListingLine> Lines;
};

/// A kernel's launches of one size in one run.
struct SizeTime {
  Geometry Size;
  /// An index into Report::Runs.
  size_t Run = 0;
  unsigned Multiprocessors = 0;
  uint64_t Launches = 0;
  double Milliseconds = 0;
  /// With the registers that the program has.
  std::optional<Occupancy> Fit;

  /// How many such blocks the GPU runs at once, or at least.
  uint64_t room() const {
    return uint64_t(Multiprocessors) * std::max(Fit ? Fit->Blocks : 0, 1U);
  }
  /// It leaves an SM idle, or over a quarter of the room.
  bool isTooSmall() const {
    return Size.blocks() < Multiprocessors || Size.blocks() < room() * 3 / 4;
  }
};

/// What a kernel did in all runs together.
struct Timing {
  uint64_t Launches = 0;
  double Milliseconds = 0;
  /// Of the time of all kernels, selected or not.
  double Share = 0;
  /// The program's, which the source need not give.
  unsigned Registers = 0;
  /// The heaviest first; never empty.
  std::vector<SizeTime> Sizes;
  /// The places of other kernels whose launches cannot be told from these.
  std::vector<std::string> Rivals;
};

struct RunReport {
  std::string Command, GpuName;
  Arch Card = 0;
  unsigned Multiprocessors = 0;
  uint64_t Launches = 0;
  double Milliseconds = 0, WallSeconds = 0;
  bool WasCutShort = false, HasFailed = false;
};

/// One kernel on one GPU, as one source file compiles it.
struct KernelReport {
  /// Of the `__global__` function.
  std::string Name;
  /// Name with the parameters, which tells overloads apart.
  std::string Signature;
  std::string Mangled;
  /// What it is shown and selected by.
  KernelName Called;
  /// The user's lambda or functor, or else the definition. Line is 0 when it is
  /// not known.
  SourceLine Where;
  unsigned Column = 1;
  /// The file that was compiled. Empty for a kernel of which only a run tells:
  /// its spills and stack are not known.
  std::string UnitFile;
  /// For a source file, the index of its compile among those of the survey.
  size_t Compile = 0;
  Arch Target = 0;
  std::string TargetName;
  /// Why the GPU may run other figures than these; empty when they are final.
  std::string NotFinal;
  bool ThreadsAssumed = false;
  /// The largest block that its launch bounds allow.
  std::optional<unsigned> Bounds;
  /// The block size that the user or the source's launches give, if the bounds
  /// allow it, and otherwise as RefusedThreads.
  std::optional<unsigned> LaunchedThreads;
  std::optional<unsigned> RefusedThreads;
  /// -lineinfo changes its code.
  bool LinesAreInexact = false;
  Figures Built;
  /// The build without directives.
  std::optional<Figures> Plain;
  std::vector<RegionReport> Regions;
  /// With `--run`. Built and Plain are then for its heaviest launch, and Target
  /// is the GPU that ran it.
  std::optional<Timing> Ran;

  /// The rest is filled only when an explanation is asked for.
  std::optional<unsigned> PeakLive;
  std::vector<Listing> Listings;
  std::vector<Finding> Findings;
  /// Missing where no advice was looked for.
  std::optional<std::vector<Advice>> Advised;
  /// All of several pieces of advice, compiled at once.
  std::optional<Advice> Together;
  /// What limited the advice, in whole sentences.
  std::vector<std::string> AdviceNotes;

  const std::string &label() const {
    return Called.hasBody() ? Called.Label : Name;
  }
  bool isInInput() const { return !UnitFile.empty(); }
  bool ranOtherCode() const { return Ran && Ran->Registers != Built.Registers; }
  bool cannotLaunch() const { return RefusedThreads || Built.cannotLaunch(); }
  /// With `--run`: no change to it could be felt in the program.
  bool takesNoTime() const;
  /// It has no local memory and no other fault, and fewer registers or less
  /// shared memory would let no further block run.
  bool hasNothingToGain() const;
  /// All its advice as one change, or null.
  const Advice *wholeAdvice() const;
};

/// An object file that its build made without regopt.
struct UnrewrittenObject {
  std::string Object, Source;

  /// "'k.o' was built without regopt, ...".
  std::string inWords() const;
  auto operator<=>(const UnrewrittenObject &) const = default;
};

struct Report {
  /// Worst first.
  std::vector<KernelReport> Kernels;
  /// The compilers' versions: "nvcc 13.0.88".
  std::string Toolkit;
  /// What the reader has to know about the figures, in whole sentences.
  std::vector<std::string> Notes;
  bool Compared = false;
  std::set<UnrewrittenObject> Unrewritten;
  /// If there is one, each kernel has Ran.
  std::vector<RunReport> Runs;
  /// All the advice, as a unified diff.
  std::string Patch;
};

/// The kernels that `explain` is about, in order. IsNamed says that the user
/// has chosen them, so that none is left out for taking no time.
std::vector<size_t> kernelsToExplain(const Report &R, bool IsNamed);

/// Orders by GPU time, failure to launch, spills, stack, occupancy, then
/// registers.
void sortWorstFirst(std::vector<KernelReport> &Kernels);

std::vector<KernelName> namesOf(llvm::ArrayRef<KernelReport> Kernels);

/// For each kernel its label, or its signature where overloads share that.
std::vector<std::string> displayNames(const Report &R);

/// "3 kernels: 1 with spills, 2 with local memory".
std::string summaryOf(const Report &R);

/// One sentence for each size of RefusedThreads, one for LinesAreInexact, and
/// those on kernels that ran as other code or have Rivals.
std::vector<std::string> notesOnKernels(llvm::ArrayRef<KernelReport> Kernels);

/// R.Notes, then the meaning of the marks that figures carry: `~` for an
/// assumed block size and `*` for a figure that is not final.
std::vector<std::string> footnotesOf(const Report &R);

} // namespace regopt

#endif
