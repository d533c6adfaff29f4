#include "Analysis/Regions.h"

#include "Analysis/Cuda.h"
#include "Analysis/Restricts.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

unsigned RegionRange::statementAt(TokenIndex At) const {
  size_t Index = llvm::partition_point(
                     Statements,
                     [&](const BlockEntry &Entry) { return Entry.Last < At; }) -
                 Statements.begin();
  return std::min(Index, Statements.size() - 1);
}

namespace {

class RegionReader {
public:
  RegionReader(const MarkContext &In, const RegionRange &Range, MarkFacts &Mark)
      : In(In), Model(In.Model), Tokens(Model.Tokens), Range(Range), Mark(Mark),
        Facts(Mark.Region.emplace()) {}

  void read(const RecordedDirective &Begin) {
    Facts.End = Tokens.position(Range.EndMark->getBeginLoc());
    refuseJumpsIn();
    bool IsCall = Mark.Parsed.Edge == Boundary::Call;
    if (!IsCall && !Mark.Parsed.parks())
      return;
    if (const Jump *Past = In.Flow.into(Range.First, Range.BlockEnd))
      Facts.LabelFollows = Past->To > Range.Last;
    for (const BlockEntry &Entry : Range.Statements)
      Facts.Statements.push_back(describe(Entry));
    if (IsCall && !Range.Statements.empty()) {
      describeNames(In, Range, Facts);
      refuseSharedPtxState();
    }
    if (Mark.Parsed.ParkAuto)
      findIdle();
    for (const Word &Name : Mark.Parsed.Parked)
      addParked(Name.Text, Tokens.position(Begin.Words.at(Name.Offset)));
  }

private:
  void refuseJumpsIn() {
    const Jump *J = In.Flow.into(Range.First, Range.Last);
    if (!J)
      return;
    bool IsGoto = isa<GotoStmt>(J->Statement);
    Mark.Problems
        .error(Tokens.position(IsGoto ? J->From : J->To),
               IsGoto ? "this 'goto' jumps into a region"
                      : "this label lets a 'switch' jump into a region")
        .note(Mark.where(), "the region begins here")
        .advise(IsGoto ? "put the label before 'begin', or the 'goto' inside "
                         "the region"
                       : "give each case a region of its own, or put the whole "
                         "'switch' in the region");
  }

  StatementFacts describe(const BlockEntry &Entry) {
    StatementFacts S;
    S.Begin = Tokens.position(Entry.Statement->getBeginLoc());
    S.After = Tokens.spotAfter(Entry.Last, Model.onHostToo());
    S.IsDeclaration = isa<DeclStmt>(Entry.Statement);
    S.FallsThrough = fallsThrough(Entry.Statement);
    for (const Jump &J : In.Flow.from(Entry.First, Entry.Last)) {
      const auto *Goto = dyn_cast<GotoStmt>(J.Statement);
      if (J.To >= Range.First && J.To <= Range.Last) {
        if (Goto)
          S.JumpsTo.insert(Range.statementAt(J.To));
        continue;
      }
      S.Leaves.Return |= isa<ReturnStmt>(J.Statement);
      S.Leaves.Break |= isa<BreakStmt>(J.Statement);
      S.Leaves.Continue |= isa<ContinueStmt>(J.Statement);
      if (!Goto)
        continue;
      S.Leaves.Labels.insert(Goto->getLabel()->getNameAsString());
      if (J.To > Range.Last && J.To <= Range.BlockEnd)
        Facts.JumpsWithinBlock = Tokens.position(J.From);
    }
    S.NeedsCarry = In.Ptx.needsCarry(Entry.First).has_value();
    S.Immovable = obstacleInNames(Entry);
    if (const auto *Marked = dyn_cast<AttributedStmt>(Entry.Statement);
        Marked && isa<NullStmt>(Marked->getSubStmt()))
      S.Immovable = "its attribute belongs to the 'switch'";
    bool IsLast = &Entry == &Range.Statements.back();
    readTokens(Entry.First, IsLast ? Range.Last : Entry.Last, S);
    return S;
  }

  std::string obstacleInNames(const BlockEntry &Entry) const {
    for (const Local *L : Model.Names.usedIn(Entry.First, Entry.Last)) {
      if (!L->variable() || L->Declared >= Entry.First ||
          L->isLanguageConstant())
        continue;
      const CXXRecordDecl *Record = L->type()->getAsCXXRecordDecl();
      if (Record && Record->isAnonymousStructOrUnion())
        return "no lambda can capture an anonymous union";
      if (L->Declared < Range.First && L->isOwnObject() &&
          llvm::any_of(
              L->usesIn(Entry.First, Entry.Last),
              [&](const Use &U) {
                return U.Does.Alignment > localAlignmentOf(*L->variable());
              }))
        return "it casts '" + L->name() +
               "' to a type that needs more alignment; add 'alignas'";
      bool IsEmpty = Record && Record->hasDefinition() && Record->isEmpty();
      if (!IsEmpty && L->Declared < Range.First &&
          llvm::any_of(
              L->usesIn(Entry.First, Entry.Last),
              [&](const Use &U) { return Model.Names.isCompileTime(U); }))
        return "a constant expression in it names '" + L->name() + "'";
    }
    return "";
  }

