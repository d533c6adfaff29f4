// nvcc reads CUDA as plain C++ in which `__host__` and `__device__` take no
// part in overloading, against NVIDIA's headers as they are. Clang's CUDA mode
// differs on both counts, so it is not used. The specifiers become annotations,
// launches are masked, and each pass gets the macros that nvcc gives it.
#include "Analysis/Recording.h"
#include "Frontend/HostCompiler.h"
#include "Frontend/Parse.h"
#include "Frontend/PragmaMacros.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/TargetParser/Host.h"

using namespace clang;

namespace regopt {
namespace {

constexpr llvm::StringLiteral Specifiers = R"(
#include <crt/host_defines.h>
#define __regopt_as(...) __attribute__((annotate(__VA_ARGS__)))
#define __host__ __regopt_as("cuda:host")
#define __device__ __regopt_as("cuda:device")
#define __global__ __regopt_as("cuda:global")
#define __shared__ __regopt_as("cuda:shared") thread_local
#define __constant__ __regopt_as("cuda:constant")
#define __managed__ __regopt_as("cuda:managed")
#define __grid_constant__ __regopt_as("cuda:grid_constant")
#define __launch_bounds__(...) __regopt_as("cuda:launch_bounds", __VA_ARGS__)
#define __maxnreg__(n) __regopt_as("cuda:maxnreg", n)
#define __cluster_dims__(...) __regopt_as("cuda:cluster_dims", ##__VA_ARGS__)
#define $(...)
void __nv_tex_surf_handler(const char *, ...);
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
)";

/// The host compiler's macros are stored under this prefix while they are off.
constexpr llvm::StringLiteral HostPrefix = "__regopt_host_";

bool namesCompiler(StringRef Macro) {
  return Macro.starts_with("__clang") || Macro.starts_with("__GNU") ||
         Macro == "__llvm__" || Macro == "__VERSION__";
}

/// The C++ library and the toolkit choose their code by the compiler's macros,
/// and Clang can parse only what they choose for Clang. All other files must
/// take the branches that they take in the real build. So the macros are
/// swapped whenever the preprocessor passes from one kind of file to the other.
class CompilerIdentity : public PPCallbacks {
public:
  CompilerIdentity(Preprocessor &PP, const HostCompiler &Host,
                   std::vector<std::string> LibraryDirs)
      : PP(PP), Host(Host), LibraryDirs(std::move(LibraryDirs)) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason,
                        SrcMgr::CharacteristicKind, FileID,
                        SourceLocation Loc) override {
    const SourceManager &SM = PP.getSourceManager();
    OptionalFileEntryRef Entry = SM.getFileEntryRefForID(File);
    // The main file is entered once before the macros are defined.
    if (!Entry || !PP.isMacroDefined("__regopt_as"))
      return;
    auto [Known, IsNew] = UsersFiles.try_emplace(File);
    if (IsNew)
      Known->second =
          File == SM.getMainFileID() ||
          llvm::none_of(LibraryDirs,
                        [&](const std::string &Dir) {
                          return Entry->getName().starts_with(Dir + "/");
                        }) ||
          mentionsDirective(SM.getBufferData(File));
    bool IsUsers = Known->second;
    if (std::exchange(AsHost, IsUsers) != IsUsers)
      swapMacros(Loc);
    // Most of a library's templates are never used, so their bodies can wait
    // until they are.
    const_cast<LangOptions &>(PP.getLangOpts()).DelayedTemplateParsing =
        !IsUsers;
  }

private:
  void findDifferences() {
    llvm::DenseMap<IdentifierInfo *, MacroInfo *> OfHost;
    for (StringRef Definition : Host.Macros) {
      StringRef Name = Definition.substr(0, Definition.find_first_of(" ("));
      if (namesCompiler(Name) || !PP.isMacroDefined(Name))
        OfHost[PP.getIdentifierInfo(Name)] =
            PP.getMacroInfo(PP.getIdentifierInfo((HostPrefix + Name).str()));
    }
    for (const auto &[Name, State] : PP.macros())
      if (namesCompiler(Name->getName()) &&
          PP.getSourceManager().isWrittenInBuiltinFile(
              PP.getMacroInfo(Name) ? PP.getMacroInfo(Name)->getDefinitionLoc()
                                    : SourceLocation()))
        OfHost.try_emplace(PP.getIdentifierInfo(Name->getName()), nullptr);
    Inactive.assign(OfHost.begin(), OfHost.end());
  }

  void swapMacros(SourceLocation Loc) {
    if (Inactive.empty())
      findDifferences();
    for (auto &[Name, Other] : Inactive) {
      MacroInfo *Next = std::exchange(Other, PP.getMacroInfo(Name));
      if (Next)
        PP.appendDefMacroDirective(Name, Next, Loc);
      else if (Other)
        PP.appendMacroDirective(Name, new (PP.getPreprocessorAllocator())
                                          UndefMacroDirective(Loc));
    }
  }

