// What the source proves about launches.
#include "Rewrite/Rewriter.h"
#include "Support/Scratch.h"
#include "Toolchain/Job.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "gmock/gmock.h"

using namespace llvm;
using namespace regopt;

namespace {

const std::string File = REGOPT_TEST_DIR "/tune/Inputs/launches.cu";
using Figures = std::map<std::string, std::string>;

Figures figuresOf(const RewriteResult &Parsed) {
  auto Shown = [](std::optional<unsigned> N) { return N ? utostr(*N) : "?"; };
  Figures All;
  for (const KernelSummary &Kernel : Parsed.Kernels)
    All[Kernel.Name] = Shown(Kernel.Launches.Threads) + " " +
                       Shown(Kernel.Launches.DynamicSharedBytes);
  return All;
}

Figures figuresOfText(const std::string &Text) {
  const Job Build = cantFail(
      planJobs(cantFail(NvccCommand::parse(Words{"-arch=sm_90"})), File))[0];
  return figuresOf(rewrite(Build.Source, {.Overrides = {{File, Text}},
                                          .ResourceDir = REGOPT_RESOURCE_DIR,
                                          .DescribeAllKernels = true}));
}

TEST(Launches, AreReadInNvccsDialect) {
  const std::string Text = cantFail(readFile(File));
  const Regex Comment(R"(^([A-Z]+\(|__global__ void |// )([a-zA-Z0-9<>]+).* )"
                      R"(([0-9?]+ [0-9?]+)$)");
  const Figures Found = figuresOfText(Text);
  size_t Stated = 0;
  for (StringRef Line : split(Text, '\n'))
    if (SmallVector<StringRef> Parts; Comment.match(Line, &Parts)) {
      EXPECT_THAT(Found, testing::Contains(
                             testing::Pair(Parts[2].str(), Parts[3].str())));
      ++Stated;
    }
  EXPECT_EQ(Stated, Found.size());
}

TEST(Launches, AreUnknownWhereCodeIsNotRead) {
  EXPECT_EQ(
      figuresOfText(R"(
    __global__ void fine() {}
    __global__ void broken() {}
    __global__ void instantiated() {}
    template <int N> void run() { instantiated<<<1, N>>>(); }
    void first() { fine<<<1, 32>>>(); broken<<<1, 32>>>(); run<32>(); }
    void second() { if (undeclared) broken<<<1, 64>>>(); }
    #if 0
    void third() { run<64>(); }
    #endif
  )"),
      (Figures{{"fine", "32 0"}, {"broken", "? 0"}, {"instantiated", "? 0"}}));
}

TEST(Launches, AreReadInClangsDialect) {
  clang::DiagnosticOptions Quiet;
  clang::DiagnosticsEngine Engine(clang::DiagnosticIDs::create(), Quiet,
                                  new clang::IgnoringDiagConsumer);
  clang::CompilerInvocation Invocation;
  ASSERT_TRUE(clang::CompilerInvocation::CreateFromArgs(
      Invocation,
      {"-triple", "nvptx64-nvidia-cuda", "-fcuda-is-device", "-target-cpu",
       "sm_90", "-x", "cuda", File.c_str()},
      Engine));
  const std::string Text = R"(
    struct dim3 {
      unsigned x, y, z;
      constexpr dim3(unsigned a, unsigned b = 1) : x(a), y(b), z(1) {}
    };
    int cudaConfigureCall(dim3, dim3, unsigned long = 0, void * = 0);
    template <int N> __attribute__((global)) void k() {}
    template <int N> void run() { dim3 b(N, 2); k<N><<<1, b, N>>>(); }
    void all(int n) { run<32>(); run<64>(); k<64><<<1, n>>>(); }
  )";
  EXPECT_EQ(figuresOf(rewrite(
                Invocation, {},
                {.Overrides = {{File, Text}}, .DescribeAllKernels = true})),
            (Figures{{"k<32>", "64 32"}, {"k<64>", "? 64"}}));
}

} // namespace
