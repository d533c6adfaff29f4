#include "Replay/PtxCode.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt::replay {

static bool isInName(char C) {
  return isAlnum(C) || C == '_' || C == '$' || C == '%';
}

SmallVector<StringRef, 4> elementsOf(StringRef Operand) {
  SmallVector<StringRef, 4> Elements;
  SplitString(Operand, Elements, "{}(),| \t\r\n");
  return Elements;
}

bool PtxInstruction::has(StringRef Part) const {
  return any_of(split(Opcode, '.'),
                [&](StringRef Each) { return Each.split(':').first == Part; });
}

StringRef PtxInstruction::type() const {
  for (StringRef Part : drop_begin(split(Opcode, '.'))) {
    const StringRef Letters = Part.take_while(isAlpha);
    if (Letters != Part &&
        is_contained({"b", "s", "u", "f", "e", "bf", "tf", "ue"}, Letters))
      return Part;
  }
  return "";
}

unsigned PtxInstruction::bits() const {
  StringRef Digits = type().drop_while(isAlpha);
  unsigned Bits = 0;
  if (Digits.consumeInteger(10, Bits))
    return 0;
  return Digits == "x2" ? 2 * Bits : Bits;
}

SmallVector<StringRef, 4> PtxInstruction::results() const {
  const bool OnlyReads =
      is_contained({"bra", "brx", "call", "nanosleep"}, Name) ||
      (is_contained({"bar", "barrier"}, Name) && !has("red"));
  if (OnlyReads || Operands.empty() || Operands[0].starts_with("["))
    return {};
  return elementsOf(Operands[0]);
}

static bool isAddress(StringRef Operand) { return Operand.starts_with("["); }

std::pair<StringRef, int64_t> PtxInstruction::address() const {
  const auto *Found = find_if(Operands, isAddress);
  if (Found == Operands.end())
    return {};
  const StringRef Inside = Found->trim("[] \t");
  const StringRef Base = Inside.take_while(isInName);
  int64_t Offset = 0;
  to_integer(Inside.drop_front(Base.size()).ltrim("+ \t"), Offset);
  return {Base, Offset};
}

SmallVector<StringRef, 4> PtxInstruction::stored() const {
  if (!is_contained({"st", "atom", "red"}, Name))
    return {};
  const size_t Value =
      find_if(Operands, isAddress) - Operands.begin() + 1 + has("cas");
  return elementsOf(Value < Operands.size() ? Operands[Value] : "");
}

static PtxInstruction readInstruction(StringRef Statement, size_t Offset) {
  PtxInstruction Result{Offset};
  if (Statement.starts_with("@"))
    std::tie(Result.Guard, Statement) = getToken(Statement);
  Statement = Statement.ltrim();
  Result.Opcode = Statement.take_while(
      [](char C) { return isAlnum(C) || StringRef("._:").contains(C); });
  Result.Name = Result.Opcode.split('.').first;
  Statement = Statement.drop_front(Result.Opcode.size()).trim();
  int Depth = 0;
  while (!Statement.empty()) {
    const StringRef Operand = Statement.take_until([&](char C) {
      Depth += StringRef("{[(").contains(C) - StringRef("}])").contains(C);
      return C == ',' && !Depth;
    });
    Result.Operands.push_back(Operand.trim());
    Statement = Statement.substr(Operand.size() + 1);
  }
  return Result;
}

/// The name in `.param .align 8 .b8 name[16]`.
static StringRef declaredName(StringRef Declaration) {
  const StringRef Start = Declaration.split('[').first.rtrim("; \t\r\n");
  return Start.substr(Start.find_last_of(" \t") + 1);
}

/// Takes a list in parentheses off the front of Header, if one is there.
static SmallVector<StringRef> takeDeclarations(StringRef &Header) {
  SmallVector<StringRef> Names;
  Header = Header.ltrim();
  if (!Header.consume_front("("))
    return Names;
  for (StringRef Each : split(Header.split(')').first, ','))
    Names.push_back(declaredName(Each));
  Header = Header.split(')').second.ltrim();
  return Names;
}

