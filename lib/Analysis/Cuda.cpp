#include "Analysis/Cuda.h"

#include "Analysis/Recording.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace regopt {

template <class RealAttr>
static bool hasSpecifier(const Decl &D, StringRef Name) {
  for (const Decl *Each : D.redecls()) {
    if (const auto *Real = Each->getAttr<RealAttr>();
        Real && !Real->isImplicit())
      return true;
    for (const auto *Note : Each->specific_attrs<AnnotateAttr>()) {
      StringRef Text = Note->getAnnotation();
      if (Text.consume_front(CudaAnnotation) && Text == Name)
        return true;
    }
  }
  return false;
}

const FunctionDecl *enclosingFunction(const FunctionDecl &F) {
  return isLambdaCallOperator(&F)
             ? dyn_cast<FunctionDecl>(F.getParent()->getParent())
             : nullptr;
}

bool isKernel(const FunctionDecl &F) {
  return hasSpecifier<CUDAGlobalAttr>(F, "global");
}

bool isMarkedForDevice(const FunctionDecl &F) {
  return isKernel(F) || hasSpecifier<CUDADeviceAttr>(F, "device");
}

bool runsOnDevice(const FunctionDecl &F) {
  if (isMarkedForDevice(F))
    return true;
  const FunctionDecl *Outer = enclosingFunction(F);
  return Outer && runsOnDevice(*Outer);
}

bool runsOnHost(const FunctionDecl &F) {
  if (hasSpecifier<CUDAHostAttr>(F, "host"))
    return true;
  if (isMarkedForDevice(F))
    return false;
  const FunctionDecl *Outer = enclosingFunction(F);
  return !Outer || runsOnHost(*Outer);
}

bool isShared(const VarDecl &V) {
  return hasSpecifier<CUDASharedAttr>(V, "shared");
}

bool isGridConstant(const VarDecl &V) {
  return hasSpecifier<CUDAGridConstantAttr>(V, "grid_constant");
}

bool isDeviceConstant(const VarDecl &V) {
  return hasSpecifier<CUDAConstantAttr>(V, "constant");
}

bool isBuiltinIndex(const ValueDecl &V) {
  return V.getIdentifier() &&
         V.getDeclContext()->getRedeclContext()->isTranslationUnit() &&
         llvm::is_contained({"threadIdx", "blockIdx", "blockDim", "gridDim"},
                            V.getName());
}

bool hasClusterOrBlockSize(const FunctionDecl &F) {
  return hasSpecifier<CUDAClusterDimsAttr>(F, "cluster_dims") ||
         hasSpecifier<CUDAClusterDimsAttr>(F, "block_size");
}

bool isExtendedLambda(const FunctionDecl &F) {
  const FunctionDecl *Outer = enclosingFunction(F);
  return Outer && isMarkedForDevice(F) && runsOnHost(*Outer);
}

bool isAutomatic(const VarDecl &V) {
  return V.hasLocalStorage() && !isShared(V);
}

static bool mustExistOnce(const Decl *D) {
  const auto *V = dyn_cast<VarDecl>(D);
  return V && !isAutomatic(*V) && !V->hasExternalStorage() &&
         (isShared(*V) || !V->getType().isConstant(V->getASTContext()));
}

bool declaresStatic(const Stmt *S) {
  const auto *Group = dyn_cast<DeclStmt>(S);
  return Group && llvm::any_of(Group->decls(), mustExistOnce);
}

bool definesType(const Stmt *S) {
  const auto *Group = dyn_cast<DeclStmt>(S);
  return isa<LambdaExpr>(S) ||
         (Group && llvm::any_of(Group->decls(), llvm::IsaPred<TagDecl>));
}

bool hasInitializer(const VarDecl &V) {
  const auto *Construct = dyn_cast_or_null<CXXConstructExpr>(V.getInit());
  const bool OnlyDeclared = Construct && !Construct->getNumArgs() &&
                            Construct->getConstructor()->isTrivial() &&
                            !Construct->requiresZeroInitialization() &&
                            Construct->getParenOrBraceRange().isInvalid() &&
                            V.getInitStyle() == VarDecl::CallInit;
  return V.hasInit() && !OnlyDeclared;
}

