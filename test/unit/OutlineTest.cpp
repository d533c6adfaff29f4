// What the search is told of a kernel's source.
#include "Rewrite/Rewriter.h"
#include "Toolchain/Job.h"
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
