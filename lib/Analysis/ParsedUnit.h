// The functions of one parse, who calls whom, and each one's model on demand.
#ifndef REGOPT_ANALYSIS_PARSEDUNIT_H
#define REGOPT_ANALYSIS_PARSEDUNIT_H

#include "Analysis/AddressFlow.h"
#include "Analysis/Constness.h"
#include "Analysis/InlinePtx.h"
#include "Analysis/Owners.h"
#include "Analysis/Rounding.h"
#include "Model/Rewrite.h"

namespace regopt {

struct CallSite {
  const Body *In;
  Invocation Call;
};

/// For a function whose tokens were recorded.
struct FunctionModel {
  FunctionModel(const Body &Code, ParsedUnit &Whole);

  const Body &Code;
  ParsedUnit &Whole;
  const Recording &Tokens;
  clang::ASTContext &Context;
  Locals Names;
  Constness Values;

  TokenIndex firstOf(const clang::Stmt &S) const {
    return Tokens.indexOf(S.getBeginLoc());
  }
  bool onHostToo() const;
  /// The first index into L that no inlining or unrolling makes constant.
  const clang::Expr *runtimeIndex(const Local &L) const;
  /// The statements and expressions that start from First to Last.
  llvm::ArrayRef<const clang::Stmt *> nodesIn(TokenIndex First,
                                              TokenIndex Last) const;

private:
  /// Sorted by their first tokens, when they are first asked for.
  mutable std::vector<const clang::Stmt *> SortedNodes;
  mutable std::vector<TokenIndex> Starts;
};

class ParsedUnit {
public:
  /// Instantiated are the functions that Sema instantiated, in any file.
  ParsedUnit(clang::ASTContext &Context, const Recording &Tokens,
             llvm::ArrayRef<const clang::FunctionDecl *> Instantiated,
             const RewriteOptions &Options);

  clang::ASTContext &Context;
  const Recording &Tokens;
  const CodegenOptions &Codegen;
  const bool OutputIsKept;
  Bodies Definitions;
  EffectAnalysis Mentions{Definitions};
  /// Those defined in recorded files. A template precedes its instantiations.
  llvm::SetVector<const Body *> Functions;
  /// Device functions for other files whose bodies the user did not write:
  /// `= default` outside a class, and a library's explicit instantiations.
  llvm::SetVector<const Body *> Unwritten;
  /// In any file.
  llvm::SetVector<const Body *> Kernels;
  /// What the `place` directives that were read so far do.
  llvm::DenseMap<const clang::Decl *, Placement> Placed;
  /// Those defined outside functions in recorded files.
  std::vector<const clang::VarDecl *> Globals;

  /// The analyses of the whole unit, each made when it is first asked for.
  const CallGraph &calls() { return once(Calls, *this); }
  const AddressFlow &addresses() { return once(Addresses, *this); }
  InlinePtx &inlinePtx() { return once(Ptx, calls()); }
  Owners &owners() { return once(Objects, *this); }
  const Rounding &rounding() { return once(Inexact, *this); }

  const FunctionModel &modelOf(const Body &Code);
  /// Under -rdc, this file's code has it even if nothing here calls it.
  bool isEmittedForOthers(const clang::FunctionDecl &F) const;
  /// The device link may give this file's definition to other files' calls.
  bool mayServeOthers(const clang::FunctionDecl &F) const;
  /// The calls in recorded files.
  llvm::ArrayRef<CallSite> callersOf(const clang::FunctionDecl &F) const;
  /// Whether F's result may depend on more than its arguments.
  bool readsState(const clang::FunctionDecl *F);

private:
  void add(const clang::FunctionDecl *F);
  template <class T, class Input>
  static T &once(std::optional<T> &Known, Input &From) {
    return Known ? *Known : Known.emplace(From);
  }

  std::optional<CallGraph> Calls;
  std::optional<AddressFlow> Addresses;
  std::optional<InlinePtx> Ptx;
  std::optional<Owners> Objects;
  std::optional<Rounding> Inexact;
  llvm::DenseMap<const clang::FunctionDecl *, std::vector<CallSite>> Callers;
  llvm::DenseMap<const clang::FunctionDecl *, bool> ReadsState;
  llvm::DenseMap<const Body *, std::unique_ptr<FunctionModel>> Models;
  llvm::DenseMap<std::pair<const Body *, const Local *>, const clang::Expr *>
      RuntimeIndices;
  friend struct FunctionModel;
};

/// A variable outside any function's frame whose value the compiler cannot
/// know.
bool isMutableGlobal(const clang::ValueDecl &D);

} // namespace regopt

#endif
