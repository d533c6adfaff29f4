// regopt rewrite
#include "Build/GrowthTrial.h"
#include "Input.h"
#include "Rewrite/Rewriter.h"
#include "Support/Files.h"
#include "Support/Scratch.h"
#include "Toolchain/SourceTree.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace regopt;

namespace {

int run();

Command Self(
    {"rewrite", "Turn the directives into plain CUDA",
     "INPUT [-o FILE | --out-dir DIR | -i | --diff]",
     R"(The result keeps comments and line numbers, and compiles with nvcc or NVRTC with
no header of regopt's. It goes to standard output unless an option says
otherwise. Headers that have directives are written only by --out-dir, -i and
--diff. Budgets are not checked.)",
     R"(regopt rewrite step.cu -- -arch=sm_90
regopt rewrite step.cu --diff -- -arch=sm_90 -Iinclude
# The whole project, with a compile_commands.json for the copy
regopt rewrite -p build --out-dir rewritten)"},
    run);

InputOptions Inputs(Self);
cl::opt<std::string> OutputFile("o", cl::sub(Self), cl::value_desc("FILE"),
                                cl::desc("Write the one rewritten file here"));
cl::opt<std::string>
    OutputDir("out-dir", cl::sub(Self), cl::value_desc("DIR"),
              cl::desc("Write a copy of the sources and their headers here; "
                       "with -p, also a compile_commands.json for it"));
cl::opt<bool> InPlace("i", cl::sub(Self),
                      cl::desc("Change the files themselves: all or none"));
cl::opt<bool> Diff("diff", cl::sub(Self), cl::desc("Print a unified diff"));

/// The files that standard output or -o is to hold.
Words chosenFiles(const Input &In) {
  if (!In.Named.empty())
    return In.Named;
  Words Files;
  for (const Job &J : In.Jobs)
    if (!is_contained(Files, J.realFile()))
      Files.push_back(J.realFile());
  return Files;
}

void warnOfOmissions(const Words &Written, const FileContents &Rewritten) {
  Diagnostics Diags;
  for (const std::string &File : make_first_range(Rewritten))
    if (!is_contained(Written, File))
      Diags
          .warning({}, "'" + displayPath(File) +
                           "' changes too and is not in the output, so its "
                           "part of the directives has no effect")
          .advise("--out-dir, -i and --diff cover every file");
  Diags.print(errs());
}

Error writeSingleOutput(const Input &In, const FileContents &Rewritten) {
  const Words Files = chosenFiles(In);
  std::string Text;
  for (const std::string &File : Files) {
    auto Found = Rewritten.find(File);
    Expected<std::string> Part =
        Found == Rewritten.end() ? readFile(File) : Found->second;
    if (!Part)
      return Part.takeError();
    if (!Text.empty() && Text.back() != '\n')
      Text += '\n';
    Text += *Part;
  }
  warnOfOmissions(Files, Rewritten);
  if (OutputFile.empty())
    return writeOutput("-", Text);
  if (Rewritten.count(realPath(OutputFile)))
    return createStringError("'" + OutputFile + "' is an input; use -i");
  return writeOutput(OutputFile, Text);
}

Error writeTree(const Input &In, const FileContents &Rewritten) {
  std::vector<std::optional<Expected<Words>>> Headers(In.Jobs.size());
  forEachInParallel(In.Jobs.size(), Inputs.threads(),
                    [&](size_t I) { Headers[I] = listHeaders(In.Jobs[I]); });
  SourceTree Tree(absolutePath(OutputDir), Rewritten);
  Error Faults = Error::success();
  for (auto [J, Included] : zip(In.Jobs, Headers))
    if (*Included)
      Tree.add(J, **Included);
    else
      Faults = joinErrors(std::move(Faults), Included->takeError());
  if (Faults)
    return Faults;

  // A path typed from here keeps its folders.
  if (!Inputs.usesDatabase() && any_of(Inputs.files(), [](StringRef File) {
        return sys::path::is_relative(File);
      }))
    Tree.cover(absolutePath("."));
  Expected<FileContents> Copies = Tree.copies();
  if (!Copies)
    return Copies.takeError();
  if (Inputs.usesDatabase()) {
    const std::string Database =
        absolutePath("compile_commands.json", OutputDir);
    if (realPath(Database) == realPath(databasePath(Inputs.buildDir())))
      return createStringError("--out-dir would overwrite '" +
                               displayPath(Database) + "'");
    (*Copies)[Database] = formatDatabase(Tree.redirect(In.Database));
  } else if (const std::optional<std::string> Folder = Tree.toolkitFolder()) {
    errs() << "regopt: note: a header of the toolkit changes too, so compile "
              "the copy with -I"
           << displayPath(*Folder) << "\n";
  }
  return replaceFiles(*Copies);
}

