#include "Binary/Symbols.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

#include <array>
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

SymbolTree symbolTree(StringRef Symbol) {
  return parseSymbol(withoutStaticPrefix(Symbol).split('$').first);
}

std::string withoutLambdaNumbers(StringRef Name) {
  std::string Result;
  while (!Name.empty()) {
    // The demangler writes 'lambda0'(int), and SymbolTree lambda#2.
    if (Name.consume_front("'lambda") || Name.consume_front("#")) {
      Result += '#';
      Name = Name.drop_while(isDigit);
    } else {
      Result += Name.front();
      Name = Name.drop_front();
    }
  }
  return Result;
}

namespace {

/// The texts by which a symbol is matched, from the closest to the loosest.
struct Keys {
  enum { Symbol, Signature, Name, Portable, Bare, Generic, Template, Count };

  explicit Keys(StringRef Mangled) {
    const SymbolTree Tree = symbolTree(Mangled);
    Texts = {withoutStaticPrefix(Mangled).str(),
             demangledSignature(Mangled),
             demangledName(Mangled),
             Tree.WithParameters,
             Tree.Text,
             Tree.Text,
             templateName(Tree.Text)};
    for (const SymbolTree *Type : Tree.descendants())
      if (Type->Kind == SymbolTree::Lambda) {
        // Without its parameters, a lambda's number does not tell it.
        const std::string Closure = Type->closure().str();
        Texts[Bare] += Closure;
        Texts[Template] += " " + withoutLists(Type->Text) + Closure;
        HasLambda = true;
      }
  }

  /// The same for kernels that differ in the numbers of their lambdas alone.
  std::string family() const { return withoutLambdaNumbers(Texts[Portable]); }

  std::array<std::string, Count> Texts;
  bool HasLambda = false;
};

/// Whether it makes no difference to the user which of the two is taken.
bool areAlike(const KernelSummary &A, const KernelSummary &B) {
  auto Traits = [](const KernelSummary &K) {
    return std::tuple(K.Where, K.Threads, K.Cap ? K.Cap->Registers : 0,
                      K.SpillTo, K.AddedSharedBytes, K.HasDirectives,
                      K.Regions.size(), K.Placed.size(),
                      K.Body ? K.Body->Where : SourcePos());
  };
  return Traits(A) == Traits(B);
}

bool mayRunBodyOf(StringRef Symbol, const KernelSummary &K) {
  return !K.Body || K.Body->IsLambda ||
         Symbol.contains(withoutScopes(withoutLists(K.Body->Name)));
}

} // namespace

std::vector<const KernelSummary *>
matchKernels(ArrayRef<KernelResources> Compiled,
             ArrayRef<KernelSummary> Kernels) {
  std::vector<const KernelSummary *> Matches(Compiled.size());
  if (Kernels.empty())
    return Matches;
  std::vector<Keys> Made, Written;
  for (const KernelResources &Each : Compiled)
    Made.emplace_back(Each.Mangled);
  for (const KernelSummary &Each : Kernels)
    Written.emplace_back(Each.Mangled);

  for (unsigned Key = 0; Key < Keys::Count; ++Key) {
    std::set<const KernelSummary *> Taken(Matches.begin(), Matches.end());
    std::map<std::pair<Arch, StringRef>, std::vector<const KernelSummary *>>
        Free;
    for (auto [K, Own] : zip(Kernels, Written))
      if (!Taken.count(&K))
        Free[{K.Target, Own.Texts[Key]}].push_back(&K);
    for (auto [Resources, Own, Match] : zip(Compiled, Made, Matches)) {
      const auto Found = Free.find({Resources.Target, Own.Texts[Key]});
      // In a template, Clang writes a lambda's `auto` as that template's own
      // parameter, so only then may the lambda's parameters differ.
      if (Match || Found == Free.end() ||
          (Key == Keys::Generic &&
           !StringRef(Own.Texts[Keys::Signature]).contains("auto")))
        continue;
      const KernelSummary &First = *Found->second.front();
      if (all_of(Found->second,
                 [&](const KernelSummary *K) { return areAlike(*K, First); }) &&
          (Key != Keys::Template || mayRunBodyOf(Resources.Mangled, First)))
        Match = &First;
    }
  }

  // A number that the source lacks shows that the two compilers count other
  // lambdas, so equal numbers prove nothing either.
  std::set<std::pair<Arch, std::string>> Miscounted;
  for (auto [Resources, Own, Match] : zip(Compiled, Made, Matches))
    if (Own.HasLambda && !Match)
      Miscounted.emplace(Resources.Target, Own.family());
  for (auto [Resources, Own, Match] : zip(Compiled, Made, Matches))
    if (Own.HasLambda && Miscounted.count({Resources.Target, Own.family()}))
      Match = nullptr;
  return Matches;
}

} // namespace regopt
