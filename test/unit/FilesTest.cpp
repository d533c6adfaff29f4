#include "Support/Files.h"

#include "Support/Process.h"
#include "Support/Scratch.h"
#include "llvm/Support/FileSystem.h"
#include "gmock/gmock.h"

#include <random>

using namespace llvm;
using namespace regopt;
using testing::HasSubstr;

namespace {

class Files : public testing::Test {
protected:
  std::string make(StringRef Name, StringRef Text) {
    cantFail(writeFile(Scratch->file(Name), Text));
    return Scratch->file(Name);
  }
  std::string read(StringRef Name) {
    return cantFail(readFile(Scratch->file(Name)));
  }
  ProcessResult shell(const std::string &Script) {
    return cantFail(runProcess({{"sh", "-c", Script}, Scratch->path()}));
  }

  std::shared_ptr<ScratchDir> Scratch = cantFail(ScratchDir::create());
};

TEST_F(Files, ReplacingKeepsPermissionsAndSymlinks) {
  make("real", "old");
  ASSERT_TRUE(shell("chmod 751 real && ln -s real link").succeeded());
  cantFail(replaceFiles({{Scratch->file("link"), "new"}}));
  EXPECT_EQ(read("real"), "new");
  EXPECT_EQ(shell("stat -c %a real; readlink link; ls -A").Out,
            "751\nreal\nlink\nreal\n");
}

TEST_F(Files, OneFailureChangesNothing) {
  const std::string First = make("a", "old"), Plain = make("b", "");
  EXPECT_THAT(toString(replaceFiles({{First, "new"}, {Plain + "/c", "new"}})),
              HasSubstr("cannot write"));
  EXPECT_EQ(read("a"), "old");
  EXPECT_EQ(shell("ls -A").Out, "a\nb\n");
}

TEST_F(Files, AFailureAtTheLastStepIsUndone) {
  // Making room for the third turns the second into a folder.
  const std::string First = make("a", "old");
  EXPECT_THAT(toString(replaceFiles({{First, "new"},
                                     {Scratch->file("b"), "new"},
                                     {Scratch->file("b/c"), "new"}})),
              HasSubstr("cannot write"));
  EXPECT_EQ(read("a"), "old");
  EXPECT_EQ(shell("find . -type f").Out, "./a\n");
}

TEST_F(Files, TheSameTextIsNotWrittenAgain) {
  const std::string File = make("a", "same");
  const std::string Before = shell("stat -c %i a").Out;
  cantFail(replaceFiles({{File, "same"}}));
  EXPECT_EQ(shell("stat -c %i a").Out, Before);
}

TEST(Diff, ShowsThreeLinesOfContext) {
  EXPECT_EQ(unifiedDiff("k.cu", "1\n2\n3\n4\n5\n6", "1\n2\n3\n4\nx\n6"),
            "--- a/k.cu\n+++ b/k.cu\n@@ -2,5 +2,5 @@\n 2\n 3\n 4\n-5\n+x\n 6\n"
            "\\ No newline at end of file\n");
  EXPECT_EQ(unifiedDiff("k.cu", "same", "same"), "");
}

TEST_F(Files, RandomDiffsApply) {
  if (findProgram("git").empty())
    GTEST_SKIP() << "needs git";
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same cases each time
  std::mt19937 Random(1);
  auto RandomText = [&] {
    std::string Text;
    for (unsigned Lines = Random() % 30; Lines; --Lines)
      Text += Random() % 4 ? "same\n" : std::to_string(Random() % 3) + "\r\n";
    return Random() % 4 ? Text : Text + "last";
  };
  std::map<std::string, std::string> Wanted;
  std::string Patch;
  for (int I = 0; I < 200; ++I) {
    const std::string Name = "file " + std::to_string(I), Old = RandomText();
    make(Name, Old);
    Patch += unifiedDiff(Name, Old, Wanted[Name] = RandomText());
  }
  make("patch", Patch);
  const ProcessResult Run = shell("git init -q . && git apply patch");
  ASSERT_TRUE(Run.succeeded()) << Run.Err;
  for (const auto &[Name, Text] : Wanted)
    EXPECT_EQ(read(Name), Text) << Name;
}

TEST(Process, GivesStatusAndOutput) {
  const ProcessResult Run =
      cantFail(runProcess({.Argv = {"sh", "-c", "echo $A; pwd >&2; exit 3"},
                           .Directory = "/",
                           .Environment = {{"A", "a b"}}}));
  EXPECT_EQ(Run.Status, 3);
  EXPECT_EQ(Run.Out, "a b\n");
  EXPECT_EQ(Run.Err, "/\n");
  EXPECT_THAT(toString(runProcess({{"/no/such"}}).takeError()),
              HasSubstr("cannot run '/no/such'"));
}

TEST(Process, CanBeCancelled) {
  std::atomic<bool> Cancel = false;
  const ProcessResult Run =
      cantFail(runProcess({.Argv = {"sh", "-c", "echo up >&2; sleep 1000"},
                           .Cancel = &Cancel,
                           .OnErrorLine = [&](StringRef) { Cancel = true; }}));
  EXPECT_TRUE(Run.Stopped);
}

} // namespace
