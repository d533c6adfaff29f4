#include "Analysis/Liveness.h"

#include "Analysis/ControlFlow.h"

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

  void read(const ControlFlow::Step &Step, std::vector<Event> &Events) {
    const Stmt *S = Step.Statement;
    if (Step.OnlyStarts) {
      if (Wanted.contains(S))
        Events.push_back({Event::Observe, 0, S});
      return;
    }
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
  llvm::DenseSet<const Stmt *> Wanted;
};

} // namespace

Liveness::Liveness(const FunctionModel &Model, ArrayRef<const Stmt *> Wanted)
    : Model(Model) {
  const ControlFlow Graph(Model.Code);
  if (!Graph.isKnown())
    return;
  std::vector<std::vector<Event>> Events(Graph.Blocks.size());
  EventReader Reader(Model, Wanted);
  for (auto [Block, Own] : llvm::zip(Graph.Blocks, Events))
    for (const ControlFlow::Step &Step : Block.Steps)
      Reader.read(Step, Own);
  for (auto [Mention, Id] : Reader.Unseen)
    Always.set(Id);
  for (const Local &L : Model.Names.All)
    if (llvm::any_of(L.Uses,
                     [](const Use &U) { return !U.Mention && U.Does.Reads; }))
      Always.set(L.Id);

  std::vector<Set> OnEntry(Events.size());
  for (bool Changed = true; std::exchange(Changed, false);)
    for (size_t Block = Events.size(); Block--;) {
      Set Live;
      for (unsigned Next : Graph.Blocks[Block].After)
        Live |= OnEntry[Next];
      for (const Event &E : llvm::reverse(Events[Block])) {
        if (E.Kind == Event::Read)
          Live.set(E.Id);
        else if (E.Kind == Event::Overwrite)
          Live.reset(E.Id);
        else
          Known[E.Before] = Live;
      }
      Changed |= OnEntry[Block] |= Live;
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
