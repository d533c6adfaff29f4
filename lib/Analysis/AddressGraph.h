// Values that may be addresses, and how they flow into each other. A value
// flows one way. What two values point to is merged once one flows into the
// other, since a store through either is seen through both.
#ifndef REGOPT_ANALYSIS_ADDRESSGRAPH_H
#define REGOPT_ANALYSIS_ADDRESSGRAPH_H

#include <vector>

namespace regopt {

/// How a value stands to memory that is written through a restricted pointer.
struct Taint {
  /// It is, or contains, an address in that memory.
  bool Holds = false;
  /// It is, or contains, the address of a tainted value.
  bool LeadsTo = false;

  explicit operator bool() const { return Holds || LeadsTo; }
};

class AddressGraph {
public:
  using Node = unsigned;
  /// A value that is no address. Each operation on it does nothing.
  static constexpr Node None = 0;

  Node add();
  /// The values that are stored where Address points.
  Node content(Node Address);
  void flow(Node From, Node To);
  /// From's taint reaches To, and their contents stay apart.
  void taint(Node From, Node To);
  void merge(Node A, Node B);
  /// One that MayBeFreed loses its qualifier if it winds, and taints nothing.
  void markRestricted(Node Pointer, bool MayBeFreed = false);
  void markWritten(Node Address);
  /// The value is chosen, stored, returned or made a number.
  void markWinding(Node Value);

  /// Taints what flows from each restricted pointer that is written through.
  void solve();
  Taint taintOf(Node Value) const { return Cells[leader(Value)].Tainted; }
  /// For a restricted pointer, of all that flows from it.
  bool isWritten(Node Pointer) const {
    return Cells[leader(Pointer)].IsWritten;
  }
  bool winds(Node Pointer) const { return Cells[leader(Pointer)].Winds; }
  bool isAnyWritten() const { return AnyWritten; }

private:
  struct Cell {
    mutable Node Leader = None;
    Node Content = None;
    Taint Tainted;
    bool Winds = false, IsWritten = false;
  };

  Node leader(Node Value) const;

  std::vector<Cell> Cells = {{}};
  std::vector<std::pair<Node, Node>> Edges;
  std::vector<std::pair<Node, bool>> Restricted;
  std::vector<Node> Written, Winding;
  bool AnyWritten = false;
};

} // namespace regopt

#endif
