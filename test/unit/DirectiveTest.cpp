#include "Directive/Grammar.h"
#include "Directive/Pairing.h"
#include "gmock/gmock.h"

using namespace regopt;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

namespace {

Directive parsed(llvm::StringRef Text) {
  return std::get<Directive>(parseDirective(Text));
}

GrammarError refused(llvm::StringRef Text) {
  return std::get<GrammarError>(parseDirective(Text));
}

TEST(Grammar, PrintsWhatItReads) {
  for (const char *Text :
       {"cut", "cut boundary(light) values(none)", "cut values(integers)",
        "begin name(hot) values(i, j) maxregs(N + 8) park(auto)",
        "begin boundary(call) park(x, y) arch(sm_80, sm_90)", "end name(hot)",
        "kernel threads(128) blocks(4) spill(shared)", "place(local) only(a)",
        "unroll(N / 2) when(N > 2)", "unroll(full)",
        "inline(never) arch(sm_90)", "launch threads(64)",
        "begin specialize(this->n = f(1, 2))",
        "kernel specialize(p.steps = 80, upwind = true) grid_constant(p)"})
    EXPECT_EQ(printDirective(parsed(Text)), Text);
}

TEST(Grammar, ReadsEveryClauseOfARegion) {
  Directive D = parsed("begin name(flux), boundary( light ) maxregs(f(2, 3)) "
                       "park(a, b) arch(sm_90a, sm_80) values(integers)");
  EXPECT_EQ(D.Name, "flux");
  EXPECT_EQ(D.Edge, Boundary::Light);
  EXPECT_EQ(D.Numbers[Quantity::MaxRegs].Text, "f(2, 3)");
  EXPECT_EQ(D.Parked.back().Text, "b");
  EXPECT_EQ(D.Holds, Directive::IntegerValues);
  EXPECT_THAT(D.Targets, ElementsAre(80, 90));
  EXPECT_FALSE(D.appliesTo(86));
}

TEST(Grammar, SuggestsWhatWasMeant) {
  EXPECT_EQ(refused("kernel thread(1)").Suggestion, "threads");
  EXPECT_EQ(refused("place(register)").Suggestion, "registers");
  EXPECT_EQ(refused("cut arch(90)").Suggestion, "sm_90");
  EXPECT_EQ(refused("cut zebra(1)").Suggestion, "");
  EXPECT_EQ(refused("cut boundary(ligth)").At.Offset, 13u);
}

TEST(Grammar, NamesEachFault) {
  const std::pair<const char *, const char *> Faults[] = {
      {"", "expected a regopt directive"},
      {"begin threads(1)", "is a clause of 'kernel'"},
      {"begin name(a) name(b)", "given twice"},
      {"begin maxregs", "expected '('"},
      {"begin maxregs((1)", "expected ')'"},
      {"begin maxregs( )", "needs an argument"},
      {"begin name(a b)", "letters, digits"},
      {"begin park(auto, a)", "stands alone"},
      {"begin park(a, a)", "named twice"},
      {"begin park(a[0])", "name of a variable"},
      {"begin arch(sm_91)", "unknown target"},
      {"begin boundary(call) values(none)", "a call passes all"},
      {"kernel arch(sm_90)", "needs one of"}};
  for (auto [Text, Message] : Faults)
    EXPECT_THAT(refused(Text).Message, HasSubstr(Message)) << Text;
}

struct Pairing : testing::Test {
  auto pair(const std::vector<std::string> &Texts) {
    std::vector<Directive> All;
    std::vector<PlacedDirective> Placed;
    All.reserve(Texts.size());
    for (const std::string &Text : Texts)
      Placed.push_back({&All.emplace_back(parsed(Text)), {"k.cu"}, nullptr});
    return pairRegions(Placed, Diags);
  }
  Diagnostics Diags;
};

TEST_F(Pairing, RegionsForDifferentTargetsMayOverlap) {
  EXPECT_THAT(*pair({"begin arch(sm_80)", "begin arch(sm_90)", "cut",
                     "end arch(sm_80)", "end"}),
              ElementsAre(Pair(0, 3), Pair(1, 4)));
}

TEST_F(Pairing, RefusesNestingPastTheLimit) {
  std::vector<std::string> Texts(MaxRegionDepth, "begin");
  Texts.insert(Texts.end(), MaxRegionDepth, "end");
  EXPECT_TRUE(pair(Texts));
  Texts.insert(Texts.begin(), "begin");
  Texts.emplace_back("end");
  EXPECT_FALSE(pair(Texts));
  EXPECT_THAT(Diags.distinct().front().Message, HasSubstr("more than 64 deep"));
}

} // namespace
