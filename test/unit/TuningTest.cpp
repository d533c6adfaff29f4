// The parts of tuning a whole program that need no compiler.
#include "Search/Journal.h"
#include "Support/Scratch.h"
#include "Tune/HotKernels.h"
#include "Tune/Schedule.h"
#include "gmock/gmock.h"

#include <thread>

using namespace llvm;
using namespace regopt;
using namespace regopt::search;
using namespace regopt::tune;
using testing::HasSubstr;

namespace {

profile::LaunchGroup group(unsigned Blocks, unsigned Launches, double Each,
                           unsigned Typical) {
  return {{.Grid = {Blocks, 1, 1}, .Block = {128, 1, 1}},
          Launches,
          Launches * Each,
          Typical};
}

TEST(HotKernels, CountsEachInputAlike) {
  const profile::Profile Long{.Command = "long",
                              .Kernels = {{"a", 64, 0, {group(9, 90, 10, 1)}},
                                          {"b", 64, 0, {group(9, 10, 10, 1)}}}},
      Short{.Command = "short", .Kernels = {{"b", 64, 0, {group(1, 1, 1, 1)}}}};
  const std::vector<HotKernel> Ranked = rankKernels({Long, Short});
  ASSERT_EQ(Ranked.size(), 2U);
  EXPECT_EQ(Ranked[0].Symbol, "b");
  EXPECT_DOUBLE_EQ(Ranked[0].Share, 0.55);
  EXPECT_EQ(Ranked[0].Launches.size(), 2U);
}

TEST(HotKernels, TakesOneLaunchForEachShapeThatMatters) {
  const profile::Profile Input{
      .Kernels = {{"k",
                   64,
                   0,
                   {group(1000, 50, 1, 7), group(1000, 200, 0.1, 3),
                    group(900, 30, 0.9, 60), group(1, 3, 0.01, 1)}}}};
  const HotKernel Kernel = rankKernels(Input)[0];
  ASSERT_EQ(Kernel.Launches.size(), 2U);
  EXPECT_EQ(Kernel.Launches[0].Number, 7U);
  EXPECT_EQ(Kernel.Launches[1].Number, 3U);
  EXPECT_NEAR(Kernel.Launches[0].Share, 77 / 97.03, 1e-9);
  EXPECT_NEAR(Kernel.Launches[1].Share, 20.03 / 97.03, 1e-9);
}

/// Gives each cubin, known by its file, a time. Any other one differs.
struct TableJudge : Judge {
  explicit TableJudge(std::map<std::string, double> Times)
      : Times(std::move(Times)) {}
  Error judge(ArrayRef<Trial *> Trials, Care) override {
    for (Trial *Each : Trials) {
      Judged += Each->Code.File;
      Each->Cost = Times[Each->Code.File];
      Each->Status = Each->Cost ? Outcome::Ok : Outcome::Differs;
    }
    return Error::success();
  }
  std::map<std::string, double> Times;
  std::string Judged;
};

Trial build(char Name) {
  return {{}, {.File = {Name}, .CodeHash = uint64_t(Name)}};
}

class WeightedJudgeTest : public testing::Test {
protected:
  Trial judge(char Name, Care Effort = Care::Close, bool MayBeSlower = false) {
    Trial Entry = build(Name);
    cantFail(
        WeightedJudge(
            {{"big", 1, {}, 0.6}, {"small", 4, {}, 0.2}, {"big", 9, {}, 0}},
            {&Big, &Small, &Check}, build('o'), MayBeSlower)
            .judge(&Entry, Effort));
    return Entry;
  }

