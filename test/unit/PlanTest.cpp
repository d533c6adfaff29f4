// From a snippet to its plan, and the join of a directive's instances.
#include "Emit/Edit.h"
#include "Plan/Planner.h"
#include "Snippet.h"
#include "llvm/ADT/StringExtras.h"
#include "gmock/gmock.h"

using namespace regopt;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

struct Planned {
  explicit Planned(llvm::ArrayRef<const Facts *> Parses)
      : Known(merge(Parses)), Result(makePlan(Known, 90, {}, false)) {}

  /// All that the user would see of it.
  std::multiset<std::string> lines() const {
    std::multiset<std::string> All;
    for (const Edit &Change : emit(Result, Dialect::Nvcc).Changes)
      All.insert(std::to_string(Change.At.Span.Begin.Offset) + Change.Text);
    for (const Diagnostic &D : Result.Diags.distinct())
      All.insert(D.Message);
    return All;
  }

  MergedFacts Known;
  Plan Result;
};

std::string namesOf(const std::vector<const NameFacts *> &Names) {
  return llvm::join(llvm::map_range(Names, [](auto *N) { return N->Name; }),
                    " ");
}

TEST(Plan, PassesAndHandsBackWhatACallNeeds) {
  const Facts Found = factsOf(R"(
    __global__ void k(int *p) {
      int read = p[0], changed = p[1], dead = p[2], array[2] = {read};
      $begin boundary(call)$
      changed += read + array[1], dead = 0;
      int later = changed * 3, own = 1;
      $end$
      p[0] = changed + later;
    })");
  const Planned One({&Found});
  const CallPlan &Call = One.Result.Calls.at(0);
  EXPECT_EQ(namesOf(Call.Arguments), "changed read dead");
  EXPECT_EQ(namesOf(Call.Copies), "array");
  EXPECT_EQ(namesOf(Call.Results), "changed");
  EXPECT_EQ(namesOf(Call.Exports), "later");
}

TEST(Plan, SizesCopiesForTheLargestBlock) {
  const std::string Code = R"(
    __device__ int f(int i) { $place(shared)$ int a[2] = {}; return a[i]; }
    __global__ void __launch_bounds__(32) small(int *p) { *p = f(*p); }
    __global__ void __launch_bounds__(96) large(int *p) { *p = f(*p); })";
  for (const bool Kept : {false, true}) {
    const Facts Found = factsOf(Code, {.OutputIsKept = Kept});
    const Planned One({&Found});
    EXPECT_EQ(One.Result.Placements.at(0).Room.Threads, "96");
    EXPECT_EQ(One.Result.Placements.at(0).Room.MayOverflow, Kept);
  }
}

constexpr const char *Differing = R"(
  struct Wide { int v, *p = &v; __device__ Wide(int x) : v(x) {}
                __device__ operator int() const { return v; } };
  template <class T, int Mode> __device__ int f(int *p, int x) {
    T t = x;
    int waits = x * 3, first = x + 1, second = x + 2;
    $place(shared)$ short a[Mode + 2];
    a[x] = 1;
    {
      $begin park(waits)$
      if constexpr (Mode == 1) { if (x) goto done; }
      $end$
    done:;
    }
    $begin boundary(call)$
    if constexpr (Mode == 0) *p = second;
    if constexpr (Mode == 2) { *p = *(int *)a; return first; }
    p += int(t);
    $end$
    $cut$
    return *p + t + waits + a[x];
  }
  #define BOUNDED __global__ void __launch_bounds__(64)
  BOUNDED k0(int *p) { *p = f<int, 0>(p, *p); }
  BOUNDED k1(int *__restrict__ p) { *p = f<float, 1>(p, *p); }
  BOUNDED k2(int *p) { *p = f<Wide, 2>(p, *p); }
)";

TEST(Join, GivesOnePlanInAnyOrderOfInstances) {
  Facts Found = factsOf(Differing);
  const std::vector<MarkFacts> Marks = Found.Marks;
  const auto Expected = Planned({&Found}).lines();
  EXPECT_THAT(Expected, Contains(HasSubstr("'park' frees no register")));
  EXPECT_THAT(Expected, Contains(HasSubstr("/*rank*/ 0, /*alignment*/ 4")));

  // The template and its three instantiations each have the same marks.
  std::array<size_t, 4> Order = {0, 1, 2, 3};
  const size_t Each = Marks.size() / Order.size();
  ASSERT_EQ(Each, 6U);
  while (std::ranges::next_permutation(Order).found) {
    // Instances also come in separate parses, one for each unit.
    std::array<Facts, 2> Units = {Found};
    Units[0].Marks.clear();
    for (auto [At, Instance] : llvm::enumerate(Order))
      llvm::append_range(Units[At / 2].Marks,
                         llvm::ArrayRef(Marks).slice(Instance * Each, Each));
    EXPECT_EQ(Planned({&Units[0], &Units[1]}).lines(), Expected);
  }
}

TEST(Join, RefusesADirectiveThatMacrosChange) {
  const std::string Code = R"(
    __global__ void k(int *p) { $cut boundary(EDGE)$ *p = 1; })";
  const Facts Light = factsOf("#define EDGE light\n" + Code),
              Split = factsOf("#define EDGE split\n" + Code);
  EXPECT_THAT(Planned({&Light, &Split}).lines(),
              ElementsAre(HasSubstr("another meaning each time")));
}

} // namespace
