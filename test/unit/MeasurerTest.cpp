#include "Search/Measurer.h"

#include "Replay/PageError.h"
#include "Search/Statistics.h"
#include "gmock/gmock.h"

#include <random>

using namespace llvm;
using namespace regopt::search;
using testing::HasSubstr;

namespace {

TEST(Statistics, OutliersMoveNeitherMedianNorNoise) {
  const Timing Result = summarise({1.0, 1.01, 50, 0.99, 1.0, 1.02, 0.98});
  EXPECT_EQ(Result.Median, 1.0);
  EXPECT_NEAR(Result.Noise, 0.007, 0.001);
}

TEST(Statistics, TellsARealGainFromNoise) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): tests must repeat.
  std::mt19937 Random(1);
  auto Measure = [&](double Mean) {
    std::normal_distribution<double> Jitter(Mean, 0.05);
    std::vector<double> Samples(21);
    for (double &Each : Samples)
      Each = Jitter(Random);
    return summarise(Samples);
  };
  unsigned FalseWins = 0, TrueWins = 0;
  for (unsigned I = 0; I < 1000; ++I) {
    FalseWins += isClearlyFaster(Measure(1), Measure(1));
    TrueWins += isClearlyFaster(Measure(0.85), Measure(1));
  }
  EXPECT_LT(FalseWins, 15U);
  EXPECT_GT(TrueWins, 980U);
  EXPECT_FALSE(isClearlyFaster({0.995, 0}, {1, 0}));
}

/// Each cubin is known by its file; the program's own kernel by "".
class ScriptedRig : public Rig {
public:
  Expected<regopt::search::Run> check(const Binary *Code) override {
    return Checks[Code ? Code->File : ""];
  }
  Expected<regopt::search::Run> time(const Binary &Code) override {
    Order += Code.File;
    Clock *= Drift;
    return regopt::search::Run{.Milliseconds = Code.Estimate * Clock};
  }

  std::map<std::string, regopt::search::Run> Checks;
  std::string Order;
  double Clock = 1, Drift = 1;
};

class MeasurerTest : public testing::Test {
protected:
  static Trial build(char Name, double Milliseconds) {
    return {
        {},
        {.File = {Name}, .CodeHash = uint64_t(Name), .Estimate = Milliseconds}};
  }
  Trial judged(BufferDifference Difference,
               std::optional<double> Tolerance = {}) {
    Launch.Checks["a"].Differences = {Difference};
    Measurer Referee(Launch, Original.Code, Tolerance);
    Trial Entry = build('a', 1);
    cantFail(Referee.judge(&Entry, Care::Quick));
    Warning = Referee.variationWarning().value_or("");
    return Entry;
  }

  ScriptedRig Launch;
  Trial Original = build('o', 2);
  std::string Warning;
};

TEST_F(MeasurerTest, AsksForTheSameBitsUnlessGivenATolerance) {
  EXPECT_EQ(judged({0, 4, 0}).Status, Outcome::Differs);
  EXPECT_EQ(judged({0, 4, 1e-7}, 1e-6).Status, Outcome::Ok);
  EXPECT_EQ(judged({0, 4, 1e-5}, 1e-6).Status, Outcome::Differs);
  EXPECT_EQ(judged({0, 4, HUGE_VAL}, 0.5).Reason, "4 bytes differ");
  EXPECT_EQ(Warning, "");
}

TEST_F(MeasurerTest, AllowsForAtomicsOnlyWhereTheKernelVaries) {
  Launch.Checks[""].Differences = {{1, 4, 1e-6}};
  EXPECT_EQ(judged({1, 4, 3e-6}).Status, Outcome::Ok);
  EXPECT_THAT(Warning, HasSubstr("differs from its own rerun"));
  EXPECT_EQ(judged({1, 4, 1e-2}).Status, Outcome::Differs);
  EXPECT_EQ(judged({0, 4, 1e-7}).Status, Outcome::Differs);

  Launch.Checks[""].Differences = {{1, 400, HUGE_VAL}};
  EXPECT_EQ(judged({1, 400, HUGE_VAL}).Status, Outcome::Ok);
  EXPECT_THAT(Warning, HasSubstr("was not compared"));
}

