#include "Analysis/Marks.h"

#include "Analysis/Captures.h"
#include "Analysis/Conditionals.h"
#include "Analysis/Cuda.h"
#include "Analysis/Numbers.h"
#include "Analysis/Placements.h"
#include "Analysis/Regions.h"
#include "Analysis/Reshaping.h"
#include "Directive/Pairing.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"

using namespace clang;

namespace regopt {

Site siteOf(const RecordedDirective &D, const Recording &Tokens,
            const SourceManager &SM) {
  return {D.Parsed, Spot{Tokens.span(D.Range)}, Tokens.path(D.Home),
          SM.isWrittenInMainFile(SM.getExpansionLoc(D.Range.getBegin()))};
}

static void report(const ParseError &Error, const Recording &Tokens,
                   const SourceManager &SM, Facts &Out) {
  Diagnostic &D = Out.Diags.error(Tokens.position(SM.getFileLoc(Error.Where)),
                                  Error.Message);
  for (const auto &[Where, Message] : Error.Notes)
    D.note(Tokens.position(Where), Message);
}

bool reportParseErrors(const Recording &Tokens, const SourceManager &SM,
                       SourceRange Range, Facts &Out) {
  CharSourceRange Written = SM.getExpansionRange(Range);
  bool Any = false;
  for (const ParseError &Error : Tokens.Errors) {
    if (Error.Where.isInvalid() || !Tokens.pragmaInArguments(Error).empty() ||
        !SM.isPointWithin(SM.getExpansionLoc(Error.Where), Written.getBegin(),
                          Written.getEnd()))
      continue;
    report(Error, Tokens, SM, Out);
    Any = true;
  }
  return Any;
}

static void reportMisplaced(const RecordedDirective &D, const Recording &Tokens,
                            Facts &Out) {
  const SourcePos Where = Tokens.position(D.Range.getBegin());
  if (D.Parsed.startsBody()) {
    Out.Diags.error(Where, D.Parsed.Kind == DirectiveKind::Inline
                               ? "'inline' must stand just before the "
                                 "definition of a device function or a kernel"
                               : "'specialize' and 'grid_constant' must stand "
                                 "just before the definition of a kernel or an "
                                 "'operator()', or first in a lambda");
    return;
  }
  Out.Diags
      .error(Where, D.Parsed.Kind == DirectiveKind::Launch
                        ? "this directive must stand before a statement"
                        : "this directive must stand between two statements of "
                          "a block in device code")
      .advise(
          Tokens[Tokens.previous(Tokens.indexOf(D.First))].Tok.isAnnotation()
              ? "put it before '#pragma unroll', which must stay next to "
                "its loop"
              : "the body of an 'if' or of a loop needs braces around it");
}

/// Reads one function.
class Marks::Reader {
public:
  struct Mark {
    const RecordedDirective *Written;
    const Stmt *Statement;
    /// Null before a statement that is the whole body of another.
    const CompoundStmt *Block = nullptr;
    /// Its place among the block's entries.
    unsigned Entry = 0;
  };

  Reader(Marks &Owner, ParsedUnit &Whole, const Body &Code,
         std::vector<Mark> All, Facts &Out)
      : Owner(Owner), Whole(Whole), Tokens(Whole.Tokens), Code(Code),
        All(std::move(All)), Out(Out) {}

  void read() {
    readLaunches();
    if (All.empty() || !standBetweenStatements() || !isDeviceCode() ||
        !isIntact())
      return;
    std::vector<PlacedDirective> InOrder;
    for (const Mark &M : All)
      InOrder.push_back({&M.Written->Parsed,
                         Tokens.position(M.Written->Range.getBegin()),
                         M.Block});
    std::optional<std::map<unsigned, unsigned>> Paired =
        pairRegions(InOrder, Out.Diags);
    if (!Paired)
      return;
    Ends = std::move(*Paired);
    describeAll(Whole.modelOf(Code));
  }

private:
  /// They stand in host code, of which nothing else need be understood.
  void readLaunches() {
    llvm::erase_if(All, [&](const Mark &M) {
      if (M.Written->Parsed.Kind != DirectiveKind::Launch)
        return false;
      MarkFacts &Facts = Out.Marks.emplace_back(describeWords(M));
      if (!Facts.FromPattern && Facts.IsChosen)
        describeLaunch(Whole, Code, *M.Statement,
                       readNumber(M, Quantity::Threads, Facts)->Value, Facts);
      return true;
    });
  }

