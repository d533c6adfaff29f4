// nvcc has traits that tell what kind of extended lambda a type belongs to, and
// libraries choose their launches by them. C++ cannot see that, so each trait
// reads a class template whose constants are set as it is instantiated.
#ifndef REGOPT_FRONTEND_LAMBDATRAITS_H
#define REGOPT_FRONTEND_LAMBDATRAITS_H

#include "llvm/ADT/StringRef.h"

namespace clang {
class TagDecl;
} // namespace clang

namespace regopt {

/// For the predefines.
constexpr llvm::StringLiteral LambdaTraits = R"(
template <class> struct __regopt_closure { enum { device, both, preserved }; };
#define __nv_is_extended_device_lambda_closure_type(...) \
  (__regopt_closure<__VA_ARGS__>::device != 0)
#define __nv_is_extended_host_device_lambda_closure_type(...) \
  (__regopt_closure<__VA_ARGS__>::both != 0)
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) \
  (__regopt_closure<__VA_ARGS__>::preserved != 0)
)";

/// To be called for each class that has just been defined.
void answerLambdaTraits(clang::TagDecl &Defined);

} // namespace regopt

#endif
