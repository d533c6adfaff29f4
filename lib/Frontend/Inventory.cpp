// The AST says what each declaration is called and whose bodies are used. The
// tokens say where it starts and ends, with its macros and attributes.
#include "Frontend/Inventory.h"

#include "Analysis/Cuda.h"
#include "Analysis/Kernels.h"
#include "Frontend/KernelReference.h"
#include "Frontend/Parse.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace regopt {
namespace {

using Item = Inventory::Item;
using Name = Inventory::Name;
using Need = Inventory::Need;

/// The namespaces and `extern "C"` blocks around a place.
struct Scope {
  std::string Opening;
  unsigned Depth = 0;
  /// Those that code must name to get at what is inside.
  std::vector<Name> Guards;
};

bool isReferenced(const FunctionDecl &F) {
  const FunctionTemplateDecl *Template = F.getDescribedFunctionTemplate();
  return F.isReferenced() ||
         (Template &&
          llvm::any_of(Template->specializations(),
                       [](const Decl *Each) { return Each->isReferenced(); }));
}

bool isInstantiation(const Decl &D) {
  if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(&D))
    return !Class->isExplicitSpecialization();
  const auto *Variable = dyn_cast<VarTemplateSpecializationDecl>(&D);
  return Variable && !Variable->isExplicitSpecialization();
}

/// The function, class or variable under a template's head.
const Decl &underTemplate(const Decl &D) {
  const auto *Template = dyn_cast<TemplateDecl>(&D);
  const Decl *Inner = Template ? Template->getTemplatedDecl() : nullptr;
  return *(Inner ? Inner : &D);
}

bool isInConstantMemory(const Decl &D) {
  return llvm::any_of(D.specific_attrs<AnnotateAttr>(), [](const auto *Note) {
    return Note->getAnnotation() == (CudaAnnotation + "constant").str();
  });
}

/// As `cooperative_groups::__v1` is, by a `using namespace`.
bool isOpenToParent(const NamespaceDecl &Space) {
  const DeclContext *Parent = Space.getParent();
  return Parent->isNamespace() &&
         llvm::any_of(Parent->getPrimaryContext()->using_directives(),
                      [&](const auto *Each) {
                        return Each->getNominatedNamespace()->Equals(&Space);
                      });
}

class InventoryReader {
public:
  InventoryReader(InventoryTokens &Tokens, Inventory &Out)
      : Tokens(Tokens), Out(Out) {}

  void read(ASTContext &Context, ArrayRef<const FunctionDecl *> Instantiated) {
    for (const FunctionDecl *Each : Instantiated) {
      Patterns.insert(writtenDefinition(*Each).getCanonicalDecl());
      addKernel(*Each);
    }
    readScope(*Context.getTranslationUnitDecl(), {});
    splitDeclarations();
  }

private:
  /// A declaration in the user's files, before its extent is known.
  struct Declared {
    std::vector<Name> Names, Guards;
    Need For = Need::DeviceCode;
  };

  void addKernel(const FunctionDecl &F) {
    if (isKernel(F) && !F.isTemplated() && F.doesThisDeclarationHaveABody())
      Out.Kernels.push_back(referTo(F, Tokens));
  }

  void readScope(const DeclContext &Context, const Scope &Around) {
    for (const Decl *D : Context.noload_decls()) {
      if (const auto *Space = dyn_cast<NamespaceDecl>(D))
        readNamespace(*Space, Around);
      else if (const auto *Block = dyn_cast<LinkageSpecDecl>(D))
        readScope(*Block, Around);
      else if (D->isImplicit() || isInstantiation(*D))
        continue;
      else if (const auto &From = Tokens.originOf(D->getLocation());
               From.isUsers())
        readUsers(underTemplate(*D));
      else if (!From.IsGiven)
        readLibrarys(*D, Around);
    }
  }

