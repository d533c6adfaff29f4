#include "RegisterCaps.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace regopt {
namespace {

/// The fields of an entry of llvm.global.annotations.
enum AnnotationField { Subject = 0, Text = 1, Arguments = 4 };

const Constant *contentsOf(const Constant &Entry, AnnotationField Field) {
  const auto *Global =
      dyn_cast<GlobalVariable>(Entry.getOperand(Field)->stripPointerCasts());
  return Global && Global->hasInitializer() ? Global->getInitializer()
                                            : nullptr;
}

/// False for an annotation that is someone else's.
bool lowerCap(Constant &Entry, bool IsDevice) {
  const auto *Name =
      dyn_cast_or_null<ConstantDataArray>(contentsOf(Entry, Text));
  const Constant *Values = contentsOf(Entry, Arguments);
  if (!Name || Name->getAsCString() != "regopt.maxnreg" || !Values)
    return false;
  auto *Annotated =
      dyn_cast<Function>(Entry.getOperand(Subject)->stripPointerCasts());
  const auto *Cap =
      dyn_cast_or_null<ConstantInt>(Values->getAggregateElement(0U));
  if (IsDevice && Annotated && Cap && !Cap->isZero())
    Annotated->addFnAttr("nvvm.maxnreg", utostr(Cap->getZExtValue()));
  return true;
}

void lowerCaps(Module &M) {
  GlobalVariable *All = M.getGlobalVariable("llvm.global.annotations");
  if (!All)
    return;
  SmallVector<Constant *> Others;
  for (Value *Entry : All->getInitializer()->operands())
    if (!lowerCap(*cast<Constant>(Entry), M.getTargetTriple().isNVPTX()))
      Others.push_back(cast<Constant>(Entry));
  if (Others.empty()) {
    All->eraseFromParent();
    return;
  }
  All->replaceInitializer(ConstantArray::get(
      ArrayType::get(Others.front()->getType(), Others.size()), Others));
}

} // namespace

// This is no pass, because -save-temps writes the bitcode with passes turned
// off and optimises it in a process where no plugin of Clang's runs.
void lowerRegisterCapsFirst(PassBuilder &Builder) {
  Builder.getPassInstrumentationCallbacks()
      ->registerBeforeNonSkippedPassCallback(
          [Done = false](StringRef, Any Unit) mutable {
            if (const auto *M = any_cast<const Module *>(&Unit))
              if (!std::exchange(Done, true))
                lowerCaps(const_cast<Module &>(**M));
          });
}

} // namespace regopt
