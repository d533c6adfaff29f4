// What other files do to the launches that a patch must keep working.
#include "Search/RelatedFiles.h"

#include "Search/CandidateCompiler.h"
#include "Support/Files.h"
#include "gmock/gmock.h"

using namespace llvm;
using namespace regopt;
using namespace regopt::search;
using testing::HasSubstr;

namespace {

const RewriteOptions Rewriting{.ResourceDir = REGOPT_RESOURCE_DIR};

class RelatedFilesTest : public testing::Test {
protected:
  void write(const std::string &Name, const std::string &Text) {
    cantFail(replaceFiles({{Folder->file(Name), Text}}));
  }
  /// The first kernel of a.cu.
  Subject subject(LaunchSize Stated = {}, ArrayRef<Geometry> Seen = {},
                  const std::string &Flag = "-O3") {
    const Job Build = cantFail(
        planJobs(cantFail(NvccCommand::parse(Words{"-arch=sm_90", Flag})),
                 Folder->file("a.cu")))[0];
    Subject Result =
        cantFail(Subject::describe(parseFile(Build, 90, Rewriting), 0,
                                   {Database, {}, Rewriting}, Stated, Seen));
    Result.Linkable = {Build};
    return Result;
  }
  void addEntry(const std::string &Name, const std::string &Flag) {
    Database.push_back(
        {Folder->path(), Name, {"nvcc", "-arch=sm_90", Flag, "-c", Name}});
  }
  void writeCallers() {
    write("mode.cuh", R"(
      inline __device__ int mode(int *p) {
        int bins[16] = {};
        ++bins[p[0]];
        return bins[p[1]];
      })");
    write("a.cu", R"(#include "mode.cuh"
      __global__ void __launch_bounds__(128) k(int *p) { *p = mode(p); })");
    write("b.cu", R"(#include "mode.cuh"
      extern __shared__ int tile[];
      static __global__ void __launch_bounds__(128) other(int *p) {
        tile[*p] = mode(p);
      }
      void run(int *p) { other<<<1, 128, 48 * 1024>>>(p); })");
  }

  std::shared_ptr<ScratchDir> Folder = cantFail(ScratchDir::create());
  std::vector<DatabaseEntry> Database;
};

TEST_F(RelatedFilesTest, AFileThatDeclaresTheKernelByHandMayLaunchIt) {
  write("a.cu", "__global__ void k() {} void run() { k<<<1, 64>>>(); }");
  write("copy/a.cu", "__global__ void k() {} void run() { k<<<1, 96>>>(); }");
  write("loop.cpp", "int f(int n) { int k = 0; while (k < n) ++k; } // k();");
  EXPECT_EQ(subject().MostThreads, 64U);
  EXPECT_EQ(subject({}, Geometry{.Block = {256, 1, 1}}).MostThreads,
            std::nullopt);

  write("host/b.cpp",
        "void k(); void f() { cudaLaunchKernel((void *)k, 1, 512, 0); }");
  EXPECT_EQ(subject().MostThreads, std::nullopt);
  EXPECT_EQ(subject({512}).MostThreads, 512U);
}

TEST_F(RelatedFilesTest, AHeadersKernelHasTheLaunchesOfAllItsIncluders) {
  write("k.cuh", "template <int N> __global__ void k() {}");
  write("all.cuh", "#include \"k.cuh\"");
  write("a.cu", "#include \"k.cuh\"\nvoid a() { k<1><<<1, 64>>>(); }");
  write("b.cu", "#include \"all.cuh\"\nvoid b() { k<1><<<1, 256>>>(); }");
  write("c.cu", "#include \"k.cuh\"\nvoid c() { k<2><<<1, 512>>>(); }");
  const Subject Kernel = subject();
  EXPECT_EQ(Kernel.Functions[0].When, "N == 1");
  EXPECT_EQ(Kernel.MostThreads, 256U);
}

TEST_F(RelatedFilesTest, EachBuildOfTheSourceCounts) {
  write("a.cu", "__global__ void k() {} void run() { k<<<1, BLOCK>>>(); }");
  addEntry("a.cu", "-DBLOCK=64");
  addEntry("a.cu", "-DBLOCK=512");
  EXPECT_EQ(subject({}, {}, "-DBLOCK=64").MostThreads, 512U);
}

TEST_F(RelatedFilesTest, ACallerInAnotherFileKeepsItsSharedMemory) {
  writeCallers();
  const Subject Kernel = subject();
  CandidateCompiler Candidates(Kernel, Rewriting, false, 1);
  cantFail(Candidates.start());
  auto Place = [&](Placement Home) {
    const OutlineVariable &Bins = Kernel.Functions.at(1).Variables.back();
    Trial Built =
        Candidates.compile(Candidate().with(Pragma::place(Bins, Home)), 600);
    EXPECT_EQ(Built.Status, Outcome::Built) << Built.Reason;
    Candidates.checkOtherFiles(Built);
    return Built;
  };
  const Trial Shared = Place(Placement::Shared);
  EXPECT_EQ(Shared.Status, Outcome::Unsafe);
  EXPECT_THAT(Shared.Reason, HasSubstr("no room for 49152"));

  const Trial Registers = Place(Placement::Registers);
  EXPECT_EQ(Registers.Status, Outcome::Built);
  ASSERT_EQ(Registers.Others.size(), 1U);
  EXPECT_EQ(Registers.Others[0].Name, "other");
  EXPECT_EQ(Registers.Others[0].Before.StackBytes, 64U);
  EXPECT_EQ(Registers.Others[0].After.StackBytes, 0U);
}

TEST_F(RelatedFilesTest, ACandidateThatChangesASiblingIsLeftOut) {
  write("a.cu", R"(
    template <int N> __global__ void k(int *p) {
      int bins[N] = {};
      ++bins[p[0]];
      *p = bins[p[1]];
    }
    template __global__ void k<8>(int *);
    template __global__ void k<12>(int *);)");
  Subject Kernel = subject();
  CandidateCompiler Candidates(Kernel, Rewriting, false, 1);
  cantFail(Candidates.start());
  const Candidate Plan = Candidate().with(Pragma::place(
      Kernel.Functions[0].Variables.back(), Placement::Registers));
  EXPECT_EQ(Candidates.compile(Plan, 600).Status, Outcome::Built);
  Kernel.Functions[0].When = "";
  EXPECT_EQ(Candidates.compile(Plan, 600).Status, Outcome::ChangesSibling);
}

TEST_F(RelatedFilesTest, AFunctionWhoseCallersCannotBeCheckedIsLeftAlone) {
  writeCallers();
  EXPECT_THAT(subject({}, {}, "-rdc=true").LeftAlone["mode"],
              HasSubstr("-rdc"));
  write("b.cu", "#include \"mode.cuh\"\n#include \"missing.h\"");
  Subject Kernel = subject();
  EXPECT_EQ(Kernel.Functions.size(), 1U);
  EXPECT_THAT(Kernel.LeftAlone["mode"], HasSubstr("b.cu"));
}

TEST_F(RelatedFilesTest, TheReadersOfAVeryCommonHeaderAreNotParsed) {
  writeCallers();
  for (int I = 0; I < 64; ++I)
    write("more" + std::to_string(I) + ".cu", "#include \"mode.cuh\"");
  const Subject Kernel = subject();
  EXPECT_EQ(Kernel.Related->files().size(), 1U);
  EXPECT_TRUE(Kernel.LeftAlone.contains("mode"));
}

} // namespace
