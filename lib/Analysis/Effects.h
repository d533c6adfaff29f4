// What one mention of a variable does to it. The mention is followed outwards
// through members, subscripts, casts, local pointers and references, and into
// the functions that it is passed to. Whatever is not understood leaks.
#ifndef REGOPT_ANALYSIS_EFFECTS_H
#define REGOPT_ANALYSIS_EFFECTS_H

#include "Analysis/Body.h"

namespace regopt {

/// An index into the variable, and the function in which it is computed.
using Subscript = std::pair<const Body *, const clang::Expr *>;

struct Effects {
  bool Reads = false;
  bool Writes = false;
  /// Its address may be kept where no one can follow it.
  bool Leaks = false;
  /// A lambda captures it by reference, which is one way to leak.
  bool Captured = false;
  /// A lambda captures it as `this`. Only where captures are followed.
  bool CapturedAsThis = false;
  /// It is cast to a derived class.
  bool Widens = false;
  /// Its address is the function's result.
  bool Returned = false;
  /// A function is given its address.
  bool Passed = false;
  /// That function is never inlined, so the variable has to be in memory.
  bool InMemory = false;
  /// From one part of it, a cast or arithmetic reaches the bytes beside that
  /// part.
  bool Strays = false;
  /// The most that any cast of its address assumes, in bytes.
  unsigned Alignment = 0;
  /// The local pointers and references that come to refer to it.
  llvm::SmallSetVector<const clang::VarDecl *, 1> Aliases;
  llvm::SmallSetVector<Subscript, 2> Subscripts;

  bool evaluated() const { return Reads || Writes || Leaks || Returned; }
  void add(const Effects &Other);
};

class EffectAnalysis {
public:
  /// With FollowsCaptures, a capture by reference does what the lambda's body
  /// does, and is no leak by itself.
  explicit EffectAnalysis(Bodies &All, bool FollowsCaptures = false)
      : All(All), FollowsCaptures(FollowsCaptures) {}

  Effects of(const Body &In, const clang::DeclRefExpr &Mention);
  /// What is done to a temporary, from its making on.
  Effects of(const Body &In, const clang::MaterializeTemporaryExpr &Temporary);
  Effects ofTarget(const Body &In, const clang::CXXThisExpr &This);
  /// What a mention of a pointer or reference does to its target.
  Effects ofTarget(const Body &In, const clang::DeclRefExpr &Mention);
  /// The same for all its mentions.
  const Effects &ofTarget(const Body &In, const clang::VarDecl &Variable) {
    return through(In, &Variable).Does;
  }
  /// Whether making the variable may leave its address somewhere: in itself, or
  /// elsewhere.
  bool constructionLeaks(const clang::VarDecl &V);
  /// The same for the object that a function returns.
  bool resultLeaks(const Body &Code);

private:
  /// How an expression stands to the variable.
  enum class Role {
    /// It is the variable, or a part of it.
    Object,
    /// Its value points into the variable.
    Pointer,
    /// It is a pointer variable whose value does.
    Holder
  };
  struct Summary {
    Effects Does;
    /// Arithmetic is done on the pointer as it was given.
    bool Steps = false;
    /// A pointer that is returned may have come from `&`, not from an array.
    bool ReturnsAddress = false;
  };
  class Follower;

  /// What is done to the target of a pointer or reference variable, or with a
  /// null Variable to the target of `this`.
  const Summary &through(const Body &In, const clang::VarDecl *Variable);
  /// Whether a lambda's body hands out the address of one of its own copies, or
  /// changes one that is `const`.
  bool exposesCopies(const Body &Lambda);
  bool initializerLeaks(const clang::Expr *Init);
  bool constructorLeaks(const clang::CXXConstructorDecl &Constructor);
  bool anyConstructionLeaks(clang::QualType T);

  Bodies &All;
  const bool FollowsCaptures;
  std::map<std::pair<const Body *, const clang::VarDecl *>, Summary> Summaries;
  llvm::DenseMap<const Body *, bool> Exposing, Leaking;
};

} // namespace regopt

#endif
