#include "Tune/RebuildCode.h"

#include "Binary/Cubin.h"
#include "Support/Process.h"
#include "Support/Scratch.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace regopt;
using namespace regopt::tune;

namespace {

TEST(RebuildCode, TheMachineCodeTellsWhichKernelAProgramHas) {
  const std::shared_ptr<ScratchDir> Scratch = cantFail(ScratchDir::create());
  // The builds differ in a constant, in one instruction, or in a stack.
  const ProcessResult Built = cantFail(runProcess({{"sh", "-ec", R"(
    build() {
      echo ".version 8.0
        .target sm_80
        .address_size 64
        .visible .entry _Z4stepPi(.param .u64 p) {
          .reg .u64 a, b; .reg .u32 v; .local .align 4 .u32 stack[64];
          ld.param.u64 a, [p]; ld.global.u32 v, [a];
          $2
          st.global.u32 [a], v; ret;
        }" > $1.ptx
      nvcc -cubin -arch=sm_80 $1.ptx -o $1.cubin
      nvcc -fatbin -arch=sm_80 $1.ptx -o $1.fatbin
      printf '%s\n' '.section .nv_fatbin,"a"' ".incbin \"$1.fatbin\"" \
        '.section .rodata' '.asciz "_Z4stepPi"' | as -o $1.o
    }
    stack='mov.u64 b, stack; cvta.local.u64 b, b; st.global.u64 [a+8], b;'
    build original 'bfind.u32 v, v;'
    build winner 'add.u32 v, v, 1234;'
    build moved 'add.u32 v, v, 1235;'
    build alike 'brev.b32 v, v;'
    build other "$stack"
    printf '%s\n' '.section .rodata' '.asciz "_Z4stepPi"' | as -o host.o
  )"},
                                                   Scratch->path()}));
  ASSERT_TRUE(Built.succeeded()) << Built.Err;

  const std::string Symbol = "_Z4stepPi";
  EXPECT_TRUE(namesKernel(Scratch->file("winner.o"), Symbol));
  EXPECT_FALSE(namesKernel(Scratch->file("winner.o"), "_Z4stepP"));
  EXPECT_FALSE(namesKernel(Scratch->file("host.o"), Symbol));
  EXPECT_FALSE(namesKernel(Scratch->file("missing"), Symbol));

  auto PresenceIn = [&](const char *File, bool MustMatch = false) {
    return cantFail(
        presenceOf({"step", Symbol, Scratch->file("winner.cubin"), Symbol,
                    false, MustMatch},
                   {Symbol, {Scratch->file("original.o")}, {{16, 0}}},
                   {Symbol, {Scratch->file(File)}, {{16, 0}}}));
  };
  EXPECT_EQ(PresenceIn("original.o"), Presence::Untuned);
  EXPECT_EQ(PresenceIn("winner.o"), Presence::Tuned);
  EXPECT_EQ(PresenceIn("moved.o"), Presence::Tuned);
  EXPECT_EQ(PresenceIn("alike.o"), Presence::Tuned);
  EXPECT_EQ(PresenceIn("alike.o", /*MustMatch=*/true), Presence::Other);
  EXPECT_EQ(PresenceIn("moved.o", /*MustMatch=*/true), Presence::Tuned);
  EXPECT_EQ(PresenceIn("other.o"), Presence::Other);
}

TEST(RebuildCode, AWordAmongTheConstantsIsNoKernel) {
  const std::shared_ptr<ScratchDir> Scratch = cantFail(ScratchDir::create());
  cantFail(writeFile(Scratch->file("k.cu"), R"(
    extern "C" __global__ void run() {}
    const char *word() { return "step"; })"));
  ASSERT_TRUE(cantFail(runProcess({{"nvcc", "-c", "k.cu"}, Scratch->path()}))
                  .succeeded());
  EXPECT_TRUE(namesKernel(Scratch->file("k.o"), "run"));
  EXPECT_FALSE(namesKernel(Scratch->file("k.o"), "step"));
}

TEST(RebuildCode, FindsALocalKernelAfterADeviceLink) {
  const std::shared_ptr<ScratchDir> Scratch = cantFail(ScratchDir::create());
  cantFail(writeFile(Scratch->file("k.cu"), R"(
    __device__ int counts[64];
    namespace { __global__ void step() { ++counts[threadIdx.x]; } }
    void launch() { step<<<1, 64>>>(); })"));
  const ProcessResult Built = cantFail(runProcess(
      {{"nvcc", "-arch=sm_80", "-rdc=true", "-shared", "-Xcompiler=-fPIC",
        "-Xfatbin=-compress-all", "--keep", "k.cu", "-o", "libk.so"},
       Scratch->path()}));
  ASSERT_TRUE(Built.succeeded()) << Built.Err;

  const std::string Library = Scratch->file("libk.so"),
                    Linked = Scratch->file("libk_dlink.sm_80.cubin");
  const std::string Symbol =
      cantFail(readCubin(cantFail(readFile(Linked)))).Functions.begin()->first;
  EXPECT_TRUE(namesKernel(Library, Symbol)) << Symbol;
  // These figures alone would say that the kernel is as it was.
  EXPECT_EQ(cantFail(presenceOf({"step", Symbol, Linked, Symbol},
                                {Symbol, {}, {{64, 0}}},
                                {Symbol, {Library}, {{64, 0}}})),
            Presence::Tuned);

  // A `launch` directive shows in the blocks alone.
  auto WithBlocksOf = [&](unsigned Threads) {
    return cantFail(
        presenceOf({"step", Symbol, Linked, Symbol, false, false, 32}, {Symbol},
                   {Symbol, {Library}, {}, {Threads}}));
  };
  EXPECT_EQ(WithBlocksOf(32), Presence::Tuned);
  EXPECT_EQ(WithBlocksOf(64), Presence::Untuned);
}

} // namespace
