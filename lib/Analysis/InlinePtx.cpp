#include "Analysis/InlinePtx.h"

#include "Analysis/Constness.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace regopt {

using Words = SmallVector<StringRef, 16>;

/// With its "C" operands, which are text, and without comments.
static std::string textOf(const GCCAsmStmt &Asm, const ASTContext &Context) {
  const std::string Written = Asm.getAsmString();
  std::string Text;
  for (StringRef Rest = Written; !Rest.empty();) {
    StringRef Operand = Rest;
    unsigned Index = 0;
    if (Rest.starts_with("//")) {
      Rest = Rest.drop_until([](char C) { return C == '\n'; });
    } else if (Rest.starts_with("/*")) {
      Rest = Rest.split("*/").second;
    } else if (Operand.consume_front("%") &&
               !Operand.consumeInteger(10, Index) &&
               (Index -= Asm.getNumOutputs()) < Asm.getNumInputs() &&
               Asm.getInputConstraint(Index) == "C") {
      // One that cannot be read may be any instruction.
      Text += Asm.getInputExpr(Index)
                  ->tryEvaluateString(const_cast<ASTContext &>(Context))
                  .value_or(" addc. wgmma.fence ");
      Rest = Operand;
    } else {
      Text += Rest.front();
      Rest = Rest.drop_front();
    }
  }
  return Text;
}

/// Opcodes with their qualifiers, names and numbers.
static Words wordsOf(StringRef Text) {
  Words All;
  llvm::SplitString(Text, All, " \t\r\n,;{}[]()<>+-!@|");
  return All;
}

/// Whether each of its instructions runs whenever the piece does.
static bool runsWhole(StringRef Text) { return !Text.contains('@'); }

static bool readsCarry(StringRef Word) {
  return Word.starts_with("addc.") || Word.starts_with("subc.") ||
         Word.starts_with("madc.");
}

static bool setsCarry(StringRef Word) {
  return Word.contains(".cc.") || Word.ends_with(".cc");
}

static PtxFlow::Change carryChange(const GCCAsmStmt &Asm,
                                   const ASTContext &Context) {
  const std::string Text = textOf(Asm, Context);
  bool Sets = false;
  for (StringRef Word : wordsOf(Text)) {
    if (readsCarry(Word) && !Sets)
      return {.Sets = 1};
    Sets |= setsCarry(Word) && runsWhole(Text);
  }
  return {.Clears = Sets};
}

static PtxFlow::Change unusedCarryChange(const GCCAsmStmt &Asm,
                                         const ASTContext &Context) {
  const std::string Text = textOf(Asm, Context);
  PtxFlow::Change Last;
  for (StringRef Word : wordsOf(Text))
    if (setsCarry(Word) || readsCarry(Word))
      Last = {setsCarry(Word), !setsCarry(Word)};
  return Last;
}

static bool isZero(StringRef Operand, const GCCAsmStmt &Asm,
                   const ASTContext &Context) {
  unsigned Index = 0;
  if (!Operand.consume_front("%"))
    return Operand == "0";
  return !Operand.getAsInteger(10, Index) && Index >= Asm.getNumOutputs() &&
         Index - Asm.getNumOutputs() < Asm.getNumInputs() &&
         constantValue(Asm.getInputExpr(Index - Asm.getNumOutputs()),
                       Context) == 0;
}

