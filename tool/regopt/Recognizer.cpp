#include "Recognizer.h"

#include "Binary/Symbols.h"

using namespace llvm;
using namespace regopt::replay;

namespace regopt {

bool Recognizer::mayBeWanted(StringRef Symbol) {
  const std::string Name = templateName(demangledName(Symbol));
  return any_of(File.Named, [&](size_t Each) {
    return templateName(demangledName(File.Parsed.Kernels[Each].Mangled)) ==
           Name;
  });
}

/// The source is compiled for the GPU, which is not known before a launch.
Error Recognizer::prepare(Arch NewCard) {
  Card = NewCard;
  Plain.reset();
  Named.clear();
  ForGpu = Command.retarget(File, Card);
  if (!ForGpu)
    return createStringError("cannot tune for " + archName(Card));
  const RewriteResult &Parsed = ForGpu->Parsed;
  if (Error E =
          SourceBuild::compile(ForGpu->Build, ForGpu->Target, Parsed.Files)
              .moveInto(Rewritten))
    return E;

  std::vector<KernelResources> Compiled;
  for (const std::string &Symbol : Rewritten->kernels())
    Compiled.push_back({Symbol, Parsed.Kernels.front().Target});
  for (auto [Each, Source] :
       zip(Compiled, matchKernels(Compiled, Parsed.Kernels)))
    if (Source && is_contained(ForGpu->Named, Source - Parsed.Kernels.data()))
      Named[demangledSignature(Each.Mangled)] = {
          Each.Mangled, Source - Parsed.Kernels.data()};
  return Error::success();
}

/// None when the launch runs other code than the source gives.
Expected<std::optional<Recognizer::Evidence>>
Recognizer::compareCode(const std::string &Symbol, const Sighting &Launch) {
  const Job &Build = ForGpu->Build;
  const bool FlagsMakeCode =
      any_of(File.Build.Targets, [&](const CodeTarget &Each) {
        return Each.IsAssembled && Each.Real == ForGpu->Target.Real;
      });
  if (Rewritten->isOneOf(Symbol, Launch.Code))
    return Build.Source.Codegen.Relocatable ? Evidence::SameUnlinkedCode
                                            : Evidence::SameCode;
  if (!FlagsMakeCode || Launch.Code.empty())
    return Evidence::SymbolAlone;
  if (!Plain && !ForGpu->Parsed.Files.empty())
    if (Error E =
            SourceBuild::compile(Build, ForGpu->Target, {}).moveInto(Plain))
      return E;
  if (Plain && Plain->isOneOf(Symbol, Launch.Code))
    return Evidence::PlainCode;
  return std::nullopt;
}

Expected<bool> Recognizer::isWanted(const Sighting &Launch) {
  if (Launch.Card != Card)
    if (Error E = prepare(Launch.Card))
      return E;
  const auto Found = Named.find(demangledSignature(Launch.Symbol));
  if (Found == Named.end())
    return false;
  std::optional<Evidence> Result;
  if (Error E = compareCode(Found->second.first, Launch).moveInto(Result))
    return E;
  if (Result) {
    std::tie(OwnSymbol, Index) = Found->second;
    Shown = *Result;
    return true;
  }

  // It may be another file's, and the program may run for long.
  if (const std::string &Name = ForGpu->Names[Found->second.second].Label;
      Strangers.insert(Name).second) {
    ProgressLine().show("");
    errs() << "Passing over a '" << Name
           << "' with other machine code than this source gives.\n";
  }
  return false;
}

std::string Recognizer::nearMiss() const {
  if (Strangers.empty())
    return "";
  return "this source and these flags do not give the machine code of the "
         "program's '" +
         *Strangers.begin() +
         "'\nnote: pass the flags that the program is built with, such as "
         "-arch, -D and --use_fast_math, use the same nvcc, and rebuild the "
         "program if the source has changed";
}

} // namespace regopt
