// What the source says about a kernel, to be held against what ptxas made.
#ifndef REGOPT_MODEL_KERNEL_H
#define REGOPT_MODEL_KERNEL_H

#include "Model/Source.h"
#include "Model/Unit.h"

#include <algorithm>
#include <set>

namespace regopt {

/// Of the first three, each does all that the next does.
enum class Boundary { Barrier, Split, Light, Call };
enum class Spill { Local, Shared, None };
enum class Placement { Registers, Shared, Local };

/// A limit on registers and the words that set it.
struct RegisterCap {
  unsigned Registers = 0;
  /// For messages: "maxregs(64)", "__launch_bounds__(256, 4)".
  std::string Spelling;
  SourcePos Where;
  /// True when a regopt directive asked for it, so that breaking it fails.
  bool FromDirective = false;
  /// It is not written on the kernel: a region gives it, or regopt adds it.
  bool FromRegion = false;
};

struct RegionSummary {
  /// The `name` clause, or "file:line".
  std::string Name;
  SourcePos Begin;
  SourcePos End;
  Boundary Kind = Boundary::Barrier;
  std::optional<unsigned> MaxRegs;
  /// For a `call` region, text that the outlined function's mangled name holds
  /// and no other function's does.
  std::string SymbolTag;
};

inline std::string defaultName(const SourcePos &Begin) {
  return Begin.File.substr(Begin.File.rfind('/') + 1) + ":" +
         std::to_string(Begin.Line);
}

struct PlacedVariable {
  std::string Name;
  SourcePos Where;
  Placement Place = Placement::Registers;
  unsigned Bytes = 0;
  std::vector<SourcePos> Uses;
};

/// Dynamic shared memory that a launch or `cudaFuncSetAttribute` may ask for.
struct SharedRequest {
  /// Missing where the source does not show it.
  std::optional<unsigned> Bytes;
  /// `cudaFuncSetAttribute` is sure to have raised the limit.
  bool IsOptedIn = false;

  auto operator<=>(const SharedRequest &) const = default;
};

/// Of the launches that may run: the most that can be read, and every request.
struct SeenLaunches {
  unsigned Threads = 0, DynamicSharedBytes = 0;
  std::set<SharedRequest> Requests;
  /// A `cudaFuncSetAttribute` that asks for an unknown size, or gets the kernel
  /// by a pointer. Such a call often asks for all that the GPU has.
  std::optional<SourcePos> UnreadOptIn;
};

/// The most that one file's launches ask of a kernel: 0 when it has none, and
/// missing where one cannot be read or gives no constant.
struct FileLaunches {
  std::optional<unsigned> Threads = 0;
  /// What `cudaFuncSetAttribute` opts in to counts too.
  std::optional<unsigned> DynamicSharedBytes = 0;
  /// The whole grid may have to be resident at once.
  bool Cooperative = false;
  SeenLaunches Seen;

  void add(const FileLaunches &Other) {
    auto Larger = [](std::optional<unsigned> A, std::optional<unsigned> B) {
      return A && B ? std::max(A, B) : std::nullopt;
    };
    Threads = Larger(Threads, Other.Threads);
    DynamicSharedBytes = Larger(DynamicSharedBytes, Other.DynamicSharedBytes);
    Cooperative |= Other.Cooperative;
    Seen.Threads =
        std::max({Seen.Threads, Other.Seen.Threads, Other.Threads.value_or(0)});
    Seen.DynamicSharedBytes =
        std::max({Seen.DynamicSharedBytes, Other.Seen.DynamicSharedBytes,
                  Other.DynamicSharedBytes.value_or(0)});
    Seen.Requests.insert(Other.Seen.Requests.begin(),
                         Other.Seen.Requests.end());
    if (!Seen.UnreadOptIn)
      Seen.UnreadOptIn = Other.Seen.UnreadOptIn;
  }
};

/// What the source proves about every launch of a kernel. A figure is missing
/// where some launch cannot be seen, or gives no constant.
struct LaunchLimits {
  /// The largest block, unless another file declares the kernel by hand.
  std::optional<unsigned> Threads;
  /// Whatever other files declare. A kernel that cannot read dynamic shared
  /// memory is taken to get none from the launches that cannot be seen.
  std::optional<unsigned> DynamicSharedBytes;
  FileLaunches InFile{std::nullopt, std::nullopt};
  /// Which other files can launch it: none, those that declare it by hand, or
  /// also those that include a header.
  enum { NoOtherFile, Declarers, Includers } OpenTo = Includers;

