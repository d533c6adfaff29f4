#include "Binary/Image.h"

#include "Binary/MachineCode.h"
#include "Target/Gpu.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace regopt {
namespace {

class KernelReader {
public:
  KernelReader(const Cubin &Binary, ArrayRef<const PtxasLog *> Printed)
      : Binary(Binary), Target(parseArch(Binary.TargetName).value_or(0)) {
    for (const PtxasLog *Log : Printed) {
      for (const KernelResources &K : Log->Kernels)
        PrintedKernels.try_emplace(K.Mangled, &K);
      for (const FunctionResources &F : Log->Functions)
        Known.try_emplace(F.Mangled, F);
    }
  }

  KernelResources read(const std::string &Symbol, const CubinFunction &Code) {
    KernelResources K{Symbol, Target, Binary.TargetName};
    const KernelResources *Printed = PrintedKernels.lookup(Symbol);
    if (Printed)
      K = *Printed;
    else
      K.Own = counted(Symbol, Code);
    // Only a link changes what ptxas said, and only for the worse.
    K.Registers = std::max(K.Registers, Code.Registers);
    if (!Printed || !Binary.IsRelocatable) {
      K.Barriers = std::max(Code.Barriers, Printed ? K.Barriers : 0);
      K.SharedBytes = std::max(K.SharedBytes, Code.SharedBytes);
    }
    std::vector<FunctionResources> Callees =
        Printed ? std::vector<FunctionResources>() : subroutinesOf(Code);
    for (const auto *Callee : reachedFrom(Code))
      Callees.push_back(separate(Callee->first, Callee->second));
    K.addCallees(Callees);
    K.StackBytes = std::max({K.StackBytes, Code.StackBytes, deepest(Code)});
    return K;
  }

private:
  using Entry = decltype(Cubin::Functions)::value_type;

  SetVector<const Entry *> reachedFrom(const CubinFunction &Kernel) const {
    SetVector<const Entry *> Reached;
    auto Follow = [&](const CubinFunction &Caller) {
      for (const std::string &Symbol : Caller.Calls)
        if (auto Found = Binary.Functions.find(Symbol);
            Found != Binary.Functions.end() && !Found->second.IsKernel)
          Reached.insert(&*Found);
    };
    Follow(Kernel);
    for (size_t I = 0; I < Reached.size(); ++I)
      Follow(Reached[I]->second);
    return Reached;
  }

  /// The frames of the deepest chain of calls. A recursion counts once.
  unsigned deepest(const CubinFunction &Caller) {
    auto [Depth, IsNew] = Depths.try_emplace(&Caller, 0);
    if (!IsNew)
      return Depth->second;
    unsigned Below = 0;
    for (const std::string &Symbol : Caller.Calls)
      if (auto Found = Binary.Functions.find(Symbol);
          Found != Binary.Functions.end() && !Found->second.IsKernel)
        Below = std::max(Below, deepest(Found->second));
    return Depth->second = Caller.FrameBytes + Below;
  }

  FunctionResources counted(const std::string &Symbol,
                            const CubinFunction &Code) const {
    const size_t End = Code.IsKernel && !Code.Subroutines.empty()
                           ? Code.Subroutines.front().Offset
                           : Code.Code.size();
    const SpillBytes Spills =
        countSpills(Code.Code, 0, End, Code.Spills, !Code.IsKernel);
    return {Symbol, Target, static_cast<int>(Code.FrameBytes), Spills.Stores,
            Spills.Loads};
  }

  /// A recursive subroutine makes its own frame, which no attribute records.
  int frameOf(StringRef Code) const {
    constexpr unsigned StackPointer = 1;
    for (const search::Instruction &I : search::decode(Code, Target))
      if (I.Kind == search::Instruction::Add && I.Result == StackPointer &&
          I.Constant.value_or(0) < 0)
        return -*I.Constant;
    return 0;
  }

  std::vector<FunctionResources>
  subroutinesOf(const CubinFunction &Code) const {
    std::vector<FunctionResources> All;
    size_t End = Code.Code.size();
    for (const Subroutine &Each : reverse(Code.Subroutines)) {
      const SpillBytes Spills = countSpills(Code.Code, Each.Offset, End,
                                            Code.Spills, /*IsCallee=*/true);
      All.push_back({Each.Symbol, Target,
                     frameOf(StringRef(Code.Code).slice(Each.Offset, End)),
                     Spills.Stores, Spills.Loads});
      End = Each.Offset;
    }
    return All;
  }

  FunctionResources separate(const std::string &Symbol,
                             const CubinFunction &Code) {
    auto [Found, IsNew] = Known.try_emplace(Symbol);
    if (IsNew)
      Found->second = counted(Symbol, Code);
    Found->second.Registers = Code.Registers;
    return Found->second;
  }

  const Cubin &Binary;
  const Arch Target;
  StringMap<const KernelResources *> PrintedKernels;
  StringMap<FunctionResources> Known;
  std::map<const CubinFunction *, unsigned> Depths;
};

} // namespace

Expected<std::shared_ptr<const Image>>
readImage(std::string Bytes, ArrayRef<const PtxasLog *> Printed) {
  auto Result = std::make_shared<Image>(std::move(Bytes));
  if (Error E = readCubin(Result->Bytes).moveInto(Result->Binary))
    return E;
  KernelReader Reader(Result->Binary, Printed);
  for (const auto &[Symbol, Code] : Result->Binary.Functions)
    if (Code.IsKernel)
      Result->Kernels[Symbol] = Reader.read(Symbol, Code);
  return Result;
}

} // namespace regopt
