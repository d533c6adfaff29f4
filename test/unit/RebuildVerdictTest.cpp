#include "Tune/RebuildVerdict.h"

#include "llvm/ADT/STLExtras.h"
#include "gmock/gmock.h"

using namespace regopt;
using namespace regopt::tune;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

using Times = std::vector<double>;

Runs runsOf(const Times &Tuned, const Times &Other) {
  Runs All;
  for (const auto &[Own, Rest] : llvm::zip_equal(Tuned, Other))
    All.Profiled.push_back({{"tuned", {{Own, 1}}}, {"other", {{Rest, 1}}}});
  return All;
}

InputRuns inputOf(const Runs &Before, const Runs &After) {
  return {"app", Before.Profiled[0], 0, Before, After};
}

std::vector<std::string> verdictOn(llvm::ArrayRef<InputRuns> Inputs) {
  return judge(Inputs, {{"tuned"}}, /*BlameAll=*/false);
}

const InputRuns Gains = inputOf(runsOf({50, 50, 50}, {50, 50, 50}),
                                runsOf({40, 40, 40}, {50, 50, 50}));

TEST(RebuildVerdict, ALossWithinTheNoiseIsForgivenUpToOnePercent) {
  const Runs Before = runsOf({47, 50, 53}, {50, 50, 50});
  EXPECT_THAT(
      verdictOn({Gains, inputOf(Before, runsOf({48, 50.9, 53}, {50, 50, 50}))}),
      ElementsAre(""));
  EXPECT_THAT(
      verdictOn({Gains, inputOf(Before, runsOf({48, 51.2, 53}, {50, 50, 50}))}),
      ElementsAre(HasSubstr("1.2% more GPU time")));
}

TEST(RebuildVerdict, TwoSamplesThatAgreeByChanceHideNoNoise) {
  EXPECT_THAT(
      verdictOn({Gains, inputOf(runsOf({50, 50, 51}, {50, 50, 50}),
                                runsOf({50, 50.5, 50.5}, {50, 50, 50}))}),
      ElementsAre(""));
}

TEST(RebuildVerdict, AGainWithinTheNoiseIsNone) {
  EXPECT_THAT(verdictOn({inputOf(runsOf({47, 50, 53}, {50, 50, 50}),
                                 runsOf({46, 49, 52}, {50, 50, 50}))}),
              ElementsAre(HasSubstr("gains nothing")));
}

TEST(RebuildVerdict, ALongInputCountsNoMoreThanAShortOne) {
  // The long one's noise is a hundred times the short one's gain.
  const Runs Long = runsOf({99'000, 100'000, 101'000}, {0, 0, 0});
  EXPECT_THAT(verdictOn({Gains, inputOf(Long, Long)}), ElementsAre(""));
}

TEST(RebuildVerdict, AnInputThatNeverLaunchesTheKernelCannotDropIt) {
  const Runs Before{{{{"other", {{100, 1}}}}}},
      After{{{{"other", {{105, 1}}}}}};
  EXPECT_THAT(verdictOn({Gains, inputOf(Before, After)}), ElementsAre(""));
}

TEST(RebuildVerdict, GettingFurtherBeforeTheCutIsNoLoss) {
  auto RunOf = [](std::vector<profile::LaunchGroup> Groups) {
    return kernelsOf({.Kernels = {{"tuned", 32, 0, std::move(Groups)}}});
  };
  const Geometry Small{.Grid = {1, 1, 1}}, Large{.Grid = {100, 1, 1}};
  const InputRuns Input{"app",
                        RunOf({{Small, 10, 10}, {Large, 10, 90}}),
                        /*CutSeconds=*/5,
                        {{RunOf({{Small, 8, 8}})}},
                        {{RunOf({{Small, 10, 5}, {Large, 1, 4.5}})}}};
  EXPECT_THAT(verdictOn(Input), ElementsAre(""));
  const InputProof Shown = proofOf(Input, {{"tuned"}});
  EXPECT_DOUBLE_EQ(Shown.GpuBefore.Median, 100);
  EXPECT_DOUBLE_EQ(Shown.GpuAfter.Median, 50);
}

} // namespace
