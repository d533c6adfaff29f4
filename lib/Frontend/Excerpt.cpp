#include "Frontend/Excerpt.h"

#include "Directive/Identifiers.h"
#include "Frontend/RawText.h"
#include "Support/Scratch.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt {
namespace {

using Item = Inventory::Item;
using Name = Inventory::Name;
using Need = Inventory::Need;
using Place = Inventory::Place;

/// Follows names from the kernels to all that they may need.
class Selection {
public:
  Selection(const Inventory &All, ArrayRef<const Inventory::Kernel *> Kernels,
            const ExcerptRequest &Wanted)
      : All(All), IsMentioned(All.NameCount), Awaiting(All.NameCount) {
    if (Wanted.AllHeaders)
      Kept = Need::Launches;
    for (const Inventory::Kernel *Each : Kernels) {
      Roots.insert(Each->Functions.begin(), Each->Functions.end());
      mentionAllIn(Each->Reference);
      if (Each->NeedsLaunch)
        Kept = Need::Launches;
    }
    mentionAllIn(Wanted.Additions);
    mention(Inventory::Always);

    for (const Item &Each : All.Items) {
      const auto Root = Roots.lower_bound(Each.Begin);
      if ((Root != Roots.end() && *Root < Each.End) ||
          (Wanted.AllHeaders &&
           (Each.Kind == Item::Macro || Each.Kind == Item::Include)))
        take(Each);
      else if (Each.For <= Kept &&
               !(Wanted.AllHeaders && Each.Kind == Item::Header))
        for (const Name Own : Each.Names)
          Awaiting[Own].push_back(&Each);
    }
    while (!Fresh.empty())
      for (const Item *Each : std::exchange(Awaiting[Fresh.pop_back_val()], {}))
        consider(*Each);
  }

  /// In the order of the source, but with the headers first, where they can be
  /// kept precompiled.
  std::vector<const Item *> items() const {
    std::vector<const Item *> Sorted(Taken.begin(), Taken.end());
    sort(Sorted, [](const Item *A, const Item *B) {
      return std::tuple(A->Kind != Item::Header, A->Order, A) <
             std::tuple(B->Kind != Item::Header, B->Order, B);
    });
    return Sorted;
  }

  /// The text of a declaration from Begin on, less the bodies that can go.
  std::vector<std::pair<Place, Place>> partsOf(const Item &Declaration) const {
    std::vector<std::pair<Place, Place>> Parts = {
        {Declaration.Begin, Declaration.End}};
    for (const Inventory::Body &Each : Declaration.Bodies)
      if (Each.For > Kept && !Roots.contains(Each.Function) &&
          Parts.back().first <= Each.Begin && Each.End <= Declaration.End) {
        Parts.back().second = Each.Begin;
        Parts.emplace_back(Each.End, Declaration.End);
      }
    return Parts;
  }

private:
  void mention(Name What) {
    if (!IsMentioned[What])
      Fresh.push_back(What);
    IsMentioned[What] = true;
  }

  void mentionAllIn(StringRef Code) {
    for (StringRef Word : identifiersIn(Code))
      if (const Name Known = All.Identifiers.lookup(Word)) {
        mention(Known);
        mention(Known + 1);
      }
  }

  void mentionAllIn(Place Begin, Place End) {
    for (auto Each = partition_point(
             All.Mentions, [&](const auto &M) { return M.At < Begin; });
         Each != All.Mentions.end() && Each->At < End; ++Each)
      mention(Each->What);
  }

  void consider(const Item &Each) {
    const auto Missing =
        find_if(Each.Guards, [&](Name Guard) { return !IsMentioned[Guard]; });
    if (Missing == Each.Guards.end())
      take(Each);
    else
      Awaiting[*Missing].push_back(&Each);
  }

  void take(const Item &Each) {
    if (!Taken.insert(&Each).second || Each.Kind != Item::Declaration)
      return;
    for (const Name Guard : Each.Guards)
      mention(Guard);
    mentionAllIn(Each.Lead, Each.Begin);
    for (const auto &[Begin, End] : partsOf(Each))
      mentionAllIn(Begin, End);
  }

  const Inventory &All;
  std::set<Place> Roots;
  Need Kept = Need::DeviceCode;
  std::vector<bool> IsMentioned;
  SmallVector<Name> Fresh;
  /// The items to look at again once a name is mentioned.
  std::vector<std::vector<const Item *>> Awaiting;
  std::set<const Item *> Taken;
};

/// One of the user's files.
class Original {
public:
  explicit Original(std::string Contents)
      : Text(std::move(Contents)), Lines(findPreprocessorLines(Text)) {
    for (size_t At = Text.find('\n'); At != std::string::npos;
         At = Text.find('\n', At + 1))
      Newlines.push_back(At);
  }

  size_t size() const { return Text.size(); }
  unsigned lineOf(unsigned Offset) const {
    return lower_bound(Newlines, Offset) - Newlines.begin() + 1;
  }
  StringRef lineAround(unsigned Offset) const {
    const ArrayRef<PreprocessorLine> Before = linesIn(0, Offset);
    return Before.empty()
               ? ""
               : StringRef(Text).slice(Before.back().Begin, Before.back().End);
  }

