#include "Inventory.h"

#include "Report/Formats.h"
#include "Report/Names.h"
#include "Report/Terminal.h"
#include "Report/Wording.h"
#include "Rewrite/Rewriter.h"
#include "Support/Files.h"
#include "Support/Interrupt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {
namespace {

struct Prepared {
  RewriteResult Source;
  RewriteResult Plain;
  /// Clang could not read a file that has no directive, and so needs no parse.
  bool Unread = false;
};

Prepared prepare(const Job &J, Depth Detail, bool Compare) {
  RewriteOptions Options = defaultRewriteOptions();
  Options.DescribeAllKernels = true;
  Options.WantOutlines = Detail == Depth::Lines;
  Prepared Result{rewrite(J.Source, Options)};
  if (Result.Source.Diags.hasErrors() && !mayHaveDirectives(J.Source, Options))
    return {.Unread = true};
  if (Compare && !Result.Source.Files.empty()) {
    Options = defaultRewriteOptions();
    Options.IgnoreDirectives = true;
    Result.Plain = rewrite(J.Source, Options);
  }
  return Result;
}

/// A GPU runs PTX only when the build has no machine code for it.
/// `-arch=sm_90a` has both.
bool isRun(const CodeTarget &Target, const Job &J) {
  return Target.IsAssembled || none_of(J.Targets, [&](const CodeTarget &Other) {
           return Other.IsAssembled && Other.Target == Target.Target;
         });
}

void addOnce(std::vector<std::string> &List, const std::string &Text) {
  if (!is_contained(List, Text))
    List.push_back(Text);
}

/// Also one that is not among Named, as `-o *.cu` leaves it.
bool isSource(const std::string &File, ArrayRef<std::string> Named) {
  return sys::fs::exists(File) &&
         (is_contained({".cu", ".cuh", ".cpp", ".cc", ".h", ".hpp"},
                       sys::path::extension(File)) ||
          any_of(Named, [&](const std::string &Input) {
            return sys::fs::equivalent(Input, File);
          }));
}

void failWithNearest(StringRef Filter, Words Names) {
  constexpr size_t MostNames = 5;
  auto Distance = [&](StringRef Name) {
    return Filter.edit_distance(withoutScopes(Name.split('<').first));
  };
  sort(Names, [&](StringRef A, StringRef B) {
    return std::pair(Distance(A), A) < std::pair(Distance(B), B);
  });
  Names.erase(unique(Names), Names.end());
  Names.resize(std::min(Names.size(), MostNames));
  std::string Message = "no kernel matches '" + Filter.str() + "'";
  if (!Names.empty())
    Message += "; the nearest:";
  for (const std::string &Name : shortenNames(Names, TerminalColumns - 2))
    Message += "\n  " + Name;
  fail(Message);
}

} // namespace

