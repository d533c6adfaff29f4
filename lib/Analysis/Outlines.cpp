#include "Analysis/Outlines.h"

#include "Analysis/Crossings.h"
#include "Analysis/Cuda.h"
#include "Analysis/DirectUses.h"
#include "Analysis/KernelBodies.h"
#include "Analysis/KernelHints.h"
#include "Analysis/Kernels.h"
#include "Analysis/OutlineShapes.h"
#include "Analysis/ParameterCopies.h"
#include "Analysis/Parameters.h"
#include "Analysis/Products.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace regopt {
namespace {

class OutlineReader {
public:
  OutlineReader(const FunctionModel &Model, WorkCounter &Counter)
      : Model(Model), Tokens(Model.Tokens), Counter(Counter) {}

  FunctionOutline run() {
    const FunctionDecl &F = Model.Code.Function;
    Out.Name = displayName(F);
    Out.Mangled = mangledName(F);
    Out.IsKernel = isKernel(F);
    Out.WhyNoCall = reasonOf(Legal.ofCalls());
    Out.HasUnseenCallers = Model.Whole.calls().hasUnseenCallers(Model.Code);
    const bool IsLambda = isLambdaCallOperator(&F);
    const bool TakesBudget =
        Out.IsKernel || F.getOverloadedOperator() == OO_Call;
    Out.Begin = Tokens.position(startOfDeclaration(F, Tokens));
    if (TakesBudget)
      Out.KernelDirectiveAt =
          IsLambda ? Tokens.lineBefore(Tokens.next(Model.firstOf(*F.getBody())))
                   : Out.Begin;
    Out.End = Tokens.position(F.getBody()->getEndLoc());
    for (const RecordedDirective *D : kernelDirectives(F, Tokens))
      Out.KernelDirectives.push_back(Tokens.span(D->Range));
    for (const Local &L : Model.Names.All)
      if (L.isOwnObject()) {
        Indices[L.Id] = Out.Variables.size();
        Out.Variables.push_back(describe(L));
      } else if (const VarDecl *V = L.variable();
                 V && L.Statement && isAutomatic(*V) &&
                 (V->getType()->isReferenceType()
                      ? extendsTemporary(V->getInit())
                      : isa<DecompositionDecl>(V))) {
        Out.Variables.push_back(describeUnnamed(L));
      }
    addGaps();
    addShapes(Model, Legal, Counter, Out);
    return std::move(Out);
  }

private:
  std::string whyNotPlaced(const Local &L, Placement Where) const {
    Verdict No = Legal.ofPlacing(L, Where);
    // Only the rewritten text can show what is left once its references go.
    if (No && Where == Placement::Registers &&
        !findDirectUses(Model, L).empty())
      No.reset();
    if (!No)
      No = Legal.ofRelocating(L, Where);
    if (!No && Where == Placement::Shared && Legal.ofSharedMemory())
      return "its function may call itself";
    return reasonOf(No);
  }

  OutlineVariable describe(const Local &L) const {
    OutlineVariable V;
    V.Name = L.name();
    V.Where = Tokens.position(L.Decl->getLocation());
    V.Bytes = bytesOf(L.type(), Model.Context);
    V.IsArray = L.type()->isArrayType() ||
                (L.type()->isRecordType() && !L.Total.Subscripts.empty());
    V.IsInteger = Model.Context.getBaseElementType(L.type())->isIntegerType();
    V.IsParameter = !L.Statement;
    const auto *Record =
        Model.Context.getBaseElementType(L.type())->getAsRecordDecl();
    V.IsVolatile = L.type().isVolatileQualified() ||
                   (Record && Record->hasVolatileMember());
    V.IsConstant = !Model.Values.isRuntime(L, L.ScopeEnd);
    V.IsPlaced = Model.Whole.Placed.contains(L.Decl);
    if (L.Statement && isa<CompoundStmt>(Model.Code.parent(L.Statement))) {
      V.Declaration = Tokens.lineBefore(Model.firstOf(*L.Statement));
      V.Declarators =
          llvm::count_if(L.Statement->decls(), llvm::IsaPred<VarDecl>);
    }
    for (auto [Where, Why] : llvm::enumerate(V.WhyNotPlaced))
      Why = V.Declaration.isValid()
                ? whyNotPlaced(L, Placement(Where))
                : "no directive can stand before its declaration";
    if (!L.Statement && (V.IsArray || L.Total.Passed || L.Total.Captured))
      V.WithoutCopy = editsToSpareCopy(Model, Legal, L);
    addReasonsForMemory(L, V);
    return V;
  }

  /// The object behind a structured binding, or a temporary that a reference
  /// keeps alive.
  OutlineVariable describeUnnamed(const Local &L) const {
    OutlineVariable V{
        .Name = L.name(),
        .Where = Tokens.position(L.Decl->getLocation()),
        .Bytes = bytesOf(L.type().getNonReferenceType(), Model.Context)};
    V.WhyNotPlaced.fill("the object has no name of its own");
    std::vector<const Local *> Names = {&L};
    if (const auto *Whole = dyn_cast<DecompositionDecl>(L.Decl)) {
      for (const BindingDecl *Each : Whole->bindings())
        Names.push_back(Model.Names.find(Each));
      V.Name = "[" +
               llvm::join(llvm::map_range(
                              llvm::drop_begin(Names),
                              [](const Local *Each) { return Each->name(); }),
                          ", ") +
               "]";
    }
    for (const Local *Each : Names)
      for (const Use &U : Each->Uses)
        V.UseLines.insert(Tokens.position(U.At).Line);
    return V;
  }

