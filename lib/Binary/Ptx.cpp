#include "Binary/Ptx.h"

#include "Binary/Symbols.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

#include <array>

using namespace llvm;

namespace regopt {

std::string resolvedPath(StringRef Path) {
  return sys::path::is_absolute(Path) ? realPath(Path) : Path.str();
}

bool SourceLine::isIn(StringRef Path) const {
  return Path == File ||
         (Path.consume_back(sys::path::remove_leading_dotslash(File)) &&
          Path.ends_with("/"));
}

namespace {

StringRef takeSymbol(StringRef Text) {
  return Text.ltrim().take_while(
      [](char C) { return isAlnum(C) || C == '_' || C == '$'; });
}

/// Drops the list of results that precedes a function's name.
StringRef withoutResults(StringRef Text) {
  Text = Text.ltrim();
  return Text.starts_with("(") ? Text.split(')').second.ltrim(", \t") : Text;
}

unsigned takeNumber(StringRef &Text) {
  unsigned Number = 0;
  Text = Text.ltrim(", \t");
  return Text.consumeInteger(10, Number) ? 0 : Number;
}

class PtxReader {
public:
  PtxReader(StringRef Text,
            std::map<std::string, PtxFunction, std::less<>> &Functions,
            Linkage &Symbols)
      : Functions(Functions), Symbols(Symbols) {
    for (StringRef Line : split(Text, '\n'))
      if (Line = Line.trim(); Line.consume_front(".file")) {
        unsigned Number = takeNumber(Line);
        Files[Number] = resolvedPath(Line.split('"').second.split('"').first);
      }
    for (StringRef Line : split(Text, '\n'))
      read(Line.split("//").first.rtrim());
  }

private:
  /// File number, line and column.
  using Place = std::array<unsigned, 3>;

  void read(StringRef Line) {
    if (Body) {
      readStatement(Line.ltrim());
      return;
    }
    for (StringRef Keyword : {".entry ", ".func "})
      if (size_t At = Line.find(Keyword); At != StringRef::npos) {
        Name = takeSymbol(withoutResults(Line.substr(At + Keyword.size())));
        Header = {.IsKernel = Keyword == ".entry "};
      }
    readLinkage(Line);
    if (Line.starts_with(".extern .shared") && Line.ends_with("[];"))
      DynamicArrays.push_back(takeSymbol(Line.rsplit(' ').second));
    readBound(Line.ltrim());
    if (Line.ends_with(";")) {
      Name = {};
    } else if (Line.starts_with("{") && !Name.empty()) {
      Body = &(Functions[Name.str()] = Header);
      Depth = 1;
      Lines.clear();
    }
  }

  void readLinkage(StringRef Line) {
    std::set<std::string> *Kind =
        Line.starts_with(".visible ")  ? &Symbols.Strong
        : Line.starts_with(".weak ")   ? &Symbols.Weak
        : Line.starts_with(".extern ") ? &Symbols.Undefined
                                       : nullptr;
    if (!Kind)
      return;
    const StringRef Declarator = Line.substr(0, Line.find_first_of("[=;"));
    Kind->emplace(Line.contains(".entry ") || Line.contains(".func ")
                      ? Name
                      : Declarator.rtrim().rsplit(' ').second);
  }

  void readBound(StringRef Line) {
    if (Line.consume_front(".maxnreg") || Line.consume_front(".local_maxnreg"))
      Header.MaxRegisters = takeNumber(Line);
    else if (Line.consume_front(".minnctapersm"))
      Header.MinBlocks = takeNumber(Line);
    else if (Line.consume_front(".maxntid") || Line.consume_front(".reqntid"))
      while (unsigned Extent = takeNumber(Line))
        Header.Threads = Header.Threads.value_or(1) * Extent;
  }

