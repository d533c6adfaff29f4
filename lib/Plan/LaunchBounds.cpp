// Spells a kernel's budget as launch bounds, and as a cap beside them where the
// bounds alone would not hold it on every GPU that may assemble the PTX.
#include "Plan/BudgetRequest.h"

using namespace llvm;

namespace regopt {
namespace {

class BoundsWriter {
public:
  BoundsWriter(const Planning &P, const BudgetRequest &R,
               ArrayRef<KernelSummary> Wanted, bool Symbolic)
      : P(P), R(R), Wanted(Wanted), Symbolic(Symbolic),
        Threads(R.find(Quantity::Threads)), MaxRegs(R.find(Quantity::MaxRegs)) {
  }

  BoundsPlan spell() const {
    BoundsPlan Bounds{{R.Kernel->AttributeAt, 0}};
    if (Threads) {
      Bounds.Bounded = true;
      Bounds.LaunchBounds = launchBounds();
      Bounds.MaxRegs = Symbolic ? symbolicCap() : cap();
    } else if (MaxRegs) {
      Bounds.MaxRegs = MaxRegs->N.Text;
    }
    return Bounds;
  }

private:
  std::vector<std::string> launchBounds() const {
    const Number &N = Threads->N;
    // ptxas takes no largest block beside an exact one, and 0 gives it none.
    std::vector<std::string> Arguments = {R.BlockSizeBy ? "0"
                                          : N.Dependent || !N.Value ||
                                                  Threads->By->OnDefinition
                                              ? N.Text
                                              : std::to_string(*N.Value)};
    std::string Blocks, Cluster;
    if (Symbolic)
      Blocks = symbolicBlocks(/*ForAll=*/true);
    else if (const KernelSummary &K = Wanted.back(); K.MinBlocks)
      Blocks = std::to_string(
          std::min(*K.MinBlocks, maxResidentBlocks(P.Gpus, *K.Threads)));
    for (const KernelHint &Hint : R.Kernel->Hints)
      if (!Hint.ClusterBlocks.empty())
        Cluster = Hint.ClusterBlocks;
    if (!Blocks.empty() || !Cluster.empty())
      Arguments.push_back(Blocks.empty() ? "0" : Blocks);
    if (!Cluster.empty())
      Arguments.push_back(Cluster);
    return Arguments;
  }

  /// Some GPU that may assemble this pass's PTX cannot hold the blocks.
  bool losesBlocks(const KernelSummary &K) const {
    if (!K.MinBlocks)
      return false;
    if (*K.MinBlocks > maxResidentBlocks(P.Gpus, *K.Threads))
      return true;
    return K.Cap->FromDirective && any_of(knownGpus(), [&](const Gpu &G) {
             return (P.Gpus.empty() || G.Target > P.Target) &&
                    *K.MinBlocks > maxResidentBlocks(G, *K.Threads);
           });
  }

  std::string cap() const {
    const KernelSummary &K = Wanted.back();
    if (!K.Cap || !K.Threads)
      return MaxRegs ? MaxRegs->N.Text : "";
    const bool BoundsSayIt =
        K.MinBlocks &&
        registersForBlocks(*K.Threads, *K.MinBlocks) <= K.Cap->Registers;
    if (BoundsSayIt && !losesBlocks(K))
      return "";
    return MaxRegs && MaxRegs->N.Value == K.Cap->Registers
               ? MaxRegs->N.Text
               : std::to_string(K.Cap->Registers);
  }

  std::string warps() const {
    return "(((" + Threads->N.Text + ") + 31) / 32)";
  }

  static std::string smaller(const std::string &A, const std::string &B) {
    return A.empty() || A == B ? B : "REGOPT_MIN(" + A + ", " + B + ")";
  }

