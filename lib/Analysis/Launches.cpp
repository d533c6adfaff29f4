#include "Analysis/Launches.h"

#include "Analysis/Cuda.h"
#include "Analysis/Kernels.h"
#include "Target/Gpu.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

static StringRef calleeName(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  return Callee && Callee->getIdentifier() ? Callee->getName() : "";
}

LaunchFinder::LaunchFinder(ParsedUnit &Whole)
    : Whole(Whole), Tokens(Whole.Tokens), Unread(Whole),
      Numbers(Whole, Unread) {
  llvm::DenseSet<const IdentifierInfo *> Names;
  for (const Body *Kernel : Whole.Kernels)
    Names.insert(Kernel->Function.getIdentifier());
  std::vector<const Token *> Spelled;
  for (TokenIndex At = 0; At < Tokens.size(); ++At) {
    const Token &Tok = Tokens[At].Tok;
    if (Tok.isNot(tok::identifier))
      continue;
    HasCooperativeAttribute |=
        Tok.getIdentifierInfo()->isStr("cudaLaunchAttributeCooperative");
    MentionsCooperation |=
        Tok.getIdentifierInfo()->getName().contains("Cooperative") ||
        Tok.getIdentifierInfo()->isStr("this_grid");
    if (Tokens[At].Origin == RecordedToken::Parsed &&
        Names.contains(Tok.getIdentifierInfo()))
      Spelled.push_back(&Tok);
  }
  for (const Body *Code : Whole.Functions)
    readFunction(*Code);
  for (const Token *Tok : Spelled)
    if (!Explained.contains(Tok->getLocation()))
      Unexplained.insert(Tok->getIdentifierInfo());
}

bool LaunchFinder::isCooperativeLaunch(const CallExpr &Call) const {
  const StringRef Name = calleeName(Call);
  return Name.contains("LaunchCooperativeKernel") ||
         (HasCooperativeAttribute && Name.starts_with("cudaLaunchKernelEx"));
}

void LaunchFinder::readFunction(const Body &Code) {
  for (const FunctionDecl *Each : Code.Function.redecls()) {
    Explained.insert(Each->getLocation());
    for (const ParmVarDecl *Parameter : Each->parameters())
      Explained.insert(Parameter->getLocation());
  }
  std::vector<const DeclRefExpr *> Uses;
  Configurations.clear();
  OptIns.clear();
  Flow.reset();
  for (const Stmt *S : Code.Nodes) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(S)) {
      Explained.insert(Name->getLocation());
      if (const auto *F = dyn_cast<FunctionDecl>(Name->getDecl());
          F && isKernel(*F))
        Uses.push_back(Name);
    } else if (const auto *Overloaded = dyn_cast<OverloadExpr>(S)) {
      // Each instantiation resolves it.
      if (Code.Function.isDependentContext())
        Explained.insert(Overloaded->getNameLoc());
    } else if (const auto *Member = dyn_cast<MemberExpr>(S)) {
      Explained.insert(Member->getMemberLoc());
      Explained.insert(Member->getMemberDecl()->getLocation());
    } else if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
      for (const Decl *D : Declarations->decls())
        if (isa<VarDecl>(D))
          Explained.insert(D->getLocation());
    } else if (const auto *Call = dyn_cast<CallExpr>(S);
               Call && calleeName(*Call) == LaunchFunction) {
      // A comma stands between the two.
      Configurations[Tokens.indexOf(Call->getBeginLoc()) - 2] = Call;
    } else if (Call && !Code.Function.isDependentContext() &&
               isCooperativeLaunch(*Call)) {
      UnresolvedCooperative.insert(Call);
    }
  }
  if (Code.Function.isDependentContext())
    return;
  llvm::DenseSet<const CallExpr *> ByName;
  for (const DeclRefExpr *Name : Uses)
    ByName.insert(readUse(Code, *Name));
  for (const Stmt *S : Code.Nodes)
    if (const auto *Call = dyn_cast<CallExpr>(S);
        Call && !ByName.contains(Call))
      readUseByPointer(Code, *Call);
}

/// What stands between `<<<` and `>>>`; null for any other call.
const CallExpr *LaunchFinder::configurationOf(const CallExpr &Call) const {
  if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(&Call))
    return Launch->getConfig();
  return Configurations.empty()
             ? nullptr
             : Configurations.lookup(Tokens.indexOf(Call.getRParenLoc()));
}

