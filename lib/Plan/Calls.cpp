// Turns a `call` region into calls. A statement that cannot move into another
// function stays where it is, and the runs of statements on either side become
// a call each. A declaration stays when what it declares outlives its run and
// cannot be handed out by value.
#include "Plan/Planning.h"
#include "Target/Gpu.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace regopt {
namespace {

/// The prelude packs results by recursion, and nvcc stops at 200 levels.
constexpr unsigned MaxResults = 150;

struct Run {
  unsigned First, Last;

  bool holds(unsigned Statement) const {
    return First <= Statement && Statement <= Last;
  }
  bool meets(const std::set<unsigned> &Statements) const {
    auto Found = Statements.lower_bound(First);
    return Found != Statements.end() && *Found <= Last;
  }
};

class RegionSplitter {
public:
  RegionSplitter(Planning &P, const MarkFacts &Begin)
      : P(P), Begin(Begin), Region(*Begin.Region),
        Statements(Region.Statements), Declared(Statements.size()),
        Guarded(Statements.size()), Stays(Statements.size()) {
    for (const StatementFacts &S : Statements)
      Leaves.add(S.Leaves);
    for (const NameFacts &N : Region.Names) {
      if (N.DeclaredIn)
        Declared[*N.DeclaredIn].push_back(&N);
      else
        Outer.insert(N.Name);
      if (!N.WhyNotInPlace.empty() || !N.WhyNotHandedBack.empty())
        for (unsigned Statement : N.UsedIn)
          Guarded[Statement].push_back(&N);
    }
  }

  void plan() {
    if (!Region.WhyNoCall.empty()) {
      P.Result.Diags.warning(Begin.where(),
                             "this region cannot become a call: " +
                                 Region.WhyNoCall);
      return;
    }
    do
      findRuns();
    while (findStrandedNames());
    if (!checkSplits())
      return;
    explainSplits();
    for (auto [Part, R] : enumerate(Runs)) {
      const CallPlan &Call = P.Result.Calls.emplace_back(describe(R, Part));
      if (Call.Results.size() + Call.Exports.size() > MaxResults)
        P.Result.Diags
            .error(Begin.where(), "a call can hand back at most " +
                                      Twine(MaxResults) + " variables")
            .advise("make the region smaller, or use 'boundary(barrier)'");
    }
  }

private:
  /// Why N cannot be handed out of a call, or empty.
  std::string obstacleToExport(const NameFacts &N) const {
    if (N.Kind == NameFacts::Static)
      return "is needed afterwards and is no run-time value";
    if (N.Kind == NameFacts::Object)
      return "must outlive the call in place";
    if (!N.WhyNotHandedBack.empty())
      return "cannot come out of a call: " + N.WhyNotHandedBack;
    if (Region.LabelFollows || !Leaves.Labels.empty())
      return "is needed after a label that is jumped to";
    if (Leaves.any() && (N.Type.empty() || N.Kind == NameFacts::Reference))
      return "is needed afterwards, and has no type that an early exit can "
             "name";
    if (N.TypeIsQueried && (N.IsArray || N.Kind == NameFacts::Reference))
      return "is needed afterwards, by 'decltype' too";
    return "";
  }

  bool isNeededAfter(const NameFacts &N, unsigned RunEnd) const {
    return N.LiveOnExit || RunEnd + 1 < Statements.size() || Leaves.any();
  }

