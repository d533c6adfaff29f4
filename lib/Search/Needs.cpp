#include "Search/Needs.h"

#include "Binary/Ptx.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt::search {

/// The lines of the kernel and of the functions that it reaches.
static std::vector<StringRef> linesReached(StringRef Ptx, StringRef Kernel) {
  std::set<std::string> Reached = PtxModule(Ptx).reachedFrom(Kernel);
  Reached.insert(Kernel.str());
  std::vector<StringRef> Lines;
  bool IsReached = false;
  for (StringRef Line : split(Ptx, '\n')) {
    if (Line.contains(".entry ") || Line.contains(".func "))
      IsReached =
          Reached.contains(Line.rtrim().rtrim("()").rsplit(' ').second.str());
    if (IsReached)
      Lines.push_back(Line);
  }
  return Lines;
}

bool usesDynamicShared(StringRef Ptx, StringRef Kernel) {
  std::set<StringRef> Arrays;
  for (StringRef Line : split(Ptx, '\n'))
    if (Line.starts_with(".extern .shared ") && Line.consume_back("[];"))
      Arrays.insert(Line.rsplit(' ').second);
  return any_of(linesReached(Ptx, Kernel), [&](StringRef Line) {
    SmallVector<StringRef> Operands;
    SplitString(Line, Operands, " \t,;[]+");
    return any_of(Operands, [&](auto Each) { return Arrays.contains(Each); });
  });
}

std::string whyUnreplayable(StringRef Ptx, StringRef Kernel) {
  for (StringRef Callee : PtxModule(Ptx).reachedFrom(Kernel)) {
    if (Callee == "malloc" || Callee == "free")
      return "it uses the device's heap, which cannot be put back";
    if (Callee.starts_with("__cudaCDP") ||
        Callee.starts_with("cudaLaunchDevice"))
      return "it launches kernels itself";
  }
  for (StringRef Line : linesReached(Ptx, Kernel)) {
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
