#include "Rewrite/Pipeline.h"

#include "Frontend/Files.h"
#include "Frontend/RawText.h"
#include "Plan/Planner.h"
#include "Rewrite/Conditionals.h"
#include "Rewrite/EarlyEdits.h"
#include "Rewrite/OriginalLines.h"
#include "Target/Gpu.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace regopt {
namespace {

/// Every target that the toolkit can compile for, so that the rewritten source
/// is right beyond the targets that were parsed.
std::set<Arch> allTargets(const RewriteJob &What, const Parses &Parsed) {
  constexpr unsigned Cuda13 = 1300;
  constexpr Arch OldestInCuda13 = 75, RenamedInCuda13 = 101;
  bool Old =
      What.Codegen.ToolkitVersion && What.Codegen.ToolkitVersion < Cuda13;
  std::set<Arch> Targets = {FutureTarget};
  for (const Gpu &G : knownGpus())
    if (Old || (G.Target >= OldestInCuda13 && G.Target != RenamedInCuda13))
      Targets.insert(G.Target);
  for (const auto &[Target, All] : Parsed.ByTarget)
    Targets.insert(Target);
  return Targets;
}

/// A rewrite lends its facts to targets that were not parsed. Where that could
/// give a wrong result, these lines keep it from being compiled for them.
std::string targetGuard(const Parses &Parsed) {
  bool IsExact = true;
  for (const auto &[Target, All] : Parsed.ByTarget)
    for (const std::shared_ptr<const Facts> &Each : All)
      IsExact &= !Each->DependsOnTarget || !restsOnCallees(*Each);
  if (IsExact || Parsed.ByTarget.contains(FutureTarget))
    return "";
  std::string Condition = "defined(__CUDA_ARCH__)";
  std::vector<std::string> Names;
  for (Arch Target : make_first_range(Parsed.ByTarget)) {
    Condition += " && __CUDA_ARCH__ != " + std::to_string(Target * 10);
    Names.push_back(archName(Target));
  }
  return "#if " + Condition +
         "\n#error \"this code differs between targets, and was rewritten "
         "for " +
         join(Names, ", ") +
         " alone; rewrite the original with all your -gencode "
         "flags\"\n#endif\n";
}

/// Lines that warn a later build, if that has one of the targets.
std::string warningOn(const std::set<Arch> &Targets, const std::string &What) {
  if (Targets.empty())
    return "";
  auto Test = [](Arch Each) {
    return Each == FutureTarget
               ? "__CUDA_ARCH__ > " + utostr(knownGpus().back().Target * 10)
               : "__CUDA_ARCH__ == " + utostr(Each * 10);
  };
  return "#if defined(__CUDA_ARCH__) && (" +
         join(map_range(Targets, Test), " || ") + ")\n#warning \"" + What +
         " on this GPU; rewrite the original with all your -gencode "
         "flags\"\n#endif\n";
}

/// One attempt at a rewrite.
class Round {
public:
  Round(const RewriteJob &What, const RewriteOptions &Options,
        const Parses &Parsed, RewriteResult &Result)
      : What(What), Options(Options), Parsed(Parsed), Result(Result) {}

  /// Returns the files that have to be parsed again, if any: with the macros
  /// expanded that stand in the way, with early edits, or with the copies that
  /// `when` needs.
  FileContents run() {
    bool HasHidden = false;
    Result.Diags = Parsed.Diags;
    for (const auto &[Target, All] : Parsed.ByTarget)
      for (const std::shared_ptr<const Facts> &Each : All) {
        MacroNames.insert(Each->MacroNames.begin(), Each->MacroNames.end());
        Result.Diags.append(Each->Diags);
        Result.ParseFailed |= Each->ParseFailed;
        HasHidden |= !Each->Hidden.empty();
      }
    if (!HasHidden && !Result.Diags.hasErrors())
      if (const EditsByTarget First = prepare();
          !First.empty() && !Result.Diags.hasErrors())
        return apply(First, false, "");
    if (Result.Diags.hasErrors())
      return {};
    for (Arch Target : allTargets(What, Parsed))
      planFor(Target);
    if (const EditsByTarget Macros = expandMacros(Rewrites); !Macros.empty()) {
      Result.Diags = {};
      return apply(Macros, false, "");
    }
    if (!Result.Diags.hasErrors()) {
      for (const SourceSpan &Directive : Parsed.Idle)
        hideFromHost(Directive);
      Result.Files =
          apply(Rewrites, Options.NameOriginals,
                targetGuard(Parsed) + (Options.OutputIsKept ? warnings() : ""));
      noteLibraryFiles();
    }
    return {};
  }

private:
  std::string warnings() const {
    return warningOn(Unserved, "no directive of this file takes effect") +
           warningOn(Unknown, "'occupancy' and 'park(auto)' have no effect");
  }

