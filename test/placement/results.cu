// Every placement gives the same bits, and `registers` and `shared` leave nothing
// in local memory.
// RUN: %S/../regions/Inputs/same-results.sh %t %s -DWHERE=registers
// RUN: not grep '\.local' %t/regopt.ptx
// RUN: %S/../regions/Inputs/same-results.sh %t %s -DWHERE=shared
// RUN: not grep '\.local' %t/regopt.ptx
// RUN: %S/../regions/Inputs/same-results.sh %t %s -DWHERE=local
#include "../regions/Inputs/kernel.cuh"
#include <cuda/std/array>

#define AT(i) counts[(i) % 5]
KERNEL(operators) {
  PROLOGUE;
#pragma regopt place(WHERE)
  unsigned counts[5] = {1, 2, x};
  unsigned next = x;
  counts[next++ % 5] += 7;
  counts[counts[x % 5] % 5]++;
  out[1] = --counts[(x >> 3) % 5] + counts[(x >> 5) % 5];
  counts[x % 5] = counts[(x >> 1) % 5] = next;
  AT(x >> 9) <<= 1;
  for (unsigned k = 0; k < x % 5; ++k) counts[k] ^= k;
  for (int k = 0; k < 5; ++k) out[0] = out[0] * 31 + counts[k];
  out[2] = sizeof counts + sizeof(counts[0]) + sizeof(decltype(counts));
}

struct Hit { unsigned id; unsigned short depth; };
__device__ void bump(unsigned &value) { value += 3; }
template <int Rows> __device__ unsigned grid(unsigned x) {
#pragma regopt place(WHERE)
  Hit hits[Rows][2] = {};
#pragma regopt place(WHERE)
  unsigned char bytes[Rows + 3];
  for (int k = 0; k < Rows + 3; ++k) bytes[k] = x >> k;
  hits[x % Rows][x >> 31] = Hit{x, 2};
  hits[(x >> 4) % Rows][1].depth += bytes[x % (Rows + 3)];
  bump(hits[0][x & 1].id);
  unsigned sum = 0;
  for (int row = 0; row < Rows; ++row)
    for (int column = 0; column < 2; ++column)
      sum = sum * 7 + hits[row][column].id + hits[row][column].depth;
  return sum;
}
KERNEL(structs) {
  PROLOGUE;
  out[0] = grid<2>(x) + grid<3>(x);
}

KERNEL(library) {
  PROLOGUE;
#pragma regopt place(WHERE)
  cuda::std::array<unsigned long long, 3> wide{x, 1, 2};
#pragma regopt place(WHERE)
  const unsigned table[3] = {x, x * 3, x * 5};
#pragma regopt place(WHERE)
  Hit single{x, 1};
  auto pick = [&](unsigned by) { return table[by % 3]; };
  wide[x % 3] *= pick(x >> 8);
  single.depth += wide[(x >> 2) % 3];
  out[0] = wide[0] + wide[1] + wide[2] + single.id + single.depth;
}

KERNEL(parks) {
  PROLOGUE;
  unsigned idle[3] = {x * 3, x * 5, x * 7}, other = x >> 4;
  unsigned char small = x;
  for (int turn = 0; turn < 3; ++turn) {
#pragma regopt begin park(idle, small)
    x = x * 1664525u + 1;
#pragma regopt begin park(auto) boundary(call)
    if (x % 5 == 0) break;
    x ^= x >> 7;
#pragma regopt end
    if (x % 3 == 0) continue;
#pragma regopt end
    idle[1] += x + other;
  }
  out[0] = idle[0] + idle[1] * 3 + idle[2] * 5 + small + other;
}

// This goto ends the region and leaves no scope.
KERNEL(parks_with_goto) {
  PROLOGUE;
  unsigned idle = x * 3;
  {
#pragma regopt begin park(idle)
    if (x % 3 == 0) goto later;
    x ^= x >> 7;
#pragma regopt end
  later:
    idle += x;
  }
  out[0] = idle;
}

__device__ unsigned mix(const unsigned *one, const unsigned *two) { return one[0] * 3 + two[1]; }
template <class Word> __device__ unsigned together(unsigned x) {
#pragma regopt place(WHERE)
  Word left[3] = {Word(x), 2}, right[sizeof left / sizeof(Word)], turns = 1;
  for (int k = 0; k < 3; ++k) right[k] = left[k] + turns++;
  left[x % 3] += right[(x >> 2) % 3];
  return left[0] + left[1] * 3 + left[2] * 5 + turns;
}
KERNEL(declarations) {
  PROLOGUE;
#pragma regopt place(WHERE) only(last, first)
#pragma regopt place(registers) only(middle)
  unsigned first[2] = {x, 1}, middle[2] = {x >> 1, 2}, plain = middle[0], last[2] = {plain, 3};
  first[x & 1] += middle[x >> 31];
  out[0] = mix(first, last) + together<unsigned>(x) + together<unsigned char>(x);
}

// A narrow bit-field is an `int` in arithmetic.
KERNEL(bitField) {
  PROLOGUE;
#pragma regopt place(WHERE)
  int values[4] = {-9, -9, -9, -9};
  struct { unsigned count : 9; } header{2};
  values[x & 3] /= header.count;
  out[0] = values[x & 3];
}
