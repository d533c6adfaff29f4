// Hashing: SHA3-256 of many messages of a few blocks, one message a thread.
// The messages are stored already padded.
// bench-kernel: hashMessages
#include "harness.cuh"

constexpr int Rounds = 24, Lanes = 25, RateLanes = 17, DigestLanes = 4;
constexpr int Messages = 1 << 19, BlocksEach = 3;

__constant__ uint64_t RoundConstants[Rounds];

__device__ uint64_t rotate(uint64_t Lane, int Bits) {
  return Lane << Bits | Lane >> (64 - Bits);
}

__device__ void permute(uint64_t State[Lanes]) {
  for (int Round = 0; Round < Rounds; ++Round) {
    // Theta.
    uint64_t Parity[5];
#pragma unroll
    for (int X = 0; X < 5; ++X)
      Parity[X] = State[X] ^ State[X + 5] ^ State[X + 10] ^ State[X + 15] ^
                  State[X + 20];
#pragma unroll
    for (int I = 0; I < Lanes; ++I)
      State[I] ^= Parity[(I + 4) % 5] ^ rotate(Parity[(I + 1) % 5], 1);

    // Rho and pi, along the cycle that pi makes of the lanes.
    uint64_t Moved[Lanes];
    Moved[0] = State[0];
#pragma unroll
    for (int Step = 0, X = 1, Y = 0; Step < Lanes - 1; ++Step) {
      const int NextY = (2 * X + 3 * Y) % 5;
      Moved[Y + 5 * NextY] =
          rotate(State[X + 5 * Y], (Step + 1) * (Step + 2) / 2 % 64);
      X = Y;
      Y = NextY;
    }

    // Chi and iota.
#pragma unroll
    for (int I = 0; I < Lanes; ++I) {
      const uint64_t *Row = Moved + I / 5 * 5;
      State[I] = Moved[I] ^ (~Row[(I + 1) % 5] & Row[(I + 2) % 5]);
    }
    State[0] ^= RoundConstants[Round];
  }
}

__global__ void hashMessages(const uint64_t *__restrict__ Text, int Blocks,
                             uint64_t *__restrict__ Digests) {
  const int Message = blockIdx.x * blockDim.x + threadIdx.x;
  uint64_t State[Lanes] = {};
  for (int Block = 0; Block < Blocks; ++Block) {
#pragma unroll
    for (int I = 0; I < RateLanes; ++I)
      State[I] ^= Text[(Block * RateLanes + I) * Messages + Message];
    permute(State);
  }
  for (int I = 0; I < DigestLanes; ++I)
    Digests[I * Messages + Message] = State[I];
}

int main() {
  uint64_t Constants[Rounds] = {};
  uint8_t Feedback = 1;
  for (uint64_t &Constant : Constants)
    for (int Bit = 0; Bit < 7; ++Bit) {
      Constant |= uint64_t(Feedback & 1) << ((1 << Bit) - 1);
      Feedback = Feedback << 1 ^ (Feedback >> 7) * 0x71;
    }
  check(cudaMemcpyToSymbol(RoundConstants, Constants, sizeof(Constants)));

  uint64_t *Text =
      randoms<uint64_t>(Messages * BlocksEach * RateLanes, 0, INT64_MAX);
  uint64_t *Digests = zeros<uint64_t>(Messages * DigestLanes);
  return measure(Digests, Messages * DigestLanes, [&] {
    hashMessages<<<Messages / 256, 256>>>(Text, BlocksEach, Digests);
  });
}
