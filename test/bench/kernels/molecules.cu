// Molecular forces: Lennard-Jones and real-space Ewald terms between rigid
// three-site waters. A thread takes one molecule and walks its neighbour list.
// bench-kernel: waterForces
#include "harness.cuh"

constexpr int Sites = 3, Side = 48, Molecules = Side * Side * Side;
constexpr int Neighbours = 4 * 4 * 4 - 1;
constexpr double Spacing = 0.31, Box = Side * Spacing;

struct ForceField {
  double Charge[Sites];
  double Repulsion, Dispersion, Screening, CutoffSquared;
};

__device__ double nearestImage(double Distance) {
  return Box * rint(Distance * (1 / Box));
}

/// Site 0, the oxygen, alone has a Lennard-Jones term and decides the cutoff.
__global__ void waterForces(const double3 *__restrict__ Position,
                            const int *__restrict__ List, ForceField Field,
                            double3 *__restrict__ Force,
                            double *__restrict__ Energy) {
  const int Self = blockIdx.x * blockDim.x + threadIdx.x;
  double3 Mine[Sites], Sum[Sites] = {};
  for (int A = 0; A < Sites; ++A)
    Mine[A] = Position[A * Molecules + Self];
  double Potential = 0;

  for (int N = 0; N < Neighbours; ++N) {
    const int Other = List[N * Molecules + Self];
    double3 Theirs[Sites];
    for (int B = 0; B < Sites; ++B)
      Theirs[B] = Position[B * Molecules + Other];
    const double3 Shift = {nearestImage(Mine[0].x - Theirs[0].x),
                           nearestImage(Mine[0].y - Theirs[0].y),
                           nearestImage(Mine[0].z - Theirs[0].z)};
    for (int B = 0; B < Sites; ++B)
      Theirs[B] = {Theirs[B].x + Shift.x, Theirs[B].y + Shift.y,
                   Theirs[B].z + Shift.z};
    const double3 Apart = {Mine[0].x - Theirs[0].x, Mine[0].y - Theirs[0].y,
                           Mine[0].z - Theirs[0].z};
    if (Apart.x * Apart.x + Apart.y * Apart.y + Apart.z * Apart.z >
        Field.CutoffSquared)
      continue;

#pragma unroll
    for (int A = 0; A < Sites; ++A) {
#pragma unroll
      for (int B = 0; B < Sites; ++B) {
        const double3 D = {Mine[A].x - Theirs[B].x, Mine[A].y - Theirs[B].y,
                           Mine[A].z - Theirs[B].z};
        const double Squared = D.x * D.x + D.y * D.y + D.z * D.z;
        const double Inverse = rsqrt(Squared);
        const double Scaled = Field.Screening * Squared * Inverse;
        const double Coulomb = Field.Charge[A] * Field.Charge[B] * Inverse;
        double Pair = Coulomb * erfc(Scaled);
        double Virial =
            Pair + Coulomb * M_2_SQRTPI * Scaled * exp(-Scaled * Scaled);
        if (A == 0 && B == 0) {
          const double Cube = Inverse * Inverse * Inverse, Sixth = Cube * Cube;
          Pair += (Field.Repulsion * Sixth - Field.Dispersion) * Sixth;
          Virial +=
              (12 * Field.Repulsion * Sixth - 6 * Field.Dispersion) * Sixth;
        }
        const double Scale = Virial * Inverse * Inverse;
        Sum[A].x += Scale * D.x;
        Sum[A].y += Scale * D.y;
        Sum[A].z += Scale * D.z;
        Potential += Pair;
      }
    }
  }
  for (int A = 0; A < Sites; ++A)
    Force[A * Molecules + Self] = Sum[A];
  Energy[Self] = 0.5 * Potential;
}

int main() {
  double3 *Position = tabulate<double3>(Sites * Molecules, [](size_t I) {
    const size_t M = I % Molecules;
    return double3{M % Side * Spacing + uniform(3 * I, -0.06, 0.06),
                   M / Side % Side * Spacing + uniform(3 * I + 1, -0.06, 0.06),
                   M / Side / Side * Spacing + uniform(3 * I + 2, -0.06, 0.06)};
  });
  // The other cells of a 4 x 4 x 4 box around the molecule's own.
  int *List = tabulate<int>(Neighbours * Molecules, [](size_t I) {
    const int M = I % Molecules, Cell = I / Molecules + 1;
    auto Step = [](int From, int By) {
      return (From + Side + (By == 3 ? -1 : By)) % Side;
    };
    return Step(M, Cell % 4) + Side * Step(M / Side, Cell / 4 % 4) +
           Side * Side * Step(M / Side / Side, Cell / 16);
  });
  const ForceField Field = {{-9.83, 4.915, 4.915}, 2.4e-6, 2.5e-3, 3.1, 0.81};
  double *Output = zeros<double>((3 * Sites + 1) * Molecules);
  return measure(Output, (3 * Sites + 1) * Molecules, [&] {
    waterForces<<<Molecules / 128, 128>>>(
        Position, List, Field, reinterpret_cast<double3 *>(Output + Molecules),
        Output);
  });
}