  /// The blocks as an expression in the template's parameters: the most that
  /// any of the GPUs is asked for, and with ForAll no more than each holds.
  std::string symbolicBlocks(bool ForAll) const {
    const Stated *Blocks = R.find(Quantity::Blocks),
                 *Occupancy = R.find(Quantity::Occupancy);
    std::string Asked = Blocks ? Blocks->N.Text : "";
    if (P.Gpus.empty() ||
        (!Occupancy && (!Blocks || (ForAll && !Blocks->fromDirective()))))
      return Asked;
    std::set<std::string> Demands, Limits;
    for (const Gpu &G : P.Gpus) {
      const std::string SmWarps = std::to_string(G.MaxThreadsPerSm / WarpSize);
      const std::string Most =
          smaller(std::to_string(G.MaxBlocksPerSm), SmWarps + " / " + warps());
      const std::string Own =
          Occupancy ? larger(Asked, "((" + Occupancy->N.Text + ") * " +
                                        SmWarps + " + 100 * " + warps() +
                                        " - 1) / (100 * " + warps() + ")")
                    : Asked;
      Demands.insert(smaller(Most, "(" + Own + ")"));
      Limits.insert(Most);
    }
    std::string Result;
    for (const std::string &Demand : Demands)
      Result = larger(Result, Demand);
    if (ForAll && Limits.size() > 1)
      for (const std::string &Most : Limits)
        Result = smaller(Result, Most);
    return Result;
  }

  /// A cap above what the bounds allow would override them, so it is the
  /// smaller of the two. The arithmetic is that of registersForBlocks.
  std::string symbolicCap() const {
    if (!MaxRegs && none_of(Wanted, [&](auto &K) { return losesBlocks(K); }))
      return "";
    const std::string Blocks = symbolicBlocks(/*ForAll=*/false);
    return smaller(MaxRegs ? MaxRegs->N.Text
                           : std::to_string(MaxRegistersPerThread),
                   "512 / ((" + warps() +
                       (Blocks.empty() ? "" : " * " + larger("1", Blocks)) +
                       " + 3) / 4) / 8 * 8");
  }

  const Planning &P;
  const BudgetRequest &R;
  ArrayRef<KernelSummary> Wanted;
  bool Symbolic;
  const Stated *Threads, *MaxRegs;
};

} // namespace

BoundsPlan spellBounds(const Planning &P, const BudgetRequest &Request,
                       ArrayRef<KernelSummary> Wanted, bool Symbolic) {
  return BoundsWriter(P, Request, Wanted, Symbolic).spell();
}

static void replaceAttributes(Planning &P, const BudgetRequest &R,
                              BoundsPlan &Bounds) {
  const Stated *Threads = R.find(Quantity::Threads);
  for (const KernelHint &Hint : R.Kernel->Hints) {
    if (Hint.Origin == KernelHint::FromDirective ||
        Hint.Origin == KernelHint::BlockSize)
      continue;
    bool Clashes = Hint.Origin == KernelHint::MaxNReg && Bounds.Bounded;
    if (Hint.Removable && Hint.OnDefinition && !Bounds.At.Length)
      Bounds.At = *Hint.Removable;
    else if (Hint.Removable && Clashes)
      Bounds.Removed.push_back(*Hint.Removable);
    else if (Clashes)
      P.Result.Diags
          .error(Threads ? Threads->N.Where : Hint.Where,
                 "launch bounds cannot join a '__maxnreg__' that a macro "
                 "writes together with other things")
          .note(Hint.Where, "write it as 'maxregs' in the directive instead");
  }
}

void addBounds(Planning &P, const BudgetRequest &R, BoundsPlan Bounds) {
  const bool IsRepeated = Bounds.Head && Bounds.Head->IsRepeated;
  if (!IsRepeated)
    replaceAttributes(P, R, Bounds);
  if (IsRepeated || Bounds.At.isValid())
    P.Result.Bounds.push_back(std::move(Bounds));
  else
    P.Result.Diags
        .error(R.Kernel->Where, "cannot add launch bounds: a macro writes "
                                "the whole head of this kernel")
        .advise("put '_Pragma(\"regopt kernel ...\")' in the macro");
}

} // namespace regopt
