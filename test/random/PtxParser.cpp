#include "Ptx.h"

#include <algorithm>
#include <cstring>
#include <sstream>

namespace regopt::ptx {
namespace {

struct Token {
  std::string Text;
  unsigned Line;
};

std::vector<Token> tokenize(const std::string &Text) {
  auto InWord = [](unsigned char C) {
    return std::isalnum(C) || std::strchr("_$%.", C);
  };
  std::vector<Token> Tokens;
  std::istringstream Lines(Text);
  unsigned Number = 0;
  for (std::string Line; std::getline(Lines, Line);) {
    ++Number;
    Line = Line.substr(0, Line.find("//"));
    for (auto At = Line.begin(); At != Line.end();) {
      auto End =
          InWord(*At) ? std::find_if_not(At, Line.end(), InWord) : At + 1;
      if (!std::isspace(static_cast<unsigned char>(*At)))
        Tokens.push_back({{At, End}, Number});
      At = End;
    }
  }
  return Tokens;
}

class Parser {
public:
  explicit Parser(const std::string &Text) : Tokens(tokenize(Text)) {}

  Module parseModule() {
    while (At < Tokens.size()) {
      if (accept(".version") || accept(".target") || accept(".address_size"))
        next();
      else if (peek() == ".entry" || peek() == ".func")
        parseFunction();
      else if (!accept(".visible") && !accept(".weak") && !accept(".extern"))
        parseObject();
    }
    return std::move(Program);
  }

private:
  [[noreturn]] void reject(const std::string &What) const {
    fail("line " + std::to_string(Tokens[At - 1].Line) + ": " + What);
  }
  const std::string &peek(unsigned Ahead = 0) const {
    if (At + Ahead >= Tokens.size())
      reject("unexpected end");
    return Tokens[At + Ahead].Text;
  }
  const std::string &next() {
    const std::string &Text = peek();
    ++At;
    return Text;
  }
  bool accept(const char *Text) { return peek() == Text && (++At, true); }
  void expect(const char *Text) {
    if (next() != Text)
      reject(std::string("expected '") + Text + "'");
  }
  void skipStatement() {
    while (!accept(";"))
      next();
  }

  uint64_t parseNumber() {
    if (accept("-"))
      return -parseNumber();
    const std::string &Text = next();
    if (!std::isdigit(Text[0]))
      reject("unknown name '" + Text + "'");
    if (Text.starts_with("0f") || Text.starts_with("0d"))
      return std::strtoull(Text.c_str() + 2, nullptr, 16);
    return std::strtoull(Text.c_str(), nullptr, 0);
  }

  struct Declarator {
    std::string Name;
    unsigned ElementBytes = 0;
    unsigned Bytes = 0;
    unsigned Alignment = 0;
  };
  /// As in `.align 4 .b8 name[12]`.
  Declarator parseDeclarator() {
    Declarator Found;
    while (peek().starts_with('.')) {
      const std::string &Word = next();
      if (Word == ".align")
        Found.Alignment = parseNumber();
      else if (unsigned long Bits = std::strtoul(&Word[2], nullptr, 10))
        Found.ElementBytes = Bits / 8;
    }
    Found.Name = next();
    Found.Bytes = Found.ElementBytes;
    Found.Alignment = std::max(Found.Alignment, Found.ElementBytes);
    if (accept("[")) {
      Found.Bytes *= parseNumber();
      expect("]");
    }
    return Found;
  }

  /// A number, or an address: `name`, `generic(name)+4`.
  uint64_t parseConstant() {
    if (!accept("generic"))
      return parseValue().Offset;
    expect("(");
    const uint64_t Address = parseValue().Offset;
    expect(")");
    return Address + (accept("+") ? parseNumber() : 0);
  }

  void parseObject() {
    const std::string &Kind = next();
    if (Kind != ".shared" && Kind != ".global" && Kind != ".const")
      reject("unsupported directive '" + Kind + "'");
    const Declarator Name = parseDeclarator();
    Object New{Kind == ".shared" ? Space::Shared : Space::Global,
               Name.Alignment};
    if (accept("=")) {
      accept("{");
      do {
        uint64_t Value = parseConstant();
        for (unsigned I = 0; I < Name.ElementBytes; ++I, Value >>= 8)
          New.Bytes.push_back(Value);
      } while (accept(","));
      accept("}");
    }
    expect(";");
    New.Bytes.resize(Name.Bytes);
    addGlobal(Name.Name, std::move(New));
  }

  void addGlobal(const std::string &Name, Object New) {
    Globals[Name] = {.Offset = (Program.Objects.size() << OffsetBits) +
                               New.Alignment};
    Program.Objects.push_back(std::move(New));
  }

  Operand parseFrameVariable() {
    const Declarator Name = parseDeclarator();
    Locals[Name.Name] = {Operand::Frame, unsigned(Current.Variables.size())};
    Current.Variables.push_back(
        {Space::Local, Name.Alignment, std::vector<uint8_t>(Name.Bytes)});
    return Locals[Name.Name];
  }

