#include "Analysis/Cuda.h"
#include "Analysis/Kernels.h"
#include "Analysis/Reshaping.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

/// An earlier round has added the words, for another target.
static bool isMarkedElsewhere(const ParmVarDecl &Written,
                              const Recording &Tokens) {
  for (TokenIndex At = Tokens.indexOf(Written.getLocation());
       !Tokens[--At].Tok.is(tok::eof);) {
    const auto &[Tok, Origin] = Tokens[At];
    if (Origin == RecordedToken::Parsed &&
        Tok.isOneOf(tok::comma, tok::l_paren) &&
        At < Tokens.indexOf(Written.getBeginLoc()))
      break;
    if (Tok.is(tok::identifier) &&
        Tok.getIdentifierInfo()->isStr("__grid_constant__"))
      return true;
  }
  return false;
}

void describeGridConstants(const FunctionModel &Model, const Legality &Legal,
                           MarkFacts &Mark) {
  const Recording &Tokens = Model.Tokens;
  const FunctionDecl &F = Model.Code.Function, &Written = writtenDefinition(F);
  for (const Word &Name : Mark.Parsed.GridConstants) {
    auto IsNamed = [&](const NamedDecl *D) {
      return D->getName() == Name.Text;
    };
    const auto *Found = llvm::find_if(Written.parameters(), IsNamed);
    const auto *Own = llvm::find_if(F.parameters(), IsNamed);
    if (!isKernel(F) || Found == Written.param_end()) {
      Mark.Problems.error(Mark.where(),
                          "'grid_constant' takes the parameters of a "
                          "'__global__' function, and '" +
                              Name.Text + "' is none");
      continue;
    }
    if (Own == F.param_end() || isGridConstant(**Own) ||
        isMarkedElsewhere(**Found, Tokens))
      continue;
    ParameterFacts &Facts = Mark.Shape.Parameters.emplace_back(ParameterFacts{
        .Name = Name.Text,
        .WhyNot = reasonOf(Legal.ofConstParameter(*Model.Names.find(*Own)))});
    for (const FunctionDecl *Each : Written.redecls()) {
      const ParmVarDecl &Declared =
          *Each->getParamDecl(Found - Written.param_begin());
      Facts.Declarations.emplace_back(
          Tokens.spotBefore(Tokens.indexOf(Declared.getBeginLoc()), true),
          Declared.getType().isConstQualified());
    }
  }
}

} // namespace regopt
