// nvcc reads CUDA as plain C++ in which `__host__` and `__device__` take no
// part in overloading, against NVIDIA's headers as they are. Clang's CUDA mode
// differs on both counts, so it is not used. The specifiers become annotations,
// launches are masked, and each pass gets the macros that nvcc gives it.
#include "Frontend/CompilerIdentity.h"
#include "Frontend/Files.h"
#include "Frontend/HostCompiler.h"
#include "Frontend/LambdaTraits.h"
#include "Frontend/Parse.h"
#include "Frontend/Pragmas.h"
#include "Frontend/Preamble.h"
#include "Frontend/RawText.h"
#include "Frontend/TargetTests.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/TargetParser/Host.h"

using namespace clang;

namespace regopt {
namespace {

/// The first four stand thousands of times in the toolkit, so they are spelled
/// to expand in one step.
constexpr llvm::StringLiteral Specifiers = R"(
#include <crt/host_defines.h>
#define __host__
#define __device__ __attribute__((annotate("cuda:device")))
#define __device_builtin__
#define __cudart_builtin__
#define __regopt_as(...) __attribute__((annotate(__VA_ARGS__)))
#define __global__ __regopt_as("cuda:global")
#define __shared__ __regopt_as("cuda:shared") thread_local
#define __constant__ __regopt_as("cuda:constant")
#define __managed__ __regopt_as("cuda:managed")
#define __grid_constant__ __regopt_as("cuda:grid_constant")
#define __launch_bounds__(...) __regopt_as("cuda:launch_bounds", __VA_ARGS__)
#define __maxnreg__(n) __regopt_as("cuda:maxnreg", n)
#define __cluster_dims__(...) __regopt_as("cuda:cluster_dims", ##__VA_ARGS__)
#ifdef __block_size__
#define __regopt_product(x, y, z, ...) ((x) * (y) * (z))
#define __regopt_volume(...) __regopt_product(__VA_ARGS__, 1, 1)
#define __block_size__(block, ...) __regopt_as("cuda:block_size", __regopt_volume block)
#endif
#define $(...)
)";

/// What nvcc knows without a header.
constexpr llvm::StringLiteral Builtins = R"(
void __regopt_launch(struct dim3, struct dim3, __SIZE_TYPE__ = 0, struct CUstream_st * = 0);
void __nv_tex_surf_handler(const char *, ...);
void __nv_atomic_thread_fence(int, int = 0);
#define __regopt_atomic(Result, Name) \
  template <class T, class... Rest> Result __nv_atomic_##Name(T *, Rest...);
#define __regopt_update(Name) \
  __regopt_atomic(void, Name) __regopt_atomic(T, fetch_##Name)
__regopt_update(add) __regopt_update(sub) __regopt_update(min) __regopt_update(max)
__regopt_update(and) __regopt_update(or) __regopt_update(xor)
__regopt_atomic(void, load) __regopt_atomic(T, load_n)
__regopt_atomic(void, store) __regopt_atomic(void, store_n)
__regopt_atomic(void, exchange) __regopt_atomic(T, exchange_n)
__regopt_atomic(bool, compare_exchange) __regopt_atomic(bool, compare_exchange_n)
)";

/// Only functions that get edits need to be known as the host's too, so the
/// libraries are spared this annotation.
constexpr llvm::StringLiteral UsersHostSpecifier =
    R"(__host__ __attribute__((annotate("cuda:host"))))";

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

std::vector<std::string> frontendArguments(const PassFlags &Flags,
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
  // Clang's <limits.h> leads to GCC's, which needs this to go on to the C
  // library's.
  Args.emplace_back("-D_GCC_NEXT_LIMITS_H");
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
  return Args;
}

Facts failure(const Twine &Message) {
  Facts Failed;
  Failed.Diags.error({}, Message);
  return Failed;
}

class NvccPass {
public:
  NvccPass(const Unit &Source, const PassFlags &Flags, const HostCompiler &Host,
           const RewriteOptions &Options)
      : Source(Source), Flags(Flags), Options(Options),
        UsersMacros(Host.Macros), LibraryDirs(libraryDirs(Host, Options)),
        Args(frontendArguments(Flags, Host, LibraryDirs)) {
    UsersMacros.push_back(UsersHostSpecifier.str());
    llvm::append_range(LibraryDirs, Flags.ToolkitDirs);
  }

