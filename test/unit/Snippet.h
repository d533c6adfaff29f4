// From a few lines of CUDA to their facts.
#ifndef REGOPT_TEST_SNIPPET_H
#define REGOPT_TEST_SNIPPET_H

#include "Frontend/Parse.h"
#include "Toolchain/Job.h"
#include "gtest/gtest.h"

#include <regex>

namespace regopt {

/// `$cut$` stands for `#pragma regopt cut` on a line of its own.
inline Facts factsOf(const std::string &Code, RewriteOptions Options = {}) {
  static const std::string File = REGOPT_TEST_DIR "/regions/calls.cu";
  static const Job Build = llvm::cantFail(planJobs(
      llvm::cantFail(NvccCommand::parse(Words{"-arch=sm_90"})), File))[0];
  Options.Overrides[File] = std::regex_replace(
      Code, std::regex(R"(\$([^$]*)\$)"), "\n#pragma regopt $1\n");
  Options.ResourceDir = REGOPT_RESOURCE_DIR;
  Options.Cache = DiskCache::ofUser();
  Facts Found = parseAsNvcc(Build.Source, Build.Source.Devices[0], Options);
  for (const Diagnostic &D : Found.Diags.distinct())
    ADD_FAILURE() << D.Where.Line << ": " << D.Message;
  return Found;
}

} // namespace regopt

#endif
