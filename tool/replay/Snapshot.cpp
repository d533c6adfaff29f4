#include "Snapshot.h"

#include "Failure.h"

#include <algorithm>

namespace regopt::replay {

/// One allocation with room for each of the sizes.
static std::vector<CUdeviceptr> allocate(const std::vector<size_t> &Sizes) {
  constexpr size_t Alignment = 256, MiB = 1 << 20;
  std::vector<CUdeviceptr> Places;
  size_t Total = 0;
  for (size_t Bytes : Sizes) {
    Places.push_back(Total);
    Total += (Bytes + Alignment - 1) / Alignment * Alignment;
  }
  CUdeviceptr Base = 0;
  CUresult Status = Total ? cuMemAlloc(&Base, Total) : CUDA_SUCCESS;
  if (Status == CUDA_ERROR_OUT_OF_MEMORY) {
    size_t Free = 0, Capacity = 0;
    cuMemGetInfo(&Free, &Capacity);
    fail("too little GPU memory for a copy of the program's: " +
         std::to_string(Total / MiB) + " MiB are needed and " +
         std::to_string(Free / MiB) + " MiB are free; run a smaller problem");
  }
  require(Status, "allocate device memory");
  for (CUdeviceptr &Place : Places)
    Place += Base;
  return Places;
}

Snapshot::Snapshot(Device &Gpu, const std::vector<Span> &Memory) : Gpu(Gpu) {
  std::vector<size_t> Sizes;
  for (const Span &Each : Memory)
    Sizes.push_back(Each.Bytes);
  std::vector<CUdeviceptr> Places = allocate(Sizes);
  for (size_t I = 0; I < Memory.size(); ++I) {
    Buffers.push_back({Memory[I], Places[I]});
    Gpu.copy(Places[I], Memory[I].Address, Sizes[I]);
  }
  Gpu.finish();
}

std::vector<Difference> Snapshot::changes() {
  std::vector<Comparison> Comparisons;
  for (const Buffer &Each : Buffers)
    Comparisons.push_back({Each.Before, Each.Live.Address, Each.Live.Bytes});
  return Gpu.compare(Comparisons, /*WantError=*/false);
}

size_t Snapshot::keepResult() {
  std::vector<Difference> Changes = changes();
  std::vector<size_t> Sizes;
  for (const Difference &Change : Changes)
    Sizes.push_back(Change.Bytes ? Change.End - Change.Begin : 0);
  std::vector<CUdeviceptr> Places = allocate(Sizes);

  size_t Changed = 0;
  for (size_t I = 0; I < Buffers.size(); ++I) {
    Buffer &Each = Buffers[I];
    Each.End = Changes[I].End;
    Each.Begin = Each.End - Sizes[I];
    Each.After = Places[I];
    Gpu.copy(Each.After, Each.Live.Address + Each.Begin, Sizes[I]);
    Changed += Changes[I].Bytes;
  }
  Gpu.finish();
  return Changed;
}

void Snapshot::undoResult() {
  for (const Buffer &Each : Buffers)
    Gpu.copy(Each.Live.Address + Each.Begin, Each.Before + Each.Begin,
             Each.End - Each.Begin);
}

void Snapshot::undoAll() {
  std::vector<Difference> Changes = changes();
  for (size_t I = 0; I < Buffers.size(); ++I)
    if (const Difference &Change = Changes[I]; Change.Bytes)
      Gpu.copy(Buffers[I].Live.Address + Change.Begin,
               Buffers[I].Before + Change.Begin, Change.End - Change.Begin);
}

std::vector<Difference> Snapshot::compareWithResult() {
  constexpr size_t PartsPerBuffer = 3;
  std::vector<Comparison> Parts;
  for (const Buffer &Each : Buffers) {
    CUdeviceptr Live = Each.Live.Address;
    Parts.push_back({Each.Before, Live, Each.Begin});
    Parts.push_back({Each.After, Live + Each.Begin, Each.End - Each.Begin});
    Parts.push_back(
        {Each.Before + Each.End, Live + Each.End, Each.Live.Bytes - Each.End});
  }
  std::vector<Difference> OfParts = Gpu.compare(Parts, /*WantError=*/true);
  std::vector<Difference> OfBuffers(Buffers.size());
  for (size_t I = 0; I < OfParts.size(); ++I) {
    Difference &Whole = OfBuffers[I / PartsPerBuffer];
    Whole.Bytes += OfParts[I].Bytes;
    Whole.Error = std::max(Whole.Error, OfParts[I].Error);
  }
  return OfBuffers;
}

CUdeviceptr Snapshot::savedCopyOf(CUdeviceptr Address) const {
  auto Home = std::ranges::find_if(Buffers, [&](const Buffer &Each) {
    return Address - Each.Live.Address < Each.Live.Bytes;
  });
  return Home->Before + (Address - Home->Live.Address);
}

} // namespace regopt::replay
