#include "Toolchain/Overlay.h"

#include "Support/Scratch.h"
#include "Toolchain/Overlay/Protocol.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace regopt {
namespace {

/// The shared library built from Overlay/Preload.cpp.
constexpr StringRef PreloadImage =
#include "libRegOptPreload.so.inc"
    ;

constexpr StringRef GuardText =
#include "guard.h.inc"
    ;

/// A path from which any of the user's processes can load the library for as
/// long as we run. Memory serves where TMPDIR would not: it may be mounted
/// noexec, and LD_PRELOAD cannot hold a space.
Expected<std::string> preloadPath(const ScratchDir &Scratch) {
  static const std::string InMemory = [] {
    const int Fd = memfd_create("regopt-overlay", MFD_CLOEXEC);
    std::string Path = "/proc/" + itostr(getpid()) + "/fd/" + itostr(Fd);
    const bool Works = Fd >= 0 &&
                       write(Fd, PreloadImage.data(), PreloadImage.size()) ==
                           ssize_t(PreloadImage.size()) &&
                       access(Path.c_str(), R_OK) == 0;
    return Works ? Path : "";
  }();
  if (!InMemory.empty())
    return InMemory;
  std::string Path = Scratch.file("overlay.so");
  if (Error E = writeFile(Path, PreloadImage))
    return E;
  return Path;
}

/// Opens the file as the library does: some file systems number an open file
/// otherwise than a named one.
Expected<struct stat> statusOf(const std::string &File) {
  struct stat Info;
  const int Fd = open(File.c_str(), O_RDONLY | O_CLOEXEC);
  if (Fd < 0)
    return createFileError(File, errnoAsErrorCode());
  const std::error_code Fault =
      fstat(Fd, &Info) == 0 ? std::error_code() : errnoAsErrorCode();
  close(Fd);
  if (Fault)
    return createFileError(File, Fault);
  return Info;
}

class Overlay {
public:
  explicit Overlay(std::string Folder) : Folder(std::move(Folder)) {}

  Error add(const std::string &File, StringRef Text, const char *Suffix = "") {
    if (std::error_code Fault = sys::fs::create_directory(Folder))
      return createFileError(Folder, Fault);
    Expected<struct stat> Original = statusOf(File);
    if (!Original)
      return Original.takeError();
    overlay::Path Copy;
    if (!overlay::replacementPath(Copy, Folder.c_str(), *Original, Suffix))
      return createStringError("the path of TMPDIR is too long");
    if (Error E = writeFile(Copy, Text))
      return E;
    // __TIMESTAMP__ and gcc's `#pragma once` look at the time.
    const timespec Times[] = {Original->st_atim, Original->st_mtim};
    utimensat(AT_FDCWD, Copy, Times, 0);
    Inodes[File] = Original->st_ino;
    return Error::success();
  }

  /// An editor saves by putting a new file in the old one's place, and the new
  /// one is read as it stands.
  Error checkNoneWasReplaced() const {
    for (const auto &[File, Inode] : Inodes)
      if (auto Now = expectedToOptional(statusOf(File));
          !Now || Now->st_ino != Inode)
        return createStringError("'" + displayPath(File) +
                                 "' was replaced during the compile; run it "
                                 "again");
    return Error::success();
  }

  bool wasRead() const {
    return sys::fs::exists(Folder + "/" + overlay::ServedMarker);
  }

  const std::string Folder;

private:
  std::map<std::string, ino_t> Inodes;
};

Error fill(Overlay &Rewritten, const FileContents &Files, ArrayRef<Job> Jobs,
           const std::string &Guard) {
  for (const auto &[File, Text] : Files)
    if (Error E = Rewritten.add(File, Text))
      return E;
  for (const Job &J : Jobs) {
    const std::string Main = J.realFile();
    // An unchanged main file is served too, to tell it from a copy elsewhere.
    if (!Files.contains(Main)) {
      Expected<std::string> Text = readFile(Main);
      if (Error E = Text ? Rewritten.add(Main, *Text) : Text.takeError())
        return E;
    }
    if (Error E = Rewritten.add(Main, "", overlay::MainSuffix))
      return E;
  }
  return Rewritten.add(Guard, "", overlay::GuardSuffix);
}

/// For a run that read nothing and succeeded. Either a cache had the object,
/// made under the same guard, or a wrapper dropped the guard's flag.
bool passesGuardOn(const ProcessSpec &Compile, const Job &J, StringRef Guard) {
  ProcessSpec Spec{withoutCaches(Compile.Argv), Compile.Directory,
                   Compile.Environment};
  Spec.Argv.emplace_back(J.isBuiltByClang() ? "-###" : "--dryrun");
  std::optional<ProcessResult> Run = expectedToOptional(runProcess(Spec));
  return Run && StringRef(Run->Err).contains(sys::path::filename(Guard));
}

} // namespace

bool isUnderOverlay() { return getenv(overlay::FolderVariable); }

Error preloadInto(ProcessSpec &Spec, const ScratchDir &Scratch) {
  Expected<std::string> Library = preloadPath(Scratch);
  if (!Library)
    return Library.takeError();
  for (const char *Variable : {"LD_PRELOAD", "LD_AUDIT"}) {
    const char *Others = getenv(Variable);
    Spec.Environment[Variable] =
        Others && *Others ? *Library + ":" + Others : *Library;
  }
  return Error::success();
}

Expected<ProcessResult>
runWithOverlay(ProcessSpec Spec, const FileContents &Files, ArrayRef<Job> Jobs,
               const ScratchDir &Scratch, std::string Guard) {
  if (Files.empty())
    return runProcess(Spec);
  if (Guard.empty())
    if (Error E = writeFile(Guard = Scratch.file("guard.h"), GuardText))
      return E;
  Overlay Rewritten(Scratch.file("overlay"));
  if (Error E = fill(Rewritten, Files, Jobs, Guard))
    return E;
  append_range(Spec.Argv, Words{"-include", Jobs.front().isBuiltByClang()
                                                ? Guard
                                                : escapedForNvcc(Guard)});
  ProcessSpec Overlaid = Spec;
  Overlaid.Environment[overlay::FolderVariable] = Rewritten.Folder;
  if (Error E = preloadInto(Overlaid, Scratch))
    return E;

  Expected<ProcessResult> Run = runProcess(Overlaid);
  if (!Run || Run->Stopped)
    return Run;
  if (Error E = Rewritten.checkNoneWasReplaced())
    return E;
  const bool WasSeen =
      Run->succeeded()
          ? Rewritten.wasRead() || passesGuardOn(Spec, Jobs.front(), Guard)
          : !StringRef(Run->Err).contains("regopt's overlay is missing");
  if (WasSeen)
    return Run;
  Words Readers = programsOf(Spec.Argv);
  if (!Jobs.front().isBuiltByClang())
    append_range(Readers, Words{"-ccbin", Jobs.front().Source.HostCompiler});
  return createStringError(
      "'" + join(Readers, " ") +
      "' does not see the rewritten source: a script may clear the "
      "environment or compile a copy, or the host compiler may be linked "
      "statically or run in a container. Name the real programs, or compile "
      "what 'regopt rewrite --out-dir' writes");
}

std::string digestOf(const FileContents &Files) {
  // Sorted by text, so that a moved checkout keeps its digest.
  std::vector<StringRef> Texts;
  append_range(Texts, make_second_range(Files));
  sort(Texts);
  BLAKE3 Hash;
  for (StringRef Text : Texts) {
    Hash.update(utostr(Text.size()) + ":");
    Hash.update(Text);
  }
  return toHex(Hash.final<16>(), /*LowerCase=*/true);
}

} // namespace regopt
