// High-order stencil: one leapfrog step of the elastic wave equation in
// displacement form, with eighth-order differences.
// bench-kernel: elasticStep
#include "harness.cuh"

constexpr int Radius = 4;
constexpr int Interior = 192, Side = Interior + 2 * Radius;
constexpr int Points = Side * Side * Side;

__constant__ float First[Radius + 1] = {0, 4.f / 5, -1.f / 5, 4.f / 105,
                                        -1.f / 280};
__constant__ float Second[Radius + 1] = {-205.f / 72, 8.f / 5, -1.f / 5,
                                         8.f / 315, -1.f / 560};

__device__ float secondDerivative(const float *__restrict__ F, int Stride) {
  float Sum = Second[0] * F[0];
#pragma unroll
  for (int R = 1; R <= Radius; ++R)
    Sum += Second[R] * (F[R * Stride] + F[-R * Stride]);
  return Sum;
}

__device__ float mixedDerivative(const float *__restrict__ F, int A, int B) {
  float Sum = 0;
#pragma unroll
  for (int R = 1; R <= Radius; ++R) {
    float Row = 0;
#pragma unroll
    for (int S = 1; S <= Radius; ++S)
      Row += First[S] * (F[R * A + S * B] - F[R * A - S * B] -
                         F[-R * A + S * B] + F[-R * A - S * B]);
    Sum += First[R] * Row;
  }
  return Sum;
}

/// VelocityP and VelocityS hold the squared Courant numbers of the two waves.
__global__ void elasticStep(const float *__restrict__ Now,
                            const float *__restrict__ Before,
                            const float *__restrict__ VelocityP,
                            const float *__restrict__ VelocityS,
                            float *__restrict__ Next, int N) {
  const int X = 1, Y = N, Z = N * N, Field = N * N * N;
  const int At = (Radius + blockIdx.x * blockDim.x + threadIdx.x) * X +
                 (Radius + blockIdx.y * blockDim.y + threadIdx.y) * Y +
                 (Radius + blockIdx.z * blockDim.z + threadIdx.z) * Z;
  const float *U = Now + At, *V = U + Field, *W = V + Field;
  const float P = VelocityP[At], S = VelocityS[At];

  float AccelU = P * secondDerivative(U, X);
  AccelU += S * (secondDerivative(U, Y) + secondDerivative(U, Z));
  AccelU += (P - S) * (mixedDerivative(V, Y, X) + mixedDerivative(W, Z, X));

  float AccelV = P * secondDerivative(V, Y);
  AccelV += S * (secondDerivative(V, X) + secondDerivative(V, Z));
  AccelV += (P - S) * (mixedDerivative(U, Y, X) + mixedDerivative(W, Z, Y));

  float AccelW = P * secondDerivative(W, Z);
  AccelW += S * (secondDerivative(W, X) + secondDerivative(W, Y));
  AccelW += (P - S) * (mixedDerivative(U, Z, X) + mixedDerivative(V, Z, Y));

  Next[At] = 2 * *U - Before[At] + AccelU;
  Next[At + Field] = 2 * *V - Before[At + Field] + AccelV;
  Next[At + 2 * Field] = 2 * *W - Before[At + 2 * Field] + AccelW;
}

int main() {
  float *Now = randoms(3 * Points, -1.f, 1.f);
  float *Before = randoms(3 * Points, -1.f, 1.f);
  float *VelocityP = randoms(Points, 0.10f, 0.15f);
  float *VelocityS = randoms(Points, 0.03f, 0.05f);
  float *Next = zeros<float>(3 * Points);
  const dim3 Block(32, 4, 2), Grid(Interior / 32, Interior / 4, Interior / 2);
  return measure(Next, 3 * Points, [&] {
    elasticStep<<<Grid, Block>>>(Now, Before, VelocityP, VelocityS, Next, Side);
  });
}
