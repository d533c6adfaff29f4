#include "Binary/Sass.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace regopt {
namespace {

Error notUnderstood(StringRef Line) {
  return createStringError("cannot understand this line from nvdisasm: '" +
                           Line.trim().take_front(160) + "'");
}

/// The symbol of `.section .text.SYMBOL,...`, or empty.
StringRef sectionSymbol(StringRef Line) {
  if (!Line.consume_front(".section"))
    return {};
  Line = Line.ltrim();
  return Line.consume_front(".text.") ? Line.split(',').first : StringRef();
}

/// Reads and drops the `/*01f0*/` that starts an instruction.
std::optional<unsigned> takeOffset(StringRef &Line) {
  unsigned Offset = 0;
  if (!Line.consume_front("/*") || Line.consumeInteger(16, Offset) ||
      !Line.consume_front("*/"))
    return std::nullopt;
  return Offset;
}

class CodeReader {
public:
  explicit CodeReader(SassModule &Module) : Module(Module) {}

  bool read(StringRef Line) {
    if (StringRef Symbol = sectionSymbol(Line); !Symbol.empty()) {
      Section = &Module[Symbol.str()];
      Section->Routines[0] = Symbol.str();
      ChainNumbers.clear();
      Chain = 0;
      return true;
    }
    if (!Section)
      return !Line.starts_with("/*");
    if (Line.consume_front("//## File \""))
      return readSourceLine(Line);
    if (Line.starts_with("/*"))
      return readInstruction(Line);
    if (Line.consume_back(":") && !Line.starts_with("//"))
      readLabel(Line);
    return true;
  }

private:
  /// Each step of an inlined chain has a line of its own, innermost first.
  bool readSourceLine(StringRef Text) {
    auto [File, Rest] = Text.split("\", line ");
    unsigned Line = 0;
    if (Rest.consumeInteger(10, Line))
      return false;
    auto [Path, IsNew] = Paths.try_emplace(File);
    if (IsNew)
      Path->second = resolvedPath(File);
    Pending.push_back({Path->second, Line});
    return true;
  }

  void readLabel(StringRef Name) {
    size_t Next = Section->Instructions.size();
    Section->Labels[Name.str()] = Next;
    if (Next && !Name.starts_with(".")) {
      Section->Routines[Next] = Name.str();
      Chain = 0;
    }
  }

  bool readInstruction(StringRef Text) {
    std::optional<unsigned> Offset = takeOffset(Text);
    Text = Text.ltrim(" \t{");
    bool Predicated = Text.starts_with("@");
    if (Predicated)
      Text = getToken(Text).second;
    auto [Mnemonic, Operands] = getToken(Text, " \t;");
    if (!Offset || Mnemonic.empty() || !isAlpha(Mnemonic.front()))
      return false;
    if (!Pending.empty()) {
      auto [Entry, IsNew] =
          ChainNumbers.try_emplace(Pending, Section->Chains.size());
      if (IsNew)
        Section->Chains.push_back(Pending);
      Chain = Entry->second;
      Pending.clear();
    }
    SassInstruction &I = Section->Instructions.emplace_back();
    I.Offset = *Offset;
    I.Opcode = Mnemonic.split('.').first.str();
    I.Chain = Chain;
    if (I.Opcode == "BRA" || I.isCall())
      I.Target = Operands.split("`(").second.split(')').first.str();
    // A branch may also take its condition as an operand.
    bool Jumps = I.Opcode == "BRA" && !Operands.contains(',');
    I.FallsThrough =
        Predicated || !(Jumps || I.Opcode == "EXIT" || I.Opcode == "RET");
    return true;
  }

  SassModule &Module;
  SassSection *Section = nullptr;
  StringMap<std::string> Paths;
  std::map<LineChain, unsigned> ChainNumbers;
  LineChain Pending;
  unsigned Chain = 0;
};

/// Reads the table beside the code. Its first column is the general registers:
/// a count under the heading's `#`, then one character for each register.
class RegisterReader {
public:
  explicit RegisterReader(SassModule &Module) : Module(Module) {}

  bool read(StringRef Line) {
    if (StringRef Symbol = sectionSymbol(Line); !Symbol.empty()) {
      auto Found = Module.find(Symbol);
      Section = Found == Module.end() ? nullptr : &Found->second;
      Next = 0;
      CountWidth = 0;
      return Section;
    }
    StringRef Column = Line.split("// |").second.split('|').first;
    if (!CountWidth && Line.starts_with("// |") && Column.contains('#'))
      CountWidth = Column.find('#') + 1;
    if (Line.starts_with("// Legend"))
      InTable = false;
    if (!Line.starts_with("/*"))
      return true;
    std::optional<unsigned> Offset = takeOffset(Line);
    if (!Section || !CountWidth || !Offset)
      return false;
    ArrayRef<SassInstruction> Code = Section->Instructions;
    // The table leaves out padding and code that is never reached.
    while (Next < Code.size() && Code[Next].Offset < Offset)
      ++Next;
    if (Next == Code.size() || Code[Next].Offset != Offset)
      return false;
    InTable = true;
    return readCells(Column, Section->Instructions[Next++]);
  }

  /// A legend closes each table.
  bool isInTable() const { return InTable; }

private:
  bool readCells(StringRef Column, SassInstruction &I) const {
    StringRef CountText = Column.take_front(CountWidth).trim();
    StringRef Cells = Column.substr(CountWidth + 1).rtrim();
    unsigned Count = 0;
    if ((!CountText.empty() && CountText.getAsInteger(10, Count)) ||
        Cells.size() > I.Occupied.size() ||
        Cells.find_first_not_of(" :v^x") != StringRef::npos)
      return false;
    for (auto [Register, Cell] : enumerate(Cells)) {
      if (Cell == ' ')
        continue;
      I.Occupied.set(Register);
      I.Read[Register] = Cell == 'v' || Cell == 'x';
      I.Written[Register] = Cell == '^' || Cell == 'x';
    }
    return I.Occupied.count() == Count;
  }

  SassModule &Module;
  SassSection *Section = nullptr;
  size_t Next = 0;
  size_t CountWidth = 0;
  bool InTable = false;
};

} // namespace

Expected<SassModule> parseSass(StringRef WithLines, StringRef WithRegisters) {
  SassModule Module;
  CodeReader Code(Module);
  for (StringRef Line : split(WithLines, '\n'))
    if (!Code.read(Line.trim()))
      return notUnderstood(Line);
  RegisterReader Registers(Module);
  for (StringRef Line : split(WithRegisters, '\n'))
    if (!Registers.read(Line.trim()))
      return notUnderstood(Line);

  for (const auto &[Symbol, Section] : Module) {
    if (Section.Instructions.empty())
      return createStringError("nvdisasm printed no code for '" + Symbol + "'");
    if (Section.Instructions.size() > 1 &&
        none_of(Section.Instructions,
                [](const SassInstruction &I) { return I.Occupied.any(); }))
      return createStringError("nvdisasm printed no live registers for '" +
                               Symbol + "'");
  }
  if (Module.empty() || Registers.isInTable())
    return createStringError("nvdisasm's output is incomplete");
  return Module;
}

} // namespace regopt