std::optional<unsigned>
LaunchFinder::threadsIn(const Expr &E, std::vector<StringRef> Members) {
  unsigned Threads = 1;
  Members.emplace_back();
  for (StringRef Axis : {"x", "y", "z"}) {
    Members.back() = Axis;
    const std::optional<unsigned> Extent = Numbers.largest(E, Members);
    if (!Extent)
      return std::nullopt;
    Threads = llvm::SaturatingMultiply(Threads, *Extent);
  }
  return Threads && Threads <= MaxThreadsPerBlock ? std::optional(Threads)
                                                  : std::nullopt;
}

static const Expr *addressedBy(const Stmt *S) {
  const auto *Address = dyn_cast_or_null<UnaryOperator>(S);
  return Address && Address->getOpcode() == UO_AddrOf ? Address->getSubExpr()
                                                      : nullptr;
}

/// It lies in the arm of an `if` that a constant rules out.
static bool isNeverRun(const Body &In, const Stmt &Launch) {
  for (const Stmt *S = &Launch; S; S = In.parent(S))
    if (const auto *If = dyn_cast_or_null<IfStmt>(In.parent(S)))
      if (const std::optional<int64_t> Holds =
              constantValue(If->getCond(), In.Function.getASTContext());
          Holds && S == (*Holds ? If->getElse() : If->getThen()))
        return true;
  return false;
}

/// Missing where the call's attribute is no constant.
static std::optional<bool> setsSharedLimit(const CallExpr &SetAttribute,
                                           const ASTContext &Context) {
  // The value of cudaFuncAttributeMaxDynamicSharedMemorySize.
  constexpr int64_t Limit = 8;
  const std::optional<int64_t> Which =
      constantValue(SetAttribute.getArg(1), Context);
  return Which ? std::optional(*Which == Limit) : std::nullopt;
}

/// Sizes is empty where they are not known.
static FileLaunches requestOf(std::optional<unsigned> Threads,
                              const std::set<unsigned> &Sizes, bool IsOptedIn) {
  FileLaunches One{Threads, std::nullopt};
  for (const unsigned Bytes : Sizes) {
    One.DynamicSharedBytes = Bytes;
    One.Seen.Requests.insert({Bytes, IsOptedIn});
  }
  if (Sizes.empty())
    One.Seen.Requests.insert({std::nullopt, IsOptedIn});
  return One;
}

/// No path through the function gets to the launch without raising the limit.
bool LaunchFinder::followsOptIn(const Body &In, const CallExpr &Launch,
                                const Decl *Kernel) {
  const auto Calls = OptIns.find(Kernel);
  if (Calls == OptIns.end())
    return false;
  if (!Flow)
    Flow.emplace(In);
  return Flow->alwaysPrecedes(Calls->second, Launch);
}

/// Shared, or that member of it, is the launch's dynamic shared memory. It is
/// null where that cannot be read.
void LaunchFinder::addLaunch(const Body &In, const CallExpr &Launch,
                             const Decl *Kernel,
                             std::optional<unsigned> Threads,
                             const Expr *Shared, ArrayRef<StringRef> Member) {
  Found[Kernel].add(requestOf(
      Threads, Shared ? Numbers.all(*Shared, Member) : std::set<unsigned>(),
      followsOptIn(In, Launch, Kernel)));
}

const CallExpr *LaunchFinder::readUse(const Body &In, const DeclRefExpr &Name) {
  const Decl *Function = Name.getDecl()->getCanonicalDecl();
  FileLaunches &Into = Found[Function];
  const Stmt *Kernel = &Name;
  while (isa_and_nonnull<ParenExpr, CastExpr>(In.parent(Kernel)) ||
         addressedBy(In.parent(Kernel)))
    Kernel = In.parent(Kernel);
  const auto *Call = dyn_cast_or_null<CallExpr>(In.parent(Kernel));
  const SeenLaunches Earlier = Into.Seen;
  if (Call && readRuntimeCall(In, *Call, Kernel, Function)) {
    Into.Cooperative |= UnresolvedCooperative.erase(Call);
  } else if (!Call || Call->getCallee() != Kernel) {
    Escaped.insert(Function);
    return nullptr;
  } else {
    const CallExpr *Configuration = configurationOf(*Call);
    addLaunch(In, *Call, Function,
              Configuration ? threadsIn(*Configuration->getArg(1))
                            : std::nullopt,
              Configuration ? Configuration->getArg(2) : nullptr);
  }
  if (isNeverRun(In, *Call))
    Into.Seen = Earlier;
  return Call;
}

