#include "Analysis/ControlFlow.h"

#include "clang/Analysis/Analyses/PostOrderCFGView.h"
#include "clang/Analysis/CFG.h"

using namespace clang;

namespace regopt {

ControlFlow::ControlFlow(const Body &Code) {
  const FunctionDecl &F = Code.Function;
  if (F.isDependentContext() || Code.Damaged)
    return;
  CFG::BuildOptions Options;
  // A branch that this instantiation never takes, another may.
  Options.PruneTriviallyFalseEdges = false;
  // An enumeration may hold a value that has no name.
  Options.AssumeReachableDefaultInSwitchStatements = true;
  Options.AddInitializers = true;
  Options.setAllAlwaysAdd();
  const std::unique_ptr<CFG> Graph =
      CFG::buildCFG(&F, F.getBody(), &F.getASTContext(), Options);
  if (!Graph)
    return;

  PostOrderCFGView Order(Graph.get());
  std::vector<unsigned> Indices(Graph->getNumBlockIDs());
  for (const CFGBlock *Each : Order) {
    Indices[Each->getBlockID()] = Blocks.size();
    Blocks.push_back({.IsExit = Each == &Graph->getExit()});
  }
  llvm::DenseSet<const Stmt *> Started;
  for (const CFGBlock *Each : Order) {
    const unsigned Index = Indices[Each->getBlockID()];
    std::vector<Step> &Steps = Blocks[Index].Steps;
    // In this order, the first part met of a statement is the first to run.
    auto Start = [&](const Stmt *S) {
      for (; S && Started.insert(S).second; S = Code.parent(S))
        Steps.push_back({S, true});
    };
    for (const CFGElement &Element : *Each)
      if (std::optional<CFGStmt> S = Element.getAs<CFGStmt>()) {
        Start(S->getStmt());
        Steps.push_back({S->getStmt()});
      }
    Start(Each->getTerminatorStmt());
    for (const CFGBlock *Next : Each->succs())
      if (Next) {
        Blocks[Index].After.push_back(Indices[Next->getBlockID()]);
        Blocks[Indices[Next->getBlockID()]].Before.push_back(Index);
      }
  }
}

bool ControlFlow::alwaysPrecedes(const llvm::DenseSet<const Stmt *> &Earlier,
                                 const Stmt &Later) const {
  // The graph leaves out what only an exception leads to.
  if (llvm::none_of(Blocks, [&](const Block &Each) {
        return llvm::any_of(
            Each.Steps, [&](const Step &S) { return S.Statement == &Later; });
      }))
    return false;
  llvm::SetVector<unsigned> Reached;
  Reached.insert(0);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const Block &Each = Blocks[Reached[Next]];
    const auto First = llvm::find_if(Each.Steps, [&](const Step &S) {
      return !S.OnlyStarts &&
             (S.Statement == &Later || Earlier.contains(S.Statement));
    });
    if (First == Each.Steps.end())
      Reached.insert_range(Each.After);
    else if (First->Statement == &Later)
      return false;
  }
  return true;
}

} // namespace regopt