bool isPackedPair(const CXXRecordDecl &Record) {
  StringRef Name = Record.getIdentifier() ? Record.getName() : "";
  return Name == "__half2" || Name == "__nv_bfloat162";
}

bool isPlainNumbers(QualType T) {
  T = QualType(T->getBaseElementTypeUnsafe(), T.getCVRQualifiers());
  if (T.isVolatileQualified())
    return false;
  const CXXRecordDecl *Record = T->getAsCXXRecordDecl();
  if (!Record)
    return T->isArithmeticType() || T->isEnumeralType() || T->isVectorType();
  return Record->hasDefinition() && !Record->isDynamicClass() &&
         llvm::all_of(Record->bases(),
                      [](const CXXBaseSpecifier &Base) {
                        return isPlainNumbers(Base.getType());
                      }) &&
         llvm::all_of(Record->fields(), [](const FieldDecl *Field) {
           return isPlainNumbers(Field->getType());
         });
}

bool isPlainBytes(QualType T, const ASTContext &Context) {
  if (!bytesOf(T, Context))
    return false;
  T = Context.getBaseElementType(T);
  if (T.isVolatileQualified())
    return false;
  const CXXRecordDecl *Record = T->getAsCXXRecordDecl();
  if (!Record || isPackedPair(*Record))
    return true;
  if (Record->isAggregate() && !Record->getNumBases() && !Record->isUnion() &&
      Record->hasSimpleCopyConstructor() && Record->hasSimpleCopyAssignment() &&
      Record->hasTrivialDestructor() && !T.isTriviallyCopyableType(Context))
    return llvm::all_of(Record->fields(), [&](const FieldDecl *Field) {
      return isPlainBytes(Field->getType(), Context);
    });
  if (!T.isTriviallyCopyableType(Context) ||
      !Record->hasTrivialCopyConstructor() ||
      !Record->hasCopyConstructorWithConstParam())
    return false;
  if (Record->needsImplicitCopyConstructor())
    return Record->hasSimpleCopyConstructor();
  return llvm::none_of(Record->ctors(), [](const CXXConstructorDecl *C) {
    return C->isCopyConstructor() &&
           (C->isDeleted() || C->isExplicit() || C->getAccess() != AS_public);
  });
}

unsigned bytesOf(QualType T, const ASTContext &Context) {
  if (T.isNull() || T->isDependentType() || T->isUndeducedType() ||
      T->isIncompleteType() || T->isReferenceType() || T->isFunctionType() ||
      !T->isConstantSizeType())
    return 0;
  return Context.getTypeSizeInChars(T).getQuantity();
}

unsigned alignmentOf(QualType T, const ASTContext &Context) {
  return bytesOf(T, Context) ? Context.getTypeAlignInChars(T).getQuantity() : 0;
}

unsigned sharedBytesOf(const VarDecl &V) {
  const ASTContext &Context = V.getASTContext();
  const unsigned Alignment =
      std::max(alignmentOf(Context.getBaseElementType(V.getType()), Context),
               V.getMaxAlignment() / CHAR_BIT);
  return bytesOf(V.getType(), Context) + (Alignment > 4 ? Alignment : 0);
}

unsigned localAlignmentOf(const VarDecl &V) {
  constexpr unsigned WidestAccess = 16;
  const ASTContext &Context = V.getASTContext();
  unsigned Bytes = bytesOf(V.getType(), Context);
  if (!Bytes)
    return 0;
  unsigned Declared = std::max<unsigned>(
      alignmentOf(V.getType(), Context),
      Context.toCharUnitsFromBits(V.getMaxAlignment()).getQuantity());
  if (!V.getType()->isArrayType())
    return Declared;
  return std::max<unsigned>(Declared, llvm::MinAlign(Bytes, WidestAccess));
}

} // namespace regopt
