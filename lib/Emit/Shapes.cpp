// `unroll`, `inline(always)` and `launch`:
//
//   for (...)          ->  REGOPT_UNROLL_BY(4) for (...)
//   void f()           ->  inline __attribute__((always_inline)) void f()
//   k<<<g, b>>>(x);    ->  REGOPT_IN_BLOCKS_OF((64), g, b)
//                          k<<<regopt_launch.grid, regopt_launch.block>>>(x);
#include "Emit/Edit.h"
#include "llvm/ADT/ArrayRef.h"

using namespace llvm;

namespace regopt {

static void emitUnrolling(const MarkFacts &Mark, Dialect For, Edits &Out) {
  const LoopFacts &Loop = *Mark.Shape.Loop;
  const std::map<Quantity, Word> &Numbers = Mark.Parsed.Numbers;
  Out.Changes.push_back(
      {Loop.Start,
       Numbers.empty()
           ? "REGOPT_UNROLL_FULLY"
           : "REGOPT_UNROLL_BY(" + Numbers.at(Quantity::Unroll).Text + ")",
       Rank::Unroll});
  // nvcc heeds a loop's last pragma, and Clang allows just one.
  if (For == Dialect::Clang)
    for (const Spot &Hint : Loop.OwnHints)
      Out.Changes.push_back({Hint, ""});
  Out.need(Mark.Home, {Support::Unroll});
}

static void emitInlining(const InlinedFunction &Function, Edits &Out) {
  // nvcc ignores the attribute without the keyword.
  Out.Changes.push_back({Function.Head,
                         std::string(Function.SaysInline ? "" : "inline ") +
                             "__attribute__((always_inline))",
                         Rank::Declaration, Function.OnHostToo});
  for (const Spot &Keyword : Function.Noinlines)
    Out.Changes.push_back({Keyword, "", Rank::Replace, Function.OnHostToo});
}

/// Of several directives on one launch, the first whose condition holds counts.
static void emitLaunch(ArrayRef<const MarkFacts *> Marks, Edits &Out) {
  const auto &[Start, Sizes, SizesText] = *Marks.front()->Shape.Launch;
  std::string Threads = "0";
  for (const MarkFacts *Mark : reverse(Marks)) {
    const std::string &When = Mark->Parsed.When.Text,
                      Own = "(" +
                            Mark->Parsed.Numbers.at(Quantity::Threads).Text +
                            ")";
    Threads =
        When.empty() ? Own : "((" + When + ") ? " + Own + " : " + Threads + ")";
  }
  Out.Changes.push_back(
      {Start, "REGOPT_IN_BLOCKS_OF(" + Threads + ", " + SizesText + ")"});
  Out.Changes.push_back({{Sizes}, "regopt_launch.grid, regopt_launch.block"});
  Out.need(Marks.front()->Home, {Support::Launch});
}

void emitShapes(const Plan &Planned, Dialect For, Edits &Out) {
  // A loop's last directive counts, and not the unrolling that `place` adds.
  std::map<SourcePos, const MarkFacts *> ByLoop;
  for (const MarkFacts *Mark : Planned.Loops)
    ByLoop[Mark->Shape.Loop->Start.Span.Begin] = Mark;
  erase_if(Out.Changes, [&](const Edit &Old) {
    return Old.Order == Rank::Unroll && !Old.At.Macro &&
           ByLoop.contains(Old.At.Span.Begin);
  });
  for (const MarkFacts *Mark : make_second_range(ByLoop))
    emitUnrolling(*Mark, For, Out);
  for (const InlinedFunction *Function : Planned.Inlined)
    emitInlining(*Function, Out);
  std::map<SourcePos, std::vector<const MarkFacts *>> ByLaunch;
  for (const MarkFacts *Mark : Planned.Launches)
    ByLaunch[Mark->Shape.Launch->Sizes.Begin].push_back(Mark);
  for (const auto &Marks : make_second_range(ByLaunch))
    emitLaunch(Marks, Out);
}

} // namespace regopt
