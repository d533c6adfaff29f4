#include "Analysis/AddressGraph.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVector.h"

namespace regopt {

AddressGraph::Node AddressGraph::add() {
  Cells.push_back({Node(Cells.size())});
  return Cells.size() - 1;
}

AddressGraph::Node AddressGraph::leader(Node Value) const {
  while (Cells[Value].Leader != Value)
    Value = Cells[Value].Leader = Cells[Cells[Value].Leader].Leader;
  return Value;
}

AddressGraph::Node AddressGraph::content(Node Address) {
  Address = leader(Address);
  if (Address && !Cells[Address].Content) {
    const Node Fresh = add();
    Cells[Address].Content = Fresh;
  }
  return Cells[Address].Content;
}

void AddressGraph::taint(Node From, Node To) {
  if (From && To)
    Edges.emplace_back(From, To);
}

void AddressGraph::flow(Node From, Node To) {
  if (!From || !To)
    return;
  taint(From, To);
  const Node Pointed = content(From);
  merge(Pointed, content(To));
}

void AddressGraph::merge(Node A, Node B) {
  while (A && B && (A = leader(A)) != (B = leader(B))) {
    Cells[B].Leader = A;
    if (!Cells[A].Content)
      std::swap(Cells[A].Content, Cells[B].Content);
    A = Cells[A].Content;
    B = Cells[B].Content;
  }
}

void AddressGraph::markRestricted(Node Pointer, bool MayBeFreed) {
  if (Pointer)
    Restricted.emplace_back(Pointer, MayBeFreed);
}

void AddressGraph::markWritten(Node Address) {
  if (Address)
    Written.push_back(Address);
}

void AddressGraph::markWinding(Node Value) {
  if (Value)
    Winding.push_back(Value);
}

void AddressGraph::solve() {
  using Neighbours = std::vector<llvm::SmallVector<Node, 1>>;
  using Set = llvm::SetVector<Node>;
  Neighbours Sinks(Cells.size()), Sources(Cells.size()), Pointers(Cells.size());
  for (auto [From, To] : Edges) {
    Sinks[leader(From)].push_back(leader(To));
    Sources[leader(To)].push_back(leader(From));
  }
  for (auto [Value, Each] : llvm::enumerate(Cells))
    if (Each.Leader == Value && Each.Content)
      Pointers[leader(Each.Content)].push_back(Value);
  auto Spread = [](Set &Found, std::initializer_list<const Neighbours *> Ways) {
    for (size_t Next = 0; Next < Found.size(); ++Next)
      for (const Neighbours *Way : Ways)
        Found.insert_range((*Way)[Found[Next]]);
  };

  auto SourcesOf = [&](const std::vector<Node> &Values) {
    Set Found;
    for (Node Value : Values)
      Found.insert(leader(Value));
    Spread(Found, {&Sources});
    return Found;
  };
  const Set Writing = SourcesOf(Written), Wound = SourcesOf(Winding);
  Set Holding, Leading;
  for (auto [Pointer, MayBeFreed] : Restricted) {
    const Node Seed = leader(Pointer);
    Cell &Own = Cells[Seed];
    Own.Winds = Wound.contains(Seed);
    Own.IsWritten = Writing.contains(Seed);
    AnyWritten |= Own.IsWritten;
    if (Own.IsWritten && !(MayBeFreed && Own.Winds))
      Holding.insert(Seed);
  }
  Spread(Holding, {&Sinks});
  for (Node Value : Holding) {
    Cells[Value].Tainted.Holds = true;
    Leading.insert_range(Pointers[Value]);
  }
  Spread(Leading, {&Sinks, &Pointers});
  for (Node Value : Leading)
    Cells[Value].Tainted.LeadsTo = true;
}

} // namespace regopt
