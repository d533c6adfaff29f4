#include "Toolchain/NvccCommand.h"

#include "Support/Scratch.h"
#include "Support/Shell.h"
#include "Toolchain/Job.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "gmock/gmock.h"

using namespace llvm;
using namespace regopt;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

namespace {

NvccCommand parse(StringRef Line, StringRef Directory = "/project") {
  return cantFail(NvccCommand::parse(splitShellCommand(Line), Directory));
}

Job plan(StringRef Flags) {
  return cantFail(planJobs(parse(Flags, ""), {"k.cu"})).front();
}

Words realTargets(const Job &J) {
  Words Names;
  for (const CodeTarget &T : J.Targets)
    Names.push_back(T.Real);
  return Names;
}

ProcessResult askNvcc(const std::string &Flag) {
  return cantFail(runProcess({parse(Flag).Line}));
}

TEST(NvccFlags, EveryFormInTheHelpLeavesTheInputAnInput) {
  const Regex Heading("^(--[^ ]+) +(.*[^ ])? *\\((-[^ ]+)\\) *$");
  const std::string Help = askNvcc("--help").Out;
  unsigned Checked = 0;
  for (StringRef Line : split(Help, '\n')) {
    SmallVector<StringRef> Parts;
    if (!Heading.match(Line, &Parts))
      continue;
    ++Checked;
    // The help leaves out the value of some flags, such as -MF.
    const bool TakesValue =
        !Parts[2].empty() ||
        StringRef(askNvcc(Parts[1].str()).Err).contains("argument expected");
    for (const std::string &Name : {Parts[1].str(), Parts[3].str()})
      for (const std::string &Form :
           TakesValue ? Words{Name + " v.cu", Name + "=v.cu"} : Words{Name})
        EXPECT_THAT(parse(Form + " k.cu").inputs(), ElementsAre("k.cu"))
            << Form;
    if (TakesValue) {
      EXPECT_EQ(matchFlag(Parts[1]).Spec, matchFlag(Parts[3]).Spec)
          << Line.str();
    }
  }
  EXPECT_GT(Checked, 100U);
}

TEST(NvccCommand, SplitsOffLaunchersAndNvcc) {
  const std::string Nvcc = parse("").Nvcc;
  const NvccCommand Cached = parse("ccache '" + Nvcc + "' -c k.cu");
  EXPECT_THAT(Cached.Line, ElementsAre("ccache", Nvcc, "-c", "k.cu"));
  EXPECT_EQ(Cached.Nvcc, Nvcc);
  EXPECT_THAT(Cached.Args, ElementsAre("-c", "k.cu"));
  EXPECT_THAT(parse("nvcc.cu -o nvcc").Args,
              ElementsAre("nvcc.cu", "-o", "nvcc"));
}

TEST(NvccCommand, FindsTheCudaInputs) {
  EXPECT_THAT(parse("a.cu b.cpp c.o -lm -pthread").cudaInputs(),
              ElementsAre("a.cu"));
  EXPECT_THAT(parse("a.cpp -x cu b.c").cudaInputs(),
              ElementsAre("a.cpp", "b.c"));
  EXPECT_FALSE(parse("-x c++ a.cu").compilesCuda());
  EXPECT_FALSE(parse("-dlink a.o b.o").compilesCuda());
  EXPECT_FALSE(parse("-M a.cu").compilesCuda());
  EXPECT_FALSE(parse("--dryrun a.cu").compilesCuda());
}

TEST(NvccCommand, KnowsItsOutputs) {
  EXPECT_THAT(parse("-c src/a.cu b.cu -odir o").outputs(),
              ElementsAre("/project/o/a.o", "/project/o/b.o"));
  EXPECT_THAT(parse("-cubin a.cu -o x -MD -MF y").outputs(),
              ElementsAre("/project/x", "/project/y"));
  EXPECT_THAT(parse("a.cu").outputs(), ElementsAre("/project/a.out"));
  EXPECT_THAT(parse("-E a.cu").outputs(), IsEmpty());
}

TEST(NvccCommand, ReadsOptionsFilesAndTheEnvironment) {
  const auto Scratch = cantFail(ScratchDir::create());
  cantFail(writeFile(Scratch->file("a"), "-I\"x y\"\r\n-optf b"));
  cantFail(writeFile(Scratch->file("b"), "k.cu -optf=missing"));
  setenv("NVCC_PREPEND_FLAGS", "-DFIRST -o first", 1);
  setenv("NVCC_APPEND_FLAGS", "-DLAST", 1);
  const scope_exit Restore([] {
    unsetenv("NVCC_PREPEND_FLAGS");
    unsetenv("NVCC_APPEND_FLAGS");
  });
  const NvccCommand Command = parse("--options-file a -dc", Scratch->path());
  EXPECT_THAT(Command.inputs(), ElementsAre("k.cu"));
  EXPECT_THAT(
      Command.flags(FlagRole::Setting),
      ElementsAre("-DFIRST", "-Ix y", "-optf=missing", "-DLAST", "-rdc=true"));
}

TEST(NvccCommand, StopsAtAnOptionsFileThatNamesItself) {
  const auto Scratch = cantFail(ScratchDir::create());
  cantFail(writeFile(Scratch->file("loop"), "-optf loop"));
  EXPECT_THAT(parse("-optf loop", Scratch->path()).expanded(),
              ElementsAre("-optf", "loop"));
}

TEST(Job, HasAPassForEachVirtualTarget) {
  const Job J = plan("-gencode arch=compute_80,code=[sm_80,sm_86] "
                     "--generate-code=arch=compute_90,code=compute_90 -t 2");
  ASSERT_EQ(J.Source.Devices.size(), 2U);
  EXPECT_EQ(J.Source.Devices[0].Target, 80U);
  EXPECT_THAT(J.Source.Host.Args, testing::Each(testing::Not(HasSubstr(">"))));
  EXPECT_THAT(J.Source.Devices[1].Args, Contains("-D__CUDA_ARCH__=900"));
  ASSERT_THAT(realTargets(J), ElementsAre("sm_80", "sm_86", "sm_90"));
  EXPECT_EQ(J.Targets[1].PassTarget, 80U);
  EXPECT_FALSE(J.Targets[2].IsAssembled);
  EXPECT_EQ(J.onEachTarget({KernelSummary{.Target = 80}}).back().Target, 86U);
}

TEST(Job, ExpandsTheNamedSetsOfTargets) {
  const std::string Listed = askNvcc("--list-gpu-code").Out;
  const Words All = realTargets(plan("-arch=all"));
  EXPECT_THAT(All, testing::IsSupersetOf(splitShellCommand(Listed)));
  EXPECT_LT(realTargets(plan("-arch all-major")).size(), All.size());
  EXPECT_THAT(realTargets(plan("-arch=native")), testing::Not(IsEmpty()));
}

TEST(Job, HasWhatThePreprocessorGets) {
  const Job J = plan("-DA,B=2 '-DS=\"x y\"' -Xcompiler -DC,-fPIC -I a,b "
                     "-include p.h -dc -G -Xptxas -maxrregcount=40 -std c++17");
  EXPECT_THAT(J.Source.Host.Args,
              testing::IsSupersetOf({"A", "B=2", "S=\"x y\"", "-DC", "-Ia",
                                     "-Ib", "p.h", "-std=c++17"}));
  EXPECT_TRUE(J.Source.Codegen.Relocatable);
  EXPECT_TRUE(J.Source.Codegen.DeviceDebug);
  EXPECT_EQ(J.Source.Codegen.MaxRegCount, 40U);
  EXPECT_GE(J.Source.Codegen.ToolkitVersion, 1200U);
}

TEST(Job, PassesOnNvccsComplaint) {
  auto Jobs = planJobs(parse("-arch=sm_7", ""), {"k.cu"});
  EXPECT_THAT(toString(Jobs.takeError()), HasSubstr("sm_7"));
}

TEST(Job, RefusesADryRunThatItCannotRead) {
  Job J;
  EXPECT_THAT(toString(readDryRun("#$ something new\n", J)),
              HasSubstr("cannot tell"));
}

TEST(Shell, SplitsAsEachReaderDoes) {
  EXPECT_THAT(splitShellCommand(R"("/a b"/gcc -D "S=\"x\n\"" '$x' "" a\ b)"),
              ElementsAre("/a b/gcc", "-D", R"(S="x\n")", "$x", "", "a b"));
  EXPECT_THAT(splitShellCommand("-DA='a b' \"c d\"", Quoting::DoubleQuotes),
              ElementsAre("-DA='a", "b'", "c d"));
  EXPECT_THAT(splitShellCommand("$PATH \"${PATH}\""),
              ElementsAre("$PATH", "${PATH}"));
  EXPECT_THAT(splitShellCommand("\"$PATH\"", Quoting::ShellWithVariables),
              ElementsAre(getenv("PATH")));
  EXPECT_THAT(prerequisitesOf("unit: a\\ b.h \\\n c$$.h d\\#.h\n"),
              ElementsAre("a b.h", "c$.h", "d#.h"));
}

} // namespace
