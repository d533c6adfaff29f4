#include "TrialCompile.h"

#include "Build/BudgetCheck.h"
#include "Build/RegisterGrowth.h"
#include "Build/Tools.h"
#include "RegisterCaps.h"
#include "Rewrite/Rewriter.h"
#include "clang/CodeGen/CodeGenAction.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {
namespace {

/// Under -E the plugin is the action, and no later step sees the directives.
bool leadsToCode(const clang::CompilerInstance &Compiler) {
  using namespace clang::frontend;
  return Compiler.getLangOpts().CUDAIsDevice &&
         is_contained({EmitAssembly, EmitBC, EmitLLVM, EmitObj, PluginAction},
                      Compiler.getFrontendOpts().ProgramAction);
}

bool needsFigures(const KernelSummary &K) {
  return K.SpillTo != Spill::Local || K.AddedSharedBytes || !K.Placed.empty() ||
         mayOutgrowLaunch(K) ||
         any_of(K.Regions, [](const RegionSummary &Region) {
           return Region.Kind == Boundary::Call && Region.MaxRegs;
         });
}

bool hasDeviceDebug(const clang::CompilerInstance &Compiler) {
  return Compiler.getCodeGenOpts().getDebugInfo() >
         codegenoptions::DebugDirectivesOnly;
}

Expected<std::string> compileToPtx(clang::CompilerInstance &Compiler,
                                   const FileContents &Files, bool LineInfo) {
  auto Invocation =
      std::make_shared<clang::CompilerInvocation>(withoutSideEffects(Compiler));
  Invocation->getFrontendOpts().ProgramAction = clang::frontend::EmitAssembly;
  Invocation->getFrontendOpts().DisableFree = false;
  clang::DiagnosticOptions &Messages = Invocation->getDiagnosticOpts();
  Messages.IgnoreWarnings = true;
  Messages.ShowCarets = Messages.VerifyDiagnostics = false;
  Messages.DiagnosticLogFile.clear();
  Messages.DiagnosticSerializationFile.clear();
  // Under -save-temps or LTO a later step would have optimised it.
  clang::CodeGenOptions &Codegen = Invocation->getCodeGenOpts();
  Codegen.DisableLLVMPasses = Codegen.DisableFree = false;
  Codegen.PrepareForLTO = Codegen.PrepareForThinLTO = false;
  Codegen.OptRecordFile.clear();
  Codegen.PassBuilderCallbacks = {lowerRegisterCapsFirst};
  if (LineInfo &&
      Codegen.getDebugInfo() < codegenoptions::DebugDirectivesOnly) {
    Codegen.setDebugInfo(codegenoptions::DebugDirectivesOnly);
    Codegen.DwarfVersion = 2;
    Codegen.NoDwarfDirectoryAsm = true;
  }
  for (const auto &[File, Text] : Files)
    Invocation->getPreprocessorOpts().addRemappedFile(
        File, MemoryBuffer::getMemBufferCopy(Text, File).release());

  SmallString<0> Ptx;
  clang::TextDiagnosticBuffer Faults;
  // The action owns the module that the compiler's consumer refers to.
  clang::EmitAssemblyAction Action;
  clang::CompilerInstance Trial(std::move(Invocation));
  Trial.setVirtualFileSystem(Compiler.getVirtualFileSystemPtr());
  Trial.createDiagnostics(&Faults, /*ShouldOwnClient=*/false);
  Trial.setOutputStream(std::make_unique<raw_svector_ostream>(Ptx));
  if (Trial.ExecuteAction(Action))
    return Ptx.str().str();
  return createStringError(
      "regopt cannot compile the rewritten source to check its budgets" +
      (Faults.err_begin() == Faults.err_end()
           ? ""
           : ": " + Faults.err_begin()->second));
}

/// The one that libdevice comes from.
Toolkit toolkitOf(const clang::CompilerInstance &Compiler) {
  for (const auto &Library : Compiler.getCodeGenOpts().LinkBitcodeFiles)
    if (auto [Root, File] =
            StringRef(Library.Filename).split("/nvvm/libdevice/");
        !File.empty())
      return {.BinDir = Root.str() + "/bin"};
  return {};
}

/// Those that Clang's driver gives ptxas.
Words ptxasFlagsOf(const clang::CompilerInstance &Compiler) {
  const clang::CodeGenOptions &Codegen = Compiler.getCodeGenOpts();
  if (hasDeviceDebug(Compiler))
    return {"-g", "--dont-merge-basicblocks", "--return-at-end"};
  Words Flags = {"-O" + utostr(Codegen.OptimizationLevel)};
  if (Codegen.getDebugInfo() == codegenoptions::DebugDirectivesOnly)
    Flags.emplace_back("-lineinfo");
  return Flags;
}

/// Under -fgpu-rdc only the link would add a callee's registers.
std::vector<KernelResources> figuresOf(const Image &Made) {
  std::vector<KernelResources> All;
  for (KernelResources Each : make_second_range(Made.Kernels)) {
    for (const FunctionResources &Callee : Each.Callees)
      Each.Registers = std::max(Each.Registers, Callee.Registers);
    All.push_back(std::move(Each));
  }
  return All;
}

void findGrowth(const RewriteResult &Rewritten, const Image &Made, bool IsLto,
                function_ref<Expected<ToolOutput>()> CompilePlain,
                Growth &Found) {
  std::shared_ptr<const Image> Plain;
  auto NeedPlain = [&]() -> Error {
    if (Plain)
      return Error::success();
    Expected<ToolOutput> Run = CompilePlain();
    if (!Run)
      return Run.takeError();
    Plain = Run->Made;
    return Plain ? Error::success() : createStringError(Run->complaint());
  };
  Found.findInExports(Rewritten.Exports, Made.Binary, IsLto,
                      [&]() -> Expected<Cubin> {
                        if (Error E = NeedPlain())
                          return E;
                        return Plain->Binary;
                      });
  if (!Rewritten.Kernels.empty())
    Found.findInKernels(Rewritten.Kernels, figuresOf(Made),
                        Rewritten.Kernels.front().Target,
                        [&]() -> Expected<std::vector<KernelResources>> {
                          if (Error E = NeedPlain())
                            return E;
                          return figuresOf(*Plain);
                        });
}

/// Grown, if given, gets what the check of the launches finds.
Expected<Diagnostics> check(clang::CompilerInstance &Compiler,
                            const RewriteResult &Rewritten,
                            const Words &PtxasFlags, Growth *Grown) {
  const auto First = find_if(Rewritten.Kernels, needsFigures);
  const bool HasKernel = First != Rewritten.Kernels.end();
  if (!leadsToCode(Compiler) || Rewritten.Diags.hasErrors() ||
      (!HasKernel && Rewritten.Exports.empty()))
    return Diagnostics();
  Expected<std::string> Ptx =
      compileToPtx(Compiler, Rewritten.Files, /*LineInfo=*/false);
  if (!Ptx)
    return Ptx.takeError();

  CodegenOptions Codegen = codegenOf(Compiler);
  Codegen.DeviceDebug = hasDeviceDebug(Compiler);
  Words Flags = ptxasFlagsOf(Compiler);
  append_range(Flags, PtxasFlags);
  auto Assemble = [&](StringRef Text) {
    return assemblePtx(toolkitOf(Compiler), Text, Compiler.getTargetOpts().CPU,
                       Codegen, Flags);
  };
  auto CompilePlain = [&]() -> Expected<ToolOutput> {
    RewriteOptions Options = optionsFor(Compiler);
    Options.IgnoreDirectives = true;
    Expected<std::string> Text = compileToPtx(
        Compiler, rewrite(withoutSideEffects(Compiler), Codegen, Options).Files,
        /*LineInfo=*/false);
    return Text ? Assemble(*Text) : Text.takeError();
  };
  Expected<ToolOutput> Run = Assemble(*Ptx);
  Diagnostics Diags;
  if (Run)
    Diags = checkBudgets(Rewritten.Kernels, Run->Log, Codegen, [&](Arch) {
      return compileToPtx(Compiler, Rewritten.Files, /*LineInfo=*/true);
    });
  if (Run && Run->Made && Grown)
    findGrowth(Rewritten, *Run->Made, Compiler.getCodeGenOpts().PrepareForLTO,
               CompilePlain, *Grown);
  if (!Run || (!Run->Made && !Diags.hasErrors()))
    Diags.warning(
        HasKernel ? First->Where : Rewritten.Exports.front().Where,
        "the budget of '" +
            (HasKernel ? First->Name : Rewritten.Exports.front().Name) +
            "' is not checked: " +
            (Run ? StringRef(withoutPtxasInfo(Run->Log)).trim().str()
                 : toString(Run.takeError())));
  return Diags;
}

} // namespace

Expected<Diagnostics> checkInTrialCompile(clang::CompilerInstance &Compiler,
                                          RewriteResult &Rewritten,
                                          const Words &PtxasFlags) {
  Growth Grown;
  Expected<Diagnostics> Diags = check(Compiler, Rewritten, PtxasFlags, &Grown);
  RewriteResult Latest;
  if (Diags &&
      Grown.settle([&](const Restraints &Held, Growth *Next) -> auto & {
        CodegenOptions Codegen = codegenOf(Compiler);
        Codegen.Held = Held;
        Latest = rewrite(withoutSideEffects(Compiler), Codegen,
                         optionsFor(Compiler));
        if (Diags)
          Diags = check(Compiler, Latest, PtxasFlags, Next);
        return Latest;
      }))
    Rewritten = std::move(Latest);
  if (Diags)
    Diags->append(Grown.Diags);
  return Diags;
}

} // namespace regopt
