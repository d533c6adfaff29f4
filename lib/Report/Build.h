// One compile of a file for one GPU, read back.
#ifndef REGOPT_REPORT_BUILD_H
#define REGOPT_REPORT_BUILD_H

#include "Binary/Cubin.h"
#include "Binary/Ptx.h"
#include "Binary/PtxasLog.h"
#include "Toolchain/DeviceCode.h"

namespace regopt {

class Build {
public:
  /// Every kernel in the cubin has its figures in the log, or it is an error.
  static llvm::Expected<Build> compile(const Job &J, const CodeTarget &Target,
                                       const FileContents &Files,
                                       bool LineInfo);

  /// The kernel that another build of the same file calls Symbol, or null.
  const KernelResources *find(llvm::StringRef Symbol) const;
  /// Compiles once more when the compiler kept no PTX.
  llvm::Expected<const PtxModule &> ptx();
  const ScratchDir &folder() const { return *Code.Folder; }

  /// Its kernels' figures include the callees that were compiled by themselves.
  PtxasLog Log;
  /// As ptxas printed it.
  PtxasLog PrintedLog;
  Cubin Binary;

private:
  Build(const Job &J, const CodeTarget &Target, const FileContents &Files,
        bool LineInfo)
      : J(&J), Target(&Target), Files(&Files), LineInfo(LineInfo) {}

  llvm::Error read();
  llvm::Error addSeparateCallees();

  const Job *J;
  const CodeTarget *Target;
  const FileContents *Files;
  bool LineInfo;
  DeviceCode Code;
  std::optional<PtxModule> Ptx;
};

} // namespace regopt

#endif