  /// Whole `#if` groups inside a declaration stay as they are, since what the
  /// other branches name bears on a rewrite. Of all others only the branch that
  /// is taken stays. No byte moves.
  std::string copy(unsigned Begin, unsigned End, const Inventory::Inclusion &As,
                   bool IsLead) const {
    std::string Copy = Text.substr(Begin, End - Begin);
    const ArrayRef<PreprocessorLine> Inside = linesIn(Begin, End);
    if (!IsLead && isBalanced(Inside))
      return Copy;
    auto Blank = [&](unsigned From, unsigned To) {
      for (From = std::max(From, Begin); From < std::min(To, End); ++From)
        if (char &Byte = Copy[From - Begin]; Byte != '\n')
          Byte = ' ';
    };
    if (!Begin && StringRef(Text).starts_with("\xEF\xBB\xBF"))
      Blank(0, 3);
    for (const PreprocessorLine &Each : Inside) {
      if (Each.Keyword == "define" || Each.Keyword == "undef") {
        if (IsLead)
          Blank(Each.Begin, Each.End);
      } else if (Each.Keyword != "pragma" ||
                 is_contained(
                     {"once", "GCC", "pack", "push_macro", "pop_macro"},
                     Each.Argument)) {
        Blank(Each.Begin, Each.End);
      }
    }
    for (const auto &[From, To] : As.Inactive)
      Blank(From - As.Start, To - As.Start);
    return Copy;
  }

private:
  ArrayRef<PreprocessorLine> linesIn(unsigned Begin, unsigned End) const {
    auto From = [&](unsigned Offset) {
      return partition_point(
                 Lines, [&](const auto &Each) { return Each.Begin < Offset; }) -
             Lines.begin();
    };
    return ArrayRef(Lines).take_front(From(End)).drop_front(From(Begin));
  }

  static bool isBalanced(ArrayRef<PreprocessorLine> Inside) {
    unsigned Depth = 0;
    for (const PreprocessorLine &Each : Inside) {
      const bool Ends = Each.Keyword == "endif";
      if (!Depth && (Ends || Each.Keyword.starts_with("el")))
        return false;
      Depth += Each.Keyword.starts_with("if") - Ends;
    }
    return !Depth;
  }

  const std::string Text;
  const std::vector<PreprocessorLine> Lines;
  std::vector<unsigned> Newlines;
};

class Writer {
public:
  Writer(const Inventory &All, const FileContents &Sources)
      : All(All), Sources(Sources) {}

  Error add(const Item &Each, const Selection &Chosen) {
    if (Each.Kind != Item::Declaration && Each.Kind != Item::Macro) {
      if (Written.insert(Each.Text).second)
        Result.Text += Each.Text + '\n';
      return Error::success();
    }
    const Inventory::Inclusion &As = *std::prev(partition_point(
        All.Files, [&](const auto &File) { return File.Start <= Each.Begin; }));
    if (!Files.contains(As.Path)) {
      Expected<std::string> Text =
          Sources.contains(As.Path) ? Sources.at(As.Path) : readFile(As.Path);
      if (!Text)
        return Text.takeError();
      Files.emplace(As.Path, std::move(*Text));
    }
    const Original &File = Files.at(As.Path);
    if (std::max(Each.Begin, Each.End) - As.Start > File.size())
      return createStringError("'" + As.Spelling + "' has changed");
    if (Each.Kind == Item::Macro) {
      Result.Text += (File.lineAround(Each.Begin - As.Start) + "\n").str();
      return Error::success();
    }

    Result.Text += Each.Text;
    for (const auto &[Begin, End] : Chosen.partsOf(Each)) {
      const Place From = Begin == Each.Begin ? Each.Lead : Begin;
      if (Begin != Each.Begin)
        Result.Text += ';';
      copy(File, As, From - As.Start, Begin - As.Start, End - As.Start);
    }
    Result.Text += '\n' + std::string(Each.Depth, '}') + '\n';
    return Error::success();
  }

  Excerpt Result;

private:
  void copy(const Original &File, const Inventory::Inclusion &As, unsigned Lead,
            unsigned Begin, unsigned End) {
    raw_string_ostream OS(Result.Text);
    OS << "\n#line " << File.lineOf(Lead) << " \"";
    OS.write_escaped(As.Spelling) << "\"\n";
    Result.Pieces.push_back(
        {{{As.Path, Lead}, End - Lead}, unsigned(Result.Text.size())});
    OS << File.copy(Lead, Begin, As, /*IsLead=*/true)
       << File.copy(Begin, End, As, /*IsLead=*/false);
  }

  const Inventory &All;
  const FileContents &Sources;
  std::map<std::string, Original> Files;
  std::set<std::string> Written;
};

} // namespace

std::optional<unsigned> Excerpt::find(const SourcePos &Where) const {
  for (const auto &[From, At] : Pieces)
    if (From.Begin.Offset <= Where.Offset && Where.Offset < From.endOffset() &&
        From.Begin.File == Where.File)
      return At + Where.Offset - From.Begin.Offset;
  return std::nullopt;
}

Expected<Excerpt> makeExcerpt(const Inventory &All,
                              const ExcerptRequest &Wanted,
                              const FileContents &Sources) {
  std::vector<const Inventory::Kernel *> Kernels;
  for (const Inventory::Kernel &Each : All.Kernels)
    if (Wanted.AllKernels || Each.Mangled == Wanted.Mangled)
      Kernels.push_back(&Each);
  if (Kernels.empty())
    return createStringError("the parse does not show the kernel");

  const Selection Chosen(All, Kernels, Wanted);
  Writer Out(All, Sources);
  for (const Item *Each : Chosen.items())
    if (Error E = Out.add(*Each, Chosen))
      return E;
  for (auto [Index, Each] : enumerate(Kernels))
    if (!Each->Reference.empty())
      Out.Result.Text += "auto regopt_kernel_" + std::to_string(Index) + " = " +
                         Each->Reference + ";\n";
  return std::move(Out.Result);
}

} // namespace regopt
