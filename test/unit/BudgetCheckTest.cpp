// The edges of each check. test/budget and test/plugin have real cases.
#include "Build/BudgetCheck.h"
#include "gmock/gmock.h"

using namespace llvm;
using namespace regopt;
using testing::HasSubstr;

namespace {

SourcePos line(unsigned Number) { return {"/src/k.cu", Number, Number, 1}; }

constexpr const char *Ptx = R"(
.visible .func (.param .b32 r) _Z5tag_1v(
)
.local_maxnreg 64
{
  ret;
}
.visible .entry k(
)
{
  .local .align 4 .b8 __local_depot0[32];
  add.u64 %rd1, %SPL, 0;
  add.s64 %rd2, %rd1, %rd3;
  .loc 1 5 3
  st.local.f32 [%rd1], %f1;
  .loc 1 6 3
  .loc 1 2 3, function_name $L__info_string0, inlined_at 1 6 3
  @%p1 ld.local.f32 %f2, [%rd2];
  { // callseq 0, 0
  call.uni (retval0),
  _Z5tag_1v,
  ();
  } // callseq 0
  ret;
}
  .file 1 "/src/k.cu"
)";

class BudgetCheck : public testing::Test {
protected:
  std::string messages() {
    std::string All;
    auto Provide = [&](Arch) -> Expected<std::string> {
      ++PtxRequests;
      return Ptx;
    };
    for (const Diagnostic &D :
         checkBudgets(Kernel, Log, Codegen, Provide).distinct())
      All += (D.Level == Severity::Error ? "error: " : "warning: ") + D.Message;
    return All;
  }

  KernelSummary Kernel{"k", "k", line(1), 90, true};
  PtxasLog Log{{{"k", 90, "sm_90", 40}}};
  CodegenOptions Codegen;
  unsigned PtxRequests = 0;
};

TEST_F(BudgetCheck, OnlyADirectivesCapFails) {
  Kernel.Cap = RegisterCap{39, "maxregs(39)", line(1), true};
  EXPECT_EQ(messages(), "error: 'k' uses 40 registers on sm_90, over the 39 "
                        "that 'maxregs(39)' allows");
  Kernel.Cap->FromDirective = false;
  EXPECT_EQ(messages(), "");
  Kernel.Cap = RegisterCap{40, "maxregs(40)", line(1), true};
  EXPECT_EQ(messages(), "");
}

TEST_F(BudgetCheck, PtxIsAskedForOnlyWhenTheFrameCouldHoldTheArray) {
  Kernel.Placed = {
      {"a", line(4), Placement::Registers, 32, {line(5), line(6)}}};
  Log.Kernels[0].StackBytes = 24;
  EXPECT_EQ(messages(), "");
  EXPECT_EQ(PtxRequests, 0U);
  Log.Kernels[0].StackBytes = 32;
  EXPECT_THAT(messages(), HasSubstr("'a' is still in local memory"));
}

TEST_F(BudgetCheck, AnotherArrayOnOneOfItsLinesIsNotBlamedOnIt) {
  Kernel.Placed = {
      {"a", line(4), Placement::Registers, 32, {line(6), line(7)}}};
  Log.Kernels[0].StackBytes = 32;
  EXPECT_EQ(messages(), "");
}

TEST_F(BudgetCheck, ACallRegionsCapHasToReachThePtx) {
  Codegen.Relocatable = true;
  Log.Functions = {{"_Z5tag_1v", 90}};
  Kernel.Regions = {{"r", line(2), line(3), Boundary::Call, 64, "tag_1"}};
  EXPECT_EQ(messages(), "");
  Kernel.Regions[0].MaxRegs = 32;
  EXPECT_THAT(messages(), HasSubstr("did not apply 'maxregs(32)'"));
}

TEST_F(BudgetCheck, OnlyASeparateFunctionThatIsCalledCounts) {
  Codegen.Relocatable = true;
  Kernel.SpillTo = Spill::None;
  Log.Functions = {{"_Z5otherv", 90, 8, 8, 8}};
  EXPECT_EQ(messages(), "");
  Log.Functions.push_back({"_Z5tag_1v", 90, 4, 4, 4});
  EXPECT_THAT(messages(), HasSubstr("4 bytes of stores"));
}

} // namespace
