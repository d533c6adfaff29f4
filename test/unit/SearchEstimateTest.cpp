// The decoder and the estimate, held against what nvcc makes.
#include "Search/Estimate.h"

#include "Binary/Cubin.h"
#include "Binary/LaunchDemands.h"
#include "Search/Flow.h"
#include "Toolchain/DeviceCode.h"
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

class SearchEstimate : public testing::TestWithParam<Arch> {
protected:
  std::vector<Instruction> codeOf(const char *Kernel) {
    return decode(Built.Image.Functions[Kernel].Code, GetParam());
  }

  /// How often each instruction of that kind runs.
  std::vector<double> countsOf(const char *Kernel, Instruction::KindType Kind) {
    const std::vector<Instruction> Code = codeOf(Kernel);
    const Flow Path = followFlow(Code);
    std::vector<double> Found;
    for (auto [Each, Count] : zip(Code, Path.Counts))
      if (Each.Kind == Kind)
        Found.push_back(Count);
    return Found;
  }

  /// In blocks of four warps.
  ResidentCode tenant(const char *Kernel, unsigned Blocks,
                      unsigned StackBytes = 0, unsigned SharedBytes = 0) {
    return {codeOf(Kernel), StackBytes, SharedBytes, {Blocks, 4 * Blocks}};
  }

  double time(const ResidentCode &Build, const ResidentCode &Original) {
    return relativeTime(Build, Original, *findGpu(GetParam()));
  }

  void checkFlow();
  void checkTimes();
  void checkDemands();

  Compiled Built = compileFor(GetParam());
};

void SearchEstimate::checkFlow() {
  constexpr double Outer = AssumedTrips, Inner = AssumedTrips * AssumedTrips;
  EXPECT_THAT(countsOf("nested", Instruction::GlobalLoad), ElementsAre(Inner));
  EXPECT_THAT(countsOf("nested", Instruction::GlobalStore), ElementsAre(Outer));
  EXPECT_THAT(countsOf("nested", Instruction::LocalLoad), ElementsAre(Outer));
  EXPECT_THAT(countsOf("nested", Instruction::LocalStore), ElementsAre(Inner));
  EXPECT_THAT(countsOf("nested", Instruction::Double), ElementsAre(Inner));
  std::vector<unsigned> Words;
  for (const Instruction &Each : codeOf("nested"))
    if (Each.Kind == Instruction::GlobalLoad ||
        Each.Kind == Instruction::GlobalStore)
      Words.push_back(Each.Words);
  EXPECT_THAT(Words, ElementsAre(2, 4));

  EXPECT_THAT(countsOf("counted", Instruction::GlobalLoad), ElementsAre(100));
  EXPECT_THAT(countsOf("barrier", Instruction::Float), ElementsAre(0));
  EXPECT_THAT(countsOf("barrier", Instruction::GlobalStore), ElementsAre(1));
  EXPECT_THAT(countsOf("profiled", Instruction::GlobalStore),
              ElementsAre(100, 1));
  EXPECT_THAT(countsOf("shuffles", Instruction::GlobalStore), ElementsAre(1));
}

void SearchEstimate::checkTimes() {
  // Loads that wait for each other matter only while few warps hide them.
  EXPECT_GT(time(tenant("chained", 2), tenant("abreast", 2)), 1.5);
  EXPECT_LT(time(tenant("chained", 200), tenant("abreast", 200)), 1.2);

  // Local and shared memory both take L1 from the program's own data.
  const ResidentCode Plain = tenant("nested", 8);
  EXPECT_EQ(time(Plain, Plain), 1);
  EXPECT_GT(time(tenant("nested", 8, 1024), Plain), 1.05);
  const unsigned AllShared = findGpu(GetParam())->SharedBytesPerSm / 8;
  EXPECT_GT(time(tenant("nested", 8, 0, AllShared), Plain), 1.05);

  // A loop that is not unrolled has the same job, and more branches.
  EXPECT_GT(time(tenant("rolled", 8), tenant("unrolled", 8)), 1);
}

void SearchEstimate::checkDemands() {
  auto Demands = readLaunchDemands(Built.Ptx);
  EXPECT_EQ(Demands["nested"].Unreplayable, "");
  EXPECT_THAT(Demands["indirect"].Unreplayable, HasSubstr("function pointer"));
  EXPECT_THAT(Demands["allocates"].Unreplayable, HasSubstr("heap"));
  EXPECT_THAT(Demands["paints"].Unreplayable, HasSubstr("surface"));
  EXPECT_TRUE(Demands["staged"].ReadsDynamicShared);
  EXPECT_FALSE(Demands["nested"].ReadsDynamicShared);
}

// One test, since each is a process that compiles anew.
TEST_P(SearchEstimate, ReadsWhatNvccMakes) {
  checkFlow();
  checkTimes();
  checkDemands();
}

INSTANTIATE_TEST_SUITE_P(Targets, SearchEstimate,
                         testing::Values(75, 86, 90, 120));

} // namespace