  void readStatement(StringRef Line) {
    Depth += static_cast<int>(Line.count('{') - Line.count('}'));
    if (Depth <= 0) {
      Body->Slots = std::exchange(Frame, {}).slots(Body->LocalBytes);
      Body = nullptr;
      Name = {};
      return;
    }
    if (Line.starts_with("@"))
      Line = getToken(Line).second.ltrim();
    auto [Opcode, Operands] = getToken(Line);
    Body->MovesRegisters |= Line.contains("setmaxnreg.");
    Body->ForbidsSharedSpills |=
        Body->MovesRegisters || namesDynamicArray(Operands);
    if (InCall) {
      readCallee(Line);
    } else if (Opcode == "call" || Opcode == "call.uni") {
      readCallee(withoutResults(Operands));
    } else if (Opcode == ".loc") {
      readLocation(Operands);
    } else if (Opcode == ".local") {
      StringRef Size = Operands.split('[').second;
      Body->LocalBytes += takeNumber(Size);
    } else if (Body->LocalBytes) {
      Frame.read(Opcode, Operands, Lines);
    }
  }

  bool namesDynamicArray(StringRef Operands) const {
    return !DynamicArrays.empty() &&
           any_of(split(Operands, ','), [&](StringRef Operand) {
             return is_contained(DynamicArrays,
                                 takeSymbol(Operand.ltrim(" \t[")));
           });
  }

  /// The callee stands on the line of the call or on the next.
  void readCallee(StringRef Text) {
    InCall = Text.trim().empty();
    if (InCall)
      return;
    StringRef Callee = takeSymbol(Text);
    if (Callee.empty())
      Body->CallsThroughPointer = Symbols.CallsThroughPointer = true;
    else
      Body->Calls.insert(Callee.str());
    Body->CallLines.try_emplace(Callee.str(), Lines);
    Frame.call(Callee);
  }

  void readLocation(StringRef Text) {
    auto TakePlace = [](StringRef From) {
      return Place{takeNumber(From), takeNumber(From), takeNumber(From)};
    };
    Place Here = TakePlace(Text);
    Lines.clear();
    if (StringRef Caller = Text.split("inlined_at").second; !Caller.empty())
      Lines = Chains[TakePlace(Caller)];
    Lines.insert(Lines.begin(), {Files[Here[0]], Here[1]});
    Chains[Here] = Lines;
    if (!Body->Definition.Line)
      Body->Definition = Lines.back();
  }

