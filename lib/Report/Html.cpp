// The page is complete without its script, which only sorts, filters and shows
// one kernel at a time.
#include "Report/Formats.h"
#include "Report/Names.h"
#include "Report/Times.h"
#include "Report/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {
namespace {

constexpr StringRef Style =
#include "page.css.inc"
    ;
constexpr StringRef Script =
#include "page.js.inc"
    ;

/// Safe in an element and in a quoted attribute.
std::string escaped(StringRef Text) {
  std::string Result;
  raw_string_ostream OS(Result);
  printHTMLEscaped(printable(Text), OS);
  return Result;
}

/// Occupancy against registers, at one launch's block size and shared memory.
class Curve {
public:
  Curve(raw_ostream &OS, const Gpu &G) : OS(OS), G(G) {}

  void print(const KernelReport &K) {
    OS << formatv("<figure><svg viewBox='0 0 {} {}' role='img' "
                  "aria-label='Occupancy against registers'>",
                  Left + Width + 14, Top + Height + 36);
    printAxes();
    printSteps(K.Built.Launched);
    if (K.Plain && K.Plain->Fit && K.Plain->Registers != K.Built.Registers) {
      // Two labels at about one height are stacked.
      double Rise = y(K.Built.Fit->fraction()) - y(K.Plain->Fit->fraction());
      printPoint(*K.Plain, "plain", "without directives",
                 std::abs(Rise) < LabelHeight ? Rise - 9 - LabelHeight : -9);
    }
    printPoint(K.Built, "built", "this build", -9);
    OS << formatv("</svg><figcaption>Occupancy with {}blocks of {} threads"
                  "</figcaption></figure>\n",
                  K.ThreadsAssumed ? "assumed " : "", K.Built.Launched.Threads);
  }

private:
  static constexpr int Left = 40, Top = 32, Width = 330, Height = 130,
                       LabelHeight = 12;

  static double x(double Registers) { return Left + Registers * Width / 256; }
  static double y(double Fraction) { return Top + (1 - Fraction) * Height; }

  void printAxes() {
    for (double Level : {0.0, 0.25, 0.5, 0.75, 1.0})
      OS << formatv("<path class='grid' d='M{} {:F1}h{}'/>"
                    "<text class='end' x='{}' y='{:F1}'>{}</text>",
                    Left, y(Level), Width, Left - 6, y(Level) + 4,
                    percent(Level));
    for (unsigned Registers : {0, 32, 64, 96, 128, 168, 208, 255})
      OS << formatv("<text x='{:F1}' y='{}'>{}</text>", x(Registers),
                    Top + Height + 15, Registers);
    OS << formatv("<text x='{}' y='{}'>registers per thread</text>",
                  Left + Width / 2, Top + Height + 31);
  }

  void printSteps(Launch L) {
    std::string Path;
    std::optional<double> Level;
    for (L.Registers = 1; L.Registers <= MaxRegistersPerThread; ++L.Registers) {
      double Here = computeOccupancy(G, L)->fraction();
      if (!Level)
        Path = formatv("M{} {:F1}", Left, y(Here));
      else if (Here != Level)
        Path += formatv("H{:F1}V{:F1}", x(L.Registers - 0.5), y(Here));
      Level = Here;
    }
    Path += formatv("H{:F1}", x(MaxRegistersPerThread));
    OS << formatv("<path class='area' d='{0}V{1}H{2}Z'/>"
                  "<path class='steps' d='{0}'/>",
                  Path, Top + Height, Left);
  }

  void printPoint(const Figures &F, StringRef Class, StringRef Label,
                  double LabelOffset) {
    double X = x(F.Registers), Y = y(F.Fit->fraction());
    StringRef Anchor = F.Registers > 168 ? "end" : "start";

    OS << formatv("<circle class='{0}' cx='{1:F1}' cy='{2:F1}' r='4.5'/>"
                  "<text class='label {0} {3}' x='{1:F1}' y='{4:F1}'>{5}: {6}"
                  "</text>",
                  Class, X, Y, Anchor, Y + LabelOffset, Label, F.Registers);
  }

  raw_ostream &OS;
  const Gpu &G;
};

class Page {
public:
  Page(raw_ostream &OS, const Report &R)
      : OS(OS), R(R), Names(shortenNames(displayNames(R), NameWidth)) {}

