#include "Frontend/Preamble.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace regopt {

/// What an entry holds in place of a precompiled header.
constexpr StringLiteral MetOnce = "met once", Unfit = "unfit";

/// Another build of regopt may parse the same headers differently.
static std::string programIdentity() {
  static char Anchor;
  sys::fs::file_status Program;
  std::ignore =
      sys::fs::status(sys::fs::getMainExecutable("regopt", &Anchor), Program);
  return utostr(Program.getSize()) + " " +
         itostr(Program.getLastModificationTime().time_since_epoch().count());
}

static std::string keyOf(StringRef Settings, StringRef Includes) {
  const std::string All =
      join_items('\0', programIdentity(), Settings, Includes);
  return toHex(BLAKE3::hash<16>(arrayRefFromStringRef(All)), true);
}

Facts parseAfterPreamble(const PreambleUser &User, const DiskCache &Cache) {
  SmallVector<StringRef, 2> Choices = {User.LeadingIncludes};
  if (!User.LeadingIncludes.empty())
    Choices.emplace_back();

  for (StringRef Includes : Choices) {
    const std::string Key = keyOf(User.Settings, Includes);
    std::optional<std::string> Entry = Cache.find(Key);
    if (!Entry) {
      Cache.store(Key, MetOnce);
      continue;
    }
    if (*Entry == MetOnce) {
      Entry = User.Precompile(Includes).value_or(Unfit.str());
      Cache.store(Key, *Entry);
    }
    if (*Entry == Unfit)
      continue;
    if (Facts Quick = User.Parse(*Entry); !Quick.ParseFailed)
      return Quick;
    // A header has changed, or the code has a fault. Only a whole parse tells.
    Facts Whole = User.Parse("");
    if (!Whole.ParseFailed)
      Cache.store(Key, MetOnce);
    return Whole;
  }
  return User.Parse("");
}

} // namespace regopt
