#include "Report/Times.h"

#include "Report/Wording.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {

static std::string threeDigits(double Number) {
  const int Decimals = Number >= 99.95    ? 0
                       : Number >= 9.995  ? 1
                       : Number >= 0.9995 ? 2
                                          : 3;
  std::string Text;
  raw_string_ostream(Text) << format("%.*f", Decimals, Number);
  return Text;
}

static std::string launchesInWords(uint64_t Count) {
  return std::to_string(Count) + (Count == 1 ? " launch" : " launches");
}

std::string durationInWords(double Milliseconds) {
  return Milliseconds < 1      ? threeDigits(Milliseconds * 1e3) + " us"
         : Milliseconds < 1000 ? threeDigits(Milliseconds) + " ms"
                               : threeDigits(Milliseconds / 1e3) + " s";
}

std::array<std::string, 3> timeCells(const Timing &Ran) {
  return {formatv("{:F1}%", Ran.Share * 100), threeDigits(Ran.Milliseconds),
          std::to_string(Ran.Launches)};
}

std::string timeInWords(const Timing &Ran) {
  return formatv("{} of the GPU time: {} in {}", percent(Ran.Share),
                 durationInWords(Ran.Milliseconds),
                 launchesInWords(Ran.Launches));
}

static std::string extentsInWords(const std::array<unsigned, 3> &Extents,
                                  StringRef Noun) {
  if (Extents[1] == 1 && Extents[2] == 1)
    return counted(Extents[0], Noun);
  return formatv("{}x{}{} {}s", Extents[0], Extents[1],
                 Extents[2] == 1 ? "" : "x" + std::to_string(Extents[2]), Noun);
}

std::string sizeInWords(const Geometry &Size) {
  std::string Text = extentsInWords(Size.Grid, "block") + " of " +
                     extentsInWords(Size.Block, "thread");
  if (Size.SharedBytes)
    Text += formatv(" and {} B of dynamic shared memory", Size.SharedBytes);
  return Text;
}

std::string whyTooSmall(const SizeTime &Launches) {
  const uint64_t Blocks = Launches.Size.blocks();
  if (Blocks < Launches.Multiprocessors)
    return formatv("uses only {} of the {} SMs", Blocks,
                   Launches.Multiprocessors);
  if (Launches.isTooSmall())
    return formatv("has {} of the {} blocks that would fit at once", Blocks,
                   Launches.room());
  return "";
}

std::vector<std::string> sizesInWords(const Report &R, const Timing &Ran,
                                      size_t Most) {
  std::vector<std::string> Lines;
  for (const SizeTime &Each : ArrayRef(Ran.Sizes).take_front(Most)) {
    std::string &Line = Lines.emplace_back(
        R.Runs.size() > 1 ? formatv("run {}, ", Each.Run + 1).str() : "");
    Line += formatv("{}: {} of {}", sizeInWords(Each.Size),
                    launchesInWords(Each.Launches),
                    durationInWords(Each.Milliseconds / Each.Launches));
    if (Each.Fit && Ran.Sizes.size() > 1)
      Line += ", occupancy " + percent(Each.Fit->fraction());
    if (const std::string Why = whyTooSmall(Each); !Why.empty())
      Line += "; grid too small: it " + Why;
  }
  if (Ran.Sizes.size() > Most) {
    double Rest = 0;
    for (const SizeTime &Each : drop_begin(Ran.Sizes, Most))
      Rest += Each.Milliseconds;
    Lines.push_back(formatv("{}: {} in all",
                            counted(Ran.Sizes.size() - Most, "other size"),
                            durationInWords(Rest)));
  }
  return Lines;
}

std::vector<std::string> runsInWords(const Report &R) {
  std::vector<std::string> Sentences;
  for (auto [Index, Run] : enumerate(R.Runs))
    Sentences.push_back(formatv(
        "{}'{}' {} {}, with {} of GPU time in {}{}.",
        R.Runs.size() > 1 ? formatv("Run {}: ", Index + 1).str() : "",
        Run.Command,
        Run.WasCutShort ? "was stopped after"
        : Run.HasFailed ? "failed after"
                        : "took",
        durationInWords(Run.WallSeconds * 1e3),
        durationInWords(Run.Milliseconds), launchesInWords(Run.Launches),
        Run.GpuName.empty() ? "" : " on the " + Run.GpuName));
  return Sentences;
}

} // namespace regopt
