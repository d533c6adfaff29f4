#include "Analysis/Blocks.h"

using namespace clang;

namespace regopt {

static const Stmt *withoutLabels(const Stmt *S) {
  while (true) {
    if (const auto *Label = dyn_cast<LabelStmt>(S))
      S = Label->getSubStmt();
    else if (const auto *Case = dyn_cast<SwitchCase>(S))
      S = Case->getSubStmt();
    else
      return S;
  }
}

std::vector<BlockEntry> entriesOf(const CompoundStmt &Block,
                                  const Recording &Tokens) {
  std::vector<BlockEntry> Entries;
  TokenIndex First = Tokens.indexOf(Block.getLBracLoc()) + 1;
  for (const Stmt *S : Block.body()) {
    if (isa<NullStmt>(S))
      continue;
    TokenIndex Last = Tokens.lastOf(*S);
    Entries.push_back({withoutLabels(S), First, Last, withoutLabels(S) != S});
    First = Last + 1;
  }
  return Entries;
}

bool fallsThrough(const Stmt *S) {
  if (!S)
    return true;
  S = withoutLabels(S);
  if (const auto *Block = dyn_cast<CompoundStmt>(S))
    return Block->body_empty() || fallsThrough(Block->body_back());
  if (const auto *If = dyn_cast<IfStmt>(S))
    return fallsThrough(If->getThen()) || fallsThrough(If->getElse());
  return !isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(S);
}

const Stmt *withoutHints(const Stmt *S) {
  while (const auto *Hinted = dyn_cast_or_null<AttributedStmt>(S))
    S = Hinted->getSubStmt();
  return S;
}

static bool isPrefix(const Stmt *S, const Recording &Tokens) {
  return isa_and_nonnull<IfStmt>(S) &&
         Tokens[Tokens.indexOf(S->getBeginLoc())].Origin ==
             RecordedToken::Injected;
}

const Stmt *statementAfter(const Stmt &Directive, const Body &Code,
                           const Recording &Tokens) {
  const Stmt *Own = &Directive;
  while (isa_and_nonnull<Expr, LabelStmt, SwitchCase>(Code.parent(Own)))
    Own = Code.parent(Own);
  const Stmt *Next = Code.parent(Own);
  if (const auto *Block = dyn_cast_or_null<CompoundStmt>(Next)) {
    auto IsPassed = [&](const Stmt *S) {
      const RecordedDirective *D = Tokens.directiveOf(*S);
      return D && D->Parsed.Kind != DirectiveKind::End;
    };
    const auto *Found = std::find_if_not(llvm::find(Block->body(), Own) + 1,
                                         Block->body_end(), IsPassed);
    Next = Found == Block->body_end() ? nullptr : *Found;
  } else if (!isPrefix(Next, Tokens)) {
    return nullptr;
  }
  while (isPrefix(Next, Tokens))
    Next = cast<IfStmt>(Next)->getElse();
  return withoutHints(Next);
}

Jumps::Jumps(const FunctionModel &Model) {
  auto Enclosing = [&](const Stmt *S, bool Loops, bool Switches) {
    while (S && !(Loops && isLoop(*S)) && !(Switches && isa<SwitchStmt>(S)))
      S = Model.Code.parent(S);
    return S ? Model.firstOf(*S) : 0;
  };
  for (const Stmt *S : Model.Code.Nodes) {
    if (isa<ReturnStmt>(S)) {
      ByOrigin.push_back({S, Model.firstOf(*S), 0});
    } else if (isa<BreakStmt, ContinueStmt>(S)) {
      ByOrigin.push_back(
          {S, Model.firstOf(*S), Enclosing(S, true, isa<BreakStmt>(S))});
    } else if (isa<SwitchCase>(S)) {
      ToLabels.push_back({S, Enclosing(S, false, true), Model.firstOf(*S)});
    } else if (const auto *Goto = dyn_cast<GotoStmt>(S);
               Goto && Goto->getLabel()->getStmt()) {
      ByOrigin.push_back(
          {S, Model.firstOf(*S), Model.firstOf(*Goto->getLabel()->getStmt())});
      ToLabels.push_back(ByOrigin.back());
      HasLabels = true;
    }
  }
  llvm::stable_sort(ByOrigin, [](auto &A, auto &B) { return A.From < B.From; });
  llvm::stable_sort(ToLabels, [](auto &A, auto &B) { return A.To < B.To; });
}

static ArrayRef<Jump> within(ArrayRef<Jump> Sorted, TokenIndex Jump::*Key,
                             TokenIndex First, TokenIndex Last) {
  return {
      llvm::partition_point(Sorted, [&](auto &J) { return J.*Key < First; }),
      llvm::partition_point(
          Sorted, [&](auto &J) { return J.*Key <= Last || J.*Key < First; })};
}

ArrayRef<Jump> Jumps::from(TokenIndex First, TokenIndex Last) const {
  return within(ByOrigin, &Jump::From, First, Last);
}

const Jump *Jumps::into(TokenIndex First, TokenIndex Last) const {
  for (const Jump &J : within(ToLabels, &Jump::To, First, Last))
    if (J.From < First || J.From > Last)
      return &J;
  return nullptr;
}

} // namespace regopt
