#include "Analysis/OutlineShapes.h"

#include "Analysis/Cuda.h"
#include "Analysis/Kernels.h"
#include "Analysis/Reshaping.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace regopt {

/// The loops whose counters index an array of the thread.
static llvm::DenseSet<const Stmt *> indexingLoops(const FunctionModel &Model) {
  llvm::DenseSet<const Stmt *> Loops;
  auto Add = [&](const Expr *Index) {
    for (const Local *Input : Model.Values.dependencies(Index))
      Loops.insert(Model.Code.parent(Input->Statement));
  };
  for (const Local &L : Model.Names.All)
    if (L.isOwnObject() && !Model.runtimeIndex(L))
      for (auto [In, Index] : L.Total.Subscripts)
        if (In == &Model.Code)
          Add(Index);
  // A caller's array comes as a pointer.
  for (const Stmt *S : Model.Code.Nodes)
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(S);
        Element && Model.Values.mayPointToLocal(Element->getBase()) &&
        !Model.Values.isRuntime(Element->getIdx()))
      Add(Element->getIdx());
  return Loops;
}

static void addLoops(const FunctionModel &Model, const Legality &Legal,
                     WorkCounter &Counter, FunctionOutline &Out) {
  const Recording &Tokens = Model.Tokens;
  llvm::DenseSet<const Stmt *> Governed;
  for (const Stmt *S : Model.Code.Nodes)
    if (const RecordedDirective *D = Tokens.directiveOf(*S);
        D && D->Parsed.Kind == DirectiveKind::Unroll)
      Governed.insert(statementAfter(*S, Model.Code, Tokens));
  const llvm::DenseSet<const Stmt *> Indexing = indexingLoops(Model);
  llvm::DenseMap<const Stmt *, unsigned> Indices;
  for (const Stmt *S : Model.Code.Nodes) {
    if (!isLoop(*S) || Governed.contains(S))
      continue;
    const std::optional<unsigned> Trips = tripCount(*S, Model.Context);
    const auto *Do = dyn_cast<DoStmt>(S);
    OutlineLoop Loop{.Where = Tokens.lineBefore(startWithHints(Model, *S)),
                     .Trips = Trips,
                     .IndexesArray = Indexing.contains(S)};
    if (!Loop.Where.isValid() || Trips.value_or(2) < 2 ||
        (Do && constantValue(Do->getCond(), Model.Context) == 0) ||
        Legal.ofRepeating(Model.firstOf(*S), Tokens.indexOf(S->getEndLoc())))
      continue;
    const Work Own = Counter.workOf(S);
    Loop.Work = Own.Operations + 2 * Own.Loads;
    for (const Stmt *Outer = S; Outer && !Loop.Parent;
         Outer = Model.Code.parent(Outer))
      if (Indices.contains(Outer))
        Loop.Parent = Indices[Outer];
    Indices[S] = Out.Loops.size();
    Out.Loops.push_back(Loop);
  }
}

/// Missing where the value is only data.
static std::optional<OutlineArgument::RoleType>
roleOf(const FunctionModel &Model, const Expr &Read, unsigned Depth = 0) {
  constexpr unsigned MostSteps = 3;
  std::optional<OutlineArgument::RoleType> Role;
  const Stmt *Child = &Read;
  for (const Stmt *S; (S = Model.Code.parent(Child)); Child = S) {
    const auto *For = dyn_cast<ForStmt>(S);
    if (Child == conditionOf(*S) || (For && Child != For->getBody()))
      return isLoop(*S) ? OutlineArgument::Loops : OutlineArgument::Branches;
    // A callee may do anything with it.
    if (isa<ArraySubscriptExpr, CallExpr>(S))
      Role = OutlineArgument::Indices;
    if (const auto *Group = dyn_cast<DeclStmt>(S); Group && Depth < MostSteps)
      for (const Decl *D : Group->decls())
        if (const Local *L = Model.Names.find(D);
            L && L->variable() && L->variable()->getInit() == Child &&
            !L->type()->isFloatingType())
          for (const Use &U : ArrayRef(L->Uses).take_front(8))
            if (U.Mention)
              Role = std::max(Role, roleOf(Model, *U.Mention, Depth + 1));
    if (!isa<Expr>(S))
      break;
  }
  return Role;
}