  void addReasonsForMemory(const Local &L, OutlineVariable &V) const {
    V.IsPassed = L.Total.Passed || !L.Total.Aliases.empty();
    if (const Expr *Index = Model.runtimeIndex(L)) {
      V.RuntimeIndex = Tokens.position(Index->getBeginLoc());
      const Body &In = *llvm::find_if(L.Total.Subscripts, [&](auto &Each) {
                          return Each.second == Index;
                        })->first;
      V.IndexText =
          Tokens.asLine(Tokens.inFile(In.parent(Index)->getSourceRange()));
    }
    if (const Expr *Choice = findChoiceOfArrays(Model, L))
      V.Choice = Tokens.position(Choice->getBeginLoc());
    if (const auto *Made =
            dyn_cast_or_null<CXXConstructExpr>(L.variable()->getInit());
        Made && Made->getNumArgs() == 1)
      if (const ValueDecl *From = namedVariable(Made->getArg(0));
          From && From->getType().getNonReferenceType()->isRecordType())
        V.CopyOf = From->getNameAsString();
    for (auto [In, Index] : L.Total.Subscripts)
      if (!V.LoopIndex && In == &Model.Code && !Model.Values.isRuntime(Index) &&
          !Index->isEvaluatable(Model.Context))
        V.LoopIndex = Tokens.position(Index->getBeginLoc());
    for (const Use &U : L.Uses) {
      SourcePos At = Tokens.position(U.At);
      if (!V.AddressTaken && U.Does.Leaks)
        V.AddressTaken = At;
      V.UseLines.insert(At.Line);
    }
    for (const VarDecl *Alias : L.Total.Aliases)
      if (const Local *Own = Model.Names.find(Alias))
        for (const Use &U : Own->Uses)
          V.UseLines.insert(Tokens.position(U.At).Line);
  }

  OutlineGap gapIn(const CompoundStmt &Block, unsigned Number) const {
    OutlineGap Gap;
    Gap.Block = Number;
    Gap.Trips = 1;
    Gap.WhyNoBoundary = reasonOf(Legal.ofBoundary(Block));
    for (const Stmt *S = &Block; S; S = Model.Code.parent(S)) {
      if (!isLoop(*S))
        continue;
      ++Gap.LoopDepth;
      std::optional<unsigned> Trips = tripCount(*S, Model.Context);
      if (Trips && Gap.Trips)
        Gap.Trips = llvm::SaturatingMultiply(*Gap.Trips, *Trips);
      else
        Gap.Trips.reset();
    }
    return Gap;
  }

  void addGap(OutlineGap Gap, TokenIndex At, const Liveness::Set &Live) {
    Gap.Where = Tokens.lineBefore(At);
    if (!Gap.Where.isValid())
      return;
    Gap.PartsProduct = Products.crosses(At);
    for (unsigned Id : Live)
      if (const Local &L = Model.Names.All[Id];
          L.isOwnObject() && L.Declared < At && At <= L.ScopeEnd &&
          (Model.Values.isRuntime(L, At) ||
           Out.Variables[Indices[Id]].IsConstant))
        Gap.Live.push_back(Indices[Id]);
    Out.Gaps.push_back(std::move(Gap));
  }

  void addGaps() {
    std::vector<std::pair<const CompoundStmt *, std::vector<BlockEntry>>>
        Blocks;
    std::vector<const Stmt *> Statements;
    for (const Stmt *S : Model.Code.Nodes)
      if (const auto *Block = dyn_cast<CompoundStmt>(S);
          Block && !Block->body_empty() &&
          !isa_and_nonnull<StmtExpr>(Model.Code.parent(Block))) {
        Blocks.emplace_back(Block, entriesOf(*Block, Tokens));
        for (const BlockEntry &Entry : Blocks.back().second)
          Statements.push_back(Entry.Statement);
      }
    Liveness Live(Model, Statements);
    for (auto [Number, Block] : llvm::enumerate(Blocks)) {
      const OutlineGap Empty = gapIn(*Block.first, Number);
      for (const BlockEntry &Entry : Block.second) {
        if (Entry.Labelled || Tokens.directiveOf(*Entry.Statement))
          continue;
        OutlineGap Gap = Empty;
        Gap.BeforeLoop = isLoop(*withoutHints(Entry.Statement));
        const Work Own = Counter.workOf(Entry.Statement);
        Gap.Operations = Own.Operations;
        Gap.Loads = Own.Loads;
        Gap.WhyNoBoundary = reasonOf(Legal.ofBoundary(*Entry.Statement));
        if (Gap.BeforeLoop && !Legal.ofSharedMemory()) {
          const Stmt *Past = &Entry == &Block.second.back()
                                 ? Entry.Statement
                                 : (&Entry + 1)->Statement;
          const Stretch Loop{Entry.Statement, Past, Entry.First, Entry.Last,
                             Tokens.indexOf(Block.first->getRBracLoc())};
          for (const Local *L : Held.idleIn(Loop, Live.before(*Loop.Start)))
            Gap.Idle.push_back(Indices[L->Id]);
        }
        addGap(Gap, Tokens.next(Entry.First - 1),
               Live.before(*Entry.Statement));
      }
      if (!Block.second.empty() && fallsThrough(Block.first))
        addGap(Empty, Tokens.indexOf(Block.first->getRBracLoc()),
               Live.namedLater(*Block.first,
                               Tokens.indexOf(Block.first->getRBracLoc())));
    }
    llvm::stable_sort(Out.Gaps, [](const OutlineGap &A, const OutlineGap &B) {
      return A.Where < B.Where;
    });
  }

