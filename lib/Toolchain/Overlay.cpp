#include "Toolchain/Overlay.h"

#include "Support/Scratch.h"
#include "Toolchain/Overlay/Protocol.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace regopt {
namespace {

/// The shared library built from Overlay/Preload.cpp.
const unsigned char PreloadImage[] = {
#include "Preload.inc"
};

/// A path from which any of the user's processes can load the library for as
/// long as we run. Memory serves where TMPDIR would not: it may be mounted
/// noexec, and LD_PRELOAD cannot hold a space.
Expected<std::string> preloadPath(const ScratchDir &Scratch) {
  static const std::string InMemory = [] {
    const int Fd = memfd_create("regopt-overlay", MFD_CLOEXEC);
    std::string Path = "/proc/" + itostr(getpid()) + "/fd/" + itostr(Fd);
    const bool Works =
        Fd >= 0 &&
        write(Fd, PreloadImage, sizeof PreloadImage) == sizeof PreloadImage &&
        access(Path.c_str(), R_OK) == 0;
    return Works ? Path : "";
  }();
  if (!InMemory.empty())
    return InMemory;
  std::string Path = Scratch.file("overlay.so");
  if (Error E = writeFile(Path, toStringRef(ArrayRef(PreloadImage))))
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
  Overlay(std::string Folder, std::string Library)
      : Folder(std::move(Folder)), Library(std::move(Library)) {}

  Error add(const std::string &File, StringRef Text) {
    if (std::error_code Fault = sys::fs::create_directory(Folder))
      return createFileError(Folder, Fault);
    Expected<struct stat> Original = statusOf(File);
    if (!Original)
      return Original.takeError();
    overlay::Path Copy;
    if (!overlay::replacementPath(Copy, Folder.c_str(), *Original))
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

  Expected<ProcessResult> run(ProcessSpec Spec) const {
    const char *Others = getenv("LD_PRELOAD");
    Spec.Environment["LD_PRELOAD"] =
        Others && *Others ? Library + ":" + Others : Library;
    Spec.Environment[overlay::FolderVariable] = Folder;
    return runProcess(Spec);
  }

  bool wasRead() const {
    return sys::fs::exists(Folder + "/" + overlay::ServedMarker);
  }

  /// The dynamic loader names a library that it cannot load, and goes on.
  bool wasRefused(const ProcessResult &Run) const {
    return StringRef(Run.Err).contains("'" + Library + "' from LD_PRELOAD");
  }

private:
  std::string Folder, Library;
  std::map<std::string, ino_t> Inodes;
};

Error notSeenBy(const Words &Reader) {
  return createStringError(
      "'" + join(Reader, " ") +
      "' does not see the rewritten source, which it is given through "
      "LD_PRELOAD; a script may clear that variable, or the compiler may be "
      "linked statically or run in a container. Name the real programs, or "
      "compile what 'regopt rewrite --out-dir' writes");
}

/// Has Reader preprocess File by way of all that stands before it in Compile,
/// since any wrapper on that way may lose the overlay.
Error probe(const Words &Reader, const ProcessSpec &Compile,
            const std::string &File, const std::string &Library,
            const ScratchDir &Scratch) {
  Overlay Probe(Scratch.file("probe"), Library);
  if (Error E = Probe.add(File, ""))
    return E;
  const std::string Link = Scratch.file("probe.cpp");
  if (std::error_code Fault = sys::fs::create_link(File, Link))
    return createFileError(Link, Fault);

  ProcessSpec Spec{{}, Compile.Directory, Compile.Environment};
  if (auto Own = find(Compile.Argv, Reader.front()); Own != Compile.Argv.end())
    Spec.Argv.assign(Compile.Argv.begin(), Own);
  append_range(Spec.Argv, Reader);
  const Words Chain = Spec.Argv;
  append_range(Spec.Argv, Words{"-E", Link});
  Spec.Environment["NVCC_PREPEND_FLAGS"] = "";
  Spec.Environment["NVCC_APPEND_FLAGS"] = "";
  Expected<ProcessResult> Run = Probe.run(std::move(Spec));
  if (!Run)
    return Run.takeError();
  return Probe.wasRead() ? Error::success() : notSeenBy(Chain);
}

} // namespace

bool isUnderOverlay() { return getenv(overlay::FolderVariable); }

Expected<ProcessResult>
runWithOverlay(ProcessSpec Spec, const FileContents &Files, const Words &Reader,
               const ScratchDir &Scratch, bool MayBeCached) {
  if (Files.empty())
    return runProcess(Spec);
  Expected<std::string> Library = preloadPath(Scratch);
  if (!Library)
    return Library.takeError();
  Overlay Rewritten(Scratch.file("overlay"), *Library);
  for (const auto &[File, Text] : Files)
    if (Error E = Rewritten.add(File, Text))
      return E;
  auto Probe = [&, Compile = Spec] {
    return probe(Reader, Compile, Files.begin()->first, *Library, Scratch);
  };
  if (MayBeCached)
    if (Error E = Probe())
      return E;

  Expected<ProcessResult> Run = Rewritten.run(std::move(Spec));
  if (!Run || !Run->succeeded())
    return Run;
  if (Error E = Rewritten.checkNoneWasReplaced())
    return E;
  if (Rewritten.wasRead())
    return Run;
  if (Rewritten.wasRefused(*Run))
    return notSeenBy(Reader);
  // Nothing was read: a cache had the object, the unit includes none of Files,
  // or the overlay does not work.
  if (!MayBeCached)
    if (Error E = Probe())
      return E;
  return Run;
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
