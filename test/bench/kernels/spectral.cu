// Spectral element: the Poisson operator on deformed hexahedra of degree 9. A
// block takes one element, and each thread one column of its nodes.
// bench-kernel: applyPoisson
#include "harness.cuh"

constexpr int Nodes = 10, PerElement = Nodes * Nodes * Nodes;
constexpr int Elements = 16384, Factors = 6;

__global__ void applyPoisson(const double *__restrict__ U,
                             const double *__restrict__ Geometry,
                             const double *__restrict__ Derivative,
                             double *__restrict__ Result) {
  __shared__ double D[Nodes][Nodes], Slice[Nodes][Nodes];
  __shared__ double FluxR[Nodes][Nodes], FluxS[Nodes][Nodes];
  const int I = threadIdx.x, J = threadIdx.y, InSlice = J * Nodes + I;
  const int Element = blockIdx.x * PerElement;
  D[J][I] = Derivative[InSlice];

  double Column[Nodes], Sum[Nodes];
#pragma unroll
  for (int K = 0; K < Nodes; ++K) {
    Column[K] = U[Element + K * Nodes * Nodes + InSlice];
    Sum[K] = 0;
  }

#pragma unroll
  for (int K = 0; K < Nodes; ++K) {
    const double *G =
        Geometry + Factors * Element + K * Nodes * Nodes + InSlice;
    const double RR = G[0], RS = G[PerElement], RT = G[2 * PerElement];
    const double SS = G[3 * PerElement], ST = G[4 * PerElement];
    const double TT = G[5 * PerElement];
    Slice[J][I] = Column[K];
    __syncthreads();

    double AlongR = 0, AlongS = 0, AlongT = 0;
#pragma unroll
    for (int M = 0; M < Nodes; ++M) {
      AlongR += D[I][M] * Slice[J][M];
      AlongS += D[J][M] * Slice[M][I];
      AlongT += D[K][M] * Column[M];
    }
    FluxR[J][I] = RR * AlongR + RS * AlongS + RT * AlongT;
    FluxS[J][I] = RS * AlongR + SS * AlongS + ST * AlongT;
    const double FluxT = RT * AlongR + ST * AlongS + TT * AlongT;
    __syncthreads();

    double InPlane = 0;
#pragma unroll
    for (int M = 0; M < Nodes; ++M) {
      InPlane += D[M][I] * FluxR[J][M] + D[M][J] * FluxS[M][I];
      Sum[M] += D[K][M] * FluxT;
    }
    Sum[K] += InPlane;
  }

#pragma unroll
  for (int K = 0; K < Nodes; ++K)
    Result[Element + K * Nodes * Nodes + InSlice] = Sum[K];
}

int main() {
  constexpr int Unknowns = Elements * PerElement;
  double *U = randoms(Unknowns, -1., 1.);
  double *Geometry = randoms(Factors * Unknowns, 0.1, 1.);
  double *Derivative = randoms(Nodes * Nodes, -2., 2.);
  double *Result = zeros<double>(Unknowns);
  return measure(Result, Unknowns, [&] {
    applyPoisson<<<Elements, dim3(Nodes, Nodes)>>>(U, Geometry, Derivative,
                                                   Result);
  });
}