  Preprocessor &PP;
  const HostCompiler &Host;
  std::vector<std::string> LibraryDirs;
  llvm::DenseMap<FileID, bool> UsersFiles;
  bool AsHost = false;
  std::vector<std::pair<IdentifierInfo *, MacroInfo *>> Inactive;
};

/// The host compiler's folders, with Clang's own headers before its own.
std::vector<std::string> libraryDirs(const HostCompiler &Host,
                                     const RewriteOptions &Options) {
  std::vector<std::string> Dirs = Host.SearchDirs;
  Dirs.insert(llvm::find_if(Dirs,
                            [](const std::string &Dir) {
                              return llvm::sys::fs::exists(Dir + "/stdarg.h");
                            }),
              Options.ResourceDir + "/include");
  return Dirs;
}

std::vector<std::string> frontendArguments(const Unit &Source,
                                           const PassFlags &Flags,
                                           const HostCompiler &Host,
                                           ArrayRef<std::string> Library) {
  llvm::Triple Machine(llvm::sys::getProcessTriple());
  std::vector<std::string> Args = {"-triple",
                                   Machine.str(),
                                   "-x",
                                   "c++",
                                   "-std=" + Flags.Standard,
                                   "-fgnuc-version=4.2.1",
                                   "-fexceptions",
                                   "-fcxx-exceptions",
                                   "-fdollars-in-identifiers",
                                   "-nostdsysteminc",
                                   "-nobuiltininc",
                                   "-nostdinc++",
                                   "-fbracket-depth",
                                   "2048",
                                   "-D__NV_NO_HOST_COMPILER_CHECK=1",
                                   "-U__CUDA__"};
  if (Machine.isX86())
    llvm::append_values(Args, "-target-cpu", "x86-64");
  if (llvm::is_contained(Host.Macros, "__CHAR_UNSIGNED__ 1"))
    Args.emplace_back("-fno-signed-char");
  llvm::append_range(Args, Flags.Macros);
  auto Add = [&](StringRef Flag, ArrayRef<std::string> Dirs) {
    for (const std::string &Dir : Dirs)
      llvm::append_values(Args, Flag.str(), Dir);
  };
  Add("-iquote", Flags.QuoteDirs);
  Add("-I", Flags.UserDirs);
  Add("-isystem", Flags.SystemDirs);
  Add("-isystem", Flags.ToolkitDirs);
  Add("-internal-isystem", Library);
  Add("-idirafter", Flags.AfterDirs);
  Args.push_back(StringRef(Source.File).starts_with("-") ? "./" + Source.File
                                                         : Source.File);
  return Args;
}

Facts failure(const Twine &Message) {
  Facts Failed;
  Failed.Diags.error({}, Message);
  return Failed;
}

} // namespace

Facts parseAsNvcc(const Unit &Source, const Pass &Which,
                  const RewriteOptions &Options) {
  PassFlags Flags(Source, Which);
  if (StringRef(Flags.Standard).ends_with("03") ||
      StringRef(Flags.Standard).ends_with("98"))
    return failure("regopt needs -std=c++11 or later");
  llvm::Expected<HostCompiler> Host = HostCompiler::ask(Source, Flags);
  if (!Host)
    return failure(llvm::toString(Host.takeError()));

  std::vector<std::string> Library = libraryDirs(*Host, Options);
  std::vector<std::string> Args =
      frontendArguments(Source, Flags, *Host, Library);
  DiagnosticOptions Quiet;
  DiagnosticsEngine Engine(DiagnosticIDs::create(), Quiet,
                           new IgnoringDiagConsumer);
  auto Invocation = std::make_shared<CompilerInvocation>();
  if (!CompilerInvocation::CreateFromArgs(
          *Invocation,
          llvm::map_to_vector(Args, [](auto &Arg) { return Arg.c_str(); }),
          Engine))
    return failure("Clang does not know -std=" + Flags.Standard);
  // For the syntax alone: `[] __device__ ()` and `__noinline__`.
  Invocation->getLangOpts().CUDA = true;
  Invocation->getLangOpts().CUDAHostDeviceConstexpr = false;

  llvm::append_range(Library, Flags.ToolkitDirs);
  return parse(Invocation, Source.Directory, Dialect::Nvcc, Options,
               [&](Preprocessor &PP) {
                 std::string Text = PP.getPredefines();
                 for (const std::string &Definition : Host->Macros)
                   Text += ("#define " + HostPrefix + Definition + "\n").str();
                 Text += Specifiers;
                 for (const std::string &File : Flags.Includes)
                   Text += "#include \"" + File + "\"\n";
                 PP.setPredefines(Text);
                 acceptPragmaMacros(PP);
                 PP.addPPCallbacks(
                     std::make_unique<CompilerIdentity>(PP, *Host, Library));
               });
}

} // namespace regopt