  const FunctionModel &Model;
  const Recording &Tokens;
  WorkCounter &Counter;
  const Legality Legal{Model};
  const Crossings Held{Model, Legal};
  const OpenProducts Products{Model};
  FunctionOutline Out;
  llvm::DenseMap<unsigned, unsigned> Indices;
};

/// The C library's `assert` is a `?:` whose second arm reports the failure.
bool hasAssertWithEffect(const Body *Code) {
  return llvm::any_of(Code->Nodes, [&](const Stmt *S) {
    const auto *Call = dyn_cast<CallExpr>(S);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    if (!Callee || !Callee->getIdentifier() ||
        Callee->getName() != "__assert_fail" ||
        Code->Function.isDependentContext())
      return false;
    const auto *Test = dyn_cast<ConditionalOperator>(Code->writtenParent(S));
    return !Test || Test->getCond()->HasSideEffects(Callee->getASTContext());
  });
}

} // namespace

std::vector<FunctionOutline> outlineFunctions(ParsedUnit &Whole) {
  llvm::MapVector<const Body *, unsigned> Chosen;
  llvm::DenseMap<const Body *, const Body *> BodyOf;
  llvm::DenseSet<const Body *> InLibrary;
  for (const Body *Kernel : Whole.Kernels) {
    if (Kernel->Function.isDependentContext())
      continue;
    const std::vector<CarriedOperator> Carried = carriedBy(*Kernel, Whole);
    const CarriedOperator *Own = bodyAmong(Carried, *Kernel, Whole);
    const bool ServesUser = Own && !isLibraryCode(*Own->Code, *Kernel, Whole);
    if (Own)
      BodyOf[Kernel] = Own->Code;
    auto Choose = [&](const Body *Code) {
      const bool IsRecorded = Whole.Functions.contains(Code);
      if (IsRecorded || Code == Kernel)
        Chosen.try_emplace(Code, Chosen.size());
      if (!IsRecorded || (ServesUser && isLibraryCode(*Code, *Kernel, Whole)))
        InLibrary.insert(Code);
    };
    Choose(Kernel);
    llvm::for_each(Whole.calls().reachedFrom(*Kernel), Choose);
  }
  llvm::DenseMap<SourceLocation, std::vector<const FunctionDecl *>> Instances;
  auto SiblingsOf = [&](const FunctionDecl &F) -> auto & {
    return Instances[F.getBody()->getBeginLoc()];
  };
  for (const Body *Code : llvm::make_first_range(Chosen))
    SiblingsOf(Code->Function).push_back(&Code->Function);

  std::vector<FunctionOutline> All;
  WorkCounter Counter(Whole);
  const auto Launches = findLaunchesToSplit(Whole);
  const bool MayDropAsserts =
      llvm::none_of(Whole.Functions, hasAssertWithEffect);
  for (auto [Code, Index] : Chosen) {
    const FunctionDecl &F = Code->Function;
    FunctionOutline &Outline = All.emplace_back(
        Whole.Functions.contains(Code)
            ? OutlineReader(Whole.modelOf(*Code), Counter).run()
            : FunctionOutline{.Name = displayName(F),
                              .Mangled = mangledName(F),
                              .IsKernel = true,
                              .Begin = Whole.Tokens.position(F.getBeginLoc()),
                              .End = Whole.Tokens.position(F.getEndLoc())});
    Outline.InLibrary = InLibrary.contains(Code);
    if (!Outline.InLibrary)
      Outline.When = conditionFor(F, SiblingsOf(F));
    Outline.MayDropAsserts = MayDropAsserts;
    Outline.Launches = Launches.lookup(Code);
    if (auto *Found = Chosen.find(BodyOf.lookup(Code)); Found != Chosen.end()) {
      Outline.Body = Found->second;
      Outline.BodyObject = findBodyObject(
          F, *cast<CXXMethodDecl>(Found->first->Function).getParent());
    }
    for (const Body *Reached : Whole.calls().reachedFrom(*Code))
      if (auto *Found = Chosen.find(Reached); Found != Chosen.end())
        Outline.Reaches.push_back(Found->second);
  }
  return All;
}

} // namespace regopt
