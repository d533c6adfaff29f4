#include "Binary/Cubin.h"

#include "Target/Gpu.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using llvm::support::endian::read16le;
using llvm::support::endian::read32le;

namespace regopt {
namespace {

/// The `.nv.info` attributes that matter here, as nvdisasm names them less
/// their EIATTR_ prefix.
enum Attribute : uint8_t {
  MaxThreads = 0x05,
  ReqNtid = 0x10,
  RegCount = 0x2f,
  Annotations = 0x55
};

/// A record is a format byte, an attribute byte and 16 bits. In the sized
/// format those give the length of a value that follows.
Error forEachAttribute(StringRef Section,
                       function_ref<void(uint8_t, StringRef)> Visit) {
  constexpr char Sized = 4;
  constexpr size_t HeaderBytes = 4;
  while (Section.size() >= HeaderBytes) {
    size_t Length = Section[0] == Sized ? read16le(Section.data() + 2) : 0;
    if (HeaderBytes + Length > Section.size())
      break;
    Visit(Section[1], Section.substr(HeaderBytes, Length));
    Section = Section.drop_front(HeaderBytes + Length);
  }
  if (!Section.empty())
    return createStringError("an .nv.info section is cut short");
  return Error::success();
}

void readAttribute(CubinFunction &Function, uint8_t Kind, StringRef Value) {
  auto Word = [&](size_t Index) { return read32le(Value.data() + 4 * Index); };
  size_t Words = Value.size() / 4;
  if ((Kind == MaxThreads || Kind == ReqNtid) && Words == 3)
    Function.Threads = Word(0) * Word(1) * Word(2);
  // Pairs of a kind and an offset. Other kinds may have another length.
  constexpr unsigned SpillOrRefill = 1;
  if (Kind == Annotations)
    for (size_t I = 0; I + 1 < Words && Word(I) == SpillOrRefill; I += 2)
      Function.Spills.insert(Word(I + 1));
}

Error markKernels(const object::ELF64LEFile &File,
                  object::ELF64LE::ShdrRange Sections, Cubin &Binary) {
  // STO_CUDA_ENTRY.
  constexpr uint8_t EntryFlag = 0x10;
  for (const auto &Section : Sections) {
    if (Section.sh_type != ELF::SHT_SYMTAB)
      continue;
    auto Symbols = File.symbols(&Section);
    if (!Symbols)
      return Symbols.takeError();
    for (CubinFunction &Function : make_second_range(Binary.Functions))
      Function.IsKernel = Function.SymbolIndex < Symbols->size() &&
                          (*Symbols)[Function.SymbolIndex].st_other & EntryFlag;
  }
  return Error::success();
}

} // namespace

Expected<Cubin> readCubin(StringRef Bytes) {
  auto File = object::ELF64LEFile::create(Bytes);
  if (!File)
    return File.takeError();
  if (!File->getHeader().checkMagic() ||
      File->getHeader().e_machine != ELF::EM_CUDA)
    return createStringError("not a cubin");
  auto Sections = File->sections();
  if (!Sections)
    return Sections.takeError();

  Cubin Result;
  Result.ForDisassembly = Bytes.str();
  auto LowerCount = [&](const char *Count) {
    if (static_cast<uint8_t>(*Count) == MaxRegistersPerThread)
      --Result.ForDisassembly[Count - Bytes.data()];
  };
  for (const auto &Section : *Sections) {
    Expected<StringRef> Name = File->getSectionName(Section);
    if (!Name)
      return Name.takeError();
    Result.HasLineInfo |= *Name == ".debug_line" && Section.sh_size;
    if (!Name->starts_with(".text.") && !Name->starts_with(".nv.info"))
      continue;
    Expected<ArrayRef<uint8_t>> Raw = File->getSectionContents(Section);
    if (!Raw)
      return Raw.takeError();
    StringRef Contents = toStringRef(*Raw);

    if (Name->consume_front(".text.")) {
      CubinFunction &Function = Result.Functions[Name->str()];
      Function.Code = Contents.str();
      // Up to sm_89 the top byte repeats the register count.
      Function.SymbolIndex = Section.sh_info & 0xffffff;
      LowerCount(reinterpret_cast<const char *>(&Section.sh_info) + 3);
      continue;
    }
    bool OfOneFunction = Name->consume_front(".nv.info.");
    if (Error E =
            forEachAttribute(Contents, [&](uint8_t Kind, StringRef Value) {
              if (OfOneFunction)
                readAttribute(Result.Functions[Name->str()], Kind, Value);
              else if (Kind == RegCount && Value.size() == 8)
                LowerCount(Value.data() + 4);
            }))
      return E;
  }
  if (Error E = markKernels(*File, *Sections, Result))
    return E;
  return Result;
}

} // namespace regopt
