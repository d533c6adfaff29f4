#include "Emit/Assemble.h"
#include "Frontend/RawText.h"
#include "gmock/gmock.h"

using namespace regopt;

namespace {

Edit replacing(const std::string &Text, llvm::StringRef Old,
               const std::string &New) {
  return {{{{"k.cu", unsigned(Text.find(Old))}, unsigned(Old.size())}}, New};
}

std::string assembled(const std::string &Text,
                      const std::map<Arch, Edits> &ByTarget) {
  llvm::Expected<std::string> Result =
      assemble({"k.cu", Text, findLandmarks(Text)}, ByTarget, {});
  return Result ? *Result : llvm::toString(Result.takeError());
}

TEST(Assemble, RestoresLineNumbersInEachLaterBranch) {
  std::string Text = "#line 10\n#if A\nold\n#else\nb\n#endif\nc\n";
  EXPECT_EQ(
      assembled(Text, {{80, {{replacing(Text, "old", "new")}}}, {90, {}}}),
      "#line 10\n#if A\n\n"
      "#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ == 800)\nnew\n"
      "#else\nold\n#endif\n#line 12\n"
      "#else\n#line 13\nb\n#endif\n#line 15\nc\n");
}

TEST(Assemble, RefusesEditsThatOverlap) {
  std::string Text = "a\nlonger\n";
  EXPECT_EQ(assembled(Text, {{90,
                              {{replacing(Text, "long", "x"),
                                replacing(Text, "ger", "y")}}}}),
            "two rewrites overlap on line 2");
}

TEST(Mask, TurnsLaunchesIntoCallsInPlace) {
  EXPECT_EQ(mask("k<T><<<f(a >> 1), b>>>(x);", true),
            "k<T> $(f(a >> 1), b)  (x);");
  EXPECT_EQ(mask("k << <1, 1 >> > ();", true), "k  $ (1, 1 )    ();");
  for (const char *Text :
       {"operator<<<A<B<C>>>(s, v);", "\"<<<1>>>\"", "// <<<1>>>"})
    EXPECT_EQ(mask(Text, true), Text);
}

TEST(Mask, ReadsOnlyMarkersThatStandAlone) {
  EXPECT_EQ(mask(" //END_REGISTER_OPTIMIZE\r\n", false),
            " #pragma regopt      end\r\n");
  for (const char *Text :
       {"x; //END_REGISTER_OPTIMIZE", "/*\n//END_REGISTER_OPTIMIZE\n*/",
        "R\"(\n//END_REGISTER_OPTIMIZE\n)\"", "//END_REGISTER_OPTIMIZE soon"})
    EXPECT_EQ(mask(Text, false), Text);
}

} // namespace
