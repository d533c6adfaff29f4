#include "Search/Cache.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt::search {

// An entry is the fields with the cubin last, separated by zero bytes.
std::optional<Artifact> Cache::find(StringRef Key) const {
  const std::string Entry = Entries.find(Key).value_or("");
  SmallVector<StringRef> Fields;
  StringRef(Entry).split(Fields, '\0', 4);
  if (Fields.size() != 5)
    return std::nullopt;
  return Artifact{Fields[4].str(), Fields[0].str(), Fields[1].str(),
                  Fields[2].str(), !Fields[3].empty()};
}

void Cache::store(StringRef Key, const Artifact &Built) const {
  Entries.store(
      Key, join_items('\0', Built.Symbol, Built.Log, Built.Unreplayable,
                      Built.HasDynamicShared ? "dynamic" : "", Built.Cubin));
}

} // namespace regopt::search
