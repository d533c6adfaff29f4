// The `when` that picks one instantiation.
#include "Snippet.h"
#include "gmock/gmock.h"

using namespace regopt;
using testing::UnorderedElementsAre;

TEST(Condition, HoldsInNoOtherInstantiation) {
  const Facts Found =
      factsOf(R"(
    template <class T, int N> __device__ void whole() {}
    template <int N> struct Box {
      template <bool B> static __device__ void member() {}
    };
    template <int N, int> __device__ void unnamed() {}
    template <auto N> __device__ void deduced() {}
    template <class T, int N> __device__ void late() {}
    struct Late;
    __global__ void k() {
      whole<int, 1>(), whole<float, 1>();
      Box<1>::member<true>(), Box<2>::member<true>();
      unnamed<1, 1>(), unnamed<1, 2>(), unnamed<2, 1>();
      deduced<1>(), deduced<1L>(), deduced<2>();
      late<Late, 1>(), late<int, 1>(), late<Late, 2>();
    })",
              {.DescribeAllKernels = true, .WantOutlines = true});
  auto ConditionsOf = [&](llvm::StringRef Name) {
    Words All;
    for (const FunctionOutline &Each : Found.Outlines)
      if (llvm::StringRef(Each.Name).contains(Name))
        All.push_back(Each.When.value_or("none"));
    return All;
  };
  EXPECT_THAT(ConditionsOf("whole"),
              UnorderedElementsAre("__is_same(T, int) && N == 1",
                                   "__is_same(T, float) && N == 1"));
  EXPECT_THAT(ConditionsOf("member"),
              UnorderedElementsAre("N == 1 && B", "N == 2 && B"));
  EXPECT_THAT(ConditionsOf("unnamed"),
              UnorderedElementsAre("none", "none", "N == 2"));
  EXPECT_THAT(ConditionsOf("deduced"),
              UnorderedElementsAre("none", "none", "N == 2"));
  EXPECT_THAT(
      ConditionsOf("late"),
      UnorderedElementsAre("none", "__is_same(T, int) && N == 1", "N == 2"));
}
