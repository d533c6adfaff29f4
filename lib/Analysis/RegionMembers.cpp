// The members of `*this` that a `call` region uses, also in the member
// functions that it calls. What has no name there is covered by the object
// around it.
#include "Analysis/Cuda.h"
#include "Analysis/Regions.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/CXXInheritance.h"

using namespace clang;

namespace regopt {
namespace {

/// A reference can be bound to the member's own bytes.
bool hasAddress(const FieldDecl &Field) {
  const RecordDecl &Record = *Field.getParent();
  return Field.getIdentifier() && !Field.isBitField() &&
         bytesOf(Field.getType(), Field.getASTContext()) &&
         !Field.hasAttr<PackedAttr>() && !Record.hasAttr<PackedAttr>() &&
         !Record.hasAttr<MaxFieldAlignmentAttr>();
}

/// The member's bare name finds it in Class, and in nothing else.
bool isFoundIn(const CXXRecordDecl &Class, const FieldDecl &Field) {
  const auto *Parent = cast<CXXRecordDecl>(Field.getParent());
  auto Lacks = [&](const CXXRecordDecl *Each) {
    return Each == Parent || Each->lookup(Field.getDeclName()).empty();
  };
  CXXBasePaths Paths;
  return Parent == &Class ||
         (Class.isDerivedFrom(Parent, Paths) && llvm::hasSingleElement(Paths) &&
          Paths.front().Access == AS_public && Lacks(&Class) &&
          Class.forallBases(Lacks));
}

class MemberReader {
public:
  MemberReader(const MarkContext &In, const RegionRange &Range)
      : In(In), Model(In.Model), Range(Range),
        Mentions(Model.Whole.owners().Mentions),
        Object(objectTypeOf(Model.Code)), Class(*Object->getAsCXXRecordDecl()) {
  }

  MemberFacts read() {
    for (const Stmt *S : Model.nodesIn(Range.First, Range.Last)) {
      if (const auto *This = dyn_cast<CXXThisExpr>(S))
        addMention(*This, *S);
      else if (const auto *Lambda = dyn_cast<LambdaExpr>(S))
        for (const Expr *Capture : Lambda->capture_inits())
          addCaptured(Capture, *S);
    }
    // With other macros it may use any member, as far as `const` lets it.
    if (Model.Whole.OutputIsKept && !Facts.UsedIn.empty())
      add(MemberFacts::WholeObject, Object,
          !Object.isConstQualified() || Class.hasMutableFields());
    Facts.ObjectBytes = bytesOf(Object, Model.Context);
    dropParts(Facts.Used);
    dropParts(Facts.Written);
    for (const std::string &Member : Facts.Used) {
      const QualType T = Types.at(Member);
      Facts.Bytes += bytesOf(T, Model.Context);
      if (T->isObjectPointerType() && !Facts.Written.contains(Member))
        Facts.Pointers.insert(Member);
    }
    Facts.HasAliases = llvm::any_of(Total.Aliases, [&](const VarDecl *V) {
      return Model.Names.find(V)->ScopeEnd == Range.BlockEnd;
    });
    Facts.WhyNotCopied = reasonOf(In.Legal.ofCopyingMembers(Total, Range));
    Facts.WhyNotHandedBack = reasonOf(In.Legal.ofHandingBackMembers(Range));
    if (Facts.WhyNotCopied.empty() && needsMemory())
      Facts.WhyNotCopied = "the copy would be in memory too";
    return Facts;
  }

private:
  /// An implicit capture has no place among the tokens.
  void addCaptured(const Stmt *S, const Stmt &Lambda) {
    if (const auto *This = dyn_cast_or_null<CXXThisExpr>(S))
      addMention(*This, Lambda);
    else if (S && !isa<LambdaExpr>(S))
      for (const Stmt *Child : S->children())
        addCaptured(Child, Lambda);
  }

  void addMention(const CXXThisExpr &This, const Stmt &At) {
    if (!isOwnThis(Model.Code, This))
      return;
    const Effects Does = Mentions.ofTarget(Model.Code, This);
    if (Does.evaluated())
      Facts.UsedIn.insert(Range.statementAt(Model.firstOf(At)));
    Total.add(Does);
    follow(Model.Code, This, false);
  }

