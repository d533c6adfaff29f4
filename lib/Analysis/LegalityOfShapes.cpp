// Unrolling, inlining and a second copy of statements keep their meaning in
// C++. What can go wrong is that something must exist once, that threads part
// which must stay together, or that the compiler rounds otherwise.
#include "Analysis/Cooperation.h"
#include "Analysis/Cuda.h"
#include "Analysis/Legality.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace regopt {

std::optional<NamedValue> NamedValue::of(const Expr &E) {
  const Expr *Bare = E.IgnoreParenImpCasts();
  if (const auto *Mention = dyn_cast<DeclRefExpr>(Bare)) {
    const auto *V = dyn_cast<VarDecl>(Mention->getDecl());
    return V && !V->getType()->isReferenceType() ? std::optional(NamedValue{V})
                                                 : std::nullopt;
  }
  const auto *Member = dyn_cast<MemberExpr>(Bare);
  const auto *Field =
      Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  if (!Field || Field->isBitField() || Field->isMutable() ||
      Field->getType()->isReferenceType())
    return std::nullopt;
  std::optional<NamedValue> Whole;
  if (isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()))
    Whole.emplace();
  else if (!Member->isArrow())
    Whole = of(*Member->getBase());
  if (Whole)
    Whole->Members.push_back(Field);
  return Whole;
}

Verdict Legality::ofKnowingMore() const {
  // The compiler works out `expf` of a constant more exactly than the GPU.
  if (!Model.Whole.Codegen.Fuses &&
      Model.Whole.rounding().runsWithInexact(Model.Code))
    return Refusal{"it could change the last bits of a function such as "
                   "'expf', and -fmad=false asks for the same bits"};
  return ofAnyChange();
}

/// It gives a name that a second copy in the same function would give again.
static bool definesName(const Stmt *S) {
  static const llvm::Regex Name(R"((^|[;[:space:]])([[:alnum:]_$]+ *:([^:]|$)|)"
                                R"(\.(reg|shared|local|param)[.[:space:]]))");
  const auto *Asm = dyn_cast<GCCAsmStmt>(S);
  if (!Asm)
    return false;
  std::string Outside = Asm->getAsmString();
  int Depth = 0;
  for (char &C : Outside) {
    const bool WasInside = Depth > 0;
    Depth += (C == '{') - (C == '}' && WasInside);
    if (WasInside || Depth || C == '}')
      C = ';';
  }
  return Name.match(Outside);
}

Verdict Legality::ofRepeating(TokenIndex First, TokenIndex Last) const {
  const ArrayRef<const Stmt *> Nodes = Model.nodesIn(First, Last);
  auto HasName = [](const Body *Code) {
    return llvm::any_of(Code->Pieces, definesName);
  };
  if (llvm::any_of(Nodes, definesName) ||
      llvm::any_of(reachedBy(Model.Code, Nodes, Model.Whole), HasName))
    return Refusal{"its inline PTX defines a name outside braces"};
  return ofKnowingMore();
}

Verdict Legality::ofInlining(Inlining How) const {
  const FunctionDecl &F = Model.Code.Function;
  const bool IsLambda = isLambdaCallOperator(&F);
  if (How == Inlining::Never) {
    if (F.isConstexpr() && !IsLambda)
      return Refusal{"it is 'constexpr'"};
    if (F.isNoReturn())
      return Refusal{"it never returns"};
    if (!isa<CompoundStmt>(F.getBody()))
      return Refusal{"its body is a 'try' block"};
    InlinePtx &Ptx = Model.Whole.inlinePtx();
    if (Ptx.sharesScopeWithCallers(Model.Code) &&
        !Ptx.scopePiecesIn(Model.Code).empty())
      return Refusal{"its inline PTX shares a register with its callers"};
    if (Ptx.needsCarry(Model.Code, nullptr) ||
        Ptx.needsCarry(Model.Code,
                       cast<CompoundStmt>(F.getBody())->body_front()))
      return Refusal{"inline PTX needs the carry flag across its calls"};
    return ofCalls();
  }
  if (IsLambda)
    return Refusal{"it is a lambda; take the attribute off it instead"};
  if (F.isExternallyVisible() && !F.isInlined() &&
      !F.isTemplateInstantiation() &&
      Model.Whole.calls().hasUnseenCallers(Model.Code))
    return Refusal{"other files may call it, and would find no definition; "
                   "make it 'static' if none does"};
  for (const FunctionDecl *Each : F.redecls())
    if (const auto *Own = Each->getAttr<NoInlineAttr>();
        Own && !Model.Tokens.isRecorded(Own->getLocation()))
      return Refusal{"a library declares it '__noinline__'"};
  return ofRepeating(Model.firstOf(*F.getBody()),
                     Model.Tokens.indexOf(F.getBody()->getEndLoc()));
}

Verdict Legality::ofCopying(TokenIndex First, TokenIndex Last) const {
  const ArrayRef<const Stmt *> Nodes = Model.nodesIn(First, Last);
  // Each copy of a lambda or a class is another type, with its own functions,
  // and its own instantiations of the templates that it is passed to.
  const bool DefinesType = llvm::any_of(Nodes, definesType);
  auto HasOwnStatic = [](const Body *Code) {
    return (Code->Function.isTemplateInstantiation() ||
            Code->Function.getParentFunctionOrMethod()) &&
           llvm::any_of(Code->Nodes, declaresStatic);
  };
  if (llvm::any_of(Nodes, declaresStatic) ||
      (DefinesType &&
       llvm::any_of(Model.Whole.calls().reachedFrom(Model.Code), HasOwnStatic)))
    return Refusal{"a '__shared__' or 'static' variable would exist twice"};
  const FunctionDecl &F = Model.Code.Function;
  if (DefinesType && F.getDeclaredReturnType()->getContainedAutoType() &&
      !F.getReturnType()->isBuiltinType())
    return Refusal{"each copy could return a type of its own"};
  if (Flow.into(First, Last))
    return Refusal{"a jump leads into its statements"};
  return ofRepeating(First, Last);
}

