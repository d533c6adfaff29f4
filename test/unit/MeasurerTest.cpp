#include "Search/Measurer.h"

#include "Search/Statistics.h"
#include "Target/Occupancy.h"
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
  Expected<regopt::search::Run> check(const Binary *Code,
                                      double Tolerance) override {
    const std::string File = Code ? Code->File : "";
    if (OnCheck)
      OnCheck(File);
    if (Tolerance < Errors[File])
      return regopt::search::Run{Outcome::Differs, "4 bytes differ"};
    return Checks[File];
  }
  Expected<regopt::search::Run> time(const Binary &Code) override {
    Order += Code.File;
    Clock *= Drift;
    return regopt::search::Run{.Milliseconds = Code.Estimate * Clock};
  }

  bool isRunning() const override { return true; }

  std::map<std::string, regopt::search::Run> Checks;
  std::map<std::string, double> Errors;
  std::function<void(const std::string &)> OnCheck;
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
  /// The error that ends the search, if any.
  std::string judge(Trial &Entry, double Tolerance = 0,
                    bool IsVouchedFor = true) {
    return toString(Measurer(Launch, Original.Code, Tolerance, IsVouchedFor)
                        .judge(&Entry, Care::Quick));
  }

  ScriptedRig Launch;
  Trial Original = build('o', 2);
};

TEST_F(MeasurerTest, NeverTimesWhatDiffers) {
  Launch.Errors["a"] = 1e-5;
  Trial Entry = build('a', 1);
  EXPECT_EQ(judge(Entry, 1e-6), "");
  EXPECT_EQ(Entry.Status, Outcome::Differs);
  EXPECT_EQ(Launch.Order.find('a'), std::string::npos);
  EXPECT_EQ(judge(Entry, 1e-4), "");
  EXPECT_EQ(Entry.Status, Outcome::Ok);
}

TEST_F(MeasurerTest, StopsWhenTheKernelVariesBeyondComparison) {
  Launch.Errors[""] = HUGE_VAL;
  Trial Entry = build('a', 1);
  EXPECT_THAT(judge(Entry), HasSubstr("no candidate can be checked"));
}

TEST_F(MeasurerTest, ChecksAgainOnlyWhenARerunShowsMoreVariation) {
  for (const bool Varies : {false, true}) {
    unsigned Checks = 0;
    Launch.OnCheck = [&](const std::string &File) {
      if (File == "a")
        Launch.Errors["a"] = Checks++ ? 0 : 1;
      Launch.Checks[""].Lessons = Varies && Checks;
    };
    Trial Entry = build('a', 1);
    EXPECT_EQ(judge(Entry), "");
    EXPECT_EQ(Entry.isOk(), Varies);
  }
}

TEST_F(MeasurerTest, TheProgramsOwnCodeMayVarySeldom) {
  for (const bool IsVouchedFor : {false, true}) {
    unsigned Checks = 0;
    Launch.OnCheck = [&](const std::string &File) {
      if (File == "o")
        Launch.Errors["o"] = Checks++ ? 0 : 1;
    };
    EXPECT_EQ(judge(Original, 0, IsVouchedFor).empty(), IsVouchedFor);
  }
}

TEST_F(MeasurerTest, NeverTimesWhatFaultsOrHangs) {
  Launch.Checks = {{"f", {Outcome::Faulted}}, {"h", {Outcome::Hung}}};
  Trial Faults = build('f', 1), Hangs = build('h', 1), Good = build('g', 1);
  cantFail(Measurer(Launch, Original.Code, 0, true)
               .judge({&Faults, &Hangs, &Good}, Care::Quick));
  EXPECT_EQ(Faults.Status, Outcome::Faulted);
  EXPECT_EQ(Hangs.Status, Outcome::Hung);
  EXPECT_EQ(Good.Cost, 1);
  EXPECT_EQ(Launch.Order.find_first_of("fh"), std::string::npos);
}

TEST_F(MeasurerTest, NoToleranceVouchesForTheSource) {
  Launch.Errors["o"] = 1e-7;
  EXPECT_EQ(judge(Original, 1e-3), "");
  EXPECT_THAT(judge(Original, 1e-3, /*IsVouchedFor=*/false),
              HasSubstr("build the program from this source"));
}