Error printDiff(const FileContents &Rewritten) {
  Expected<std::string> Patch = diffAgainstDisk(Rewritten);
  if (Patch)
    outs() << *Patch;
  return Patch.takeError();
}

/// Drops the jobs that cannot be rewritten, and says why.
void dropFailingJobs(Input &In, const RewriteOptions &Options) {
  std::vector<RewriteResult> Results(In.Jobs.size());
  forEachInParallel(In.Jobs.size(), Inputs.threads(), [&](size_t I) {
    Results[I] = rewrite(In.Jobs[I].Source, Options);
  });
  std::vector<Job> Sound;
  for (auto [J, Result] : zip(In.Jobs, Results)) {
    if (!Result.Diags.hasErrors()) {
      Sound.push_back(J);
      continue;
    }
    reportRewrite(Result, J);
    In.Status = fail("skipping '" + displayPath(J.realFile()) + "'");
  }
  In.Jobs = std::move(Sound);
}

int run() {
  if (OutputFile.getNumOccurrences() + OutputDir.getNumOccurrences() + InPlace +
          Diff >
      1)
    return Self.usageError("give one of -o, --out-dir, -i and --diff at most");
  Input In = Inputs.load();
  const bool AllOrNone = InPlace || !OutputFile.empty();
  if (In.Jobs.empty() || (AllOrNone && In.Status != ExitSuccess))
    return In.Status;
  if (!OutputFile.empty() && chosenFiles(In).size() > 1)
    return Self.usageError("-o takes one file; use --out-dir for several");
  if (!OutputFile.empty() && realPath(OutputFile) == chosenFiles(In).front())
    return Self.usageError("-o names the input; use -i to change it");

  RewriteOptions Options = defaultRewriteOptions();
  Options.NameOriginals = !InPlace && !Diff;
  Options.OutputIsKept = true;
  RewriteResult Result = rewrite(unitsOf(In.Jobs), Options);
  if (Result.Diags.hasErrors() && Inputs.usesDatabase() && !AllOrNone &&
      In.Jobs.size() > 1) {
    dropFailingJobs(In, Options);
    if (In.Jobs.empty())
      return ExitFailure;
    Result = rewrite(unitsOf(In.Jobs), Options);
  }
  if (reportRewrite(Result, In.Jobs) != ExitSuccess)
    return ExitFailure;
  const Growth Grown =
      restrainGrowth(In.Jobs, Result, Options, /*Log=*/"", Inputs.threads());
  Grown.Diags.print(errs());
  if (Grown.Diags.hasErrors() || pendingInterrupt())
    return ExitFailure;

  if (OutputDir.empty() && !InPlace && !Diff)
    for (const AddedCap &Cap : Grown.Held.Caps)
      if (!is_contained(chosenFiles(In), Cap.File))
        return fail("that cap is an edit in '" + displayPath(Cap.File) +
                    "', which is not in the output; use --out-dir");
  if (OutputDir.empty() && !Result.LibraryFiles.empty())
    return fail("a budget reaches its kernel only by way of an edit in '" +
                displayPath(*Result.LibraryFiles.begin()) +
                "', which is not changed on disk; use --out-dir, which copies "
                "it, or 'regopt nvcc'");

  Error Fault = InPlace              ? replaceFiles(Result.Files)
                : Diff               ? printDiff(Result.Files)
                : !OutputDir.empty() ? writeTree(In, Result.Files)
                                     : writeSingleOutput(In, Result.Files);
  return Fault ? fail(std::move(Fault)) : In.Status;
}

} // namespace
