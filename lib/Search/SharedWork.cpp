#include "Search/SharedWork.h"

#include "Search/ParsedFile.h"
#include "Support/Deadline.h"
#include "Toolchain/Overlay.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace regopt::search {

static std::string hashOf(ArrayRef<std::string> Parts) {
  BLAKE3 Hash;
  for (const std::string &Part : Parts) {
    Hash.update(std::to_string(Part.size()) + ':');
    Hash.update(Part);
  }
  return toHex(Hash.final<16>(), /*LowerCase=*/true);
}

static sys::TimePoint<> timeOf(const std::string &File) {
  sys::fs::file_status Status;
  return sys::fs::status(File, Status) ? sys::TimePoint<>()
                                       : Status.getLastModificationTime();
}

static uint64_t hashOfFile(const std::string &File) {
  return xxh3_64bits(expectedToOptional(readFile(File)).value_or(""));
}

std::shared_ptr<SharedWork> SharedWork::of(const Job &Build,
                                           const CodeTarget &Target) {
  Words Identity = identityOf(Build);
  append_values(Identity, Target.Virtual, Target.Real);

  static std::mutex Mutex;
  static std::map<Words, std::weak_ptr<SharedWork>> All;
  const std::scoped_lock Lock(Mutex);
  std::shared_ptr<SharedWork> Known = All[Identity].lock();
  if (!Known)
    All[Identity] = Known =
        std::make_shared<SharedWork>(Build, Target, Identity);
  return Known;
}

SharedWork::SharedWork(Job Build, CodeTarget Target, Words Identity)
    : Whole(std::move(Build)), Target(std::move(Target)),
      Identity(std::move(Identity)) {}

void SharedWork::preprocess() {
  std::call_once(Preprocessed, [&] {
    // Another regopt may rewrite the same directives otherwise.
    sys::fs::file_status Self;
    if (sys::fs::status(sys::fs::getMainExecutable(nullptr, nullptr), Self))
      return;
    Words Parts = Identity;
    append_values(
        Parts,
        itostr(Self.getLastModificationTime().time_since_epoch().count()),
        utostr(Self.getSize()));

    // The output covers every header. Comments stay, because a region may be
    // marked by two. `-H` lists the headers, each after a row of dots.
    const Unit Source = unitFor(Whole, Target);
    std::set<std::string> Read;
    for (const Pass &Each : Source.Devices) {
      ProcessSpec Spec{{Source.HostCompiler, "-E", "-C", "-H", "-x", "c++"},
                       Source.Directory};
      append_range(Spec.Argv, Each.Args);
      Spec.Argv.push_back(Source.File);
      std::optional<ProcessResult> Run = expectedToOptional(runProcess(Spec));
      if (!Run || !Run->succeeded())
        return;
      Parts.push_back(std::move(Run->Out));
      for (StringRef Line : split(Run->Err, '\n'))
        if (StringRef Name = Line.ltrim('.');
            Name != Line && Name.consume_front(" "))
          Read.insert(Name.str());
    }
    for (const std::string &Name : Read)
      Headers.insert(realPath(Name, Source.Directory));
    for (const std::string &File : Headers)
      Stamps[File] = {timeOf(File), hashOfFile(File)};
    Stamps[Whole.realFile()] = {timeOf(Whole.realFile()),
                                hashOfFile(Whole.realFile())};
    HasStamps = true;
    Fingerprint = hashOf(Parts);
  });
}

std::string SharedWork::changedFile() const {
  if (HasStamps)
    for (const auto &[File, Stamp] : Stamps)
      if (timeOf(File) != Stamp.first && hashOfFile(File) != Stamp.second)
        return File;
  return "";
}

bool SharedWork::mayRead(const std::string &File) {
  preprocess();
  // The list leaves out what `-include` brings.
  return Fingerprint.empty() || File == Whole.realFile() ||
         Headers.contains(File) ||
         count_if(Whole.Source.Host.Args, [](StringRef Word) {
           return Word.starts_with("-include");
         }) > 1;
}

bool SharedWork::hasHeavyHeaders() {
  // <vector> and <iostream> bring about 150, and Thrust's vector 700.
  constexpr size_t MostInLightFile = 200;
  preprocess();
  return Headers.size() > MostInLightFile;
}

bool SharedWork::allowsExcerpts() const {
  return !Whole.isBuiltByClang() && !Whole.Source.Codegen.Relocatable;
}

Expected<std::string> SharedWork::ask(const Words &Question,
                                      const DiskCache &Cache, Maker Make) {
  preprocess();
  if (Fingerprint.empty())
    return Make();
  const std::string Key = hashOf({Fingerprint, hashOf(Question)});
  if (std::optional<std::string> Known = Cache.find(Key))
    return std::move(*Known);
  Expected<std::string> Answer = Make();
  if (Answer && changedFile().empty())
    Cache.store(Key, *Answer);
  return Answer;
}

Expected<std::string> SharedWork::askOnce(const Words &Question,
                                          const DiskCache &Cache, Maker Make) {
  std::unique_lock Lock(Mutex);
  auto &[Turn, Answer] = Answers[Question];
  Lock.unlock();
  // A failure is not kept, since the next to ask may have more time.
  const std::scoped_lock Waiting(Turn);
  if (!Answer)
    if (Error E = ask(Question, Cache, Make).moveInto(Answer))
      return E;
  return *Answer;
}

Expected<CompiledFile> SharedWork::asWritten(const FileContents &Files,
                                             const RewriteOptions &Options,
                                             BuildMaker Compile) {
  auto Make = [&]() -> Expected<std::string> {
    if (allowsExcerpts() && hasHeavyHeaders())
      startInventory(Options);
    const Deadline Watch;
    Expected<Build> Made = Compile();
    const double Seconds = Watch.elapsed();
    Expected<std::string> Ptx = Made ? Made->ptx() : Made.takeError();
    if (!Ptx)
      return Ptx;
    return CompiledFile::entryOf(*Made, *Ptx, {}, Seconds);
  };
  Expected<std::string> Entry =
      askOnce({"as written", digestOf(Files)}, Options.Cache, Make);
  return Entry ? CompiledFile::read(*Entry) : Entry.takeError();
}

void SharedWork::startInventory(const RewriteOptions &Options) {
  std::call_once(InventoryStarted, [&] {
    Declared = std::async(
        std::launch::async, [Source = unitFor(Whole, Target), Options] {
          return takeInventory(Source, Source.Devices.front(), Options);
        });
  });
}

const Inventory &SharedWork::inventory(const RewriteOptions &Options) {
  startInventory(Options);
  return Declared.get();
}

} // namespace regopt::search
