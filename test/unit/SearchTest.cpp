#include "Search/Storage.h"
#include "SearchFixture.h"

#include "Support/Interrupt.h"
#include "gmock/gmock.h"

#include <csignal>
#include <set>

using namespace llvm;
using namespace regopt;
using namespace regopt::search;

namespace {

class SearchTest : public testing::Test {
protected:
  SearchDriver driver(unsigned Jobs = 1) {
    return {Kernel, Builder.original(), Builder, Jobs};
  }
  Verdict tune(const Deadline &Time = Deadline()) {
    return cantFail(driver().tune(Referee, Time));
  }

  Subject Kernel = straightKernel();
  RuleCompiler Builder;
  RuleJudge Referee;
};

TEST_F(SearchTest, KeepsOnlyTheDirectiveThatPays) {
  EXPECT_EQ(tune().Winner->Plan.describe(), "bins in shared");
}

TEST_F(SearchTest, CombinesMovesToMeetABudget) {
  Kernel.MaxRegisters = 80;
  for (const Verdict &Result :
       {tune(), cantFail(driver().suggest(Deadline()))}) {
    EXPECT_LE(Result.Winner->Code.Registers, 80U);
    EXPECT_FALSE(Result.Winner->Code.usesLocalMemory());
    EXPECT_EQ(Result.Winner->Plan.boundaries().size(), 3U);
    EXPECT_TRUE(Result.Winner->Plan.Limit.isCap());
  }
}

TEST_F(SearchTest, PrunesCutsThatCostNothingAndGainNothing) {
  Kernel.MaxRegisters = 128;
  Builder.CutCost = 0;
  EXPECT_EQ(tune().Winner->Plan.boundaries().size(), 1U);
}

TEST_F(SearchTest, TriesEveryCapWithAndWithoutSharedSpills) {
  std::set<std::string> Caps;
  const Verdict Result = tune();
  for (const Trial &Each : Result.Candidates)
    Caps.insert(Each.Plan.describe());
  EXPECT_THAT(Caps, testing::IsSupersetOf(
                        {"blocks(1)", "blocks(2)", "blocks(3)", "blocks(6)",
                         "blocks(8)", "blocks(8) spill(shared)"}));
  EXPECT_EQ(Result.LocalCap->Plan.describe(), "blocks(1)");
  EXPECT_EQ(Result.SharedCap->Cost, 1 + 1 + (216 - 128) * 4 / 100.0);
}

TEST_F(SearchTest, ResultDoesNotDependOnJobs) {
  Kernel.MaxRegisters = 64;
  EXPECT_EQ(cantFail(driver(1).suggest(Deadline())).Winner->Plan,
            cantFail(driver(8).suggest(Deadline())).Winner->Plan);
}

/// What `suggest` does with no budget, when the original has that stack and all
/// other builds are alike.
bool suggestsChange(const Subject &Kernel, unsigned OriginalStack,
                    Binary Others) {
  struct Constant : Compiler {
    Trial compile(const Candidate &Plan, double) override {
      return {Plan, Code};
    }
    Binary Code;
  } Builder;
  Builder.Code = std::move(Others);
  Builder.Code.CodeHash = 1;
  const Trial Original{
      {}, {.Registers = 128, .StackBytes = OriginalStack, .Estimate = 1}};
  return cantFail(SearchDriver{Kernel, Original, Builder}.suggest(Deadline()))
      .changesSource();
}

TEST_F(SearchTest, SuggestOffersOnlyAClearGain) {
  EXPECT_TRUE(suggestsChange(Kernel, 0, {.Estimate = 0.9}));
  EXPECT_FALSE(suggestsChange(Kernel, 0, {.Estimate = 0.96}));
}

TEST_F(SearchTest, SuggestRemovesLocalMemoryOnlyWhereThatPays) {
  EXPECT_TRUE(suggestsChange(Kernel, 32, {.Estimate = 0.99}));
  EXPECT_FALSE(suggestsChange(Kernel, 32, {.Estimate = 1.01}));
}

TEST_F(SearchTest, SuggestAddsNoLocalMemoryWithoutABudget) {
  EXPECT_FALSE(suggestsChange(Kernel, 0, {.StackBytes = 8, .Estimate = 0.5}));
}

TEST_F(SearchTest, SuggestOnlyRemovesLocalMemoryForAnUnknownLaunch) {
  Subject NoBlockSize = Kernel, NoSharedSize = Kernel;
  NoBlockSize.Threads.reset();
  NoSharedSize.DynamicSharedBytes.reset();
  for (const Subject &Each : {NoBlockSize, NoSharedSize}) {
    EXPECT_FALSE(suggestsChange(Each, 0, {.Estimate = 0.5}));
    EXPECT_FALSE(suggestsChange(Each, 32, {.StackBytes = 32, .Estimate = 0.5}));
    EXPECT_TRUE(suggestsChange(Each, 32, {.Estimate = 0.5}));
  }
}

TEST_F(SearchTest, SuggestLoosensLaunchBoundsOnlyForAClearGain) {
  Kernel.Kernel.Cap = RegisterCap{.Registers = 128};
  Kernel.MinBlocksText = {lineAt(1), 1};
  // One barrier ends the spills, and so does a looser bound.
  struct Bounded : RuleCompiler {
    Trial compile(const Candidate &Plan, double) override {
      const Budget Own = Plan.Limit.isCap() ? Plan.Limit : Budget{.Blocks = 2};
      Trial Built = RuleCompiler::compile(Plan.with(Own), 0);
      Built.Code.StackBytes = Built.Code.SpillStoreBytes;
      Built.Code.Estimate /= 1 + ArrayCost + (216 - 128) * 4 / 100.0;
      return {Plan, Built.Code};
    }
  } Rules;
  Kernel.Functions[0].Variables.clear();
  auto Pick = [&](double CutCost) {
    Rules.CutCost = CutCost;
    return cantFail(SearchDriver{Kernel, Rules.original(), Rules}.suggest(
                        Deadline()))
        .Winner->Plan.describe();
  };
  EXPECT_EQ(Pick(0.03), "1 barrier cut on integers");
  EXPECT_EQ(Pick(0.3), "blocks(1)");
}

TEST_F(SearchTest, JudgesEachCubinOnce) {
  std::set<uint64_t> Judged;
  Referee.Meddle = [&](Trial &Each, Care Effort) {
    EXPECT_TRUE(Effort != Care::Quick ||
                Judged.insert(Each.Code.CodeHash).second);
  };
  const size_t Tried = tune().Candidates.size();
  EXPECT_GT(Tried, Judged.size());
}

TEST_F(SearchTest, GoesOnPastAFastCandidateThatIsWrong) {
  Referee.Meddle = [](Trial &Each, Care) {
    if (has(Each.Plan, Placement::Shared))
      Each.Status = Outcome::Differs;
  };
  EXPECT_EQ(tune().Winner->Plan.describe(), "bins in registers");
}

TEST_F(SearchTest, AWinnerThatLosesTheLastRaceIsNotAnnounced) {
  Referee.Meddle = [](Trial &Each, Care Effort) {
    if (Effort == Care::Final)
      Each.Cost = 2;
  };
  EXPECT_FALSE(tune().changesSource());
}

TEST_F(SearchTest, AWinnerThatFailsTheLastRaceIsListedAsDropped) {
  Referee.Meddle = [](Trial &Each, Care Effort) {
    if (Effort == Care::Final && Each.Plan.size())
      Each.Status = Outcome::Differs;
  };
  const Verdict Result = tune();
  EXPECT_FALSE(Result.changesSource());
  EXPECT_EQ(
      std::ranges::count(Result.Candidates, Outcome::Differs, &Trial::Status),
      1);
}

TEST_F(SearchTest, AGainWithinTheNoiseChangesNothing) {
  Builder.ArrayCost = 0.1;
  EXPECT_TRUE(tune().changesSource());
  Referee.Meddle = [](Trial &Each, Care) { Each.Noise = 0.05; };
  EXPECT_FALSE(tune().changesSource());
}

TEST_F(SearchTest, HasNoWinnerWhenNothingInTheBudgetWorks) {
  Kernel.MaxRegisters = 64;
  Referee.Meddle = [](Trial &Each, Care) {
    if (Each.Plan.size())
      Each.Status = Outcome::Failed;
  };
  EXPECT_FALSE(tune().Winner);
}

TEST_F(SearchTest, ARivalCannotWin) {
  const Rival Fast{"fast", {{}, {.CodeHash = 1, .Estimate = 0.01}}};
  const Verdict Result = cantFail(driver().tune(Referee, Deadline(), {Fast}));
  EXPECT_EQ(Result.Rivals[0].Entry.Cost, 0.01);
  EXPECT_EQ(Result.Winner->Plan.describe(), "bins in shared");
}

TEST_F(SearchTest, StopsAtTheTimeLimitWithTheBestSoFar) {
  struct OneSecondACompile : Deadline {
    explicit OneSecondACompile(RuleCompiler &Builder)
        : Deadline(15), Builder(Builder) {}
    double elapsed() const override { return Builder.Compiles; }
    RuleCompiler &Builder;
  };
  const Verdict Result = tune(OneSecondACompile(Builder));
  EXPECT_LE(Builder.Compiles, 15U);
  EXPECT_TRUE(Result.WasCutShort);
  EXPECT_TRUE(Result.changesSource());
}

TEST_F(SearchTest, CtrlCKeepsTheBestSoFar) {
  const auto Before = std::signal(SIGINT, SIG_DFL);
  installInterruptHandlers();
  const DeferInterrupts Deferral;
  unsigned CompilesThen = 0;
  Referee.Meddle = [&](Trial &Each, Care) {
    if (has(Each.Plan, Placement::Shared) && !CompilesThen) {
      CompilesThen = Builder.Compiles;
      std::raise(SIGINT);
    }
  };
  const Verdict Result = tune();
  std::signal(SIGINT, Before);
  EXPECT_TRUE(Result.WasCutShort);
  EXPECT_TRUE(has(Result.Winner->Plan, Placement::Shared));
  EXPECT_EQ(Builder.Compiles, CompilesThen);
  EXPECT_EQ(pendingInterrupt(), 0);
}

TEST_F(SearchTest, OnlyTightensTheBudgetOfADirective) {
  Kernel.Kernel.Cap = RegisterCap{.Registers = 64, .FromDirective = true};
  for (const Candidate &Cap :
       BudgetSteps(Kernel, Builder.original().Code).caps()) {
    EXPECT_EQ(Cap.Limit.Blocks, 0U);
    EXPECT_LT(Cap.Limit.MaxRegs, 64U);
  }
}

TEST_F(SearchTest, WhatNeedsTheUsersWordIsJudgedAndCannotWin) {
  struct Unproven : RuleCompiler {
    Trial compile(const Candidate &Plan, double) override {
      Trial Built = RuleCompiler::compile(Plan, 0);
      Built.NeedsThreads = Plan.needsBlockSize();
      return Built;
    }
  } Rules;
  Kernel.MostThreads.reset();
  const Verdict Result = cantFail(
      SearchDriver{Kernel, Rules.original(), Rules}.tune(Referee, Deadline()));
  EXPECT_EQ(Result.Winner->Plan.describe(), "bins in registers");
  EXPECT_FALSE(Result.SharedCap);
  EXPECT_TRUE(any_of(Result.Candidates, [&](const Trial &Each) {
    return Each.isOk() && Each.Cost < Result.Winner->Cost;
  }));
}

TEST_F(SearchTest, GoesOnPastAWinnerThatBreaksAnotherFile) {
  struct Shared : RuleCompiler {
    void checkOtherFiles(Trial &Finalist) override {
      if (has(Finalist.Plan, Placement::Shared))
        Finalist.Status = Outcome::Unsafe;
    }
  } Rules;
  const Verdict Result = cantFail(
      SearchDriver{Kernel, Rules.original(), Rules}.tune(Referee, Deadline()));
  EXPECT_EQ(Result.Winner->Plan.describe(), "bins in registers");
}

TEST_F(SearchTest, OffersNoCapBesideSetMaxNReg) {
  EXPECT_THAT(
      BudgetSteps(Kernel, {.Registers = 168, .MovesRegisters = true}).caps(),
      testing::ElementsAre(Candidate()));
}

TEST_F(SearchTest, TriesNothingThatLegalityRefuses) {
  FunctionOutline &Function = Kernel.Functions[0];
  Function.Variables[0].WhyNotPlaced[size_t(Placement::Shared)] = "no";
  for (OutlineGap &Gap : Function.Gaps)
    if (Gap.Where.Line % 2)
      Gap.WhyNoBoundary = "no";
  Kernel.MaxRegisters = 80;
  const Verdict Result = tune();
  EXPECT_FALSE(Result.Winner->Plan.boundaries().empty());
  for (const Trial &Each : Result.Candidates) {
    EXPECT_FALSE(has(Each.Plan, Placement::Shared));
    for (const Pragma &Cut : Each.Plan.boundaries())
      EXPECT_EQ(Cut.Where.Line % 2, 0U);
  }
}

TEST_F(SearchTest, CutsWhereFewValuesCross) {
  FunctionOutline &Function = Kernel.Functions[0];
  Function.Variables.push_back({.Name = "wide", .Bytes = 128});
  for (OutlineGap &Gap : Function.Gaps)
    if (Gap.Where.Line != 16)
      Gap.Live = {1};
  EXPECT_EQ(CutFinder(Function).refinements({}).front().Where.Line, 16U);
}

TEST_F(SearchTest, KeepsEvictedVariablesOutOfTheMainLoop) {
  FunctionOutline &Function = Kernel.Functions[0];
  auto LoopWith = [&](unsigned Operations) {
    Function.Gaps = {
        {.Where = lineAt(10), .Operations = 100},
        {.Where = lineAt(11), .BeforeLoop = true, .Operations = Operations},
        {.Where = lineAt(12),
         .Block = 1,
         .LoopDepth = 1,
         .Operations = Operations},
        {.Where = lineAt(13), .Block = 1, .LoopDepth = 1},
        {.Where = lineAt(14)}};
    return CutFinder(Function).mainLoopCuts();
  };
  EXPECT_THAT(LoopWith(90),
              testing::ElementsAre(Pragma{Pragma::Cut, lineAt(12)}));
  EXPECT_TRUE(LoopWith(5).empty());
}

TEST_F(SearchTest, ParksWhatALoopLeavesIdle) {
  FunctionOutline &Function = Kernel.Functions[0];
  Function.Variables = {{.Name = "idle", .Bytes = 64, .UseLines = {10, 25}},
                        {.Name = "busy", .Bytes = 64, .UseLines = {12, 25}}};
  Function.Gaps[2].BeforeLoop = true;
  Function.Gaps[2].Idle = {0};
  const StorageMoves Found =
      findStorageMoves(Kernel, {}, CutFinder(Function).blocks());
  ASSERT_EQ(Found.Parks.size(), 1U);
  EXPECT_THAT(Found.Parks[0].Names, testing::ElementsAre("idle"));
  EXPECT_EQ(Found.Parks[0].End.Line, 13U);
}

TEST_F(SearchTest, EvictsArraysThatAreUsedAlikeTogether) {
  FunctionOutline &Function = Kernel.Functions[0];
  Function.Variables.clear();
  auto Add = [&](const char *Name, unsigned Bytes, std::set<unsigned> Uses) {
    const SourcePos Where = lineAt(2 + Function.Variables.size());
    Function.Variables.push_back({.Name = Name,
                                  .Where = Where,
                                  .Declaration = Where,
                                  .Bytes = Bytes,
                                  .IsArray = true,
                                  .UseLines = std::move(Uses)});
  };
  Add("brief", 96, {10, 11});
  Add("x", 32, {10, 25});
  Add("y", 32, {11, 25});
  Add("busy", 64, {10, 12, 14, 25});
  Add("huge", 256, {10, 25});
  std::vector<std::string> Sets;
  for (const std::vector<Pragma> &Set :
       findStorageMoves(Kernel, {}, CutFinder(Function).blocks()).Evictions) {
    Sets.emplace_back();
    for (const Pragma &Each : Set)
      Sets.back() += Each.Names[0] + ";";
  }
  // Each of the 256 threads has room for 192 bytes.
  EXPECT_THAT(Sets,
              testing::ElementsAre("x;y;", "busy;", "x;y;busy;", "brief;"));
}

std::string patched(StringRef Text, const Candidate &Plan, Arch Only = 0) {
  const PatchStyle Style{{"/k.cu", 0}, 128, Only};
  return applyCandidate(Plan, Style, {{"/k.cu", Text.str()}}).Files.at("/k.cu");
}

TEST(SearchPatch, GivesEachDirectiveALine) {
  const StringRef Text = "void k() {\n  int a[4];\n  f(); g();\n}\n";
  auto At = [&](StringRef Word) {
    return SourcePos{"/k.cu", unsigned(Text.find(Word))};
  };
  const Candidate Plan =
      Candidate()
          .with(Budget{.Blocks = 4})
          .with({{Pragma::Place, At("int"), {}, {}, Placement::Shared},
                 {Pragma::Cut, At("int"), {}, Boundary::Light},
                 {Pragma::Region, At("f()"), At("g()"), {}, {}, {"x", "y"}}});
  EXPECT_EQ(patched(Text, Plan, 90),
            "#pragma regopt kernel threads(128) blocks(4) arch(sm_90)\n"
            "void k() {\n"
            "#pragma regopt cut boundary(light) arch(sm_90)\n"
            "#pragma regopt place(shared) arch(sm_90)\n"
            "  int a[4];\n"
            "#pragma regopt begin park(x, y) arch(sm_90)\n"
            "  f();\n"
            "#pragma regopt end\n"
            "  g();\n"
            "}\n");
}

TEST(SearchPatch, NamesVariablesOnlyWhereSomeAreLeft) {
  const StringRef Text = "{\nint a[4], b[4];\n}\n";
  auto Place = [&](const char *Name, Placement Home) {
    return Pragma{.Kind = Pragma::Place,
                  .Where = {"/k.cu", 2},
                  .Home = Home,
                  .Names = {Name},
                  .Declarators = 2};
  };
  const Candidate First = Candidate().with(Place("a", Placement::Local));
  EXPECT_EQ(patched(Text, First.with(Place("b", Placement::Local))),
            "{\n#pragma regopt place(local)\nint a[4], b[4];\n}\n");
  EXPECT_EQ(patched(Text, First.with(Place("b", Placement::Registers))),
            "{\n#pragma regopt place(registers) only(b)\n"
            "#pragma regopt place(local) only(a)\nint a[4], b[4];\n}\n");
}

TEST(SearchPatch, LoosensLaunchBoundsWhereTheyAreWritten) {
  const std::string Attribute = "__launch_bounds__(size(8, 8), MIN(8, N))";
  const std::string Text = "void " + Attribute + " k() {}";
  PatchStyle Style{{"/k.cu", 0}};
  Style.MinBlocks =
      findMinBlocks({{"/k.cu", 5}, unsigned(Attribute.size())}, Text);
  EXPECT_EQ(applyCandidate(Candidate().with(Budget{.Blocks = 4}), Style,
                           {{"/k.cu", Text}})
                .Files.at("/k.cu"),
            "void __launch_bounds__(size(8, 8), 4) k() {}");
  for (StringRef Other : {"__launch_bounds__(64)", "BOUNDS(64, 2)"})
    EXPECT_FALSE(
        findMinBlocks({{"/k.cu", 0}, unsigned(Other.size())}, Other).isValid());
}

TEST(SearchPatch, GivesEachDirectiveTheConditionOfItsFunction) {
  const StringRef Text = "T k() { [] { f(); }(); }\nT BOUNDS(64, 4) g() { }";
  auto At = [&](StringRef Word) {
    return SourcePos{"/k.cu", unsigned(Text.find(Word))};
  };
  const FunctionOutline Functions[] = {
      {.Begin = At("[]"), .End = At("}();"), .When = "Inner"},
      {.Begin = At("T k"), .End = At("}\n"), .When = "Outer"},
      {.Begin = At("T B"), .End = {"/k.cu", 99}, .When = "N == 1"}};
  const Candidate Plan =
      Candidate()
          .with(Budget{.Blocks = 2})
          .with({{Pragma::Cut, At("[]")}, {Pragma::Cut, At("f()")}});
  EXPECT_EQ(applyCandidate(Plan, {At("f()"), 64, 0, {At("4) g"), 1}, Functions},
                           {{"/k.cu", Text.str()}})
                .Files.at("/k.cu"),
            "T k() {\n"
            "#pragma regopt cut when(Outer)\n"
            "[] {\n"
            "#pragma regopt kernel threads(64) when(Inner)\n"
            "#pragma regopt cut when(Inner)\n"
            "f(); }(); }\n"
            "T BOUNDS(64, N == 1 ? 2 : 4) g() { }");
}

TEST(SearchPatch, KeepsLineEndsAndStatesNoBlockSizeWithoutNeed) {
  EXPECT_EQ(
      patched("void k() {\r\n}\r\n", Candidate().with(Budget{.MaxRegs = 64})),
      "#pragma regopt kernel maxregs(64)\r\nvoid k() {\r\n}\r\n");
}

} // namespace
