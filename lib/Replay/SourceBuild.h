// The user's file as its flags compile it, to hold the program against and to
// make the probe from.
#ifndef REGOPT_REPLAY_SOURCEBUILD_H
#define REGOPT_REPLAY_SOURCEBUILD_H

#include "Replay/CubinSymbols.h"
#include "Search/SharedWork.h"
#include "Toolchain/DeviceCode.h"

namespace regopt::replay {

class SourceBuild {
public:
  /// Files are read in place of what is on disk. While it lives, a search of
  /// the same file takes this compile for its original.
  static llvm::Expected<SourceBuild>
  compile(const Job &Build, const CodeTarget &Target, FileContents Files);

  /// The symbols of its kernels, as the compiler spells them.
  const Words &kernels() const { return Kernels; }
  /// 0 where it has no kernel of that signature.
  unsigned registersOf(const std::string &Kernel) const;
  /// Whether the kernel's machine code is one of these.
  bool isOneOf(const std::string &Kernel,
               llvm::ArrayRef<CodeHashes> Code) const;
  /// The file lasts as long as this. The probe takes no more registers than the
  /// kernel, so that it fits the same launch.
  llvm::Expected<search::Binary>
  buildProbe(const std::string &Kernel, const search::Binary &Original) const;

private:
  llvm::Error makeOutput();

  Job Build;
  CodeTarget Target;
  FileContents Files;
  DeviceCode Output;
  std::shared_ptr<search::SharedWork> Work;
  Words Kernels;
  std::map<std::string, unsigned> Registers;
  CubinSymbols Symbols;
};

} // namespace regopt::replay

#endif
