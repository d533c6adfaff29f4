#include "Binary/SymbolTree.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/ItaniumDemangle.h"
#include "llvm/Support/Allocator.h"

using namespace llvm;
using namespace llvm::itanium_demangle;

namespace regopt {
namespace {

/// The interface that LLVM's parser asks for.
class NodeAllocator {
public:
  void reset() { Pool.Reset(); }
  template <typename T, typename... Args> T *makeNode(Args &&...Values) {
    T *Made = new (Pool.Allocate<T>()) T(std::forward<Args>(Values)...);
    if constexpr (std::is_same_v<T, LocalName>)
      LocalNames.push_back(Made);
    return Made;
  }
  void *allocateNodeArray(size_t Count) {
    return Pool.Allocate(Count * sizeof(Node *), alignof(Node *));
  }

  /// All in the symbol, wherever they stand.
  std::vector<const LocalName *> LocalNames;

private:
  BumpPtrAllocator Pool;
};

template <typename T> const T *as(const Node *N) {
  return N && N->getKind() == NodeKind<T>::Kind ? static_cast<const T *>(N)
                                                : nullptr;
}

bool isPrivateScope(const Node &Scope) {
  const auto *Name = as<NameType>(&Scope);
  return Name && Name->getName().starts_with("_INTERNAL_");
}

class Printer : OutputBuffer {
public:
  static std::string print(const Node &N, bool WithParameters) {
    Printer Out(WithParameters);
    N.print(Out);
    return std::string(std::string_view(Out));
  }
  ~Printer() override { std::free(getBuffer()); }

private:
  explicit Printer(bool WithParameters) : WithParameters(WithParameters) {}

  void printLeft(const Node &N) override {
    if (const auto *Function = as<FunctionEncoding>(&N))
      printFunction(*Function);
    else if (const auto *Closure = as<ClosureTypeName>(&N))
      printClosure(*Closure);
    else if (const auto *Tagged = as<AbiTagAttr>(&N))
      printLeft(*Tagged->Base);
    else if (const auto *Name = as<NestedName>(&N);
             Name && isPrivateScope(*Name->Qual))
      Name->Name->print(*this);
    else if (Name && as<ClosureTypeName>(Name->Qual))
      // "f::lambda#1::lambda#1", without the outer one's "operator()".
      Name->Qual->print(*this);
    else
      OutputBuffer::printLeft(N);
  }

  void printRight(const Node &N) override {
    if (!as<FunctionEncoding>(&N))
      OutputBuffer::printRight(N);
  }

  void printParameters(NodeArray Parameters) {
    printOpen();
    Parameters.printWithComma(*this);
    printClose();
  }

  void printFunction(const FunctionEncoding &Function) {
    Function.getName()->print(*this);
    if (!WithParameters)
      return;
    printParameters(Function.getParams());
    if (Function.getCVQuals() & QualConst)
      *this += " const";
  }

  void printClosure(const ClosureTypeName &Closure) {
    Closure.match([&](NodeArray, const Node *, NodeArray Parameters,
                      const Node *, std::string_view Count) {
      *this += "lambda";
      if (WithParameters)
        printParameters(Parameters);
      // The first has no count, and the second has 0.
      unsigned Number = 0;
      *this << "#" << (to_integer(Count, Number) ? Number + 2 : 1);
    });
  }