  void readNamespace(const NamespaceDecl &Space, Scope Inside) {
    Inside.Opening += (Space.isInline() ? "inline namespace " : "namespace ") +
                      Space.getName().str() + " {";
    ++Inside.Depth;
    if (!Space.isInline() && Space.getIdentifier()) {
      const Name Own = Tokens.nameOf(*Space.getIdentifier());
      // A `using namespace` needs it, even with nothing in it.
      if (const auto &From = Tokens.originOf(Space.getLocation());
          Space.isFirstDecl() && !From.IsGiven)
        Out.Items.push_back(
            {Item::Namespace,
             Tokens.indexOf(Space.getLocation()).value_or(From.Order),
             {Own},
             Inside.Guards,
             Inside.Opening + std::string(Inside.Depth, '}')});
      if (!isOpenToParent(Space))
        Inside.Guards.push_back(Own);
    }
    readScope(Space, Inside);
  }

  std::vector<Name> namesOf(const NamedDecl &D) {
    std::vector<Name> Names;
    if (D.getIdentifier())
      Names.push_back(Tokens.nameOf(*D.getIdentifier()));
    if (const auto *Enum = dyn_cast<EnumDecl>(&D); Enum && !Enum->isScoped())
      for (const EnumConstantDecl *Each : Enum->enumerators())
        Names.push_back(Tokens.nameOf(*Each->getIdentifier()));
    return Names;
  }

  void readLibrarys(const Decl &Whole, const Scope &Around) {
    const auto *D = dyn_cast<NamedDecl>(&underTemplate(Whole));
    if (!D || D->isCXXClassMember() ||
        isa<ClassTemplateSpecializationDecl, VarTemplateSpecializationDecl>(D))
      return;
    const auto *F = dyn_cast<FunctionDecl>(D);
    const auto *Tag = dyn_cast<TagDecl>(D);
    if ((F && !isReferenced(*F)) ||
        (Tag && Tag->getDefinition() && Tag->getDefinition() != Tag))
      return;
    std::vector<Name> Names = namesOf(*D);
    // Many a variable is called `count` or `array`.
    if (!Names.empty() && (F || D != &Whole))
      ++Names.front();
    auto AddHeaderOf = [&](const Decl &Each) {
      if (const auto &From = Tokens.originOf(Each.getLocation());
          !From.Include.empty())
        Out.Items.push_back(
            {Item::Header, From.Order, Names, Around.Guards, From.Include});
    };
    AddHeaderOf(*D);
    if (const auto *Alias = dyn_cast<TypedefNameDecl>(D))
      if (const auto *Class = Alias->getUnderlyingType()->getAsCXXRecordDecl();
          Class && Class->hasDefinition())
        AddHeaderOf(*Class->getDefinition());
  }

