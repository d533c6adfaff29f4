#include "Search/RelatedFiles.h"

#include "Frontend/HostCompiler.h"
#include "Support/Parallel.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt::search {

static StringRef commonFolder(StringRef A, StringRef B) {
  do
    A = sys::path::parent_path(A);
  while (!B.starts_with(A.rtrim('/').str() + '/'));
  return A;
}

static Words includeDirs(const Unit &Source, ArrayRef<DatabaseEntry> Database) {
  std::set<std::string> Dirs;
  const PassFlags Flags(Source, Source.Host);
  for (const std::string &Dir :
       concat<const std::string>(Flags.QuoteDirs, Flags.UserDirs))
    Dirs.insert(absolutePath(Dir, Source.Directory));
  for (const DatabaseEntry &Entry : Database)
    for (auto [Index, Word] : enumerate(Entry.Argv))
      if (StringRef Dir = Word;
          Index && (Entry.Argv[Index - 1] == "-I" || Dir.consume_front("-I")) &&
          !Dir.empty())
        Dirs.insert(absolutePath(Dir, Entry.Directory));
  return {Dirs.begin(), Dirs.end()};
}

RelatedFiles::RelatedFiles(const ParsedFile &Home,
                           ArrayRef<FunctionOutline> Functions,
                           const ProjectInput &Input)
    : Files{Home} {
  const std::string Main = Home.Build.realFile();
  std::set<std::string> Edited = {Main};
  for (const FunctionOutline &Function : Functions)
    Edited.insert(Function.Begin.File);

  Words Sources = Input.Named;
  for (const DatabaseEntry &Entry : Input.Database) {
    Sources.push_back(realPath(Entry.path()));
    if (Entry.kind() != EntryKind::Host)
      Units.insert(Sources.back());
  }
  std::set<StringRef> Folders;
  for (const std::string &File : Edited)
    if (Input.Database.empty() &&
        Folders.insert(commonFolder(File, Main)).second)
      append_range(Sources, sourcesUnder(commonFolder(File, Main)));
  Sources.push_back(Main);
  Index.emplace(Sources, includeDirs(Home.Build.Source, Input.Database));
  // Users of Kokkos and its like keep their CUDA in .cpp files.
  const StringRef Extensions[] = {".cu", sys::path::extension(Main)};
  for (const std::string &File : Sources)
    if (Input.Database.empty() &&
        is_contained(Extensions, sys::path::extension(File)) &&
        !Index->isIncluded(File))
      Units.insert(File);

  parseOthers(Edited, Functions.front().Begin.File, Input);
  for (const ParsedFile &File : Files) {
    const std::string Own = File.Build.realFile();
    for (const KernelSummary &Kernel : File.Parsed.Kernels) {
      Launches[{Kernel.Where, Kernel.Mangled}].add(Kernel.Launches.InFile);
      Definers[Kernel.Where].insert(Own);
    }
  }
}

