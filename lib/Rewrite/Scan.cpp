// Follows includes by their text, through every branch of every `#if`.
#include "Analysis/Recording.h"
#include "Frontend/Files.h"
#include "Frontend/HostCompiler.h"
#include "Rewrite/Rewriter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace regopt {
namespace {

class Scanner {
public:
  Scanner(const Unit &Source, const RewriteOptions &Options)
      : Files(openFiles(Options.Overrides, Source.Directory, std::nullopt)),
        Flags(Source, Source.Host) {
    for (const auto *List : {&Flags.QuoteDirs, &Flags.UserDirs,
                             &Flags.SystemDirs, &Flags.AfterDirs})
      append_range(Dirs, *List);
    for (const char *Variable : {"CPATH", "CPLUS_INCLUDE_PATH"})
      for (std::string Value = sys::Process::GetEnv(Variable).value_or("");
           StringRef Dir : split(Value, ':'))
        if (!Dir.empty())
          Dirs.push_back(Dir.str());
    Dirs.insert(Dirs.end(), {"/usr/local/include", "/usr/include"});
  }

  bool finds(const Unit &Source) {
    return any_of(Flags.Macros, mentionsDirective) || findsIn(Source.File) ||
           any_of(Flags.Includes,
                  [&](const std::string &Name) { return follows(Name, "."); });
  }

private:
  /// Looks at every file of that name, which covers `#include_next` too.
  bool follows(StringRef Name, StringRef Beside) {
    if (sys::path::is_absolute(Name))
      return findsIn(Name.str());
    if (!Beside.empty() && findsIn((Beside + "/" + Name).str()))
      return true;
    return Searched.insert(Name).second &&
           any_of(Dirs, [&](const std::string &Dir) {
             return findsIn((Dir + "/" + Name).str());
           });
  }

  bool findsIn(const std::string &Path) {
    ErrorOr<vfs::Status> Status = Files->status(Path);
    if (!Status || !Status->isRegularFile() ||
        !Seen.insert(Status->getUniqueID()).second)
      return false;
    auto Buffer = Files->getBufferForFile(Path);
    if (!Buffer)
      return false;
    StringRef Text = (*Buffer)->getBuffer();
    if (mentionsDirective(Text))
      return true;
    StringRef Beside = sys::path::parent_path(Path);
    for (StringRef Line : split(Text, '\n')) {
      auto [Before, Rest] = Line.split('#');
      Before = Before.trim().ltrim("\xEF\xBB\xBF");
      if ((!Before.empty() && !Before.ends_with("*/")) ||
          !(Rest = Rest.ltrim()).consume_front("include"))
        continue;
      Rest.consume_front("_next");
      Rest = Rest.ltrim();
      // Only a preprocessor can tell what a macro names.
      if (!Rest.starts_with("\"") && !Rest.starts_with("<"))
        return true;
      StringRef Name = Rest.slice(1, Rest.find_first_of("\">", 1));
      if (follows(Name, Rest.front() == '<' ? ""
                        : Beside.empty()    ? "."
                                            : Beside))
        return true;
    }
    return false;
  }

  IntrusiveRefCntPtr<vfs::FileSystem> Files;
  PassFlags Flags;
  std::vector<std::string> Dirs;
  DenseSet<sys::fs::UniqueID> Seen;
  StringSet<> Searched;
};

} // namespace

bool mayHaveDirectives(const Unit &Source, const RewriteOptions &Options) {
  return Scanner(Source, Options).finds(Source);
}

} // namespace regopt
