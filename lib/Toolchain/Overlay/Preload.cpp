// Preloaded into nvcc and all that it starts. In a preprocessor or Clang's
// front end, and nowhere else, opening a rewritten file gives its replacement.
// It also tells which compilers a wrapper starts. It needs only libc.
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#include "Protocol.h"

#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <initializer_list>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace regopt::overlay;

namespace {

/// Null in a process that is not a preprocessor.
const char *Folder;
bool HasReadMainFile;

// Our own look-ups go straight to the kernel, past the functions below.
int rawOpen(const char *File, int Flags) {
  return syscall(SYS_openat, AT_FDCWD, File, Flags, S_IRUSR | S_IWUSR);
}

int rawStat(int Dir, const char *File, void *Info, int Flags) {
  return syscall(SYS_newfstatat, Dir, File, Info, Flags);
}

void traceCompiler(const char *Into, const char *Program, int Argc,
                   char **Argv) {
  const char *Name = strrchr(Program, '/') + 1;
  if (!strstr(Name, "cc") && !strstr(Name, "++") && !strstr(Name, "clang"))
    return;
  Path File, Directory = "";
  if (snprintf(File, sizeof File, "%s/%s.%d", Into, Name, getpid()) >=
          PATH_MAX ||
      !getcwd(Directory, sizeof Directory))
    return;
  const int Fd = rawOpen(File, O_WRONLY | O_CREAT | O_TRUNC);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives it so.
  const auto *Started = reinterpret_cast<const char *>(getauxval(AT_EXECFN));
  dprintf(Fd, "%s%c%s%c%d%c", Directory, 0, Started, 0, Argc - 1, 0);
  for (char **List : {Argv + 1, environ})
    for (; *List; ++List)
      dprintf(Fd, "%s%c", *List, 0);
  close(Fd);
}

/// sccache starts compilers without LD_PRELOAD. So the library is also named
/// first in LD_AUDIT, which loads it apart from the program, where it can do no
/// more than start the program again.
void restartPreloaded(const char *Program, char **Argv) {
  const char *Audit = getenv("LD_AUDIT"), *Others = getenv("LD_PRELOAD");
  char *List = nullptr;
  const int Length = Audit ? strcspn(Audit, ":") : 0;
  if (!Length || (Others && memmem(Others, strlen(Others), Audit, Length)) ||
      asprintf(&List, "%.*s:%s", Length, Audit, Others ? Others : "") < 0)
    return;
  if (setenv("LD_PRELOAD", List, /*replace=*/1) == 0)
    execv(Program, Argv);
  free(List);
}

/// glibc gives constructors the arguments of main.
__attribute__((constructor)) void activate(int Argc, char **Argv) {
  Path Program = "";
  if (readlink("/proc/self/exe", Program, sizeof Program - 1) <= 0)
    strcpy(Program, "/");
  if (const char *Into = getenv(TraceVariable))
    traceCompiler(Into, Program, Argc, Argv);
  for (int I = 1; I < Argc; ++I)
    if (strcmp(Argv[I], "-E") == 0 || strcmp(Argv[I], "-cc1") == 0)
      Folder = getenv(FolderVariable);
  if (Folder)
    restartPreloaded(Program, Argv);
}

template <typename Stat>
bool findCopy(Path &File, const Stat &Original, const char *Suffix) {
  const int Before = errno;
  struct stat Info;
  const bool Found =
      replacementPath(File, Folder, Original, Suffix) &&
      (rawStat(AT_FDCWD, File, &Info, 0) == 0 || errno != ENOENT);
  errno = Before;
  return Found;
}

template <typename Stat>
bool findReplacement(Path &File, const Stat &Original) {
  return findCopy(File, Original, "") ||
         (HasReadMainFile && findCopy(File, Original, GuardSuffix));
}

/// Takes a descriptor just opened, and returns the one to use.
int substitute(int Fd, int Flags) {
  struct stat Info;
  Path File;
  if (!Folder || Fd < 0 || (Flags & O_ACCMODE) != O_RDONLY ||
      rawStat(Fd, "", &Info, AT_EMPTY_PATH) != 0 ||
      !findReplacement(File, Info))
    return Fd;
  // A failure fails the open: the original must not slip through.
  close(Fd);
  const int Replacement = rawOpen(File, Flags);
  if (Replacement >= 0 && findCopy(File, Info, MainSuffix)) {
    HasReadMainFile = true;
    snprintf(File, sizeof File, "%s/%s", Folder, ServedMarker);
    close(rawOpen(File, O_WRONLY | O_CREAT));
  }
  return Replacement;
}

/// Clang trusts the size from an earlier stat, so that has to agree.
template <typename Stat> int substituteStat(int Status, Stat *Info) {
  Path File;
  if (Folder && Status == 0 && findReplacement(File, *Info))
    rawStat(AT_FDCWD, File, Info, 0);
  return Status;
}

template <typename... Arguments>
int callNext(const char *Name, Arguments... Args) {
  using Function = int (*)(Arguments...);
  return reinterpret_cast<Function>(dlsym(RTLD_NEXT, Name))(Args...);
}

int openThrough(const char *Name, const char *File, int Flags, va_list Rest) {
  const bool HasMode = (Flags & O_CREAT) || (Flags & O_TMPFILE) == O_TMPFILE;
  const mode_t Mode = HasMode ? va_arg(Rest, mode_t) : 0;
  using Function = int (*)(const char *, int, ...);
  const auto Next = reinterpret_cast<Function>(dlsym(RTLD_NEXT, Name));
  return substitute(Next(File, Flags, Mode), Flags);
}

} // namespace

// The names are libc's. Compilers built for glibc before 2.33 call __xstat.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

/// Declines to be an auditor, so the loader drops that copy of the library.
unsigned la_version(unsigned) { return 0; }

int open(const char *File, int Flags, ...) {
  va_list Rest;
  va_start(Rest, Flags);
  const int Fd = openThrough("open", File, Flags, Rest);
  va_end(Rest);
  return Fd;
}

int open64(const char *File, int Flags, ...) __attribute__((alias("open")));

int __open_2(const char *File, int Flags) { return open(File, Flags); }
int __open64_2(const char *File, int Flags) { return open(File, Flags); }

int stat(const char *File, struct stat *Info) noexcept {
  return substituteStat(callNext("stat", File, Info), Info);
}

int stat64(const char *File, struct stat64 *Info) noexcept {
  return substituteStat(callNext("stat64", File, Info), Info);
}

int __xstat(int, const char *File, struct stat *Info) noexcept {
  return substituteStat(rawStat(AT_FDCWD, File, Info, 0), Info);
}

int __xstat64(int, const char *File, struct stat64 *Info) noexcept {
  return substituteStat(rawStat(AT_FDCWD, File, Info, 0), Info);
}

} // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
