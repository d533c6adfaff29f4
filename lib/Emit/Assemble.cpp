#include "Emit/Assemble.h"

#include "Emit/Prelude.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace regopt {
namespace {

constexpr StringLiteral ByteOrderMark = "\xEF\xBB\xBF", Blanks = " \t";

/// All that happens at one offset.
struct Slot {
  /// What is inserted, and what replaces the Length bytes there.
  struct Change {
    std::map<Rank, std::vector<std::string>> Inserted;
    std::optional<std::string> Replacement;
  };
  unsigned Length = 0;
  bool IsDirective = false, DeviceOnly = false, KeepsLine = false;
  std::string ThenForAll;
  /// For a directive, just the targets whose preprocessor reaches it.
  std::map<Arch, Change> ByTarget;
};

std::string quoted(StringRef Name) {
  std::string Text;
  raw_string_ostream OS(Text);
  for (unsigned char C : Name) {
    if (C == '\\' || C == '"' || C == '?')
      OS << '\\' << C;
    else if (C < ' ' || C == 0x7f)
      OS << format("\\%03o", C);
    else
      OS << C;
  }
  return '"' + Text + '"';
}

/// Keeps the directive's own line breaks and comments.
std::string asComment(StringRef Directive) {
  if (Directive.starts_with("//"))
    return Directive.contains("BEGIN") ? "/* regopt begin */"
                                       : "/* regopt end */";
  if (StringRef Rest = Directive;
      Rest.consume_front("#") &&
      (Rest = Rest.ltrim(Blanks)).consume_front("pragma"))
    Directive = Rest.ltrim(Blanks);
  std::string Text;
  for (char C : Directive) {
    if (!Text.empty() &&
        ((Text.back() == '*' && C == '/') || (Text.back() == '/' && C == '*')))
      Text += ' ';
    Text += C;
  }
  return "/* " + Text + " */";
}

class Assembler {
public:
  Assembler(const FileToEdit &File, const std::map<Arch, Edits> &ByTarget)
      : File(File), Text(File.Text), ByTarget(ByTarget),
        Newline(
            Text.take_until([](char C) { return C == '\n'; }).ends_with("\r")
                ? "\r\n"
                : "\n") {}

  Expected<std::string> run(const std::set<std::string> &MacroNames) {
    collect();
    writeTop(MacroNames);
    for (const auto &[Offset, S] : Slots) {
      if (Offset < Copied)
        return createStringError(
            "two rewrites overlap on line " +
            Twine(Text.take_front(Offset).count('\n') + 1));
      copyUpTo(Offset);
      write(S);
    }
    copyUpTo(Text.size());
    return std::move(Out);
  }

private:
  void collect() {
    for (const auto &[Target, All] : ByTarget) {
      for (const SourceSpan &Span : All.Directives)
        if (Span.Begin.File == File.Path) {
          Slot &S = Slots[Span.Begin.Offset];
          S.IsDirective = true;
          S.Length = Span.Length;
          S.ByTarget[Target];
        }
      for (const Edit &E : All.Changes) {
        if (E.At.Span.Begin.File != File.Path)
          continue;
        Slot &S = Slots[E.At.Span.Begin.Offset];
        S.DeviceOnly |= E.DeviceOnly;
        S.KeepsLine |= E.KeepsLine;
        if (!E.ThenForAll.empty())
          S.ThenForAll = "\n" + E.ThenForAll;
        S.Length = std::max(S.Length, E.At.Span.Length);
        if (E.At.Span.Length) {
          S.ByTarget[Target].Replacement = E.Text;
          continue;
        }
        std::vector<std::string> &Texts = S.ByTarget[Target].Inserted[E.Order];
        // Inner calls are planned after outer ones, and close before them.
        if (!is_contained(Texts, E.Text))
          Texts.insert(E.Order == Rank::CloseCall ? Texts.begin() : Texts.end(),
                       E.Text);
      }
    }
  }