  /// A target that was not parsed takes the facts of the nearest below it.
  auto parsesFor(Arch Target) const {
    auto Source = Parsed.ByTarget.upper_bound(Target);
    return Source == Parsed.ByTarget.begin() ? Source : std::prev(Source);
  }

  MergedFacts &factsFor(Arch Target) {
    const auto Source = parsesFor(Target);
    auto [Known, IsNew] = Merged.try_emplace(Source->first);
    if (IsNew)
      Known->second = merge(map_to_vector(
          Source->second, [](const auto &Each) { return Each.get(); }));
    return Known->second;
  }

  /// The first kind of edits that the plan has to wait for, or none.
  EditsByTarget prepare() {
    EarlyEdits Early{.Codegen = What.Codegen,
                     .Language = What.Language,
                     .LacksInstantiations = Options.LacksInstantiations,
                     .Files = *Files};
    for (Arch Target : make_first_range(Parsed.ByTarget))
      Early.Parsed.insert(Target);
    if (!Options.IgnoreDirectives)
      for (Arch Target : allTargets(What, Parsed))
        Early.Known[Target] = &factsFor(Target);
    for (auto Step : {&EarlyEdits::outlineFunctions,
                      &EarlyEdits::markParameters, &EarlyEdits::specialize})
      if (EditsByTarget Wanted = (Early.*Step)(); !Wanted.empty())
        return withMacrosFirst(Wanted);
    if (Edits Copies = copyConditionals(Parsed, *Files, Result.Diags);
        !Copies.Changes.empty())
      return {{FutureTarget, std::move(Copies)}};
    return Early.nameArrays();
  }

  EditsByTarget withMacrosFirst(const EditsByTarget &Wanted) {
    const EditsByTarget Macros = expandMacros(Wanted);
    return Macros.empty() ? Wanted : Macros;
  }

  void planFor(Arch Target) {
    const MergedFacts &Known = factsFor(Target);
    Plan Planned =
        makePlan(Known, Target, What.Codegen, Options.IgnoreDirectives,
                 Options.LacksInstantiations);
    if (Parsed.ByTarget.contains(Target)) {
      Result.Diags.append(Planned.Diags);
      append_range(Result.Kernels, Planned.Kernels);
      append_range(Result.Exports, Planned.Exports);
    } else if (Planned.Diags.hasErrors()) {
      Unserved.insert(Target);
      Planned = makePlan(Known, Target, What.Codegen, true);
    } else if (Planned.LacksLimits) {
      Unknown.insert(Target);
    }
    Rewrites[Target] = emit(Planned, What.Language);
  }

  /// Those that hide a directive, or a place that Wanted edits. Targets that
  /// share a parse share them, or the next parse would not show it as done.
  EditsByTarget expandMacros(const EditsByTarget &Wanted) {
    std::map<Arch, std::map<SourcePos, const MacroUse *>> ByParse;
    for (const auto &[Target, All] : Wanted) {
      const auto &[Source, Known] = *parsesFor(Target);
      for (const Edit &Change : All.Changes)
        if (const MacroUse *Use = Change.At.Macro.get())
          ByParse[Source][Use->Span.Begin] = Use;
      for (const std::shared_ptr<const Facts> &Each : Known)
        for (const std::shared_ptr<const MacroUse> &Use : Each->Hidden)
          ByParse[Source][Use->Span.Begin] = Use.get();
    }
    EditsByTarget Out;
    bool HasAny = false;
    for (Arch Target : make_first_range(Wanted)) {
      std::vector<Edit> &Changes = Out[Target].Changes;
      for (const auto &[Where, Use] : ByParse[parsesFor(Target)->first])
        if (!Use->SideEffect.empty())
          Result.Diags
              .error(Where,
                     "a directive needs this macro expanded, which would " +
                         Use->SideEffect)
              .advise("write this use out by hand");
        else
          // With Clang each pass has its own text, and its own expansion.
          Changes.push_back(
              {.At = {Use->Span},
               .Text = Use->Expansion,
               .DeviceOnly = Use->OnHostToo && What.Language == Dialect::Nvcc,
               .KeepsLine = true});
      HasAny |= !Changes.empty();
    }
    return HasAny ? Out : EditsByTarget();
  }

  void noteLibraryFiles() {
    for (const Edits &All : make_second_range(Rewrites))
      for (const std::string &File : All.Tagged)
        if (!What.Spellings.contains(File) &&
            none_of(All.Directives, [&](const SourceSpan &Directive) {
              return Directive.Begin.File == File;
            }))
          Result.LibraryFiles.insert(File);
  }

