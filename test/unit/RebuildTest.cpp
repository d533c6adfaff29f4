// The program is a shell script that prints its kernels' times, and make builds
// it from the sources a.cu and b.cu, which are shell scripts too.
#include "Tune/Rebuild.h"

#include "Support/Process.h"
#include "Support/Scratch.h"
#include "llvm/ADT/StringExtras.h"
#include "gmock/gmock.h"

#include <csignal>
#include <sstream>

using namespace llvm;
using namespace regopt;
using namespace regopt::tune;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

namespace {

constexpr const char *Makefile = R"(
app: a.o b.o main.sh
	cat a.o b.o main.sh > app; chmod 750 app
%.o: %.cu
	sh -n $< && cp $< $@
)";

/// A line is a kernel's name, milliseconds, registers, launches and blocks.
constexpr const char *Main = R"(
echo "$1 $a" >> runs
echo kernel_a $a ${regs_a:-64} ${launches:-10} ${blocks:-1}
echo kernel_b $b ${regs_b:-64} 10 1
echo other ${other:-100} 32 10 1
)";

class Clock : public Deadline {
public:
  using Deadline::Deadline;
  double elapsed() const override { return Now; }
  std::atomic<double> Now = 0;
};

class Rebuild : public testing::Test {
protected:
  void SetUp() override {
    for (const auto &[File, Text] : Sources)
      cantFail(writeFile(File, Text));
    cantFail(writeFile(path("Makefile"), Makefile));
    cantFail(writeFile(path("main.sh"), Main));
    cantFail(writeFile(path("k.ptx"),
                       ".version 8.0\n.target sm_80\n.address_size 64\n"
                       ".visible .entry kernel_a() { ret; }\n"
                       ".visible .entry kernel_b() { ret; }\n"));
    shell("make && nvcc -cubin -arch=sm_80 k.ptx -o winner.cubin");
  }

  std::string path(StringRef Name) const { return (Root + "/" + Name).str(); }
  std::string here(const std::string &Script) const {
    return "cd '" + Root + "'; " + Script;
  }
  std::string shell(const std::string &Script) const {
    const ProcessResult End =
        cantFail(runProcess({{"sh", "-c", here(Script)}}));
    EXPECT_EQ(End.Status, 0) << Script << '\n' << End.Out << End.Err;
    return End.Out;
  }

  /// As profile::record, on the clock of the test.
  Expected<profile::Profile> record(const std::string &Command, double Limit) {
    const ProcessResult End = cantFail(runProcess({{"sh", "-c", Command}}));
    if (pendingInterrupt())
      return createStringError("interrupted");
    profile::Profile Run{.Command = Command, .WallSeconds = RunSeconds};
    for (const std::string &Name : Binaries)
      Run.Binaries.push_back(path(Name));
    Run.WasCutShort = Limit > 0 && Limit < RunSeconds;
    const double Share = Run.WasCutShort ? Limit / RunSeconds : 1;
    Run.WallSeconds *= Share;
    Time->Now += Run.WallSeconds;
    if (End.Status)
      Run.Failure = "it failed: " + End.Err;
    std::istringstream Lines(End.Out);
    profile::KernelTime Kernel{.Groups = {{}}};
    for (profile::LaunchGroup &Group = Kernel.Groups[0];
         Lines >> Kernel.Symbol >> Group.Milliseconds >> Kernel.Registers >>
         Group.Launches >> Group.Size.Grid[0];) {
      const uint64_t Made = Group.Launches * Share;
      if (!Made)
        continue;
      Group.Milliseconds *= double(Made) / std::exchange(Group.Launches, Made);
      Run.Kernels.push_back(Kernel);
    }
    return Run;
  }

  Expected<Proof> tryToProve() {
    std::vector<profile::Profile> Inputs;
    for (const std::string &Command : Commands)
      Inputs.push_back(cantFail(record(here(Command), 0)));
    shell("rm -f runs");
    Time->Now = 0;
    Progress Shown(*Time);
    return prove({here(Build), "", Inputs, Parts, Sources,
                  [&](ArrayRef<size_t> Chosen) {
                    FileContents Files;
                    for (size_t Part : Chosen) {
                      const std::string File = path(Part ? "b.cu" : "a.cu");
                      Files[File] = Sources.at(File) + Patches[Part] + "\n";
                    }
                    return Files;
                  },
                  InPlace, *Time, Shown, Tick,
                  [&](const std::string &Command, const std::string &,
                      double Limit) { return record(Command, Limit); }});
  }
  Proof proof() {
    Expected<Proof> Result = tryToProve();
    EXPECT_TRUE(!!Result) << toString(Result.takeError());
    return Result ? *Result : Proof{.Inputs = {{}, {}}};
  }
  std::string error() { return toString(tryToProve().takeError()); }

