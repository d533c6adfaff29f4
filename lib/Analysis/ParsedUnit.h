// The functions of one parse, who calls whom, and each one's model on demand.
#ifndef REGOPT_ANALYSIS_PARSEDUNIT_H
#define REGOPT_ANALYSIS_PARSEDUNIT_H

#include "Analysis/Constness.h"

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
};

class ParsedUnit {
public:
  /// Instantiated are the functions that Sema instantiated, in any file.
  ParsedUnit(clang::ASTContext &Context, const Recording &Tokens,
             llvm::ArrayRef<const clang::FunctionDecl *> Instantiated);

  clang::ASTContext &Context;
  const Recording &Tokens;
  Bodies Definitions;
  EffectAnalysis Mentions{Definitions};
  /// Those defined in recorded files. A template precedes its instantiations.
  llvm::SetVector<const Body *> Functions;
  /// In any file.
  llvm::SetVector<const Body *> Kernels;
  /// What the `place` directives that were read so far do.
  llvm::DenseMap<const clang::Decl *, Placement> Placed;
  /// Every pointer parameter of a kernel is `__restrict__`.
  bool RestrictParameters = false;
  /// The answers of isEntangled. No variable stands for `this`.
  std::map<std::pair<const FunctionModel *, const Local *>, bool> Entangled;

  const FunctionModel &modelOf(const Body &Code);
  /// The calls in recorded files.
  llvm::ArrayRef<CallSite> callersOf(const clang::FunctionDecl &F) const;
  /// What From may run in its own thread. It includes From only in a recursion.
  llvm::SetVector<const Body *> reachedFrom(const Body &From);
  /// Directly, or through any function whose address is taken.
  bool mayRecurse(const Body &Code);
  /// Whether F's result may depend on more than its arguments.
  bool readsState(const clang::FunctionDecl *F);

private:
  void add(const clang::FunctionDecl *F);

  llvm::DenseMap<const clang::FunctionDecl *, std::vector<CallSite>> Callers;
  llvm::DenseMap<const clang::FunctionDecl *,
                 std::vector<const clang::FunctionDecl *>>
      Overriders;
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
