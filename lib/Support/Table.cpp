#include "Support/Table.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace regopt {

void printColumns(raw_ostream &OS, ArrayRef<Row> Rows) {
  std::vector<size_t> Widths(Rows.front().size());
  for (const Row &Cells : Rows)
    for (auto [Width, Cell] : zip(Widths, Cells))
      Width = std::max(Width, Cell.size());
  for (const Row &Cells : Rows) {
    OS << "  " << left_justify(Cells.front(), Widths.front());
    for (size_t I = 1; I + 1 < Cells.size(); ++I)
      OS << "  " << right_justify(Cells[I], Widths[I]);
    OS << "  " << Cells.back() << '\n';
  }
}

} // namespace regopt
