// Gives Clang the `__maxnreg__` that it lacks.
#ifndef REGOPT_PLUGIN_REGISTERCAPS_H
#define REGOPT_PLUGIN_REGISTERCAPS_H

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace regopt {

/// Before any pass sees the module, each `annotate("regopt.maxnreg", N)` on a
/// function becomes NVPTX's attribute for `.maxnreg N`.
void lowerRegisterCapsFirst(llvm::PassBuilder &Builder);

} // namespace regopt

#endif