  bool WithParameters;
};

SymbolTree treeOf(const Node &N);

void addArgument(const Node &N, SymbolTree &To) {
  if (const auto *Pack = as<TemplateArgumentPack>(&N))
    for (const Node *Element : Pack->getElements())
      addArgument(*Element, To);
  else if (const auto *Declared = as<TemplateParamQualifiedArg>(&N))
    Declared->match([&](Node *, Node *Value) { addArgument(*Value, To); });
  else
    To.Arguments.push_back(treeOf(N));
}

/// Reads a name from its outermost scope inwards.
void readName(const Node &N, SymbolTree &Tree) {
  if (const auto *Nested = as<NestedName>(&N)) {
    readName(*Nested->Qual, Tree);
    if (!as<ClosureTypeName>(Nested->Qual))
      readName(*Nested->Name, Tree);
  } else if (const auto *Local = as<LocalName>(&N)) {
    readName(*Local->Encoding, Tree);
    readName(*Local->Entity, Tree);
  } else if (const auto *Function = as<FunctionEncoding>(&N)) {
    readName(*Function->getName(), Tree);
  } else if (const auto *Tagged = as<AbiTagAttr>(&N)) {
    readName(*Tagged->Base, Tree);
  } else if (const auto *Instance = as<NameWithTemplateArgs>(&N)) {
    readName(*Instance->Name, Tree);
    if (const auto *Arguments = as<TemplateArgs>(Instance->TemplateArgs))
      Arguments->match([&](NodeArray Each, Node *) {
        for (const Node *Argument : Each)
          addArgument(*Argument, Tree);
      });
  } else if (as<ClosureTypeName>(&N)) {
    Tree.Kind = SymbolTree::Lambda;
  } else if (const auto *Name = as<NameType>(&N)) {
    Tree.Kind = SymbolTree::Class;
    Tree.Identifier = Name->getName();
  }
}

/// The demangler has one node for an identifier and a built-in type.
bool isBuiltIn(StringRef Type) {
  return Type.contains(' ') || Type.starts_with("__") ||
         is_contained({"void", "bool", "char", "short", "int", "long", "float",
                       "double", "wchar_t", "char8_t", "char16_t", "char32_t"},
                      Type);
}

/// `const F &` stands for F.
const Node *withoutQualifiers(const Node *N) {
  const Node *Inner = nullptr;
  if (const auto *Qualified = as<QualType>(N))
    Inner = Qualified->getChild();
  else if (const auto *Reference = as<ReferenceType>(N))
    Reference->match([&](const Node *To, ReferenceKind) { Inner = To; });
  return Inner ? withoutQualifiers(Inner) : N;
}

SymbolTree treeOf(const Node &Qualified) {
  const Node &N = *withoutQualifiers(&Qualified);
  SymbolTree Tree{.Text = Printer::print(N, false),
                  .WithParameters = Printer::print(N, true)};
  if (!as<NameType>(&N) || !isBuiltIn(Tree.Text))
    readName(N, Tree);
  return Tree;
}

} // namespace

StringRef SymbolTree::closure() const {
  return StringRef(WithParameters).substr(WithParameters.rfind("::lambda("));
}

StringRef SymbolTree::outerScope() const {
  const StringRef Word =
      StringRef(Text).take_while([](char C) { return isAlnum(C) || C == '_'; });
  return Text.compare(Word.size(), 2, "::") ? "" : Word;
}

std::vector<const SymbolTree *> SymbolTree::descendants() const {
  std::vector<const SymbolTree *> All;
  for (const SymbolTree &Argument : Arguments) {
    All.push_back(&Argument);
    append_range(All, Argument.descendants());
  }
  return All;
}

SymbolTree parseSymbol(StringRef Mangled) {
  ManglingParser<NodeAllocator> Parser(Mangled.begin(), Mangled.end());
  const auto *Function = Mangled.starts_with("_Z")
                             ? as<FunctionEncoding>(Parser.parse())
                             : nullptr;
  if (!Function)
    return {.Text = Mangled.str(), .WithParameters = Mangled.str()};
  SymbolTree Tree = treeOf(*Function->getName());
  const NodeArray Parameters = Function->getParams();
  Tree.TakesItsArgument =
      Tree.Arguments.size() == 1 && Parameters.size() == 1 &&
      Printer::print(*withoutQualifiers(Parameters[0]), false) ==
          Tree.Arguments.front().Text;
  return Tree;
}

/// The last word of a name, but of `C::C` or `C::operator()` the class.
static std::string_view wordOf(const Node &Name) {
  if (const auto *Local = as<LocalName>(&Name))
    return wordOf(*Local->Entity);
  if (const auto *Instance = as<NameWithTemplateArgs>(&Name))
    return wordOf(*Instance->Name);
  const std::string_view Last = Name.getBaseName();
  const auto *Nested = as<NestedName>(&Name);
  if (!Nested || (!Last.empty() && Last != "operator()"))
    return Last;
  const auto *Local = as<LocalName>(Nested->Qual);
  return (Local ? Local->Entity : Nested->Qual)->getBaseName();
}

static std::string scopeOf(const LocalName &Local) {
  // An `extern "C"` function is there by its name alone.
  const auto *Encoded = as<FunctionEncoding>(Local.Encoding);
  const Node &Function = Encoded ? *Encoded->getName() : *Local.Encoding;
  const auto *Outer = as<LocalName>(&Function);
  return (Outer ? scopeOf(*Outer) : "") + std::string(wordOf(Function)) + "::";
}

std::set<std::string> localScopesIn(StringRef Mangled) {
  ManglingParser<NodeAllocator> Parser(Mangled.begin(), Mangled.end());
  std::set<std::string> Scopes;
  if (Mangled.starts_with("_Z") && Parser.parse())
    for (const LocalName *Each : Parser.ASTAllocator.LocalNames)
      Scopes.insert({scopeOf(*Each), ""});
  return Scopes;
}

} // namespace regopt