  /// A specialisation or an operator is of no use without its types.
  std::vector<Name> typesOf(const Decl &D) {
    std::vector<const TagDecl *> Tags;
    if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(&D))
      findTags(Class->getTemplateArgs().asArray(), Tags);
    if (const auto *F = dyn_cast<FunctionDecl>(&D))
      for (const ParmVarDecl *Each : F->parameters())
        findTags(TemplateArgument(Each->getType()), Tags);
    std::vector<Name> Names;
    for (const TagDecl *Each : Tags)
      if (Each->getIdentifier() &&
          Tokens.originOf(Each->getLocation()).isUsers())
        Names.push_back(Tokens.nameOf(*Each->getIdentifier()));
    return Names;
  }

  void readUsers(const Decl &D) {
    const auto *Named = dyn_cast<NamedDecl>(&D);
    const std::optional<unsigned> Index = Tokens.indexOf(D.getLocation());
    if (!Named || !Index)
      return;
    Declared Found{namesOf(*Named)};
    const auto *F = dyn_cast<FunctionDecl>(&D);
    const auto *Class = dyn_cast<TagDecl>(D.getDeclContext());
    if (Class && Class->getIdentifier() && !isa<TagDecl>(D)) {
      Found.Names = {Tokens.nameOf(*Class->getIdentifier())};
    } else if (const auto *Guide = dyn_cast<CXXDeductionGuideDecl>(&D)) {
      Found.Names = namesOf(*Guide->getDeducedTemplate());
    } else if (isa<UsingDirectiveDecl>(D) || isInConstantMemory(D)) {
      // Each constant moves those after it.
      Found.Names = {Inventory::Always};
    } else if (F && !F->getIdentifier()) {
      if (isReferenced(*F))
        Found = {{Inventory::Always}, typesOf(D)};
    } else if (F && !runsOnDevice(*F) && !isKernel(*F) && !F->isConstexpr()) {
      ++Found.Names.front();
    } else if (!F) {
      Found.Guards = typesOf(D);
    }
    if (F && F->getQualifier() && F->isThisDeclarationADefinition())
      Found.For = F->isDefaulted() ? Need::DeviceCode : needOf(*F);
    Declarations.emplace(*Index, std::move(Found));
    readBodies(D);
  }

  Need needOf(const FunctionDecl &F) const {
    const auto *Method = dyn_cast<CXXMethodDecl>(&F);
    if (F.isTemplated() ? !Patterns.contains(F.getCanonicalDecl())
                        : !F.isReferenced() && !(Method && Method->isVirtual()))
      return Need::Nobody;
    if (!isKernel(F) && (runsOnDevice(F) || F.isConstexpr() ||
                         F.getDeclaredReturnType()->getContainedAutoType()))
      return Need::DeviceCode;
    return F.isTemplated() ? Need::Launches : Need::Nobody;
  }

  void readBodies(const Decl &D) {
    if (const auto *F = dyn_cast<FunctionDecl>(&D)) {
      addKernel(*F);
      addBody(*F);
    } else if (const auto *Class = dyn_cast<CXXRecordDecl>(&D)) {
      for (const Decl *Member : Class->noload_decls()) {
        if (const auto *Friend = dyn_cast<FriendDecl>(Member))
          Member = Friend->getFriendDecl();
        if (Member && !Member->isImplicit() && !isInstantiation(*Member))
          readBodies(underTemplate(*Member));
      }
    }
  }

  /// Clang keeps no extent for a body that it skips.
  void addBody(const FunctionDecl &F) {
    const std::optional<unsigned> Index = Tokens.indexOf(F.getLocation());
    if (!Index || F.isDefaulted() || F.isDeleted())
      return;
    unsigned First = 0, Last = *Index;
    for (;; Last = Tokens.closing(Last) + 1) {
      const Token &Tok = Tokens[Last];
      if (Tok.isOneOf(tok::semi, tok::r_brace, tok::eof))
        return;
      if (!First && Tok.isOneOf(tok::colon, tok::kw_try))
        First = Last;
      // Initialisers and constraints have braces too.
      if (Tok.is(tok::l_brace) &&
          !Tokens[Tokens.closing(Last) + 1].isOneOf(
              tok::l_brace, tok::comma, tok::ellipsis, tok::ampamp,
              tok::pipepipe, tok::kw_catch))
        break;
    }
    First = First ? First : Last;
    Last = Tokens.closing(Last);
    BodyEnds.insert(Last);
    // A friend template with default arguments has to be a definition.
    if (!Tokens.continuesMacro(First) && !Tokens.continuesMacro(Last + 1) &&
        Tokens.inOneFile(First, Last) &&
        !(F.getFriendObjectKind() && F.getDescribedFunctionTemplate()))
      Bodies[First] = {Tokens.begin(*Index), Tokens.begin(First),
                       Tokens.end(Last), needOf(F)};
  }

  /// Enters the namespace or block that starts at First, if one does, and
  /// returns its brace.
  std::optional<unsigned> enter(unsigned First, std::vector<Scope> &Open) {
    const bool IsInline = Tokens[First].is(tok::kw_inline);
    Scope Inside = Open.back();
    unsigned At = First + IsInline;
    if (Tokens[At].is(tok::kw_extern) &&
        Tokens[At + 1].is(tok::string_literal)) {
      const Token &Language = Tokens[At + 1];
      Inside.Opening += "extern " + std::string(Language.getLiteralData(),
                                                Language.getLength());
      At += 2;
    } else if (Tokens[At].is(tok::kw_namespace)) {
      Inside.Opening += IsInline ? "inline namespace " : "namespace ";
      for (; !Tokens[At].isOneOf(tok::l_brace, tok::semi, tok::eof);
           At = Tokens.closing(At) + 1) {
        const IdentifierInfo *Word = Tokens[At].getIdentifierInfo();
        if (Tokens[At].isOneOf(tok::identifier, tok::kw_inline,
                               tok::coloncolon))
          Inside.Opening += Word ? Word->getName().str() + ' ' : "::";
        if (Tokens[At].is(tok::identifier) && !IsInline &&
            Tokens[At - 1].isNot(tok::kw_inline))
          Inside.Guards.push_back(Tokens.nameOf(*Word));
      }
    }
    if (At == First || Tokens[At].isNot(tok::l_brace))
      return std::nullopt;
    Inside.Opening += '{';
    ++Inside.Depth;
    Open.push_back(std::move(Inside));
    return At;
  }

  /// The declarations that one use of a macro yields make one item.
  void splitDeclarations() {
    std::vector<Scope> Open(1);
    for (unsigned At = 0; Tokens[At].isNot(tok::eof); ++At) {
      const unsigned First = At;
      const size_t Depth = Open.size();
      const Scope Around = Open.back();
      for (;; ++At) {
        if (Tokens[At].is(tok::r_brace)) {
          Open.resize(std::max<size_t>(Open.size() - 1, 1));
        } else if (const std::optional<unsigned> Brace = enter(At, Open)) {
          At = *Brace;
        } else {
          while (!BodyEnds.contains(At = Tokens.closing(At)) &&
                 Tokens[At].isNot(tok::semi) &&
                 !Tokens[At + 1].isOneOf(tok::r_brace, tok::eof))
            ++At;
        }
        if (!Tokens.continuesMacro(At + 1))
          break;
      }
      if (Open.size() == Depth && Tokens.inOneFile(First, At))
        addDeclaration(First, At, Around);
    }
  }

  void addDeclaration(unsigned First, unsigned Last, const Scope &Around) {
    const auto Inside = llvm::make_range(Declarations.lower_bound(First),
                                         Declarations.upper_bound(Last));
    if (Inside.empty())
      return;
    Item New{Item::Declaration,
             First,
             {},
             Around.Guards,
             Around.Opening,
             Around.Depth,
             Tokens.lead(First),
             Tokens.begin(First),
             Tokens.end(Last)};
    for (const Declared &Each : llvm::make_second_range(Inside))
      llvm::append_range(New.Names, Each.Names);
    if (llvm::hasSingleElement(Inside)) {
      llvm::append_range(New.Guards, Inside.begin()->second.Guards);
      New.For = Inside.begin()->second.For;
    }
    llvm::append_range(
        New.Bodies, llvm::make_second_range(llvm::make_range(
                        Bodies.lower_bound(First), Bodies.upper_bound(Last))));
    Out.Items.push_back(std::move(New));
  }

  InventoryTokens &Tokens;
  Inventory &Out;
  llvm::DenseSet<const FunctionDecl *> Patterns;
  /// By the token of the name, and by the first token.
  std::multimap<unsigned, Declared> Declarations;
  std::map<unsigned, Inventory::Body> Bodies;
  llvm::DenseSet<unsigned> BodyEnds;
};

class InventoryTaker : public ParseObserver {
public:
  void start(Preprocessor &PP, ArrayRef<std::string> LibraryDirs) override {
    Tokens.emplace(PP, LibraryDirs, Result);
  }
  void finish(ASTContext &Context,
              ArrayRef<const FunctionDecl *> Instantiated) override {
    Tokens->finish();
    InventoryReader(*Tokens, Result).read(Context, Instantiated);
  }

  Inventory Result;

private:
  std::optional<InventoryTokens> Tokens;
};

} // namespace

Inventory takeInventory(const Unit &Source, const Pass &Which,
                        const RewriteOptions &Options) {
  InventoryTaker Taker;
  observeAsNvcc(Source, Which, Options, Taker);
  for (Inventory::Inclusion &Each : Taker.Result.Files)
    Each.Path = realPath(Each.Spelling, Source.Directory);
  return std::move(Taker.Result);
}

} // namespace regopt