  void print() {
    OS << "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
          "<meta name='viewport' content='width=device-width'>\n"
          "<title>Register use</title>\n<style>\n"
       << Style << "</style>\n</head>\n<body>\n<header><h1>Register use</h1><p>"
       << summaryOf(R) << (R.Toolkit.empty() ? "" : " · ") << escaped(R.Toolkit)
       << "</p><input id='filter' type='search' placeholder='Filter kernels' "
          "aria-label='Filter kernels' hidden></header>\n";
    printKernelTable();
    for (const std::string &Note :
         concat<const std::string>(runsInWords(R), footnotesOf(R)))
      OS << "<p class='note'>" << escaped(Note) << "</p>\n";
    for (auto [Index, K] : enumerate(R.Kernels))
      printKernel(Index, K);
    OS << "<script>\n" << Script << "</script>\n</body>\n</html>\n";
  }

private:
  static constexpr size_t NameWidth = 72;

  void printKernelTable() {
    OS << "<div class='card scroll'><table id='kernels'><thead><tr>";
    SmallVector<StringRef> Titles = {
        "Kernel",      "Target", "#Registers", "#Spills (B)", "#Stack (B)",
        "#Shared (B)", "#Block", "#Occupancy", "Limited by",  "Source"};
    if (!R.Runs.empty())
      Titles.insert(Titles.begin() + 1, {"#GPU time", "#ms", "#Launches"});
    for (StringRef Title : Titles)
      OS << (Title.consume_front("#") ? "<th class='n'>" : "<th>") << "<button>"
         << Title << "</button></th>";
    OS << "</tr></thead><tbody>\n";
    for (auto [Index, K] : enumerate(R.Kernels))
      printRow(Index, K);
    OS << "</tbody></table></div>\n";
  }

  void printRow(size_t Index, const KernelReport &K) {
    OS << formatv(
        "<tr><td class='name' title='{0}'><a href='#k{1}'>{2}</a></td>",
        escaped(K.Signature), Index, escaped(Names[Index]));
    if (K.Ran) {
      const double Values[] = {K.Ran->Milliseconds, K.Ran->Milliseconds,
                               double(K.Ran->Launches)};
      for (auto [Value, Cell] : zip(Values, timeCells(*K.Ran)))
        OS << formatv("<td class='n' data-value='{:F6}'>{}</td>", Value, Cell);
    }
    OS << "<td>" << K.TargetName << "</td>";
    const Figures &F = K.Built;
    unsigned Filled = F.Fit ? F.Fit->Warps * 100 / F.Fit->MaxWarps : 0;
    const unsigned Values[] = {F.Registers,   F.spillBytes(),     F.StackBytes,
                               F.SharedBytes, F.Launched.Threads, Filled};
    FigureCells Now = figureCells(K, F),
                Before = K.Plain ? figureCells(K, *K.Plain) : Now;
    for (auto [Column, Value] : enumerate(Values)) {
      bool IsBad =
          Column == OccupancyColumn
              ? F.cannotLaunch()
              : Value && (Column == SpillsColumn || Column == StackColumn);
      OS << formatv("<td class='n{}' data-value='{}'>", IsBad ? " bad" : "",
                    Value);
      if (Before[Column] != Now[Column])
        OS << "<span class='was' title='without directives'>" << Before[Column]
           << " → </span>";
      OS << Now[Column];
      if (Column == OccupancyColumn)
        OS << formatv("<span class='meter'><i style='width:{}%'></i></span>",
                      Filled);
      OS << "</td>";
    }
    OS << "<td>" << Now[LimitColumn] << "</td><td class='place' title='"
       << escaped(placeOf(K)) << "'>" << escaped(shortPlaceOf(K))
       << "</td></tr>\n";
  }

