// Candidates compiled in an excerpt of their file, against the whole file.
#include "Frontend/Excerpt.h"

#include "Search/CandidateCompiler.h"
#include "Search/RelatedFiles.h"
#include "Support/Files.h"
#include "gmock/gmock.h"

using namespace llvm;
using namespace regopt;
using namespace regopt::search;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

namespace {

const RewriteOptions Rewriting{.ResourceDir = REGOPT_RESOURCE_DIR};

/// Enough kernels to make an excerpt worth its while. Their strings come before
/// any other in the table of addresses.
constexpr const char *Crowd = R"(
  template <int N> __global__ void filler() { printf(N % 2 ? "odd" : "even"); }
  template <int... N> void fill() { (filler<N><<<1, 1>>>(), ...); }
  template void fill<0, 1, 2, 3, 4, 5, 6, 7>();
)";

constexpr const char *Bins = "int bins[8] = {}; ++bins[p[0]]; *p = bins[p[1]];";

class ExcerptTest : public testing::Test {
protected:
  void write(const std::string &Name, const std::string &Text) {
    cantFail(replaceFiles({{Folder->file(Name), Text}}));
  }
  Job job(Words Flags = {"-arch=sm_90"}) {
    append_values(Flags, "-std=c++17", "-extended-lambda");
    return cantFail(
        planJobs(cantFail(NvccCommand::parse(Flags)), Folder->file("a.cu")))[0];
  }
  /// Starts on the kernel of a.cu whose name holds Part.
  void start(StringRef Part, const Job &Build) {
    const ParsedFile File = parseFile(Build, 90, Rewriting);
    const auto Found = find_if(File.Parsed.Kernels, [&](const auto &Each) {
      return StringRef(Each.Name).contains(Part);
    });
    Kernel =
        cantFail(Subject::describe(File, Found - File.Parsed.Kernels.begin(),
                                   {{}, {}, Rewriting}, {128, 0}, {}));
    Kernel.Linkable = {Build};
    Candidates.emplace(Kernel, Rewriting, true, 2);
    Original = cantFail(Candidates->start());
  }
  Candidate placeBins() const {
    for (const FunctionOutline &Function : Kernel.Functions)
      for (const OutlineVariable &Each : Function.Variables)
        if (Each.Name == "bins")
          return Candidate().with(Pragma::place(Each, Placement::Registers));
    return {};
  }
  /// As the search leaves it.
  Trial judged(const Candidate &Plan) {
    Trial Built = Candidates->compile(Plan, 600);
    EXPECT_EQ(Built.Status, Outcome::Built) << Built.Reason;
    Built.Status = Outcome::Ok;
    return Built;
  }
  static std::string cubinOf(const Trial &Built) {
    return cantFail(readFile(Built.Code.File));
  }
  void expectSameInWholeFile(const Candidate &Plan) {
    ASSERT_TRUE(Candidates->usesExcerpt());
    Trial Winner = judged(Plan);
    EXPECT_NE(Winner.Code.CodeHash, Original.Code.CodeHash);
    EXPECT_LT(Winner.Code.StackBytes, Original.Code.StackBytes);
    EXPECT_THAT(cubinOf(Winner), Not(HasSubstr("filler")));
    Candidates->checkOtherFiles(Winner);
    EXPECT_EQ(Winner.Status, Outcome::Ok) << Winner.Reason;
    EXPECT_THAT(cubinOf(Winner), HasSubstr("filler"));
    EXPECT_TRUE(Candidates->usesExcerpt());
  }

  std::shared_ptr<ScratchDir> Folder = cantFail(ScratchDir::create());
  Subject Kernel;
  std::optional<CandidateCompiler> Candidates;
  Trial Original;
};

