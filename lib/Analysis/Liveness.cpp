#include "Analysis/Liveness.h"

#include "Analysis/ControlFlow.h"
#include "llvm/ADT/bit.h"

using namespace clang;

namespace regopt {
namespace {

/// Variables are solved 64 at a time, so that memory does not grow with
/// blocks times variables.
using Mask = uint64_t;
constexpr unsigned MaskBits = 64;

struct Event {
  /// The step of its block.
  size_t At;
  Mask Read = 0, Overwritten = 0;
};
/// Of one mask's variables, by block and in order.
using Events = llvm::DenseMap<unsigned, llvm::SmallVector<Event, 2>>;

Mask liveBefore(const Event &E, Mask After) {
  return (After & ~E.Overwritten) | E.Read;
}

/// Turns the graph's elements into events, in the order they happen.
class EventReader {
public:
  explicit EventReader(const FunctionModel &Model)
      : ByMask(llvm::divideCeil(Model.Names.All.size(), MaskBits)),
        Model(Model) {
    for (const Local &L : Model.Names.All)
      for (const Use &U : L.Uses)
        if (U.Mention && U.Does.Reads)
          Unseen[U.Mention] = L.Id;
  }

  void read(const Stmt *S, unsigned Block, size_t At) {
    auto Add = [&](unsigned Id, Mask Event::*Kind) {
      ByMask[Id / MaskBits][Block].emplace_back(Event{At}).*Kind =
          Mask(1) << Id % MaskBits;
    };
    auto Overwrite = [&](const Decl *D) {
      if (const Local *L = Model.Names.find(D); L && L->isOwnObject())
        Add(L->Id, &Event::Overwritten);
    };
    if (auto Found = Unseen.find(S); Found != Unseen.end()) {
      Add(Found->second, &Event::Read);
      Unseen.erase(Found);
    }
    if (const auto *Declaration = dyn_cast<DeclStmt>(S))
      llvm::for_each(Declaration->decls(), Overwrite);
    else if (const auto *Set = dyn_cast<BinaryOperator>(S);
             Set && Set->getOpcode() == BO_Assign)
      Overwrite(namedVariable(Set->getLHS()));
  }

  std::vector<Events> ByMask;
  /// The reads that no element has accounted for.
  llvm::DenseMap<const Stmt *, unsigned> Unseen;

private:
  const FunctionModel &Model;
};

/// What is live at the end of each block in which anything is.
llvm::DenseMap<unsigned, Mask> solve(const ControlFlow &Graph,
                                     const Events &Own) {
  llvm::DenseMap<unsigned, Mask> OnExit;
  std::set<unsigned, std::greater<>> Pending;
  for (unsigned Block : llvm::make_first_range(Own))
    Pending.insert(Block);
  while (!Pending.empty()) {
    const unsigned Block = Pending.extract(Pending.begin()).value();
    Mask Live = OnExit[Block];
    if (auto Found = Own.find(Block); Found != Own.end())
      for (const Event &E : llvm::reverse(Found->second))
        Live = liveBefore(E, Live);
    for (unsigned Earlier : Graph.Blocks[Block].Before)
      if (Live & ~OnExit[Earlier]) {
        OnExit[Earlier] |= Live;
        Pending.insert(Earlier);
      }
  }
  return OnExit;
}

} // namespace

Liveness::Liveness(const FunctionModel &Model, ArrayRef<const Stmt *> Wanted)
    : Model(Model) {
  const ControlFlow Graph(Model.Code);
  if (!Graph.isKnown())
    return;
  const llvm::DenseSet<const Stmt *> Asked(Wanted.begin(), Wanted.end());
  // By block, the steps at which a wanted statement starts.
  std::vector<std::vector<size_t>> Starts(Graph.Blocks.size());
  EventReader Reader(Model);
  for (auto [Index, Block] : llvm::enumerate(Graph.Blocks))
    for (auto [At, Step] : llvm::enumerate(Block.Steps))
      if (!Step.OnlyStarts) {
        Reader.read(Step.Statement, Index, At);
      } else if (Asked.contains(Step.Statement)) {
        Starts[Index].push_back(At);
        Known.try_emplace(Step.Statement);
      }
  for (auto [Mention, Id] : Reader.Unseen)
    Always.set(Id);
  for (const Local &L : Model.Names.All)
    if (llvm::any_of(L.Uses,
                     [](const Use &U) { return !U.Mention && U.Does.Reads; }))
      Always.set(L.Id);

  for (auto [Index, Own] : llvm::enumerate(Reader.ByMask))
    for (auto [Block, Live] : solve(Graph, Own)) {
      ArrayRef<Event> Left;
      if (auto Found = Own.find(Block); Found != Own.end())
        Left = Found->second;
      for (size_t At : llvm::reverse(Starts[Block])) {
        for (; !Left.empty() && Left.back().At > At; Left = Left.drop_back())
          Live = liveBefore(Left.back(), Live);
        for (Mask Rest = Live; Rest; Rest &= Rest - 1)
          Known[Graph.Blocks[Block].Steps[At].Statement].set(
              Index * MaskBits + llvm::countr_zero(Rest));
      }
    }
}

Liveness::Set Liveness::before(const Stmt &S) const {
  TokenIndex At = Model.firstOf(S);
  auto Found = Known.find(&S);
  if (Found == Known.end())
    return namedLater(S, At);
  Set Live = Found->second;
  for (unsigned Id : Always)
    if (isNamedLater(Model.Names.All[Id], S, At))
      Live.set(Id);
  return Live;
}

bool Liveness::isNamedLater(const Local &L, const Stmt &S,
                            TokenIndex At) const {
  return !L.Uses.empty() && L.Declared < At && At <= L.ScopeEnd &&
         L.Uses.back().At >= Model.Values.reachOf(&S, L, At);
}

Liveness::Set Liveness::namedLater(const Stmt &S, TokenIndex At) const {
  Set Live;
  for (const Local &L : Model.Names.All)
    if (isNamedLater(L, S, At))
      Live.set(L.Id);
  return Live;
}

} // namespace regopt
