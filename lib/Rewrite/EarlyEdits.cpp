#include "Rewrite/EarlyEdits.h"

#include "Directive/Grammar.h"
#include "Plan/Planner.h"
#include "Rewrite/TextToCopy.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {

/// Calls Visit with each target, and each mark that is to act there.
template <class Visitor>
static void forEachMark(const EarlyEdits &Early, Visitor Visit) {
  for (const auto &[Target, Facts] : Early.Known)
    for (MarkFacts &Mark : make_second_range(Facts->Marks))
      if (Mark.IsChosen && !Mark.IsWithheld &&
          !Mark.Captures.WouldChangeLayout &&
          appliesToPass(Mark.Parsed, Target, Early.Codegen))
        Visit(Target, Mark);
}

/// The assembler takes a target with no entry for the last.
static EditsByTarget forAllTargets(const EarlyEdits &Early,
                                   EditsByTarget Some) {
  if (!Some.empty())
    for (Arch Target : make_first_range(Early.Known))
      Some[Target];
  return Some;
}

static std::string asOperator(const Directive &D) {
  return "_Pragma(\"regopt " + clang::Lexer::Stringify(printDirective(D)) +
         "\")";
}

/// A call region keeps clear of the faults that ptxas has in other calls.
EditsByTarget EarlyEdits::outlineFunctions() const {
  EditsByTarget Out;
  forEachMark(*this, [&](Arch, const MarkFacts &Mark) {
    const Directive &D = Mark.Parsed;
    // The condition of a kernel cannot be written in its callees.
    const bool IsOwn = !Mark.Shape.IsForCallees;
    if (D.Inline != Inlining::Never ||
        (!IsOwn && leavesSomeOut(Mark, LacksInstantiations)))
      return;
    for (const InlinedFunction &Each : Mark.Shape.Functions) {
      if (!Each.WhyNot.empty())
        continue;
      Directive Edge{.Kind = DirectiveKind::End,
                     .Name = Each.Name,
                     .Targets = D.Targets,
                     .When = IsOwn ? D.When : Word()};
      Edits &All = Out[FutureTarget];
      All.Directives.push_back(Mark.Text.Span);
      All.Changes.push_back({Each.Close, asOperator(Edge), Rank::CloseCall});
      Edge.Kind = DirectiveKind::Begin;
      Edge.Edge = Boundary::Call;
      All.Changes.push_back({Each.Open, asOperator(Edge), Rank::FunctionEntry});
    }
  });
  return Out;
}

EditsByTarget EarlyEdits::markParameters() const {
  // nvcc wants one signature for all targets and the host. So all get the
  // `const`, in a round of its own, and all must allow it.
  std::map<std::pair<SourcePos, std::string>, std::string> Refusals;
  for (const MergedFacts *Facts : make_second_range(Known))
    for (const MarkFacts &Mark : make_second_range(Facts->Marks))
      for (const ParameterFacts &Each : Mark.Shape.Parameters)
        if (!Each.WhyNot.empty())
          Refusals[{Mark.where(), Each.Name}] = Each.WhyNot;

  EditsByTarget Consts, Marked;
  forEachMark(*this, [&](Arch Target, MarkFacts &Mark) {
    for (ParameterFacts &Each : Mark.Shape.Parameters) {
      Each.WhyNot = Refusals[{Mark.where(), Each.Name}];
      if (!Each.WhyNot.empty() || leavesSomeOut(Mark, LacksInstantiations))
        continue;
      for (const auto &[Start, IsConst] : Each.Declarations)
        if (IsConst)
          Marked[Target].Changes.push_back({Start, "__grid_constant__"});
        else
          Consts[FutureTarget].Changes.push_back({Start, "const"});
    }
  });
  return Consts.empty() ? forAllTargets(*this, std::move(Marked)) : Consts;
}