  /// Adds the innermost member that holds all that a mention reaches. The
  /// caller may write what the function returns.
  void follow(const Body &Code, const CXXThisExpr &This, bool ResultIsWritten) {
    const Effects Does = Mentions.ofTarget(Code, This);
    if (!Does.evaluated() || !isOwnThis(Code, This))
      return;
    const bool Writes = Does.Writes || (Does.Returned && ResultIsWritten);
    std::string Path;
    QualType T = Object;
    for (const Stmt *S = &This;;) {
      S = Code.writtenParent(S);
      if (const auto *Star = dyn_cast_or_null<UnaryOperator>(S);
          Star && Star->getOpcode() == UO_Deref && Path.empty())
        continue;
      if (Path.empty() && enter(Code, S, Writes))
        return;
      const auto *Member = dyn_cast_or_null<MemberExpr>(S);
      const auto *Field =
          Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
      if (!Field || !T->isRecordType() || !hasAddress(*Field) ||
          !isFoundIn(*T->getAsCXXRecordDecl(), *Field) ||
          !isAccessible(*Field, Path.empty()))
        break;
      Path += (Path.empty() ? "this->" : ".") + Field->getNameAsString();
      T = Field->getType();
    }
    add(Path.empty() ? MemberFacts::WholeObject : Path, T, Writes);
  }

  bool isAccessible(const FieldDecl &Field, bool IsOwn) const {
    return Field.getAccess() == AS_public ||
           (IsOwn &&
            (Field.getAccess() == AS_protected || Field.getParent() == &Class));
  }

  /// Follows `this` into the user's member function that S names, if any.
  bool enter(const Body &Code, const Stmt *S, bool ResultIsWritten) {
    const auto *Member = dyn_cast_or_null<MemberExpr>(S);
    const Body *Inside = Model.Whole.Definitions.of(
        Member ? dyn_cast<CXXMethodDecl>(Member->getMemberDecl()) : nullptr);
    if (!Inside || Inside == &Code || !Model.Whole.Functions.contains(Inside))
      return false;
    if (Entered.insert({Inside, ResultIsWritten}).second)
      for (const CXXThisExpr *This : Inside->This)
        follow(*Inside, *This, ResultIsWritten);
    return true;
  }

  void add(const std::string &Member, QualType T, bool Writes) {
    Types[Member] = T;
    Facts.Used.insert(Member);
    if (Writes)
      Facts.Written.insert(Member);
  }

  /// Leaves out each member that lies within another of them.
  static void dropParts(std::set<std::string> &Members) {
    if (Members.contains(MemberFacts::WholeObject))
      Members = {MemberFacts::WholeObject};
    for (const std::string &Member : Members)
      Members.erase(Members.lower_bound(Member + '.'),
                    Members.lower_bound(Member + char('.' + 1)));
  }

  bool needsMemory() const {
    return Model.Whole.Codegen.DeviceDebug || Total.InMemory ||
           llvm::any_of(Total.Subscripts, [&](const Subscript &Index) {
             return Model.Whole.Functions.contains(Index.first) &&
                    Model.Whole.modelOf(*Index.first)
                        .Values.isRuntime(Index.second);
           });
  }

  const MarkContext &In;
  const FunctionModel &Model;
  const RegionRange &Range;
  EffectAnalysis &Mentions;
  const QualType Object;
  const CXXRecordDecl &Class;
  MemberFacts Facts;
  Effects Total;
  std::map<std::string, QualType> Types;
  std::set<std::pair<const Body *, bool>> Entered;
};

} // namespace

MemberFacts describeMembers(const MarkContext &In, const RegionRange &Range) {
  const Body &Code = In.Model.Code;
  if (Code.Function.isDependentContext() || objectTypeOf(Code).isNull())
    return {.WhyNotCopied = reasonOf(In.Legal.ofCopyingMembers({}, Range))};
  return MemberReader(In, Range).read();
}

} // namespace regopt
