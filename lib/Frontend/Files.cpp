#include "Frontend/Files.h"

#include "Frontend/RawText.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace regopt {
namespace {

class LoadedFile : public vfs::File {
public:
  LoadedFile(const vfs::Status &Status, std::unique_ptr<MemoryBuffer> Text)
      : Status(vfs::Status::copyWithNewSize(Status, Text->getBufferSize())),
        Text(std::move(Text)) {}

  ErrorOr<vfs::Status> status() override { return Status; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &, int64_t, bool,
                                                   bool) override {
    return std::move(Text);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status Status;
  std::unique_ptr<MemoryBuffer> Text;
};

class SourceFiles : public vfs::ProxyFileSystem {
public:
  SourceFiles(const FileContents &Overrides, std::optional<Dialect> MaskFor)
      : ProxyFileSystem(vfs::createPhysicalFileSystem()), MaskFor(MaskFor) {
    for (const auto &[Path, Text] : Overrides)
      if (ErrorOr<vfs::Status> Status = ProxyFileSystem::status(Path))
        ByIdentity[Status->getUniqueID()] = &Text;
  }

  ErrorOr<vfs::Status> status(const Twine &Path) override {
    ErrorOr<vfs::Status> Status = ProxyFileSystem::status(Path);
    if (const std::string *Text =
            Status ? ByIdentity.lookup(Status->getUniqueID()) : nullptr)
      return vfs::Status::copyWithNewSize(*Status, Text->size());
    return Status;
  }

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    auto File = ProxyFileSystem::openFileForRead(Path);
    ErrorOr<vfs::Status> Status = File ? (*File)->status() : File.getError();
    if (!Status || !Status->isRegularFile())
      return File;
    const std::string *Override = ByIdentity.lookup(Status->getUniqueID());
    auto Text = Override ? MemoryBuffer::getMemBuffer(*Override, Path.str())
                         : (*File)->getBuffer(Path, Status->getSize());
    if (!Text)
      return Text.getError();
    if (MaskFor)
      if (std::optional<std::string> Masked =
              mask((*Text)->getBuffer(), MaskFor == Dialect::Nvcc))
        Text = MemoryBuffer::getMemBufferCopy(*Masked, Path);
    return std::unique_ptr<vfs::File>(
        std::make_unique<LoadedFile>(*Status, std::move(*Text)));
  }

private:
  std::optional<Dialect> MaskFor;
  DenseMap<sys::fs::UniqueID, const std::string *> ByIdentity;
};

} // namespace

IntrusiveRefCntPtr<vfs::FileSystem> openFiles(const FileContents &Overrides,
                                              StringRef Directory,
                                              std::optional<Dialect> MaskFor) {
  auto Files = makeIntrusiveRefCnt<SourceFiles>(Overrides, MaskFor);
  // With a folder that does not exist, the main file is reported as missing.
  if (!Directory.empty())
    std::ignore = Files->setCurrentWorkingDirectory(Directory);
  return Files;
}

IntrusiveRefCntPtr<vfs::FileSystem>
withFile(IntrusiveRefCntPtr<vfs::FileSystem> Files, StringRef Path,
         StringRef Bytes) {
  auto Memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  Memory->addFileNoOwn(Path, 0, {Bytes, Path});
  auto Both = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(std::move(Files));
  Both->pushOverlay(std::move(Memory));
  return Both;
}

} // namespace regopt
