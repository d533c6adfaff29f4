#include "Tune/Recognizer.h"

#include "Binary/Symbols.h"

using namespace llvm;
using namespace regopt::replay;

namespace regopt::tune {

bool Recognizer::mayBeWanted(StringRef Launched) {
  if (!Symbol.empty())
    return Launched == Symbol ||
           demangledSignature(Launched) == demangledSignature(Symbol);
  const std::string Name = templateName(demangledName(Launched));
  return any_of(File.Named, [&](size_t Each) {
    return templateName(demangledName(File.Parsed.Kernels[Each].Mangled)) ==
           Name;
  });
}

Error Recognizer::aimAt(Arch NewCard) {
  Card = NewCard;
  Rewritten.reset();
  Plain.reset();
  Named.clear();
  if (Error E = File.retarget(Card, Rewriting, Warnings).moveInto(ForGpu))
    return E;
  Index = ForGpu->Named.front();
  return Error::success();
}

Error Recognizer::compile() {
  const RewriteResult &Parsed = ForGpu->Parsed;
  if (Error E =
          SourceBuild::compile(ForGpu->Build, ForGpu->Target, Parsed.Files)
              .moveInto(Rewritten))
    return E;

  std::vector<KernelResources> Compiled;
  for (const std::string &Each : Rewritten->kernels())
    Compiled.push_back({Each, Parsed.Kernels.front().Target});
  for (auto [Each, Source] :
       zip(Compiled, matchKernels(Compiled, Parsed.Kernels)))
    if (Source && is_contained(ForGpu->Named, Source - Parsed.Kernels.data()))
      Named[demangledSignature(Each.Mangled)] = {
          Each.Mangled, Source - Parsed.Kernels.data()};
  return Error::success();
}

/// None when the launch runs other code than the source gives.
Expected<std::optional<Recognizer::Evidence>>
Recognizer::compareCode(const std::string &Own, const Sighting &Launch) {
  const Job &Build = ForGpu->Build;
  const bool FlagsMakeCode =
      any_of(File.Build.Targets, [&](const CodeTarget &Each) {
        return Each.IsAssembled && Each.Real == ForGpu->Target.Real;
      });
  if (Rewritten->isOneOf(Own, Launch.Code))
    return Build.Source.Codegen.Relocatable ? Evidence::SameUnlinkedCode
                                            : Evidence::SameCode;
  // What -dlto makes depends on all of the program, its host code too.
  if (!FlagsMakeCode || ForGpu->Target.IsLto || Launch.Code.empty())
    return Evidence::SymbolAlone;
  if (!Plain && !ForGpu->Parsed.Files.empty())
    if (Error E =
            SourceBuild::compile(Build, ForGpu->Target, {}).moveInto(Plain))
      return E;
  if (Plain && Plain->isOneOf(Own, Launch.Code))
    return Evidence::PlainCode;
  return std::nullopt;
}

Expected<bool> Recognizer::isWanted(const Sighting &Launch) {
  if (Card && Launch.Card != Card && !Symbol.empty())
    return false;
  if (Launch.Card != Card)
    if (Error E = aimAt(Launch.Card))
      return E;
  if (!Rewritten)
    if (Error E = compile())
      return E;
  const auto Found = Named.find(demangledSignature(Launch.Symbol));
  if (Found == Named.end())
    return false;
  std::optional<Evidence> Result;
  if (Error E = compareCode(Found->second.first, Launch).moveInto(Result))
    return E;
  if (Result) {
    std::tie(OwnSymbol, Index) = Found->second;
    Proof = *Result;
    return true;
  }

  // It may be another file's, and the program may run for long.
  if (const std::string &Name = ForGpu->Names[Found->second.second].Label;
      Strangers.insert(Name).second)
    Shown.say("Passing over a '" + Name +
              "' with other machine code than this source gives.");
  return false;
}

void Recognizer::warnOfEvidence() const {
  if (Proof == Evidence::PlainCode)
    Warnings
        .warning({}, "the program was built without this source's directives")
        .advise("build it with regopt, or the patch has no effect");
  if (Proof == Evidence::SymbolAlone)
    Warnings.warning(
        {}, "the program's machine code cannot be compared with this source's, "
            "so the two must give the same bits");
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

} // namespace regopt::tune