Inventory takeInventory(const InputOptions &Inputs,
                        const MeasureOptions &Options, bool Compare) {
  const Input Loaded = Inputs.load();
  const std::vector<Job> &Jobs = Loaded.Jobs;
  Inventory Result{.Status = Loaded.Status,
                   .IsComplete = Loaded.Status == ExitSuccess};
  auto LoseFile = [&] {
    Result.Status = ExitFailure;
    Result.IsComplete = false;
  };

  std::vector<Prepared> Sources(Jobs.size());
  forEachInParallel(Jobs.size(), Inputs.threads(), [&](size_t I) {
    Sources[I] = prepare(Jobs[I], Options.Detail, Compare);
  });
  struct Task {
    const Job &J;
    const CodeTarget &Target;
    const Prepared &From;
    Measurement Done;
  };
  std::vector<Task> Tasks;
  Words Toolkits;
  for (auto [J, From] : zip(Jobs, Sources)) {
    Result.Files.insert(J.realFile());
    addOnce(Toolkits, (J.isBuiltByClang() ? "Clang with CUDA " : "nvcc ") +
                          J.Tools.Version);
    if (reportRewrite(From.Source, J) != ExitSuccess ||
        (From.Plain.Diags.hasErrors() && reportRewrite(From.Plain, J))) {
      LoseFile();
      continue;
    }
    for (const CodeTarget &Target : J.Targets)
      if (isRun(Target, J))
        Tasks.push_back({J, Target, From});
  }
  forEachInParallel(Tasks.size(), Inputs.threads(), [&](size_t I) {
    Task &T = Tasks[I];
    T.Done = measure(T.J, T.Target, T.From.Source,
                     Compare ? &T.From.Plain.Files : nullptr, Options);
  });

  Measurement All;
  const Job *LastFailed = nullptr;
  for (Task &T : Tasks) {
    // The other targets of a file mostly fail in the same words.
    if (!T.Done.Fault.empty() && std::exchange(LastFailed, &T.J) != &T.J) {
      fail(T.Done.Fault);
      LoseFile();
    }
    if (T.From.Unread && !T.Done.Kernels.empty())
      addOnce(All.Notes, "Clang cannot parse " + displayPath(T.J.realFile()) +
                             ", so only the compiler's figures are shown.");
    if (T.J.LacksNativeGpu)
      addOnce(All.Notes, "-arch=native found no GPU, so the figures are for "
                         "nvcc's default target.");
    for (const std::string &Note : T.Done.Notes)
      addOnce(All.Notes, Note);
    All.Diags.append(T.Done.Diags);
    append_range(All.Skipped, T.Done.Skipped);
    std::ranges::move(T.Done.Kernels, std::back_inserter(All.Kernels));
  }
  if (pendingInterrupt())
    return {.Status = ExitFailure, .IsComplete = false};
  All.Diags.print(errs());
  if (All.Diags.hasErrors())
    Result.Status = ExitFailure;

  const Words Unmatched = keepSelected(All, Options.Filters);
  if (Result.IsComplete)
    for (const std::string &Filter : Unmatched) {
      Words Names = All.Skipped;
      for (const KernelReport &K : All.Kernels)
        Names.push_back(K.Name);
      failWithNearest(Filter, Names);
      LoseFile();
    }
  sortWorstFirst(All.Kernels);
  append_range(All.Notes, notesOnKernels(All.Kernels));
  sort(Toolkits);
  Result.Found = {std::move(All.Kernels), join(Toolkits, ", "), All.Notes,
                  Compare};
  return Result;
}

ViewOptions::ViewOptions(Command &Owner, std::vector<Format> BesidesText)
    : Owner(Owner),
      Kernels("kernel", cl::sub(Owner), cl::value_desc("NAME"),
              cl::desc("Only these kernels: a name, a part of one, or a "
                       "pattern such as 'gemm*'. May be repeated")),
      Threads("threads", cl::sub(Owner), cl::value_desc("N"),
              cl::desc("The block size of your launches (default: the launch "
                       "bounds, or else 256)")),
      Shared("shared", cl::sub(Owner), cl::value_desc("BYTES"),
             cl::desc("The dynamic shared memory of your launches")),
      Formats(Owner, std::move(BesidesText)),
      Output("o", cl::sub(Owner), cl::value_desc("FILE"),
             cl::desc("Write to FILE; without --format, its suffix chooses")) {}

int ViewOptions::show(
    const InputOptions &Inputs, Depth Detail, bool Compare,
    function_ref<void(raw_ostream &, const Report &)> PrintText) const {
  const std::optional<Format> As = Formats.choose(Output);
  if (!As)
    return ExitUsage;
  MeasureOptions Options{As == Format::Html ? Depth::Lines : Detail,
                         {Kernels.begin(), Kernels.end()}};
  Options.DynamicSharedBytes = Shared;
  if (Threads.getNumOccurrences()) {
    if (!Threads || Threads > MaxThreadsPerBlock)
      return Owner.usageError("'--threads' has to be from 1 to " +
                              Twine(MaxThreadsPerBlock));
    Options.Threads = Threads;
  }
  if (isSource(Output, Inputs.files()))
    return Owner.usageError("'-o' would overwrite the source '" + Output + "'");

  const Inventory Result = takeInventory(Inputs, Options, Compare);
  if (!Result.hasOutput())
    return Result.Status;
  auto Print = [&](raw_ostream &OS) {
    if (As == Format::Json)
      printJson(OS, Result.Found, /*Explained=*/Detail == Depth::Lines);
    else if (As == Format::Markdown)
      printMarkdown(OS, Result.Found);
    else if (As == Format::Html)
      printHtml(OS, Result.Found);
    else
      PrintText(OS, Result.Found);
  };
  if (Output.empty()) {
    Print(outs());
    return Result.Status;
  }
  std::string Text;
  raw_string_ostream OS(Text);
  Print(OS);
  if (Error E = writeOutput(Output, Text))
    return fail(std::move(E));
  return Result.Status;
}

} // namespace regopt
