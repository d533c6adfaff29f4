#include "Replay/Probe.h"

#include "Replay/Origins.h"
#include "gmock/gmock.h"

using namespace llvm;
using namespace regopt::replay;
using testing::HasSubstr;

namespace {

std::string moduleOf(StringRef Code, StringRef Before = "") {
  return (".version 9.0\n.target sm_90\n.address_size 64\n" + Before +
          "\n.visible .entry k(\n.param .u64 k_param_0\n)\n{\n"
          ".shared .align 8 .b8 a[64];\n.shared .align 8 .b8 b[64];\n" +
          Code + "\n}\n")
      .str();
}

/// A letter for each word that is stored to global memory: f for a float, d and
/// D for the words of a double, ? where that depends on the path, and . for the
/// rest.
std::string wordsOf(StringRef Code, StringRef Before = "") {
  const PtxCode Module(moduleOf(Code, Before), "k");
  const Origins Traced(Module);
  std::string Words;
  for (const PtxBody &Body : Module.Bodies)
    for (const PtxInstruction &Each : Body.Code)
      for (size_t I = 0; Each.has("global") && I < Each.stored().size(); ++I)
        for (unsigned Word = 0; 32 * Word < Each.bits(); ++Word) {
          const Origin Value = Traced.left(Body, Each, I);
          Words += Value.isMixed() ? '?' : ".fdD"[Value.content(Word)];
        }
  return Words;
}

TEST(Origins, GoByTheOperationAndNotByTheStore) {
  EXPECT_EQ(wordsOf("mul.f32 %f1, %f0, %f0; mov.b32 %r1, %f1;"
                    "add.s32 %r2, %r1, 1; mov.b32 %f2, %r2;"
                    "st.global.u32 [%p], %r1; st.global.f32 [%p+4], %f2;"),
            "f.");
  EXPECT_EQ(wordsOf("cvt.rn.f32.s32 %f1, %r0; cvt.rzi.s32.f32 %r1, %f1;"
                    "cvt.rn.f16x2.f32 %r2, %f1, %f1; new.f32 %f2, %f1;"
                    "st.global.v4.b32 [%p], {%f1, %r1, %r2, %f2};"),
            "f...");
}

TEST(Origins, ACopyIsNoFloat) {
  EXPECT_EQ(wordsOf("ld.global.f32 %f1, [%p]; st.global.f32 [%q], %f1;"), ".");
}

TEST(Origins, FollowEachWordOfAPair) {
  EXPECT_EQ(wordsOf("add.f32 %f1, %f0, %f0; mov.b64 %rd1, {%tid.x, %f1};"
                    "st.global.f64 [%p], %rd1;"),
            ".f");
  EXPECT_EQ(wordsOf("add.f64 %fd1, %fd0, %fd0; mov.b64 {%lo, %hi}, %fd1;"
                    "shfl.sync.idx.b32 %lo2|%q, %lo, 0, 31, -1;"
                    "mov.b64 %fd2, {%lo2, %hi}; st.global.u64 [%p], %fd2;"
                    "st.global.u8 [%p], %lo;"),
            "dD.");
}

TEST(Origins, JoinAllAssignments) {
  const std::string Loop =
      "L: st.global.b32 [%p], %x; // st.global.b8 [%p], 0;\n"
      "@%q add.f32 %x, %x, %x; bra L;";
  EXPECT_EQ(wordsOf("mov.b32 %x, 0;" + Loop), "f");
  EXPECT_EQ(wordsOf("mov.b32 %x, 20000000;" + Loop), "?");
}

TEST(Origins, AtomicsLeaveWhatTheyCompute) {
  EXPECT_EQ(wordsOf("add.f32 %f1, %f0, %f0; red.global.add.f32 [%p], %f0;"
                    "atom.global.add.u32 %r1, [%p], %f1;"
                    "atom.global.cas.b32 %r2, [%p], %r1, %f1;"),
            "f.f");
}

TEST(Origins, PassThroughEachSharedVariable) {
  const std::string Code =
      "ld.global.f32 %f0, [%p]; add.f32 %f1, %f0, %f0; mov.u32 %a, a;"
      "add.s32 %at, %a, %tid.x; st.shared.f32 [%at], %f0;"
      "st.shared.f32 [%at+4], %f1; st.shared.f32 [b], %tid.x;"
      "ld.shared.f32 %f2, [a+8]; ld.shared.f32 %f3, [b];"
      "st.global.v2.f32 [%p], {%f2, %f3};";
  EXPECT_EQ(wordsOf(Code), "f.");
  for (const char *Spoiler :
       {"st.shared.u32 [%at], %tid.x;", "st.shared.u32 [%unknown], %tid.x;",
        "cvta.shared.u64 %g, a; st.u32 [%g], %tid.x;",
        "cp.async.ca.shared.global [%at], [%p], 4;",
        "ld.global.v2.f32 {%u, %v}, [%p]; st.shared.f32 [%at], %v;"})
    EXPECT_EQ(wordsOf(Code + Spoiler), "?.") << Spoiler;
}

TEST(Origins, PassThroughCalls) {
  EXPECT_EQ(
      wordsOf("add.f32 %f1, %f0, %f0;"
              "{ .param .b8 param0[8]; st.param.f32 [param0], %tid.x;"
              "st.param.b32 [param0+4], %f1; .param .b32 retval0;"
              "call.uni (retval0),\n f,\n (\n param0\n );"
              "ld.param.b32 %r1, [retval0]; } st.global.b32 [%p], %r1;",
              ".func (.param .b32 func_retval0) f(\n.param .b8 f_0[8]\n)\n"
              "{ ld.param.v2.f32 {%x, %y}, [f_0];"
              "st.global.v2.f32 [%p], {%x, %y};"
              "st.param.b32 [func_retval0+0], %y; }\n"
              ".func unreached()\n{ st.global.b32 [%p], 1; }"),
      ".ff");
}

TEST(Probe, NotesTheIndexAndStrideOfATicket) {
  const std::string Probe = cantFail(makeProbe(
      moduleOf("atom.global.add.u32 %r1, [%p], 1; mul.lo.s32 %r2, %r1, 3;"
               "mul.wide.u32 %rd1, %r2, 4; add.s64 %rd2, %p, %rd1;"
               "@%q st.global.u16 [%rd2+-8], %x; st.shared.u32 [a], %x;"),
      "k"));
  EXPECT_THAT(Probe, HasSubstr("cvt.u32.u32 %regopt0, %r1;"));
  EXPECT_THAT(Probe, HasSubstr("@%q add.s64 %regopt_at, %regopt_at, -8;"));
  EXPECT_THAT(Probe, HasSubstr("@%q call __regopt_note, (%regopt_at, 2, "
                               "%regopt_t, %regopt1, %regopt0, 12);"));
  EXPECT_EQ(StringRef(Probe).count("call __regopt_note"), 2U);
}

TEST(Probe, TakesOnlyCommonOffsetsOffAnIndex) {
  auto IndexWith = [](const std::string &Offset) {
    const std::string Probe = cantFail(makeProbe(
        moduleOf("atom.global.add.u32 %ticket, [%p], 1;" + Offset +
                 "add.s32 %sum, %by, %ticket; mul.wide.u32 %rd1, %sum, 4;"
                 "add.s64 %rd2, %p, %rd1; st.global.u32 [%rd2], %x;"),
        "k"));
    return StringRef(Probe)
        .split("u32.u32 %regopt0, ")
        .second.split(';')
        .first.str();
  };
  EXPECT_EQ(IndexWith("ld.param.u32 %by, [k_param_0];"), "%ticket");
  EXPECT_EQ(IndexWith("mov.u32 %by, %laneid;"), "%sum");
}

} // namespace
