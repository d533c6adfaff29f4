#include "Build/ExportCosts.h"

#include "Binary/Symbols.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace regopt {

CallCosts::CallCosts(const Cubin &Code) {
  for (const std::string &Symbol : make_first_range(Code.Functions)) {
    unsigned &Most = BySignature[demangledSignature(Symbol)];
    SetVector<StringRef> Reached;
    Reached.insert(Symbol);
    for (size_t At = 0; At < Reached.size(); ++At)
      if (const auto Found = Code.Functions.find(Reached[At]);
          Found != Code.Functions.end()) {
        Most = std::max(Most, Found->second.Registers);
        Reached.insert_range(Found->second.Calls);
      }
  }
}

std::optional<unsigned> CallCosts::registersOf(StringRef Signature) const {
  const auto Found = BySignature.find(Signature);
  return Found == BySignature.end() ? std::nullopt
                                    : std::optional(Found->second);
}

ExportSymbols::ExportSymbols(ArrayRef<ExportedFunction> Exports,
                             const Cubin &Code) {
  for (const auto &[Mangled, Function] : Code.Functions)
    if (Function.IsKernel)
      Kernels[templateName(demangledName(Mangled))].push_back(
          demangledSignature(Mangled));
    else
      Unclaimed[demangledSignature(Mangled)] = {
          templateName(demangledName(Mangled)),
          Code.Symbols.Weak.contains(Mangled)};
  for (const ExportedFunction &Each : Exports)
    Claimed.insert(Unclaimed.extract(demangledSignature(Each.Mangled)));
}

std::vector<std::string>
ExportSymbols::signaturesOf(const ExportedFunction &Function) const {
  const std::string Own = demangledSignature(Function.Mangled),
                    Name = templateName(Function.Name);
  if (Claimed.contains(Own))
    return {Own};
  // Most inline functions have no code of their own.
  const bool IsInline = Function.Way == ExportedFunction::Inline;
  std::vector<std::string> Namesakes, All;
  for (const auto &[Signature, Each] : Unclaimed)
    if (Each.IsWeak || !IsInline)
      (Each.Name == Name ? Namesakes : All).push_back(Signature);
  return Namesakes.empty() && !IsInline ? All : Namesakes;
}

std::vector<std::string>
ExportSymbols::kernelsOf(const ExportedFunction &Function) const {
  std::set<std::string> Names;
  for (const std::string &Name : Function.Kernels)
    Names.insert(templateName(Name));
  std::vector<std::string> Signatures;
  for (const std::string &Name : Names)
    append_range(Signatures, Kernels.lookup(Name));
  return Signatures;
}

} // namespace regopt