  /// Only directives stand before it, in a function that can have it.
  bool startsBody(const Mark &M) const {
    const FunctionDecl &F = Code.Function;
    if (M.Block != F.getBody() ||
        (M.Written->Parsed.Kind == DirectiveKind::Entry && !isKernel(F) &&
         F.getOverloadedOperator() != OO_Call))
      return false;
    return llvm::all_of(
        llvm::make_range(M.Block->body_begin(),
                         llvm::find(M.Block->body(), M.Statement)),
        [&](const Stmt *S) { return Tokens.directiveOf(*S); });
  }

  bool standBetweenStatements() {
    bool Good = true;
    for (Mark &M : All) {
      if (M.Written->Parsed.governsStatement() &&
          isa<BinaryOperator>(Code.parent(M.Statement)))
        continue;
      const Stmt *Parent = Code.parent(M.Statement);
      while (isa_and_nonnull<LabelStmt, SwitchCase>(Parent))
        Parent = Code.parent(Parent);
      M.Block = dyn_cast_or_null<CompoundStmt>(Parent);
      const Token &Before =
          Tokens[Tokens.previous(Tokens.indexOf(M.Written->First))].Tok;
      bool EndsExpression = M.Block && M.Block->body_back() == M.Statement &&
                            isa_and_nonnull<StmtExpr>(Code.parent(M.Block));
      if (!M.Block || EndsExpression ||
          Before.is(tok::annot_pragma_loop_hint) ||
          (M.Written->Parsed.startsBody() && !startsBody(M)) ||
          Tokens[M.Written->Next].Tok.is(tok::kw_else)) {
        reportMisplaced(*M.Written, Tokens, Out);
        Good = false;
        continue;
      }
      auto [Known, IsNew] = Blocks.try_emplace(M.Block);
      if (IsNew)
        Known->second = entriesOf(*M.Block, Tokens);
      TokenIndex At = Tokens.indexOf(M.Written->First);
      M.Entry = llvm::partition_point(
                    Known->second,
                    [&](const BlockEntry &Entry) { return Entry.Last < At; }) -
                Known->second.begin();
    }
    return Good;
  }

  bool isDeviceCode() {
    const FunctionDecl &F = Code.Function;
    // With --expt-relaxed-constexpr, a constexpr function needs no mark.
    if (runsOnDevice(F) || (F.isConstexpr() && !enclosingFunction(F)))
      return true;
    Out.Diags
        .error(Tokens.position(All.front().Written->Range.getBegin()),
               "this directive is outside device code")
        .note(Tokens.position(F.getLocation()),
              enclosingFunction(F)
                  ? "this lambda is not marked '__device__'"
                  : "'" + F.getNameAsString() +
                        "' is marked neither '__global__' nor '__device__'");
    return false;
  }

  bool isIntact() {
    const SourceManager &SM = Whole.Context.getSourceManager();
    const FunctionDecl &F = Code.Function;
    SourceRange Range(F.getBeginLoc(), F.getBody()->getEndLoc());
    // An instantiation may start at an earlier declaration.
    if (const FunctionDecl *Pattern = F.getTemplateInstantiationPattern())
      Range = Pattern->getSourceRange();
    if (!reportParseErrors(Tokens, SM, Range, Out)) {
      if (!Code.Damaged)
        return true;
      // The fault is in a declaration that the function uses.
      constexpr unsigned MaxShown = 5;
      for (const ParseError &Error :
           ArrayRef(Tokens.Errors).take_front(MaxShown))
        report(Error, Tokens, SM, Out);
    }
    Out.ParseFailed = true;
    Out.Diags.error(Tokens.position(All.front().Written->Range.getBegin()),
                    "cannot apply this directive: the function around it "
                    "depends on code that could not be parsed");
    return false;
  }

