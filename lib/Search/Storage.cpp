#include "Search/Storage.h"

#include "Search/Ordering.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::search {

constexpr unsigned RegisterFileBytes = MaxRegistersPerThread * 4;

/// The static shared memory that is left for each thread.
static unsigned sharedRoom(const Subject &Kernel, const Binary &Original) {
  const unsigned Used = Original.SharedBytes + Kernel.DynamicSharedBytes;
  if (!Kernel.largestBlock() || Used >= MaxStaticSharedBytes)
    return 0;
  return (MaxStaticSharedBytes - Used) / *Kernel.largestBlock();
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

namespace {

/// A directive places every array of its declaration.
struct Declaration {
  SourcePos Where;
  std::vector<std::string> Names;
  unsigned Bytes = 0;
  /// A run-time index keeps it in local memory; a loop or a pointer may.
  bool IsLocal = false, MayBeLocal = false;

  Pragma in(Placement Home) const {
    return {Pragma::Place, Where, {}, Boundary::Barrier, Home, Names};
  }
};

} // namespace

static std::vector<Declaration> declarationsOf(const Subject &Kernel) {
  std::vector<Declaration> All;
  for (const OutlineVariable *Array : movableArrays(Kernel)) {
    auto Home = find_if(All, [&](const Declaration &Each) {
      return Each.Where == Array->Declaration;
    });
    if (Home == All.end())
      Home = All.insert(Home, {Array->Declaration});
    Home->Names.push_back(Array->Name);
    Home->Bytes += Array->Bytes;
    Home->IsLocal |= Array->RuntimeIndex.has_value();
    Home->MayBeLocal |=
        Array->RuntimeIndex || Array->LoopIndex || Array->AddressTaken;
  }
  return All;
}

static std::vector<std::vector<Pragma>> rescues(ArrayRef<Declaration> Arrays,
                                                unsigned Room) {
  // Those with a run-time index go to shared memory while Left lasts, and all
  // others that Wanted picks go to registers.
  auto Plan = [&](bool Declaration::*Wanted, unsigned Left) {
    std::vector<Pragma> Moves;
    for (const Declaration &Each : Arrays) {
      if (Each.IsLocal && Each.Bytes <= Left) {
        Left -= Each.Bytes;
        Moves.push_back(Each.in(Placement::Shared));
      } else if (Each.*Wanted && Each.Bytes <= RegisterFileBytes) {
        Moves.push_back(Each.in(Placement::Registers));
      }
    }
    return Moves;
  };
  std::vector<std::vector<Pragma>> Plans;
  for (auto Wanted : {&Declaration::IsLocal, &Declaration::MayBeLocal})
    for (unsigned Left : {0U, Room})
      if (auto Moves = Plan(Wanted, Left);
          !Moves.empty() && !is_contained(Plans, Moves))
        Plans.push_back(std::move(Moves));
  return Plans;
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
  const std::vector<Declaration> Arrays = declarationsOf(Kernel);
  StorageMoves Moves;
  Moves.Parks = parks(Blocks, Room);
  if (Original.StackBytes)
    Moves.Rescues = rescues(Arrays, Room);
  for (const Declaration &Each : Arrays) {
    if (Each.Bytes <= Room)
      Moves.Placements.push_back(Each.in(Placement::Shared));
    if (Original.StackBytes && Each.MayBeLocal &&
        Each.Bytes <= RegisterFileBytes)
      Moves.Placements.push_back(Each.in(Placement::Registers));
  }
  for (const Declaration &Each : Arrays)
    if (!Each.IsLocal)
      Moves.Placements.push_back(Each.in(Placement::Local));
  return Moves;
}

} // namespace regopt::search