  /// The sources and the program have these parts, the build has nothing to do,
  /// and nothing is left beside them.
  void expectParts(bool A, bool B) {
    const std::string Text = "a=100\n" + (A ? Patches[0] + "\n" : "") +
                             "b=100\n" + (B ? Patches[1] + "\n" : "");
    EXPECT_EQ(shell("cat a.cu b.cu"), Text);
    EXPECT_EQ(shell("cat app"), Text + Main);
    EXPECT_THAT(shell("make -q && ls -AR"), Not(HasSubstr("regopt")));
  }

  std::shared_ptr<ScratchDir> Scratch = cantFail(ScratchDir::create());
  const std::string Root = realPath(Scratch->path());
  const FileContents Sources = {{path("a.cu"), "a=100\n"},
                                {path("b.cu"), "b=100\n"}};
  std::vector<PatchPart> Parts = {
      {"a", "kernel_a", path("winner.cubin"), "kernel_a"},
      {"b", "kernel_b", path("winner.cubin"), "kernel_b"}};
  std::vector<std::string> Patches = {"a=50 regs_a=16", "b=90 regs_b=16"};
  std::vector<std::string> Commands = {"./app big", "./app small"},
                           Binaries = {"app"};
  std::string Build = "make";
  bool InPlace = true;
  double RunSeconds = 2;
  /// Three turns, and none without the profiler.
  std::unique_ptr<Clock> Time = std::make_unique<Clock>(25);
  std::chrono::nanoseconds Tick{1};
};

TEST_F(Rebuild, MeasuresInTurnsAndKeepsWhatHolds) {
  const Proof Result = proof();
  EXPECT_THAT(Result.WhyDropped, ElementsAre("", ""));
  expectParts(true, true);
  EXPECT_EQ(shell("grep big runs | xargs"),
            "big 50 big 100 big 100 big 50 big 50 big 100\n");
  std::string Text;
  raw_string_ostream OS(Text);
  Result.printText(OS);
  EXPECT_THAT(Text, AllOf(HasSubstr("3 runs of each in turns"),
                          HasSubstr("300.0   0.0%    240.0   0.0%  1.25x"),
                          HasSubstr("under the profiler")));
  const json::Value Json = Result.json();
  const json::Value &Input = Json.getAsObject()->getArray("inputs")->back();
  EXPECT_EQ(Input.getAsObject()->getObject("gpu_ms")->getNumber("speed"), 1.25);
}

TEST_F(Rebuild, WithoutInPlaceTheVeryFilesComeBack) {
  InPlace = false;
  const std::string Files =
      "stat -c '%n %i %h %a' a.cu b.cu; stat -c %a app; cmp app app2";
  const std::string Before =
      shell("chmod 640 b.cu; ln a.cu twin; ln app app2; " + Files);
  EXPECT_EQ(proof().Inputs[0].GpuAfter.Median, 240);
  expectParts(false, false);
  EXPECT_EQ(shell(Files), Before);
}

TEST_F(Rebuild, WithTimeTheWallTimeIsThatWithoutTheProfiler) {
  Time = std::make_unique<Clock>();
  Commands = {"./app big"};
  RunSeconds = 0.9;
  const InputProof Input = proof().Inputs[0];
  EXPECT_EQ(Input.Turns, 9U);
  EXPECT_FALSE(Input.IsWallProfiled);
  EXPECT_NE(Input.WallAfter.Median, RunSeconds);
  EXPECT_EQ(shell("sort runs | uniq -c | xargs"), "18 big 100 18 big 50\n");
}

TEST_F(Rebuild, LongInputsAreCutShortAndScaled) {
  Time = std::make_unique<Clock>(160);
  RunSeconds = 100;
  const InputProof Input = proof().Inputs[0];
  EXPECT_LE(Time->elapsed(), 160);
  EXPECT_EQ(Input.Turns, 2U);
  EXPECT_EQ(Input.CutSeconds, 20);
  EXPECT_DOUBLE_EQ(Input.GpuAfter.Median, 240);
  EXPECT_EQ(Input.WallAfter.Median, 0);
}

TEST_F(Rebuild, ACutGrowsUntilItReachesTheKernels) {
  RunSeconds = 100;
  const Proof Result = proof();
  EXPECT_EQ(Result.Inputs[0].CutSeconds, 10);
  EXPECT_THAT(Result.WhyDropped, ElementsAre("", ""));
}

