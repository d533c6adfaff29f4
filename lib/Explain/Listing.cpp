#include "Explain/Listing.h"

#include "Report/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace regopt {

ArrayRef<std::string> SourceFiles::linesOf(const std::string &File) {
  auto [Entry, IsNew] = Files.try_emplace(File);
  if (IsNew)
    if (auto Buffer = MemoryBuffer::getFile(File)) {
      StringRef Text = (*Buffer)->getBuffer();
      Text.consume_front("\xEF\xBB\xBF");
      for (StringRef Line : split(Text, '\n'))
        Entry->second.push_back(printable(Line.rtrim()));
    }
  return Entry->second;
}

bool SourceFiles::isRenumbered(const SourceLine &Where) {
  return any_of(linesOf(Where.File).take_front(Where.Line), [](StringRef Line) {
    Line = Line.ltrim();
    if (!Line.consume_front("#"))
      return false;
    Line = Line.ltrim();
    return Line.starts_with("line ") ||
           (!Line.empty() && isDigit(Line.front()));
  });
}

LibraryFiles::LibraryFiles(std::vector<std::string> Folders,
                           ArrayRef<const FunctionOutline *> Functions)
    : Folders(std::move(Folders)) {
  for (const FunctionOutline *F : Functions)
    IsLibrary.try_emplace(F->Begin.File, true).first->second &= F->InLibrary;
}

bool LibraryFiles::contains(const std::string &File) const {
  if (const auto Known = IsLibrary.find(File); Known != IsLibrary.end())
    return Known->second;
  return any_of(Folders, [&](const std::string &Folder) {
    return StringRef(File).starts_with(Folder + "/");
  });
}

KernelProfile withoutLibraryLines(const KernelProfile &Profile,
                                  const KernelReport &K,
                                  const LibraryFiles &Library,
                                  SourceFiles &Sources) {
  KernelProfile Result;
  for (const auto &[Chain, Cost] : Profile.Chains) {
    LineChain Kept = Chain;
    erase_if(Kept, [&](const SourceLine &Line) {
      return Library.contains(Line.File);
    });
    if (Kept.empty() && !Chain.empty())
      Kept = K.Called.hasBody() && K.Called.Where.isValid() &&
                     !Library.contains(K.Where.File)
                 ? LineChain{K.Where}
                 : Chain;
    // Line 0 marks code that belongs to no line.
    erase_if(Kept, [&](const SourceLine &Line) {
      size_t Length = Sources.linesOf(Line.File).size();
      return !Line.Line || (Length && Line.Line > Length);
    });
    Result.Chains[Kept].add(Cost);
  }
  return Result;
}

std::vector<Listing> listSource(const KernelReport &K,
                                const KernelProfile &Profile,
                                ArrayRef<const FunctionOutline *> Functions,
                                SourceFiles &Sources) {
  std::map<SourceLine, CodeCost> Costs = Profile.byLine();
  std::map<std::string, std::set<unsigned>> Wanted;
  for (const SourceLine &Line : make_first_range(Costs))
    Wanted[Line.File].insert(Line.Line);
  if (K.Where.Line)
    Wanted[K.Where.File].insert(K.Where.Line);
  for (const RegionReport &Region : K.Regions)
    Wanted[Region.Source.Begin.File].insert(
        {Region.Source.Begin.Line, Region.Source.End.Line});

  for (const FunctionOutline *F : Functions)
    if (auto First = Costs.lower_bound(lineOf(F->Begin));
        First != Costs.end() && First->first <= lineOf(F->End))
      Wanted[F->Begin.File].insert(
          {F->Begin.Line,
           F->Gaps.empty() ? F->Begin.Line : F->Gaps.front().Where.Line,
           F->End.Line});

  // Shorter runs of lines without code are shown, to keep statements whole.
  constexpr unsigned LongestGap = 5;
  std::vector<Listing> Listings;
  for (const auto &Entry : Wanted) {
    const std::string &File = Entry.first;
    ArrayRef<std::string> Text = Sources.linesOf(File);
    Listing Shown{File};
    auto Show = [&](unsigned Number) {
      ListingLine &Line = Shown.Lines.emplace_back(
          ListingLine{Number, Number <= Text.size() ? Text[Number - 1] : ""});
      if (auto Cost = Costs.find({File, Number}); Cost != Costs.end())
        Line.Cost = Cost->second;
      Line.RegionDepth = count_if(K.Regions, [&](const RegionReport &R) {
        return R.Source.Begin.Line <= Number && Number <= R.Source.End.Line &&
               R.Source.Begin.File == File;
      });
    };
    for (unsigned Number : Entry.second) {
      if (!Shown.Lines.empty() &&
          Number - Shown.Lines.back().Number <= LongestGap + 1)
        while (Shown.Lines.back().Number + 1 < Number)
          Show(Shown.Lines.back().Number + 1);
      if (Number)
        Show(Number);
    }
    Listings.insert(File == K.Where.File ? Listings.begin() : Listings.end(),
                    std::move(Shown));
  }
  return Listings;
}

} // namespace regopt
