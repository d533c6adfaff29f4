// Which device functions may run which. It errs towards more calls: a call
// through a pointer reaches each function of its type whose address is taken,
// and a virtual call each overrider.
#ifndef REGOPT_ANALYSIS_CALLGRAPH_H
#define REGOPT_ANALYSIS_CALLGRAPH_H

#include "Analysis/Body.h"
#include "llvm/ADT/DenseSet.h"

namespace regopt {

class ParsedUnit;

class CallGraph {
public:
  using Set = llvm::SetVector<const Body *>;

  explicit CallGraph(ParsedUnit &Whole);

  /// The kernels, the user's device functions, and all that they may run.
  const Set &functions() const { return All; }
  const Set &calleesOf(const Body &Code) const { return nodeOf(Code).Callees; }
  const Set &callersOf(const Body &Code) const { return nodeOf(Code).Callers; }
  /// The callees that no expression stands for, such as destructors.
  const Set &implicitCalleesOf(const Body &Code) const {
    return nodeOf(Code).Implicit;
  }
  /// What a call or a construction may run.
  llvm::SmallVector<const Body *, 1> targetsOf(const clang::Stmt &Call) const;

  /// What From may run in its own thread. It includes From only in a recursion.
  Set reachedFrom(const Body &From) const;
  /// Those in From, and all that may run them.
  Set withCallers(Set From) const;
  /// Those in From, and all that they may run.
  Set withCallees(Set From) const;
  /// All that Code or any of its callers may run, and those themselves.
  Set runningBeside(const Body &Code) const {
    return withCallees(withCallers({llvm::from_range, std::array{&Code}}));
  }

  /// It is virtual, or its address is taken.
  bool isCalledIndirectly(const Body &Code) const {
    return Indirect.contains(&Code);
  }
  /// A call through a function pointer may lead to it.
  bool isBehindPointer(const Body &Code) const {
    return BehindPointers.contains(&Code);
  }
  /// Other files may call it, or code that Clang could not parse does.
  bool hasUnseenCallers(const Body &Code) const {
    return Exposed.contains(&Code);
  }
  bool isNamedInDamagedCode(const Body &Code) const {
    return NamedInDamage.contains(&Code);
  }
  /// The user declared it, and another file defines it.
  bool isDefinedElsewhere(const clang::FunctionDecl &F) const;

  /// It may itself call a function that this file does not have.
  bool leavesFile(const Body &Code) const { return nodeOf(Code).Leaves; }
  /// Whether it may call itself, also by way of code that cannot be seen.
  bool mayRecurse(const Body &Code) const;
  /// A recursion in this file holds any number of its frames, or calls it.
  bool runsInRecursion(const Body &Code) const {
    return InRecursion.contains(&Code);
  }
  /// Some kernel or function runs both it and such a recursion.
  bool runsWithRecursion(const Body &Code) const {
    return BesideRecursion.contains(&Code);
  }

private:
  struct Node {
    Set Callees, Callers, Implicit;
    /// It may call a function that this file does not have.
    bool Leaves = false;
  };

  const Node &nodeOf(const Body &Code) const;
  const Body *add(const clang::FunctionDecl *F);
  void noteAddresses(const clang::Stmt *S);
  void noteAddresses(const clang::ValueDecl &Named);
  void noteAddress(const clang::FunctionDecl &F);
  void noteOverriders(const clang::CXXRecordDecl &Class);
  void discover(const Body &Code);
  void connect(const Body &Code);
  void connect(const Body &From, const Body *To, bool IsImplicit);
  void readDamagedCode();
  void addOverriders(const clang::FunctionDecl &F,
                     llvm::SmallVectorImpl<const Body *> &Targets) const;
  bool isVisibleOutside(const Body &Code) const;
  Set closure(Set From, Set Node::*Next) const;
  Set leftByCycles(Set Node::*From, Set Node::*To) const;
  bool callsAtRunTime(const Body &Caller, const Body &Callee) const;
  void findRecursion();

  ParsedUnit &Whole;
  Set All;
  /// Indirect holds the virtual functions too.
  Set Addressed, Indirect;
  std::map<const Body *, Node> Nodes;
  llvm::DenseSet<const Body *> BehindPointers, Exposed, NamedInDamage;
  llvm::DenseSet<const clang::Decl *> Visited;
  /// By the canonical declaration of each method that they override.
  llvm::DenseMap<const clang::Decl *, Set> Overriders;
  Set InRecursion, BesideRecursion;
};

} // namespace regopt

#endif
