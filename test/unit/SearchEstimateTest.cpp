// The decoder and the estimate, held against what nvcc makes.
#include "Search/Estimate.h"

#include "Nvcc/DeviceCode.h"
#include "Resources/Cubin.h"
#include "Search/Replayable.h"
#include "Target/Gpu.h"
#include "gmock/gmock.h"

using namespace llvm;
using namespace regopt;
using namespace regopt::search;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

struct Compiled {
  Cubin Image;
  std::string Ptx;
};

Compiled compileFor(Arch Target) {
  const Words Flags = {"-arch=" + archName(Target)};
  const std::string File = REGOPT_TEST_DIR "/tune/Inputs/shapes.cu";
  const Job Build =
      cantFail(planJobs(cantFail(NvccCommand::parse(Flags)), File))[0];
  const DeviceCode Code =
      cantFail(compileDeviceCode(Build, Build.Targets[0], {}));
  return {cantFail(readCubin(cantFail(readFile(Code.Cubin)))),
          cantFail(readFile(Code.Ptx))};
}

class SearchEstimate : public testing::TestWithParam<Arch> {};

TEST_P(SearchEstimate, ReadsWhatNvccMakes) {
  Compiled Built = compileFor(GetParam());
  auto CodeOf = [&](const char *Kernel) {
    return decode(Built.Image.Functions[Kernel].Code, GetParam());
  };
  const std::vector<Instruction> Code = CodeOf("nested");
  const std::vector<double> Counts = frequencies(Code);
  auto CountsOf = [&](Instruction::KindType Kind) {
    std::vector<double> Found;
    for (auto [Each, Count] : zip(Code, Counts))
      if (Each.Kind == Kind)
        Found.push_back(Count * Each.Words);
    return Found;
  };
  EXPECT_THAT(CountsOf(Instruction::GlobalLoad), ElementsAre(2 * 16 * 16));
  EXPECT_THAT(CountsOf(Instruction::GlobalStore), ElementsAre(4 * 16));
  EXPECT_THAT(CountsOf(Instruction::LocalLoad), ElementsAre(16));
  EXPECT_THAT(CountsOf(Instruction::LocalStore), ElementsAre(16 * 16));
  EXPECT_EQ(CountsOf(Instruction::Double).size(), 1U);

  // Loads that wait for each other matter only while few warps hide them.
  auto Slowdown = [&](unsigned Warps) {
    return relativeTime(
        estimateEffort(CodeOf("chained"), {}, GetParam(), Warps),
        estimateEffort(CodeOf("abreast"), {}, GetParam(), Warps));
  };
  EXPECT_GT(Slowdown(4), 3);
  EXPECT_LT(Slowdown(1000), 1.5);

  EXPECT_EQ(whyUnreplayable(Built.Ptx, "nested"), "");
  EXPECT_THAT(whyUnreplayable(Built.Ptx, "indirect"),
              HasSubstr("function pointer"));
  EXPECT_THAT(whyUnreplayable(Built.Ptx, "allocates"), HasSubstr("heap"));
  EXPECT_THAT(whyUnreplayable(Built.Ptx, "paints"), HasSubstr("surface"));
}

INSTANTIATE_TEST_SUITE_P(Targets, SearchEstimate,
                         testing::Values(75, 86, 90, 120));

} // namespace
