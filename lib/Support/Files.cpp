#include "Support/Files.h"

#include "Support/Scratch.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <list>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace regopt {
namespace {

/// New text, waiting in a sibling of the file that it is to replace.
class Replacement {
public:
  Replacement() = default;
  Replacement(const Replacement &) = delete;
  ~Replacement() {
    for (const std::string &Path : {Staged, Backup})
      if (!Path.empty())
        unlink(Path.c_str());
  }

  Error stage(const std::string &File, StringRef Text);
  Error commit();
  void undo();

private:
  Error failure(std::error_code Why) const {
    return createStringError("cannot write '" + displayPath(Target) +
                             "': " + Why.message());
  }
  Error writeSibling(std::string &Path, StringRef Text);

  std::string Target, Staged, Backup;
  std::optional<struct stat> Original;
  bool Committed = false;
};

Error Replacement::writeSibling(std::string &Path, StringRef Text) {
  SmallString<256> Name;
  sys::fs::createUniquePath(".regopt-%%%%%%%%", Name, /*MakeAbsolute=*/false);
  const std::string Sibling =
      (sys::path::parent_path(Target) + "/" + Name).str();
  int Fd = -1;
  if (std::error_code Fault =
          sys::fs::openFileForWrite(Sibling, Fd, sys::fs::CD_CreateNew,
                                    sys::fs::OF_None, Original ? 0600 : 0666))
    return failure(Fault);
  Path = Sibling;

  raw_fd_ostream OS(Fd, /*shouldClose=*/true);
  OS << Text;
  OS.flush();
  // Only root may give a file away; anyone may keep a group that they are in.
  if (Original &&
      sys::fs::changeFileOwnership(Fd, Original->st_uid, Original->st_gid))
    std::ignore = sys::fs::changeFileOwnership(Fd, -1, Original->st_gid);
  std::error_code Fault = OS.error();
  if (!Fault && Original &&
      (fchmod(Fd, Original->st_mode & ALLPERMS) != 0 || fsync(Fd) != 0))
    Fault = errnoAsErrorCode();
  OS.close();
  if (!Fault)
    Fault = OS.error();
  OS.clear_error();
  return Fault ? failure(Fault) : Error::success();
}

Error Replacement::stage(const std::string &File, StringRef Text) {
  Target = realPath(File);
  struct stat Info;
  if (stat(Target.c_str(), &Info) != 0) {
    if (std::error_code Fault =
            sys::fs::create_directories(sys::path::parent_path(Target)))
      return failure(Fault);
    return writeSibling(Staged, Text);
  }

  if (!S_ISREG(Info.st_mode))
    return failure(make_error_code(S_ISDIR(Info.st_mode)
                                       ? std::errc::is_a_directory
                                       : std::errc::not_supported));
  Expected<std::string> Old = readFile(Target);
  if (!Old || *Old == Text)
    return Old.takeError();
  if (access(Target.c_str(), W_OK) != 0)
    return failure(errnoAsErrorCode());
  Original = Info;
  if (Error E = writeSibling(Backup, *Old))
    return E;
  return writeSibling(Staged, Text);
}

Error Replacement::commit() {
  if (Staged.empty())
    return Error::success();
  if (std::error_code Fault = sys::fs::rename(Staged, Target))
    return failure(Fault);
  Staged.clear();
  Committed = true;
  return Error::success();
}

void Replacement::undo() {
  if (!Committed)
    return;
  // A backup that cannot be moved back is left for the user to find.
  if (Original)
    std::ignore = sys::fs::rename(std::exchange(Backup, ""), Target);
  else
    std::ignore = sys::fs::remove(Target);
}

} // namespace

Error replaceFiles(const FileContents &Files) {
  const DeferInterrupts Deferral;
  std::list<Replacement> All;
  for (const auto &[File, Text] : Files)
    if (Error E = All.emplace_back().stage(File, Text))
      return E;
  for (Replacement &One : All)
    if (Error E = One.commit()) {
      for (Replacement &Done : All)
        Done.undo();
      return E;
    }
  return Error::success();
}

Error writeOutput(const std::string &File, StringRef Text) {
  if (File == "-" || File == "/dev/stdout") {
    outs() << Text;
    return Error::success();
  }
  if (bool IsDevice = false; !sys::fs::is_other(File, IsDevice) && IsDevice)
    return writeFile(File, Text);
  return replaceFiles({{absolutePath(File), Text.str()}});
}

std::string rootedDiff(const FileContents &Old, const FileContents &Files) {
  // patch and git take no path that leads up or starts at the root.
  const std::string Here = realPath(".");
  StringRef Root = Here;
  for (StringRef File : make_first_range(Files))
    while (!File.starts_with(Root.rtrim('/').str() + "/"))
      Root = sys::path::parent_path(Root);

  std::string Patch;
  if (Root != Here)
    Patch = "The paths below start in " + Root.str() + "\n";
  for (const auto &[File, Text] : Files)
    Patch += unifiedDiff(StringRef(File).drop_front(Root.size()).ltrim('/'),
                         Old.at(File), Text);
  return Patch;
}

Expected<std::string> diffAgainstDisk(const FileContents &Files) {
  FileContents Old;
  for (const std::string &File : make_first_range(Files))
    if (Error E = readFile(File).moveInto(Old[File]))
      return E;
  return rootedDiff(Old, Files);
}

} // namespace regopt
