#include "Report/Baseline.h"
#include "Report/Formats.h"
#include "Report/Measure.h"
#include "Report/Terminal.h"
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
  KernelReport K{Name, Name + "(int*)", "", {"/src/k.cu", 3}};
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
    K.Findings = {{.Message = Name, .Advice = Name, .Directive = Name}};
    R.Kernels.push_back(K);
    // Small figures share a row with the plain build's, and large ones do not.
    if (Length != 4 && Length != 500)
      continue;
    std::string Text = printed([&](raw_ostream &OS) {
      printTable(OS, R);
      printExplanation(OS, R, R.Kernels.size());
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

TEST(Selection, AFullNameBeatsAPart) {
  auto Select = [](const std::string &Filter) {
    Measurement M;
    for (const char *Name : {"step", "step2", "ns::step<float, 2>", "sum"})
      M.Kernels.push_back(kernel(Name, 32));
    keepSelected(M, Filter);
    std::vector<std::string> Names;
    for (const KernelReport &K : M.Kernels)
      Names.push_back(K.Name);
    return Names;
  };
  EXPECT_THAT(Select("step"), ElementsAre("step", "ns::step<float, 2>"));
  EXPECT_THAT(Select("step<float,2>"), ElementsAre("ns::step<float, 2>"));
  EXPECT_THAT(Select("step(int *)"), ElementsAre("step"));
  EXPECT_THAT(Select("ep2"), ElementsAre("step2"));
  EXPECT_THAT(Select("s*"), ElementsAre("step", "step2", "sum"));
  EXPECT_THAT(Select("["), IsEmpty());
}

class BaselineTest : public testing::Test {
protected:
  std::vector<ChangeKind> changes() const {
    std::vector<ChangeKind> Kinds;
    for (const Change &C : compareBaselines(Old, New, 2).Changes)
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
  EXPECT_THAT(changes(), ElementsAre(ChangeKind::Added, ChangeKind::Removed));
  Entry.File = "a.cu";
  EXPECT_THAT(changes(), ElementsAre(ChangeKind::Registers));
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
}

} // namespace
