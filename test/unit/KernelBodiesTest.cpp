// Which lambda or functor a kernel stands for, and what singles out an
// instantiation.
#include "Snippet.h"
#include "gmock/gmock.h"

using namespace regopt;
using testing::UnorderedElementsAre;

TEST(KernelBodies, AreTheUsersInnermostWork) {
  const Facts Found = factsOf(R"(
    template <class T> struct View { T *p; __device__ T &operator()(int i) const { return p[i]; } };
    template <class F> struct Driver { F f; __device__ void operator()() const { f(0); } };
    template <class D> __global__ void run(D d) { d(); }
    template <class V> struct Clear { V v; __device__ void operator()(int i) const { v(i) = 0; } };
    struct Plus { __device__ int operator()(int a, int b) const { return a + b; } };
    template <class Op> __global__ void reduce(int *p, Op op) { *p = op(p[0], p[1]); }
    void step(int *p) {
      run<<<1, 1>>>(Driver<Clear<View<int>>>{});
      run<<<1, 1>>>([=] __device__() { *p = 1; });
      reduce<<<1, 1>>>(p, Plus());
    })",
                              {.DescribeAllKernels = true});
  std::vector<std::string> Names;
  for (const KernelFacts &Kernel : Found.Kernels)
    if (!Kernel.FromPattern)
      Names.push_back(Kernel.Body ? Kernel.Body->Name : "no body");
  EXPECT_THAT(Names,
              UnorderedElementsAre("Clear<View<int>>", "step", "no body"));
}

TEST(KernelBodies, ConditionsPinWhatCanBeNamed) {
  const Facts Found = factsOf(R"(
    namespace n { enum class Kind { Low, High }; }
    template <int D, n::Kind K, bool B, class T> __global__ void a(T *) {}
    template __global__ void a<64, n::Kind::Low, true>(float *);
    template __global__ void a<32, n::Kind::High, false>(unsigned long *);
    template <class T> __global__ void alone() {}
    template __global__ void alone<int>();
    template <class T> __global__ void early() {}
    struct Late; struct Later;
    template __global__ void early<Late>();
    template __global__ void early<Later>();)",
                              {.WantOutlines = true});
  std::vector<std::string> Conditions;
  for (const FunctionOutline &Outline : Found.Outlines)
    Conditions.push_back(Outline.When.value_or("none"));
  EXPECT_THAT(
      Conditions,
      UnorderedElementsAre(
          "D == 64 && K == n::Kind::Low && B && __is_same(T, float)",
          "D == 32 && K == n::Kind::High && !B && __is_same(T, unsigned long)",
          "", "none", "none"));
}