/// Of a base, or of a member at any depth. Missing unless there is just one.
static std::optional<unsigned> offsetOf(const CXXRecordDecl &Part,
                                        const CXXRecordDecl *Whole) {
  if (!Whole || !(Whole = Whole->getDefinition()) || Whole->isInvalidDecl())
    return std::nullopt;
  if (declaresSameEntity(&Part, Whole))
    return 0;
  const ASTContext &Context = Part.getASTContext();
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(Whole);
  SmallVector<unsigned> Found;
  for (const CXXBaseSpecifier &Base : Whole->bases())
    if (const CXXRecordDecl *Class = Base.getType()->getAsCXXRecordDecl();
        !Base.isVirtual())
      if (const std::optional<unsigned> Inner = offsetOf(Part, Class))
        Found.push_back(*Inner +
                        Layout.getBaseClassOffset(Class).getQuantity());
  for (const FieldDecl *Field : Whole->fields())
    if (const auto Inner =
            offsetOf(Part, Field->getType()->getAsCXXRecordDecl()))
      Found.push_back(*Inner + Context.getFieldOffset(Field) / CHAR_BIT);
  return Found.size() == 1 ? std::optional(Found.front()) : std::nullopt;
}

/// Where the launch has the value, or nothing.
static std::optional<OutlineArgument> argumentFor(const FunctionModel &Model,
                                                  const NamedValue &Value) {
  const FunctionDecl &F = Model.Code.Function;
  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  const CXXRecordDecl *Class = Method ? Method->getParent() : nullptr;
  OutlineArgument Found;
  QualType T;
  if (Value.Root) {
    Found.Name = Value.Root->getNameAsString();
    T = Value.Root->getType();
  }
  if (!Method) {
    if (!isa_and_nonnull<ParmVarDecl>(Value.Root))
      return std::nullopt;
    Found.Parameter = llvm::find(F.parameters(), Value.Root) - F.param_begin();
  } else if (Class->isLambda()) {
    llvm::DenseMap<const ValueDecl *, FieldDecl *> Fields;
    FieldDecl *This = nullptr;
    Class->getCaptureFields(Fields, This);
    const FieldDecl *Held = Value.Root ? Fields.lookup(Value.Root) : This;
    if (!Held || Held->getType()->isPointerOrReferenceType())
      return std::nullopt;
    Found.Offset = Model.Context.getFieldOffset(Held) / CHAR_BIT;
    T = Held->getType();
  } else if (Value.Root) {
    return std::nullopt;
  }
  for (const FieldDecl *Field : Value.Members) {
    const std::optional<unsigned> Base =
        offsetOf(*cast<CXXRecordDecl>(Field->getParent()),
                 T.isNull() ? Class : T->getAsCXXRecordDecl());
    if (!Base)
      return std::nullopt;
    Found.Offset += *Base + Model.Context.getFieldOffset(Field) / CHAR_BIT;
    if (Field->getIdentifier())
      Found.Name += (Found.Name.empty() ? "" : ".") + Field->getNameAsString();
    T = Field->getType();
  }
  // A dependent base needs it.
  if (!Value.Root && F.isTemplateInstantiation())
    Found.Name.insert(0, "this->");
  Found.Bytes = bytesOf(T, Model.Context);
  Found.IsSigned = T->isSignedIntegerOrEnumerationType();
  Found.IsBool = T->isBooleanType();
  return Found.Bytes <= sizeof(uint64_t) ? std::optional(Found) : std::nullopt;
}

static void addArguments(const FunctionModel &Model, const Legality &Legal,
                         FunctionOutline &Out) {
  const CopyRange Range = CopyRange::ofBody(Model).copyable(Model);
  const TokenIndex First = Range.Before + 1, Last = Range.After - 1;
  if (Legal.ofCopying(First, Last))
    return;
  llvm::MapVector<std::string, std::optional<OutlineArgument>,
                  std::map<std::string, unsigned>>
      ByName;
  for (const Stmt *S : Model.nodesIn(First, Last)) {
    const auto *E = dyn_cast<Expr>(S);
    const auto Value = isa<DeclRefExpr, MemberExpr>(S) &&
                               E->getType()->isIntegralOrEnumerationType()
                           ? NamedValue::of(*E)
                           : std::nullopt;
    std::optional<OutlineArgument> Found =
        Value ? argumentFor(Model, *Value) : std::nullopt;
    const auto Role = Found ? roleOf(Model, *E) : std::nullopt;
    if (!Role)
      continue;
    auto [Known, IsNew] = ByName.try_emplace(Found->Name);
    if (IsNew && !Legal.ofFixing(*Value, First, Last))
      Known->second = Found;
    if (Known->second)
      Known->second->Role = std::max(Known->second->Role, *Role);
  }
  for (const auto &Each : llvm::make_second_range(ByName))
    if (Each)
      Out.Arguments.push_back(*Each);
}

