#include "Target/Occupancy.h"
#include "Support/Scratch.h"
#include "Toolchain/Job.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"

#include <set>

using namespace llvm;
using namespace regopt;

namespace {

std::vector<unsigned> numbersIn(StringRef Row) {
  std::vector<unsigned> Numbers;
  for (StringRef Cell : split(Row, ','))
    Cell.getAsInteger(10, Numbers.emplace_back());
  return Numbers;
}

// test/occupancy/Inputs/sweep.cu printed the file, whose first line names the
// card.
TEST(Occupancy, AgreesWithTheDriver) {
  std::string Text =
      cantFail(readFile(REGOPT_TEST_DIR "/occupancy/Inputs/h100.csv"));
  SmallVector<StringRef> Rows;
  StringRef(Text).trim().split(Rows, '\n');
  const Gpu &G = *findGpu(*parseArch(Rows[0].substr(2).split(' ').first));
  std::vector<unsigned> Threads = numbersIn(Rows[1]);
  unsigned Compared = 0;
  for (StringRef Row : drop_begin(Rows, 2)) {
    std::vector<unsigned> Cells = numbersIn(Row);
    for (size_t I = 3; I < Cells.size(); ++I, ++Compared)
      EXPECT_EQ(computeOccupancy(G, {Cells[0], Threads[I], Cells[1] + Cells[2]})
                    ->Blocks,
                Cells[I])
          << Row.str() << " at " << Threads[I] << " threads";
  }
  EXPECT_EQ(Compared, 3344U);
}

TEST(Occupancy, NextStepIsTheSmallestSavingThatAddsABlock) {
  for (const Gpu &G : knownGpus())
    for (unsigned Threads : {32, 100, 256, 1024})
      for (unsigned Registers : {24, 33, 72, 200})
        for (unsigned Shared : {0, 20000, 49152}) {
          Launch L{Registers, Threads, Shared};
          auto Blocks = [&](unsigned R, unsigned S) {
            return computeOccupancy(G, {R, Threads, S})->Blocks;
          };
          unsigned Now = Blocks(Registers, Shared);
          std::optional<OccupancyStep> Step = nextOccupancyStep(G, L);
          ASSERT_EQ(Step.has_value(), Blocks(1, 0) > Now);
          if (!Step)
            continue;
          EXPECT_GT(Blocks(Step->Registers, Step->SharedBytes), Now);
          EXPECT_TRUE(Step->Registers == Registers ||
                      Blocks(Step->Registers + 1, Step->SharedBytes) == Now);
          EXPECT_TRUE(Step->SharedBytes == Shared ||
                      Blocks(Step->Registers, Step->SharedBytes + 1) == Now);
        }
}

TEST(Occupancy, SomeGpusGiveABlockHalfOfTheRegisters) {
  for (Arch Target : {53, 62}) {
    const Gpu &G = *findGpu(Target);
    EXPECT_EQ(computeOccupancy(G, {32, 1024})->Blocks, 2U);
    EXPECT_EQ(computeOccupancy(G, {40, 1024})->Blocks, 0U);
    EXPECT_EQ(registersForBlocks(Target, 512, 1), 64U);
  }
  EXPECT_EQ(computeOccupancy(*findGpu(61), {40, 1024})->Blocks, 1U);
}

TEST(Occupancy, HugeRequestsFailInsteadOfWrapping) {
  const Gpu &G = *findGpu(90);
  EXPECT_EQ(computeOccupancy(G, {32, 256, ~0U})->Blocks, 0U);
  EXPECT_EQ(computeOccupancy(G, {32, ~0U, 0})->Blocks, 0U);
}

// Under -maxrregcount, ptxas prints the cap that it works out from each launch
// bound, and warns about each that the SM cannot hold.
TEST(GpuTable, AgreesWithPtxas) {
  NvccCommand Command = cantFail(NvccCommand::parse({}));
  std::string Ptxas =
      cantFail(planJobs(Command, {"any.cu"})).front().Tools.BinDir + "/ptxas";
  std::string Listed =
      cantFail(runProcess({{Command.Nvcc, "--list-gpu-code"}})).Out;
  auto Folder = cantFail(ScratchDir::create());
  for (StringRef Name : split(StringRef(Listed).trim(), '\n')) {
    const Gpu *G = findGpu(*parseArch(Name));
    ASSERT_TRUE(G) << Name.str() << " is missing from the table";
    std::string Ptx = ".version 7.0\n.target sm_50\n.address_size 64\n";
    std::multiset<unsigned> Caps;
    std::set<std::string> TooMany;
    for (unsigned Threads : {32, 100, 256, 672}) {
      unsigned Most = maxResidentBlocks(*G, Threads);
      for (unsigned Blocks : std::set{1U, (Most + 1) / 2, Most, Most + 1}) {
        std::string Kernel = formatv("k_{}_{}", Threads, Blocks);
        Ptx += formatv(".entry {}() .maxntid {} .minnctapersm {} ", Kernel,
                       Threads, Blocks);
        Ptx += "{ ret; }\n";
        if (Blocks > Most)
          TooMany.insert(Kernel);
        else
          Caps.insert(registersForBlocks(G->Target, Threads, Blocks));
      }
    }
    cantFail(writeFile(Folder->file("k.ptx"), Ptx));
    ProcessResult Run = cantFail(runProcess(
        {{Ptxas, "-v", "-maxrregcount=254", "-arch=" + Name.str(), "k.ptx"},
         Folder->path()}));
    ASSERT_TRUE(Run.succeeded()) << Run.Err;

    std::multiset<unsigned> Printed;
    std::set<std::string> Refused;
    std::string Output = Run.Out + Run.Err;
    for (StringRef Line : split(Output, '\n')) {
      StringRef Value = Line.split("entry-specific value ").second;
      if (unsigned Cap = 0; !Value.consumeInteger(10, Cap))
        Printed.insert(Cap);
      if (Line.contains("out of range"))
        Refused.insert(Line.split("entry ").second.split(' ').first.str());
    }
    EXPECT_EQ(Printed, Caps) << Name.str();
    EXPECT_EQ(Refused, TooMany) << Name.str();
  }
}

} // namespace
