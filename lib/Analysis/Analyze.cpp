#include "Analysis/Analyze.h"

#include "Analysis/Cuda.h"
#include "Analysis/Exports.h"
#include "Analysis/Kernels.h"
#include "Analysis/Outlines.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

/// Notes the macros that hold a directive. One that holds nothing else needs no
/// expanding: its use is the directive.
static void findHidden(ParsedUnit &Whole, Facts &Out) {
  const Recording &Tokens = Whole.Tokens;
  for (const RecordedDirective &D : Tokens.Directives) {
    if (D.Range.getBegin().isFileID())
      continue;
    TokenIndex Pragma = Tokens.indexOf(D.Range.getBegin());
    auto [First, Last] = Tokens.expansionAround(Pragma);
    bool Alone = true;
    for (TokenIndex At = First; At <= Last; ++At)
      Alone &= At == Pragma || Tokens[At].Origin == RecordedToken::Injected;
    if (Alone)
      continue;
    const Body *Around = nullptr;
    for (const Body *Code : Whole.Functions) {
      const Stmt &Braces = *Code->Function.getBody();
      if (Tokens.indexOf(Braces.getBeginLoc()) < Pragma &&
          Pragma < Tokens.indexOf(Braces.getEndLoc()) &&
          (!Around || runsOnHost(Code->Function)))
        Around = Code;
    }
    Out.Hidden.push_back(
        Tokens.macroUse(Pragma, Around && runsOnHost(Around->Function)));
  }
}

Facts analyze(ASTContext &Context, const Recording &Tokens,
              ArrayRef<const FunctionDecl *> Instantiated,
              const RewriteOptions &Options) {
  Facts Out;
  Out.Diags = Tokens.Diags;
  Out.MacroNames = Tokens.MacroNames;
  Out.SkippedDirective = Tokens.SkippedDirective;
  for (const RecordedDirective &D : Tokens.Directives)
    Out.Directives.push_back(Tokens.position(D.Range.getBegin()));
  for (const ParseError &Error : Tokens.Errors)
    if (Tokens.pragmaInArguments(Error).starts_with("regopt"))
      Out.Diags
          .error(Tokens.position(Error.Where),
                 "a '#pragma' cannot stand inside the arguments of a macro")
          .advise("write it as '_Pragma(\"regopt ...\")'");
  for (const Diagnostic &Malformed : Out.Diags.distinct())
    if (Malformed.Level == Severity::Error)
      Out.Directives.push_back(Malformed.Where);
  for (const ParseError &Error : Tokens.Errors)
    if (Error.Fatal) {
      Out.Diags.error(Tokens.position(Error.Where), Error.Message);
      Out.ParseFailed = true;
    }
  if (Out.Diags.hasErrors() ||
      (Tokens.Directives.empty() && !Options.DescribeAllKernels &&
       !Options.WantOutlines))
    return Out;
  ParsedUnit Whole(Context, Tokens, Instantiated, Options);
  findHidden(Whole, Out);
  Marks Marked(Whole, Out);
  describeKernels(Whole, Marked, Out);
  describeExports(Whole, Marked, Out);
  Out.WritesRestricted = !Out.Marks.empty() && Whole.addresses().isAnyWritten();
  if (Options.WantOutlines)
    Out.Outlines = outlineFunctions(Whole);
  std::map<std::string, const KernelFacts *> BySymbol;
  for (const KernelFacts &Kernel : Out.Kernels)
    BySymbol[Kernel.Mangled] = &Kernel;
  for (FunctionOutline &Outline : Out.Outlines)
    if (const KernelFacts *Kernel = BySymbol[Outline.Mangled])
      for (const KernelHint &Hint : Kernel->Hints)
        if (Hint.Removable)
          Outline.BoundAttributes.push_back(*Hint.Removable);
  return Out;
}

} // namespace regopt
