// The moves that only a measurement can rank, and how the tries are shared.
#include "SearchFixture.h"

#include "gmock/gmock.h"

using namespace llvm;
using namespace regopt;
using namespace regopt::search;
using testing::HasSubstr;
using testing::Not;

namespace {

/// Scales RuleCompiler's time by what a candidate's description holds.
class ShapedCompiler : public RuleCompiler {
public:
  Trial compile(const Candidate &Plan, double Seconds) override {
    Trial Built = RuleCompiler::compile(Plan, Seconds);
    Built.Code.Estimate *= Factor(Built.Code.File);
    Built.Code.CodeHash = Built.Code.Estimate * 1e9 + Built.Code.Registers;
    return Built;
  }

  std::function<double(StringRef)> Factor = [](StringRef) { return 1; };
};

class MovesTest : public testing::Test {
protected:
  MovesTest() {
    Builder.ArrayCost = 0;
    FunctionOutline &Own = Kernel.Functions.front();
    Own.Variables.clear();
    Own.Loops = {{.Where = lineAt(11), .Work = 40},
                 {.Where = lineAt(12), .Parent = 0, .Work = 30}};
    Own.Arguments = {
        {"rows", 0, 0, 4, true, false, OutlineArgument::Loops},
        {"p.columns", 1, 2, 2, true, false, OutlineArgument::Loops},
        {"seed", 2, 0, 4, true, false, OutlineArgument::Indices},
        {"p.upwind", 1, 0, 1, false, true, OutlineArgument::Branches}};
    Own.Launches = {lineAt(40)};
    Kernel.Arguments = SteadyArguments("50000000,0100fdff,0?000000,");
  }

  SearchDriver driver() { return {Kernel, Builder.original(), Builder}; }
  Verdict tune() { return cantFail(driver().tune(Referee, Deadline())); }

