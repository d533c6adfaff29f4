// Tells on standard error what a long job is doing.
#ifndef REGOPT_SUPPORT_PROGRESS_H
#define REGOPT_SUPPORT_PROGRESS_H

#include "Support/Deadline.h"
#include "llvm/ADT/Twine.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace regopt {

/// On a terminal it keeps one line up to date, and clears it at the end. In a
/// log it writes a line for each step, and the latest detail every ten seconds.
/// Thread-safe.
class Progress {
public:
  /// The seconds shown are those of Clock, which must outlive it.
  explicit Progress(const Deadline &Clock);
  ~Progress();

  /// An empty one clears the line, so that other text can be printed.
  void step(const llvm::Twine &Text);
  /// It follows the step's text until the next step.
  void detail(const llvm::Twine &Text);
  /// Prints a line that stays.
  void say(const llvm::Twine &Text);

private:
  void show();

  const Deadline &Clock;
  std::mutex Lock;
  std::condition_variable Wake;
  std::string Step, Detail;
  double LastShown = 0;
  bool IsOver = false;
  std::thread Ticker;
};

} // namespace regopt

#endif
