// What a profiled process tells regopt. The profile library includes this file,
// so it uses nothing of LLVM's.
//
// Each process keeps one file up to date in the folder that FolderVariable
// names. Its lines are:
//
//   process STARTED WRITTEN HAS_ENDED LOST
//   trouble TEXT
//   binary PATH
//   gpu NUMBER ARCH MULTIPROCESSORS NAME
//   kernel REGISTERS STATIC_SHARED_BYTES ALL_LAUNCHES SYMBOL
//   bin GPU LAUNCHES NANOSECONDS FIRST GEOMETRY       (of the kernel above)
//   arguments STEADY_ARGUMENTS SYMBOL
#ifndef REGOPT_PROFILE_RECORDS_H
#define REGOPT_PROFILE_RECORDS_H

#include "Model/Geometry.h"
#include "Model/SteadyArguments.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <map>
#include <set>
#include <tuple>

#include <unistd.h>

namespace regopt::profile {

constexpr const char *FolderVariable = "REGOPT_PROFILE_FOLDER";
constexpr const char *CuptiVariable = "REGOPT_PROFILE_CUPTI";
/// regopt makes this file in the folder just before it stops the program.
constexpr const char *StopFile = "stop";
constexpr const char *RecordSuffix = ".launches";

/// Launches are counted in bins, this many to each doubling of their time.
constexpr int BinsPerOctave = 4;
inline int binOf(double Nanoseconds) {
  return int(std::log2(std::max(Nanoseconds, 1.0)) * BinsPerOctave);
}

struct KernelKey {
  std::string Symbol;
  unsigned Registers = 0, StaticSharedBytes = 0;
  auto operator<=>(const KernelKey &) const = default;
};

struct GpuRecord {
  std::string Name;
  unsigned Card = 0, Multiprocessors = 0;
};

/// The launches of one process, in memory that does not grow with their number.
/// A program that only pretends to use a GPU needs no more than this:
///
///   Records Log;
///   Log.Gpus[0] = {"Fake H100", 90, 132};
///   Log.add({"_Z4stepPf", 32}, Size, 50'000);
///   Log.write();
class Records {
public:
  /// Past this many sizes of one kernel, a new size is counted as the first one
  /// whose blocks, threads and shared bytes are each within a factor of two.
  static constexpr size_t ExactSizes = 256;

  std::map<unsigned, GpuRecord> Gpus;
  std::set<std::string> Binaries;
  /// By symbol.
  std::map<std::string, SteadyArguments> Arguments;
  /// Why the process cannot be followed.
  std::string Trouble;
  /// Launches whose time is not known.
  uint64_t Lost = 0;

  /// In the order of launch. A time of 0 is one that is not known.
  void add(const KernelKey &Key, const Geometry &Size, uint64_t Nanoseconds,
           unsigned Gpu = 0) {
    Kernel &Known = Kernels[Key];
    ++Known.Launches;
    if (!Nanoseconds) {
      ++Lost;
      return;
    }
    Bin &Into = Known.Bins[{Known.classOf(Size), Gpu, binOf(Nanoseconds)}];
    if (!Into.Launches++) {
      Into.First = Known.Launches;
      Into.Size = Size;
    }
    Into.Nanoseconds += Nanoseconds;
  }

  /// Replaces this process's file in one step. False where it cannot, and where
  /// regopt is not recording.
  bool write(bool HasEnded = true) const {
    if (Folder.empty())
      return false;
    const std::string Draft =
        Folder + "/" + std::to_string(Started) + "-" + std::to_string(getpid());
    std::FILE *File = std::fopen(Draft.c_str(), "we");
    if (!File)
      return false;
    const bool IsWritten = std::fputs(text(HasEnded).c_str(), File) >= 0;
    return std::fclose(File) == 0 && IsWritten &&
           std::rename(Draft.c_str(), (Draft + RecordSuffix).c_str()) == 0;
  }

  /// Empty where regopt is not recording.
  const std::string &folder() const { return Folder; }

private:
  struct Bin {
    Geometry Size;
    uint64_t Launches = 0, Nanoseconds = 0, First = 0;
  };

  struct Kernel {
    uint64_t Launches = 0;
    std::set<Geometry> Exact;
    std::map<std::array<int, 3>, Geometry> Rough;
    std::map<std::tuple<Geometry, unsigned, int>, Bin> Bins;

    Geometry classOf(const Geometry &Size) {
      if (Exact.size() < ExactSizes)
        Exact.insert(Size);
      if (Exact.contains(Size))
        return Size;
      const std::array<int, 3> Magnitudes = {
          int(std::bit_width(Size.blocks())),
          int(std::bit_width(Size.threads())),
          int(std::bit_width(Size.SharedBytes))};
      return Rough.try_emplace(Magnitudes, Size).first->second;
    }
  };

  static int64_t now() {
    return std::chrono::system_clock::now().time_since_epoch().count();
  }

  static std::string folderFromEnvironment() {
    const char *Value = std::getenv(FolderVariable);
    return Value ? Value : "";
  }

  std::string text(bool HasEnded) const {
    std::string Text;
    auto Line = [&](const char *Word, std::initializer_list<uint64_t> Numbers,
                    std::string Rest = "") {
      Text += Word;
      for (uint64_t Number : Numbers)
        Text += ' ' + std::to_string(Number);
      std::ranges::replace(Rest, '\n', ' ');
      Text += ' ' + Rest + '\n';
    };
    Line("process", {uint64_t(Started), uint64_t(now()), HasEnded, Lost});
    if (!Trouble.empty())
      Line("trouble", {}, Trouble);
    for (const std::string &Path : Binaries)
      Line("binary", {}, Path);
    for (const auto &[Number, Gpu] : Gpus)
      Line("gpu", {Number, Gpu.Card, Gpu.Multiprocessors}, Gpu.Name);
    for (const auto &[Symbol, Steady] : Arguments)
      Line("arguments", {}, Steady.text() + ' ' + Symbol);
    for (const auto &[Key, Known] : Kernels) {
      Line("kernel", {Key.Registers, Key.StaticSharedBytes, Known.Launches},
           Key.Symbol);
      for (const auto &[Where, Each] : Known.Bins)
        Line("bin",
             {std::get<1>(Where), Each.Launches, Each.Nanoseconds, Each.First},
             Each.Size.encode());
    }
    return Text;
  }

  std::string Folder = folderFromEnvironment();
  int64_t Started = now();
  std::map<KernelKey, Kernel> Kernels;
};

} // namespace regopt::profile

#endif