  void describeAll(const FunctionModel &Model) {
    std::vector<const Stmt *> Statements;
    for (const Mark &M : All)
      if (M.Written->Parsed.isBoundary())
        Statements.push_back(M.Statement);
    const Legality Legal(Model);
    std::vector<MarkFacts> Described;
    for (const auto &[Index, M] : llvm::enumerate(All)) {
      MarkFacts &Facts = Described.emplace_back(describe(Model, M));
      if (Facts.Parsed.Kind == DirectiveKind::Place)
        place(Model, Legal, M, Facts);
      else if (Facts.Parsed.isBoundary())
        Facts.WhyNoBoundary = reasonOf(Legal.ofBoundary(*M.Statement));
      reshape(Model, Legal, Index, Facts);
      Facts.Restricts = Legal.restrictsToDrop();
      if (Facts.Parsed.parks())
        refuseRecursion(Legal, Facts);
    }
    if (!Code.Function.isDependentContext() &&
        !(Captures && Captures->WouldChangeLayout))
      llvm::append_range(Out.Conditionals,
                         describeConditionals(Model, Conditional));
    Liveness Live(Model, Statements);
    Crossings Held(Model, Legal);
    MarkContext In{Model, Legal, Live, Held};
    for (unsigned Index = 0; Index < All.size(); ++Index) {
      const Mark &M = All[Index];
      MarkFacts &Facts = Described[Index];
      if (Facts.Parsed.isBoundary())
        Facts.Live = Held.at(*M.Statement, Live.before(*M.Statement));
      if (Facts.Parsed.Kind == DirectiveKind::Begin)
        describeRegion(In, rangeOf(Model, Index), *M.Written, Facts);
      Owner.ByFunction[&Code].push_back(Out.Marks.size());
      if (Facts.Shape.IsForCallees)
        for (const Body *Callee : Whole.calls().reachedFrom(Code))
          if (Whole.Functions.contains(Callee))
            Owner.ByFunction[Callee].push_back(Out.Marks.size());
      Out.Marks.push_back(std::move(Facts));
    }
  }

  void reshape(const FunctionModel &Model, const Legality &Legal,
               unsigned Index, MarkFacts &Facts) {
    const Mark &M = All[Index];
    const Directive &D = Facts.Parsed;
    if (D.Kind == DirectiveKind::Unroll && Facts.IsChosen) {
      readNumber(M, Quantity::Unroll, Facts);
      describeUnrolling(Model, Legal, *M.Statement, Facts);
    }
    if (Facts.FromPattern)
      return;
    if (D.Kind == DirectiveKind::Inline)
      describeInlining(Model, Facts);
    describeGridConstants(Model, Legal, Facts);
    if (!D.Constants.empty())
      describeSpecialization(
          Model, Legal, *M.Statement,
          D.Kind == DirectiveKind::Entry
              ? CopyRange::ofBody(Model)
              : CopyRange{M.Block, Tokens.lastOf(*M.Statement),
                          Model.firstOf(*All[Ends[Index]].Statement)},
          Facts);
  }

  void place(const FunctionModel &Model, const Legality &Legal, const Mark &M,
             MarkFacts &Facts) {
    // Directives for other targets may stand in between.
    ArrayRef<BlockEntry> Rest =
        ArrayRef(Blocks[M.Block])
            .drop_front(M.Entry)
            .drop_while([&](const BlockEntry &Entry) {
              const RecordedDirective *D = Tokens.directiveOf(*Entry.Statement);
              return D && D->Parsed.Kind == DirectiveKind::Place;
            });
    const SmallVector<const Local *, 1> Variables = describePlacements(
        Model, Legal, Rest.empty() ? nullptr : Rest.data(), Facts);
    for (const Local *L : Variables) {
      Placement &Where = Whole.Placed[L->Decl];
      Where = std::max(Where, Facts.Parsed.Place);
    }
    if (!Facts.Variables.empty() && Facts.Parsed.Place == Placement::Shared)
      refuseRecursion(Legal, Facts);
  }

  static void refuseRecursion(const Legality &Legal, MarkFacts &Facts) {
    if (Verdict No = Legal.ofSharedMemory())
      report(*No, Facts.where(),
             "a recursive function cannot keep variables in shared memory",
             Facts.Problems);
  }

  Number numberFor(const Mark &M, const Word &Text) const {
    return {Text.Text, Tokens.position(M.Written->Words.at(Text.Offset))};
  }