TEST_F(Rebuild, APartThatSlowsOneInputGoesAndTheRestIsMeasuredAgain) {
  Patches[1] = "b=10 regs_b=16; [ $1 = big ] || b=101 blocks=1";
  const Proof Result = proof();
  EXPECT_THAT(Result.WhyDropped,
              ElementsAre("", HasSubstr("small' takes 0.3% more GPU time")));
  EXPECT_EQ(Result.Inputs[0].GpuAfter.Median, 250);
  expectParts(true, false);
}

TEST_F(Rebuild, ANegligibleLossDoesNotCount) {
  Patches[1] = "b=10 regs_b=16; [ $1 = big ] || b=100.2";
  EXPECT_THAT(proof().WhyDropped, ElementsAre("", ""));
}

TEST_F(Rebuild, APartWithNoGainGoesUnlessItIsDemanded) {
  Patches = {"regs_a=16", "b=200 regs_b=16"};
  Parts[1].IsDemanded = true;
  EXPECT_THAT(proof().WhyDropped, ElementsAre(HasSubstr("gains nothing"), ""));
  expectParts(false, true);
}

TEST_F(Rebuild, AWorseTotalIsLaidToThePartWithAnotherGrid) {
  Patches[0] += " blocks=2 other=200";
  Time = std::make_unique<Clock>(40);
  EXPECT_THAT(proof().WhyDropped,
              ElementsAre(AllOf(HasSubstr("13.3% more GPU time"),
                                HasSubstr("other sizes")),
                          ""));
  expectParts(false, true);
}

TEST_F(Rebuild, LostLaunchesAreNoGain) {
  Patches[0] += " launches=4";
  EXPECT_THAT(proof().WhyDropped,
              ElementsAre(HasSubstr("4 times with it, and 10 times"), ""));
}

TEST_F(Rebuild, AProgramThatRunsForAFixedTimeIsScaled) {
  Patches[0] = "regs_a=16 launches=20";
  const Proof Result = proof();
  EXPECT_THAT(Result.WhyDropped, ElementsAre("", ""));
  EXPECT_EQ(Result.Inputs[0].GpuAfter.Median, 240);
}

TEST_F(Rebuild, APartThatBreaksTheBuildGoes) {
  Patches[0] = "fi";
  EXPECT_THAT(proof().WhyDropped,
              ElementsAre(AllOf(HasSubstr("make' failed with status 2"),
                                HasSubstr("a.cu: ")),
                          ""));
  expectParts(false, true);
}

TEST_F(Rebuild, APartThatBreaksAnInputGoes) {
  Patches[1] += "; [ $1 = big ] || { echo too small >&2; exit 3; }";
  EXPECT_THAT(proof().WhyDropped, ElementsAre("", HasSubstr("too small")));
  expectParts(true, false);
}

TEST_F(Rebuild, AnInputThatAlwaysFailsIsMeasured) {
  Commands = {"./app big; exit 1"};
  EXPECT_THAT(proof().WhyDropped, ElementsAre("", ""));
}

TEST_F(Rebuild, ABuildThatAlwaysFailsIsAnErrorAndLosesNothing) {
  Build = "rm -f app; echo no compiler; false";
  EXPECT_THAT(error(), AllOf(HasSubstr("even without the patch"),
                             HasSubstr("no compiler")));
  EXPECT_EQ(shell("cat a.cu b.cu; ./app big | head -1"),
            "a=100\nb=100\nkernel_a 100 64 10 1\n");
}

TEST_F(Rebuild, ABuildWithoutRegoptChangesNothing) {
  Patches = {"#pragma regopt", "#pragma regopt"};
  const Proof Result = proof();
  EXPECT_TRUE(Result.LacksTunedCode);
  EXPECT_TRUE(Result.Inputs.empty());
  EXPECT_THAT(Result.WhyDropped,
              testing::Each(HasSubstr("has to go through regopt")));
  expectParts(false, false);
}

TEST_F(Rebuild, ABuildThatDoesNotInstallIsNamed) {
  shell("cp app installed");
  Commands = {"./installed big"};
  Binaries = {"installed"};
  EXPECT_THAT(proof().WhyDropped[0],
              AllOf(HasSubstr("did not change"), HasSubstr("installed'")));
  expectParts(false, false);
}