  Subject Kernel = straightKernel();
  ShapedCompiler Builder;
  RuleJudge Referee;
};

TEST_F(MovesTest, FindsConstantsThatPayOnlyTogether) {
  Builder.Factor = [](StringRef Plan) {
    return Plan.contains("rows = 80") && Plan.contains("p.columns = -3") ? 0.5
           : Plan.contains("specialize")                                 ? 1.02
                                                                         : 1;
  };
  const Verdict Result = tune();
  EXPECT_EQ(Result.Winner->Plan.describe(),
            "specialize(p.columns = -3, rows = 80)");
  EXPECT_DOUBLE_EQ(Result.Winner->GeneralCost, 1.02);
  for (const Trial &Each : Result.Candidates)
    EXPECT_THAT(Each.Plan.describe(), Not(HasSubstr("seed")));
}

TEST_F(MovesTest, RefusesConstantsThatSlowOtherValuesDown) {
  Builder.Factor = [](StringRef Plan) {
    return Plan.contains("rows = 80")      ? 0.5
           : Plan.contains("specialize")   ? 1.3
           : Plan.contains("blocks of 64") ? 0.9
                                           : 1;
  };
  const Verdict Result = tune();
  EXPECT_EQ(Result.Winner->Plan.describe(), "in blocks of 64");
  EXPECT_THAT(Result.Candidates,
              testing::Contains(testing::Field(
                  &Trial::Reason, "with other arguments it takes 30% longer")));
}

TEST_F(MovesTest, UnrollsTogetherWithTheBudget) {
  Builder.Factor = [](StringRef Plan) {
    return !Plan.contains("unroll(2) on line 12") ? 1
           : Plan.starts_with("blocks(1)")        ? 0.7
                                                  : 1.1;
  };
  EXPECT_EQ(tune().Winner->Plan.describe(), "blocks(1), unroll(2) on line 12");
}

TEST_F(MovesTest, KeepsALoopUnrolledThatIndexesAnArray) {
  Kernel.Functions[0].Loops = {
      {.Where = lineAt(11), .Trips = 16, .Work = 40, .IndexesArray = true}};
  for (const Trial &Each : tune().Candidates)
    for (const Pragma &Loop : Each.Plan.ofKind(Pragma::Unroll))
      EXPECT_EQ(Loop.Count, 0U);
}

TEST_F(MovesTest, SuggestLeavesOutWhatItsEstimateCannotRank) {
  Kernel.MaxRegisters = 80;
  for (const Trial &Each : cantFail(driver().suggest(Deadline())).Candidates)
    for (const Pragma &Used : Each.Plan.pragmas())
      EXPECT_LE(Used.Kind, Pragma::Cut);
}

TEST_F(MovesTest, GivesMoreTriesToTheMoveThatGains) {
  auto UnrollsInSecondRound = [&](double CostOfUnrolling) {
    const Trial Original{{}, Builder.original().Code, Outcome::Ok, "", 1};
    Moves Choices(Kernel, Original.Code, /*IsMeasured=*/true);
    auto Unrolls = [](const Candidate &Plan) {
      return !Plan.ofKind(Pragma::Unroll).empty();
    };
    unsigned Count = 0;
    for (unsigned Round = 0; Round < 2; ++Round) {
      Choices.startFrom(&Original);
      for (unsigned Try = Count = 0; Try < 12; ++Try)
        Count += Unrolls(*Choices.next(0, [](auto &) { return true; }));
      Choices.learn([&](const Candidate &Plan) {
        return Unrolls(Plan) ? CostOfUnrolling : 1;
      });
    }
    return Count;
  };
  EXPECT_GE(UnrollsInSecondRound(0.9), 2 * UnrollsInSecondRound(1));
  EXPECT_GT(UnrollsInSecondRound(1), 0U);
}

TEST_F(MovesTest, CutsWhereNoProductWaitsForItsSum) {
  std::vector<OutlineGap> &Gaps = Kernel.Functions[0].Gaps;
  for (size_t I = 1; I < Gaps.size(); I += 3)
    Gaps[I].PartsProduct = Gaps[I + (I + 1 < Gaps.size())].PartsProduct = true;
  const std::vector<CutPlan> Plans = CutFinder(Kernel.Functions).cutPlans();
  for (const CutPlan &Plan : ArrayRef(Plans).take_front(2))
    for (const Pragma &Cut : Plan)
      EXPECT_FALSE(Gaps[Cut.Where.Line - 10].PartsProduct) << Cut.Where.Line;
}

TEST(Suspects, KeepWhatIsLeftOfAPlanThatRoundsOtherwise) {
  auto Cuts = [](std::initializer_list<unsigned> Lines,
                 const CutStyle &Style = {}) {
    CutPlan All;
    for (unsigned Line : Lines)
      All.push_back({Pragma::Cut, lineAt(Line)});
    return Candidate().with(styled(All, Style));
  };
  const Suspects Found({{Cuts({1}, {Boundary::Barrier, ""}), {}, Outcome::Ok},
                        {Cuts({1, 2}), {}, Outcome::Differs},
                        {Cuts({1, 3, 4}), {}, Outcome::Differs}});
  EXPECT_THAT(Found.Repairs,
              testing::ElementsAre(
                  Cuts({1}),
                  Cuts({1}).with(Cuts({2}, {Boundary::Light}).pragmas()),
                  Cuts({1, 4}), Cuts({1, 3}),
                  Cuts({1}).with(Cuts({3, 4}, {Boundary::Light}).pragmas())));
  EXPECT_EQ(Found.cleared(Cuts({2, 3}, {Boundary::Barrier, ""})),
            Cuts({3}, {Boundary::Barrier, ""}));
  EXPECT_EQ(Found.cleared(Cuts({2}, {Boundary::Light})),
            Cuts({2}, {Boundary::Light}));
}

TEST(DeadEnds, GiveWayToWhatHasPaid) {
  const Pragma Idle{.Kind = Pragma::Unroll, .Where = lineAt(1)},
      Cut{Pragma::Cut, lineAt(2)};
  const Candidate Plain, Best = Plain.with(Budget{.Blocks = 2}),
                         Tight = Plain.with(Budget{.Blocks = 4});
  std::deque<Trial> Trials = {{Best, {.CodeHash = 1}, Outcome::Ok},
                              {Best.with(Idle), {.CodeHash = 1}, Outcome::Ok}};
  for (Trial &Each : Trials)
    Each.Cost = 1;
  for (int Slow = 0; Slow < 5; ++Slow) {
    EXPECT_EQ(DeadEnds(Trials, Trials[0]).avoided(Tight.with(Cut)),
              Tight.with(Cut));
    Trials.push_back({Tight, {.CodeHash = 2}, Outcome::Ok});
    Trials.back().Cost = 2;
  }
  const DeadEnds Known(Trials, Trials[0]);
  EXPECT_EQ(Known.avoided(Tight.with(Cut)), Best.with(Cut));
  EXPECT_EQ(Known.avoided(Tight), Tight);
  EXPECT_EQ(Known.avoided(Plain.with(Idle)), Plain);
  EXPECT_EQ(Known.avoided(Plain.with({Idle, Cut})), Plain.with({Idle, Cut}));
}

TEST(Geometry, SplitsBlocksAsTheRewrittenLaunchDoes) {
  const Geometry Flat{{2, 5, 1}, {32, 4, 1}}, Tall{{1, 40000, 1}, {1, 128, 1}};
  EXPECT_EQ(Flat.inBlocksOf(16), (Geometry{{4, 20, 1}, {16, 1, 1}}));
  EXPECT_EQ(Flat.inBlocksOf(48), Flat);
  EXPECT_EQ(Tall.inBlocksOf(64), Tall);
}

} // namespace
