#include "Search/Storage.h"

#include "Search/Ordering.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::search {

constexpr unsigned RegisterFileBytes = MaxRegistersPerThread * 4;

/// The static shared memory that is left for each thread.
static unsigned sharedRoom(const Subject &Kernel, const Binary &Original) {
  if (!Kernel.isLaunchKnown())
    return 0;
  const unsigned Used = Original.SharedBytes + *Kernel.DynamicSharedBytes;
  return (MaxStaticSharedBytes - std::min(Used, MaxStaticSharedBytes)) /
         *Kernel.largestBlock();
}

static std::vector<const OutlineVariable *>
movableArrays(const Subject &Kernel) {
  std::vector<const OutlineVariable *> Arrays;
  for (const FunctionOutline &Function : Kernel.Functions)
    for (const OutlineVariable &Each : Function.Variables)
      if (Each.IsArray && Each.Declaration.isValid() && !Each.IsPlaced &&
          !Each.IsConstant && none_of(Arrays, [&](const OutlineVariable *Old) {
            return Old->Where == Each.Where;
          }))
        Arrays.push_back(&Each);
  sortByFalling(Arrays, [](auto *Each) {
    return std::pair(Each->RuntimeIndex.has_value(), Each->Bytes);
  });
  return Arrays;
}

static Pragma place(const OutlineVariable &Array, Placement Home) {
  return {.Kind = Pragma::Place,
          .Where = Array.Declaration,
          .End = Array.Where,
          .Home = Home,
          .Names = {Array.Name},
          .Declarators = Array.Declarators};
}

/// A run-time index keeps an array in local memory; a loop or a pointer may.
static bool mayBeLocal(const OutlineVariable &Array) {
  return Array.RuntimeIndex || Array.LoopIndex || Array.AddressTaken;
}

/// Arrays with a run-time index go to shared memory while Room lasts, and then
/// to registers, as do the doubtful ones if asked.
static std::vector<Pragma> rescue(ArrayRef<const OutlineVariable *> Arrays,
                                  unsigned Room, bool WithDoubtful) {
  std::vector<Pragma> Moves;
  for (const OutlineVariable *Each : Arrays) {
    if (Each->RuntimeIndex && Each->Bytes <= Room) {
      Room -= Each->Bytes;
      Moves.push_back(place(*Each, Placement::Shared));
    } else if ((Each->RuntimeIndex || (WithDoubtful && mayBeLocal(*Each))) &&
               Each->Bytes <= RegisterFileBytes) {
      Moves.push_back(place(*Each, Placement::Registers));
    }
  }
  return Moves;
}

namespace {

/// Arrays that are used alike, as the x, y and z of the same points are. Moving
/// one of them alone seldom makes enough room to show a gain.
struct Family {
  std::vector<const OutlineVariable *> Members;
  /// The work during which they hold registers, for each line that uses them.
  double Idleness = 0;

  unsigned bytes() const { return Members.size() * Members[0]->Bytes; }
  bool admits(const OutlineVariable &Other) const {
    const OutlineVariable &First = *Members[0];
    return Other.Bytes == First.Bytes && Other.Where.File == First.Where.File &&
           Other.UseLines.size() == First.UseLines.size() &&
           find_first_of(Other.UseLines.begin(), Other.UseLines.end(),
                         First.UseLines.begin(),
                         First.UseLines.end()) != Other.UseLines.end();
  }
};

} // namespace

static double idlenessOf(const OutlineVariable &Array, ArrayRef<Block> Blocks) {
  unsigned Longest = 0;
  for (const Block &Home : Blocks) {
    unsigned Work = 0;
    for (size_t I = 0; I + 1 < Home.Gaps.size(); ++I)
      if (const SourcePos &At = Home.Gaps[I]->Where;
          At.File == Array.Where.File && At.Line >= Array.UseLines.front() &&
          At.Line <= Array.UseLines.back())
        Work += Home.WorkBefore[I + 1] - Home.WorkBefore[I];
    Longest = std::max(Longest, Work);
  }
  return double(Longest) / Array.UseLines.size();
}

