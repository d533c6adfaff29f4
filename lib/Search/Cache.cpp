#include "Search/Cache.h"

#include "Nvcc/Scratch.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace regopt::search {

Cache::Cache() {
  SmallString<128> Path;
  if (const char *Chosen = std::getenv("REGOPT_CACHE_DIR"))
    Path = Chosen;
  else if (sys::path::cache_directory(Path))
    sys::path::append(Path, "regopt");
  if (Path.empty() || sys::fs::create_directories(Path))
    return;
  Folder = Path.str();
  CachePruningPolicy Policy;
  Policy.MaxSizeBytes = 1U << 30;
  pruneCache(Folder, Policy);
}

std::string Cache::fileFor(StringRef Key) const {
  // pruneCache removes no file without this prefix.
  return (Folder + "/llvmcache-" + Key).str();
}

static std::string checksum(StringRef Bytes) {
  return utohexstr(xxh3_64bits(Bytes));
}

// An entry is a checksum of the rest, then the fields with the cubin last, all
// separated by zero bytes.
std::optional<Artifact> Cache::find(StringRef Key) const {
  if (Folder.empty())
    return std::nullopt;
  const std::string Entry =
      expectedToOptional(readFile(fileFor(Key))).value_or("");
  const auto [Sum, Rest] = StringRef(Entry).split('\0');
  SmallVector<StringRef> Fields;
  Rest.split(Fields, '\0', 3);
  if (Sum != checksum(Rest) || Fields.size() != 4)
    return std::nullopt;
  return Artifact{Fields[3].str(), Fields[0].str(), Fields[1].str(),
                  Fields[2].str()};
}

void Cache::store(StringRef Key, const Artifact &Built) const {
  if (Folder.empty())
    return;
  const std::string Rest = Built.Symbol + '\0' + Built.Log + '\0' +
                           Built.Unreplayable + '\0' + Built.Cubin;
  // A reader that meets half an entry misses, thanks to the checksum.
  consumeError(writeFile(fileFor(Key), checksum(Rest) + '\0' + Rest));
}

} // namespace regopt::search
