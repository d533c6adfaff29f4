#include "Binary/KernelFilter.h"
#include "Report/Formats.h"
#include "Report/Names.h"
#include "Report/Terminal.h"
#include "Survey/Comparison.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "gmock/gmock.h"

using namespace llvm;
using namespace regopt;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

namespace {

KernelReport kernel(const std::string &Name, unsigned Registers) {
  KernelReport K{Name, Name + "(int*)", "", {}, {"/src/k.cu", 3}};
  K.UnitFile = K.Where.File;
  K.Target = 120;
  K.TargetName = "sm_120";
  K.Built.Registers = Registers;
  K.Built.Launched = {Registers, 256};
  K.Built.Fit = computeOccupancy(*findGpu(K.Target), K.Built.Launched);
  return K;
}

std::string printed(function_ref<void(raw_ostream &)> Print) {
  std::string Text;
  raw_string_ostream OS(Text);
  Print(OS);
  return Text;
}

TEST(Formats, TextFitsWhateverTheNamesAndFigures) {
  Report R{.Notes = {std::string(300, 'n')}, .Compared = true};
  for (unsigned Length = 1; Length <= 500; ++Length) {
    std::string Name;
    while (Name.size() < Length)
      Name += Length % 2 ? "a" : "漢";
    KernelReport K = kernel(Name, 255);
    K.ThreadsAssumed = true;
    K.NotFinal = "a reason";
    K.Plain = kernel(Name, 100).Built;
    K.Built.SpillStoreBytes = K.Built.SpillLoadBytes = K.Built.StackBytes =
        K.Built.SharedBytes = Length * 200;
    K.Plain->SpillStoreBytes = K.Plain->SpillLoadBytes = K.Plain->StackBytes =
        Length * 100;
    K.Regions = {{{Name, {"/" + Name}}, CodeCost{9, 9, 9}}};
    K.PeakLive = 253;
    K.Listings = {{"/" + Name, {{123456, Name, CodeCost{253, 1, 9999, 1}}}}};
    K.Findings = {{.Message = Name, .IsProblem = true}};
    K.Advised = {{.Summary = Name, .Preview = {{K.Where, {"-" + Name}}}}};
    R.Kernels.push_back(K);
    // Small figures share a row with the plain build's, and large ones do not.
    if (Length != 4 && Length != 500)
      continue;
    std::string Text = printed([&](raw_ostream &OS) {
      printTable(OS, R);
      printExplanation(OS, R, R.Kernels.size(), /*IsNamed=*/true);
    });
    EXPECT_THAT(Text, HasSubstr("without directives"));
    EXPECT_TRUE(json::isUTF8(Text));
    for (StringRef Line : split(Text, '\n'))
      ASSERT_LE(widthOf(Line), TerminalColumns) << Line.str();
  }
}

TEST(Formats, ColourFollowsTheStream) {
  Report R{{kernel("k", 32)}};
  auto Table = [&](bool Colour) {
    return printed([&](raw_ostream &OS) {
      OS.enable_colors(Colour);
      printTable(OS, R);
    });
  };
  EXPECT_THAT(Table(true), HasSubstr("\x1b["));
  EXPECT_THAT(Table(false), Not(HasSubstr("\x1b")));
}

TEST(Formats, NamesStayText) {
  Report R{{kernel("<img src='x'>|*a*`\x1b\xff", 32)}};
  EXPECT_THAT(printed([&](raw_ostream &OS) { printMarkdown(OS, R); }),
              HasSubstr(R"(| &lt;img src='x'&gt;\|\*a\*\`?)"));
  EXPECT_THAT(printed([&](raw_ostream &OS) { printHtml(OS, R); }),
              Not(HasSubstr("<img")));
  EXPECT_THAT(printed([&](raw_ostream &OS) { printTable(OS, R); }),
              Not(HasSubstr("\x1b")));
  EXPECT_EQ(toString(json::parse(printed([&](raw_ostream &OS) {
                       printJson(OS, R, true);
                     })).takeError()),
            "");
}

TEST(Names, WhatTellsKernelsApartGoesLast) {
  const std::vector<std::string> Names = {
      "lib::v2::sort<lib::Policy<int, 128>, lib::Less, float, lib::Identity>",
      "lib::v2::sort<lib::Policy<int, 128>, lib::Less, double, lib::Identity>",
      "lib::v2::sort<lib::Policy<int, 256>, lib::Less, float, lib::Identity>",
      "(anonymous namespace)::scan<lib::Policy<int, 128>>", "ns::step"};
  EXPECT_EQ(shortenNames(Names, 80), Names);
  EXPECT_EQ(shortenNames(Names, 50)[0],
            "sort<Policy<int, 128>, Less, float, Identity>");
  EXPECT_THAT(shortenNames(Names, 38),
              ElementsAre("sort<..., 128, ..., float, ...>",
                          "sort<..., 128, ..., double, ...>",
                          "sort<..., 256, ...>", "scan<Policy<int, 128>>",
                          "ns::step"));
}

TEST(Names, ShorteningKeepsTheUsersPartAndSelectsTheSameKernel) {
  const std::vector<std::string> Labels = {
      "app::Solver<app::Mesh<3, double>, app::Upwind>::advance::lambda#2",
      "app::Force<app::List<1, 4, 8, app::Device>>[TagHalf<true>]",
      "app::Force<app::List<1, 8, 4, app::Device>>[TagHalf<true>]"};
  const std::vector<std::string> Short = shortenNames(Labels, 42);
  EXPECT_THAT(Short, ElementsAre("Solver<...>::advance::lambda#2",
                                 "Force<List, 1, 4, ...>[TagHalf<true>]",
                                 "Force<List, 1, 8, ...>[TagHalf<true>]"));
  EXPECT_THAT(shortenNames(Labels, 10),
              ElementsAre(Short[0],
                          testing::StartsWith("Force<...>[TagHalf<true>]@"),
                          testing::StartsWith("Force<...>[TagHalf<true>]@")));
  std::vector<KernelName> Kernels;
  for (const std::string &Label : Labels)
    Kernels.push_back({"launch", "launch", Label});
  for (size_t Width : {10, 42})
    for (auto [Index, Text] : enumerate(shortenNames(Labels, Width)))
      EXPECT_THAT(KernelFilter(Text).select(Kernels, KernelFilter::Exact),
                  ElementsAre(Index));
}

TEST(Notes, ManyKernelsShareOne) {
  std::vector<KernelReport> Kernels;
  for (char Name = 'a'; Name <= 'z'; ++Name)
    Kernels.emplace_back(kernel({Name}, 32)).RefusedThreads = 512;
  EXPECT_THAT(notesOnKernels(Kernels),
              ElementsAre(HasSubstr(
                  "512 threads will fail for 'a', 'b', 'c' and 23 more")));
}

TEST(Selection, AFullNameBeatsAPart) {
  const KernelName Kernels[] = {
      {"step", "_Z4stepPi"},
      {"step2", "_Z5step2Pi"},
      {"ns::step<float, 2>", "_ZN2ns4stepIfLi2EEEvPi"},
      {"sum", "_Z3sumPi"}};
  auto Select = [&](const std::string &Filter,
                    KernelFilter::Match Enough = KernelFilter::Unscoped) {
    std::vector<std::string> Names;
    for (size_t Index : KernelFilter(Filter).select(Kernels, Enough))
      Names.push_back(Kernels[Index].Name);
    return Names;
  };
  EXPECT_THAT(Select("step", KernelFilter::Exact), ElementsAre("step"));
  EXPECT_THAT(Select("_Z3sumPi"), ElementsAre("sum"));
  EXPECT_THAT(Select("step"), ElementsAre("step", "ns::step<float, 2>"));
  EXPECT_THAT(Select("step<float,2>"), ElementsAre("ns::step<float, 2>"));
  EXPECT_THAT(Select("step(int *)"), ElementsAre("step"));
  EXPECT_THAT(Select("ep2"), ElementsAre("step2"));
  EXPECT_THAT(Select("st*"),
              ElementsAre("step", "step2", "ns::step<float, 2>"));
  EXPECT_THAT(Select("["), IsEmpty());
}

class BaselineTest : public testing::Test {
protected:
  std::vector<ChangeKind> changes() const {
    std::vector<ChangeKind> Kinds;
    for (const Change &C : compareBaselines(Old, New, {2}).Changes)
      Kinds.push_back(C.Kind);
    return Kinds;
  }

