#include "Binary/PtxasLog.h"
#include "Binary/Symbols.h"
#include "gmock/gmock.h"

using namespace llvm;
using namespace regopt;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

constexpr const char *TwoTargets = R"(k.cu(3): warning #177-D: unused
ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function '_Z1kPf' for 'sm_80'
ptxas info    : Function properties for _Z1kPf
    152 bytes stack frame, 8 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 32 registers, used 1 barriers, 152 bytes cumulative stack size, 400 bytes smem, 364 bytes cmem[0]
ptxas info    : Compile time = 16.919 ms
ptxas info    : Function properties for _Z5heavyPKf
    0 bytes stack frame, 284 bytes spill stores, 304 bytes spill loads
ptxas warning : Value of threads per SM for entry _Z1kPf is out of range
ptxas info    : (C7510) Potential Performance Loss
ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function '_Z1kPf' for 'sm_90a'
ptxas info    : Function properties for _Z1kPf
    0 bytes stack frame, -40 bytes spill stores, -60 bytes spill loads
ptxas info    : Used 30 registers, used 0 barriers, 12288 bytes smem
ptxas info    : Function properties for _Z5heavyPKf
    0 bytes stack frame, 44 bytes spill stores, 60 bytes spill loads
)";

TEST(PtxasLog, CalleesCountForTheirKernelOnEachTarget) {
  PtxasLog Log = cantFail(parsePtxasLog(TwoTargets, {}));
  ASSERT_EQ(Log.Kernels.size(), 2U);
  const KernelResources &First = Log.Kernels[0], &Second = Log.Kernels[1];
  EXPECT_EQ(std::tuple(First.Target, First.Registers, First.SharedBytes,
                       First.StackBytes, First.SpillStoreBytes,
                       First.SpillLoadBytes),
            std::tuple(80, 32, 400, 152, 292, 304));
  // Shared-memory spilling took 40 and 60 of the callee's bytes.
  EXPECT_EQ(std::tuple(Second.TargetName, Second.SpillStoreBytes,
                       Second.SpillLoadBytes),
            std::tuple("sm_90a", 4, 0));
  EXPECT_TRUE(Log.Functions.empty());
}

TEST(PtxasLog, SeparateFunctionsBelongToNoKernel) {
  PtxasLog Log = cantFail(parsePtxasLog(R"(ptxas info    : 0 bytes gmem
ptxas info    : Function properties for _Z1fv
    8 bytes stack frame, 8 bytes spill stores, 8 bytes spill loads
ptxas info    : Compiling entry function 'k' for 'sm_90'
ptxas info    : Function properties for k
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 24 registers
ptxas info    : Function properties for _Z1gv
    8 bytes stack frame, 8 bytes spill stores, 8 bytes spill loads
)",
                                        {.Relocatable = true}));
  EXPECT_FALSE(Log.Kernels.at(0).spills());
  ASSERT_EQ(Log.Functions.size(), 2U);
  EXPECT_EQ(Log.Functions[0].Target, 90U);
}

TEST(PtxasLog, WhatIsNotUnderstoodIsAnError) {
  auto ErrorWith = [](StringRef From, StringRef To) {
    std::string Text = TwoTargets;
    Text.replace(Text.find(From), From.size(), To);
    return toString(parsePtxasLog(Text, {}).takeError());
  };
  EXPECT_THAT(ErrorWith("32 registers", "32 GPRs"), HasSubstr("32 GPRs"));
  EXPECT_THAT(ErrorWith("400 bytes smem", "400+16 bytes smem"),
              HasSubstr("cannot understand"));
  EXPECT_THAT(ErrorWith("284 bytes spill stores", "284 bytes spilt"),
              HasSubstr("cannot understand"));
  EXPECT_THAT(ErrorWith("Used 32", "Took 32"),
              HasSubstr("no figures for '_Z1kPf'"));
  EXPECT_THAT(ErrorWith("0 bytes stack frame, 284", "no frame, 284"),
              HasSubstr("no figures for '_Z5heavyPKf'"));
}

TEST(PtxasLog, AFailureNeedsNoFigures) {
  PtxasLog Log = cantFail(parsePtxasLog(
      "ptxas info    : Compiling entry function 'k' for 'sm_90'\n"
      "ptxas k.ptx, line 9; error   : Bad\nptxas fatal   : Worse\n",
      {}));
  EXPECT_THAT(Log.Errors, ElementsAre("Bad", "Worse"));
}

TEST(PtxasLog, OnlyWhatVerboseAddedIsTakenOut) {
  EXPECT_EQ(withoutPtxasInfo(TwoTargets),
            "k.cu(3): warning #177-D: unused\nptxas warning : Value of threads "
            "per SM for entry _Z1kPf is out of range\n"
            "ptxas info    : (C7510) Potential Performance Loss\n");
}

TEST(Symbols, NamesHoldNoHashes) {
  EXPECT_EQ(demangledName("__nv_static_25__47d5ad35_4_a_cu__Z2k1Pfi__ZN36_"
                          "GLOBAL__N__47d5ad35_4_a_cu__Z2k1Pfi2k4IfEEvPT_"),
            "(anonymous namespace)::k4<float>");
  EXPECT_EQ(demangledSignature("_ZN17_INTERNAL_47d5_cu1fEPi$1"), "f(int*)");
  EXPECT_EQ(demangledSignature("plain_c"), "plain_c");
}

TEST(Symbols, KernelsMatchWhereTheManglingsDiffer) {
  std::vector<KernelSummary> Kernels;
  for (const char *Mangled : {"_Z1fPi", "_Z1fPf", "_ZN12_GLOBAL__N_11gEv",
                              "_ZL1sv", "_Z1tI1AEvv", "_Z1tI1BEvv"})
    Kernels.push_back({.Mangled = Mangled, .Target = 90});
  std::vector<KernelResources> Made = {{"_Z1fPf", 90},
                                       {"_ZN16_GLOBAL__N__47d51gEv", 90},
                                       {"__nv_static_3__ab__Z1sv", 90},
                                       {"_Z1tI7WrapperEvv", 90},
                                       {"_Z1fPf", 80}};
  EXPECT_THAT(
      matchKernels(Made, Kernels),
      ElementsAre(&Kernels[1], &Kernels[2], &Kernels[3], &Kernels[4], nullptr));
  // Now a wrong guess would check the wrong budget.
  Kernels[5].Cap = RegisterCap{32};
  EXPECT_EQ(matchKernels(Made, Kernels)[3], nullptr);
}

TEST(Symbols, ALambdaIsMatchedByItsNumberOrNotAtAll) {
  auto Each = [](const std::string &Count) {
    return "_Z4eachIZ1fvEUliE" + Count + "_EvT_";
  };
  const std::vector<KernelSummary> Kernels = {
      {.Mangled = Each(""), .Target = 90},
      {.Mangled = Each("0"), .Target = 90}};
  std::vector<KernelResources> Made = {{Each("0"), 90}, {Each(""), 90}};
  EXPECT_THAT(matchKernels(Made, Kernels),
              ElementsAre(&Kernels[1], &Kernels[0]));
  // The parse has missed one of three, and it may be the first.
  Made.push_back({Each("1"), 90});
  EXPECT_THAT(matchKernels(Made, Kernels),
              ElementsAre(nullptr, nullptr, nullptr));
}

} // namespace
