// What the source proves about the launches of each kernel.
//
// Every token that spells a kernel's name must be accounted for: as one of its
// declarations, as the name of something else, or as a launch or a query of the
// runtime. Any other mention may lead to a launch that cannot be seen.
#ifndef REGOPT_ANALYSIS_LAUNCHES_H
#define REGOPT_ANALYSIS_LAUNCHES_H

#include "Analysis/ControlFlow.h"
#include "Analysis/PossibleValues.h"

namespace regopt {

class LaunchFinder {
public:
  explicit LaunchFinder(ParsedUnit &Whole);

  /// Code is the kernel and all that it reaches. RunsBody: it is there to run a
  /// lambda or a functor.
  LaunchLimits limitsOf(const clang::FunctionDecl &Kernel,
                        llvm::ArrayRef<const Body *> Code, bool RunsBody);
  const UnreadCode &unread() const { return Unread; }

private:
  bool isCooperativeLaunch(const clang::CallExpr &Call) const;
  void readFunction(const Body &Code);
  const clang::CallExpr *configurationOf(const clang::CallExpr &Call) const;
  void readUseByPointer(const Body &In, const clang::CallExpr &Call);
  /// Returns the launch or query that the name is for; null if it escapes.
  const clang::CallExpr *readUse(const Body &In,
                                 const clang::DeclRefExpr &Name);
  bool readRuntimeCall(const Body &In, const clang::CallExpr &Call,
                       const clang::Stmt *Kernel, const clang::Decl *Function);
  void addLaunch(const Body &In, const clang::CallExpr &Launch,
                 const clang::Decl *Kernel, std::optional<unsigned> Threads,
                 const clang::Expr *Shared,
                 llvm::ArrayRef<llvm::StringRef> Member = {});
  bool followsOptIn(const Body &In, const clang::CallExpr &Launch,
                    const clang::Decl *Kernel);
  std::optional<unsigned> threadsIn(const clang::Expr &E,
                                    std::vector<llvm::StringRef> Members = {});
  bool mayReadDynamicShared(const Body &Code);

  ParsedUnit &Whole;
  const Recording &Tokens;
  const UnreadCode Unread;
  PossibleValues Numbers;
  /// By canonical declaration.
  llvm::DenseMap<const clang::Decl *, FileLaunches> Found;
  /// The kernels whose address goes elsewhere.
  llvm::DenseSet<const clang::Decl *> Escaped;
  /// The launches and opt-ins that give dynamic shared memory by way of a
  /// pointer: one for each type of kernel. Null stands for any type.
  using CallsByType = llvm::DenseMap<const clang::Type *, SourcePos>;
  CallsByType LaunchedByPointer, OptedInByPointer;
  /// In nvcc's dialect, those of one function, by the launch's last token.
  llvm::DenseMap<TokenIndex, const clang::CallExpr *> Configurations;
  /// By kernel, that function's calls so far that raise the limit on shared
  /// memory.
  llvm::DenseMap<const clang::Decl *, llvm::DenseSet<const clang::Stmt *>>
      OptIns;
  /// That function's, made when it is first needed.
  std::optional<ControlFlow> Flow;
  llvm::DenseSet<clang::SourceLocation> Explained;
  llvm::DenseSet<const clang::IdentifierInfo *> Unexplained;
  llvm::DenseMap<const Body *, bool> ReadsDynamicShared;
  /// The cooperative launches that do not name their kernel.
  llvm::DenseSet<const clang::CallExpr *> UnresolvedCooperative;
  bool HasCooperativeAttribute = false;
  /// A launch that cannot be read may then be a cooperative one.
  bool MentionsCooperation = false;
};

} // namespace regopt

#endif
