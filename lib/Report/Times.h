// What `--run` measured, as words that are the same in every format.
#ifndef REGOPT_REPORT_TIMES_H
#define REGOPT_REPORT_TIMES_H

#include "Report/Report.h"

#include <array>

namespace regopt {

/// "52.1 us", "12.5 ms", "4.21 s".
std::string durationInWords(double Milliseconds);

/// The share of the GPU's time, the milliseconds and the launches.
std::array<std::string, 3> timeCells(const Timing &Ran);
/// "61.2% of the GPU time: 12.5 ms in 100 launches".
std::string timeInWords(const Timing &Ran);

/// "64x4 blocks of 16x16 threads".
std::string sizeInWords(const Geometry &Size);
/// "uses only 16 of the 132 SMs"; empty for a grid that fills the GPU.
std::string whyTooSmall(const SizeTime &Launches);
/// A line for each of the first Most sizes of the kernel, and one for the rest.
std::vector<std::string> sizesInWords(const Report &R, const Timing &Ran,
                                      size_t Most);
/// A sentence for each run.
std::vector<std::string> runsInWords(const Report &R);

} // namespace regopt

#endif
