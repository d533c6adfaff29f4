#include "Build/CalleeOverCap.h"

#include "Binary/Symbols.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace regopt {

std::optional<CalleeOverCap> CalleeOverCap::parse(StringRef Message) {
  SmallVector<StringRef, 5> Parts;
  if (!Regex("function '([^']+)' with max regcount of ([0-9]+) calls "
             "function '([^']+)' with regcount of ([0-9]+)")
           .match(Message, &Parts))
    return std::nullopt;
  CalleeOverCap Result{Parts[1].str(), Parts[3].str()};
  to_integer(Parts[2], Result.Cap, 10);
  to_integer(Parts[4], Result.Needed, 10);
  return Result;
}

void CalleeOverCap::explain(const KernelSummary *Source,
                            const KernelName *Called,
                            const RegionSummary *Region,
                            const PtxModule *Module, Diagnostics &Diags) const {
  auto DefinitionOf = [&](const std::string &Symbol) {
    const PtxFunction *F = Module ? Module->find(Symbol) : nullptr;
    return F ? SourcePos{F->Definition.File, 0, F->Definition.Line, 1}
             : SourcePos();
  };
  const std::string Name = Region ? "region '" + Region->Name + "'"
                                  : "'" + demangledName(Callee) + "'";
  Diagnostic &D = Diags.error(
      !Source                                       ? DefinitionOf(Kernel)
      : Source->Cap && Source->Cap->Where.isValid() ? Source->Cap->Where
                                                    : Called->Where,
      formatv("'{}' is capped at {} registers but calls {}, which is compiled "
              "by itself and takes {}",
              Called && Called->hasBody() ? Called->Label : labelOf(Kernel),
              Cap, Name, Needed));
  if (Region) {
    D.note(Region->Begin,
           formatv("add 'maxregs({})' to cap the region too", Cap));
    return;
  }
  D.note(DefinitionOf(Callee),
         formatv("to cap {} too, put its body between '#pragma regopt begin "
                 "boundary(call) maxregs({})' and '#pragma regopt end'",
                 Name, Cap));
  D.advise(formatv("or let it be inlined, or compile its file with "
                   "-maxrregcount={}",
                   Cap));
}

} // namespace regopt