  /// For a directive that has at most this one.
  std::optional<Number> readNumber(const Mark &M, Quantity What,
                                   MarkFacts &Facts) const {
    if (!Facts.Parsed.Numbers.contains(What))
      return std::nullopt;
    return evaluate(numberFor(M, Facts.Parsed.Numbers.at(What)), What,
                    *numberIn(*operandsOf(*M.Statement).front(), Facts.Parsed),
                    Whole.Context, Facts.Problems);
  }

  /// What the directive's own text says in this instance.
  MarkFacts describeWords(const Mark &M) {
    MarkFacts Facts{
        siteOf(*M.Written, Tokens, Whole.Context.getSourceManager())};
    const Directive &D = Facts.Parsed;
    Facts.FromPattern = Code.Function.isDependentContext();
    if (D.When.Text.empty() || D.Kind == DirectiveKind::End)
      return Facts;
    const Number When = evaluateCondition(numberFor(M, D.When),
                                          *operandsOf(*M.Statement).back(),
                                          Whole.Context, Out.Diags);
    Facts.IsAlwaysChosen = Facts.IsChosen = When.Value == 1U;
    // No copy of the statements would hold the others.
    if (!When.Value || D.startsBody() || D.Kind == DirectiveKind::Launch)
      return Facts;
    // Only the device sees the copies, and the host needs no such directive.
    if (Tokens.IsForClang && !Whole.Context.getLangOpts().CUDAIsDevice)
      Facts.IsAlwaysChosen = Facts.IsChosen = false;
    else
      Conditional.push_back({M.Statement, Facts.where(), When});
    return Facts;
  }

  MarkFacts describe(const FunctionModel &Model, const Mark &M) {
    const FunctionDecl &F = Code.Function;
    MarkFacts Facts = describeWords(M);
    Facts.FunctionEntry =
        Tokens.spotAfter(Model.firstOf(*F.getBody()), Model.onHostToo());
    if (Facts.Parsed.Edge == Boundary::Call ||
        !Facts.Parsed.Constants.empty() || !Facts.Parsed.When.Text.empty()) {
      if (!Captures)
        Captures = capturesAround(F, Whole);
      Facts.Captures = *Captures;
    }
    Facts.HasUnseenCallers = Whole.calls().hasUnseenCallers(Code);
    // A cast can take a pointer anywhere, and other macros can add callers.
    Facts.MayMeetLargerBlock = Facts.HasUnseenCallers ||
                               Whole.calls().isBehindPointer(Code) ||
                               (Whole.OutputIsKept && !isKernel(F));
    // A lambda is constexpr whenever it can be, and seldom needs to be.
    bool IsLambda = isLambdaCallOperator(&F);
    Facts.InConstexprFunction = F.isConstexpr() && !IsLambda;
    Facts.MayRunAtCompileTime =
        F.isConstexpr() &&
        (!IsLambda || !cast<CXXMethodDecl>(F).getParent()->capture_size());
    if (!Facts.Parsed.isBoundary())
      return Facts;

    const std::vector<BlockEntry> &Entries = Blocks[M.Block];
    if (M.Entry && !Entries[M.Entry].Labelled) {
      const Stmt *Before = Entries[M.Entry - 1].Statement;
      if (const RecordedDirective *D = Tokens.directiveOf(*Before))
        Facts.Follows = Tokens.position(D->Range.getBegin());
      Facts.SeparatesNothing = !fallsThrough(Before);
    }
    Facts.SeparatesNothing |=
        M.Entry + 1 == Entries.size() && M.Block == F.getBody() && isKernel(F);
    if (Facts.IsChosen)
      Facts.MaxRegs = readNumber(M, Quantity::MaxRegs, Facts);
    return Facts;
  }

