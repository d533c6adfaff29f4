#include "Toolchain/JobSelection.h"

#include "Support/Parallel.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {
namespace {

/// What became of one entry of the database.
struct Selection {
  const DatabaseEntry *Entry;
  std::optional<Job> Planned;
  /// Those of the FILE words that it compiles or includes.
  Words Covers;
  std::string Fault;
};

void plan(Selection &S, const Words &Headers) {
  Expected<Job> Planned = planJob(*S.Entry);
  if (!Planned) {
    S.Fault = toString(Planned.takeError());
    return;
  }
  if (!Headers.empty()) {
    Expected<Words> Included = listHeaders(*Planned);
    if (!Included) {
      S.Fault = toString(Included.takeError());
      return;
    }
    for (const std::string &Header : *Included)
      if (is_contained(Headers, realPath(Header)))
        S.Covers.push_back(realPath(Header));
  }
  S.Planned = std::move(*Planned);
  S.Planned->Objects = S.Entry->outputs();
  S.Planned->Objects.resize(!S.Planned->Objects.empty());
}

} // namespace

std::string programOf(const Job &J) {
  if (J.Objects.empty())
    return "";
  const StringRef Object = J.Objects.front();
  const size_t Target = Object.find(".dir/", Object.rfind("/CMakeFiles/"));
  return Target == StringRef::npos ? sys::path::parent_path(Object).str()
                                   : Object.take_front(Target).str();
}

bool isSameBuild(const Job &A, const Job &B) {
  auto SameTarget = [](const CodeTarget &X, const CodeTarget &Y) {
    return X.Virtual == Y.Virtual && X.Real == Y.Real && X.IsLto == Y.IsLto;
  };
  return A.Source.Directory == B.Source.Directory && A.Settings == B.Settings &&
         A.Clang == B.Clang && A.Tools.Nvcc == B.Tools.Nvcc &&
         std::ranges::equal(A.Targets, B.Targets, SameTarget) &&
         (!A.Source.Codegen.Relocatable || programOf(A) == programOf(B)) &&
         A.realFile() == B.realFile();
}

JobSelection selectJobs(ArrayRef<DatabaseEntry> Entries, const Words &Files,
                        unsigned Threads) {
  Words Named;
  for (const std::string &File : Files)
    Named.push_back(realPath(File));

  std::vector<Selection> Selected;
  Words Headers = Named;
  for (const DatabaseEntry &Entry : Entries) {
    if (Entry.kind() == EntryKind::Host)
      continue;
    Selection &S = Selected.emplace_back(Selection{&Entry});
    const std::string File = realPath(Entry.path());
    if (Files.empty() || is_contained(Named, File))
      S.Covers.push_back(File);
    erase(Headers, File);
  }
  if (Headers.empty())
    erase_if(Selected, [](const Selection &S) { return S.Covers.empty(); });
  forEachInParallel(Selected.size(), Threads,
                    [&](size_t I) { plan(Selected[I], Headers); });

  JobSelection Result;
  std::map<std::string, std::vector<size_t>> ByFile;
  Words Unused = Headers;
  for (Selection &S : Selected) {
    const std::string File = realPath(S.Entry->path());
    if (!S.Planned)
      Result.Faults.push_back("skipping '" + displayPath(File) +
                              "': " + S.Fault);
    for (const std::string &Covered : S.Covers)
      erase(Unused, Covered);
    if (!S.Planned || S.Covers.empty())
      continue;
    std::vector<size_t> &Builds = ByFile[File];
    const auto Twin = find_if(Builds, [&](size_t I) {
      return isSameBuild(Result.Jobs[I], *S.Planned);
    });
    if (Twin != Builds.end()) {
      append_range(Result.Jobs[*Twin].Objects, S.Planned->Objects);
      continue;
    }
    Builds.push_back(Result.Jobs.size());
    Result.Jobs.push_back(std::move(*S.Planned));
  }
  for (const std::string &File : Unused)
    Result.Faults.push_back(
        "no CUDA entry of the compile database compiles or includes '" +
        displayPath(File) + "'");
  if (Result.Jobs.empty() && Result.Faults.empty())
    Result.Faults.emplace_back(
        "no entry of the compile database compiles CUDA");
  return Result;
}

} // namespace regopt
