// Ray traversal: the nearest hit in a binary bounding-volume hierarchy over a
// terrain of triangles, nearer child first, with a stack for each ray.
// bench-kernel: traceRays
#include "harness.cuh"

constexpr int Levels = 18, Triangles = 1 << Levels, Quads = 1 << Levels / 2;
constexpr int Rays = 1 << 21, StackDepth = 32;

struct Bounds {
  float3 Low, High;
};
/// A negative child is the complement of a triangle's index.
struct alignas(16) Node {
  Bounds Box[2];
  int Child[2];
};
struct Triangle {
  float3 Corner, EdgeA, EdgeB;
};

__host__ __device__ float3 operator-(float3 A, float3 B) {
  return {A.x - B.x, A.y - B.y, A.z - B.z};
}
__device__ float3 operator*(float3 A, float3 B) {
  return {A.x * B.x, A.y * B.y, A.z * B.z};
}
__device__ float dot(float3 A, float3 B) {
  return A.x * B.x + A.y * B.y + A.z * B.z;
}
__device__ float3 cross(float3 A, float3 B) {
  return {A.y * B.z - A.z * B.y, A.z * B.x - A.x * B.z, A.x * B.y - A.y * B.x};
}

/// Where the ray enters Box, or infinity if it does not before Limit.
__device__ float enter(const Bounds &Box, float3 Origin, float3 Inverse,
                       float Limit) {
  const float3 A = (Box.Low - Origin) * Inverse;
  const float3 B = (Box.High - Origin) * Inverse;
  const float In =
      fmaxf(fmaxf(fminf(A.x, B.x), fminf(A.y, B.y)), fmaxf(fminf(A.z, B.z), 0));
  const float Out = fminf(fminf(fmaxf(A.x, B.x), fmaxf(A.y, B.y)),
                          fminf(fmaxf(A.z, B.z), Limit));
  return In <= Out ? In : INFINITY;
}

/// The distance to Face, or infinity.
__device__ float intersect(const Triangle &Face, float3 Origin,
                           float3 Direction) {
  const float3 Offset = Origin - Face.Corner;
  const float3 P = cross(Direction, Face.EdgeB), Q = cross(Offset, Face.EdgeA);
  const float Scale = 1 / dot(Face.EdgeA, P);
  const float U = dot(Offset, P) * Scale, V = dot(Direction, Q) * Scale;
  const float Distance = dot(Face.EdgeB, Q) * Scale;
  return U >= 0 && V >= 0 && U + V <= 1 && Distance > 0 ? Distance : INFINITY;
}

__global__ void traceRays(const Node *__restrict__ Tree,
                          const Triangle *__restrict__ Faces,
                          const float3 *__restrict__ Directions, float3 Origin,
                          float *__restrict__ Depth) {
  const int Ray = blockIdx.x * blockDim.x + threadIdx.x;
  const float3 Direction = Directions[Ray];
  const float3 Inverse = {1 / Direction.x, 1 / Direction.y, 1 / Direction.z};
  float Nearest = 1e6f;

  int Stack[StackDepth];
  int Top = 0, Current = 0;
  while (true) {
    if (Current >= 0) {
      const Node Inner = Tree[Current];
      const float Left = enter(Inner.Box[0], Origin, Inverse, Nearest);
      const float Right = enter(Inner.Box[1], Origin, Inverse, Nearest);
      if (fminf(Left, Right) < INFINITY) {
        Current = Left <= Right ? Inner.Child[0] : Inner.Child[1];
        if (fmaxf(Left, Right) < INFINITY)
          Stack[Top++] = Left <= Right ? Inner.Child[1] : Inner.Child[0];
        continue;
      }
    } else {
      Nearest = fminf(Nearest, intersect(Faces[~Current], Origin, Direction));
    }
    if (Top == 0)
      break;
    Current = Stack[--Top];
  }
  Depth[Ray] = Nearest;
}

static float3 terrain(int X, int Y) {
  const float Hills = 20 * sinf(X * 0.03f) * cosf(Y * 0.02f);
  return {float(X), float(Y), Hills + float(uniform(Y * 1024 + X, 0, 3))};
}

/// Triangles lie along a Z-order curve, so halving a range halves its area.
static Triangle triangle(int Index) {
  int X = 0, Y = 0;
  for (int Bit = 0; Bit < Levels / 2; ++Bit) {
    X |= (Index >> 2 * Bit & 1) << Bit;
    Y |= (Index >> (2 * Bit + 1) & 1) << Bit;
  }
  const float3 Corner = terrain(X, Y);
  return {Corner, terrain(X + 1, Y) - Corner, terrain(X, Y + 1) - Corner};
}

static Bounds merge(const Bounds &A, const Bounds &B) {
  return {{fminf(A.Low.x, B.Low.x), fminf(A.Low.y, B.Low.y),
           fminf(A.Low.z, B.Low.z)},
          {fmaxf(A.High.x, B.High.x), fmaxf(A.High.y, B.High.y),
           fmaxf(A.High.z, B.High.z)}};
}

/// Fills a complete tree in heap order, from Index down.
static Bounds build(Node *Tree, int Index) {
  if (Index >= Triangles - 1) {
    const auto [Corner, A, B] = triangle(Index - (Triangles - 1));
    return {{Corner.x, Corner.y, Corner.z + fminf(0, fminf(A.z, B.z))},
            {Corner.x + 1, Corner.y + 1, Corner.z + fmaxf(0, fmaxf(A.z, B.z))}};
  }
  for (int Side = 0; Side < 2; ++Side) {
    const int Child = 2 * Index + 1 + Side;
    Tree[Index].Box[Side] = build(Tree, Child);
    Tree[Index].Child[Side] =
        Child < Triangles - 1 ? Child : ~(Child - (Triangles - 1));
  }
  return merge(Tree[Index].Box[0], Tree[Index].Box[1]);
}

int main() {
  static Node Built[Triangles - 1];
  build(Built, 0);
  Node *Tree = tabulate<Node>(Triangles - 1, [](size_t I) { return Built[I]; });
  Triangle *Faces = tabulate<Triangle>(Triangles, triangle);
  const float3 Eye = {-50.5f, -40.5f, 90};
  float3 *Directions = tabulate<float3>(Rays, [&](size_t I) {
    const float X = (I % 2048 + uniform(2 * I, 0, 8)) * Quads / 2048;
    const float Y = (I / 2048 + uniform(2 * I + 1, 0, 4)) * Quads / 1024;
    return float3{X, Y, 0} - Eye;
  });
  float *Depth = zeros<float>(Rays);
  return measure(Depth, Rays, [&] {
    traceRays<<<Rays / 128, 128>>>(Tree, Faces, Directions, Eye, Depth);
  });
}