/// False unless it is a function of the runtime that is known, and Kernel is
/// one of its arguments.
bool LaunchFinder::readRuntimeCall(const Body &In, const CallExpr &Call,
                                   const Stmt *Kernel, const Decl *Function) {
  const StringRef Name = calleeName(Call);
  if (!Name.starts_with("cuda") || Call.getCallee() == Kernel ||
      Tokens.isRecorded(Call.getDirectCallee()->getLocation()))
    return false;
  if (Name == "cudaLaunchKernel" || Name == "cudaLaunchCooperativeKernel") {
    addLaunch(In, Call, Function, threadsIn(*Call.getArg(2)), Call.getArg(4));
  } else if (Name.starts_with("cudaLaunchKernelEx") &&
             Call.getArg(1) == Kernel) {
    const Expr *Config = addressedBy(Call.getArg(0)->IgnoreParenImpCasts());
    addLaunch(In, Call, Function,
              Config ? threadsIn(*Config, {"blockDim"}) : std::nullopt, Config,
              {"dynamicSmemBytes"});
  } else if (Name == "cudaFuncSetAttribute") {
    const std::optional<bool> OptsIn = setsSharedLimit(Call, Whole.Context);
    if (OptsIn == true)
      OptIns[Function].insert(&Call);
    if (OptsIn == false)
      return true;
    const std::set<unsigned> Sizes = Numbers.all(*Call.getArg(2));
    Found[Function].add(requestOf(/*Threads=*/0, Sizes, /*IsOptedIn=*/true));
    if (Sizes.empty())
      Found[Function].Seen.UnreadOptIn = Tokens.position(Call.getExprLoc());
  } else {
    return Name.starts_with("cudaOccupancy") ||
           Name.starts_with("cudaFuncGet") || Name.starts_with("cudaFuncSet");
  }
  return true;
}

/// The function type that E points to, or null for `void *`.
static const Type *typeBehind(const Expr &E) {
  const Type *Pointee =
      E.IgnoreParenCasts()->getType()->getPointeeOrArrayElementType();
  return Pointee->isFunctionType()
             ? Pointee->getCanonicalTypeInternal().getTypePtr()
             : nullptr;
}

void LaunchFinder::readUseByPointer(const Body &In, const CallExpr &Call) {
  const StringRef Name = calleeName(Call);
  auto Note = [&](const Expr &Kernel, CallsByType &Calls) {
    if (!isNeverRun(In, Call))
      Calls[typeBehind(Kernel)] = Tokens.position(Call.getExprLoc());
  };
  auto NoteLaunch = [&](const Expr &Kernel, const Expr &Size) {
    if (Numbers.largest(Size) != 0U)
      Note(Kernel, LaunchedByPointer);
  };
  if (const CallExpr *Configuration = configurationOf(Call))
    NoteLaunch(*Call.getCallee(), *Configuration->getArg(2));
  else if (Name == "cudaLaunchKernel" && Call.getNumArgs() > 4)
    NoteLaunch(*Call.getArg(0), *Call.getArg(4));
  else if (Name == "cudaFuncSetAttribute" && Call.getNumArgs() == 3 &&
           setsSharedLimit(Call, Whole.Context) == true)
    Note(*Call.getArg(0), OptedInByPointer);
}

bool LaunchFinder::mayReadDynamicShared(const Body &Code) {
  auto Reads = [&](const Stmt *S) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(S)) {
      const auto *V = dyn_cast<VarDecl>(Name->getDecl());
      return V && isShared(*V) && V->hasExternalStorage();
    }
    if (const auto *Asm = dyn_cast<GCCAsmStmt>(S)) {
      const std::string Ptx = Asm->getAsmString();
      const StringRef Text = Ptx;
      // With no operand to give an address, it names an array itself.
      return Text.contains("_smem_size") ||
             (Text.contains(".shared") &&
              (Text.contains(".extern") || !Asm->getNumInputs()));
    }
    const auto *Call = dyn_cast<CallExpr>(S);
    if (!Whole.Codegen.Relocatable || !Call || Call->isTypeDependent() ||
        isa<CUDAKernelCallExpr>(Call))
      return false;
    // Another file may define the callee.
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (!Callee)
      return !isa<CXXPseudoDestructorExpr>(Call->getCallee());
    return Callee->isVirtualAsWritten() ||
           (!Callee->isDefined() && !Callee->isImplicit() &&
            !Callee->isDefaulted() && !isKernel(*Callee) &&
            Tokens.isRecorded(Callee->getLocation()));
  };
  auto [Known, IsNew] = ReadsDynamicShared.try_emplace(&Code);
  if (IsNew)
    Known->second = (Code.Damaged && Whole.Functions.contains(&Code)) ||
                    llvm::any_of(Code.Nodes, Reads);
  return Known->second;
}

