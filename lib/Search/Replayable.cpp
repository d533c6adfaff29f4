#include "Search/Replayable.h"

#include "Resources/Ptx.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt::search {

std::string whyUnreplayable(StringRef Ptx, StringRef Kernel) {
  std::set<std::string> Reached = PtxModule(Ptx).reachedFrom(Kernel);
  for (StringRef Callee : Reached) {
    if (Callee == "malloc" || Callee == "free")
      return "it uses the device's heap, which cannot be put back";
    if (Callee.starts_with("__cudaCDP") ||
        Callee.starts_with("cudaLaunchDevice"))
      return "it launches kernels itself";
  }
  Reached.insert(Kernel.str());

  bool IsReached = false;
  for (StringRef Line : split(Ptx, '\n')) {
    if (Line.contains(".entry ") || Line.contains(".func "))
      IsReached =
          Reached.contains(Line.rtrim().rtrim("()").rsplit(' ').second.str());
    if (!IsReached)
      continue;
    if (Line.contains(".callprototype") || Line.contains(".calltargets"))
      return "it calls through a function pointer or a virtual function, whose "
             "address holds only in the program's own code";
    Line = Line.ltrim(" \t{");
    if (Line.starts_with("sust.") || Line.starts_with("sured."))
      return "it writes to a surface, which cannot be put back or compared";
  }
  return "";
}

} // namespace regopt::search
