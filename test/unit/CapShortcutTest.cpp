// When a candidate may take the PTX of one with another cap.
#include "Search/CapShortcut.h"

#include "gtest/gtest.h"

using namespace regopt::search;

namespace {

std::string ptx(const std::string &Cap, const std::string &Body = "ret;") {
  return ".entry other()\n.minnctapersm 2\n{\n}\n.entry k()\n" + Cap + "\n{\n" +
         Body + "\n}\n";
}

Candidate blocks(unsigned Count) {
  return Candidate().with(Budget{.Blocks = Count});
}

class CapShortcutTest : public testing::Test {
protected:
  void SetUp() override {
    Shortcut.learn(blocks(2), "k", ptx(".minnctapersm 2"));
    Shortcut.learn(blocks(10), "k", ptx(".minnctapersm 10"));
  }

  CapShortcut Shortcut;
};

TEST_F(CapShortcutTest, ItGoesNoTighterThanACapThatChangedNothing) {
  EXPECT_EQ(Shortcut.ptxFor(blocks(4)), "");
  Shortcut.endRound();
  EXPECT_EQ(Shortcut.ptxFor(blocks(4)), ptx(".minnctapersm 4"));
  EXPECT_EQ(Shortcut.ptxFor(blocks(12)), "");
  EXPECT_EQ(Shortcut.ptxFor(Candidate()), "");
  EXPECT_EQ(Shortcut.ptxFor(Candidate().with(Budget{.MaxRegs = 128})), "");
}

TEST_F(CapShortcutTest, OtherDirectivesNeedOneCompileOfTheirOwn) {
  Shortcut.endRound();
  EXPECT_EQ(Shortcut.ptxFor(blocks(4).with(Pragma())), "");
  Shortcut.learn(blocks(3).with(Pragma()), "k", ptx(".minnctapersm 3", "cut;"));
  Shortcut.endRound();
  EXPECT_EQ(Shortcut.ptxFor(blocks(4).with(Pragma())),
            ptx(".minnctapersm 4", "cut;"));
}

TEST_F(CapShortcutTest, OneCapThatChangesTheCodeEndsIt) {
  Shortcut.learn(blocks(16), "k", ptx(".minnctapersm 16", "again;"));
  Shortcut.endRound();
  EXPECT_EQ(Shortcut.ptxFor(blocks(4)), "");
}

TEST_F(CapShortcutTest, AWrongGuessEndsIt) {
  Shortcut.endRound();
  Shortcut.distrust();
  EXPECT_EQ(Shortcut.ptxFor(blocks(4)), "");
}

} // namespace
