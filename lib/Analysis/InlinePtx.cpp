#include "Analysis/InlinePtx.h"

using namespace clang;

namespace regopt {

InlinePtx::InlinePtx(const FunctionModel &Model)
    : All(Model.Whole.Definitions) {
  for (const Stmt *S : Model.Code.Nodes) {
    if (Carry Flag = carryOf(*S); Flag != Carry::Untouched)
      Carries[Model.Tokens.indexOf(S->getEndLoc())] = Flag;
    if (const auto *Asm = dyn_cast<GCCAsmStmt>(S)) {
      std::string Text = Asm->getAsmString();
      SharesScope |= llvm::count(Text, '{') != llvm::count(Text, '}') ||
                     Text.find(".reg") < Text.find('{');
      Pieces.push_back(Model.firstOf(*S));
    }
  }
}

InlinePtx::Carry InlinePtx::carryOf(const Stmt &S) {
  if (const auto *Asm = dyn_cast<GCCAsmStmt>(&S)) {
    std::string Text = Asm->getAsmString();
    size_t Set = Text.find(".cc.");
    if (std::min({Text.find("addc."), Text.find("subc."), Text.find("madc.")}) <
        Set)
      return Carry::Needed;
    return Set == std::string::npos ? Carry::Untouched : Carry::Set;
  }
  std::optional<Invocation> Call = Invocation::of(&S);
  const Body *Callee = Call ? All.of(Call->Callee) : nullptr;
  if (Callee && OfCallee.try_emplace(Callee, Carry::Untouched).second) {
    Carry Flag = firstCarryIn(Callee->Function.getBody());
    OfCallee[Callee] = Flag;
  }
  return OfCallee.lookup(Callee);
}

InlinePtx::Carry InlinePtx::firstCarryIn(const Stmt *S) {
  if (!S)
    return Carry::Untouched;
  for (const Stmt *Child : S->children())
    if (Carry Flag = firstCarryIn(Child); Flag != Carry::Untouched)
      return Flag;
  return carryOf(*S);
}

std::optional<TokenIndex> InlinePtx::needsCarry(TokenIndex At) const {
  auto Next = Carries.lower_bound(At);
  if (Next == Carries.end() || Next->second != Carry::Needed)
    return std::nullopt;
  return Next->first;
}

std::optional<TokenIndex> InlinePtx::spanning(TokenIndex First,
                                              TokenIndex Last) const {
  if (SharesScope && (Pieces.front() < First || Pieces.back() > Last))
    for (TokenIndex At : Pieces)
      if (At >= First && At <= Last)
        return At;
  std::optional<TokenIndex> Needy = needsCarry(First);
  return Needy ? Needy : needsCarry(Last + 1);
}

} // namespace regopt