/// `if (test) { constants; copy } else`.
static std::string specialArm(const MarkFacts &Mark, const TextToCopy &Text,
                              Dialect For) {
  const SpecializationFacts &Facts = *Mark.Shape.Special;
  const std::string &When = Mark.Parsed.When.Text;
  std::vector<std::string> Tests;
  if (!When.empty())
    Tests.push_back(
        "(" + (Facts.Text.InLambda ? capturingNothing(When) : When) + ")");
  std::string Constants = "enum { " + Facts.Marker + " };";
  TextToCopy::Replacements Reads;
  for (auto [Index, Bound, Own] :
       enumerate(Mark.Parsed.Constants, Facts.Constants)) {
    const std::string Type = "decltype(" + Bound.Name.Text + ")",
                      Value = "(" + Type + ")(" + Bound.Value.Text + ")",
                      Holder = Facts.Marker + "_" + utostr(Index),
                      Name = Own.Kind == ConstantFacts::Replaced
                                 ? Holder
                                 : Bound.Name.Text;
    Tests.push_back(Bound.Name.Text + " == " + Value);
    // A constant of the language would draw warnings, as of a division by 0.
    Constants += "\nauto " + Holder + "_value = " + Value + "; " +
                 (Own.Kind == ConstantFacts::ConstVariable ? "const " : "") +
                 Type + " " + Name + " = " + Holder + "_value; (void)" + Name +
                 ";";
    if (Own.Kind == ConstantFacts::Replaced)
      for (auto [Offset, Length] : Own.Reads)
        Reads[Offset] = {Length, Name};
  }
  if (For == Dialect::Clang)
    Constants = "#pragma clang diagnostic push\n"
                "#pragma clang diagnostic ignored \"-Wshadow-all\"\n" +
                Constants + "\n#pragma clang diagnostic pop";
  return "if (" + join(Tests, " && ") + ") {\n" + Constants + "\n{\n" +
         Text.copy(Facts.Marker, std::move(Reads)) + "}} else ";
}

EditsByTarget EarlyEdits::specialize() const {
  // By the text, the outer of two first; and then by target.
  using Marks = std::map<Arch, std::vector<const MarkFacts *>>;
  std::map<std::pair<SourcePos, unsigned>, Marks> Wanted;
  forEachMark(*this, [&](Arch Target, MarkFacts &Mark) {
    std::optional<SpecializationFacts> &Facts = Mark.Shape.Special;
    if (!Facts || Facts->IsMade || Mark.Problems.hasErrors() ||
        !Mark.Shape.WhyNot.empty() || !Facts->Text.WhyNoCopy.empty() ||
        (!Mark.Restricts.empty() && leavesSomeOut(Mark, LacksInstantiations)))
      return;
    Facts->Text.WhyNoCopy =
        toString(TextToCopy::read(Facts->Text, Files).takeError());
    if (Facts->Text.WhyNoCopy.empty())
      Wanted[{Facts->Text.Span.Begin, ~Facts->Text.Span.Length}][Target]
          .push_back(&Mark);
  });

  EditsByTarget Out;
  SourcePos End;
  for (const auto &[Start, ByTarget] : Wanted) {
    if (Start.first < End)
      continue;
    End = Start.first;
    End.Offset += ~Start.second;
    for (const auto &[Target, All] : ByTarget) {
      // A lambda's captures are laid out in the order of their first use.
      std::string Opening;
      for (const std::string &Name : All.front()->Captures.Names)
        Opening += "(void)" + Name + "; ";
      for (const MarkFacts *Mark : All)
        Opening += specialArm(
            *Mark, cantFail(TextToCopy::read(Mark->Shape.Special->Text, Files)),
            Language);
      append_values(
          Out[Target].Changes,
          Edit{{{Start.first, 0}}, Opening + "{", Rank::Replace, true},
          Edit{{{End, 0}}, "}", Rank::CloseCall, true});
    }
  }
  return forAllTargets(*this, std::move(Out));
}

EditsByTarget EarlyEdits::nameArrays() const {
  EditsByTarget Out;
  std::map<SourcePos, unsigned> Taken;
  auto Overlaps = [&](const SourceSpan &Span) {
    return any_of(Taken, [&](const auto &Old) {
      return !(Span == SourceSpan{Old.first, Old.second}) &&
             Old.first.File == Span.Begin.File &&
             Old.first.Offset < Span.endOffset() &&
             Span.Begin.Offset < Old.first.Offset + Old.second;
    });
  };
  forEachMark(*this, [&](Arch Target, const MarkFacts &Mark) {
    for (const auto &Alias : Mark.Shape.DirectUses) {
      // One that stands in the subscript of another waits for the next round.
      if (any_of(make_first_range(Alias), Overlaps))
        continue;
      for (const auto &[Span, Text] : Alias) {
        Taken[Span.Begin] = Span.Length;
        Out[Target].Changes.push_back({{Span}, Text});
      }
    }
  });
  // The others' facts would not show that it is done.
  if (none_of(Parsed, [&](Arch Target) { return Out.contains(Target); }))
    return {};
  return forAllTargets(*this, std::move(Out));
}

} // namespace regopt
