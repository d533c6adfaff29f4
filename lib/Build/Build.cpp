#include "Build/Build.h"

#include "Binary/Symbols.h"
#include "Build/BudgetCheck.h"
#include "Build/CalleeOverCap.h"

using namespace llvm;

namespace regopt {

static Expected<std::string> compileToPtx(const Job &J,
                                          const CodeTarget &Target,
                                          const FileContents &Files,
                                          bool LineInfo) {
  Expected<DeviceCode> Code = compileDeviceCode(
      J, Target, Files, {.LineInfo = LineInfo, .PtxOnly = true});
  return Code ? readFile(Code->Ptx) : Code.takeError();
}

std::string whyUnlinked(StringRef Obstacle) {
  return "these figures are from before the device link, since " +
         Obstacle.str() + "; name all of one program's files, or the program";
}

Build::Build(const Job &J, CodeTarget Target, FileContents Files, bool LineInfo)
    : J(&J), Target(std::move(Target)),
      Files(std::make_shared<FileContents>(std::move(Files))),
      LineInfo(LineInfo) {}

Expected<Build> Build::compile(const Job &J, const CodeTarget &Target,
                               FileContents Files,
                               const BuildOptions &Options) {
  Build Result(J, Target, std::move(Files), Options.LineInfo);
  if (Error E = Result.compileSelected(Options))
    return E;
  if (Error E = Result.read())
    return E;
  if (!Target.IsAssembled && !Target.IsLto)
    Result.NotFinal = OnlyPtxShips;
  else if (J.Source.Codegen.Relocatable)
    Result.NotFinal = whyUnlinked("it has not been run");
  return Result;
}

Error Build::read() {
  if (Error E = readCode())
    return createStringError("cannot read the build of '" + J->Source.File +
                             "' for " + Target.Real + ": " +
                             toString(std::move(E)));
  return Error::success();
}

Error Build::readCode() {
  auto Log = std::make_shared<PtxasLog>();
  Printed = Log;
  if (Code.Cubin.empty()) {
    Made = std::make_shared<Image>();
    return Error::success();
  }
  if (Target.IsLto) {
    Expected<std::string> Text = readFile(Code.Ptx);
    if (!Text)
      return Text.takeError();
    const PtxModule Module(*Text);
    Symbols = Module.linkage();
    for (const std::string &Symbol : Module.kernels())
      Own.emplace(demangledSignature(Symbol), Symbol);
    return Error::success();
  }

  Expected<std::string> Bytes = readFile(Code.Cubin);
  if (!Bytes)
    return Bytes.takeError();
  if (Error E = (Step.Quiet ? figuresOfQuietRun(*Bytes)
                            : parsePtxasLog(Code.Log, J->Source.Codegen))
                    .moveInto(*Log))
    return E;
  if (Error E = readImage(std::move(*Bytes), Log.get()).moveInto(Made))
    return E;
  Compiled = Made;
  Symbols = Made->Binary.Symbols;
  for (const KernelResources &K : Log->Kernels) {
    if (!Made->Kernels.count(K.Mangled))
      return createStringError("the cubin lacks '" + K.Mangled + "'");
    Own.emplace(demangledSignature(K.Mangled), K.Mangled);
  }
  if (Own.size() != Made->Kernels.size())
    return createStringError("ptxas printed no figures for some kernels");
  return Error::success();
}

void Build::adopt(std::shared_ptr<const Image> Linked) {
  Made = std::move(Linked);
  std::erase_if(Own, [&](const auto &Kernel) {
    return !Made->Kernels.count(Kernel.second);
  });
}

std::vector<const KernelResources *> Build::kernels() const {
  std::vector<const KernelResources *> All;
  for (const std::string &Symbol : make_second_range(Own))
    All.push_back(&Made->Kernels.at(Symbol));
  sort(All, [](const KernelResources *A, const KernelResources *B) {
    return A->Mangled < B->Mangled;
  });
  return All;
}

std::vector<KernelResources> Build::figures() const {
  std::vector<KernelResources> All;
  for (const KernelResources *Each : kernels())
    All.push_back(*Each);
  return All;
}

const KernelResources *Build::find(StringRef Symbol) const {
  if (auto Found = Made->Kernels.find(Symbol); Found != Made->Kernels.end())
    return &Found->second;
  const auto Twin = Own.find(demangledSignature(Symbol));
  return Twin == Own.end() ? nullptr : &Made->Kernels.at(Twin->second);
}

Expected<std::string> Build::ownPtx(bool WithLines) const {
  if (LinedPtx && WithLines)
    return *LinedPtx;
  if (Code.Ptx.empty() || (WithLines && !LineInfo))
    return compileToPtx(*J, Target, *Files, WithLines || LineInfo);
  return readFile(Code.Ptx);
}

Expected<std::string> Build::ptx() const {
  Expected<std::string> Text = ownPtx(false);
  for (const std::shared_ptr<const Build> &Other : Partners) {
    if (!Text)
      break;
    Expected<std::string> More = Other->ownPtx(false);
    if (!More)
      return More;
    *Text += *More;
  }
  return Text;
}

Diagnostics Build::checkBudgets(ArrayRef<KernelSummary> Kernels,
                                bool WithAdvice) const {
  PtxasLog Log = *Printed;
  if (Target.IsLto)
    append_range(Log.Kernels, figures());
  return regopt::checkBudgets(
      J->onEachTarget(Kernels), Log, J->Source.Codegen,
      [&](Arch) { return ownPtx(true); }, WithAdvice);
}

static const CodeTarget &targetOf(const Job &J, Arch Wanted) {
  const auto Found = std::ranges::find(J.Targets, Wanted, &CodeTarget::Target);
  return Found == J.Targets.end() ? J.Targets.back() : *Found;
}

Diagnostics checkCommand(ArrayRef<Job> Jobs, const RewriteResult &Rewritten,
                         StringRef Log) {
  auto PtxFor = [&](Arch Wanted) -> Expected<std::string> {
    std::string Text;
    for (const Job &J : Jobs) {
      Expected<std::string> Ptx = compileToPtx(
          J, targetOf(J, Wanted), Rewritten.Files, /*LineInfo=*/true);
      if (!Ptx)
        return Ptx;
      Text += *Ptx;
    }
    return Text;
  };
  if (Jobs.empty())
    return checkBudgets({}, Log, {}, PtxFor);
  const Job &First = Jobs.front();
  return checkBudgets(First.onEachTarget(Rewritten.Kernels), Log,
                      First.Source.Codegen, PtxFor);
}

Diagnostics explainCaps(ArrayRef<Job> Jobs, StringRef Log) {
  return CalleeOverCap::parse(Log) ? checkCommand(Jobs, {}, Log)
                                   : Diagnostics();
}

} // namespace regopt