void PtxCode::declare(StringRef Statement) {
  const SmallVector<StringRef, 4> Words = elementsOf(Statement);
  if (is_contained(Words, ".shared") || is_contained(Words, ".local"))
    Variables.try_emplace(declaredName(Statement),
                          Words[0] == ".extern" ? 0 : Variables.size() + 1);
}

void PtxCode::readBody(StringRef &Rest, PtxBody &Body) {
  for (int Depth = 1; Depth && !(Rest = Rest.ltrim()).empty();) {
    StringRef AfterName = Rest.drop_while(isInName).ltrim(" \t");
    if (Rest.consume_front("{")) {
      ++Depth;
    } else if (Rest.consume_front("}")) {
      --Depth;
    } else if (AfterName.consume_front(":")) {
      Rest = AfterName;
    } else if (getToken(Rest).first == ".loc") {
      Rest = Rest.split('\n').second;
    } else {
      const auto [Statement, Next] = Rest.split(';');
      if (Statement.starts_with("."))
        declare(Statement);
      else if (!Statement.empty())
        Body.Code.push_back(
            readInstruction(Statement, Statement.data() - Text.data()));
      Rest = Next;
    }
  }
}

void PtxCode::keepReached(StringRef Kernel) {
  // Several modules may define an inline function.
  StringMap<SmallVector<const PtxBody *, 1>> BySymbol;
  for (const PtxBody &Each : Bodies)
    BySymbol[Each.Symbol].push_back(&Each);
  SetVector<StringRef> Reached;
  Reached.insert(Kernel);
  for (size_t I = 0; I < Reached.size(); ++I)
    for (const PtxBody *Caller : BySymbol.lookup(Reached[I]))
      for (const PtxInstruction &Each : Caller->Code)
        if (Each.Name == "call")
          Reached.insert(Each.Operands[Each.calleeIndex()]);
  for (const PtxBody &Each : Bodies)
    if (!Reached.contains(Each.Symbol))
      Unreached.push_back(Each.Offset);
  erase_if(Bodies,
           [&](const PtxBody &Each) { return !Reached.contains(Each.Symbol); });
}

static std::string withoutComments(StringRef Ptx) {
  std::string Text = Ptx.str();
  for (size_t At = 0; (At = Ptx.find_first_of("/\"", At)) != Ptx.npos;) {
    const StringRef Here = Ptx.substr(At);
    size_t Length = 1;
    if (Here.starts_with("//"))
      Length = Here.split('\n').first.size();
    else if (Here.starts_with("/*"))
      Length = std::min(Here.split("*/").first.size() + 2, Here.size());
    else if (Here.starts_with("\""))
      Length = std::min(Here.find_first_of("\"\n", 1), Here.size() - 1) + 1;
    if (Length > 1)
      Text.replace(At, Length, Length, ' ');
    At += Length;
  }
  return Text;
}

PtxCode::PtxCode(StringRef Ptx, StringRef Kernel) : Text(withoutComments(Ptx)) {
  for (StringRef Rest = Text; !Rest.empty();) {
    const auto [Line, Next] = Rest.split('\n');
    const size_t Keyword = std::min(Line.find(".entry"), Line.find(".func"));
    const size_t End =
        Keyword == Line.npos ? Keyword : Rest.find_first_of("{;");
    if (End == Rest.npos || Rest[End] == ';') {
      if (Line.contains(".shared"))
        declare(Line);
      Rest = Next;
      continue;
    }
    StringRef Header = Rest.slice(Keyword + 1, End).drop_while(isAlpha);
    PtxBody &Body = Bodies.emplace_back();
    Body.IsKernel = Line.contains(".entry");
    Body.Results = takeDeclarations(Header);
    Body.Symbol = Header.take_while(isInName);
    Header = Header.drop_front(Body.Symbol.size());
    Body.Parameters = takeDeclarations(Header);
    Rest = Rest.drop_front(End + 1);
    Body.Offset = Rest.data() - Text.data();
    readBody(Rest, Body);
  }
  keepReached(Kernel);
}

} // namespace regopt::replay
