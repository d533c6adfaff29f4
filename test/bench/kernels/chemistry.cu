// Stiff chemistry: each thread advances one cell's mass-action kinetics with
// the two-stage Rosenbrock method, an analytic Jacobian and a pivoted LU.
// bench-kernel: advanceKinetics
#include "harness.cuh"

// The chain reactions of a hydrogen flame. Water is a product alone.
enum { H2, O2, H, O, OH, HO2, H2O2, Species };
constexpr int Reactions = 10, Cells = 1 << 18;

struct Reaction {
  int Reactants[2];
  int Products[2]; ///< -1 for none that is tracked.
  double Factor, Activation;
};

__device__ constexpr Reaction reaction(int R) {
  constexpr Reaction Mechanism[Reactions] = {
      {{H, O2}, {O, OH}, 2e5, 8400},     {{O, OH}, {H, O2}, 1e4, 0},
      {{O, H2}, {H, OH}, 1e5, 5200},     {{OH, H2}, {H, -1}, 6e4, 3000},
      {{H, O2}, {HO2, -1}, 2e1, 0},      {{HO2, H}, {OH, OH}, 7e4, 150},
      {{HO2, OH}, {O2, -1}, 3e4, 0},     {{HO2, HO2}, {H2O2, O2}, 2e3, 0},
      {{H2O2, H}, {HO2, H2}, 5e4, 4000}, {{H2O2, OH}, {HO2, -1}, 2e3, 160}};
  return Mechanism[R];
}

/// Adds Amount of reaction Step to each species' entry in Change.
__device__ void react(const Reaction &Step, double Amount, double *Change) {
#pragma unroll
  for (int Side = 0; Side < 2; ++Side) {
    Change[Step.Reactants[Side]] -= Amount;
    if (Step.Products[Side] >= 0)
      Change[Step.Products[Side]] += Amount;
  }
}

__device__ void production(const double *Rate, const double *Y, double *Dot) {
  for (int S = 0; S < Species; ++S)
    Dot[S] = 0;
#pragma unroll
  for (int R = 0; R < Reactions; ++R) {
    const Reaction Step = reaction(R);
    react(Step, Rate[R] * Y[Step.Reactants[0]] * Y[Step.Reactants[1]], Dot);
  }
}

/// A, stored by columns, becomes the identity less Scale times the Jacobian.
__device__ void stageMatrix(const double *Rate, const double *Y, double Scale,
                            double A[Species][Species]) {
  for (int Column = 0; Column < Species; ++Column)
    for (int Row = 0; Row < Species; ++Row)
      A[Column][Row] = Row == Column;
#pragma unroll
  for (int R = 0; R < Reactions; ++R) {
    const Reaction Step = reaction(R);
    const int Left = Step.Reactants[0], Right = Step.Reactants[1];
    react(Step, -Scale * Rate[R] * Y[Right], A[Left]);
    react(Step, -Scale * Rate[R] * Y[Left], A[Right]);
  }
}

__device__ void exchange(double &A, double &B) {
  const double Old = A;
  A = B;
  B = Old;
}

__device__ void factor(double A[Species][Species], int *Pivot) {
  for (int K = 0; K < Species; ++K) {
    int Largest = K;
    for (int Row = K + 1; Row < Species; ++Row)
      if (fabs(A[K][Row]) > fabs(A[K][Largest]))
        Largest = Row;
    Pivot[K] = Largest;
    if (Largest != K)
      for (int Column = 0; Column < Species; ++Column)
        exchange(A[Column][K], A[Column][Largest]);
    A[K][K] = 1 / A[K][K];
    for (int Row = K + 1; Row < Species; ++Row) {
      A[K][Row] *= A[K][K];
      for (int Column = K + 1; Column < Species; ++Column)
        A[Column][Row] -= A[K][Row] * A[Column][K];
    }
  }
}

__device__ void solve(const double A[Species][Species], const int *Pivot,
                      double *B) {
  for (int K = 0; K < Species; ++K)
    exchange(B[K], B[Pivot[K]]);
  for (int K = 0; K < Species; ++K)
    for (int Row = K + 1; Row < Species; ++Row)
      B[Row] -= A[K][Row] * B[K];
  for (int K = Species - 1; K >= 0; --K) {
    B[K] *= A[K][K];
    for (int Row = 0; Row < K; ++Row)
      B[Row] -= A[K][Row] * B[K];
  }
}

__global__ void advanceKinetics(const double *__restrict__ Initial,
                                const double *__restrict__ Temperature,
                                double *__restrict__ Final, double Dt,
                                int Steps) {
  constexpr double Gamma = 1.7071067811865475;
  const int Cell = blockIdx.x * blockDim.x + threadIdx.x;
  double Y[Species], Rate[Reactions];
  for (int S = 0; S < Species; ++S)
    Y[S] = Initial[S * Cells + Cell];
  const double Coldness = 1 / Temperature[Cell];
#pragma unroll
  for (int R = 0; R < Reactions; ++R)
    Rate[R] = reaction(R).Factor * exp(-reaction(R).Activation * Coldness);

  for (int Step = 0; Step < Steps; ++Step) {
    double A[Species][Species];
    int Pivot[Species];
    stageMatrix(Rate, Y, Gamma * Dt, A);
    factor(A, Pivot);

    double K1[Species];
    production(Rate, Y, K1);
    solve(A, Pivot, K1);

    double Trial[Species], K2[Species];
    for (int S = 0; S < Species; ++S)
      Trial[S] = Y[S] + Dt * K1[S];
    production(Rate, Trial, K2);
    for (int S = 0; S < Species; ++S)
      K2[S] -= 2 * K1[S];
    solve(A, Pivot, K2);

    for (int S = 0; S < Species; ++S)
      Y[S] = fmax(0., Y[S] + Dt * (1.5 * K1[S] + 0.5 * K2[S]));
  }
  for (int S = 0; S < Species; ++S)
    Final[S * Cells + Cell] = Y[S];
}

int main() {
  double *Initial = randoms(Species * Cells, 0.01, 0.3);
  double *Temperature = randoms(Cells, 1000., 2000.);
  double *Final = zeros<double>(Species * Cells);
  return measure(Final, Species * Cells, [&] {
    advanceKinetics<<<Cells / 128, 128>>>(Initial, Temperature, Final, 1e-4, 8);
  });
}
