#include "Replay/CubinSymbols.h"

#include "Replay/Forgiving.h"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <cxxabi.h>
#include <elf.h>

namespace regopt::replay {

/// All zero when it lies outside the image.
template <typename T> static T readAt(std::string_view Image, size_t Offset) {
  T Value = {};
  if (Offset <= Image.size() && sizeof(T) <= Image.size() - Offset)
    std::memcpy(&Value, &Image[Offset], sizeof(T));
  return Value;
}

static std::string textAt(std::string_view Image, size_t Offset) {
  if (Offset >= Image.size())
    return "";
  return std::string(Image.substr(Offset, Image.find('\0', Offset) - Offset));
}

static VariableSymbol describeVariable(const std::string &Symbol,
                                       bool IsConstant) {
  VariableSymbol Result = {Symbol, Symbol, "", "", IsConstant};
  std::string &Name = Result.Name;
  // Under -rdc: __nv_static_<length>_<id>_<symbol>, where the id is
  // _<hash of the path>_<length>_<file>_<other hashes>.
  int Id = 0, File = 0;
  unsigned IdLength = 0, FileLength = 0;
  char Hash[9] = "";
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
  std::sscanf(Symbol.c_str(), "__nv_static_%4u_%n_%8[0-9a-f]_%4u_%n", &IdLength,
              &Id, Hash, &FileLength, &File);
  if (Id) {
    Name.erase(0, Id + IdLength + 1);
    Result.File = Symbol.substr(File, FileLength);
    Result.PathHash = Hash;
  }
  if (Name.starts_with("_Z"))
    if (char *Readable =
            abi::__cxa_demangle(Name.c_str(), nullptr, nullptr, nullptr)) {
      Name = Readable;
      std::free(Readable);
    }
  size_t Internal = Name.find("_INTERNAL_"), End = Name.find("::", Internal);
  if (End != std::string::npos)
    Name.erase(Internal, End + 2 - Internal);
  return Result;
}

/// String literals and libdevice's tables are numbered anew in each build, and
/// nothing changes them.
static bool isCompilersOwn(const std::string &Symbol) {
  return Symbol.starts_with('$') || Symbol.starts_with("__cudart_") ||
         Symbol.starts_with("__unnamed_") || Symbol.starts_with("__const");
}

static CodeHashes hashCode(std::string_view Image, const Elf64_Shdr &Section) {
  // An instruction has 128 bits, and its constant in bits 32 to 63.
  const std::string_view Code =
      Image.substr(std::min(Section.sh_offset, Image.size()), Section.sh_size);
  uint64_t Whole = 0, Unlinked = 0;
  for (size_t At = 0; At < Code.size(); At += sizeof(uint64_t)) {
    const auto Half = readAt<uint64_t>(Code, At);
    Whole = scrambled(Whole + Half);
    Unlinked = scrambled(Unlinked + (At % 16 ? Half : uint32_t(Half)));
  }
  return {std::to_string(Whole), std::to_string(Unlinked)};
}

CubinSymbols readSymbols(std::string_view Image) {
  CubinSymbols Found;
  if (!Image.starts_with(ELFMAG))
    return Found;
  auto Header = readAt<Elf64_Ehdr>(Image, 0);
  auto Section = [&](size_t Index) {
    return readAt<Elf64_Shdr>(Image,
                              Header.e_shoff + Index * Header.e_shentsize);
  };

  for (size_t I = 0; I < Header.e_shnum; ++I) {
    Elf64_Shdr Table = Section(I);
    if (Table.sh_type != SHT_SYMTAB || Table.sh_size > Image.size())
      continue;
    for (size_t At = 0; At < Table.sh_size; At += sizeof(Elf64_Sym)) {
      auto Entry = readAt<Elf64_Sym>(Image, Table.sh_offset + At);
      if (ELF64_ST_TYPE(Entry.st_info) == STT_SECTION || !Entry.st_size)
        continue;
      std::string Symbol =
          textAt(Image, Section(Table.sh_link).sh_offset + Entry.st_name);
      std::string Home = textAt(Image, Section(Header.e_shstrndx).sh_offset +
                                           Section(Entry.st_shndx).sh_name);
      bool IsConstant = Home == ".nv.constant3";
      if (Home == ".text." + Symbol)
        Found.Functions[Symbol] = hashCode(Image, Section(Entry.st_shndx));
      else if ((IsConstant || Home.starts_with(".nv.global")) &&
               !isCompilersOwn(Symbol))
        Found.Variables.push_back(describeVariable(Symbol, IsConstant));
    }
  }
  return Found;
}

std::vector<std::pair<size_t, size_t>>
pairVariables(const std::vector<VariableSymbol> &Ours,
              const std::vector<VariableSymbol> &Theirs) {
  // Each round tells more namesakes apart, and fits fewer builds. The end of a
  // symbol numbers the static variables of one name in a function.
  auto KeyOf = [](const VariableSymbol &Each, size_t Round) {
    const std::string &Symbol = Each.Symbol;
    std::vector<std::string> Key = {
        Each.Name, Each.File,
        Symbol.substr(std::max<size_t>(Symbol.size(), 2) - 2), Each.PathHash};
    Key.resize(Round);
    return Key;
  };
  std::map<size_t, size_t> Pairs;
  for (size_t Round = 1; Round <= 4; ++Round) {
    std::map<std::vector<std::string>, std::array<std::vector<size_t>, 2>>
        Alike;
    for (size_t I = 0; I < Ours.size(); ++I)
      Alike[KeyOf(Ours[I], Round)][0].push_back(I);
    for (size_t I = 0; I < Theirs.size(); ++I)
      Alike[KeyOf(Theirs[I], Round)][1].push_back(I);
    for (const auto &[Key, Sides] : Alike)
      if (Sides[0].size() == 1 && Sides[1].size() == 1)
        Pairs.emplace(Sides[0][0], Sides[1][0]);
  }
  return {Pairs.begin(), Pairs.end()};
}

} // namespace regopt::replay
