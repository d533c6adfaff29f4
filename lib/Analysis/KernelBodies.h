// The lambdas and functors that a kernel is instantiated with, and runs.
#ifndef REGOPT_ANALYSIS_KERNELBODIES_H
#define REGOPT_ANALYSIS_KERNELBODIES_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

/// A call operator that a kernel reaches, of a class in the kernel's type.
struct CarriedOperator {
  const Body *Code;
  /// As the kernel's type has it: the operator's class, or one derived from it.
  const clang::CXXRecordDecl *Class;
};

/// Outermost first. A library's own lambda leads on to the template arguments
/// of the function that holds it.
std::vector<CarriedOperator> carriedBy(const Body &Kernel, ParsedUnit &Whole);

/// The one of them that a user would call the kernel, or null.
const CarriedOperator *bodyAmong(llvm::ArrayRef<CarriedOperator> All,
                                 const Body &Kernel, ParsedUnit &Whole);

KernelBody describeBody(const CarriedOperator &Chosen, const Body &Kernel,
                        ParsedUnit &Whole);

/// Whether Code belongs to a system header, or to the library that launches
/// Kernel for a body in another file.
bool isLibraryCode(const Body &Code, const Body &Kernel, ParsedUnit &Whole);

} // namespace regopt

#endif