  Baseline Old{"nvcc 13.0", {{"a.cu", "k(int*)", "sm_90", 40, 8, 8, 16, 75}}};
  Baseline New = Old;
  BaselineEntry &Entry = New.Entries[0];
};

TEST_F(BaselineTest, WhatWasThereDoesNotFail) {
  Entry.Registers = 42;
  EXPECT_THAT(changes(), IsEmpty());
  Entry.Stack = 8;
  EXPECT_THAT(changes(), ElementsAre(ChangeKind::Improved));
}

TEST_F(BaselineTest, EachWayToGetWorseIsNamed) {
  Entry = {"a.cu", "k(int*)", "sm_90", 43, 8, 12, 24, 62};
  EXPECT_THAT(changes(),
              ElementsAre(ChangeKind::Spills, ChangeKind::LocalMemory,
                          ChangeKind::Occupancy, ChangeKind::Registers));
}

TEST_F(BaselineTest, AKernelIsFollowedToANewFileOrNewParameters) {
  Entry.Registers = 50;
  Entry.File = "b.cu";
  EXPECT_THAT(changes(), ElementsAre(ChangeKind::Registers));
  Entry.Kernel = "k(void (*)(int))";
  EXPECT_THAT(changes(), ElementsAre(ChangeKind::NothingCompared,
                                     ChangeKind::Added, ChangeKind::Removed));
  Entry.File = "a.cu";
  EXPECT_THAT(changes(), ElementsAre(ChangeKind::Registers));
}

struct Lambda {
  /// Empty where the text is not known.
  std::string Code;
  unsigned Registers = 10;
};

/// Each change from Old to New, as the lambda's number and a letter.
std::string followed(const std::vector<Lambda> &Old,
                     const std::vector<Lambda> &New) {
  auto BaselineOf = [](const std::vector<Lambda> &All) {
    Baseline B;
    for (auto [Index, Each] : enumerate(All)) {
      BaselineEntry &E = B.Entries.emplace_back(BaselineEntry{
          "a.cu",
          "each<f()::'lambda" + (Index ? std::to_string(Index - 1) : "") +
              "'(int)>()",
          "sm_90", Each.Registers});
      E.Label = std::to_string(Index + 1);
      if (!Each.Code.empty())
        E.Text = Fingerprint::of(Each.Code);
    }
    B.normalise();
    return B;
  };
  const Baseline Saved =
      cantFail(parseBaseline(formatBaseline(BaselineOf(Old))));
  std::string Text;
  for (const Change &C : compareBaselines(Saved, BaselineOf(New), {2}).Changes)
    Text += StringRef(C.Message).drop_front().split('\'').first.str() +
            (C.Kind == ChangeKind::Added     ? "+"
             : C.Kind == ChangeKind::Removed ? "-"
             : C.isRegression()              ? "!"
                                             : "^");
  return Text;
}

TEST(BaselineOfLambdas, FollowsTheText) {
  const Lambda A{"a[i] += 2 * b[i];"}, B{"c[j] = sin(c[j]) / n;", 30},
      X{"x[k] = 1 / y[k];"};
  const Lambda GrownA{"a[i] += 2 * b[i]; a[i] = exp(a[i]);", 50};
  EXPECT_EQ(followed({A, B}, {X, A, B}), "1+");
  EXPECT_EQ(followed({A, B}, {B, A}), "");
  EXPECT_EQ(followed({A, B}, {B}), "1-");
  // The newcomer has the very figures that the grown one had.
  EXPECT_EQ(followed({A, B}, {X, GrownA, B}), "2!1+");
  EXPECT_EQ(followed({A, B}, {B, GrownA}), "2!");
  EXPECT_EQ(followed({A, B}, {{"rewritten(k);", 50}, B}), "1!");
  EXPECT_EQ(followed({A, B}, {B, {"unrelated(k);", 50}}), "2+1-");
}

TEST(BaselineOfLambdas, FollowsRankAndFiguresWhereThereIsNoText) {
  const Lambda Small{"", 10}, Middle{"", 20}, Large{"", 30};
  EXPECT_EQ(followed({Small, Large}, {Middle, Small, Large}), "1+");
  EXPECT_EQ(followed({Small, Large}, {Middle, Small, {"", 40}}), "3!1+");
  EXPECT_EQ(followed({Small, Middle}, {Middle, Large}), "1!2!");
}

TEST_F(BaselineTest, ReadsWhatItWritesAndNothingDoubtful) {
  Old.Entries.push_back({"b \"c\".cu", "j", "sm_130", 9});
  std::string Text = formatBaseline(Old);
  EXPECT_EQ(formatBaseline(cantFail(parseBaseline(Text))), Text);
  auto ErrorWith = [&](StringRef From, StringRef To) {
    std::string Broken = Text;
    Broken.replace(Broken.find(From), From.size(), To);
    return toString(parseBaseline(Broken).takeError());
  };
  EXPECT_THAT(ErrorWith("\"version\": 1", "\"version\": 2"),
              HasSubstr("version 2"));
  EXPECT_THAT(ErrorWith("40", "-40"), HasSubstr("kernels[0].registers"));
  EXPECT_THAT(ErrorWith("stack", "stuck"), HasSubstr("kernels[0].stack"));
  EXPECT_THAT(ErrorWith("40,", "40"), testing::StartsWith("line 5: "));
  EXPECT_EQ(ErrorWith("    {", "<<<<<<< HEAD\n{"),
            "line 5 starts a merge conflict");
  Old.Entries[1] = Old.Entries[0];
  EXPECT_THAT(toString(parseBaseline(formatBaseline(Old)).takeError()),
              HasSubstr("'k(int*)' on sm_90 in a.cu twice"));
}

TEST_F(BaselineTest, ReadsWhatAWindowsEditorSaved) {
  const std::string Text = formatBaseline(Old);
  std::string Wide = "\xFF\xFE";
  for (char C : Text)
    Wide += {C, '\0'};
  for (const std::string &Saved : {"\xEF\xBB\xBF" + Text, Wide})
    EXPECT_EQ(formatBaseline(cantFail(parseBaseline(Saved))), Text);
}

TEST_F(BaselineTest, SarifMessagesHoldNoLinkOrPlaceholder) {
  Entry.Kernel = "j<Shape{2}, int [3]>()";
  EXPECT_THAT(printed([&](raw_ostream &OS) {
                printSarif(OS, compareBaselines(Old, New, {2}), "/b.json", "1");
              }),
              HasSubstr(R"(New kernel 'j<Shape{{2}}, int \\[3\\]>')"));
}

} // namespace
