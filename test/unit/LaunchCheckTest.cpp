#include "Search/LaunchCheck.h"

#include "gtest/gtest.h"

using namespace regopt;
using namespace regopt::search;

namespace {

const FileLaunches Unknown{std::nullopt, std::nullopt};

bool breaks(const KernelFigures &Before, const KernelFigures &After,
            const FileLaunches &Launches, const LaunchDemands &Demands = {}) {
  return findBrokenLaunch(Before, After, Launches, Demands, *findGpu(90))
      .has_value();
}

TEST(LaunchCheck, AnUnreadOptInLeavesNoSharedMemory) {
  const KernelFigures Spilling{.Registers = 32, .SharedBytes = 1024};
  EXPECT_FALSE(breaks({32}, Spilling, {}));
  EXPECT_TRUE(breaks({32}, Spilling, {.Seen = {.UnreadOptIn = SourcePos()}}));
}

TEST(LaunchCheck, RegistersMayGrowWhileTheBlockFits) {
  EXPECT_FALSE(breaks({32}, {64}, Unknown));
  EXPECT_TRUE(breaks({64}, {65}, Unknown));
  EXPECT_FALSE(breaks({64}, {128}, {512}));
  EXPECT_TRUE(breaks({64}, {129}, {512}));
  // Blocks of more than 256 threads failed before.
  EXPECT_FALSE(breaks({200}, {255}, Unknown));
}

TEST(LaunchCheck, BoundsMustHoldTheLargestBlock) {
  const KernelFigures Bounded{.Registers = 32, .MaxThreads = 128};
  EXPECT_FALSE(breaks({32}, Bounded, {128}));
  EXPECT_TRUE(breaks({32}, Bounded, {129}));
  EXPECT_TRUE(breaks({32}, Bounded, Unknown));
  EXPECT_FALSE(breaks(Bounded, {.Registers = 255, .MaxThreads = 128}, Unknown));
}

TEST(LaunchCheck, StaticSharedMemoryLeavesRoomForTheDynamic) {
  EXPECT_FALSE(breaks({32}, {32, 8192}, {128, 40960}));
  EXPECT_TRUE(breaks({32}, {32, 8192}, {128, 40961}));
  EXPECT_TRUE(breaks({32}, {32, 4}, {128, std::nullopt}));
  EXPECT_TRUE(breaks({32}, {32, 4}, {128, 227 * 1024}));
  EXPECT_FALSE(breaks({32, 64}, {40, 64}, {128, std::nullopt}));
}

TEST(LaunchCheck, ACooperativeGridStaysResident) {
  EXPECT_FALSE(breaks({32}, {40}, {256}));
  EXPECT_TRUE(breaks({32}, {40}, {256, 0, true}));
  EXPECT_TRUE(breaks({32}, {32, 40000}, {256}, {.SyncsGrid = true}));
  EXPECT_FALSE(breaks({40}, {32}, {256, 0, true}));
}

TEST(LaunchCheck, SetMaxNRegKeepsItsPool) {
  EXPECT_TRUE(breaks({168}, {160}, {384}, {.MovesRegisters = true}));
  EXPECT_FALSE(breaks({168}, {168}, {384}, {.MovesRegisters = true}));
}

TEST(LaunchCheck, ARecursionKeepsItsFrames) {
  EXPECT_TRUE(breaks({40}, {32}, {128}, {.HasOpenStack = true}));
  EXPECT_TRUE(breaks({40}, {40, 0, 8}, {128}, {.HasOpenStack = true}));
  EXPECT_FALSE(breaks({40, 0, 8}, {40}, {128}, {.HasOpenStack = true}));
}

TEST(LaunchDemands, IncludeThoseOfCallees) {
  const auto Kernels = readLaunchDemands(R"(
.extern .shared .align 16 .b8 tile[];
.func helper()
{
  mov.u32 %r1, %envreg2;
  ld.shared.u32 %r2, [tile+4];
  call.uni helper, ();
}
.visible .entry caller()
{
  call.uni helper, ();
}
.visible .entry alone()
{
  setmaxnreg.inc.sync.aligned.u32 240;
}
)");
  const LaunchDemands &Caller = Kernels.at("caller"),
                      &Alone = Kernels.at("alone");
  EXPECT_TRUE(Caller.SyncsGrid && Caller.ReadsDynamicShared);
  EXPECT_TRUE(Caller.HasOpenStack && !Alone.HasOpenStack);
  EXPECT_TRUE(Alone.MovesRegisters);
  EXPECT_FALSE(Caller.MovesRegisters || Alone.SyncsGrid ||
               Alone.ReadsDynamicShared);
}

} // namespace