TEST_F(MeasurerTest, DriftingClocksFavourNobody) {
  Measurer Referee(Launch, Original.Code, 0, true);
  Trial First = build('a', 1), Second = build('b', 1), Later = build('c', 1);
  Launch.Drift = 1.002;
  cantFail(Referee.judge({&First, &Second}, Care::Close));
  EXPECT_NEAR(First.Cost / Second.Cost, 1, 0.005);
  Launch.Clock *= 2;
  cantFail(Referee.judge(&Later, Care::Quick));
  EXPECT_NEAR(Later.Cost / First.Cost, 1, 0.05);
}

/// The program takes the largest block that a build allows.
class DerivedLaunchesTest : public MeasurerTest {
protected:
  static Trial withRegisters(char Name, unsigned Registers) {
    Trial Result = build(Name, 1);
    Result.Code.Registers = Registers;
    return Result;
  }
  std::optional<ChosenLaunch> ask(const Binary &Code) {
    Asked += Code.File;
    return ChosenLaunch{
        {.Block = {regopt::largestBlock(Card, {Code.Registers}), 1, 1}}};
  }

  const regopt::Gpu &Card = *regopt::findGpu(90);
  const Binary Own = withRegisters('o', 128).Code;
  std::string Asked;
  DerivedLaunches Derived{Card,
                          Own,
                          {{.Block = {512, 1, 1}}},
                          [&](const Binary &Code) { return ask(Code); }};
  Measurer Referee{Launch, Own, 0, true, &Derived};
};

TEST_F(DerivedLaunchesTest, AsksOnceForLikeBuildsAndAgainForAFinalist) {
  Trial Near = withRegisters('n', 120), First = withRegisters('a', 64),
        Second = withRegisters('b', 60);
  cantFail(Referee.judge({&Near, &First, &Second}, Care::Quick));
  EXPECT_EQ(Asked, "a");
  EXPECT_FALSE(Near.Code.OtherLaunch);
  EXPECT_EQ(Second.Code.OtherLaunch.value_or(regopt::Geometry()).threads(),
            1024U);
  EXPECT_EQ(Second.Code.Occupancy, 0.5);
  cantFail(Referee.judge({&Near, &First, &Second}, Care::Final));
  EXPECT_EQ(Asked, "anb");
}

TEST_F(DerivedLaunchesTest, WhereTheSizeMattersOccupancyMustStay) {
  // On this input only a build of 64 registers gets another launch.
  bool SizeMatters = false;
  DerivedLaunches Strict(
      Card, Own, {{.Block = {512, 1, 1}}},
      [](const Binary &Code) {
        return ChosenLaunch{
            {.Block = {Code.Registers == 64 ? 1024U : 512U, 1, 1}}};
      },
      &SizeMatters);
  Launch.Errors["a"] = 1;
  Trial Before = withRegisters('b', 80), Culprit = withRegisters('a', 64),
        After = withRegisters('c', 40), Alike = withRegisters('n', 120);
  cantFail(Measurer(Launch, Own, 0, true, &Strict)
               .judge({&Before, &Culprit, &After, &Alike}, Care::Quick));
  EXPECT_THAT(Before.Reason, HasSubstr("may size a launch otherwise"));
  EXPECT_EQ(After.Status, Outcome::Differs);
  EXPECT_TRUE(Alike.isOk());
}

TEST_F(DerivedLaunchesTest, NeverRepeatsALaunchThatChangedTheResult) {
  std::string Checked;
  Launch.OnCheck = [&](const std::string &File) { Checked += File; };
  Launch.Errors["a"] = 1;
  Trial First = withRegisters('a', 64), Second = withRegisters('b', 60),
        Other = withRegisters('c', 80);
  cantFail(Referee.judge({&First, &Second, &Other}, Care::Quick));
  EXPECT_EQ(Checked, "ac");
  EXPECT_EQ(Second.Status, Outcome::Differs);
  EXPECT_THAT(Second.Reason, HasSubstr("1024 threads, which changes"));
  EXPECT_TRUE(Other.isOk());
}

} // namespace
