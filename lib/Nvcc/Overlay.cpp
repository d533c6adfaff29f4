#include "Nvcc/Overlay.h"

#include "Nvcc/Overlay/Protocol.h"
#include "Nvcc/Scratch.h"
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

class Overlay {
public:
  Overlay(std::string Folder, std::string Library)
      : Folder(std::move(Folder)), Library(std::move(Library)) {}

  Error add(const std::string &File, StringRef Text) const {
    struct stat Original;
    if (std::error_code Fault = sys::fs::create_directory(Folder))
      return createFileError(Folder, Fault);
    if (stat(File.c_str(), &Original) != 0)
      return createFileError(File, errnoAsErrorCode());
    overlay::Path Copy;
    if (!overlay::replacementPath(Copy, Folder.c_str(), Original))
      return createStringError("the path of TMPDIR is too long");
    if (Error E = writeFile(Copy, Text))
      return E;
    // __TIMESTAMP__ and gcc's `#pragma once` look at the time.
    const timespec Times[] = {Original.st_atim, Original.st_mtim};
    utimensat(AT_FDCWD, Copy, Times, 0);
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
};

Error notSeenBy(const std::string &HostCompiler) {
  return createStringError(
      "'" + HostCompiler +
      "' does not see the rewritten source, which it is given through "
      "LD_PRELOAD; it may be linked statically, or run in a sandbox. Choose "
      "another with -ccbin, or compile what 'regopt rewrite' writes");
}

Error probe(const std::string &HostCompiler, const std::string &Library,
            const ScratchDir &Scratch) {
  const std::string File = Scratch.file("probe.cpp");
  const Overlay Probe(Scratch.file("probe"), Library);
  if (Error E = writeFile(File, "original\n"))
    return E;
  if (Error E = Probe.add(File, "rewritten\n"))
    return E;
  Expected<ProcessResult> Run = Probe.run({{HostCompiler, "-E", File}});
  if (!Run)
    return Run.takeError();
  return Probe.wasRead() ? Error::success() : notSeenBy(HostCompiler);
}

} // namespace

Expected<ProcessResult> runWithOverlay(ProcessSpec Spec,
                                       const FileContents &Files,
                                       const std::string &HostCompiler,
                                       const ScratchDir &Scratch,
                                       bool MayBeCached) {
  if (Files.empty())
    return runProcess(Spec);
  Expected<std::string> Library = preloadPath(Scratch);
  if (!Library)
    return Library.takeError();
  const Overlay Rewritten(Scratch.file("overlay"), *Library);
  for (const auto &[File, Text] : Files)
    if (Error E = Rewritten.add(File, Text))
      return E;
  if (MayBeCached)
    if (Error E = probe(HostCompiler, *Library, Scratch))
      return E;

  Expected<ProcessResult> Run = Rewritten.run(std::move(Spec));
  if (!Run || !Run->succeeded() || Rewritten.wasRead())
    return Run;
  if (Rewritten.wasRefused(*Run))
    return notSeenBy(HostCompiler);
  // Nothing was read: a cache that we did not know of had the object, the unit
  // includes none of Files, or the overlay does not work.
  if (!MayBeCached)
    if (Error E = probe(HostCompiler, *Library, Scratch))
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
