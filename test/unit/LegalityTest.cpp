// What the analysis allows, snippet by snippet.
#include "Snippet.h"
#include "llvm/ADT/StringExtras.h"
#include "gmock/gmock.h"

using namespace regopt;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

namespace {

/// What each cut holds.
std::vector<std::string> heldIn(const std::string &Code,
                                const RewriteOptions &Options = {}) {
  std::vector<std::string> All;
  for (const MarkFacts &Mark : factsOf(Code, Options).Marks)
    if (!Mark.FromPattern)
      All.push_back(llvm::join(
          llvm::map_range(Mark.Live, [](auto &C) { return C.Expression; }),
          " "));
  return All;
}

const NameFacts &named(const MarkFacts &Begin, llvm::StringRef Name) {
  const std::vector<NameFacts> &Names = Begin.Region->Names;
  return Names.at(
      llvm::find_if(Names, [&](auto &N) { return N.Name == Name; }) -
      Names.begin());
}

TEST(Legality, HoldsOnlyPointersThatNoWrittenRestrictLeadsTo) {
  EXPECT_THAT(heldIn(R"(
    __global__ void k(int *__restrict__ out, int *__restrict__ onlyRead,
                      const int *__restrict__ in, int *plain) {
      int i = threadIdx.x, *made = out + i, *free = plain + i;
      int *read = onlyRead + i, &cell = *made, *again = &cell;
      const int *input = in + i;
      $cut$
      *made = *again = *free = *read + *input;
    })"),
              ElementsAre("free read input"));
}

TEST(Legality, DropsTheQualifierOfAPointerThatWinds) {
  const std::string Head = R"(
    struct View { int *at; };
    __device__ int *same(int *p) { return p; }
    __device__ void copy(int *&to, int *from) { to = from; }
    __global__ void k(int *__restrict__ out, int i) { $cut$ )";
  for (const char *Route :
       {"*same(out) = 1;", "int *p; copy(p, out); *p = 1;",
        "*(i ? out : &i) = 1;", "*View{out}.at = 1;", "[&] { *out = 1; }();",
        "*(int *)(size_t(out) + 4) = 1;",
        "int *p; memcpy(&p, (void *)&out, 8); *p = 1;"})
    EXPECT_EQ(factsOf(Head + Route + "}").Marks.at(0).Restricts.size(), 1U)
        << Route;
  for (const char *Route :
       {"out += i; out[2] = 1;", "atomicAdd(out + i, 1);", "i = *same(out);"})
    EXPECT_THAT(factsOf(Head + Route + "}").Marks.at(0).Restricts, IsEmpty())
        << Route;
}

TEST(Legality, KeepsAVariableThatARestrictedPointerOwns) {
  EXPECT_THAT(heldIn(R"(
    __global__ void k(int *p) {
      int owned = p[0], other = p[1];
      { int *__restrict__ only = &owned; *only += 1; $cut$ *only *= other; }
      p[2] = owned;
    })"),
              ElementsAre("p other"));
}

TEST(Legality, TakesUnseenCallersToPassRestrictedPointers) {
  const std::string Code = R"(
    __device__ void visible(int *p) { int *q = p + *p; $cut$ *q = 1; }
    static __device__ void own(int *p) { int *q = p + *p; $cut$ *q = 1; }
    __global__ void k(int *p) { visible(p), own(p); })";
  EXPECT_THAT(heldIn(Code), ElementsAre("q", "q"));
  EXPECT_THAT(heldIn(Code, {.Codegen = {.Relocatable = true,
                                        .LinkTimeOptimized = true}}),
              ElementsAre("", "q"));
  EXPECT_THAT(heldIn(Code, {.Codegen = {.RestrictParameters = true}}),
              ElementsAre("", ""));
}

TEST(Legality, SeesACallInCodeThatDoesNotParse) {
  EXPECT_THAT(heldIn(R"(
    __device__ void f(int *p) { int *q = p + *p; $cut$ *q = 1; }
    __global__ void a(int *p) { f(p); }
    __global__ void b(int *__restrict__ p) { for (Unknown u : p) f(p); })"),
              ElementsAre(""));
}

