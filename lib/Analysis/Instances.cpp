#include "Analysis/Instances.h"

#include "Analysis/KernelHeads.h"
#include "Analysis/KernelHints.h"
#include "Analysis/Kernels.h"
#include "Analysis/Parameters.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace regopt {

InstanceReader::InstanceReader(ParsedUnit &Whole)
    : Whole(Whole),
      HasBudgets(
          !Whole.Codegen.Held.Caps.empty() ||
          llvm::any_of(Whole.Tokens.Directives, [](const RecordedDirective &D) {
            return D.Parsed.Kind == DirectiveKind::Kernel ||
                   D.Parsed.Numbers.contains(Quantity::MaxRegs);
          })) {}

static bool isBuiltin(QualType T) {
  return T->isPointerType() || T->isReferenceType()
             ? isBuiltin(T->getPointeeType())
             : T->isBuiltinType() && !T->isNullPtrType();
}

/// As far out as every compiler prints the scopes alike.
static std::string nameOf(const NamedDecl &D) {
  std::string Name = D.getNameAsString();
  for (const DeclContext *In = D.getDeclContext();; In = In->getParent()) {
    const auto *Scope = dyn_cast<NamedDecl>(In);
    if (!isa<NamespaceDecl, CXXRecordDecl>(In) || !Scope->getIdentifier() ||
        In->isInlineNamespace() || isa<ClassTemplateSpecializationDecl>(In))
      return Name;
    Name.insert(0, Scope->getNameAsString() + "::");
  }
}

ArgumentTree::Ref InstanceReader::treeOf(const TemplateArgument &Argument) {
  if (Argument.getKind() == TemplateArgument::Type)
    return treeOf(Argument.getAsType());
  auto Tree = std::make_shared<ArgumentTree>();
  if (Argument.getKind() == TemplateArgument::Pack) {
    for (const TemplateArgument &Each : Argument.pack_elements())
      Tree->Parts.push_back(treeOf(Each));
  } else if (Argument.getKind() == TemplateArgument::Integral &&
             Argument.getAsIntegral().isRepresentableByInt64()) {
    Tree->Kind = ArgumentTree::Value;
    Tree->Text = toString(Argument.getAsIntegral(), 10);
  }
  return Tree;
}

ArgumentTree::Ref InstanceReader::treeOf(QualType T) {
  T = T.getCanonicalType();
  if (ArgumentTree::Ref Known = Trees.lookup(T))
    return Known;
  auto Tree = std::make_shared<ArgumentTree>();
  if (isBuiltin(T)) {
    Tree->Kind = ArgumentTree::Builtin;
    Tree->Text = T.getAsString(PrintingPolicy(Whole.Context.getLangOpts()));
  }
  if (T.isLocalConstQualified()) {
    QualType Plain = T;
    Plain.removeLocalConst();
    Tree->Parts = {treeOf(Plain)};
  } else if (T->isPointerType() || T->isReferenceType()) {
    Tree->Parts = {treeOf(T->getPointeeType())};
  } else if (const TagDecl *Tag = T->getAsTagDecl()) {
    if (Tag->getIdentifier()) {
      Tree->Kind = ArgumentTree::Named;
      Tree->Text = nameOf(*Tag);
    }
    if (const auto *Made = dyn_cast<ClassTemplateSpecializationDecl>(Tag))
      readTemplate(*Made, *Tree);
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Tag);
        Class && Class->hasDefinition())
      readOrigin(*Class->getDefinition(), *Tree);
  }
  return Trees[T] = Tree;
}

void InstanceReader::readTemplate(const ClassTemplateSpecializationDecl &Class,
                                  ArgumentTree &Tree) {
  const TemplateParameterList &Parameters =
      *Class.getSpecializedTemplate()->getTemplateParameters();
  std::vector<std::string> Shape;
  for (const NamedDecl *Each : Parameters) {
    const auto *Number = dyn_cast<NonTypeTemplateParmDecl>(Each);
    QualType T = Number ? Number->getType().getCanonicalType() : QualType();
    if (Number ? !T->isIntegralOrEnumerationType() && !T->isDependentType()
               : !isa<TemplateTypeParmDecl>(Each))
      return;
    Shape.push_back((!Number ? "class"
                     : T->isBuiltinType() && !T->isDependentType()
                         ? T.getUnqualifiedType().getAsString(
                               PrintingPolicy(Whole.Context.getLangOpts()))
                         : "auto") +
                    std::string(Each->isParameterPack() ? "..." : ""));
  }
  if (!llvm::all_of(Parameters, llvm::IsaPred<TemplateTypeParmDecl>))
    Tree.Shape = std::move(Shape);
  for (const TemplateArgument &Each : Class.getTemplateArgs().asArray())
    if (ArgumentTree::Ref Part = treeOf(Each);
        Each.getKind() == TemplateArgument::Pack)
      llvm::append_range(Tree.Parts, Part->Parts);
    else
      Tree.Parts.push_back(Part);
}