TEST_F(ExcerptTest, ItHoldsWhatTheKernelNames) {
  write("lib.h", R"(#pragma once
    #include <cfloat>
    #include <vector>
    #define BEGIN namespace lib {
    #define SCALE(x) (FACTOR * (x))
    #define FACTOR 2
    #define UNUSED_MACRO 1
    BEGIN
    enum { Steps = 4 };
    template <class T> struct Traits { static constexpr int Size = 1; };
    struct Stranger {};
    template <> struct Traits<Stranger> { static constexpr int Size = 9; };
    template <> struct Traits<float> { static constexpr int Size = 2; };
    struct Pair {
      float A, B;
      Pair(int N) : A{1}, B{2} { std::vector<int> OnlyOnHost(N); }
    #ifdef __CUDA_ARCH__
      __device__ Pair() : A(0) {}
    #else
      int HostOnlyField;
    #endif
      __device__ float first() const;
      __device__ float second() const { return NeverCalled; }
      static constexpr float NeverCalled = 3;
    };
    inline __device__ float Pair::first() const { return SCALE(A); }
    inline __device__ Pair operator-(Pair P) { return P; }
    }
    #undef FACTOR
    namespace other { struct Pair { int Namesake; }; })");
  write("a.cu", R"(#include "lib.h"
    __constant__ int UnusedConstant;
    __device__ int UnusedVariable;
    __global__ void bystander() {}
    template <class T> static __global__ void k(T *P) {
    #pragma unroll lib::Steps
      for (int I = 0; I < lib::Traits<T>::Size; ++I)
        P[I] = (-lib::Pair()).first() + FLT_MAX;
    }
    void run() { k<float><<<1, 1>>>(0); k<int><<<1, 1>>>(0); })");
  Job Build = job();
  const std::string Text =
      cantFail(makeExcerpt(takeInventory(Build.Source, Build.Source.Devices[0],
                                         Rewriting),
                           {"_ZL1kIfEvPT_"}, {}))
          .Text;
  for (const char *Needed : {"UnusedConstant", "Size = 2", "Steps = 4"})
    EXPECT_THAT(Text, HasSubstr(Needed));
  for (const char *Spare :
       {"<vector>", "UNUSED_MACRO", "Stranger", "OnlyOnHost", "Namesake",
        "return NeverCalled", "UnusedVariable", "bystander", "run()"})
    EXPECT_THAT(Text, Not(HasSubstr(Spare)));

  write("a.cu", Text);
  Expected<regopt::Build> Made = Build::compile(Build, Build.Targets[0], {});
  ASSERT_TRUE(bool(Made)) << Text;
  ASSERT_EQ(Made->kernels().size(), 1U);
  EXPECT_EQ(Made->kernels()[0]->Mangled, "_Z1kIfEvPT_");
}

TEST_F(ExcerptTest, ANamespaceAliasLeadsToItsHeader) {
  write("a.cu", R"(#include <cooperative_groups.h>
    namespace cg = cooperative_groups;
    __global__ void k() { cg::this_thread_block().sync(); })");
  const Unit Source = job().Source;
  EXPECT_THAT(
      cantFail(makeExcerpt(takeInventory(Source, Source.Devices[0], Rewriting),
                           {"_Z1kv"}, {}))
          .Text,
      HasSubstr("#include <cooperative_groups.h>"));
}

TEST_F(ExcerptTest, AnInstantiationGetsTheCodeOfTheWholeFile) {
  write("a.cu", std::string("#include <cstdio>\n") + Crowd + R"(
    __constant__ int Table[4];
    __device__ int Count;
    template <int N> __global__ void k(int *p) {)" +
                    Bins + R"(
      if (Table[p[2]] == N + Count) printf("rare");
    }
    void run() { k<1><<<1, 128>>>(0); k<2><<<1, 128>>>(0); })");
  start("k<2>", job());
  const Candidate Plan = placeBins().with(Budget{.Blocks = 4});
  expectSameInWholeFile(Plan);

  const Trial Winner = judged(Plan);
  EXPECT_THAT(cubinOf(Winner), AllOf(HasSubstr("Table"), HasSubstr("Count")));
  const FileContents &Sources = Candidates->sources();
  auto Together = [&](const FileContents &Patched) {
    return toString(Candidates->checkTogether(Sources, Patched, Winner, 0));
  };
  FileContents Patched =
      applyCandidate(Plan, Candidates->style(), Sources).Files;
  EXPECT_EQ(Together(Patched), "");
  EXPECT_THAT(Together({}), HasSubstr("gets other machine code"));
  Patched.begin()->second += "\n__global__ void late() { int idle; }";
  EXPECT_THAT(Together(Patched), HasSubstr("\"idle\" was declared but never"));
}

TEST_F(ExcerptTest, ALambdaKeepsTheCodeThatLaunchesIt) {
  write("a.cu", std::string("#include <cstdio>\n") + Crowd + R"(
    constexpr int Block = 128;
    template <class F> __global__ void each(F f) { f(); }
    template <class F> void launch(F f) { each<<<1, Block>>>(f); }
    template <class T> struct Solver {
      void step(T *p) { launch([=] __device__() {
        )" + Bins + R"(
      }); }
    };
    void run() { Solver<int>().step(0); })");
  start("each", job());
  expectSameInWholeFile(placeBins());
}

TEST_F(ExcerptTest, OneThatGivesOtherCodeIsNotUsed) {
  // The excerpt lacks the pragma, and so pads the struct.
  write("a.cu", std::string("#include <cstdio>\n") + Crowd + R"(
    #pragma pack(4)
    struct Item { int Tag; double Value; };
    __global__ void k(Item *p) { p[threadIdx.x].Value = 1; })");
  start("k", job());
  EXPECT_FALSE(Candidates->usesExcerpt());
  EXPECT_THAT(cubinOf(judged(Candidate().with(Budget{.Blocks = 4}))),
              HasSubstr("filler"));
}

