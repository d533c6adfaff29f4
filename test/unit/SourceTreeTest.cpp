#include "Toolchain/SourceTree.h"

#include "Support/Scratch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace regopt;

namespace {

TEST(SourceTree, CopiesOnlyTheToolkitLibraryThatChanges) {
  const auto Folder = cantFail(ScratchDir::create());
  const std::string Top = realPath(Folder->path());
  auto Make = [&](const std::string &Name) {
    const std::string Path = Top + "/" + Name;
    EXPECT_FALSE(sys::fs::create_directories(sys::path::parent_path(Path)));
    cantFail(writeFile(Path, "as it was"));
    return Path;
  };
  Job J;
  J.Source = {Make("app/k.cu"), Top};
  J.Tools.IncludeDir = Top + "/cuda/include";
  const Words Headers = {Make("cuda/include/cccl/cub/device/for.cuh"),
                         Make("cuda/include/cccl/cub/cub.cuh"),
                         Make("cuda/include/cccl/thrust/pair.h"),
                         Make("cuda/include/cuda_runtime.h")};
  const FileContents Rewritten = {{Headers[0], "changed"}};

  SourceTree Tree(Top + "/out", Rewritten);
  Tree.add(J, Headers);
  const std::string Apart = Top + "/out/regopt-toolkit";
  EXPECT_EQ(cantFail(Tree.copies()),
            (FileContents{{Top + "/out/k.cu", "as it was"},
                          {Apart + "/cub/cub.cuh", "as it was"},
                          {Apart + "/cub/device/for.cuh", "changed"}}));

  DatabaseEntry Entry;
  Entry.Directory = Top;
  Entry.File = "app/k.cu";
  Entry.Argv = {"nvcc", "-Icuda/include/cccl", "-c", "app/k.cu"};
  EXPECT_EQ(Tree.redirect(Entry).front().Argv,
            (Words{"nvcc", "-I" + Apart, "-Icuda/include/cccl", "-c",
                   Top + "/out/k.cu"}));
}

} // namespace
