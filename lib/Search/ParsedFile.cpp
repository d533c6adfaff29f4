#include "Search/ParsedFile.h"

#include "Build/GrowthTrial.h"
#include "Rewrite/Rewriter.h"
#include "Support/Deadline.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::search {

Error firstErrorOf(const Diagnostics &Diags) {
  for (const Diagnostic &Each : Diags.distinct())
    if (Each.Level == Severity::Error)
      return createStringError(Each.Message);
  return Error::success();
}

const CodeTarget *targetFor(const Job &Build, Arch Card) {
  for (const CodeTarget &Each : reverse(Build.Targets))
    if (Each.Target == Card ||
        (Each.IsAssembled && Each.Target / 10 == Card / 10 &&
         Each.Target < Card))
      return &Each;
  return nullptr;
}

Unit unitFor(const Job &Build, const CodeTarget &Target) {
  Unit Source = Build.Source;
  erase_if(Source.Devices,
           [&](const Pass &Each) { return Each.Target != Target.PassTarget; });
  return Source;
}

ParsedFile parseFile(const Job &Build, std::optional<Arch> Wanted,
                     RewriteOptions Options) {
  const CodeTarget *Target = Wanted ? targetFor(Build, *Wanted) : nullptr;
  ParsedFile Result{Build, Target ? *Target : Build.Targets.back()};
  Job Alone = Build;
  Alone.Source = unitFor(Build, Result.Target);
  Alone.Source.Devices.resize(1);
  Alone.Targets = {Result.Target};
  Options.DescribeAllKernels = Options.WantOutlines = true;
  const Deadline Watch;
  Result.Parsed = rewrite(Alone.Source, Options);
  Result.Seconds = Watch.elapsed();
  const Growth Grown = restrainGrowth(Alone, Result.Parsed, Options);
  Result.Build.Source.Codegen.Held = Grown.Held;
  Result.Parsed.Diags.append(Grown.Diags);
  return Result;
}

Words identityOf(const Job &Build) {
  Words Identity = {Build.Tools.Nvcc, Build.Tools.Version,
                    Build.Source.Directory, Build.Source.File};
  append_range(Identity, Build.Settings);
  append_range(Identity, Build.Clang);
  append_range(Identity, Build.Source.Host.Args);
  return Identity;
}

const ParsedFile &ParsedFiles::get(const Job &Build, Arch Wanted,
                                   const RewriteOptions &Options) {
  Words Key = identityOf(Build);
  for (const CodeTarget &Each : Build.Targets)
    append_values(Key, Each.Virtual, Each.Real);
  std::unique_lock Lock(Mutex);
  auto &[Once, File] = Known[{Key, Wanted}];
  Lock.unlock();
  std::call_once(Once, [&] { File = parseFile(Build, Wanted, Options); });
  return File;
}

} // namespace regopt::search
