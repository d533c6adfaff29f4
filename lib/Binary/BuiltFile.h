// The device code in what a build leaves: executables, libraries, objects,
// cubins, fatbins and PTX.
#ifndef REGOPT_BINARY_BUILTFILE_H
#define REGOPT_BINARY_BUILTFILE_H

#include "llvm/Object/Binary.h"

#include <vector>

namespace regopt {

enum class FileKind { Source, Built, OtherBinary };

/// By its first bytes, or by a suffix that only built files have.
FileKind kindOfFile(llvm::StringRef Path);

/// One source file's code for one target.
struct CodePiece {
  enum KindType { Cubin, Ptx, LtoIr } Kind = Cubin;
  /// "sm_90a", as its fatbin says. Empty for a piece that is a file by itself.
  std::string TargetName;
  /// The fatbin that holds it.
  llvm::StringRef Fatbin;
  /// It lies where a compile puts code for the device link.
  bool AwaitsLink = false;

  enum { Plain, Lz4, Zstd } Packing = Plain;
  llvm::StringRef Stored;
  uint64_t UnpackedBytes = 0;

  /// Not for LTO-IR, which only nvlink can read.
  llvm::Expected<std::string> bytes() const;
};

class BuiltFile {
public:
  /// It is an error if the file is damaged. An error does not name the file.
  static llvm::Expected<BuiltFile> open(llvm::StringRef Path);

  /// They point into this object.
  llvm::ArrayRef<CodePiece> pieces() const { return Pieces; }

private:
  llvm::Error read(llvm::MemoryBufferRef Contents);
  llvm::Error readHostCode(llvm::StringRef Bytes);
  llvm::Error readFatbins(llvm::StringRef Bytes, bool AwaitsLink);

  std::unique_ptr<llvm::MemoryBuffer> Buffer;
  /// A thin archive owns the text of its members.
  std::unique_ptr<llvm::object::Binary> Library;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> Copies;
  std::vector<CodePiece> Pieces;
};

} // namespace regopt

#endif