TEST_F(ExcerptTest, AWinnerWithOtherCodeInTheWholeFileIsJudgedAgain) {
  // A directive's new line moves this one in the whole file alone.
  write("a.cu", std::string("#include <cstdio>\n") + Crowd +
                    "__device__ void count(int *p) {\n" + Bins + R"(
    }
    __global__ void k(int *p) { count(p); if (__LINE__ % 2) p[2] *= p[3]; })");
  start("k", job());
  ASSERT_TRUE(Candidates->usesExcerpt());
  Trial Winner = judged(placeBins());
  const uint64_t InExcerpt = Winner.Code.CodeHash;
  Candidates->checkOtherFiles(Winner);
  EXPECT_EQ(Winner.Status, Outcome::Built);
  EXPECT_NE(Winner.Code.CodeHash, InExcerpt);
  EXPECT_FALSE(Candidates->usesExcerpt());
  EXPECT_EQ(judged(placeBins()).Code.CodeHash, Winner.Code.CodeHash);
}

TEST_F(ExcerptTest, PtxasAloneGivesAnotherCapItsCode) {
  const std::string Source = R"(
    static __global__ void k(volatile float *p) {
      float Held[60];
      for (float &Each : Held) Each = *p;
      for (float Each : Held) *p = Each;
    }
    void run() { k<<<1, 128>>>(nullptr); })";
  for (const std::string Others : {"", Crowd}) {
    write("a.cu", "#include <cstdio>\n" + Others + Source);
    start("k", job());
    auto Capped = [&](unsigned Blocks) {
      return judged(Candidate().with(Budget{.Blocks = Blocks}));
    };
    const Trial Loose = Capped(2), Tight = Capped(16);
    Candidates->endRound();
    Trial Between = Capped(12);
    EXPECT_TRUE(Between.Code.HasBorrowedPtx);
    EXPECT_EQ(Between.Code.Registers, 40U);
    EXPECT_GT(Loose.Code.Registers, 60U);
    EXPECT_EQ(Tight.Code.Registers, 32U);
    Candidates->checkOtherFiles(Between);
    EXPECT_EQ(Between.Status, Outcome::Ok) << Between.Reason;
  }
}

TEST_F(ExcerptTest, ItRefusesWhatTheOtherInstantiationsForbid) {
  write("a.cu", std::string("#include <cstdio>\n") + Crowd + R"(
    template <int N> __global__ void winds(float *__restrict__ p, int n) {
      float *q = n ? p : p + N;
      *q += *p;
    }
    void run(float *p) { winds<1><<<1, 1>>>(p, 1); winds<2><<<1, 1>>>(p, 1); })");
  start("winds", job());
  ASSERT_TRUE(Candidates->usesExcerpt());
  const Pragma Cut{.Where = Kernel.Functions.front().Gaps.at(1).Where};
  const Trial Built = Candidates->compile(Candidate().with(Cut), 600);
  EXPECT_THAT(Built.Reason, HasSubstr("'__restrict__' would have to go"));
}

TEST_F(ExcerptTest, ACandidateWithLaunchBoundsKeepsTheCapOfTheFlags) {
  write("a.cu", std::string("__global__ void k(int *p) {\n") + Bins + "}");
  start("k", job({"-arch=sm_90", "-maxrregcount=32"}));
  const Pragma Shared =
      Pragma::place(Kernel.Functions[0].Variables.back(), Placement::Shared);
  EXPECT_EQ(judged(Candidate().with(Shared)).Plan.describe(),
            "maxregs(32), bins in shared");
}

TEST_F(ExcerptTest, AFinalistThatWarnsOnAnotherTargetIsDropped) {
  write("a.cu", R"(
    __global__ void __launch_bounds__(128, 1) k(int *p) { int idle; *p = 1; })");
  start("k", job({"-gencode=arch=compute_75,code=sm_75",
                  "-gencode=arch=compute_90,code=sm_90"}));
  // An SM of sm_75 holds 8 such blocks, and one of sm_90 16.
  for (const unsigned Blocks : {8, 12}) {
    Trial Finalist = judged(Candidate().with(Budget{.Blocks = Blocks}));
    Candidates->checkOtherFiles(Finalist);
    EXPECT_EQ(Finalist.Status, Blocks == 8 ? Outcome::Ok : Outcome::Failed);
    EXPECT_EQ(
        StringRef(Finalist.Reason)
            .starts_with("for sm_75: the build would print a new warning"),
        Blocks == 12)
        << Finalist.Reason;
  }
}

} // namespace
