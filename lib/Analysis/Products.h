// The stretches between a product and the sum that the compiler may fuse it
// with. A boundary there makes it round twice. This steers the search alone.
#ifndef REGOPT_ANALYSIS_PRODUCTS_H
#define REGOPT_ANALYSIS_PRODUCTS_H

#include "Analysis/ParsedUnit.h"
#include "llvm/ADT/BitVector.h"

namespace regopt {

class OpenProducts {
public:
  explicit OpenProducts(const FunctionModel &Model);

  /// Whether one is made before that token, and added at it or later.
  bool crosses(TokenIndex At) const {
    return At - First < Open.size() && Open[At - First];
  }

private:
  TokenIndex First;
  /// For each token of the function's body.
  llvm::BitVector Open;
};

} // namespace regopt

#endif
