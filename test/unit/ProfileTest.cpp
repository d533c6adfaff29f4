#include "Profile/Merge.h"
#include "Profile/Records.h"
#include "Support/Scratch.h"
#include "llvm/Support/FileSystem.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace regopt;
using namespace regopt::profile;
using testing::ElementsAre;
using testing::FieldsAre;

namespace {

const Geometry Small{{8, 1, 1}, {64, 1, 1}}, Large{{800, 1, 1}, {64, 1, 1}};

/// The profile of the processes that Fill writes.
Profile recorded(function_ref<void()> Fill) {
  const std::shared_ptr<ScratchDir> Folder = cantFail(ScratchDir::create());
  setenv(FolderVariable, Folder->path().c_str(), 1);
  Fill();
  unsetenv(FolderVariable);
  Words Texts;
  std::error_code Fault;
  for (sys::fs::directory_iterator File(Folder->path(), Fault), End;
       File != End; File.increment(Fault))
    Texts.push_back(cantFail(readFile(File->path())));
  Profile Result;
  cantFail(mergeRecords(Texts, Result));
  return Result;
}

auto group(const Geometry &Size, uint64_t Launches, double Milliseconds,
           uint64_t Typical) {
  return FieldsAre(Size, Launches, testing::DoubleEq(Milliseconds), Typical);
}

TEST(Profile, GroupsBySizeAndTime) {
  const Profile Made = recorded([] {
    Records Log;
    Log.add({"k"}, Large, 9'000'000);
    Log.add({"other"}, Large, 1000);
    Log.add({"k"}, Small, 10'000);
    Log.add({"k"}, Large, 0);
    // The first is slow, and 2^20 lies between the others.
    for (uint64_t Time :
         {1'400'000, 1'000'000, 1'100'000, 1'000'000, 1'000'000})
      Log.add({"k"}, Large, Time);
    Log.write();
  });
  ASSERT_EQ(Made.Kernels.size(), 2U);
  EXPECT_THAT(Made.Kernels[0].Groups,
              ElementsAre(group(Large, 1, 9, 1), group(Large, 5, 5.5, 5),
                          group(Small, 1, 0.01, 2)));
}

TEST(Profile, NumbersLaunchesAfterThoseOfEarlierProcesses) {
  const Profile Made = recorded([] {
    Records First;
    First.add({"k"}, Small, 1000);
    First.add({"k"}, Small, 1000);
    First.write();
    usleep(1);
    Records Second, Beside;
    Beside.add({"k"}, Small, 1000);
    Beside.write();
    Second.add({"k"}, Large, 1'000'000);
    Second.write();
  });
  ASSERT_EQ(Made.Kernels.size(), 1U);
  EXPECT_THAT(Made.Kernels[0].Groups,
              ElementsAre(group(Large, 1, 1, 3), group(Small, 3, 0.003, 1)));
}

TEST(Profile, TellsBuildsApartAndListsOnlyBinariesThatLaunched) {
  const Profile Made = recorded([] {
    Records Busy;
    Busy.Binaries = {"/bin/an app"};
    Busy.add({"k", 32}, Small, 1000);
    Busy.add({"k", 64}, Small, 2000);
    Busy.write();
    usleep(1);
    Records Idle;
    Idle.Binaries = {"/bin/idle"};
    Idle.write();
  });
  ASSERT_EQ(Made.Kernels.size(), 2U);
  EXPECT_EQ(Made.Kernels[0].Registers, 64U);
  EXPECT_THAT(Made.Binaries, ElementsAre("/bin/an app"));
}

TEST(Profile, RefusesDamagedRecords) {
  for (const char *Text : {"", "process 1 2 1 0 \nbin 0 1 5 1 1 1 1 1 1 1 0\n",
                           "process 1 2 1 0 \nkernel 1 0 1 k\nbin 0 1 5 1 1\n",
                           "process 1 2 1 0 \nnews\n"}) {
    Profile Result;
    EXPECT_TRUE(errorToBool(mergeRecords({Text}, Result))) << Text;
  }
}

} // namespace