  RegionRange rangeOf(const FunctionModel &Model, unsigned Begin) {
    unsigned End = Ends[Begin];
    const std::vector<BlockEntry> &Entries = Blocks[All[Begin].Block];
    RegionRange Range{
        {.Start = All[Begin].Statement,
         .Past = All[End].Statement,
         .First = Entries[All[Begin].Entry].Last + 1,
         .Last = Model.firstOf(*All[End].Statement) - 1,
         .BlockEnd = Tokens.indexOf(All[Begin].Block->getRBracLoc())}};
    Range.EndsBlock = All[End].Entry + 1 == Entries.size();
    // A nested region, and a `place` with its declaration, move as one.
    std::map<unsigned, unsigned> JoinedUntil;
    for (unsigned Inner = Begin + 1; Inner < End; ++Inner) {
      const Mark &M = All[Inner];
      TokenIndex At = Model.firstOf(*M.Statement);
      for (const Word &Name : M.Written->Parsed.Parked)
        if (const Local *L =
                Model.Names.lookup(&Model.Context.Idents.get(Name.Text), At))
          Range.ParkedInside.emplace_back(At, L);
      if (M.Block != All[Begin].Block)
        continue;
      if (Ends.contains(Inner))
        JoinedUntil[M.Entry] = All[Ends[Inner]].Entry;
      else if (M.Written->Parsed.Kind == DirectiveKind::Place)
        JoinedUntil[M.Entry] = M.Entry + 1;
    }
    unsigned Joined = 0;
    for (unsigned Entry = All[Begin].Entry + 1; Entry < All[End].Entry;
         ++Entry) {
      if (Entry <= Joined) {
        Range.Statements.back().Last = Entries[Entry].Last;
        if (!Tokens.directiveOf(*Entries[Entry].Statement))
          Range.Statements.back().Statement = Entries[Entry].Statement;
      } else {
        Range.Statements.push_back(Entries[Entry]);
      }
      if (auto Until = JoinedUntil.find(Entry); Until != JoinedUntil.end())
        Joined = std::max(Joined, Until->second);
    }
    if (const BlockEntry &Label = Entries[All[End].Entry]; Label.Labelled)
      Range.Statements.push_back({Label.Statement, Label.First, Range.Last});
    return Range;
  }

  Marks &Owner;
  ParsedUnit &Whole;
  const Recording &Tokens;
  const Body &Code;
  std::vector<Mark> All;
  Facts &Out;
  llvm::DenseMap<const CompoundStmt *, std::vector<BlockEntry>> Blocks;
  std::map<unsigned, unsigned> Ends;
  ConditionalMarks Conditional;
  std::optional<CaptureOrder> Captures;
};

Marks::Marks(ParsedUnit &Whole, Facts &Out) {
  const Recording &Tokens = Whole.Tokens;
  if (llvm::all_of(Tokens.Directives, [](const RecordedDirective &D) {
        return D.Parsed.Kind == DirectiveKind::Kernel;
      }))
    return;
  llvm::DenseSet<const RecordedDirective *> Found;
  std::vector<std::pair<const Body *, std::vector<Reader::Mark>>> Marked;
  for (const Body *Code : Whole.Functions) {
    std::vector<Reader::Mark> Own;
    for (const Stmt *S : Code->Nodes)
      if (const RecordedDirective *D = Tokens.directiveOf(*S);
          D && D->Parsed.Kind != DirectiveKind::Kernel &&
          !(Code->parent(S) && Tokens.directiveOf(*Code->parent(S)))) {
        Own.push_back({D, S});
        Found.insert(D);
      }
    if (!Own.empty())
      Marked.emplace_back(Code, std::move(Own));
  }

  const SourceManager &SM = Whole.Context.getSourceManager();
  bool AllFound = true;
  for (const RecordedDirective &D : Tokens.Directives) {
    if (D.Parsed.Kind == DirectiveKind::Kernel || Found.contains(&D))
      continue;
    // A syntax error before it can make the parser skip it.
    if (std::exchange(AllFound, false))
      Out.ParseFailed = llvm::any_of(Tokens.Errors, [&](const ParseError &E) {
        return Tokens.isRecorded(E.Where) &&
               Tokens.indexOf(E.Where) + 1 < Tokens.indexOf(D.First);
      });
    // An error at the directive's start is about its place, and one further in
    // about its argument.
    if (D.Parsed.expressions().empty() ||
        !reportParseErrors(Tokens, SM,
                           {D.Words.rbegin()->second, D.Range.getEnd()}, Out))
      reportMisplaced(D, Tokens, Out);
  }
  if (AllFound)
    for (auto &[Code, Own] : Marked)
      Reader(*this, Whole, *Code, std::move(Own), Out).read();
}

ArrayRef<unsigned> Marks::in(const Body &Code) const {
  auto Known = ByFunction.find(&Code);
  if (Known == ByFunction.end())
    return {};
  return Known->second;
}

} // namespace regopt
