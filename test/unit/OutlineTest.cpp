// What the search is told of a kernel's source.
#include "Rewrite/Rewriter.h"
#include "Snippet.h"
#include "gmock/gmock.h"

using namespace llvm;
using namespace regopt;
using testing::Pair;

TEST(Outline, CountsTheWorkOfTheUsersCallees) {
  const Job Build = cantFail(
      planJobs(cantFail(NvccCommand::parse(Words{"-arch=sm_90"})),
               std::string(REGOPT_TEST_DIR "/tune/Inputs/phases.cu")))[0];
  const RewriteResult Parsed =
      rewrite(Build.Source, {.ResourceDir = REGOPT_RESOURCE_DIR,
                             .DescribeAllKernels = true,
                             .WantOutlines = true});
  ASSERT_FALSE(Parsed.Outlines.empty());
  std::vector<std::pair<unsigned, unsigned>> OperationsAndLoads;
  for (const OutlineGap &Gap : Parsed.Outlines.front().Gaps)
    OperationsAndLoads.emplace_back(Gap.Operations, Gap.Loads);
  EXPECT_THAT(OperationsAndLoads, testing::ElementsAre(Pair(8, 8), Pair(1, 1),
                                                       Pair(1, 0), Pair(0, 0)));
}

static std::vector<FunctionOutline> outlinesOf(const std::string &Code) {
  return factsOf(Code, {.WantOutlines = true}).Outlines;
}

TEST(Outline, ListsTheArgumentsThatSteer) {
  const auto All = outlinesOf(R"(
    struct Base { char pad; short mode; };
    struct Shape : Base { int data, stride; };
    __global__ void k(int *p, int n, Shape s, int moved) {
      const int step = s.stride * 2;
      for (int i = 0; i < n; ++i)
        if (s.mode) p[i * step] = s.data;
      while (--moved) ++*p;
    })");
  using A = OutlineArgument;
  using testing::FieldsAre;
  EXPECT_THAT(All.front().Arguments,
              testing::ElementsAre(
                  FieldsAre("s.stride", 2, 8, 4, true, false, A::Indices),
                  FieldsAre("n", 1, 0, 4, true, false, A::Loops),
                  FieldsAre("s.mode", 2, 2, 2, true, false, A::Branches)));
}

TEST(Outline, FindsAFunctorsMembersInTheLaunch) {
  const auto All = outlinesOf(R"(
    struct F {
      int *p; bool on;
      __device__ void operator()() const { if (on) *p = 1; }
    };
    template <class T> struct Driver { long policy[3]; T functor; };
    template <class T> __global__ void run(int, const T driver) { driver.functor(); }
    void host(Driver<F> d) { run<<<1, 1>>>(0, d); })");
  ASSERT_EQ(All.size(), 2U);
  EXPECT_THAT(All[0].BodyObject, testing::Optional(Pair(1, 24)));
  ASSERT_EQ(All[1].Arguments.size(), 1U);
  EXPECT_EQ(All[1].Arguments[0].Name, "on");
  EXPECT_EQ(All[1].Arguments[0].Offset, 8U);
}

TEST(Outline, MarksTheGapsBetweenAProductAndItsSum) {
  const auto All = outlinesOf(R"(__global__ void k(float *p, int n) {
      float near = p[0] * p[1], far = p[2] * p[3];
      p[4] = 1;
      p[5] += near;
      for (int i = 0; i < n; ++i) p[i] = 0;
      p[6] += far;
    })");
  std::vector<unsigned> Lines;
  for (const OutlineGap &Gap : All.front().Gaps)
    if (Gap.PartsProduct)
      Lines.push_back(Gap.Where.Line);
  EXPECT_THAT(Lines, testing::ElementsAre(3, 4));
}

TEST(Outline, ListsLaunchesOnlyWhereItHasThemAll) {
  const auto All = outlinesOf(R"(
    __global__ void seen(int *p) { p[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
    __global__ void asked(int *p) { *p = 1; }
    void host(int *p, cudaFuncAttributes *a) {
      seen<<<1, 256>>>(p);
      if (p) seen<<<2, 128>>>(p);
      asked<<<1, 256>>>(p);
      cudaFuncGetAttributes(a, asked);
    })");
  EXPECT_EQ(All[0].Launches.size(), 2U);
  EXPECT_THAT(All[1].Launches, testing::IsEmpty());
}