static PtxFlow::Change flightChange(const GCCAsmStmt &Asm,
                                    const ASTContext &Context) {
  enum { Multiplying = 1, Loading = 2, Storing = 4 };
  const std::string Text = textOf(Asm, Context);
  const Words All = wordsOf(Text);
  PtxFlow::Change Total;
  auto Wait = [&](unsigned For) {
    if (runsWhole(Text)) {
      Total.Sets &= ~For;
      Total.Clears |= For;
    }
  };
  for (auto [Index, Word] : llvm::enumerate(All))
    if (Word.starts_with("wgmma.fence") || Word.starts_with("wgmma.mma_async"))
      Total.Sets |= Multiplying;
    else if (Word.starts_with("tcgen05.ld"))
      Total.Sets |= Loading;
    else if (Word.starts_with("tcgen05.st"))
      Total.Sets |= Storing;
    else if (Word.starts_with("tcgen05.wait::ld"))
      Wait(Loading);
    else if (Word.starts_with("tcgen05.wait::st"))
      Wait(Storing);
    else if (Word.starts_with("wgmma.wait_group") && Index + 1 < All.size() &&
             isZero(All[Index + 1], Asm, Context))
      Wait(Multiplying);
  return Total;
}

/// Adds the variables that are still declared when the piece ends.
static void addOpenNames(StringRef Text, llvm::StringSet<> &Names) {
  const int Left = Text.count('{') - Text.count('}');
  for (StringRef Space : wordsOf(Text)) {
    const StringRef Before = Text.take_front(Space.data() - Text.data());
    if (!Space.starts_with(".") ||
        !llvm::is_contained({"reg", "shared", "local", "param"},
                            Space.drop_front().split('.').first) ||
        int(Before.count('{') - Before.count('}')) > Left)
      continue;
    for (StringRef Word :
         wordsOf(Text.drop_front(Before.size()).split(';').first))
      // `r<4>` declares r0 to r3.
      if (const StringRef Stem = Word.rtrim("0123456789");
          !Stem.empty() && !Stem.starts_with("."))
        Names.insert(Stem);
  }
}

InlinePtx::InlinePtx(const CallGraph &Calls)
    : Calls(Calls), Carry(Calls, PtxFlow::Backward, carryChange),
      SureCarry(Calls, PtxFlow::Backward, carryChange, PtxFlow::Doubt::Clear),
      Unused(Calls, PtxFlow::Forward, unusedCarryChange),
      Flight(Calls, PtxFlow::Forward, flightChange),
      WithFlights(Calls.withCallees(Flight.setters())) {
  std::vector<std::pair<const Body *, const GCCAsmStmt *>> Pieces;
  llvm::StringSet<> Registers;
  for (const Body *Code : Calls.functions())
    for (const GCCAsmStmt *Asm : Code->Pieces) {
      Pieces.emplace_back(Code, Asm);
      addOpenNames(textOf(*Asm, Code->Function.getASTContext()), Registers);
      LooseCarry |= !Asm->isVolatile() &&
                    carryChange(*Asm, Code->Function.getASTContext()).Sets;
    }
  for (auto [Code, Asm] : Pieces) {
    const std::string Text = textOf(*Asm, Code->Function.getASTContext());
    if (llvm::count(Text, '{') != llvm::count(Text, '}') ||
        llvm::any_of(wordsOf(Text), [&](StringRef Word) {
          return Registers.contains(Word.rtrim("0123456789"));
        })) {
      ScopePieces.insert(Asm);
      WithScopes.insert(Code);
    }
  }
  WithScopes = Calls.withCallers(std::move(WithScopes));
}

std::vector<const Stmt *> InlinePtx::scopePiecesIn(const Body &Code) const {
  std::vector<const Stmt *> Found;
  if (WithScopes.contains(&Code))
    llvm::copy_if(Code.Nodes, std::back_inserter(Found), [&](const Stmt *S) {
      return ScopePieces.contains(S) ||
             llvm::any_of(Calls.targetsOf(*S), [&](const Body *Target) {
               return WithScopes.contains(Target);
             });
    });
  return Found;
}

bool InlinePtx::sharesScopeWithCallers(const Body &Code) const {
  const CallGraph::Set Path = Calls.withCallers(Calls.callersOf(Code));
  for (const Body *Caller : Path)
    for (const Stmt *S : scopePiecesIn(*Caller))
      if (llvm::none_of(Calls.targetsOf(*S), [&](const Body *Target) {
            return Target == &Code || Path.contains(Target);
          }))
        return true;
  return false;
}

} // namespace regopt