bool Legality::staysTheSame(const NamedValue &Value, TokenIndex First,
                            TokenIndex Last) const {
  ParsedUnit &Whole = Model.Whole;
  if (!Value.Root)
    return Whole.owners().ofThis(Model.Code).IsFixed &&
           !(Whole.OutputIsKept && !Model.Tokens.Inactive.empty());
  if (!isAutomatic(*Value.Root))
    return isDeviceConstant(*Value.Root);
  const Local &L = *Model.Names.find(Value.Root);
  if (L.isLanguageConstant())
    return true;
  if (const LambdaCapture *Capture = captureOf(Model.Code.Function, Value.Root);
      L.Captured && (!Capture || Capture->getCaptureKind() != LCK_ByCopy))
    return false;
  auto Writes = [&](const Use &U) {
    return U.Does.Writes && (U.Mention || Whole.OutputIsKept);
  };
  if (!L.Total.Leaks && L.Total.Aliases.empty())
    return llvm::none_of(L.usesIn(First, Last), Writes);
  // A lambda or a reference may only read it.
  Effects Does;
  for (const Use &U : L.Uses)
    Does.add(U.Mention ? Whole.owners().Mentions.of(Model.Code, *U.Mention)
                       : U.Does);
  return !Does.Writes && !Does.Returned &&
         !Whole.Mentions.constructionLeaks(*Value.Root);
}

Verdict Legality::ofFixing(const NamedValue &Value, TokenIndex First,
                           TokenIndex Last) const {
  const VarDecl *Root = Value.Root;
  if (!staysTheSame(Value, First, Last))
    return Refusal{"it may change while the statements run"};
  const Local *Own = Model.Names.find(Root);
  if (Own && Own->Statement && !hasInitializer(*Root))
    return Refusal{"it may have no value yet; give it an initialiser"};
  // The outermost name, as the test will find it.
  const NamedDecl *Written =
      Root ? static_cast<const NamedDecl *>(Root) : Value.Members.front();
  if (const Local *Found = Model.Names.lookup(Written->getIdentifier(), First);
      Found && Found != Own)
    return Refusal{"another variable of that name hides it"};

  const bool IsUniform =
      Root && (isDeviceConstant(*Root) ||
               (isKernel(Model.Code.Function) && isa<ParmVarDecl>(Root) &&
                staysTheSame(Value, 0, Last)));
  if (IsUniform)
    return std::nullopt;
  auto [Known, IsNew] = Cooperation.try_emplace({First, Last});
  if (IsNew)
    Known->second =
        findCooperation(Model.Code, Model.nodesIn(First, Last), Model.Whole);
  if (!Known->second.empty())
    return Refusal{"threads may differ in it and take different copies, and " +
                   Known->second};
  return std::nullopt;
}

/// Clang's pass for the host has to decide, and sees no code for the device.
static bool mayDifferOnDevice(const Body &Kernel, ParsedUnit &Whole) {
  const SourceManager &SM = Whole.Context.getSourceManager();
  auto TestsPass = [](StringRef Text) {
    return Text.contains("CUDA_ARCH") || Text.contains("NV_IF_") ||
           Text.contains("NV_DISPATCH");
  };
  for (auto [File, Content] :
       llvm::make_range(SM.fileinfo_begin(), SM.fileinfo_end()))
    if (const FileID Id = SM.translateFile(File);
        Id.isValid() && Whole.Tokens.isRecorded(SM.getLocForStartOfFile(Id)) &&
        TestsPass(SM.getBufferData(Id)))
      return true;
  CallGraph::Set Code = Whole.calls().reachedFrom(Kernel);
  Code.insert(&Kernel);
  return llvm::any_of(Code, [&](const Body *Each) {
    const SourceRange Range = Each->Function.getSourceRange();
    return !SM.getFilename(SM.getExpansionLoc(Range.getBegin()))
                .contains("__clang_cuda_") &&
           TestsPass(Lexer::getSourceText(SM.getExpansionRange(Range), SM,
                                          Whole.Context.getLangOpts()));
  });
}

Verdict Legality::ofSmallerBlocks() const {
  ParsedUnit &Whole = Model.Whole;
  if (const std::string Why = findUseOfBlock(Model.Code, Whole); !Why.empty())
    return Refusal{"the kernel could tell, since " + Why};
  // Only Clang's own dialect has this attribute.
  if (Model.Code.Function.hasAttr<CUDAGlobalAttr>() &&
      !Whole.Context.getLangOpts().CUDAIsDevice &&
      mayDifferOnDevice(Model.Code, Whole))
    return Refusal{"the code tests '__CUDA_ARCH__', so Clang's pass for the "
                   "host cannot tell what the kernel does"};
  if (Whole.OutputIsKept && !Model.Tokens.Inactive.empty())
    return Refusal{"an inactive '#if' branch may let the kernel tell"};
  // Other warps could meet the fault that ptxas has there.
  if (Whole.calls().runsWithRecursion(Model.Code))
    return ofAnyChange();
  return std::nullopt;
}

} // namespace regopt
