// `specialize`, with the arguments that are the same in every launch of every
// input. They may pay only together.
#include "Search/Move.h"
#include "Search/Ordering.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt::search {
namespace {

std::optional<std::string> valueOf(const OutlineArgument &Each,
                                   const Subject &Kernel) {
  const auto Object = Each.Parameter ? std::pair(*Each.Parameter, 0U)
                                     : Kernel.Functions.front().BodyObject;
  const std::optional<uint64_t> Bits =
      Object ? Kernel.Arguments.integerAt(
                   Object->first, Object->second + Each.Offset, Each.Bytes)
             : std::nullopt;
  if (!Bits || (Each.IsBool && *Bits > 1))
    return std::nullopt;
  if (Each.IsBool)
    return *Bits ? "true" : "false";
  // A larger one is a seed or a mask, and may need a suffix.
  const int64_t Value = Each.IsSigned
                            ? SignExtend64(*Bits, Each.Bytes * CHAR_BIT)
                            : int64_t(*Bits);
  return isInt<31>(Value) && (Each.IsSigned || Value >= 0)
             ? std::optional(itostr(Value))
             : std::nullopt;
}

class SpecializeMove : public Move {
public:
  explicit SpecializeMove(const MoveContext &In) : Move(In) {
    constexpr size_t MostConstants = 12;
    const FunctionOutline &Holder = In.Kernel.Functions.front();
    std::vector<OutlineArgument> Arguments = Holder.Arguments;
    sortByFalling(Arguments, std::mem_fn(&OutlineArgument::Role));
    std::vector<Pragma> All;
    std::map<OutlineArgument::RoleType, std::vector<Pragma>, std::greater<>>
        ByRole;
    for (const OutlineArgument &Each : Arguments)
      if (const auto Value = valueOf(Each, In.Kernel);
          Value && All.size() < MostConstants) {
        All.push_back({.Kind = Pragma::Constant,
                       .Where = Holder.KernelDirectiveAt,
                       .Names = {Each.Name},
                       .Values = *Value});
        ByRole[Each.Role].push_back(All.back());
      }
    if (!All.empty())
      Sets.push_back(All);
    append_range(Sets, make_second_range(ByRole));
    for (const Pragma &Each : All)
      Sets.push_back({Each});
  }

  Seeds seeds() const override {
    Candidates All;
    for (const std::vector<Pragma> &Set : ArrayRef(Sets).take_front(4))
      All.push_back(In.Budgets.start().with(Set));
    // With known bounds nvcc unrolls more, which may take more registers.
    if (!All.empty() && !In.Budgets.steps().empty())
      All.insert(All.begin() + 1,
                 All.front().with(In.Budgets.steps().front().Limit));
    return {{All}};
  }

  Candidates neighbours(const Trial &Parent,
                        ArrayRef<const Trial *>) const override {
    Candidates All;
    for (const std::vector<Pragma> &Set : Sets)
      if (const Candidate More = Parent.Plan.with(Set); More != Parent.Plan)
        All.push_back(More);
      else
        All.push_back(Parent.Plan.without(Set));
    return All;
  }

  bool isEstimated() const override { return false; }

private:
  std::vector<std::vector<Pragma>> Sets;
};

} // namespace

std::unique_ptr<Move> makeSpecializeMove(const MoveContext &In) {
  return std::make_unique<SpecializeMove>(In);
}

Candidate withOtherValues(const Candidate &Plan) {
  // The largest is the least likely to change the code around it.
  auto NumberOf = [](const Pragma &Each) {
    int64_t Number = 0;
    to_integer(Each.Values, Number);
    return Number;
  };
  Pragma Changed =
      std::ranges::max(Plan.ofKind(Pragma::Constant), {}, NumberOf);
  const int64_t Number = NumberOf(Changed);
  Changed.Values = Changed.Values == "true" ? "false"
                   : Changed.Values == "false"
                       ? "true"
                       : itostr(Number == 1 ? 2 : Number ^ 1);
  return Plan.with(Changed);
}

} // namespace regopt::search
