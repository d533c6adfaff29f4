#include "Report/Calculator.h"

#include "Report/Terminal.h"
#include "Report/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace regopt {

static void printField(raw_ostream &OS, StringRef Label, const Twine &Text,
                       Tone Colour = Tone::Plain) {
  printWrapped(OS, formatv("  {,-15}", Label).str(), Text.str(), Colour);
}

static void printFailure(raw_ostream &OS, const Gpu &G, const Launch &L) {
  auto Fails = [&](const Twine &Why) {
    printWrapped(OS, "  ", ("this launch will fail: " + Why).str(), Tone::Bad);
  };
  if (L.Threads > MaxThreadsPerBlock)
    Fails(formatv("a block has at most {} threads", MaxThreadsPerBlock));
  else if (unsigned Most = registersForBlocks(G.Target, L.Threads, 1);
           L.Registers > Most)
    Fails(formatv("a block's {} registers give {} threads at most {} each",
                  G.RegistersPerBlock, L.Threads, Most));
  if (L.SharedBytes > maxSharedBytesPerBlock(G))
    Fails(formatv("a block has at most {} bytes of shared memory",
                  maxSharedBytesPerBlock(G)));
  unsigned Largest = largestBlock(G, L);
  printField(OS, "largest block",
             Largest ? counted(Largest, "thread") : "none works");
}

static std::string stepInWords(const Launch &L, const OccupancyStep &Step) {
  std::vector<std::string> Needs;
  if (Step.Registers < L.Registers)
    Needs.push_back(formatv("{} registers ({} fewer)", Step.Registers,
                            L.Registers - Step.Registers));
  if (Step.SharedBytes < L.SharedBytes)
    Needs.push_back(formatv("{} bytes of shared memory ({} fewer)",
                            Step.SharedBytes,
                            L.SharedBytes - Step.SharedBytes));
  return formatv("{}, {}, at {}", counted(Step.Result.Blocks, "block"),
                 percent(Step.Result.fraction()), join(Needs, " and "));
}

void printOccupancy(raw_ostream &OS, const Gpu &G, const Launch &L,
                    const Occupancy &Fit) {
  printWrapped(OS, "",
               formatv("{}, {}, {}, {} of shared memory", archName(G.Target),
                       counted(L.Registers, "register"),
                       counted(L.Threads, "thread"),
                       counted(L.SharedBytes, "byte"))
                   .str(),
               Tone::Strong);
  std::optional<OccupancyStep> Step = nextOccupancyStep(G, L);
  if (!Fit.Blocks) {
    printFailure(OS, G, L);
    if (Step)
      printField(OS, "next step", stepInWords(L, *Step));
    return;
  }
  printField(OS, "blocks per SM", Twine(Fit.Blocks));
  printField(OS, "warps per SM", formatv("{} of {}", Fit.Warps, Fit.MaxWarps));
  printField(OS, "occupancy", percent(Fit.fraction()), Tone::Strong);
  printField(OS, "limited by",
             join(map_range(Fit.Limits, limitInWords), " and "));
  printField(OS, "next step",
             Step ? stepInWords(L, *Step) : "none at this block size");
  printField(OS, "largest block", counted(largestBlock(G, L), "thread"));
  Launch Best = L;
  Best.Threads = bestBlock(G, L);
  if (Occupancy Better = *computeOccupancy(G, Best); Better.Warps > Fit.Warps)
    printField(
        OS, "best block",
        formatv("{} threads, {}", Best.Threads, percent(Better.fraction())));
  if (L.SharedBytes > MaxStaticSharedBytes)
    printField(OS, "note",
               formatv("shared memory past {} bytes has to be dynamic, and "
                       "allowed by cudaFuncAttributeMaxDynamicSharedMemorySize",
                       MaxStaticSharedBytes));
}

void printOccupancyJson(raw_ostream &OS, const Gpu &G, const Launch &L,
                        const Occupancy &Fit) {
  json::OStream Out(OS, /*IndentSize=*/2);
  auto WriteBlock = [&](StringRef Key, unsigned Threads) {
    Out.attribute(Key, Threads ? json::Value(Threads) : nullptr);
  };
  Out.object([&] {
    Out.attribute("version", 1);
    Out.attribute("arch", archName(G.Target));
    Out.attribute("registers", L.Registers);
    Out.attribute("threads", L.Threads);
    Out.attribute("shared_bytes", L.SharedBytes);
    Out.attribute("launches", Fit.Blocks != 0);
    Out.attribute("blocks_per_sm", Fit.Blocks);
    Out.attribute("warps_per_sm", Fit.Warps);
    Out.attribute("max_warps_per_sm", Fit.MaxWarps);
    Out.attribute("occupancy", Fit.fraction());
    Out.attribute("limited_by", limitName(Fit.limitedBy()));
    Out.attribute("limits", json::Array(map_range(Fit.Limits, limitName)));
    WriteBlock("largest_block", largestBlock(G, L));
    WriteBlock("best_block", bestBlock(G, L));
    std::optional<OccupancyStep> Step = nextOccupancyStep(G, L);
    if (!Step)
      return Out.attribute("next_step", nullptr);
    Out.attributeObject("next_step", [&] {
      Out.attribute("registers", Step->Registers);
      Out.attribute("shared_bytes", Step->SharedBytes);
      Out.attribute("blocks_per_sm", Step->Result.Blocks);
      Out.attribute("occupancy", Step->Result.fraction());
    });
  });
  OS << '\n';
}

} // namespace regopt