  void writeTop(const std::set<std::string> &MacroNames) {
    if (Text.starts_with(ByteOrderMark))
      copyUpTo(ByteOrderMark.size());
    std::set<Support> Parts;
    for (const auto &[Target, All] : ByTarget)
      if (auto Found = All.Prelude.find(File.Path); Found != All.Prelude.end())
        Parts.insert(Found->second.begin(), Found->second.end());
    std::string Top = File.Guard + prelude(Parts, Text, MacroNames);
    if (Top.empty() && File.NameForLine.empty())
      return;
    writeLines(
        Top + "#line 1" +
            (File.NameForLine.empty() ? "" : " " + quoted(File.NameForLine)),
        "");
  }

  /// What follows a `#line` is a copy of the user's text, and stays as it is.
  void writeLines(StringRef Lines, StringRef Indent) {
    for (StringRef Line : split(Lines, '\n')) {
      if (Line.starts_with("#line "))
        Indent = "";
      (Out += Line.starts_with("#") ? "" : Indent) += (Line + Newline).str();
    }
  }

  void skipTo(unsigned Offset) {
    Line += Text.slice(Copied, Offset).count('\n');
    Copied = Offset;
  }

  /// A `#line` in a branch that is skipped has no effect, so each branch that
  /// follows one with added lines starts with another.
  void copyUpTo(unsigned Offset) {
    auto Copy = [&](unsigned End) {
      if (End <= Copied)
        return;
      Out += Text.slice(Copied, End);
      skipTo(End);
    };
    for (; NextLandmark < File.Landmarks.size() &&
           File.Landmarks[NextLandmark].Next <= Offset;
         ++NextLandmark) {
      const Landmark &L = File.Landmarks[NextLandmark];
      Copy(L.Next);
      if (L.Kind == Landmark::Line)
        Line = L.Number;
      else if (L.Kind == Landmark::If)
        ++Depth;
      else if (Depth && Depth <= ShiftedDepth && L.Next < Text.size())
        Out += "#line " + std::to_string(Line) + Newline;
      if (L.Kind == Landmark::Endif && Depth)
        ShiftedDepth = std::min(ShiftedDepth, --Depth);
    }
    Copy(Offset);
  }

  StringRef lineSoFar() const {
    return StringRef(Out).substr(StringRef(Out).find_last_of('\n') + 1);
  }

  /// That of the line, or for a directive that of the code next to it.
  std::string indentation(const Slot &S) const {
    auto IndentOf = [](StringRef Line) {
      return Line.take_front(Line.find_first_not_of(Blanks));
    };
    if (!S.IsDirective || !lineSoFar().empty())
      return IndentOf(lineSoFar()).str();
    constexpr unsigned Lookahead = 8;
    StringRef Rest = Text.drop_front(Copied + S.Length).split('\n').second;
    for (unsigned Tries = 0; Tries < Lookahead; ++Tries) {
      auto [Next, Later] = Rest.split('\n');
      StringRef Code = Next.trim();
      if (Code.starts_with("}"))
        return IndentOf(Next).str() + (Next.starts_with("\t") ? "\t" : "  ");
      if (!Code.empty() && !Code.starts_with("#") && !Code.starts_with("//"))
        return IndentOf(Next).str();
      Rest = Later;
    }
    return "";
  }

  std::string textOf(const Slot &S, const Slot::Change &Change,
                     StringRef Separator) const {
    std::vector<std::string> Pieces;
    for (const auto &[Order, Texts] : Change.Inserted)
      append_range(Pieces, Texts);
    if (!S.IsDirective && S.Length)
      Pieces.push_back(
          Change.Replacement.value_or(Text.substr(Copied, S.Length).str()));
    return join(Pieces, Separator);
  }

