#include "Search/Cache.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt::search {

// An entry is the fields with the cubin last, separated by zero bytes.
std::optional<Artifact> Cache::find(StringRef Key) const {
  const std::string Entry = Entries.find(Key).value_or("");
  SmallVector<StringRef> Fields;
  StringRef(Entry).split(Fields, '\0', 3);
  if (Fields.size() != 4)
    return std::nullopt;
  return Artifact{Fields[3].str(), Fields[0].str(), Fields[1].str(),
                  Fields[2].str()};
}

void Cache::store(StringRef Key, const Artifact &Built) const {
  Entries.store(Key, join_items('\0', Built.Symbol, Built.Log,
                                Built.Unreplayable, Built.Cubin));
}

} // namespace regopt::search