/// Cooperative groups' grid-wide barrier works only in a cooperative launch.
/// That of a plain `thread_group` leads there too, but only for `this_grid`.
static bool syncsGrid(ArrayRef<const Body *> Code) {
  auto Runs = [&](StringRef Name) {
    return llvm::any_of(Code, [&](const Body *Each) {
      return Each->Function.getIdentifier() &&
             Each->Function.getName().starts_with(Name);
    });
  };
  return Runs("this_grid") && Runs("sync_grids");
}

LaunchLimits LaunchFinder::limitsOf(const FunctionDecl &Kernel,
                                    ArrayRef<const Body *> Code,
                                    bool RunsBody) {
  if (Kernel.isDependentContext())
    return {};
  const FunctionDecl &Written = writtenDefinition(Kernel);
  const FileLaunches Seen = Found.lookup(Kernel.getCanonicalDecl());
  LaunchLimits Limits{.InFile = Seen};
  if (!Tokens.isRecorded(Written.getLocation()) ||
      Escaped.contains(Kernel.getCanonicalDecl()) ||
      Unexplained.contains(Kernel.getIdentifier()) || Unread.mayName(Written)) {
    Limits.InFile.add(requestOf(std::nullopt, {}, /*IsOptedIn=*/false));
    Limits.InFile.Cooperative |= MentionsCooperation;
  }

  const SourceManager &SM = Whole.Context.getSourceManager();
  if (llvm::all_of(Written.redecls(), [&](const FunctionDecl *Each) {
        return SM.isWrittenInMainFile(SM.getExpansionLoc(Each->getLocation()));
      }))
    Limits.OpenTo = Kernel.isExternallyVisible() ? LaunchLimits::Declarers
                                                 : LaunchLimits::NoOtherFile;
  // Of a header's template, the link may keep one file's copy for all.
  Limits.ServesOtherFiles =
      Kernel.isExternallyVisible() &&
      (Limits.OpenTo == LaunchLimits::Includers ||
       Kernel.getTemplateSpecializationKind() != TSK_ImplicitInstantiation);
  Limits.IsCooperative = Seen.Cooperative ||
                         (Limits.hasUnreadBlock() && syncsGrid(Code)) ||
                         (Escaped.contains(Kernel.getCanonicalDecl()) &&
                          !UnresolvedCooperative.empty());
  Limits.InFile.Cooperative |= Limits.IsCooperative;
  if (Limits.OpenTo != LaunchLimits::Includers && Limits.InFile.Threads != 0U)
    Limits.Threads = Limits.InFile.Threads;

  auto CallAmong = [&](const CallsByType &Calls) -> std::optional<SourcePos> {
    if (Escaped.contains(Kernel.getCanonicalDecl()))
      for (const Type *Key : {Kernel.getType().getCanonicalType().getTypePtr(),
                              static_cast<const Type *>(nullptr)})
        if (const auto Call = Calls.find(Key); Call != Calls.end())
          return Call->second;
    return std::nullopt;
  };
  if (!Seen.Seen.UnreadOptIn)
    Limits.InFile.Seen.UnreadOptIn = CallAmong(OptedInByPointer);
  // Unless this file does, nobody gives shared memory to a kernel that has no
  // way to use it. A library passes on a size whether a body has one or not.
  if ((RunsBody || !CallAmong(LaunchedByPointer)) &&
      llvm::none_of(Code, [&](const Body *Each) {
        return mayReadDynamicShared(*Each);
      })) {
    Limits.DynamicSharedBytes = Limits.InFile.DynamicSharedBytes =
        Seen.DynamicSharedBytes;
    Limits.HasUnreadSharedSize = !Seen.DynamicSharedBytes;
    return Limits;
  }
  const bool IsForOtherFiles =
      Limits.ServesOtherFiles ||
      (Kernel.isExternallyVisible() && Limits.InFile.Threads == 0U);
  Limits.HasUnreadSharedSize =
      !Limits.InFile.DynamicSharedBytes || IsForOtherFiles;
  if (IsForOtherFiles)
    Limits.InFile.Seen.Requests.emplace();
  if (Limits.OpenTo == LaunchLimits::NoOtherFile)
    Limits.DynamicSharedBytes = Limits.InFile.DynamicSharedBytes;
  return Limits;
}

} // namespace regopt
