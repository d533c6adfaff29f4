// A program that sizes its launch by what the driver says of the kernel. The
// stand-in halves the block for a build with shared memory.
// REQUIRES: cupti
// RUN: rm -rf %t && mkdir %t && cd %t && export REGOPT_CACHE_DIR=%t/cache
// DEFINE: %{tune} = regopt tune %s --kernel count --run 'regopt-fake-app count' -- -arch=sm_90 2>&1
// DEFINE: %{check} = FileCheck %s --implicit-check-not=+#pragma --check-prefix

// RUN: env DERIVED=fast %{tune} | %{check}=FAST
// FAST: winner 1.0000 {{.*}} Bins in shared (launched as 2 blocks of 512 threads)
// FAST: warning: the program asks the driver about 'count'
// FAST: +#pragma regopt place(shared)

// It would win on the original's launch, which it does not get.
// RUN: env DERIVED=slow %{tune} | %{check}=SLOW
// SLOW: Nothing beats the original

// RUN: env DERIVED=differs %{tune} | %{check}=DIFFERS --implicit-check-not=--tolerance
// DIFFERS: Dropped {{.*}}would launch it as 2 blocks of 512 threads, and then 12 bytes differ
// RUN: env DERIVED=arguments %{tune} | %{check}=ARGUMENTS
// ARGUMENTS: Dropped {{.*}} 512 threads with other arguments
// RUN: env DERIVED=exits %{tune} | %{check}=EXITS
// EXITS: could break a launch. {{.*}} does not get to the launch

#pragma regopt kernel threads(1024) blocks(2) spill(local)
extern "C" __global__ void count(float *Data) {
  float Bins[8] = {};
  Bins[int(Data[0]) % 8] += 1;
  Data[threadIdx.x] = Bins[threadIdx.x % 8];
}
