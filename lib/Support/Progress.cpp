#include "Support/Progress.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace regopt {

Progress::Progress(const Deadline &Clock) : Clock(Clock) {
  Ticker = std::thread([this] {
    const double Interval = errs().is_displayed() ? 0 : 10;
    std::unique_lock Held(Lock);
    while (!Wake.wait_for(Held, std::chrono::milliseconds(250),
                          [this] { return IsOver; }))
      if (!Step.empty() && this->Clock.elapsed() >= LastShown + Interval)
        show();
  });
}

Progress::~Progress() {
  step("");
  std::unique_lock Held(Lock);
  IsOver = true;
  Held.unlock();
  Wake.notify_one();
  Ticker.join();
}

void Progress::step(const Twine &Text) {
  std::scoped_lock Held(Lock);
  Detail.clear();
  if (std::exchange(Step, Text.str()) != Step)
    show();
}

void Progress::detail(const Twine &Text) {
  std::scoped_lock Held(Lock);
  Detail = Text.str();
}

void Progress::say(const Twine &Text) {
  std::scoped_lock Held(Lock);
  errs() << (errs().is_displayed() ? "\r\033[K" : "") + Text.str() + '\n';
}

void Progress::show() {
  LastShown = Clock.elapsed();
  std::string Line;
  if (!Step.empty())
    Line = formatv("[{0:F0} s] {1}{2}{3}", LastShown, Step,
                   Detail.empty() ? "" : ": ", Detail);
  // The user's commands and names may hold anything.
  std::ranges::replace_if(Line, [](unsigned char C) { return C < ' '; }, ' ');
  if (errs().is_displayed()) {
    const unsigned Columns = sys::Process::StandardErrColumns();
    errs() << "\r\033[K" + Line.substr(0, (Columns ? Columns : 80) - 1);
  } else if (!Line.empty()) {
    errs() << Line + '\n';
  }
}

} // namespace regopt
