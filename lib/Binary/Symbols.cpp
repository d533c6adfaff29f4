#include "Binary/Symbols.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

#include <map>
#include <set>

using namespace llvm;

namespace regopt {

/// Under -rdc a static kernel is `__nv_static_<N>_<N bytes>_<symbol>`.
static StringRef withoutStaticPrefix(StringRef Symbol) {
  StringRef Rest = Symbol;
  unsigned Length = 0;
  if (!Rest.consume_front("__nv_static_") || Rest.consumeInteger(10, Length) ||
      Rest.size() <= size_t{Length} + 2)
    return Symbol;
  return Rest.drop_front(Length + 2);
}

/// nvcc puts static functions into a namespace `_INTERNAL_<hash>`.
static std::string withoutInternalScopes(std::string Name) {
  for (size_t At = 0; (At = Name.find("_INTERNAL_", At)) != Name.npos;) {
    size_t End = At;
    while (End < Name.size() && (isAlnum(Name[End]) || Name[End] == '_'))
      ++End;
    bool StartsWord = !At || !(isAlnum(Name[At - 1]) || Name[At - 1] == '_');
    if (StartsWord && Name.compare(End, 2, "::") == 0)
      Name.erase(At, End + 2 - At);
    else
      At = End;
  }
  return Name;
}

static std::string takeBuffer(char *Buffer) {
  std::string Text = Buffer ? Buffer : "";
  std::free(Buffer);
  return Text;
}

static std::string readable(StringRef Symbol, bool WithParameters) {
  // ptxas marks its clones with a suffix: `_Z1fv$1`.
  std::string Mangled = withoutStaticPrefix(Symbol).split('$').first.str();
  ItaniumPartialDemangler Demangler;
  if (!StringRef(Mangled).starts_with("_Z") ||
      Demangler.partialDemangle(Mangled.c_str()) || !Demangler.isFunction())
    return withoutStaticPrefix(Symbol).str();
  std::string Name = takeBuffer(Demangler.getFunctionName(nullptr, nullptr));
  if (WithParameters)
    Name += takeBuffer(Demangler.getFunctionParameters(nullptr, nullptr));
  return withoutInternalScopes(std::move(Name));
}

std::string demangledName(StringRef Symbol) { return readable(Symbol, false); }

std::string demangledSignature(StringRef Symbol) {
  return readable(Symbol, true);
}

std::string templateName(StringRef Name) {
  std::string Base = Name.split('<').first.str();
  erase_if(Base, isSpace);
  return Base;
}

std::string withoutScopes(StringRef Name) {
  std::string Result;
  while (!Name.empty()) {
    if (Name.consume_front("(anonymous namespace)::"))
      continue;
    const StringRef Word =
        Name.take_while([](char C) { return isAlnum(C) || C == '_'; });
    Name = Name.drop_front(Word.size());
    if (!Word.empty() && Name.consume_front("::"))
      continue;
    Result += Word;
    Result += Name.take_front();
    Name = Name.substr(1);
  }
  return Result;
}

static bool haveSameBudget(const KernelSummary &A, const KernelSummary &B) {
  auto Cap = [](const KernelSummary &K) {
    return K.Cap ? K.Cap->Registers : 0;
  };
  return A.Where == B.Where && A.Threads == B.Threads && Cap(A) == Cap(B) &&
         A.SpillTo == B.SpillTo && A.AddedSharedBytes == B.AddedSharedBytes;
}

std::vector<const KernelSummary *>
matchKernels(ArrayRef<KernelResources> Compiled,
             ArrayRef<KernelSummary> Kernels) {
  using KeyOf = std::string (*)(StringRef);
  constexpr KeyOf Keys[] = {
      [](StringRef Symbol) { return withoutStaticPrefix(Symbol).str(); },
      demangledSignature, demangledName,
      [](StringRef Symbol) { return templateName(demangledName(Symbol)); }};

  std::vector<const KernelSummary *> Matches(Compiled.size());
  for (KeyOf Key : Keys) {
    std::set<const KernelSummary *> Taken(Matches.begin(), Matches.end());
    if (!Taken.count(nullptr))
      break;
    std::map<std::pair<Arch, std::string>, std::vector<const KernelSummary *>>
        Free;
    for (const KernelSummary &K : Kernels)
      if (!Taken.count(&K))
        Free[{K.Target, Key(K.Mangled)}].push_back(&K);
    for (auto [Resources, Match] : zip(Compiled, Matches)) {
      if (Match)
        continue;
      auto Found = Free.find({Resources.Target, Key(Resources.Mangled)});
      if (Found != Free.end() &&
          all_of(Found->second, [&](const KernelSummary *K) {
            return haveSameBudget(*K, *Found->second.front());
          }))
        Match = Found->second.front();
    }
  }
  return Matches;
}

} // namespace regopt