void addShapes(const FunctionModel &Model, const Legality &Legal,
               WorkCounter &Counter, FunctionOutline &Out) {
  const Recording &Tokens = Model.Tokens;
  const FunctionDecl &F = Model.Code.Function;
  if (Model.Code.Damaged || !isa<CompoundStmt>(F.getBody()))
    return;
  addLoops(Model, Legal, Counter, Out);
  if (Out.KernelDirectiveAt.isValid())
    addArguments(Model, Legal, Out);
  if (isKernel(F)) {
    for (const Local &L : Model.Names.All)
      if (isa<ParmVarDecl>(L.Decl) && !isGridConstant(*L.variable()) &&
          (L.Total.Passed || L.Total.Captured || !L.Total.Aliases.empty() ||
           !L.Total.Subscripts.empty()) &&
          !Legal.ofConstParameter(L))
        Out.GridConstants.push_back(L.name());
    return;
  }
  if (isLambdaCallOperator(&F) || F.isDefaulted() || !runsOnDevice(F) ||
      hasInlineDirective(Model.Code, Tokens))
    return;
  Out.InlineDirectiveAt = Tokens.lineBefore(startOfDeclaration(F, Tokens));
  Out.IsNoinline = F.hasAttr<NoInlineAttr>();
  Out.MayInline = (Out.IsNoinline || !F.hasAttr<AlwaysInlineAttr>()) &&
                  !Legal.ofInlining(Inlining::Always);
  Out.MayOutline = !Out.IsNoinline && !Legal.ofInlining(Inlining::Never);
}

llvm::DenseMap<const Body *, std::vector<SourcePos>>
findLaunchesToSplit(ParsedUnit &Whole) {
  const Recording &Tokens = Whole.Tokens;
  llvm::DenseMap<const Body *, std::vector<SourcePos>> Found;
  llvm::DenseMap<const Body *, size_t> Mentions;
  for (const Body *Code : Whole.Functions)
    for (const Stmt *S : Code->Nodes) {
      const auto *Name = dyn_cast<DeclRefExpr>(S);
      if (const auto *F =
              Name ? dyn_cast<FunctionDecl>(Name->getDecl()) : nullptr;
          F && isKernel(*F))
        ++Mentions[Whole.Definitions.of(F)];
      // A template's launch may serve other kernels too.
      const auto Launch = LaunchStatement::of(S);
      if (!Launch || isa_and_nonnull<Expr>(Code->parent(S)) ||
          Code->Function.isTemplated() ||
          Code->Function.isTemplateInstantiation() ||
          runsOnDevice(Code->Function) || S->getBeginLoc().isMacroID())
        continue;
      if (const TokenIndex At = Tokens.indexOf(S->getBeginLoc());
          Tokens[At - 1].Origin != RecordedToken::Injected)
        Found[Whole.Definitions.of(Launch->Kernel)].push_back(
            Tokens.position(At));
    }
  for (auto &[Kernel, Places] : Found)
    if (Places.size() != Mentions[Kernel] ||
        !whyNoSmallerBlocks(Kernel, Whole).empty())
      Places.clear();
  return Found;
}

std::optional<std::pair<unsigned, unsigned>>
findBodyObject(const FunctionDecl &Kernel, const CXXRecordDecl &Class) {
  for (auto [Index, Parameter] : llvm::enumerate(Kernel.parameters()))
    if (const auto Offset =
            offsetOf(Class, Parameter->getType()->getAsCXXRecordDecl()))
      return std::pair(unsigned(Index), *Offset);
  return std::nullopt;
}

} // namespace regopt