TEST(Legality, HoldsNothingWhileAnInstructionIsInFlight) {
  EXPECT_THAT(heldIn(R"(
    __global__ void k(float *p) {
      float d = *p;
      $cut$
      asm volatile("wgmma.mma_async {%0};" : "+f"(d));
      $cut$
      asm volatile("wgmma.wait_group.sync.aligned 1;");
      $cut$
      asm volatile("wgmma.wait_group.sync.aligned 0;");
      $cut$
      asm volatile("" :: "f"(d));
    })"),
              ElementsAre("d", "", "", "d"));
}

TEST(Legality, CopiesIntoACallOnlyWhatCannotTell) {
  const Facts Found = factsOf(R"(
    struct Self { int v, *p = &v; };
    struct Sum { int a = 1, b = a + 1; };
    __global__ void k(int *p) {
      Self self = (Self{});
      Sum sum{};
      int plain = *p, aliased = *p, &alias = aliased, cast[4] = {*p};
      $begin boundary(call)$
      *p = self.v + sum.b + plain + aliased + alias + ((int4 *)cast)->x;
      $end$
    })");
  for (const char *Name : {"self", "aliased", "cast"})
    EXPECT_EQ(named(Found.Marks.at(0), Name).Kind, NameFacts::Object) << Name;
  for (const char *Name : {"sum", "plain"})
    EXPECT_EQ(named(Found.Marks.at(0), Name).Kind, NameFacts::Value) << Name;
  EXPECT_EQ(named(Found.Marks.at(0), "alias").Kind, NameFacts::Reference);
}

TEST(Legality, KnowsEachInitialiser) {
  const Facts Found = factsOf(R"(
    __global__ void __launch_bounds__(32) k() {
      $place(shared)$ float4 none, call = float4(), braces{}, array[2];
    })");
  std::vector<bool> Initialised;
  for (const PlacementFacts &V : Found.Marks.at(0).Variables)
    Initialised.push_back(V.HasInitializer);
  EXPECT_THAT(Initialised, ElementsAre(false, true, true, false));
}

TEST(Legality, FindsEachKernelThatMayReachAFunction) {
  const Facts Found = factsOf(R"(
    __device__ int f(int x) { $cut$ return x; }
    struct Table { int (*entry)(int) = f; };
    __device__ Table table{};
    struct Base { __device__ virtual ~Base() {} };
    struct Derived : Base { __device__ ~Derived() { f(1); } };
    struct Filled { int v = f(2); };
    __global__ void pointer(int (*g)(int)) { g(1); }
    __global__ void deleted(Base *p) { delete p; }
    __global__ void filler() { Filled all[3] = {{1}}; }
    __global__ void otherType(int (*g)(float)) { g(1); })");
  std::vector<std::string> Reaching;
  for (const KernelFacts &Kernel : Found.Kernels)
    if (!Kernel.Reached.empty())
      Reaching.push_back(Kernel.Name);
  EXPECT_THAT(Reaching, ElementsAre("pointer", "deleted", "filler"));
}

TEST(Legality, GivesTheSearchItsVerdicts) {
  const Facts Found = factsOf(R"(
    __device__ void keep(int *);
    __global__ void k(int *__restrict__ p, int n) {
      int escapes[4], *restricted = p + n, idle = *p;
      keep(escapes);
      for (int i = 0; i < n; ++i) p[i] = i;
      *restricted = idle + escapes[n];
    })",
                              {.WantOutlines = true});
  const FunctionOutline &Kernel = Found.Outlines.at(0);
  const OutlineVariable &Escapes = Kernel.Variables.at(2),
                        &Restricted = Kernel.Variables.at(3);
  EXPECT_THAT(Escapes.WhyNotPlaced,
              ElementsAre(HasSubstr("escapes"), IsEmpty(), IsEmpty()));
  EXPECT_THAT(Restricted.WhyNotPlaced, testing::Each(HasSubstr("restrict")));
  const OutlineGap &BeforeLoop = Kernel.Gaps.at(2);
  ASSERT_EQ(BeforeLoop.Idle.size(), 1U);
  EXPECT_EQ(Kernel.Variables[BeforeLoop.Idle[0]].Name, "idle");
}

} // namespace