  void write(const Slot &S) {
    StringRef Separator = S.DeviceOnly ? "\n" : " ";
    std::string Unchanged = textOf(S, {}, Separator);
    MapVector<std::string, std::vector<Arch>, std::map<std::string, unsigned>>
        Groups;
    std::string Default;
    for (const auto &[Target, All] : ByTarget) {
      auto Own = S.ByTarget.find(Target);
      if (Own == S.ByTarget.end() && S.IsDirective)
        continue;
      Default = Own == S.ByTarget.end() ? Unchanged
                                        : textOf(S, Own->second, Separator);
      Groups[Default].push_back(Target);
    }
    if (Groups.size() == 1 && !S.DeviceOnly)
      return writeInLine(S, Default);

    std::string Indent = indentation(S), Chain;
    const std::string Numbered =
        S.KeepsLine ? "#line " + std::to_string(Line) + "\n" : "";
    auto Branch = [&](const std::string &Condition, const std::string &Code) {
      Chain += (Chain.empty() ? "#if " : "#elif ") + Condition + "\n";
      if (!Code.empty())
        Chain += Numbered + Code + "\n";
    };
    for (const auto &[Code, Targets] : Groups)
      if (Code != Default)
        Branch("defined(__CUDA_ARCH__) && (" +
                   join(map_range(Targets,
                                  [](Arch A) {
                                    return "__CUDA_ARCH__ == " +
                                           std::to_string(A * 10);
                                  }),
                        " || ") +
                   ")",
               Code);
    if (Default != Unchanged)
      Branch("defined(__CUDA_ARCH__)", Default);
    if (!Unchanged.empty())
      Chain += "#else\n" + Numbered + Unchanged + "\n";
    writeOnOwnLines(S, Chain + "#endif" + S.ThenForAll, Indent);
  }

  void writeInLine(const Slot &S, const std::string &Code) {
    StringRef Old = Text.substr(Copied, S.Length);
    if (S.IsDirective) {
      if (lineSoFar().empty())
        Out += indentation(S);
      Out += Code + (Code.empty() ? "" : " ") + asComment(Old);
    } else {
      bool Inserts = !S.Length;
      if (Inserts && !Out.empty() && !isSpace(Out.back()))
        Out += ' ';
      Out += Code;
      for (size_t Lost = Old.count('\n'); Lost > StringRef(Code).count('\n');
           --Lost)
        Out += Newline;
      if (Inserts && Copied < Text.size() && !isSpace(Text[Copied]))
        Out += ' ';
    }
    skipTo(Copied + S.Length);
  }

  void writeOnOwnLines(const Slot &S, StringRef Lines, StringRef Indent) {
    if (S.IsDirective)
      writeInLine(S, "");
    else
      skipTo(Copied + S.Length);
    Out += Newline;
    writeLines(Lines, Indent);
    StringRef Rest = Text.drop_front(Copied);
    bool EndsLine = Rest.starts_with("\n") || Rest.starts_with("\r\n");
    Out +=
        "#line " + std::to_string(Line + EndsLine) + (EndsLine ? "" : Newline);
    ShiftedDepth = Depth;
  }

  const FileToEdit &File;
  StringRef Text;
  const std::map<Arch, Edits> &ByTarget;
  std::string Newline, Out;
  std::map<unsigned, Slot> Slots;
  /// How much of Text is dealt with, and the number of the line there.
  unsigned Copied = 0, Line = 1;
  size_t NextLandmark = 0;
  /// The open `#if` groups, and how many of them have added lines.
  unsigned Depth = 0, ShiftedDepth = 0;
};

} // namespace

Expected<std::string> assemble(const FileToEdit &File,
                               const std::map<Arch, Edits> &ByTarget,
                               const std::set<std::string> &MacroNames) {
  // To a compiler a lone carriage return ends a line too.
  std::string Text = File.Text.str();
  for (size_t At = 0; At < Text.size(); ++At)
    if (Text[At] == '\r' && Text[At + 1] != '\n')
      Text[At] = '\n';
  FileToEdit Plain = File;
  Plain.Text = Text;
  Expected<std::string> Out = Assembler(Plain, ByTarget).run(MacroNames);
  if (Out && File.Text.contains('\r') && !File.Text.contains('\n'))
    std::ranges::replace(*Out, '\n', '\r');
  return Out;
}

} // namespace regopt
