#include "Report/Build.h"

#include "Binary/Symbols.h"

using namespace llvm;

namespace regopt {

Expected<Build> Build::compile(const Job &J, const CodeTarget &Target,
                               const FileContents &Files, bool LineInfo) {
  Build Result(J, Target, Files, LineInfo);
  if (Error E = compileDeviceCode(J, Target, Files, {.LineInfo = LineInfo})
                    .moveInto(Result.Code))
    return E;
  if (Error E = Result.read())
    return createStringError("cannot read the build of '" + J.Source.File +
                             "' for " + Target.Real + ": " +
                             toString(std::move(E)));
  return Result;
}

Error Build::read() {
  if (Error E = parsePtxasLog(Code.Log, J->Source.Codegen).moveInto(PrintedLog))
    return E;
  Log = PrintedLog;
  Expected<std::string> Bytes = readFile(Code.Cubin);
  if (!Bytes)
    return Bytes.takeError();
  if (Error E = readCubin(*Bytes).moveInto(Binary))
    return E;

  std::set<StringRef> Printed;
  for (const KernelResources &K : Log.Kernels) {
    Printed.insert(K.Mangled);
    if (!Binary.Functions.count(K.Mangled))
      return createStringError("the cubin lacks '" + K.Mangled + "'");
  }
  for (const auto &[Symbol, Function] : Binary.Functions)
    if (Function.IsKernel && !Printed.count(Symbol))
      return createStringError("ptxas printed no figures for '" + Symbol + "'");
  return Log.Functions.empty() ? Error::success() : addSeparateCallees();
}

Error Build::addSeparateCallees() {
  Expected<const PtxModule &> Module = ptx();
  if (!Module)
    return Module.takeError();
  for (KernelResources &K : Log.Kernels)
    addReachedFunctions(K, Log, *Module);
  return Error::success();
}

const KernelResources *Build::find(StringRef Symbol) const {
  for (const KernelResources &K : Log.Kernels)
    if (K.Mangled == Symbol)
      return &K;
  std::string Signature = demangledSignature(Symbol);
  for (const KernelResources &K : Log.Kernels)
    if (demangledSignature(K.Mangled) == Signature)
      return &K;
  return nullptr;
}

Expected<const PtxModule &> Build::ptx() {
  if (Ptx)
    return *Ptx;
  DeviceCode Holder = Code;
  if (Holder.Ptx.empty())
    if (Error E = compileDeviceCode(*J, *Target, *Files,
                                    {.LineInfo = LineInfo, .PtxOnly = true})
                      .moveInto(Holder))
      return E;
  Expected<std::string> Text = readFile(Holder.Ptx);
  if (!Text)
    return Text.takeError();
  return Ptx.emplace(*Text);
}

} // namespace regopt