void RelatedFiles::parseOthers(const std::set<std::string> &Edited,
                               const std::string &KernelsFile,
                               const ProjectInput &Input) {
  /// Another compile, and the edited files that it reads.
  struct Reader {
    std::string File;
    const DatabaseEntry *Entry;
    Words Reads;
    std::optional<ParsedFile> Result;
    bool IsHome = false;
  };
  const Job &Own = home().Build;
  std::map<std::string, Words> Reads;
  for (const std::string &File : Edited) {
    const std::set<std::string> Includers = Index->includersOf(File);
    std::set<std::string> Others = set_intersection(Includers, Units);
    Others.erase(Own.realFile());
    // To read only some of them would not free the header's functions.
    const bool IsHopeless = Others.size() > Input.MostOthers &&
                            File != Own.realFile() && File != KernelsFile;
    Unparsed[File] = IsHopeless ? *Others.begin() : "";
    if (IsHopeless)
      continue;
    Reads[File].push_back(File);
    for (const std::string &Includer : Includers)
      Reads[Includer].push_back(File);
  }
  std::vector<Reader> Readers;
  for (const DatabaseEntry &Entry : Input.Database)
    if (const std::string File = realPath(Entry.path());
        Entry.kind() != EntryKind::Host && Reads.contains(File))
      Readers.push_back({File, &Entry, Reads[File]});
  for (const std::string &File : Units)
    if (Input.Database.empty() && File != Own.realFile() &&
        Reads.contains(File))
      Readers.push_back({File, nullptr, Reads[File]});

  // Those that read the most of the edited files matter most.
  sort(Readers, [](const Reader &A, const Reader &B) {
    return std::pair(B.Reads.size(), A.File) <
           std::pair(A.Reads.size(), B.File);
  });
  forEachInParallel(std::min(Readers.size(), Input.MostOthers + 1), Input.Jobs,
                    [&](size_t I) {
                      Reader &Each = Readers[I];
                      std::optional<Job> Build =
                          Each.Entry ? expectedToOptional(planJob(*Each.Entry))
                                     : Own;
                      if (!Build)
                        return;
                      if (!Each.Entry)
                        Build->Source.File = Each.File;
                      Each.IsHome = Each.File == Own.realFile() &&
                                    Build->Settings == Own.Settings &&
                                    Build->Clang == Own.Clang;
                      if (!Each.IsHome)
                        Each.Result = Input.parse(*Build, home().Target.Target);
                    });
  for (Reader &Each : Readers)
    if (Each.Result && !Each.Result->Parsed.Diags.hasErrors())
      Files.push_back(std::move(*Each.Result));
    else if (!Each.IsHome)
      for (const std::string &File : Each.Reads)
        Unparsed[File] = Each.File;
}

std::string RelatedFiles::whyUnchecked(const FunctionOutline &Function) const {
  if (const std::string &Includer = Unparsed.at(Function.Begin.File);
      !Includer.empty())
    return "'" + displayPath(Includer) + "' includes it and was not read";
  return whyCallersUnseen(Function);
}

std::string
RelatedFiles::whyCallersUnseen(const FunctionOutline &Function) const {
  if (!Function.IsKernel && Function.HasUnseenCallers &&
      home().Build.Source.Codegen.Relocatable)
    return "under -rdc, other files may call it";
  return "";
}

std::string RelatedFiles::strangerOf(const KernelSummary &Kernel) const {
  if (auto Found = Unparsed.find(Kernel.Where.File);
      Found != Unparsed.end() && !Found->second.empty())
    return Found->second;
  if (Kernel.Launches.OpenTo == LaunchLimits::NoOtherFile)
    return "";
  const std::set<std::string> &Read = Definers.at(Kernel.Where);
  for (const std::string &Launcher : Index->launchersOf(Kernel)) {
    // A header's launches were read if each file that includes it was.
    std::set<std::string> Mains = Index->includersOf(Launcher);
    Mains.insert(Launcher);
    std::erase_if(Mains, [&](const std::string &File) {
      return Index->isIncluded(File) && !Units.contains(File);
    });
    if (!set_is_subset(Mains, Read))
      return Launcher;
  }
  return "";
}

bool RelatedFiles::mayBeLaunchedUnseen(const KernelSummary &Kernel) const {
  // A header's includers are known only where it holds a definition to edit.
  const bool IsInOtherHeader =
      Kernel.Launches.OpenTo == LaunchLimits::Includers &&
      (!Unparsed.contains(Kernel.Where.File) ||
       Kernel.Where.File == home().Build.realFile());
  return IsInOtherHeader || !strangerOf(Kernel).empty();
}

FileLaunches RelatedFiles::launchesOf(const KernelSummary &Kernel) const {
  FileLaunches All = Launches.at({Kernel.Where, Kernel.Mangled});
  if (All.Threads == 0U || mayBeLaunchedUnseen(Kernel))
    All.add({std::nullopt, Kernel.Launches.DynamicSharedBytes});
  return All;
}

} // namespace regopt::search