TEST_F(Rebuild, ALibraryIsSwappedBehindItsSymlink) {
  shell("ln -s app link");
  Commands = {"./link big"};
  Binaries = {"link"};
  EXPECT_TRUE(proof().IsInTurns);
  EXPECT_EQ(shell("readlink link"), "app\n");
  expectParts(true, true);
}

TEST_F(Rebuild, ARunThatCallsTheBuildStillTakesTurns) {
  Commands = {"make -s && ./app big"};
  Build = "true";
  const Proof Result = proof();
  EXPECT_TRUE(Result.IsInTurns);
  EXPECT_EQ(Result.Inputs[0].GpuBefore.Median, 300);
  expectParts(true, true);
}

TEST_F(Rebuild, TheProgramComesBackWhereOnlyARunBuildsIt) {
  Commands = {"make -s && ./app big"};
  Build = "true";
  InPlace = false;
  const std::string Original = shell("cat app");
  EXPECT_THAT(proof().WhyDropped, ElementsAre("", ""));
  EXPECT_EQ(shell("cat app; ! make -q"), Original);
}

TEST_F(Rebuild, WhatCannotBeSwappedRunsOneAfterTheOther) {
  struct Case {
    std::string Command, Build;
    std::vector<std::string> Binaries;
  };
  shell("cp app v0; ln -s v0 current");
  for (const Case &Each :
       {Case{"make -sB && ./app big", "make", {"app"}},
        // No binary holds the kernels.
        Case{"./app big", "make", {}},
        // Nothing can be written beside the program.
        Case{"./app big", "make; mkdir -p app.regopt-original/full", {"app"}},
        Case{"./current big",
             "make; cp app v$$; ln -sf v$$ current",
             {"current"}}}) {
    SCOPED_TRACE(Each.Command + ", " + Each.Build);
    InPlace = false;
    std::tie(Build, Binaries) = std::tie(Each.Build, Each.Binaries);
    Commands = {Each.Command};
    const Proof Result = proof();
    EXPECT_FALSE(Result.IsInTurns);
    ASSERT_THAT(Result.WhyDropped, ElementsAre("", ""));
    EXPECT_EQ(Result.Inputs[0].GpuBefore.Median, 300);
    EXPECT_EQ(Result.Inputs[0].GpuAfter.Median, 240);
    shell("rm -rf app.regopt-original/");
    expectParts(false, false);
  }
}

TEST_F(Rebuild, ABuildThatSeesWholeSecondsRebuilds) {
  Tick = std::chrono::seconds(1);
  Build = "[ $(stat -c %Y a.cu) -gt $(stat -c %Y app) ] && make";
  EXPECT_THAT(proof().WhyDropped, ElementsAre("", ""));
}

TEST_F(Rebuild, AnEditOfTheUsersStays) {
  Build = "make; echo '# mine' >> a.cu";
  EXPECT_THAT(error(), AllOf(HasSubstr("a.cu' was edited"),
                             HasSubstr("a.cu.regopt-original")));
  EXPECT_EQ(shell("cat a.cu a.cu.regopt-original b.cu; ./app big | head -1"),
            "a=100\n" + Patches[0] +
                "\n# mine\na=100\nb=100\nkernel_a 100 64 10 1\n");
  EXPECT_THAT(error(), HasSubstr("was killed"));
}

TEST_F(Rebuild, AnEditDuringTheSearchStays) {
  shell("echo '# mine' >> b.cu");
  EXPECT_THAT(error(), HasSubstr("b.cu' was edited"));
  EXPECT_EQ(shell("cat a.cu b.cu; ls *.cu*"),
            "a=100\nb=100\n# mine\na.cu\nb.cu\nwinner.cubin\n");
}

TEST_F(Rebuild, ASignalAtAnyStepBringsAllBack) {
  std::signal(SIGHUP, SIG_DFL);
  installInterruptHandlers();
  const std::string Original = shell("cat a.cu b.cu app");
  for (int Step = 1; Step <= 4; ++Step) {
    SCOPED_TRACE(Step);
    // The build, the rebuilt program, and the original twice.
    const std::string Signal =
        "; echo >> steps; [ $(wc -l < steps) != " + itostr(Step + 1) +
        " ] || { kill -" + (Step % 2 ? "TERM" : "HUP") + " $PPID; sleep 9; }";
    Build = "make" + Signal;
    Commands = {"./app big" + Signal};
    shell(": > steps");
    EXPECT_EQ(error(), "interrupted");
    clearInterrupt();
    EXPECT_EQ(shell("cat a.cu b.cu app"), Original);
    shell("! make -q && make");
    expectParts(false, false);
  }
}

} // namespace