  std::string reasonToStay(unsigned Index, unsigned RunEnd) const {
    const StatementFacts &S = Statements[Index];
    if (!S.Immovable.empty())
      return S.Immovable;
    if (S.Leaves.Return && Region.ReturnType.empty())
      return "the type that it returns cannot be written here";
    for (const NameFacts *N : Guarded[Index]) {
      if (N->DeclaredIn && N->NeededUntil <= RunEnd && !Outside.contains(N))
        continue;
      if (N->Kind == NameFacts::Object && !N->WhyNotInPlace.empty())
        return "a call cannot use '" + N->Name +
               "' in place: " + N->WhyNotInPlace;
      if (N->Kind == NameFacts::Value && N->WrittenIn.contains(Index) &&
          !N->WhyNotHandedBack.empty() && isNeededAfter(*N, RunEnd))
        return "'" + N->Name +
               "' cannot come out of a call: " + N->WhyNotHandedBack;
    }
    for (const NameFacts *N : Declared[Index]) {
      if (Outer.contains(N->Name))
        return "'" + N->Name + "' hides a variable that the region uses";
      if (const std::string Why = obstacleToExport(*N);
          N->NeededUntil > RunEnd && !Why.empty())
        return (N->Name.empty() ? "what it declares" : "'" + N->Name + "'") +
               " " + Why;
    }
    return "";
  }

  void findRuns() {
    Runs.clear();
    for (unsigned Index = Statements.size(); Index--;) {
      bool Extends = !Runs.empty() && Runs.back().First == Index + 1;
      Stays[Index] = reasonToStay(Index, Extends ? Runs.back().Last : Index);
      if (!Stays[Index].empty())
        continue;
      if (Extends)
        Runs.back().First = Index;
      else
        Runs.push_back({Index, Index});
    }
    std::reverse(Runs.begin(), Runs.end());
    // Declarations that were cut off from the work are not worth a call.
    auto OnlyDeclares = [&](const Run &R) {
      return all_of(ArrayRef(Statements).slice(R.First, R.Last - R.First + 1),
                    [](const StatementFacts &S) { return S.IsDeclaration; });
    };
    if (!all_of(Runs, OnlyDeclares))
      erase_if(Runs, OnlyDeclares);
  }

  /// Notes the guarded names whose declarations turn out to lie before the runs
  /// that use them. Returns whether any is new.
  bool findStrandedNames() {
    const size_t Before = Outside.size();
    for (const Run &R : Runs)
      for (unsigned Index = R.First; Index <= R.Last; ++Index)
        for (const NameFacts *N : Guarded[Index])
          if (N->DeclaredIn && *N->DeclaredIn < R.First)
            Outside.insert(N);
    return Outside.size() > Before;
  }

  bool checkSplits() {
    for (auto [Index, S] : enumerate(Statements))
      for (const Run &R : Runs) {
        bool Crosses = any_of(S.JumpsTo, [&, From = Index](unsigned To) {
          return R.holds(From) != R.holds(To);
        });
        if (!Crosses &&
            (S.WhyNoSplit.empty() || (Index != R.First && Index != R.Last + 1)))
          continue;
        noteStayers(P.Result.Diags.warning(
            Begin.where(),
            Twine("this region would need several calls, with ") +
                (Crosses ? "a 'goto'" : S.WhyNoSplit) +
                " from one to another, so it gets barriers instead"));
        return false;
      }
    return true;
  }

  void noteStayers(Diagnostic &D) const {
    constexpr unsigned MaxNotes = 3;
    for (auto [S, Why] : zip(Statements, Stays))
      if (!Why.empty() && D.Notes.size() < MaxNotes)
        D.note(S.Begin, "this stays outside the call: " + Why);
  }

  void explainSplits() {
    bool WorkStays = any_of(zip(Statements, Stays), [](auto Each) {
      return !std::get<1>(Each).empty() && !std::get<0>(Each).IsDeclaration;
    });
    if (Begin.FromPattern && !Begin.InMainFile)
      return;
    if (Runs.empty())
      noteStayers(P.Result.Diags.warning(
          Begin.where(), "nothing in this region can become a call, so it gets "
                         "barriers instead"));
    else if (Runs.size() > 1)
      noteStayers(P.Result.Diags.warning(Begin.where(), "this region becomes " +
                                                            Twine(Runs.size()) +
                                                            " calls"));
    else if (WorkStays)
      noteStayers(P.Result.Diags.warning(
          Begin.where(), "only a part of this region becomes a call"));
  }