/// The few families that idle most: each alone, then the first two together,
/// the first three, and so on while Room lasts.
static std::vector<std::vector<Pragma>>
evictions(ArrayRef<const OutlineVariable *> Arrays, ArrayRef<Block> Blocks,
          unsigned Room) {
  constexpr unsigned FewestBytes = 48, MostFamilies = 4;
  std::vector<Family> Families;
  for (const OutlineVariable *Each : Arrays) {
    if (Each->RuntimeIndex || Each->UseLines.empty())
      continue;
    auto Own = find_if(Families, [&](const Family &Known) {
      return Known.admits(*Each) && Known.bytes() + Each->Bytes <= Room;
    });
    if (Own != Families.end())
      Own->Members.push_back(Each);
    else if (Each->Bytes <= Room)
      Families.push_back({{Each}, idlenessOf(*Each, Blocks)});
  }
  erase_if(Families, [](auto &Each) { return Each.bytes() < FewestBytes; });
  sortByFalling(Families, [](auto &Each) { return Each.Idleness; });

  std::vector<std::vector<Pragma>> Sets;
  std::vector<Pragma> Together;
  for (const Family &Each : ArrayRef(Families).take_front(MostFamilies)) {
    std::vector<Pragma> Alone;
    for (const OutlineVariable *Member : Each.Members)
      Alone.push_back(place(*Member, Placement::Shared));
    Sets.push_back(Alone);
    if (Each.bytes() > Room)
      continue;
    Room -= Each.bytes();
    append_range(Together, Alone);
    if (Together != Alone)
      Sets.push_back(Together);
  }
  return Sets;
}

/// What is live before and after the statement at Gaps[Index] and not named in
/// it, the largest first.
static std::vector<const OutlineVariable *> idleAcross(const Block &Home,
                                                       size_t Index) {
  const OutlineGap &Before = *Home.Gaps[Index], &After = *Home.Gaps[Index + 1];
  std::vector<const OutlineVariable *> Idle;
  for (unsigned Live : Before.Live) {
    const OutlineVariable &Each = Home.Function->Variables[Live];
    bool IsUsed = any_of(Each.UseLines, [&](unsigned Line) {
      return Line == Before.Where.Line ||
             (Line > Before.Where.Line && Line < After.Where.Line);
    });
    if (is_contained(After.Live, Live) && !IsUsed && !Each.IsConstant &&
        !Each.IsPlaced && !Each.RuntimeIndex &&
        !(Each.IsParameter && Home.Function->IsKernel))
      Idle.push_back(&Each);
  }
  sortByFalling(Idle, [](auto *Each) { return Each->Bytes; });
  return Idle;
}

static std::vector<Pragma> parks(ArrayRef<Block> Blocks, unsigned Room) {
  constexpr unsigned FewestBytes = 16, MostNames = 16, MostRegions = 3;
  std::vector<std::pair<double, Pragma>> Found;
  for (const Block &Home : Blocks)
    for (size_t I = 0; I + 1 < Home.Gaps.size(); ++I) {
      const OutlineGap &Gap = *Home.Gaps[I];
      if (!Gap.BeforeLoop)
        continue;
      Pragma Park{Pragma::Region, Gap.Where, Home.Gaps[I + 1]->Where};
      unsigned Bytes = 0;
      for (const OutlineVariable *Idle : idleAcross(Home, I))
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
  const std::vector<const OutlineVariable *> Arrays = movableArrays(Kernel);
  // Where spills account for the stack, no doubtful array is in it.
  const bool HasDoubt = Original.StackBytes > Original.SpillStoreBytes;
  StorageMoves Moves;
  Moves.Parks = parks(Blocks, Room);
  Moves.Evictions = evictions(Arrays, Blocks, Room);
  for (bool WithDoubtful : {false, true})
    for (unsigned Shared : {0U, Room})
      if (std::vector<Pragma> Plan =
              rescue(Arrays, Shared, WithDoubtful && HasDoubt);
          Original.StackBytes && !Plan.empty() &&
          !is_contained(Moves.Rescues, Plan))
        Moves.Rescues.push_back(std::move(Plan));

  for (const OutlineVariable *Each : Arrays) {
    if (Each->Bytes <= Room)
      Moves.Placements.push_back(place(*Each, Placement::Shared));
    if (Original.StackBytes &&
        (Each->RuntimeIndex || (HasDoubt && mayBeLocal(*Each))) &&
        Each->Bytes <= RegisterFileBytes)
      Moves.Placements.push_back(place(*Each, Placement::Registers));
  }
  for (const OutlineVariable *Each : Arrays)
    if (!Each->RuntimeIndex)
      Moves.Placements.push_back(place(*Each, Placement::Local));
  return Moves;
}

} // namespace regopt::search
