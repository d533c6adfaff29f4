#include "Search/Storage.h"

#include "Search/Evictions.h"
#include "Search/Ordering.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::search {

constexpr unsigned RegisterFileBytes = MaxRegistersPerThread * 4;

unsigned sharedRoom(const Subject &Kernel, const Binary &Original) {
  if (Kernel.Kernel.Launches.InFile.Seen.UnreadOptIn)
    return 0;
  const unsigned Used =
      Original.SharedBytes + Kernel.DynamicSharedBytes.value_or(0);
  return (MaxStaticSharedBytes - std::min(Used, MaxStaticSharedBytes)) /
         Kernel.largestBlock();
}

/// Arrays and structs that a directive could place, the likeliest first.
static std::vector<const OutlineVariable *>
movableVariables(const Subject &Kernel) {
  constexpr unsigned LargestScalar = 8;
  std::vector<const OutlineVariable *> All;
  for (const FunctionOutline &Function : Kernel.Functions)
    for (const OutlineVariable &Each : Function.Variables)
      if ((Each.IsArray || Each.Bytes > LargestScalar) && !Each.IsPlaced &&
          !Each.IsConstant && none_of(All, [&](const OutlineVariable *Old) {
            return Old->Where == Each.Where && Old->Name == Each.Name;
          }))
        All.push_back(&Each);
  sortByFalling(All, [](auto *Each) {
    return std::pair(Each->RuntimeIndex.has_value(), Each->Bytes);
  });
  return All;
}

/// A run-time index keeps an array in local memory; a loop or a pointer may.
static bool mayBeLocal(const OutlineVariable &Array) {
  return Array.RuntimeIndex || Array.LoopIndex || Array.AddressTaken;
}

static bool fitsShared(const OutlineVariable &Each, unsigned Room) {
  return Each.mayBePlaced(Placement::Shared) && Each.Bytes <= Room;
}

static bool fitsRegisters(const OutlineVariable &Each) {
  return Each.mayBePlaced(Placement::Registers) &&
         Each.Bytes <= RegisterFileBytes;
}

/// Arrays with a run-time index go to shared memory while Room lasts, and then
/// to registers, as do the doubtful ones if asked.
static std::vector<Pragma> rescue(ArrayRef<const OutlineVariable *> Arrays,
                                  unsigned Room, bool WithDoubtful) {
  std::vector<Pragma> Moves;
  for (const OutlineVariable *Each : Arrays) {
    if (Each->RuntimeIndex && fitsShared(*Each, Room)) {
      Room -= Each->Bytes;
      Moves.push_back(Pragma::place(*Each, Placement::Shared));
    } else if ((Each->RuntimeIndex || (WithDoubtful && mayBeLocal(*Each))) &&
               fitsRegisters(*Each)) {
      Moves.push_back(Pragma::place(*Each, Placement::Registers));
    }
  }
  return Moves;
}

/// Around the loop after Gap, the largest first.
static std::vector<const OutlineVariable *> idleAfter(const OutlineGap &Gap,
                                                      const Block &Home) {
  std::vector<const OutlineVariable *> Idle;
  for (unsigned Index : Gap.Idle)
    Idle.push_back(&Home.Function->Variables[Index]);
  sortByFalling(Idle, [](auto *Each) { return Each->Bytes; });
  return Idle;
}

static std::vector<Pragma> parks(ArrayRef<Block> Blocks, unsigned Room) {
  constexpr unsigned FewestBytes = 16, MostNames = 16, MostRegions = 3;
  std::vector<std::pair<double, Pragma>> Found;
  for (const Block &Home : Blocks)
    for (size_t I = 0; I + 1 < Home.Gaps.size(); ++I) {
      const OutlineGap &Gap = *Home.Gaps[I];
      if (!takesBoundary(&Gap) || !takesBoundary(Home.Gaps[I + 1]))
        continue;
      Pragma Park{Pragma::Region, Gap.Where, Home.Gaps[I + 1]->Where};
      unsigned Bytes = 0;
      for (const OutlineVariable *Idle : idleAfter(Gap, Home))
        // Beside a large array, a scalar is not worth its name in the patch.
        if (Bytes + Idle->Bytes <= Room && Park.Names.size() < MostNames &&
            Idle->Bytes * MostNames >= Bytes) {
          Bytes += Idle->Bytes;
          Park.Names.push_back(Idle->Name);
        }
      const unsigned Work = Home.WorkBefore[I + 1] - Home.WorkBefore[I];
      if (Bytes >= FewestBytes)
        Found.emplace_back(double(Bytes) * Work * (1 + Gap.LoopDepth), Park);
    }
  sortByFalling(Found, [](auto &Each) { return Each.first; });
  std::vector<Pragma> Parks;
  for (const auto &[Promise, Park] : ArrayRef(Found).take_front(MostRegions))
    Parks.push_back(Park);
  return Parks;
}

StorageMoves findStorageMoves(const Subject &Kernel, const Binary &Original,
                              ArrayRef<Block> Blocks) {
  const unsigned Room = sharedRoom(Kernel, Original);
  const std::vector<const OutlineVariable *> Movable = movableVariables(Kernel);
  std::vector<const OutlineVariable *> Arrays = Movable;
  erase_if(Arrays, [](auto *Each) { return !Each->IsArray; });
  // Where spills account for the stack, no doubtful array is in it.
  const bool HasDoubt = Original.StackBytes > Original.SpillStoreBytes;
  StorageMoves Moves;
  Moves.Parks = parks(Blocks, Room);
  Moves.Evictions = findEvictions(Movable, Blocks, Room);
  for (bool WithDoubtful : {false, true})
    for (unsigned Shared : {0U, Room})
      if (std::vector<Pragma> Plan =
              rescue(Arrays, Shared, WithDoubtful && HasDoubt);
          Original.StackBytes && !Plan.empty() &&
          !is_contained(Moves.Rescues, Plan))
        Moves.Rescues.push_back(std::move(Plan));

  for (const OutlineVariable *Each : Arrays) {
    if (fitsShared(*Each, Room))
      Moves.Placements.push_back(Pragma::place(*Each, Placement::Shared));
    if (Original.StackBytes &&
        (Each->RuntimeIndex || (HasDoubt && mayBeLocal(*Each))) &&
        fitsRegisters(*Each))
      Moves.Placements.push_back(Pragma::place(*Each, Placement::Registers));
  }
  for (const OutlineVariable *Each : Arrays)
    if (!Each->RuntimeIndex && Each->mayBePlaced(Placement::Local))
      Moves.Placements.push_back(Pragma::place(*Each, Placement::Local));
  return Moves;
}

} // namespace regopt::search
