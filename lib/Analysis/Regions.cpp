#include "Analysis/Regions.h"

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
    Facts.End = Tokens.position(Range.Past->getBeginLoc());
    refuseJumpsIn();
    bool IsCall = Mark.Parsed.Edge == Boundary::Call;
    if (!IsCall && !Mark.Parsed.parks())
      return;
    if (const Jump *Past = In.Legal.Flow.into(Range.First, Range.BlockEnd))
      Facts.LabelFollows = Past->To > Range.Last;
    for (const BlockEntry &Entry : Range.Statements)
      Facts.Statements.push_back(describe(Entry));
    if (IsCall && !Range.Statements.empty()) {
      describeNames(In, Range, Facts);
      Facts.Members = describeMembers(In, Range);
      if (Verdict No = In.Legal.ofCall(Range); No && No->IsError)
        Mark.Problems.error(Mark.where(), No->Why).Notes = No->Notes;
      else
        Facts.WhyNoCall = reasonOf(No);
    }
    if (Mark.Parsed.ParkAuto)
      for (const Local *L : In.Held.idleIn(Range, In.Live.before(*Range.Past)))
        Facts.Parkable.push_back(In.Held.describe(*L));
    for (const Word &Name : Mark.Parsed.Parked)
      addParked(Name.Text, Tokens.position(Begin.Words.at(Name.Offset)));
  }

private:
  void refuseJumpsIn() {
    const Jump *J = In.Legal.Flow.into(Range.First, Range.Last);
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
    for (const Jump &J : In.Legal.Flow.from(Entry.First, Entry.Last)) {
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
    // A function that has a result does not run past its end.
    if (const FunctionDecl &F = Model.Code.Function;
        S.Leaves.Return && &Entry == &Range.Statements.back() &&
        Range.EndsBlock && !F.getReturnType()->isVoidType() &&
        Range.BlockEnd == Tokens.indexOf(F.getBody()->getEndLoc()))
      S.FallsThrough = false;
    if (Mark.Parsed.Edge != Boundary::Call)
      return S;
    if (ArrayRef<const Stmt *> Nodes = Model.nodesIn(Entry.First, Entry.Last);
        !Nodes.empty())
      S.WhyNoSplit = reasonOf(In.Legal.ofSplitting(*Nodes.front()));
    BlockEntry Whole = Entry;
    if (&Entry == &Range.Statements.back())
      Whole.Last = Range.Last;
    S.Immovable = reasonOf(In.Legal.ofMoving(Whole, Range));
    if (S.Immovable.empty() && S.Leaves.Return)
      S.Immovable = reasonOf(In.Legal.ofReturning());
    for (TokenIndex At = Whole.First; At <= Whole.Last; ++At)
      if (const Token &Tok = Tokens[At].Tok;
          Tokens[At].Origin != RecordedToken::Unparsed &&
          Tok.isOneOf(tok::kw___func__, tok::kw___FUNCTION__,
                      tok::kw___PRETTY_FUNCTION__))
        S.FunctionNames.insert(Tok.getIdentifierInfo()->getName().str());
    return S;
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
    if (Verdict No = In.Legal.ofParking(*L, Range))
      report(*No, Where,
             No->IsError ? "cannot park '" + Name + "'"
                         : "'" + Name + "' is not parked",
             Mark.Problems);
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