TEST_F(MeasurerTest, NeverTimesWhatFaultsOrHangs) {
  Launch.Checks = {{"f", {Outcome::Faulted}}, {"h", {Outcome::Hung}}};
  Trial Faults = build('f', 1), Hangs = build('h', 1), Good = build('g', 1);
  cantFail(Measurer(Launch, Original.Code, {})
               .judge({&Faults, &Hangs, &Good}, Care::Quick));
  EXPECT_EQ(Faults.Status, Outcome::Faulted);
  EXPECT_EQ(Hangs.Status, Outcome::Hung);
  EXPECT_EQ(Good.Cost, 1);
  EXPECT_EQ(Launch.Order.find_first_of("fh"), std::string::npos);
}

TEST_F(MeasurerTest, NoticesAProgramBuiltFromOtherSource) {
  Launch.Checks["o"].Differences = {{0, 8, 0.5}};
  EXPECT_THAT(
      toString(
          Measurer(Launch, Original.Code, {}).judge(&Original, Care::Quick)),
      HasSubstr("build the program from this source"));
}

TEST_F(MeasurerTest, DriftingClocksFavourNobody) {
  Measurer Referee(Launch, Original.Code, {});
  Trial First = build('a', 1), Second = build('b', 1), Later = build('c', 1);
  Launch.Drift = 1.002;
  cantFail(Referee.judge({&First, &Second}, Care::Close));
  EXPECT_NEAR(First.Cost / Second.Cost, 1, 0.005);
  Launch.Clock *= 2;
  cantFail(Referee.judge(&Later, Care::Quick));
  EXPECT_NEAR(Later.Cost / First.Cost, 1, 0.05);
}

template <typename T>
double errorOf(std::vector<T> Page, size_t Index, T Changed) {
  std::vector<T> Other = Page;
  Other[Index] = Changed;
  return regopt::replay::pageError(reinterpret_cast<char *>(Page.data()),
                                   reinterpret_cast<char *>(Other.data()),
                                   Page.size() * sizeof(T));
}

template <typename T> std::vector<T> ramp() {
  std::vector<T> Page(512);
  for (size_t I = 0; I < Page.size(); ++I)
    Page[I] = 1 + I / T(997);
  return Page;
}

TEST(PageError, ReadsFloatsAndDoubles) {
  EXPECT_NEAR(errorOf(ramp<float>(), 0, 1.0001F), 1e-4, 1e-6);
  EXPECT_NEAR(errorOf(ramp<double>(), 0, 1 + 1e-12), 1e-12, 1e-14);
}

TEST(PageError, AWrongFloatIsNotTheLowHalfOfADouble) {
  EXPECT_GT(errorOf(ramp<float>(), 0, 2.0F), 0.4);
}

TEST(PageError, JudgesACancelledSumByItsNeighbours) {
  std::vector<float> Page = ramp<float>();
  Page[7] = 1e-8F;
  EXPECT_LT(errorOf(Page, 7, -1e-8F), 1e-6);
  Page[8] = 1e30F;
  EXPECT_GT(errorOf(Page, 0, 2.0F), 0.4);
}

TEST(PageError, IntegersAndNansDoNotRound) {
  EXPECT_EQ(errorOf(std::vector<int>(512, 100000), 2, 100001), HUGE_VAL);
  EXPECT_EQ(errorOf(std::vector<int>(512, -5), 2, -6), HUGE_VAL);
  EXPECT_EQ(errorOf(ramp<float>(), 3, NAN), HUGE_VAL);
  EXPECT_EQ(errorOf(std::vector<char>(7, 1), 6, char(2)), HUGE_VAL);
}

} // namespace