  void readTokens(TokenIndex First, TokenIndex Last, StatementFacts &S) {
    bool NamedInLambda = false;
    for (TokenIndex At = First; At <= Last; ++At) {
      const Token &Tok = Tokens[At].Tok;
      if (Tokens[At].Origin == RecordedToken::Unparsed) {
        if (Tok.isOneOf(tok::kw_return, tok::kw_break, tok::kw_continue,
                        tok::kw_goto))
          S.Immovable = "it has a jump in an inactive '#if' branch";
      } else if (Tok.isOneOf(tok::kw___func__, tok::kw___FUNCTION__,
                             tok::kw___PRETTY_FUNCTION__)) {
        S.FunctionNames.insert(Tok.getIdentifierInfo()->getName().str());
        NamedInLambda |= Model.Names.insideLambda(At);
      } else if (Tok.is(tok::kw___builtin_FUNCTION)) {
        S.Immovable = "it asks for the name of its function";
      } else if (Tok.is(tok::identifier) &&
                 llvm::is_contained({"alloca", "__builtin_alloca"},
                                    Tok.getIdentifierInfo()->getName())) {
        S.Immovable = "memory from 'alloca' ends with the function that asks "
                      "for it";
      } else if (Tok.is(tok::kw___attribute) && Model.onHostToo() &&
                 Model.Names.insideLambda(At)) {
        S.Immovable = "nvcc ties an extended lambda to the function around it";
      }
    }
    if (NamedInLambda)
      S.Immovable = "a lambda in it asks for the name of its function";
  }

  void refuseSharedPtxState() {
    if (std::optional<TokenIndex> At = In.Ptx.spanning(Range.First, Range.Last))
      Mark.Problems
          .error(Mark.where(), "a call cannot separate pieces of inline PTX "
                               "that share a carry flag or a register")
          .note(Tokens.position(*At), "this piece depends on another")
          .advise("keep them on one side, or use 'boundary(barrier)'");
  }

  bool isReachable(const Effects &Does) const {
    return Does.Leaks || Model.Names.hasAliasIn(Does, Range.First, Range.Last);
  }

  bool mayPark(const Local &L) const {
    return L.isOwnObject() && !L.isLanguageConstant() &&
           !isEntangled(Model, L) && !isReachable(L.Total) &&
           !isGridConstant(*L.variable()) &&
           isPlainBytes(L.type(), Model.Context);
  }

  void findIdle() {
    for (unsigned Id : In.Live.before(*Range.EndMark)) {
      const Local &L = Model.Names.All[Id];
      // A parameter that is only read waits in constant memory for free, and a
      // pointer would come back without its address space.
      if (L.Declared < Range.First && mayPark(L) &&
          !Model.Whole.Placed.contains(L.Decl) &&
          (L.Statement || L.Total.Writes) && !L.type()->isPointerType() &&
          L.usesIn(Range.First, Range.Last).empty() &&
          In.Held.holdsRegisters(L, Range.First - 1) &&
          Model.Names.isVisible(L, Range.Last))
        Facts.Parkable.push_back(In.Held.describe(L));
    }
  }

  void addParked(const std::string &Name, const SourcePos &Where) {
    const Local *L =
        Model.Names.lookup(&Model.Context.Idents.get(Name), Range.First - 1);
    if (!L || !L->isVariable()) {
      Mark.Problems.error(Where, "cannot park '" + Name +
                                     "': it is no variable of this function "
                                     "that is declared before the region");
      return;
    }
    auto Refuse = [&](const Twine &Why, TokenIndex At, const Twine &Note) {
      Mark.Problems.error(Where, "cannot park '" + Name + "': " + Why)
          .note(Tokens.position(At), Note);
    };
    auto Escape = llvm::find_if(
        L->Uses, [&](const Use &U) { return isReachable(U.Does); });
    auto Inside =
        L->usesIn(Range.First, Range.Last).drop_while([](const Use &U) {
          return !U.Does.evaluated();
        });
    if (!Inside.empty())
      Refuse("the region uses it", Inside.front().At, "used here");
    else if (!Model.Names.isVisible(*L, Range.Last))
      Refuse("the region declares another of that name", L->Declared,
             "rename one of them");
    else if (L->isLanguageConstant())
      Mark.Problems.warning(
          Where,
          "'" + Name + "' is a constant, and holds no register to give up");
    else if (!Mark.FromPattern && Escape != L->Uses.end())
      Refuse("it may change through a pointer or reference while it waits",
             Escape->At, "its address is taken here");
    else if (!Mark.FromPattern && isEntangled(Model, *L))
      Mark.Problems.warning(Where,
                            "'" + Name + "' is not parked: " + EntangledReason);
    else if (!Mark.FromPattern &&
             (!mayPark(*L) ||
              Model.Whole.Placed.lookup(L->Decl) != Placement::Registers))
      Refuse("only a plain value that lives in registers can wait in shared "
             "memory",
             L->Declared, "declared here");
    else
      Facts.Parkable.push_back(In.Held.describe(*L));
  }

  const MarkContext &In;
  const FunctionModel &Model;
  const Recording &Tokens;
  const RegionRange &Range;
  MarkFacts &Mark;
  RegionFacts &Facts;
};

} // namespace

void describeRegion(const MarkContext &In, const RegionRange &Range,
                    const RecordedDirective &Begin, MarkFacts &Mark) {
  RegionReader(In, Range, Mark).read(Begin);
}

} // namespace regopt
