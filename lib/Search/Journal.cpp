#include "Search/Journal.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FormatVariadic.h"

#include <sstream>

using namespace llvm;

namespace regopt::search {

Journal::Journal(Judge &Referee, DiskCache Cache, StringRef Conditions)
    : Referee(Referee), Cache(std::move(Cache)),
      Key(toHex(BLAKE3::hash<16>(arrayRefFromStringRef(Conditions)),
                /*LowerCase=*/true)) {
  std::istringstream Text(this->Cache.find(Key).value_or(""));
  uint64_t Hash = 0;
  unsigned Status = 0;
  for (Entry Read{}; Text >> Hash >> Status >> Read.Cost >> Read.Noise &&
                     Status <= unsigned(Outcome::SlowsInput) &&
                     std::getline(Text.ignore(), Read.Reason);) {
    Read.Status = Outcome(Status);
    Entries[Hash] = Read;
  }
}

void Journal::save() const {
  std::string Text;
  for (const auto &[Hash, Each] : Entries)
    Text += formatv("{0} {1} {2:E} {3:E} {4}\n", Hash, unsigned(Each.Status),
                    Each.Cost, Each.Noise,
                    StringRef(Each.Reason).split('\n').first);
  Cache.store(Key, Text);
}

Error Journal::judge(ArrayRef<Trial *> Trials, Care Effort) {
  if (Effort != Care::Quick)
    return Referee.judge(Trials, Effort);
  std::vector<Trial *> New;
  for (Trial *Each : Trials) {
    const auto Known = Entries.find(Each->Code.CodeHash);
    if (!Unit || Known == Entries.end()) {
      New.push_back(Each);
      continue;
    }
    Each->Status = Known->second.Status;
    Each->Reason = Known->second.Reason;
    Each->Cost = Known->second.Cost * Unit;
    Each->Noise = Known->second.Noise * Unit;
    ++Recalled;
  }
  if (New.empty())
    return Error::success();
  if (Error E = Referee.judge(New, Effort))
    return E;
  if (!Unit)
    Unit = New[0]->Cost;
  // A wrong result is found again, since it teaches the judge about others.
  for (const Trial *Each : New)
    if (Unit && (Each->isOk() || Each->Status == Outcome::SlowsInput ||
                 (Each->Status > Outcome::Differs && !Each->Code.OtherLaunch)))
      Entries[Each->Code.CodeHash] = {Each->Status, Each->Cost / Unit,
                                      Each->Noise / Unit, Each->Reason};
  save();
  return Error::success();
}

} // namespace regopt::search
