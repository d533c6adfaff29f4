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

using Section = object::ELF64LE::Shdr;

/// The `.nv.info` attributes that matter here, as nvdisasm names them less
/// their EIATTR_ prefix.
enum Attribute : uint8_t {
  MaxThreads = 0x05,
  ReqNtid = 0x10,
  FrameSize = 0x11,
  MinStackSize = 0x12,
  RegCount = 0x2f,
  NumBarriers = 0x4c,
  Annotations = 0x55
};

uint32_t wordOf(StringRef Bytes, size_t Index) {
  return read32le(Bytes.data() + 4 * Index);
}

/// A record is a format byte, an attribute byte and 16 bits. Those are the
/// value, or in the sized format the length of a value that follows.
Error forEachAttribute(StringRef Records,
                       function_ref<void(uint8_t, StringRef)> Visit) {
  constexpr char Sized = 4;
  constexpr size_t HeaderBytes = 4;
  while (Records.size() >= HeaderBytes) {
    const bool IsSized = Records[0] == Sized;
    const size_t Length = IsSized ? read16le(Records.data() + 2) : 0;
    if (HeaderBytes + Length > Records.size())
      break;
    Visit(Records[1],
          IsSized ? Records.substr(HeaderBytes, Length) : Records.substr(2, 2));
    Records = Records.drop_front(HeaderBytes + Length);
  }
  if (!Records.empty())
    return createStringError("an .nv.info section is cut short");
  return Error::success();
}

void readOwnAttribute(CubinFunction &Function, uint8_t Kind, StringRef Value) {
  const size_t Words = Value.size() / 4;
  if ((Kind == MaxThreads || Kind == ReqNtid) && Words == 3)
    Function.Threads = wordOf(Value, 0) * wordOf(Value, 1) * wordOf(Value, 2);
  if (Kind == NumBarriers && !Value.empty())
    Function.Barriers = static_cast<uint8_t>(Value[0]);
  // Pairs of a kind and an offset. Other kinds may have another length.
  constexpr unsigned SpillOrRefill = 1;
  if (Kind == Annotations)
    for (size_t I = 0; I + 1 < Words && wordOf(Value, I) == SpillOrRefill;
         I += 2)
      Function.Spills.insert(wordOf(Value, I + 1));
}

class CubinReader {
public:
  CubinReader(const object::ELF64LEFile &File, StringRef Bytes, Cubin &Result)
      : File(File), Bytes(Bytes), Result(Result) {}

  Error read() {
    readHeader();
    auto Sections = File.sections();
    if (!Sections)
      return Sections.takeError();
    for (auto [Index, Each] : enumerate(*Sections))
      if (Error E = readSection(Index, Each))
        return E;
    if (Error E = readSymbols())
      return E;
    readCalls();
    // From sm_90 on, a kernel's section starts with what the driver reserves.
    const Gpu *G = findGpu(parseArch(Result.TargetName).value_or(0));
    const unsigned Reserved = G && G->Target >= 90 && !Result.IsRelocatable
                                  ? G->ReservedSharedBytes
                                  : 0;
    for (const auto &[Symbol, Size] : SharedBytes)
      if (auto Found = Result.Functions.find(Symbol);
          Found != Result.Functions.end())
        Found->second.SharedBytes = Size - std::min(Size, Reserved);
    return Error::success();
  }

private:
  void readHeader() {
    const auto &Header = File.getHeader();
    const bool IsOld =
        Header.e_ident[ELF::EI_ABIVERSION] <= ELF::ELFABIVERSION_CUDA_V1;
    Result.TargetName = archName(Header.e_flags >> (IsOld ? 0 : 8) & 0xff);
    if (IsOld && Header.e_flags & ELF::EF_CUDA_ACCELERATORS_V1)
      Result.TargetName += 'a';
    Result.IsRelocatable = Header.e_type == ELF::ET_REL;
    Result.ForDisassembly = Bytes.str();
  }

  /// The note holds the version and the flags of the tool that made the file.
  void readToolNote(StringRef Note) {
    Result.ToolkitVersion = Note.split(", V").second.take_while(
        [](char C) { return isDigit(C) || C == '.'; });
    const StringRef Named = Note.split("-arch ").second.take_while(
        [](char C) { return isAlnum(C) || C == '_'; });
    if (Named.starts_with(Result.TargetName))
      Result.TargetName = Named;
  }

  void lowerCount(const char *Count) {
    if (static_cast<uint8_t>(*Count) == MaxRegistersPerThread)
      --Result.ForDisassembly[Count - Bytes.data()];
  }