/// The parameter as an argument of `list`, or empty.
static std::string asType(const BoundParameter &P) {
  const std::string Name = P.Declared->getNameAsString();
  ArrayRef<TemplateArgument> Values = P.Declared->isParameterPack()
                                          ? P.Value->pack_elements()
                                          : ArrayRef(*P.Value);
  const auto *Number = dyn_cast<NonTypeTemplateParmDecl>(P.Declared);
  if (Number
          ? !Number->getType()->isIntegralOrEnumerationType() || Values.empty()
          : !isa<TemplateTypeParmDecl>(P.Declared))
    return "";
  const std::string One =
      Number ? "::regopt::value<(long long)" + Name + ">" : Name;
  return P.Declared->isParameterPack() ? "::regopt::list<" + One + "...>" : One;
}

void InstanceReader::readOrigin(const CXXRecordDecl &Class,
                                ArgumentTree &Tree) {
  const Recording &Tokens = Whole.Tokens;
  const CXXRecordDecl *Pattern = Class.getTemplateInstantiationPattern();
  TypeTag Tag;
  if (Class.isLambda()) {
    Tag.At = Tokens.spotBefore(Class.getLocation());
  } else if (Class.getIdentifier()) {
    Tag.Class = Class.getNameAsString();
    Tag.At = Tokens.spotAfter(
        (Pattern ? *Pattern : Class).getBraceRange().getBegin());
  }
  if (!Tag.At.Span.isValid())
    return;
  Tag.Id = idOf(Tag.At.Span.Begin);
  Tag.Home = Tokens.homeOf(Tag.At.Span.Begin);
  for (const BoundParameter &P : parametersIn(Class))
    if (std::string Type = asType(P); !Type.empty()) {
      Tag.Parameters.push_back(std::move(Type));
      Tree.Origin.push_back(treeOf(*P.Value));
    }
  Tree.Tag = std::move(Tag);
}

void InstanceReader::add(const FunctionDecl &Kernel,
                         ArrayRef<CarriedOperator> Governing,
                         KernelFacts &Out) {
  const TemplateArgumentList *Arguments =
      Kernel.getTemplateSpecializationArgs();
  if (!HasBudgets || !Arguments || !Kernel.isTemplateInstantiation())
    return;
  const Recording &Tokens = Whole.Tokens;
  InstanceFacts &Instance = Out.Instance;
  Template &Of = Templates[&writtenDefinition(Kernel)];
  Instance.Head = Of.Head;
  Of.AttributeAt = Out.AttributeAt;
  Of.HasOwnDirective |= !kernelDirectives(Kernel, Tokens).empty();
  for (const TemplateArgument &Each : Arguments->asArray())
    Instance.Arguments.push_back(treeOf(Each));

  const bool IsCapped = Whole.Codegen.Held.hasCapFor(Out.Mangled);
  const bool HasBudget =
      IsCapped ||
      llvm::any_of(Out.Hints,
                   [](auto &Hint) { return Hint.BodyEntry.has_value(); }) ||
      llvm::any_of(Out.Reached,
                   [](auto &Mark) { return Mark.MaxRegs.has_value(); });
  if (!HasBudget)
    return;
  auto NoteAnchor = [&](SourceLocation Loc) {
    if (Tokens.isRecorded(Loc))
      Of.Anchor = std::min(Of.Anchor.value_or(~0U), Tokens.indexOf(Loc));
  };
  for (const auto &[Code, Class] : Governing) {
    const CXXRecordDecl *Pattern = Class->getTemplateInstantiationPattern();
    NoteAnchor((Pattern ? Pattern : Class)->getLocation());
    NoteAnchor(Code->Function.getBody()->getBeginLoc());
    Instance.Defining.push_back(
        treeOf(Whole.Context.getCanonicalTagType(Class)));
    // Other files and other macros may launch the functor's other operators.
    if (Whole.OutputIsKept)
      for (const ParmVarDecl *Parameter : Code->Function.parameters())
        if (const QualType T =
                Parameter->getType().getNonReferenceType().getUnqualifiedType();
            T->isRecordType())
          Instance.Defining.push_back(treeOf(T));
  }
  if (Governing.empty())
    for (const RecordedDirective &D : Tokens.Directives)
      if (llvm::any_of(Out.Reached, [&](const ReachedMark &Mark) {
            return (Mark.MaxRegs || IsCapped) &&
                   Mark.Where == Tokens.position(D.Range.getBegin());
          }))
        NoteAnchor(D.First);
  Instance.DefinedByParts =
      Whole.OutputIsKept && llvm::any_of(Out.Hints, [](const KernelHint &Hint) {
        return Hint.BodyEntry &&
               llvm::any_of(Hint.Parsed.expressions(), [](const Word &Each) {
                 return !llvm::all_of(Each.Text, llvm::isDigit);
               });
      });
}

void InstanceReader::placeHeads() {
  for (auto &[Written, Of] : Templates)
    *Of.Head =
        describeHead(*Written, Of.AttributeAt,
                     Of.HasOwnDirective ? std::nullopt : Of.Anchor, Whole);
}

} // namespace regopt