  /// The host's compilers would warn of an unknown pragma.
  void hideFromHost(const SourceSpan &Directive) {
    auto Buffer = Files->getBufferForFile(Directive.Begin.File);
    if (!Buffer || any_of(make_second_range(Rewrites), [&](const Edits &All) {
          return is_contained(All.Directives, Directive);
        }))
      return;
    std::string Text = (*Buffer)
                           ->getBuffer()
                           .substr(Directive.Begin.Offset, Directive.Length)
                           .str();
    // A macro may hold other code beside its `_Pragma`.
    if (!Text.starts_with("#"))
      return;
    std::erase(Text, '\r');
    for (Edits &All : make_second_range(Rewrites)) {
      All.Directives.push_back(Directive);
      All.Changes.push_back(
          {{{Directive.Begin, 0}}, Text, Rank::Replace, true});
    }
  }

  FileContents apply(const std::map<Arch, Edits> &ByTarget, bool NameOriginals,
                     const std::string &Guard) {
    std::set<std::string> Paths;
    for (const auto &[Target, All] : ByTarget) {
      for (const Edit &Change : All.Changes)
        Paths.insert(Change.At.Span.Begin.File);
      for (const SourceSpan &Directive : All.Directives)
        Paths.insert(Directive.Begin.File);
      for (const auto &[Path, Parts] : All.Prelude)
        Paths.insert(Path);
    }
    FileContents Changed;
    for (const std::string &Path : Paths) {
      auto Buffer = Files->getBufferForFile(Path);
      if (!Buffer) {
        Result.Diags.error({}, "cannot read '" + Path +
                                   "': " + Buffer.getError().message());
        return {};
      }
      StringRef Text = (*Buffer)->getBuffer();
      FileToEdit File{Path, Text, findLandmarks(Text), "", Guard};
      if (auto Spelled = What.Spellings.find(Path); NameOriginals)
        File.NameForLine = Spelled == What.Spellings.end() ? displayPath(Path)
                                                           : Spelled->second;
      Expected<std::string> Assembled = assemble(File, ByTarget, MacroNames);
      if (!Assembled) {
        Result.Diags.error({Path}, toString(Assembled.takeError()));
        return {};
      }
      Changed[Path] = std::move(*Assembled);
    }
    return Changed;
  }

  const RewriteJob &What;
  const RewriteOptions &Options;
  const Parses &Parsed;
  RewriteResult &Result;
  IntrusiveRefCntPtr<vfs::FileSystem> Files =
      openFiles(Options.Overrides, "", std::nullopt);
  std::set<std::string> MacroNames;
  std::map<Arch, MergedFacts> Merged;
  EditsByTarget Rewrites;
  /// The targets that were not asked for: those on which a directive is an
  /// error, and those whose limits a directive would need.
  std::set<Arch> Unserved, Unknown;
};

} // namespace

bool restsOnCallees(const Facts &Parsed) {
  return Parsed.WritesRestricted ||
         any_of(Parsed.Marks, [](const MarkFacts &Mark) {
           return Mark.Parsed.Edge == Boundary::Call || Mark.Parsed.parks() ||
                  Mark.Parsed.Kind == DirectiveKind::Place ||
                  Mark.Parsed.Kind == DirectiveKind::Launch ||
                  Mark.Parsed.startsBody() || !Mark.Parsed.Constants.empty();
         });
}

RewriteResult runPipeline(const RewriteJob &What, const RewriteOptions &Options,
                          function_ref<Parses(const RewriteOptions &)> Parse) {
  // One round frees the directives, one the code that they edit, one rewrites.
  // The others make the early edits and the copies for `when`, which may nest.
  constexpr unsigned MaxRounds = 20;
  RewriteOptions Now = Options;
  Now.Codegen = What.Codegen;
  FileContents Expanded;
  std::vector<FunctionOutline> Outlines;
  for (unsigned Count = 0; Count < MaxRounds; ++Count) {
    Parses Parsed = Parse(Now);
    RewriteResult Result;
    if (!Parsed.First) {
      Result.Diags = Parsed.Diags;
      return Result;
    }
    if (std::exchange(Now.WantOutlines, false))
      Outlines = Parsed.First->Outlines;
    FileContents More = Round(What, Now, Parsed, Result).run();
    if (More.empty()) {
      Result.Outlines = std::move(Outlines);
      if (!Options.WarnOfCosts)
        Result.Diags.dropCosts();
      restoreLines(Result, Expanded,
                   *openFiles(Options.Overrides, "", std::nullopt));
      if (!Result.Diags.hasErrors())
        Result.Files.merge(Expanded);
      return Result;
    }
    for (const auto &[Path, Text] : More)
      Expanded[Path] = Now.Overrides[Path] = Text;
  }
  RewriteResult Stuck;
  Stuck.Diags.error({Expanded.begin()->first},
                    "a directive needs an edit inside a macro that expands to "
                    "itself, or too many kinds of 'when' or 'specialize' nest");
  return Stuck;
}

} // namespace regopt
