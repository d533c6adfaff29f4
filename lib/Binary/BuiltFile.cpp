// NVIDIA does not document the fatbin. Its layout is the same from CUDA 12.4 to
// 13.2, but for the packing, and the tests hold this reader against nvcc.
#include "Binary/BuiltFile.h"

#include "Target/Gpu.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace llvm::support;

namespace regopt {
namespace {

constexpr StringLiteral FatbinMagic = "\x50\xed\x55\xba";

struct FatbinHeader {
  char Magic[4];
  ulittle16_t Version, HeaderBytes;
  ulittle64_t BodyBytes;
};

struct EntryHeader {
  enum { Ptx = 1, Cubin = 2, LtoIr = 8 };
  enum { Lz4 = 0x2000, Zstd = 0x8000, OneGpu = 0x100000, Family = 0x200000 };

  ulittle16_t Kind, Version;
  ulittle32_t HeaderBytes;
  ulittle64_t BodyBytes;
  ulittle32_t PackedBytes, Options, CodeVersion, Target, Name, NameBytes;
  ulittle64_t Flags, Key, UnpackedBytes;
};

/// Takes a header and the body that it announces off the front of Bytes.
template <typename Header>
const Header *takeRecord(StringRef &Bytes, StringRef &Body) {
  const auto *Head = reinterpret_cast<const Header *>(Bytes.data());
  if (Bytes.size() < sizeof(Header) || Head->HeaderBytes < sizeof(Header) ||
      Head->HeaderBytes > Bytes.size() ||
      Head->BodyBytes > Bytes.size() - Head->HeaderBytes)
    return nullptr;
  Body = Bytes.substr(Head->HeaderBytes, Head->BodyBytes);
  Bytes = Bytes.drop_front(Head->HeaderBytes + Head->BodyBytes);
  return Head;
}

/// An LZ4 block is runs of literal bytes, each followed by a repeat of earlier
/// output. LLVM has no reader for it.
std::optional<std::string> unpackLz4(StringRef In, size_t Size) {
  auto TakeByte = [&]() -> unsigned {
    const unsigned Byte = In.empty() ? 0 : In.bytes_begin()[0];
    In = In.substr(1);
    return Byte;
  };
  auto TakeLength = [&](size_t Length) {
    for (unsigned More = Length == 15 ? 255 : 0; More == 255; Length += More)
      More = TakeByte();
    return Length;
  };
  std::string Out;
  while (!In.empty()) {
    const unsigned Token = TakeByte();
    const size_t Literals = TakeLength(Token >> 4);
    Out += In.take_front(Literals);
    In = In.substr(Literals);
    if (Out.size() >= Size)
      break;
    const size_t Low = TakeByte(), Distance = Low | TakeByte() << 8;
    if (!Distance || Distance > Out.size())
      return std::nullopt;
    for (size_t Left = TakeLength(Token & 15) + 4; Left; --Left)
      Out += Out[Out.size() - Distance];
  }
  return Out.size() == Size ? std::optional(Out) : std::nullopt;
}

bool isElf(StringRef Bytes) { return Bytes.starts_with(ELF::ElfMagic); }

bool isArchive(StringRef Bytes) {
  return Bytes.starts_with(object::ArchiveMagic) ||
         Bytes.starts_with(object::ThinArchiveMagic);
}

/// After its comments, PTX starts with its version.
bool isPtx(StringRef Text) {
  while ((Text = Text.ltrim()).starts_with("//") || Text.starts_with("/*"))
    Text = Text.split(Text[1] == '/' ? "\n" : "*/").second;
  return Text.starts_with(".version");
}

} // namespace

FileKind kindOfFile(StringRef Path) {
  const auto Buffer = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
  const StringRef Bytes = Buffer ? (*Buffer)->getBuffer() : "";
  if (isElf(Bytes) || isArchive(Bytes) || Bytes.starts_with(FatbinMagic) ||
      isPtx(Bytes) ||
      is_contained({".ptx", ".cubin", ".fatbin", ".o", ".a", ".so"},
                   sys::path::extension(Path)))
    return FileKind::Built;
  const StringRef Start = Bytes.take_front(512);
  const size_t Controls =
      count_if(Start, [](unsigned char C) { return C < ' ' && !isSpace(C); });
  // A compiler passes over a stray one, as in a comment.
  return Controls * 50 > Start.size() ? FileKind::OtherBinary
                                      : FileKind::Source;
}

Expected<std::string> CodePiece::bytes() const {
  constexpr uint64_t MostBytes = 1ULL << 31;
  std::optional<std::string> Result;
  if (Packing == Plain) {
    Result = Stored;
  } else if (Packing == Lz4) {
    Result = unpackLz4(Stored, UnpackedBytes);
  } else if (SmallVector<uint8_t, 0> Out;
             UnpackedBytes < MostBytes &&
             !errorToBool(compression::zstd::decompress(
                 arrayRefFromStringRef(Stored), Out, UnpackedBytes))) {
    Result = toStringRef(Out);
  }
  if (!Result)
    return createStringError("its device code cannot be unpacked");
  if (Kind == Ptx)
    Result->resize(StringRef(*Result).rtrim('\0').size());
  return std::move(*Result);
}

Expected<BuiltFile> BuiltFile::open(StringRef Path) {
  auto Buffer = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  if (!Buffer)
    return errorCodeToError(Buffer.getError());
  BuiltFile Result;
  Result.Buffer = std::move(*Buffer);
  if (Error E = Result.read(*Result.Buffer))
    return E;
  return Result;
}

Error BuiltFile::read(MemoryBufferRef Contents) {
  const StringRef Bytes = Contents.getBuffer();
  if (Bytes.starts_with(FatbinMagic))
    return readFatbins(Bytes, /*AwaitsLink=*/false);
  if (isElf(Bytes))
    return readHostCode(Bytes);
  if (isPtx(Bytes))
    Pieces.push_back({.Kind = CodePiece::Ptx, .Stored = Bytes});
  if (!isArchive(Bytes) || Library)
    return Error::success();

  if (Error E = object::Archive::create(Contents).moveInto(Library))
    return E;
  Error Damage = Error::success();
  for (const auto &Member : cast<object::Archive>(*Library).children(Damage)) {
    Expected<MemoryBufferRef> Inner = Member.getMemoryBufferRef();
    if (Error E = Inner ? read(*Inner) : Inner.takeError())
      return joinErrors(std::move(E), std::move(Damage));
  }
  return Damage;
}

Error BuiltFile::readHostCode(StringRef Bytes) {
  // An archive aligns its members to two bytes, and ELF's fields need eight.
  if (!isAddrAligned(Align(8), Bytes.data()))
    Bytes =
        Copies.emplace_back(MemoryBuffer::getMemBufferCopy(Bytes))->getBuffer();
  auto File = object::ELF64LEFile::create(Bytes);
  if (!File)
    return File.takeError();
  if (File->getHeader().e_machine == ELF::EM_CUDA) {
    Pieces.push_back({.Stored = Bytes});
    return Error::success();
  }
  auto Sections = File->sections();
  if (!Sections)
    return Sections.takeError();
  for (const auto &Section : *Sections) {
    Expected<StringRef> Name = File->getSectionName(Section);
    if (!Name)
      return Name.takeError();
    // A linked program also keeps what went into its device link.
    const bool AwaitsLink =
        *Name == "__nv_relfatbin" && File->getHeader().e_type == ELF::ET_REL;
    if ((*Name != ".nv_fatbin" && !AwaitsLink) ||
        Section.sh_type == ELF::SHT_NOBITS)
      continue;
    Expected<ArrayRef<uint8_t>> Raw = File->getSectionContents(Section);
    if (Error E =
            Raw ? readFatbins(toStringRef(*Raw), AwaitsLink) : Raw.takeError())
      return E;
  }
  return Error::success();
}

Error BuiltFile::readFatbins(StringRef Bytes, bool AwaitsLink) {
  while (!(Bytes = Bytes.ltrim('\0')).empty()) {
    const StringRef Start = Bytes;
    StringRef Entries;
    if (!Bytes.starts_with(FatbinMagic) ||
        !takeRecord<FatbinHeader>(Bytes, Entries))
      return createStringError("a fatbin is damaged");
    while (!Entries.empty()) {
      CodePiece Piece{.Fatbin = Start.drop_back(Bytes.size()),
                      .AwaitsLink = AwaitsLink};
      const auto *Head = takeRecord<EntryHeader>(Entries, Piece.Stored);
      if (!Head)
        return createStringError("a fatbin is damaged");
      if (Head->Kind == EntryHeader::Ptx)
        Piece.Kind = CodePiece::Ptx;
      else if (Head->Kind == EntryHeader::LtoIr)
        Piece.Kind = CodePiece::LtoIr;
      else if (Head->Kind != EntryHeader::Cubin)
        continue;
      Piece.TargetName = archName(Head->Target);
      if (Head->Flags & (EntryHeader::OneGpu | EntryHeader::Family))
        Piece.TargetName += Head->Flags & EntryHeader::OneGpu ? 'a' : 'f';
      if (Head->Flags & (EntryHeader::Lz4 | EntryHeader::Zstd)) {
        Piece.Packing =
            Head->Flags & EntryHeader::Lz4 ? CodePiece::Lz4 : CodePiece::Zstd;
        Piece.Stored = Piece.Stored.take_front(Head->PackedBytes);
        Piece.UnpackedBytes = Head->UnpackedBytes;
      }
      Pieces.push_back(std::move(Piece));
    }
  }
  return Error::success();
}

} // namespace regopt