  CallPlan describe(const Run &R, unsigned Part) const {
    auto Before = [](const MarkFacts &Mark) { return Spot{{Mark.where(), 0}}; };
    bool IsLast = R.Last + 1 == Statements.size();
    CallPlan Call{&Begin, Part,
                  R.First ? Statements[R.First - 1].After : Before(Begin),
                  IsLast ? Before(P.endOf(Begin)) : Statements[R.Last].After};
    for (unsigned Index = R.First; Index <= R.Last; ++Index) {
      const StatementFacts &S = Statements[Index];
      Call.Leaves.add(S.Leaves);
      Call.FunctionNames.insert(S.FunctionNames.begin(), S.FunctionNames.end());
    }
    if (const auto Cap = P.CallersCaps.find(Begin.where());
        Cap != P.CallersCaps.end())
      Call.CallersCap = Cap->second;
    Call.FallsThrough = Statements[R.Last].FallsThrough || !Call.Leaves.any();
    for (const NameFacts &N : Region.Names) {
      if (N.DeclaredIn && R.holds(*N.DeclaredIn)) {
        if (N.NeededUntil > R.Last)
          Call.Exports.push_back(&N);
        continue;
      }
      if (!R.meets(N.UsedIn))
        continue;
      if (N.Kind != NameFacts::Value || (N.IsCaptured && N.TypeIsQueried)) {
        if (N.IsBinding)
          Call.Bindings.push_back(&N);
        continue;
      }
      (N.IsArray || !N.IsSetEarlier ? Call.Copies : Call.Arguments)
          .push_back(&N);
      if (R.meets(N.WrittenIn) && isNeededAfter(N, R.Last))
        Call.Results.push_back(&N);
    }
    if (copiesMembers(R, Call.Results.size() + Call.Exports.size()))
      Call.Members = &Region.Members;
    return Call;
  }

  bool copiesMembers(const Run &R, size_t OtherResults) const {
    const MemberFacts &M = Region.Members;
    const bool IsWholeRegion = R.Last - R.First + 1 == Statements.size();
    return R.meets(M.UsedIn) && M.WhyNotCopied.empty() &&
           (M.Written.empty() || M.WhyNotHandedBack.empty()) &&
           (IsWholeRegion || !M.HasAliases) &&
           M.Bytes <= MaxRegistersPerThread * WordBytes &&
           OtherResults + M.Written.size() <= MaxResults;
  }

  Planning &P;
  const MarkFacts &Begin;
  const RegionFacts &Region;
  const std::vector<StatementFacts> &Statements;
  /// By statement: the names that it declares, and those that it uses and that
  /// a call may not treat freely.
  std::vector<std::vector<const NameFacts *>> Declared, Guarded;
  std::set<const NameFacts *> Outside;
  /// For each statement, why it stays, or empty.
  std::vector<std::string> Stays;
  StringSet<> Outer;
  Exits Leaves;
  std::vector<Run> Runs;
};

bool isInside(const SourcePos &Where, const CallPlan &Call) {
  return Call.Open.Span.Begin < Where && Where < Call.Close.Span.Begin;
}

} // namespace

void planCalls(Planning &P) {
  for (const auto &[Where, Mark] : P.Active)
    if (Mark->Region && Mark->Parsed.Edge == Boundary::Call)
      RegionSplitter(P, *Mark).plan();
}

const CallPlan *callAround(const Planning &P, const MarkFacts &Mark) {
  // Outer regions begin first, and are planned first.
  for (const CallPlan &Call : reverse(P.Result.Calls))
    if (isInside(Mark.where(), Call))
      return &Call;
  return nullptr;
}

bool isAtHand(const Crossing &Value, const CallPlan *Around) {
  auto IsIt = [&](const NameFacts *N) { return N->Name == Value.Variable; };
  return !Around || isInside(Value.Declared, *Around) ||
         any_of(Around->Arguments, IsIt) || any_of(Around->Copies, IsIt);
}

} // namespace regopt
