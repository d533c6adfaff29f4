#include "Analysis/Cooperation.h"

#include "Analysis/Cuda.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace regopt {

/// For the name of an intrinsic, or for PTX.
static bool soundsCollective(StringRef Text) {
  return llvm::any_of(
      std::array{"sync",   "shfl",       "ballot",  "vote",  "match",
                 "redu",   "activemask", "__any",   "__all", "bar",
                 "_block", "cta",        "cluster", "mma",   "shared",
                 "lane",   "warp",       "elect.",  "sreg",  "matrix",
                 "tcgen",  "setmaxnreg", "griddep", "call"},
      [&](StringRef Word) { return Text.contains_insensitive(Word); });
}

/// One of the compiler's own functions, or of the C library's. Each of those
/// that involves other threads says so in its name.
static bool isIntrinsic(const FunctionDecl &F) {
  const SourceManager &SM = F.getASTContext().getSourceManager();
  return F.getBuiltinID() || F.isImplicit() || F.isDefaulted() ||
         llvm::any_of(F.redecls(), [&](const FunctionDecl *Each) {
           const SourceLocation Loc = SM.getExpansionLoc(Each->getLocation());
           const StringRef File =
               llvm::sys::path::filename(SM.getFilename(Loc));
           return SM.isWrittenInBuiltinFile(Loc) ||
                  (SM.isInSystemHeader(Loc) &&
                   (File.contains("_functions.") ||
                    File.contains("_intrinsics.") ||
                    File.starts_with("__clang_cuda_") ||
                    File.starts_with("mathcalls") || File == "assert.h"));
         });
}

/// Clang reads `threadIdx.x` through a class of its own.
static bool isBuiltinIndexClass(const FunctionDecl &F) {
  const auto *Class = dyn_cast<CXXRecordDecl>(F.getParent());
  return Class && Class->getName().starts_with("__cuda_builtin_");
}

static std::string cooperationOf(const Stmt &S) {
  if (const auto *Asm = dyn_cast<GCCAsmStmt>(&S)) {
    const std::string Ptx = Asm->getAsmString();
    // A special register starts with a letter, and an operand with a digit.
    const bool NamesRegister =
        std::ranges::adjacent_find(Ptx, [](char First, char Second) {
          return First == '%' && llvm::isAlpha(Second);
        }) != Ptx.end();
    return NamesRegister || soundsCollective(Ptx)
               ? "has inline PTX that may involve other threads"
               : "";
  }
  if (const auto *E = dyn_cast<Expr>(&S);
      E && !E->getType().isNull() && E->getType().isVolatileQualified())
    return "uses volatile memory";
  const std::optional<Invocation> Call = Invocation::of(&S);
  if (!Call || (isa<CallExpr>(S) &&
                isa<CXXPseudoDestructorExpr>(cast<CallExpr>(S).getCallee())))
    return "";
  const FunctionDecl *Callee = Call->Callee;
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (!Callee || (Method && Method->isVirtual()))
    return "makes an indirect call";
  const std::string Name = Callee->getNameAsString();
  const bool IsHarmless =
      isIntrinsic(*Callee) ? !Callee->getIdentifier() || !soundsCollective(Name)
                           : Callee->isDefined() && !isKernel(*Callee);
  return IsHarmless ? "" : "calls '" + Name + "'";
}

static std::string about(const Body &Code, const std::string &What) {
  return "'" + Code.Function.getNameAsString() + "' " + What;
}

static std::string findAmong(const Body &In, ArrayRef<const Stmt *> Nodes) {
  if (In.Damaged)
    return about(In, "has code that could not be parsed");
  for (const Stmt *S : Nodes)
    if (const std::string What = cooperationOf(*S); !What.empty())
      return about(In, What);
  return "";
}

CallGraph::Set reachedBy(const Body &In, ArrayRef<const Stmt *> Nodes,
                         ParsedUnit &Whole) {
  CallGraph::Set Called = Whole.calls().implicitCalleesOf(In);
  for (const Stmt *S : Nodes)
    if (Invocation::of(S))
      Called.insert_range(Whole.calls().targetsOf(*S));
  Called = Whole.calls().withCallees(std::move(Called));
  Called.remove_if(
      [](const Body *Each) { return isBuiltinIndexClass(Each->Function); });
  return Called;
}

std::string findCooperation(const Body &In, ArrayRef<const Stmt *> Nodes,
                            ParsedUnit &Whole) {
  std::string Found = findAmong(In, Nodes);
  for (const Body *Code : reachedBy(In, Nodes, Whole))
    if (Found.empty())
      Found = findAmong(*Code, Code->Nodes);
  return Found;
}

namespace {

/// `blockIdx.x` and its kin.
struct IndexRead {
  const DeclRefExpr *Variable = nullptr;
  StringRef Axis;
};

/// Finds the indices that a function reads only to make a global one, or the
/// number of threads in the grid. A launch in smaller blocks keeps both.
class GlobalIndices {
public:
  explicit GlobalIndices(const Body &Code)
      : Context(Code.Function.getASTContext()) {
    for (const Stmt *S : Code.Nodes)
      if (const auto *Operation = dyn_cast<BinaryOperator>(S)) {
        if (Operation->getOpcode() == BO_Mul)
          explainCounts(*Operation);
        else if (Operation->isAdditiveOp())
          explainIndices(*Operation);
      }
  }

  llvm::DenseSet<const DeclRefExpr *> Explained;

private:
  using Terms = SmallVector<const Expr *>;

