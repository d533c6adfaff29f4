// Lattice Boltzmann: pull streaming and a two-relaxation-time collision on the
// D3Q27 lattice, with a Smagorinsky eddy viscosity and periodic boundaries.
// bench-kernel: streamAndCollide
#include "harness.cuh"

constexpr int Directions = 27;
constexpr int Side = 128, Cells = Side * Side * Side;

// Direction Q is the opposite of direction 26 - Q.
__device__ constexpr int alongX(int Q) { return Q % 3 - 1; }
__device__ constexpr int alongY(int Q) { return Q / 3 % 3 - 1; }
__device__ constexpr int alongZ(int Q) { return Q / 9 - 1; }
__device__ constexpr double weight(int Q) {
  return (alongX(Q) ? 1. / 6 : 2. / 3) * (alongY(Q) ? 1. / 6 : 2. / 3) *
         (alongZ(Q) ? 1. / 6 : 2. / 3);
}

__device__ double equilibrium(int Q, double Density, double3 U) {
  const double Along =
      3 * (alongX(Q) * U.x + alongY(Q) * U.y + alongZ(Q) * U.z);
  const double Speed = 1.5 * (U.x * U.x + U.y * U.y + U.z * U.z);
  return weight(Q) * Density * (1 + Along + 0.5 * Along * Along - Speed);
}

__device__ int wrap(int I, int N) { return I < 0 ? N - 1 : I == N ? 0 : I; }

__global__ void streamAndCollide(const double *__restrict__ Source,
                                 double *__restrict__ Target, int N, double Tau,
                                 double Smagorinsky) {
  const int X = blockIdx.x * blockDim.x + threadIdx.x;
  const int Y = blockIdx.y, Z = blockIdx.z, Volume = N * N * N;

  double F[Directions];
#pragma unroll
  for (int Q = 0; Q < Directions; ++Q) {
    const int Row = wrap(Z - alongZ(Q), N) * N + wrap(Y - alongY(Q), N);
    F[Q] = Source[Q * Volume + Row * N + wrap(X - alongX(Q), N)];
  }

  double Density = 0;
  double3 U = {0, 0, 0};
#pragma unroll
  for (int Q = 0; Q < Directions; ++Q) {
    Density += F[Q];
    U.x += alongX(Q) * F[Q];
    U.y += alongY(Q) * F[Q];
    U.z += alongZ(Q) * F[Q];
  }
  U = {U.x / Density, U.y / Density, U.z / Density};

  double XX = 0, YY = 0, ZZ = 0, XY = 0, XZ = 0, YZ = 0;
#pragma unroll
  for (int Q = 0; Q < Directions; ++Q) {
    const double Excess = F[Q] - equilibrium(Q, Density, U);
    XX += alongX(Q) * alongX(Q) * Excess;
    YY += alongY(Q) * alongY(Q) * Excess;
    ZZ += alongZ(Q) * alongZ(Q) * Excess;
    XY += alongX(Q) * alongY(Q) * Excess;
    XZ += alongX(Q) * alongZ(Q) * Excess;
    YZ += alongY(Q) * alongZ(Q) * Excess;
  }
  const double Stress = sqrt(
      2 * (XX * XX + YY * YY + ZZ * ZZ + 2 * (XY * XY + XZ * XZ + YZ * YZ)));
  const double EvenRate =
      2 / (Tau + sqrt(Tau * Tau + 18 * Smagorinsky * Stress / Density));
  const double OddRate = 1 / (0.1875 / (1 / EvenRate - 0.5) + 0.5);

#pragma unroll
  for (int Q = 0; Q < Directions; ++Q) {
    const int Back = Directions - 1 - Q;
    const double Excess = F[Q] - equilibrium(Q, Density, U);
    const double BackExcess = F[Back] - equilibrium(Back, Density, U);
    Target[Q * Volume + (Z * N + Y) * N + X] =
        F[Q] - 0.5 * EvenRate * (Excess + BackExcess) -
        0.5 * OddRate * (Excess - BackExcess);
  }
}

int main() {
  double *Source = randoms(Directions * Cells, 0.03, 0.04);
  double *Target = zeros<double>(Directions * Cells);
  return measure(Target, Directions * Cells, [&] {
    streamAndCollide<<<dim3(Side / 128, Side, Side), 128>>>(Source, Target,
                                                            Side, 0.51, 0.01);
  });
}
