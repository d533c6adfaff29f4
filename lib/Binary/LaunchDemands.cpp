#include "Binary/LaunchDemands.h"

#include "Binary/Ptx.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {

static void readLine(StringRef Line, const std::set<StringRef> &DynamicArrays,
                     LaunchDemands &Own) {
  SmallVector<StringRef> Words;
  SplitString(Line.split("//").first, Words, " \t,;[]{}()+");
  for (StringRef Word : Words) {
    Own.ReadsDynamicShared |= DynamicArrays.contains(Word);
    Own.SyncsGrid |= Word.starts_with("%envreg");
    if (Word.ends_with(".callprototype") || Word.ends_with(".calltargets"))
      Own.Unreplayable = "it calls through a function pointer or a virtual "
                         "function, whose address holds only in the program's "
                         "own code";
    if (Word.starts_with("sust.") || Word.starts_with("sured."))
      Own.Unreplayable =
          "it writes to a surface, which cannot be put back or compared";
  }
}

static void addCallee(StringRef Symbol, const LaunchDemands &Callee,
                      LaunchDemands &Kernel) {
  Kernel.ReadsDynamicShared |= Callee.ReadsDynamicShared;
  Kernel.SyncsGrid |= Callee.SyncsGrid || Symbol.starts_with("cudaCG");
  if (Symbol == "malloc" || Symbol == "free")
    Kernel.Unreplayable = "it uses the device's heap, which cannot be put back";
  else if (Symbol.starts_with("__cudaCDP") ||
           Symbol.starts_with("cudaLaunchDevice"))
    Kernel.Unreplayable = "it launches kernels itself";
  else if (Kernel.Unreplayable.empty())
    Kernel.Unreplayable = Callee.Unreplayable;
}

std::map<std::string, LaunchDemands> readLaunchDemands(StringRef Ptx) {
  std::set<StringRef> DynamicArrays;
  std::map<std::string, LaunchDemands> Kernels, Functions;
  LaunchDemands *Current = nullptr;
  for (StringRef Line : split(Ptx, '\n')) {
    const bool IsKernel = Line.contains(".entry ");
    if (Line.starts_with(".extern .shared ") && Line.consume_back("[];"))
      DynamicArrays.insert(Line.rsplit(' ').second);
    else if (IsKernel || Line.contains(".func "))
      Current =
          &(IsKernel
                ? Kernels
                : Functions)[Line.rtrim().rtrim("()").rsplit(' ').second.str()];
    else if (Current)
      readLine(Line, DynamicArrays, *Current);
  }
  const PtxModule Module(Ptx);
  for (auto &[Symbol, Kernel] : Kernels) {
    Kernel.MovesRegisters = Module.movesRegisters(Symbol);
    Kernel.HasOpenStack = Module.hasOpenStack(Symbol);
    Kernel.Callees = Module.reachedFrom(Symbol);
    for (const std::string &Callee : Kernel.Callees)
      addCallee(Callee, Functions[Callee], Kernel);
  }
  return Kernels;
}

} // namespace regopt
