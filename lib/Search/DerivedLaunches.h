// For a program that asks the driver about its kernel, and may size the launch
// by the answer: the launch that it would give each candidate. The program
// itself is asked, so no library's formula is known here.
#ifndef REGOPT_SEARCH_DERIVEDLAUNCHES_H
#define REGOPT_SEARCH_DERIVEDLAUNCHES_H

#include "Search/Trial.h"
#include "Target/Gpu.h"

namespace regopt::search {

/// What a program does at the launch that is tuned.
struct ChosenLaunch {
  Geometry Size;
  /// A digest of the arguments, but for the addresses among them.
  std::string Arguments;
  /// Why it did not get that far, or empty.
  std::string WhyNone;
};

class DerivedLaunches {
public:
  /// Runs the program once, with the driver's answers about the kernel taken
  /// from that build. None when the user interrupts.
  using Asker = std::function<std::optional<ChosenLaunch>(const Binary &)>;

  /// Own is what the program does with Original. All launches of a kernel share
  /// SizeMatters, which is set once another size has given another result.
  /// Null allows the inputs that are not run to round otherwise.
  DerivedLaunches(const Gpu &Card, Binary Original, ChosenLaunch Own, Asker Ask,
                  bool *SizeMatters = nullptr)
      : Card(Card), Original(std::move(Original)), Own(std::move(Own)),
        Ask(std::move(Ask)), SizeMatters(SizeMatters) {}

  /// Sets the candidate's launch, or drops it. False when the user interrupts.
  /// Until the final race, one answer serves all builds that fill an SM alike.
  bool assign(Trial &Each, Care Effort);
  /// Drops it unrun if its launch has only been seen to give another result.
  /// Such a launch may write past buffers that were sized for the program's.
  bool admits(Trial &Each) const;
  /// The candidate has been checked.
  void learn(Trial &Each);
  /// Where the size matters, drops a candidate that could get another on some
  /// input, even if it keeps this one.
  bool suitsAllInputs(Trial &Each) const;

private:
  std::string classOf(const Binary &Code, Care Effort) const;

  const Gpu &Card;
  const Binary Original;
  const ChosenLaunch Own;
  const Asker Ask;
  bool *const SizeMatters;
  std::map<std::string, ChosenLaunch> ByClass;
  /// Whether a candidate gave the program's result with it.
  std::map<Geometry, bool> KeepsResult;
};

} // namespace regopt::search

#endif
