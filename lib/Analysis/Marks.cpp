#include "Analysis/Marks.h"

#include "Analysis/Captures.h"
#include "Analysis/Conditionals.h"
#include "Analysis/Cuda.h"
#include "Analysis/Numbers.h"
#include "Analysis/Placements.h"
#include "Analysis/Regions.h"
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
  Out.Diags
      .error(Tokens.position(D.Range.getBegin()),
             "this directive must stand between two statements of a block in "
             "device code")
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
    const CompoundStmt *Block = nullptr;
    /// Its place among the block's entries.
    unsigned Entry = 0;
  };

  Reader(Marks &Owner, ParsedUnit &Whole, const Body &Code,
         std::vector<Mark> All, Facts &Out)
      : Owner(Owner), Whole(Whole), Tokens(Whole.Tokens), Code(Code),
        All(std::move(All)), Out(Out) {}

  void read() {
    if (!standBetweenStatements() || !isDeviceCode() || !isIntact())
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
  bool standBetweenStatements() {
    bool Good = true;
    for (Mark &M : All) {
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
      Statements.push_back(M.Statement);
    const Legality Legal(Model);
    std::vector<MarkFacts> Described;
    for (const Mark &M : All) {
      MarkFacts &Facts = Described.emplace_back(describe(Model, M));
      if (Facts.Parsed.Kind == DirectiveKind::Place)
        place(Model, Legal, M, Facts);
      else
        Facts.WhyNoBoundary = reasonOf(Legal.ofBoundary(*M.Statement));
      Facts.Restricts = Legal.restrictsToDrop();
      if (Facts.Parsed.parks())
        refuseRecursion(Legal, Facts);
    }
    if (!Code.Function.isDependentContext())
      llvm::append_range(Out.Conditionals,
                         describeConditionals(Model, Conditional));
    Liveness Live(Model, Statements);
    Crossings Held(Model, Legal);
    MarkContext In{Model, Legal, Live, Held};
    for (unsigned Index = 0; Index < All.size(); ++Index) {
      const Mark &M = All[Index];
      MarkFacts &Facts = Described[Index];
      if (Facts.Parsed.Kind != DirectiveKind::Place)
        Facts.Live = Held.at(*M.Statement, Live.before(*M.Statement));
      if (Facts.Parsed.Kind == DirectiveKind::Begin)
        describeRegion(In, rangeOf(Model, Index), *M.Written, Facts);
      Owner.ByFunction[&Code].push_back(Out.Marks.size());
      Out.Marks.push_back(std::move(Facts));
    }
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

  MarkFacts describe(const FunctionModel &Model, const Mark &M) {
    const FunctionDecl &F = Code.Function;
    MarkFacts Facts{
        siteOf(*M.Written, Tokens, Whole.Context.getSourceManager())};
    Facts.FromPattern = F.isDependentContext();
    Facts.FunctionEntry =
        Tokens.spotAfter(Model.firstOf(*F.getBody()), Model.onHostToo());
    if (Facts.Parsed.Edge == Boundary::Call ||
        !Facts.Parsed.When.Text.empty()) {
      if (!Captures)
        Captures = capturesAround(F, Tokens);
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

    const std::vector<BlockEntry> &Entries = Blocks[M.Block];
    if (M.Entry && !Entries[M.Entry].Labelled) {
      const Stmt *Before = Entries[M.Entry - 1].Statement;
      if (const RecordedDirective *D = Tokens.directiveOf(*Before))
        Facts.Follows = Tokens.position(D->Range.getBegin());
      Facts.SeparatesNothing = !fallsThrough(Before);
    }
    Facts.SeparatesNothing |=
        M.Entry + 1 == Entries.size() && M.Block == F.getBody() && isKernel(F);

    const SmallVector<const Expr *, 4> Operands = operandsOf(*M.Statement);
    auto Written = [&](const Word &Text) {
      return Number{Text.Text,
                    Tokens.position(M.Written->Words.at(Text.Offset))};
    };
    if (!Facts.Parsed.When.Text.empty() &&
        Facts.Parsed.Kind != DirectiveKind::End) {
      const Number When =
          evaluateCondition(Written(Facts.Parsed.When), *Operands.back(),
                            Whole.Context, Out.Diags);
      Facts.IsChosen = When.Value == 1U;
      if (When.Value)
        Conditional.push_back({M.Statement, Facts.where(), When});
    }
    if (auto Budget = Facts.Parsed.Numbers.find(Quantity::MaxRegs);
        Facts.IsChosen && Budget != Facts.Parsed.Numbers.end())
      Facts.MaxRegs = evaluate(Written(Budget->second), Quantity::MaxRegs,
                               *numberIn(*Operands.front(), Facts.Parsed),
                               Whole.Context, Facts.Problems);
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
