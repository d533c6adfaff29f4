// A small table in plain text.
#ifndef REGOPT_SUPPORT_TABLE_H
#define REGOPT_SUPPORT_TABLE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace regopt {

using Row = std::vector<std::string>;

/// The first and the last column hold words, and the others figures.
void printColumns(llvm::raw_ostream &OS, llvm::ArrayRef<Row> Rows);

} // namespace regopt

#endif