  TableJudge Big{
      {{"o", 10}, {"a", 8}, {"b", 5}, {"c", 5}, {"d", 12}, {"e", 5}}},
      Small{{{"o", 1}, {"a", 0.6}, {"b", 1.05}, {"d", 1}, {"e", 1}}},
      Check{{{"o", 1}, {"a", 9}}};
};

TEST_F(WeightedJudgeTest, WeighsRatiosByShare) {
  EXPECT_DOUBLE_EQ(judge('a').Cost, 7.5);
  EXPECT_DOUBLE_EQ(judge('a', Care::Final).Cost, 7.5);
}

TEST_F(WeightedJudgeTest, DropsWhatSlowsAnInputUnlessABudgetDemandsIt) {
  EXPECT_EQ(judge('b').Status, Outcome::SlowsInput);
  EXPECT_THAT(judge('b').Reason, HasSubstr("5.0% longer in 'small'"));
  EXPECT_TRUE(judge('b', Care::Close, /*MayBeSlower=*/true).isOk());
}

TEST_F(WeightedJudgeTest, ChecksResultsOnEveryLaunch) {
  EXPECT_THAT(judge('c').Reason, HasSubstr("launch 4 of 'small'"));
  EXPECT_TRUE(judge('e').isOk());
  EXPECT_EQ(judge('e', Care::Final).Status, Outcome::Differs);
}

TEST_F(WeightedJudgeTest, SparesOtherLaunchesWhatLosesOnTheFirst) {
  EXPECT_EQ(judge('d', Care::Quick).Cost, 12);
  EXPECT_EQ(Small.Judged, "");
}

TEST(Journal, RecallsQuickLooksUntilItIsClosed) {
  const std::shared_ptr<ScratchDir> Folder = cantFail(ScratchDir::create());
  setenv("REGOPT_CACHE_DIR", Folder->path().c_str(), 1);
  const DiskCache Cache = DiskCache::ofUser();
  TableJudge Referee{{{"o", 10}, {"a", 8}}};
  Trial Good, Wrong;
  auto Search = [&](StringRef Conditions, Care Effort = Care::Quick) {
    Referee.Judged.clear();
    Journal Kept(Referee, Cache, Conditions);
    Trial Original = build('o');
    Good = build('a');
    Wrong = build('w');
    cantFail(Kept.judge(&Original, Care::Quick));
    cantFail(Kept.judge({&Good, &Wrong}, Effort));
    return Kept;
  };
  Search("H100");
  Referee.Times["o"] = 20;
  EXPECT_EQ(Search("H100").recalled(), 1U);
  EXPECT_EQ(Referee.Judged, "ow");
  EXPECT_DOUBLE_EQ(Good.Cost, 16);
  EXPECT_EQ(Search("H200").recalled(), 0U);
  EXPECT_EQ(Search("H100", Care::Close).recalled(), 0U);
  Search("H100").close();
  EXPECT_EQ(Search("H100").recalled(), 0U);
}

struct ManualClock : Deadline {
  ManualClock() : Deadline(100) {}
  double elapsed() const override { return Now; }
  std::atomic<double> Now = 0;
};

TEST(Schedule, SharesTheTimeByPromiseAndKeepsSomeForTheEnd) {
  ManualClock Time;
  Schedule Plan({3, 1}, /*Cores=*/2, Time, [](double, bool) { return 20; });
  ASSERT_TRUE(Plan.seat(0).begin());
  EXPECT_DOUBLE_EQ(Plan.seat(0).afterExploring(), 40);
  Time.Now = 10;
  Plan.seat(0).leave();
  ASSERT_TRUE(Plan.seat(1).begin());
  EXPECT_DOUBLE_EQ(Plan.seat(1).afterExploring(), 20);
  Plan.seat(1).expect(1, /*WholeSeconds=*/10, /*RaceSeconds=*/2);
  EXPECT_DOUBLE_EQ(Plan.seat(1).afterExploring(), 20 + 11.5 + 2);
}

TEST(Schedule, HurriesTheEndSoonerThanLeaveNoTimeToSearch) {
  ManualClock Time;
  Schedule Plan({1}, /*Cores=*/2, Time,
                [](double, bool InHaste) { return InHaste ? 20 : 70; });
  ASSERT_TRUE(Plan.seat(0).begin());
  Time.Now = 10;
  Plan.seat(0).expect(1, /*WholeSeconds=*/10, 0);
  EXPECT_DOUBLE_EQ(Plan.seat(0).afterExploring(), 50);
  Time.Now = 40;
  Plan.seat(0).expect(1, /*WholeSeconds=*/20, 0);
  EXPECT_DOUBLE_EQ(Plan.seat(0).afterExploring(), 20 + 20);
}

TEST(Schedule, KeepsNoTimeForASearchThatGaveUp) {
  ManualClock Time;
  Schedule Plan({1, 1}, /*Cores=*/4, Time, [](double, bool) { return 0; });
  ASSERT_TRUE(Plan.seat(0).begin() && Plan.seat(1).begin());
  Plan.seat(0).expect(1, /*WholeSeconds=*/30, 0);
  Plan.seat(1).expect(1, /*WholeSeconds=*/10, 0);
  Plan.seat(0).giveUp();
  EXPECT_DOUBLE_EQ(Plan.seat(1).afterExploring(), 11.5);
}

TEST(Schedule, BeginsNoSearchThatCannotEnd) {
  ManualClock Time;
  Schedule Plan({1, 1}, /*Cores=*/2, Time, [](double, bool) { return 0; });
  ASSERT_TRUE(Plan.seat(0).begin());
  Plan.seat(0).expect(1, /*WholeSeconds=*/10, 0);
  Time.Now = 80;
  Plan.seat(0).leave();
  EXPECT_FALSE(Plan.seat(1).begin());
}

TEST(Schedule, NeverUsesMoreCoresAndConcludesTogether) {
  const Deadline Time;
  Schedule Plan({1, 2, 3, 4}, /*Cores=*/2, Time,
                [](double, bool) { return 0; });
  std::atomic<unsigned> Busy = 0, Done = 0;
  std::vector<std::jthread> Threads;
  for (size_t I = 0; I < 4; ++I)
    Threads.emplace_back([&, &Seat = Plan.seat(I)] {
      EXPECT_TRUE(Seat.begin());
      std::vector<std::jthread> Compiles;
      for (unsigned Count = 8; Count--;)
        Compiles.emplace_back([&] {
          Seat.onCore([&] {
            EXPECT_LE(++Busy, 2U);
            std::this_thread::yield();
            --Busy;
            ++Done;
          });
        });
      Compiles.clear();
      EXPECT_EQ(toString(Seat.pause()), "");
      EXPECT_EQ(Done, 32U);
    });
}

} // namespace