  std::vector<Operand> parseParameters() {
    std::vector<Operand> List;
    if (accept("("))
      for (; !accept(")"); accept(","))
        List.push_back(parseFrameVariable());
    return List;
  }

  void addRegister(const std::string &Name) {
    Locals[Name] = {Operand::Register, Current.Registers++};
  }

  void parseRegisters() {
    next();
    do {
      const std::string &Name = next();
      if (!accept("<")) {
        addRegister(Name);
        continue;
      }
      for (unsigned I = 0, Count = parseNumber(); I < Count; ++I)
        addRegister(Name + std::to_string(I));
      expect(">");
    } while (accept(","));
    expect(";");
  }

  void parseFunction() {
    Current = {.IsKernel = next() == ".entry"};
    Locals.clear();
    Tables.clear();
    for (const char *Name : SpecialRegisters)
      addRegister(Name);
    Current.Results = parseParameters();
    Current.Name = next();
    if (!Globals.contains(Current.Name))
      addGlobal(Current.Name, {});
    const uint64_t Address = Globals[Current.Name].Offset;
    Current.Parameters = parseParameters();
    for (; !accept("{"); next())
      if (accept(";"))
        return;

    for (unsigned Depth = 1; Depth;) {
      if (accept("{"))
        ++Depth;
      else if (accept("}"))
        --Depth;
      else
        parseStatement();
    }
    for (Instruction &Branch : Current.Code)
      if (Branch.Targets.size() == 1 && Tables.contains(Branch.Targets[0]))
        Branch.Targets = Tables[Branch.Targets[0]];
    Program.Functions[Address] = std::move(Current);
  }

  void parseStatement() {
    if (accept(".reg")) {
      parseRegisters();
    } else if (peek() == ".local" || peek() == ".param") {
      parseFrameVariable();
      expect(";");
    } else if (accept(".pragma")) {
      skipStatement();
    } else if (peek().starts_with('.')) {
      parseObject();
    } else if (peek(1) == ":") {
      parseLabel();
    } else {
      parseInstruction();
    }
  }

  void parseLabel() {
    const std::string &Name = next();
    expect(":");
    if (accept(".branchtargets")) {
      for (; !accept(";"); accept(","))
        Tables[Name].push_back(next());
    } else if (accept(".callprototype")) {
      skipStatement();
    } else if (!Current.Labels.emplace(Name, Current.Code.size()).second) {
      reject("a second label '" + Name + "'");
    }
  }

  Operand parseValue() {
    Operand Value;
    if (Locals.contains(peek()))
      Value = Locals[next()];
    else if (Globals.contains(peek()))
      Value = Globals[next()];
    else if (accept("_"))
      Value = {Operand::Register, Current.Registers++};
    else
      Value.Offset = parseNumber();
    if (accept("+"))
      Value.Offset += parseNumber();
    return Value;
  }

  /// A value, an address, a vector or a list of arguments.
  void parseOperand(std::vector<Operand> &Into) {
    if (!accept("[") && !accept("{") && !accept("("))
      return Into.push_back(parseValue());
    for (; !accept("]") && !accept("}") && !accept(")"); accept(","))
      Into.push_back(parseValue());
  }

  void parseInstruction() {
    Instruction New;
    New.Line = Tokens[At].Line;
    if (accept("@")) {
      New.Negated = accept("!");
      New.Predicate = parseValue().Index;
    }
    if (!decode(next(), New)) {
      New.Does = Instruction::Unsupported;
      skipStatement();
    } else if (New.Does == Instruction::Call) {
      parseCall(New);
    } else {
      parseOperands(New);
    }
    Current.Code.push_back(std::move(New));
  }

  /// `(results), callee, (arguments), prototype;`, with all but one optional.
  void parseCall(Instruction &New) {
    if (peek() == "(") {
      parseOperand(New.First);
      expect(",");
    }
    New.Callee = parseValue();
    if (accept(",") && peek() == "(")
      parseOperand(New.Rest);
    skipStatement();
  }

  void parseOperands(Instruction &New) {
    for (bool IsFirst = true; !accept(";"); accept(","), IsFirst = false) {
      if (New.Does == Instruction::Branch && !Locals.contains(peek()))
        New.Targets.push_back(next());
      else
        parseOperand(IsFirst ? New.First : New.Rest);
      if (accept("|"))
        parseOperand(New.First);
    }
  }

  std::vector<Token> Tokens;
  size_t At = 0;
  Module Program;
  Function Current;
  std::map<std::string, Operand> Globals, Locals;
  std::map<std::string, std::vector<std::string>> Tables;
};

} // namespace

Module parse(const std::string &Text) { return Parser(Text).parseModule(); }

} // namespace regopt::ptx