  /// Through parentheses, and the casts between integers that Keeps allows for
  /// their two widths.
  template <class Test> const Expr *stripped(const Expr *E, Test Keeps) const {
    auto BitsOf = [&](const Expr *Value) {
      const QualType T = Value->getType();
      return T->isIntegerType() ? Context.getTypeSize(T) : 0;
    };
    while (const auto *Cast = dyn_cast<CastExpr>(E = E->IgnoreParens())) {
      if (!BitsOf(Cast) || !BitsOf(Cast->getSubExpr()) ||
          !Keeps(BitsOf(Cast), BitsOf(Cast->getSubExpr())))
        break;
      E = Cast->getSubExpr();
    }
    return E;
  }

  /// An index, and a product of two, is below 2^31.
  const Expr *valueOf(const Expr *E) const {
    return stripped(E, [](uint64_t To, uint64_t) { return To >= 32; });
  }

  /// The operands of a chain of one operation, in which they wrap alike.
  void flatten(const Expr *E, BinaryOperatorKind Kind, Terms &Into) const {
    const auto *Link = dyn_cast<BinaryOperator>(stripped(E, std::equal_to<>()));
    const bool Subtracts =
        Link && Kind == BO_Add && Link->getOpcode() == BO_Sub;
    if (!Link || (Link->getOpcode() != Kind && !Subtracts) ||
        !(Link->getType()->isIntegerType() || Link->getType()->isPointerType()))
      return Into.push_back(E);
    for (const Expr *Side : {Link->getLHS(), Link->getRHS()}) {
      if (Subtracts && Side == Link->getRHS())
        return;
      if (Side->getType()->isPointerType() == Link->getType()->isPointerType())
        flatten(Side, Kind, Into);
      else if (Link->getType()->isPointerType())
        Into.push_back(Side);
    }
  }

  IndexRead read(const Expr *E, StringRef Name) const {
    E = valueOf(E);
    IndexRead Found;
    if (const auto *Member = dyn_cast<MemberExpr>(E)) {
      Found.Axis = Member->getMemberDecl()->getName();
      E = Member->getBase();
    } else if (const auto *Pseudo = dyn_cast<PseudoObjectExpr>(E)) {
      if (const auto *Property =
              dyn_cast<MSPropertyRefExpr>(Pseudo->getSyntacticForm())) {
        Found.Axis = Property->getPropertyDecl()->getName();
        E = cast<OpaqueValueExpr>(Property->getBaseExpr())->getSourceExpr();
      }
    }
    const auto *Mention = dyn_cast<DeclRefExpr>(E->IgnoreParenImpCasts());
    if (Mention && !Found.Axis.empty() && isBuiltinIndex(*Mention->getDecl()) &&
        Mention->getDecl()->getName() == Name && !Explained.contains(Mention))
      Found.Variable = Mention;
    return Found;
  }

  /// Takes the reads if they are there, and all of one axis.
  void explain(std::initializer_list<IndexRead> Reads) {
    for (const IndexRead &Each : Reads)
      if (!Each.Variable || Each.Axis != Reads.begin()->Axis)
        return;
    for (const IndexRead &Each : Reads)
      Explained.insert(Each.Variable);
  }

  void explainCounts(const BinaryOperator &Product) {
    Terms Factors;
    flatten(&Product, BO_Mul, Factors);
    for (const Expr *One : Factors)
      if (read(One, "gridDim").Variable)
        for (const Expr *Other : Factors)
          explain({read(One, "gridDim"), read(Other, "blockDim")});
  }

  void explainIndices(const BinaryOperator &Sum) {
    Terms All;
    flatten(&Sum, BO_Add, All);
    for (const Expr *Term : All)
      if (const auto *Product = dyn_cast<BinaryOperator>(valueOf(Term));
          Product && Product->getOpcode() == BO_Mul)
        for (auto [Block, Size] :
             {std::pair(Product->getLHS(), Product->getRHS()),
              std::pair(Product->getRHS(), Product->getLHS())})
          if (read(Block, "blockIdx").Variable)
            for (const Expr *Thread : All)
              explain({read(Block, "blockIdx"), read(Size, "blockDim"),
                       read(Thread, "threadIdx")});
  }

  const ASTContext &Context;
};

} // namespace

std::string findUseOfBlock(const Body &Kernel, ParsedUnit &Whole) {
  if (hasClusterOrBlockSize(Kernel.Function))
    return about(Kernel, "fixes the size of its clusters or blocks");
  CallGraph::Set All;
  All.insert(&Kernel);
  All.insert_range(reachedBy(Kernel, Kernel.Nodes, Whole));
  for (const Body *Code : All) {
    const GlobalIndices Global(*Code);
    for (const auto &[Named, Mentions] : Code->Mentions) {
      if (const auto *V = dyn_cast<VarDecl>(Named); V && isShared(*V))
        return about(*Code, "uses shared memory");
      if (isBuiltinIndex(*Named) &&
          !llvm::all_of(Mentions, [&](const DeclRefExpr *Mention) {
            return Global.Explained.contains(Mention);
          }))
        return about(*Code, "uses '" + Named->getNameAsString() +
                                "' other than in 'blockIdx.x * blockDim.x + "
                                "threadIdx.x' or 'gridDim.x * blockDim.x'");
    }
  }
  return findCooperation(Kernel, Kernel.Nodes, Whole);
}

} // namespace regopt
