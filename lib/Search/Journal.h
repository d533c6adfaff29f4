// Keeps what a search has measured on disk, so that one that was stopped goes
// on from there. Only quick looks are kept: finalists are always run afresh.
#ifndef REGOPT_SEARCH_JOURNAL_H
#define REGOPT_SEARCH_JOURNAL_H

#include "Search/Trial.h"
#include "Support/DiskCache.h"

namespace regopt::search {

class Journal : public Judge {
public:
  /// Conditions stands for all that a measurement depends on, but the code.
  /// The first that is judged must be the original.
  Journal(Judge &Referee, DiskCache Cache, llvm::StringRef Conditions);

  llvm::Error judge(llvm::ArrayRef<Trial *> Trials, Care Effort) override;

  /// How many candidates were not measured again.
  unsigned recalled() const { return Recalled; }
  /// The search has run to its end, so the next starts afresh.
  void close() const { Cache.store(Key, ""); }

private:
  struct Entry {
    Outcome Status;
    /// As multiples of the original's cost.
    double Cost, Noise;
    std::string Reason;
  };

  void save() const;

  Judge &Referee;
  const DiskCache Cache;
  const std::string Key;
  /// By Binary::CodeHash.
  std::map<uint64_t, Entry> Entries;
  double Unit = 0;
  unsigned Recalled = 0;
};

} // namespace regopt::search

#endif