  Error readSection(unsigned Index, const Section &Header) {
    StringRef Name;
    if (Error E = File.getSectionName(Header).moveInto(Name))
      return E;
    if (Name.consume_front(".nv.shared."))
      SharedBytes[Name] = Header.sh_size;
    if (Header.sh_type == ELF::SHT_SYMTAB)
      SymbolTable = &Header;
    Result.HasLineInfo |= Name == ".debug_line" && Header.sh_size;
    if (!Name.starts_with(".text.") && !Name.starts_with(".nv.info") &&
        Name != ".nv.callgraph" && Name != ".note.nv.tkinfo")
      return Error::success();
    Expected<ArrayRef<uint8_t>> Raw = File.getSectionContents(Header);
    if (!Raw)
      return Raw.takeError();
    const StringRef Contents = toStringRef(*Raw);

    if (Name.consume_front(".nv.info."))
      return forEachAttribute(Contents, [&](uint8_t Kind, StringRef Value) {
        readOwnAttribute(Result.Functions[Name.str()], Kind, Value);
      });
    if (Name == ".nv.info")
      return forEachAttribute(Contents, [&](uint8_t Kind, StringRef Value) {
        if (Value.size() != 8)
          return;
        BySymbol[{wordOf(Value, 0), Kind}] = wordOf(Value, 1);
        if (Kind == RegCount)
          lowerCount(Value.data() + 4);
      });
    if (Name == ".nv.callgraph") {
      CallGraph = Contents;
    } else if (Name == ".note.nv.tkinfo") {
      readToolNote(Contents);
    } else if (Name.consume_front(".text.")) {
      CubinFunction &Function = Result.Functions[Name.str()];
      BySection[Index] = &Function;
      Function.Code = Contents.str();
      // Up to sm_89 the top byte repeats the register count.
      Function.SymbolIndex = Header.sh_info & 0xffffff;
      lowerCount(reinterpret_cast<const char *>(&Header.sh_info) + 3);
      // Older toolkits keep the barriers in the flags.
      Function.Barriers |= Header.sh_flags >> 20 & 0x1f;
    }
    return Error::success();
  }

  Error readSymbols() {
    if (!SymbolTable)
      return createStringError("it has no symbols");
    auto Symbols = File.symbols(SymbolTable);
    if (!Symbols)
      return Symbols.takeError();
    StringRef Strings;
    if (Error E = File.getStringTableForSymtab(*SymbolTable).moveInto(Strings))
      return E;
    for (const auto &Symbol : *Symbols) {
      StringRef &Name = Names.emplace_back();
      if (Error E = Symbol.getName(Strings).moveInto(Name))
        return E;
      Linkage &Link = Result.Symbols;
      if (Symbol.getBinding() == ELF::STB_GLOBAL)
        (Symbol.isDefined() ? Link.Strong : Link.Undefined).emplace(Name);
      else if (Symbol.getBinding() == ELF::STB_WEAK && Symbol.isDefined())
        Link.Weak.emplace(Name);
      // A subroutine is `$KERNEL$FUNCTION`.
      if (CubinFunction *Owner = BySection.lookup(Symbol.st_shndx);
          Owner && Symbol.getType() == ELF::STT_FUNC && Symbol.st_value)
        Owner->Subroutines.push_back({Name.substr(1).split('$').second.str(),
                                      static_cast<unsigned>(Symbol.st_value)});
    }

    // STO_CUDA_ENTRY.
    constexpr uint8_t EntryFlag = 0x10;
    for (CubinFunction &F : make_second_range(Result.Functions)) {
      F.IsKernel = F.SymbolIndex < Symbols->size() &&
                   (*Symbols)[F.SymbolIndex].st_other & EntryFlag;
      F.Registers = BySymbol.lookup({F.SymbolIndex, RegCount});
      F.FrameBytes = BySymbol.lookup({F.SymbolIndex, FrameSize});
      F.StackBytes = std::max(
          static_cast<int>(BySymbol.lookup({F.SymbolIndex, MinStackSize})), 0);
      sort(F.Subroutines, [](const Subroutine &A, const Subroutine &B) {
        return A.Offset < B.Offset;
      });
    }
    return Error::success();
  }

  /// The graph is lists of pairs. Each list opens with a pair of 0 and its
  /// kind.
  void readCalls() {
    enum : int { Direct = -1, TargetAndType = -2, CallerAndType = -3 };
    std::multimap<uint32_t, StringRef> Targets;
    int List = 0;
    for (size_t I = 0; 4 * (I + 2) <= CallGraph.size(); I += 2) {
      const uint32_t First = wordOf(CallGraph, I),
                     Second = wordOf(CallGraph, I + 1);
      if (!First)
        List = static_cast<int>(Second);
      const auto Function = First < Names.size()
                                ? Result.Functions.find(Names[First])
                                : Result.Functions.end();
      if (Function == Result.Functions.end())
        continue;
      if (List == Direct && Second < Names.size())
        Function->second.Calls.emplace(Names[Second]);
      if (List == TargetAndType)
        Targets.emplace(Second, Names[First]);
      if (List != CallerAndType)
        continue;
      Result.Symbols.CallsThroughPointer = true;
      for (const auto &Target : make_range(Targets.equal_range(Second)))
        Function->second.Calls.emplace(Target.second);
    }
  }

  const object::ELF64LEFile &File;
  StringRef Bytes;
  Cubin &Result;
  const Section *SymbolTable = nullptr;
  StringRef CallGraph;
  std::vector<StringRef> Names;
  DenseMap<unsigned, CubinFunction *> BySection;
  /// The value of each attribute that names its symbol.
  DenseMap<std::pair<uint64_t, unsigned>, unsigned> BySymbol;
  std::map<StringRef, unsigned> SharedBytes;
};

} // namespace

Expected<Cubin> readCubin(StringRef Bytes) {
  auto File = object::ELF64LEFile::create(Bytes);
  if (!File)
    return File.takeError();
  if (!File->getHeader().checkMagic() ||
      File->getHeader().e_machine != ELF::EM_CUDA)
    return createStringError("not a cubin");
  Cubin Result;
  if (Error E = CubinReader(*File, Bytes, Result).read())
    return E;
  return Result;
}

} // namespace regopt
