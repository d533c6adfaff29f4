#include "Snapshot.h"

#include <algorithm>

namespace regopt::replay {

/// One allocation with room for each of the sizes.
static std::vector<CUdeviceptr> allocate(Device &Gpu,
                                         const std::vector<size_t> &Sizes) {
  constexpr size_t Alignment = 256;
  std::vector<CUdeviceptr> Places;
  size_t Total = 0;
  for (size_t Bytes : Sizes) {
    Places.push_back(Total);
    Total += (Bytes + Alignment - 1) / Alignment * Alignment;
  }
  const CUdeviceptr Base = Gpu.allocate(Total);
  for (CUdeviceptr &Place : Places)
    Place += Base;
  return Places;
}

Snapshot::Snapshot(Device &Gpu, const std::vector<Span> &Memory) : Gpu(Gpu) {
  std::vector<size_t> Sizes;
  for (const Span &Each : Memory)
    Sizes.push_back(Each.Bytes);
  std::vector<CUdeviceptr> Places = allocate(Gpu, Sizes);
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
  return Gpu.compare(Comparisons);
}

size_t Snapshot::keepResult() {
  std::vector<Difference> Changes = changes();
  std::vector<size_t> Sizes;
  for (const Difference &Change : Changes)
    Sizes.push_back(Change.Bytes ? Change.End - Change.Begin : 0);
  std::vector<CUdeviceptr> Places = allocate(Gpu, Sizes);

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

void Snapshot::pushOutOfCache() {
  if (Buffers.empty())
    return;
  const CUdeviceptr Begin = Buffers.front().Before;
  Gpu.fillCacheFrom(Begin,
                    Buffers.back().Before + Buffers.back().Live.Bytes - Begin);
}

uint64_t Snapshot::compareWithResult() {
  std::vector<Comparison> Parts;
  for (const Buffer &Each : Buffers) {
    CUdeviceptr Live = Each.Live.Address;
    Parts.push_back({Each.Before, Live, Each.Begin});
    Parts.push_back({Each.After, Live + Each.Begin, Each.End - Each.Begin});
    Parts.push_back(
        {Each.Before + Each.End, Live + Each.End, Each.Live.Bytes - Each.End});
  }
  uint64_t Bytes = 0;
  for (const Difference &Each : Gpu.compare(Parts))
    Bytes += Each.Bytes;
  return Bytes;
}

const Snapshot::Buffer &Snapshot::bufferAt(CUdeviceptr Address) const {
  return *std::ranges::find_if(Buffers, [&](const Buffer &Each) {
    return Address - Each.Live.Address < Each.Live.Bytes;
  });
}

void Snapshot::copyResult(CUdeviceptr To, Span Part) {
  const Buffer &Home = bufferAt(Part.Address);
  const size_t Start = Part.Address - Home.Live.Address;
  Gpu.copy(To, Home.Before + Start, Part.Bytes);
  const size_t Begin = std::max(Start, Home.Begin);
  const size_t End = std::min(Start + Part.Bytes, Home.End);
  if (Begin < End)
    Gpu.copy(To + Begin - Start, Home.After + Begin - Home.Begin, End - Begin);
}

std::vector<Span> Snapshot::spans() const {
  std::vector<Span> All;
  for (const Buffer &Each : Buffers)
    All.push_back(Each.Live);
  return All;
}

CUdeviceptr Snapshot::savedCopyOf(CUdeviceptr Address) const {
  const Buffer &Home = bufferAt(Address);
  return Home.Before + (Address - Home.Live.Address);
}

} // namespace regopt::replay
