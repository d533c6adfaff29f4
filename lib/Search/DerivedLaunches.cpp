#include "Search/DerivedLaunches.h"

#include "Target/Occupancy.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt::search {

static Occupancy occupancyOf(const Binary &Code, const Geometry &Size,
                             const Gpu &Card) {
  return computeOccupancy(Card, {Code.Registers, Size.threads(),
                                 Code.SharedBytes + Size.SharedBytes})
      .value_or(Occupancy{1, 1, 1});
}

static unsigned largestBlockOf(const Binary &Code, const Gpu &Card) {
  return std::min(Code.MaxThreads.value_or(MaxThreadsPerBlock),
                  largestBlock(Card, {Code.Registers}));
}

std::string DerivedLaunches::classOf(const Binary &Code, Care Effort) const {
  // Nothing is known of a cubin that was made elsewhere.
  if (!Code.Registers)
    return Code.File;
  if (Effort == Care::Final)
    return formatv("exactly {0} {1} {2} {3}", Code.Registers, Code.SharedBytes,
                   Code.StackBytes,
                   Code.MaxThreads.value_or(MaxThreadsPerBlock));
  return formatv("{0} {1} {2}", largestBlockOf(Code, Card),
                 occupancyOf(Code, Own.Size, Card).Blocks,
                 Code.SharedBytes > Original.SharedBytes);
}

static void drop(Trial &Each, const Geometry &Size, const Twine &Why) {
  Each.Status = Outcome::Differs;
  Each.Reason =
      ("the program would launch it as " + Size.describe() + Why).str();
}

bool DerivedLaunches::suitsAllInputs(Trial &Each) const {
  if (!SizeMatters || !*SizeMatters || !Each.Code.Registers ||
      Each.Status > Outcome::Ok)
    return true;
  const unsigned Largest = largestBlockOf(Original, Card);
  bool IsAlike = largestBlockOf(Each.Code, Card) == Largest;
  // A block that fills the launch bounds is taken to be the only one.
  const bool IsFixed = Original.MaxThreads == Own.Size.threads();
  for (unsigned Threads = IsFixed ? Largest : WarpSize; Threads <= Largest;
       Threads += WarpSize)
    for (unsigned Bytes : {0U, Own.Size.SharedBytes}) {
      const Geometry Size{.Block = {Threads, 1, 1}, .SharedBytes = Bytes};
      IsAlike &= occupancyOf(Each.Code, Size, Card).Blocks ==
                 occupancyOf(Original, Size, Card).Blocks;
    }
  if (!IsAlike) {
    Each.Status = Outcome::Differs;
    Each.Reason = "it fills an SM otherwise, so the program may size a launch "
                  "otherwise, which changes the result";
  }
  return IsAlike;
}

bool DerivedLaunches::assign(Trial &Each, Care Effort) {
  if (!suitsAllInputs(Each))
    return true;
  const std::string Class = classOf(Each.Code, Effort);
  if (!ByClass.contains(Class)) {
    std::optional<ChosenLaunch> Answer =
        Class == classOf(Original, Effort) ? Own : Ask(Each.Code);
    if (!Answer)
      return false;
    ByClass[Class] = *Answer;
    if (Class != classOf(Original, Effort))
      ByClass.emplace(classOf(Each.Code, Care::Final), *Answer);
  }
  const auto &[Size, Arguments, WhyNone] = ByClass[Class];
  Each.Code.OtherLaunch.reset();
  if (!WhyNone.empty()) {
    Each.Status = Outcome::Unsafe;
    Each.Reason = "told this build's figures, the program does not get to the "
                  "launch: " +
                  WhyNone;
    return true;
  }
  if (Size != Own.Size)
    Each.Code.OtherLaunch = Size;
  if (Each.Code.Registers)
    Each.Code.Occupancy = occupancyOf(Each.Code, Size, Card).fraction();
  // Padding may differ from run to run, so this test is kept for where it
  // counts.
  if (Size != Own.Size && Arguments != Own.Arguments) {
    drop(Each, Size, " with other arguments, which cannot be compared");
    if (SizeMatters)
      *SizeMatters = true;
  }
  return true;
}

bool DerivedLaunches::admits(Trial &Each) const {
  const std::optional<Geometry> &Size = Each.Code.OtherLaunch;
  if (!Size || !KeepsResult.contains(*Size) || KeepsResult.at(*Size))
    return true;
  drop(Each, *Size, ", which changes the result");
  return false;
}

void DerivedLaunches::learn(Trial &Each) {
  const std::optional<Geometry> &Size = Each.Code.OtherLaunch;
  if (!Size || !(Each.isOk() || Each.Status >= Outcome::Differs))
    return;
  KeepsResult[*Size] |= Each.isOk();
  if (SizeMatters && !KeepsResult[*Size])
    *SizeMatters = true;
  if (!Each.isOk())
    Each.Reason = "the program would launch it as " + Size->describe() +
                  ", and then " + Each.Reason;
}

} // namespace regopt::search