  void printKernel(size_t Index, const KernelReport &K) {
    OS << formatv("<section id='k{}'{}><h2>{} <small>{}</small></h2>\n<div>",
                  Index, K.hasNothingToGain() ? " class='calm'" : "",
                  escaped(Names[Index]), K.TargetName);
    if (Names[Index] != K.Name && Names[Index] != K.Signature)
      OS << "<details class='note'><summary>Full name</summary>"
         << escaped(K.Signature) << "</details>\n";
    if (K.Ran)
      printLaunches(*K.Ran);
    for (const Listing &File : K.Listings)
      printListing(K, File);
    if (K.Listings.empty())
      OS << "<p class='note'>No figures for lines.</p>";
    OS << "</div>\n<aside>";
    if (const Gpu *G = findGpu(K.Target); G && K.Built.Fit)
      Curve(OS, *G).print(K);
    for (const Finding &F : K.Findings) {
      OS << formatv("<div class='finding{}'><p>{}</p>",
                    F.IsProblem ? " problem" : "", escaped(F.Message));
      for (const std::string &Detail : F.Details)
        OS << "<p>" << escaped(Detail) << "</p>";
      OS << "</div>\n";
    }
    if (K.Advised)
      for (const Advice &Each : *K.Advised)
        printAdvice(K, Each);
    if (K.Together)
      OS << "<div class='finding'><p>Together</p><p>"
         << escaped(effectInWords(K, *K.Together)) << "</p></div>\n";
    for (const std::string &Note : K.AdviceNotes)
      OS << "<div class='finding'><p>" << escaped(Note) << "</p></div>\n";
    OS << "</aside></section>\n";
  }

  void printAdvice(const KernelReport &K, const Advice &Change) {
    OS << "<div class='finding'><p>Advice: " << escaped(Change.Summary)
       << "</p>";
    for (const EditedLine &Line : Change.Preview) {
      OS << "<p>" << escaped(placeOf(Line.Where)) << "</p>";
      for (const std::string &Text : Line.Text)
        OS << "<code>" << escaped(Text) << "</code>";
    }
    OS << "<p>" << escaped(effectInWords(K, Change)) << "</p></div>\n";
  }

  void printLaunches(const Timing &Ran) {
    constexpr size_t MostSizes = 10;
    OS << "<div class='finding'><p>" << timeInWords(Ran) << "</p>";
    for (const std::string &Line : sizesInWords(R, Ran, MostSizes))
      OS << "<p>" << Line << "</p>";
    OS << "</div>\n";
  }

  void printListing(const KernelReport &K, const Listing &File) {
    OS << "<div class='card source'><table><thead><tr><th colspan='2'>Live "
          "registers</th><th class='n'>Spill</th><th class='n'>Local</th><th>"
          "</th><th>"
       << escaped(displayPath(File.File)) << "</th></tr></thead><tbody>\n";
    unsigned Next = 0;
    for (const ListingLine &Line : File.Lines) {
      if (Next && Line.Number != Next)
        OS << "<tr class='gap'><td colspan='5'></td><td>⋯</td></tr>\n";
      printLine(K, File, Line);
      Next = Line.Number + 1;
    }
    OS << "</tbody></table></div>\n";
  }

  void printLine(const KernelReport &K, const Listing &File,
                 const ListingLine &Line) {
    CodeCost Cost = Line.Cost.value_or(CodeCost());
    unsigned Share = Cost.Live * 100 / std::max(K.PeakLive.value_or(1), 1U);
    auto Count = [](unsigned N) { return N ? std::to_string(N) : ""; };
    OS << formatv("<tr class='{}{}'><td class='n'>{}</td><td class='bar'>",
                  Share == 100  ? "peak"
                  : Share >= 75 ? "high"
                                : "low",
                  Line.RegionDepth ? " region" : "", Count(Cost.Live));
    if (Cost.Live)
      OS << formatv("<i style='width:{}%'></i>", Share);
    StringRef Start = StringRef(Line.Text).ltrim();
    OS << formatv("</td><td class='n bad'>{}</td><td class='n warn'>{}</td>"
                  "<td class='line'>{}</td><td class='code{}'>{}",
                  Count(Cost.Spills), Count(Cost.LocalAccesses), Line.Number,
                  Start.starts_with("#pragma regopt") ? " directive"
                  : Start.starts_with("//")           ? " comment"
                                                      : "",
                  escaped(Line.Text));
    for (const RegionReport &Region : K.Regions)
      if (lineOf(Region.Source.Begin) == SourceLine{File.File, Line.Number})
        OS << formatv("<span class='tag{}'>{}: {}</span>",
                      Region.isOverBudget() ? " bad" : "",
                      escaped(Region.Source.Name), regionInWords(Region));
    OS << "</td></tr>\n";
  }

  raw_ostream &OS;
  const Report &R;
  std::vector<std::string> Names;
};

} // namespace

void printHtml(raw_ostream &OS, const Report &R) { Page(OS, R).print(); }

} // namespace regopt
