#include "Directive/Pairing.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt {

static bool shareTarget(const Directive &A, const Directive &B) {
  return A.Targets.empty() ||
         any_of(A.Targets, [&](Arch Target) { return B.appliesTo(Target); });
}

/// An `end` with no clause closes any region.
static bool closes(const Directive &End, const Directive &Begin) {
  return (End.Name.empty() || End.Name == Begin.Name) &&
         (End.Targets.empty() || End.Targets == Begin.Targets) &&
         (End.When.Text.empty() || End.When.Text == Begin.When.Text);
}

std::optional<std::map<unsigned, unsigned>>
pairRegions(ArrayRef<PlacedDirective> Directives, Diagnostics &Diags) {
  std::map<unsigned, unsigned> Pairs;
  std::vector<unsigned> Open;
  for (unsigned Index = 0; Index < Directives.size(); ++Index) {
    const PlacedDirective &Here = Directives[Index];
    if (Here.Parsed->Kind == DirectiveKind::Begin) {
      if (Open.size() == MaxRegionDepth) {
        Diags.error(Here.Where, "regions nest more than " +
                                    Twine(MaxRegionDepth) + " deep");
        return std::nullopt;
      }
      Open.push_back(Index);
    }
    if (Here.Parsed->Kind != DirectiveKind::End)
      continue;

    auto Match = find_if(reverse(Open), [&](unsigned Begin) {
      return closes(*Here.Parsed, *Directives[Begin].Parsed);
    });
    if (Match == Open.rend()) {
      Diagnostic &Error =
          Diags.error(Here.Where, "'end' has no matching 'begin'");
      if (!Open.empty())
        Error.note(Directives[Open.back()].Where,
                   "the open region has another name, condition or targets");
      return std::nullopt;
    }
    const PlacedDirective &Begin = Directives[*Match];
    for (unsigned Inner : make_range(Open.rbegin(), Match))
      if (shareTarget(*Directives[Inner].Parsed, *Begin.Parsed)) {
        Diags.error(Here.Where, "regions cross; the inner one must end first")
            .note(Begin.Where, "this ends the region that begins here")
            .note(Directives[Inner].Where, "while this one is still open");
        return std::nullopt;
      }
    if (Begin.Block != Here.Block || Begin.Where.File != Here.Where.File) {
      Diags
          .error(Here.Where,
                 Twine("'end' is not in the same ") +
                     (Begin.Block != Here.Block ? "block" : "file") +
                     " as its 'begin'")
          .note(Begin.Where, "the region begins here")
          .advise("move one of them, so that the region holds whole "
                  "statements");
      return std::nullopt;
    }
    Pairs[*Match] = Index;
    Open.erase(std::next(Match).base());
  }
  for (unsigned Begin : Open)
    Diags.error(Directives[Begin].Where,
                "'begin' has no matching 'end' in this function");
  if (!Open.empty())
    return std::nullopt;
  return Pairs;
}

} // namespace regopt