  /// Other files can launch this very code, and not just a copy of their own.
  bool ServesOtherFiles = false;
  /// Its code or a launch shows what InFile.Cooperative may only suspect.
  bool IsCooperative = false;
  /// It may get an amount of dynamic shared memory that this file does not
  /// show.
  bool HasUnreadSharedSize = false;
  /// From `dynamic_shared`: a launch may have any size up to this.
  std::optional<unsigned> StatedSharedBytes;

  /// There is a launch whose block size this file does not show.
  bool hasUnreadBlock() const {
    return !InFile.Threads || ServesOtherFiles ||
           (!*InFile.Threads && OpenTo == Declarers);
  }
};

/// The lambda, or the `operator()` of a functor, that a kernel is instantiated
/// with and runs.
struct KernelBody {
  /// The functor's type, or the function that holds the lambda.
  std::string Name;
  /// The empty class that a functor's operator takes first, or nothing.
  std::string Tag;
  /// The start of the lambda, or the operator's name in its definition.
  SourcePos Where;
  bool IsLambda = false;
  /// It is the library's own, and no directive can go there.
  bool InLibrary = false;
  /// Its closing brace.
  SourcePos End;
};

/// One kernel, or one instantiation of a kernel template, on one target.
struct KernelSummary {
  /// Qualified, with template arguments and no parameters: "ns::step<float>".
  std::string Name;
  /// Clang's mangling. nvcc's differs in anonymous namespaces, for static
  /// kernels under -rdc, for extended lambdas and for some dependent types.
  std::string Mangled;
  /// The name in the definition.
  SourcePos Where;
  Arch Target = 0;
  /// True when a directive stands on the kernel or in code that it reaches.
  bool HasDirectives = false;

  /// The launch bounds in force after the rewrite.
  std::optional<unsigned> Threads;
  std::optional<unsigned> MinBlocks;
  /// The cap that the source sets, in force after the rewrite.
  std::optional<RegisterCap> Cap;
  Spill SpillTo = Spill::Local;
  SourcePos SpillWhere;

  /// Static shared memory that `place(shared)` and `park` add.
  unsigned AddedSharedBytes = 0;
  /// Those in the kernel and in the functions that it reaches.
  std::vector<RegionSummary> Regions;
  std::vector<PlacedVariable> Placed;
  LaunchLimits Launches;
  std::optional<KernelBody> Body;
  /// The definition's closing brace.
  SourcePos End;
  /// Any directive may change any kernel, by way of the functions that they
  /// share or that ptxas takes them to share.
  bool FileHasDirectives = false;
  /// As in KernelFacts.
  bool PrefersWithholding = false;
  /// The most that a driver may give it when it compiles the PTX for a later
  /// GPU; 0 if the build ships none.
  unsigned LaterRegisters = 0;
};

/// Identifies a function in every round of a rewrite, and on every target.
inline std::string functionKey(const SourcePos &Where, const std::string &Name,
                               const std::string &Mangled) {
  return Where.File + ":" + Name + ":" + Mangled;
}

/// Under -rdc, a function that runs a directive and that the device link shares
/// with other files: their kernels may call it, or it declares something that
/// the link merges with theirs.
struct ExportedFunction {
  /// As in KernelSummary, but a constructor or destructor has no Mangled.
  std::string Name, Mangled;
  SourcePos Where;
  /// How other files get to it. Each has its own Inline function, but where
  /// that is not yet inlined, the link keeps one file's copy for all.
  /// Of a LocalsOnly one, such as a kernel, they get only what it declares.
  enum Route : uint8_t { ByName, ByAddress, Inline, LocalsOnly } Way = ByName;
  Arch Target = 0;
  /// As in KernelSummary.
  unsigned LaterRegisters = 0;
  /// By `place(shared)` or `park`, to each kernel that calls it.
  bool AddsSharedMemory = false;
  /// Under -dlto, the names of this file's kernels that reach it.
  std::vector<std::string> Kernels;
  /// What Scope declares, if this function has directives of its own and other
  /// files have it too. The link matches these by symbols that go by their
  /// order, and directives can change that order or a lambda's captures.
  enum Declared : uint8_t { Nothing, Statics, Types } Locals = Nothing;
  /// This function or, if it is a lambda whose captures go by their first use,
  /// the one around it. Each function on the way has one word:
  /// "advance::Flux::" for a constructor, a conversion or the `operator()` of a
  /// local class.
  /// Empty stands for any function.
  std::string Scope;

  std::string key() const { return functionKey(Where, Name, Mangled); }
};

} // namespace regopt

#endif
