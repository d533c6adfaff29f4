#include "Analysis/RegisterRequests.h"

#include "Target/Gpu.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace regopt {

constexpr StringRef Opcode = "setmaxnreg.";

/// A number, or `%N` for an operand that is a constant.
static std::optional<unsigned> countOf(StringRef Operand, const GCCAsmStmt &Asm,
                                       const ASTContext &Context) {
  const bool IsReference = Operand.consume_front("%");
  unsigned Number = 0;
  if (Operand.getAsInteger(0, Number))
    return std::nullopt;
  if (!IsReference)
    return Number;
  Number -= Asm.getNumOutputs();
  Expr::EvalResult Result;
  if (Number >= Asm.getNumInputs() ||
      Asm.getInputExpr(Number)->isValueDependent() ||
      !Asm.getInputExpr(Number)->EvaluateAsInt(Result, Context))
    return std::nullopt;
  return Result.Val.getInt().getLimitedValue(MaxRegistersPerThread + 1);
}

/// Where a string with the opcode lies in an inactive `#if` branch of F.
static SourceLocation findUncompiled(const FunctionDecl &F) {
  const ASTContext &Context = F.getASTContext();
  const SourceManager &SM = Context.getSourceManager();
  const CharSourceRange Range =
      SM.getExpansionRange(F.getBody()->getSourceRange());
  const StringRef Text = Lexer::getSourceText(Range, SM, Context.getLangOpts());
  for (size_t At = 0; (At = Text.find(Opcode, At)) != StringRef::npos; ++At) {
    const auto [Above, Line] = Text.take_front(At).rsplit('\n');
    if (Above.contains("#if") && Line.contains('"') && !Line.contains("//"))
      return Range.getBegin().getLocWithOffset(At);
  }
  return {};
}

std::vector<RegisterRequest> findRegisterRequests(const Body &Code,
                                                  const Recording &Tokens) {
  std::vector<RegisterRequest> All;
  for (const Stmt *S : Code.Nodes) {
    const auto *Asm = dyn_cast<GCCAsmStmt>(S);
    if (!Asm)
      continue;
    const std::string Ptx = Asm->getAsmString();
    for (StringRef Rest = Ptx; Rest.contains(Opcode);) {
      Rest = Rest.split(Opcode).second;
      const StringRef Operand =
          Rest.split(';').first.split(".u32").second.trim();
      All.push_back({Tokens.position(Asm->getAsmLoc()),
                     !Rest.starts_with("dec"),
                     countOf(Operand, *Asm, Code.Function.getASTContext())});
    }
  }
  if (All.empty())
    if (SourceLocation At = findUncompiled(Code.Function); At.isValid())
      All.push_back({Tokens.position(At)});
  return All;
}

} // namespace regopt
