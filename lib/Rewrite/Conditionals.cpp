#include "Rewrite/Conditionals.h"

#include "Rewrite/TextToCopy.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {

using Instances = std::vector<const ConditionalText *>;

/// A directive that holds in one instance and not in another, if there is one.
static std::optional<SourcePos> findMixed(const Instances &All) {
  std::map<SourcePos, std::optional<unsigned>> Values;
  for (const ConditionalText *Each : All)
    for (const auto &[Where, When] : Each->Conditions)
      if (Values.try_emplace(Where, When.Value).first->second != When.Value)
        return Where;
  return std::nullopt;
}

/// One for each way in which the conditions are met. The last needs no test,
/// and is the one with none met where that occurs.
static std::vector<std::string> branchesFor(const Instances &All) {
  std::set<std::string> Texts;
  std::set<std::set<std::string>, std::greater<>> Met;
  for (const ConditionalText *Each : All) {
    std::set<std::string> Own;
    for (const Number &When : make_second_range(Each->Conditions)) {
      Texts.insert(When.Text);
      if (When.Value == 1U)
        Own.insert(When.Text);
    }
    Met.insert(std::move(Own));
  }
  std::vector<std::string> Branches;
  for (const std::set<std::string> &Own : Met)
    Branches.push_back(
        join(map_range(Texts,
                       [&](const std::string &Text) {
                         return (Own.contains(Text) ? "(" : "!(") + Text + ")";
                       }),
             " && "));
  return Branches;
}

static Error addCopies(const Instances &All, vfs::FileSystem &Files,
                       Edits &Out) {
  const ConditionalText &Own = *All.front();
  for (const ConditionalText *Each : All)
    if (!Each->WhyNoCopy.empty())
      return createStringError(Each->WhyNoCopy);
  Expected<TextToCopy> Text = TextToCopy::read(Own, Files);
  if (!Text)
    return Text.takeError();
  std::string Opening =
      "#if __cplusplus < 201703L\n#ifdef __NVCC__\n#pragma "
      "nv_diag_suppress 2912\n#else\n#pragma clang diagnostic ignored "
      "\"-Wc++17-extensions\"\n#endif\n#endif\n";
  const std::vector<std::string> Branches = branchesFor(All);
  for (auto [Number, Test] : enumerate(drop_end(Branches)))
    Opening += "if constexpr (" +
               (Own.InLambda ? capturingNothing(Test) : Test) + ") {\n" +
               Text->copy(utostr(Number)) + "} else ";
  SourcePos End = Own.Span.Begin;
  End.Offset += Own.Span.Length;
  Out.Changes.push_back({{{Own.Span.Begin, 0}},
                         StringRef(Opening).trim().str(),
                         Rank::Replace,
                         true,
                         "{"});
  Out.Changes.push_back({{{End, 0}}, "}"});
  return Error::success();
}

Edits copyConditionals(const Parses &Parsed, vfs::FileSystem &Files,
                       Diagnostics &Diags) {
  std::map<SourcePos, Instances> ByText;
  std::map<SourcePos, SourcePos> Mixed;
  for (const auto &[Target, All] : Parsed.ByTarget) {
    std::map<SourcePos, Instances> OfTarget;
    for (const std::shared_ptr<const Facts> &Each : All)
      for (const ConditionalText &Text : Each->Conditionals)
        OfTarget[Text.Span.Begin].push_back(&Text);
    for (const auto &[Begin, Own] : OfTarget) {
      append_range(ByText[Begin], Own);
      if (std::optional<SourcePos> Directive = findMixed(Own))
        Mixed.emplace(Begin, *Directive);
    }
  }
  Edits Out;
  SourceSpan Outer;
  for (const auto &[Begin, Directive] : Mixed) {
    if (Begin.File == Outer.Begin.File && Begin.Offset < Outer.endOffset())
      continue;
    Outer = ByText[Begin].front()->Span;
    if (Error E = addCopies(ByText[Begin], Files, Out))
      Diags.error(Directive,
                  "'when' needs a copy of this function's body for the "
                  "instantiations that it chooses, and " +
                      toString(std::move(E)));
  }
  return Out;
}

} // namespace regopt
