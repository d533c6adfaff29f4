#include "Export.h"

#include "Build/GrowthTrial.h"
#include "Rewrite/Rewriter.h"
#include "Support/Files.h"
#include "Support/Scratch.h"
#include "Toolchain/ClangCommand.h"
#include "Toolchain/SourceTree.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {
namespace {

Error writeMainFile(const Job &J, const FileContents &Rewritten,
                    const std::string &Path) {
  if (realPath(Path) == J.realFile() || Rewritten.count(realPath(Path)))
    return createStringError("'" + Path + "' is an input");
  const auto Main = Rewritten.find(J.realFile());
  Expected<std::string> Text =
      Main == Rewritten.end() ? readFile(J.realFile()) : Main->second;
  return Text ? writeOutput(Path, *Text) : Text.takeError();
}

Error writeTree(const Job &J, const FileContents &Rewritten,
                const std::string &Folder) {
  Expected<Words> Headers = listHeaders(J);
  if (!Headers)
    return Headers.takeError();
  SourceTree Tree(absolutePath(Folder), Rewritten);
  Tree.add(J, *Headers);
  if (sys::path::is_relative(J.Source.File))
    Tree.cover(J.Source.Directory);
  Expected<FileContents> Copies = Tree.copies();
  return Copies ? replaceFiles(*Copies) : Copies.takeError();
}

Error writeAll(clang::CompilerInstance &Compiler, const ExportPaths &To,
               Diagnostics &Diags) {
  auto Jobs = planClangJobs(
      driverFlags(Compiler, Folders::Named), "",
      {Compiler.getFrontendOpts().Inputs.front().getFile().str()});
  if (!Jobs)
    return Jobs.takeError();
  Job *J = &Jobs->front();
  // The output is for nvcc, so its figures count.
  J->Clang.clear();
  RewriteOptions Options = optionsFor(Compiler);
  Options.NameOriginals = Options.OutputIsKept = true;
  RewriteResult Result = rewrite(J->Source, Options);
  if (Result.Diags.hasErrors()) {
    Diags = Result.Diags;
    return Error::success();
  }
  const Growth Grown = restrainGrowth(*Jobs, Result, Options);
  Diags = Grown.Diags;
  if (Diags.hasErrors())
    return Error::success();
  for (const AddedCap &Cap : Grown.Held.Caps)
    if (To.Folder.empty() && Cap.File != J->realFile())
      return createStringError("that cap is an edit in '" +
                               displayPath(Cap.File) +
                               "', which is not in the output; use 'out-dir'");

  auto ForTarget = [&](std::string Path) {
    if (const size_t At = Path.rfind("%a"); At != std::string::npos)
      Path.replace(At, 2, Compiler.getTargetOpts().CPU);
    return Path;
  };
  if (To.Folder.empty()) {
    for (const std::string &File : make_first_range(Result.Files))
      if (File != J->realFile())
        Diags.warning({},
                      "'" + displayPath(File) +
                          "' changes too and is not written; "
                          "'-fplugin-arg-regopt-out-dir=DIR' writes headers");
  } else if (Error E = writeTree(*J, Result.Files, ForTarget(To.Folder))) {
    return E;
  }
  return To.File.empty() ? Error::success()
                         : writeMainFile(*J, Result.Files, ForTarget(To.File));
}

} // namespace

void exportForNvcc(clang::CompilerInstance &Compiler, const ExportPaths &To) {
  // Under -save-temps the step that preprocesses has written it.
  if ((To.File.empty() && To.Folder.empty()) ||
      !Compiler.getLangOpts().CUDAIsDevice ||
      Compiler.getDiagnostics().hasErrorOccurred() ||
      Compiler.getFrontendOpts().Inputs.front().isPreprocessed())
    return;
  Diagnostics Diags;
  if (Error E = writeAll(Compiler, To, Diags))
    Diags.error({}, toString(std::move(E)));
  report(Compiler, Diags);
}

} // namespace regopt
