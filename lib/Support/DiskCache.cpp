#include "Support/DiskCache.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace regopt {

DiskCache DiskCache::ofUser() {
  SmallString<128> Path;
  if (const char *Chosen = std::getenv("REGOPT_CACHE_DIR"))
    Path = Chosen;
  else if (sys::path::cache_directory(Path))
    sys::path::append(Path, "regopt");
  DiskCache Cache;
  Cache.Folder = Path.str();
  return Cache;
}

std::string DiskCache::fileFor(StringRef Key) const {
  // pruneCache removes no file without this prefix.
  return (Folder + "/llvmcache-" + Key).str();
}

static std::string checksum(StringRef Bytes) {
  return utohexstr(xxh3_64bits(Bytes));
}

// An entry is a checksum, a zero byte and the bytes. A reader that meets half
// an entry misses.
std::optional<std::string> DiskCache::find(StringRef Key) const {
  if (!isEnabled())
    return std::nullopt;
  // Not mapped, since another process may be writing it.
  auto Entry = MemoryBuffer::getFile(fileFor(Key), /*IsText=*/false,
                                     /*RequiresNullTerminator=*/true,
                                     /*IsVolatile=*/true);
  if (!Entry)
    return std::nullopt;
  const auto [Sum, Bytes] = (*Entry)->getBuffer().split('\0');
  if (Sum != checksum(Bytes))
    return std::nullopt;
  return Bytes.str();
}

void DiskCache::store(StringRef Key, StringRef Bytes) const {
  if (!isEnabled() || sys::fs::create_directories(Folder))
    return;
  CachePruningPolicy Policy;
  Policy.Interval = std::chrono::minutes(1);
  Policy.MaxSizeBytes = 1U << 30;
  pruneCache(Folder, Policy);

  std::error_code Fault;
  raw_fd_ostream File(fileFor(Key), Fault);
  if (Fault)
    return;
  File << checksum(Bytes) << '\0' << Bytes;
  File.close();
  if (File.has_error())
    std::ignore = sys::fs::remove(fileFor(Key));
  File.clear_error();
}

} // namespace regopt
