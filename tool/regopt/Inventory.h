// What `report`, `explain` and `check` share: rewrite, compile and measure all
// of the input.
#ifndef REGOPT_TOOL_INVENTORY_H
#define REGOPT_TOOL_INVENTORY_H

#include "Input.h"
#include "Report/Measure.h"

namespace regopt {

struct Inventory {
  Report Found;
  /// Every file that was asked for, as KernelReport::UnitFile has it.
  std::set<std::string> Files;
  /// Not ExitSuccess when an error was printed.
  int Status = ExitSuccess;
  /// No file is missing from Found.
  bool IsComplete = true;

  /// False when errors are all there is to show.
  bool hasOutput() const { return IsComplete || !Found.Kernels.empty(); }
};

/// Prints diagnostics. A file that fails does not stop the others.
Inventory takeInventory(const InputOptions &Inputs,
                        const MeasureOptions &Options, bool Compare);

/// `--kernel`, `--threads`, `--shared`, `--format` and `-o`.
class ViewOptions {
public:
  ViewOptions(Command &Owner, std::vector<Format> BesidesText);

  /// Measures Inputs and prints the result. Returns the exit status.
  int show(const InputOptions &Inputs, Depth Detail, bool Compare,
           llvm::function_ref<void(llvm::raw_ostream &, const Report &)>
               PrintText) const;

private:
  Command &Owner;
  llvm::cl::list<std::string> Kernels;
  NumberOption<NumberKind::Threads> Threads;
  NumberOption<NumberKind::Bytes> Shared;
  FormatOption Formats;
  llvm::cl::opt<std::string> Output;
};

} // namespace regopt

#endif