  std::map<std::string, PtxFunction, std::less<>> &Functions;
  Linkage &Symbols;
  std::map<unsigned, std::string> Files;
  /// The latest chain of inlined calls that ended at each place.
  std::map<Place, LineChain> Chains;
  LineChain Lines;
  FrameReader Frame;
  std::vector<StringRef> DynamicArrays;
  StringRef Name;
  PtxFunction Header;
  PtxFunction *Body = nullptr;
  int Depth = 0;
  bool InCall = false;
};

} // namespace

PtxModule::PtxModule(StringRef Text) {
  // Each file numbers its sources afresh.
  for (StringRef File : split(Text, "\n.version "))
    PtxReader Reader(File, Functions, Symbols);
  for (const auto &[Symbol, Function] : Functions)
    BySignature.try_emplace(demangledSignature(Symbol), Symbol);
}

const PtxFunction *PtxModule::find(StringRef Symbol) const {
  if (auto Found = Functions.find(Symbol); Found != Functions.end())
    return &Found->second;
  const auto Twin = BySignature.find(demangledSignature(Symbol));
  return Twin == BySignature.end() ? nullptr : &Functions.at(Twin->second);
}

std::vector<std::string> PtxModule::kernels() const {
  std::vector<std::string> Entries;
  for (const auto &[Symbol, Function] : Functions)
    if (Function.IsKernel)
      Entries.push_back(Symbol);
  return Entries;
}

std::set<std::string> PtxModule::reachedFrom(StringRef Symbol) const {
  std::set<std::string> Reached;
  std::vector<const PtxFunction *> Work = {find(Symbol)};
  while (!Work.empty()) {
    const PtxFunction *Caller = Work.back();
    Work.pop_back();
    if (!Caller)
      continue;
    for (const std::string &Callee : Caller->Calls)
      if (auto Found = Functions.find(Callee);
          Reached.insert(Callee).second && Found != Functions.end())
        Work.push_back(&Found->second);
  }
  return Reached;
}

bool PtxModule::anyReached(
    StringRef Symbol,
    function_ref<bool(StringRef, const PtxFunction *)> Holds) const {
  return Holds(Symbol, find(Symbol)) ||
         any_of(reachedFrom(Symbol), [&](const std::string &Callee) {
           auto Found = Functions.find(Callee);
           return Holds(Callee,
                        Found == Functions.end() ? nullptr : &Found->second);
         });
}

bool PtxModule::hasOpenStack(StringRef Symbol) const {
  return anyReached(Symbol, [&](StringRef Name, const PtxFunction *F) {
    return F && (F->CallsThroughPointer || reachedFrom(Name).count(Name.str()));
  });
}

bool PtxModule::makesAbiCall(StringRef Symbol) const {
  return hasOpenStack(Symbol) ||
         anyReached(Symbol, [](StringRef, const PtxFunction *F) { return !F; });
}

bool PtxModule::canSpillToShared(StringRef Symbol) const {
  return !makesAbiCall(Symbol) &&
         !anyReached(Symbol, [](StringRef, const PtxFunction *F) {
           return F->ForbidsSharedSpills;
         });
}

bool PtxModule::movesRegisters(StringRef Symbol) const {
  return anyReached(Symbol, [](StringRef, const PtxFunction *F) {
    return F && F->MovesRegisters;
  });
}

StringRef runtimeFunctionOf(StringRef Symbol) {
  return StringSwitch<StringRef>(Symbol)
      .Case("vprintf", "printf")
      .Case("__assertfail", "assert")
      .Cases({"malloc", "free"}, Symbol)
      .Default("");
}

std::string withoutRuntimeCalls(StringRef Text) {
  std::string Rest;
  for (size_t At; (At = Text.find("{ // callseq")) != StringRef::npos;) {
    const StringRef Call = Text.slice(At, Text.find("} // callseq", At));
    const StringRef Operands = getToken(Call.split("\tcall").second).second;
    Rest += Text.take_front(At);
    Rest += runtimeFunctionOf(takeSymbol(withoutResults(Operands))).empty()
                ? Call
                : "{";
    Text = Text.drop_front(At + Call.size());
  }
  return Rest + Text.str();
}

std::string withoutLineInfo(StringRef Text) {
  std::string Rest;
  bool InSection = false;
  for (StringRef Line : split(Text, '\n')) {
    const auto [First, Others] = getToken(Line);
    InSection |= First == ".section" && Others.ltrim().starts_with(".debug_");
    if (InSection)
      InSection = !Line.rtrim().ends_with("}");
    else if (First != ".loc" && First != ".file")
      Rest.append(Line).push_back('\n');
  }
  return Rest;
}

void addReachedFunctions(KernelResources &Kernel, const PtxasLog &Log,
                         const PtxModule &Module) {
  std::set<std::string> Reached = Module.reachedFrom(Kernel.Mangled);
  // A function may have a clone, `f$1`, for the calls in this file. The PTX
  // calls NVVM's clones by name. One that ptxas made runs in place of `f`.
  for (bool Clones : {true, false})
    for (const FunctionResources &F : Log.Functions) {
      auto [Original, Suffix] = StringRef(F.Mangled).split('$');
      if (F.Target == Kernel.Target && Suffix.empty() != Clones &&
          Reached.erase(Module.defines(F.Mangled) ? F.Mangled : Original.str()))
        Kernel.addCallees(F);
    }
}

} // namespace regopt
