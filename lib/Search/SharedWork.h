// What is dear to work out about one compile, done once for all the threads
// that search its kernels, and kept on disk for the next run.
#ifndef REGOPT_SEARCH_SHAREDWORK_H
#define REGOPT_SEARCH_SHAREDWORK_H

#include "Frontend/Inventory.h"
#include "Search/CompiledFile.h"
#include "llvm/Support/Chrono.h"

#include <future>
#include <mutex>

namespace regopt::search {

/// Thread-safe.
class SharedWork {
public:
  /// The same one for all who ask while somebody holds it.
  static std::shared_ptr<SharedWork> of(const Job &Build,
                                        const CodeTarget &Target);
  SharedWork(Job Build, CodeTarget Target, Words Identity);

  using Maker = llvm::function_ref<llvm::Expected<std::string>()>;
  /// The cache's entry for Question, or else what Make gives. Question has all
  /// that the answer depends on, besides the compile's flags and files.
  llvm::Expected<std::string> ask(const Words &Question, const DiskCache &Cache,
                                  Maker Make);
  /// As ask, but it is also held in memory, and others who want it wait.
  llvm::Expected<std::string> askOnce(const Words &Question,
                                      const DiskCache &Cache, Maker Make);

  using BuildMaker = llvm::function_ref<llvm::Expected<Build>()>;
  /// The compile of the source as it is written, of which Files is the rewrite.
  llvm::Expected<CompiledFile> asWritten(const FileContents &Files,
                                         const RewriteOptions &Options,
                                         BuildMaker Compile);

  /// A file of the compile whose text has changed since the first question, or
  /// empty.
  std::string changedFile() const;
  /// False only if the preprocessor has shown that it does not.
  bool mayRead(const std::string &File);
  /// Its headers take far longer to compile than those that every file gets.
  bool hasHeavyHeaders();
  /// Whether an excerpt can stand for it at all.
  bool allowsExcerpts() const;
  const Inventory &inventory(const RewriteOptions &Options);

private:
  void preprocess();
  void startInventory(const RewriteOptions &Options);

  const Job Whole;
  const CodeTarget Target;
  const Words Identity;

  std::once_flag Preprocessed, InventoryStarted;
  /// Stands for the flags and the text of all files. Empty if unknown.
  std::string Fingerprint;
  std::set<std::string> Headers;
  /// The time and the hash of each file that it reads, set once.
  std::map<std::string, std::pair<llvm::sys::TimePoint<>, uint64_t>> Stamps;
  std::atomic<bool> HasStamps = false;
  std::shared_future<Inventory> Declared;

  std::mutex Mutex;
  std::map<Words, std::pair<std::mutex, std::optional<std::string>>> Answers;
};

} // namespace regopt::search

#endif
