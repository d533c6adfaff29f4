#include "Binary/Profile.h"
#include "gmock/gmock.h"

using namespace llvm;
using namespace regopt;
using testing::HasSubstr;

namespace {

constexpr const char *WithLines = R"(
	.section	.text.k,"ax",@progbits
k:
	//## File "/k.cu", line 1
        /*0000*/  MOV R4, 0x1 ;
	//## File "/k.cu", line 2
        /*0010*/  MOV R0, 0x2 ;
	//## File "/k.cu", line 3
        /*0020*/  CALL.REL.NOINC `($k$f) ;
	//## File "/h.cuh", line 20 inlined at "/k.cu", line 4
	//## File "/k.cu", line 4
        /*0030*/  STL [R4], R3 ;
        /*0040*/  LDL R3, [R1] ;
        /*0050*/  EXIT ;
$k$f:
	//## File "/k.cu", line 9
        /*0060*/  IADD3 R3, R0, R0, RZ ;
        /*0070*/  RET.REL.NODEC `(k) ;
        /*0080*/  NOP;
)";

// As nvdisasm sees it: the call overwrites R4, though the callee does not, and
// R5 and R6 are live in the callee, though nothing uses them.
constexpr const char *WithRegisters = R"(
	.section	.text.k,"ax",@progbits
                                      // | # 0123456 |
        /*0000*/  MOV R4, 0x1 ;       // | 2  :  ^   |
        /*0010*/  MOV R0, 0x2 ;       // | 2 ^:      |
        /*0020*/  CALL.REL.NOINC ;    // | 4 xv ^^   |
        /*0030*/  STL [R4], R3 ;      // | 3  : vv   |
        /*0040*/  LDL R3, [R1] ;      // | 2  v ^    |
        /*0050*/  EXIT ;              // | 1  :      |
        /*0060*/  IADD3 R3, R0, R0 ;  // | 5 v: ^ :: |
        /*0070*/  RET.REL.NODEC ;     // | 3  :   :: |
                                      // Legend:
)";

std::map<SourceLine, CodeCost> linesWith(const Cubin &Binary, bool Spilled) {
  return profileKernel(cantFail(parseSass(WithLines, WithRegisters)), Binary,
                       "k", Spilled)
      .byLine();
}

TEST(Sass, ValuesStayLiveAcrossACall) {
  std::map<SourceLine, CodeCost> Lines = linesWith({}, false);
  // R0, R1 and R4.
  EXPECT_EQ((Lines[{"/k.cu", 2}].Live), 3U);
  // Those and R3, at the call and in the callee alike.
  EXPECT_EQ((Lines[{"/k.cu", 3}].Live), 4U);
  EXPECT_EQ((Lines[{"/k.cu", 9}].Live), 4U);
}

TEST(Sass, SpillsAreWhatTheCubinMarks) {
  Cubin Binary;
  Binary.Functions["k"].Spills = {0x40};
  for (const SourceLine &Line : {SourceLine{"/h.cuh", 20}, {"/k.cu", 4}}) {
    CodeCost Marked = linesWith(Binary, true)[Line];
    EXPECT_EQ(std::pair(Marked.Spills, Marked.LocalAccesses),
              std::pair(1U, 1U));
    EXPECT_EQ(linesWith({}, true)[Line].Spills, 2U);
    EXPECT_EQ(linesWith({}, false)[Line].Spills, 0U);
  }
}

TEST(Sass, WhatIsNotUnderstoodIsAnError) {
  auto ErrorWith = [](StringRef From, StringRef To) {
    std::string Text = WithRegisters;
    Text.replace(Text.find(From), From.size(), To);
    return toString(parseSass(WithLines, Text).takeError());
  };
  EXPECT_THAT(ErrorWith("| 2 ^:", "| 3 ^:"), HasSubstr("cannot understand"));
  EXPECT_THAT(ErrorWith("| 2 ^:", "| 2 ^?"), HasSubstr("cannot understand"));
  EXPECT_THAT(ErrorWith("/*0010*/", "/*0018*/"), HasSubstr("/*0018*/"));
  EXPECT_THAT(ErrorWith("// Legend:", ""), HasSubstr("incomplete"));
  EXPECT_THAT(toString(parseSass(WithLines, "").takeError()),
              HasSubstr("no live registers"));
  EXPECT_THAT(toString(parseSass("", "").takeError()), HasSubstr("incomplete"));
  EXPECT_NE(toString(readCubin(std::string(100, 'x')).takeError()), "");
}

} // namespace