  Facts run(ParseObserver *Observer) {
    DiagnosticOptions Quiet;
    DiagnosticsEngine Engine(DiagnosticIDs::create(), Quiet,
                             new IgnoringDiagConsumer);
    if (!CompilerInvocation::CreateFromArgs(
            Invocation,
            llvm::map_to_vector(Args, [](auto &Arg) { return Arg.c_str(); }),
            Engine))
      return failure("Clang does not know -std=" + Flags.Standard);
    Invocation.getFrontendOpts().Inputs = {{Source.File, Language::CXX}};
    // For the syntax alone: `[] __device__ ()` and `__noinline__`.
    Invocation.getLangOpts().CUDA = true;
    Invocation.getLangOpts().CUDAHostDeviceConstexpr = false;

    if (Observer) {
      auto Prepare = [&](Preprocessor &PP) {
        prepare(PP);
        Observer->start(PP, LibraryDirs);
      };
      observe(Invocation, Source.Directory, Options, Prepare, *Observer);
      return {};
    }
    // A user's `-include` comes before the main file's own.
    if (!Options.Cache.isEnabled() ||
        Flags.Includes != std::vector<std::string>{"cuda_runtime.h"})
      return parseAfter("");
    return parseAfterPreamble(
        {llvm::join_items('\0', Source.Directory, llvm::join(Args, "\n"),
                          llvm::join(UsersMacros, "\n")),
         leadingLibraries(),
         [&](StringRef Includes) { return precompileWith(Includes); },
         [&](StringRef Precompiled) { return parseAfter(Precompiled); }},
        Options.Cache);
  }

private:
  CompilerIdentity &prepare(Preprocessor &PP) const {
    auto Identity =
        std::make_unique<CompilerIdentity>(PP, UsersMacros, LibraryDirs);
    std::string Text = PP.getPredefines() + Specifiers.str() + Builtins.str() +
                       LambdaTraits.str() + Identity->definitions();
    for (const std::string &File : Flags.Includes)
      Text += "#include \"" + File + "\"\n";
    PP.setPredefines(Text);
    // nvcc has some of these leniencies, such as a cast from a pointer to
    // `int`. Turned on this late, the option brings no keywords and no macros.
    const_cast<LangOptions &>(PP.getLangOpts()).MicrosoftExt = true;
    acceptPragmaMacros(PP);
    discardPragmas(PP, Dialect::Nvcc);
    CompilerIdentity &Installed = *Identity;
    PP.addPPCallbacks(std::move(Identity));
    return Installed;
  }

  Facts parseAfter(StringRef Precompiled) const {
    bool TestsTarget = false;
    auto Prepare = [&](Preprocessor &PP) {
      watchTargetTests(PP, TestsTarget, [&Now = prepare(PP)](SourceLocation) {
        return Now.inUsersFile();
      });
    };
    Facts Parsed = parse(Invocation, Source.Directory, Dialect::Nvcc, Options,
                         Prepare, Precompiled);
    Parsed.DependsOnTarget = TestsTarget;
    return Parsed;
  }

  std::optional<std::string> precompileWith(StringRef Includes) const {
    bool MetUsersFile = false;
    std::optional<std::string> Precompiled = precompile(
        Invocation, Source.Directory, Includes, [&](Preprocessor &PP) {
          prepare(PP).expectLibrariesAlone(MetUsersFile);
        });
    return MetUsersFile ? std::nullopt : Precompiled;
  }

  std::string leadingLibraries() const {
    auto Files = openFiles(Options.Overrides, Source.Directory, std::nullopt);
    auto Main = Files->getBufferForFile(Source.File);
    std::string Lines;
    if (!Main)
      return Lines;
    for (StringRef Name : leadingIncludes((*Main)->getBuffer())) {
      auto Holds = [&](const std::string &Dir) {
        return Files->exists(Dir + "/" + Name);
      };
      if (llvm::any_of(Flags.UserDirs, Holds) ||
          llvm::any_of(Flags.SystemDirs, Holds) ||
          llvm::none_of(LibraryDirs, Holds))
        break;
      Lines += ("#include <" + Name + ">\n").str();
    }
    return Lines;
  }

  const Unit &Source;
  const PassFlags &Flags;
  const RewriteOptions &Options;
  std::vector<std::string> UsersMacros, LibraryDirs, Args;
  CompilerInvocation Invocation;
};

Facts runPass(const Unit &Source, const Pass &Which,
              const RewriteOptions &Options, ParseObserver *Observer) {
  PassFlags Flags(Source, Which);
  if (StringRef(Flags.Standard).ends_with("03") ||
      StringRef(Flags.Standard).ends_with("98"))
    return failure("regopt needs -std=c++11 or later");
  llvm::Expected<HostCompiler> Host = HostCompiler::ask(Source, Flags);
  if (!Host)
    return failure(llvm::toString(Host.takeError()));
  return NvccPass(Source, Flags, *Host, Options).run(Observer);
}

} // namespace

Facts parseAsNvcc(const Unit &Source, const Pass &Which,
                  const RewriteOptions &Options) {
  return runPass(Source, Which, Options, nullptr);
}

void observeAsNvcc(const Unit &Source, const Pass &Which,
                   const RewriteOptions &Options, ParseObserver &Observer) {
  runPass(Source, Which, Options, &Observer);
}

} // namespace regopt
