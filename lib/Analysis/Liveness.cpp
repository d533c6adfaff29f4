#include "Analysis/Liveness.h"

#include "clang/Analysis/Analyses/PostOrderCFGView.h"
#include "clang/Analysis/CFG.h"

using namespace clang;

namespace regopt {
namespace {

struct Event {
  enum { Read, Overwrite, Observe } Kind;
  unsigned Id = 0;
  const Stmt *Before = nullptr;
};

/// Turns the graph's elements into events, in the order they happen.
class EventReader {
public:
  EventReader(const FunctionModel &Model, ArrayRef<const Stmt *> Wanted)
      : Model(Model), Wanted(Wanted.begin(), Wanted.end()) {
    for (const Local &L : Model.Names.All)
      for (const Use &U : L.Uses)
        if (U.Mention && U.Does.Reads)
          Unseen[U.Mention] = L.Id;
  }

  void read(const Stmt *S, std::vector<Event> &Events) {
    // Blocks come in reverse post-order, so the first element met under a
    // statement is the first of it to run.
    for (const Stmt *Outer = S; Outer && Entered.insert(Outer).second;
         Outer = Model.Code.parent(Outer))
      if (Wanted.contains(Outer))
        Events.push_back({Event::Observe, 0, Outer});
    if (auto Found = Unseen.find(S); Found != Unseen.end()) {
      Events.push_back({Event::Read, Found->second});
      Unseen.erase(Found);
    }
    if (const auto *Declaration = dyn_cast<DeclStmt>(S))
      for (const Decl *D : Declaration->decls())
        overwrite(D, Events);
    else if (const auto *Set = dyn_cast<BinaryOperator>(S);
             Set && Set->getOpcode() == BO_Assign)
      overwrite(namedVariable(Set->getLHS()), Events);
  }

  /// The reads that no element has accounted for.
  llvm::DenseMap<const Stmt *, unsigned> Unseen;

private:
  void overwrite(const Decl *D, std::vector<Event> &Events) {
    if (const Local *L = Model.Names.find(D); L && L->isOwnObject())
      Events.push_back({Event::Overwrite, L->Id});
  }

  const FunctionModel &Model;
  llvm::DenseSet<const Stmt *> Wanted, Entered;
};

} // namespace

Liveness::Liveness(const FunctionModel &Model, ArrayRef<const Stmt *> Wanted)
    : Model(Model) {
  const FunctionDecl &F = Model.Code.Function;
  if (F.isDependentContext() || Model.Code.Damaged)
    return;
  CFG::BuildOptions Options;
  // A branch that this instantiation never takes, another may.
  Options.PruneTriviallyFalseEdges = false;
  // An enumeration may hold a value that has no name.
  Options.AssumeReachableDefaultInSwitchStatements = true;
  Options.AddInitializers = true;
  Options.setAllAlwaysAdd();
  std::unique_ptr<CFG> Graph =
      CFG::buildCFG(&F, F.getBody(), &Model.Context, Options);
  if (!Graph)
    return;

  PostOrderCFGView Forward(Graph.get());
  std::vector<const CFGBlock *> Blocks(Forward.begin(), Forward.end());
  std::vector<std::vector<Event>> Events(Graph->getNumBlockIDs());
  EventReader Reader(Model, Wanted);
  for (const CFGBlock *Block : Blocks)
    for (const CFGElement &Element : *Block)
      if (std::optional<CFGStmt> S = Element.getAs<CFGStmt>())
        Reader.read(S->getStmt(), Events[Block->getBlockID()]);
  for (auto [Mention, Id] : Reader.Unseen)
    Always.set(Id);
  for (const Local &L : Model.Names.All)
    if (llvm::any_of(L.Uses,
                     [](const Use &U) { return !U.Mention && U.Does.Reads; }))
      Always.set(L.Id);

  std::vector<Set> OnEntry(Graph->getNumBlockIDs());
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const CFGBlock *Block : llvm::reverse(Blocks)) {
      Set Live;
      for (const CFGBlock *Next : Block->succs())
        if (Next)
          Live |= OnEntry[Next->getBlockID()];
      for (const Event &E : llvm::reverse(Events[Block->getBlockID()])) {
        if (E.Kind == Event::Read)
          Live.set(E.Id);
        else if (E.Kind == Event::Overwrite)
          Live.reset(E.Id);
        else
          Known[E.Before] = Live;
      }
      Changed |= OnEntry[Block->getBlockID()] |= Live;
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
