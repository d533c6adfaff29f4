#include "Binary/PtxasLog.h"

#include "Target/Gpu.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {

void KernelResources::addCallees(ArrayRef<FunctionResources> More) {
  append_range(Callees, More);
  int Stores = Own.SpillStoreBytes, Loads = Own.SpillLoadBytes, Deepest = 0;
  for (const FunctionResources &F : Callees) {
    Stores += F.SpillStoreBytes;
    Loads += F.SpillLoadBytes;
    Deepest = std::max(Deepest, F.StackBytes);
  }
  SpillStoreBytes = std::max(Stores, 0);
  SpillLoadBytes = std::max(Loads, 0);
  // ptxas gives no cumulative size for recursion or before the device link.
  StackBytes = std::max<int>(StackBytes, Own.StackBytes + Deepest);
}

namespace {

/// The text after "ptxas KIND   : ". A place in the PTX may precede KIND.
std::optional<StringRef> messageOf(StringRef Line, StringRef Kind) {
  if (!Line.consume_front("ptxas ") &&
      (Kind == "info" || !Line.consume_front("nvlink ")))
    return std::nullopt;
  auto [Head, Text] = Line.split(" : ");
  Head = Head.rtrim();
  if (!Head.consume_back(Kind) || !(Head.empty() || Head.ends_with("; ")))
    return std::nullopt;
  return Text.trim();
}

bool isFrameLine(StringRef Line) {
  return Line.starts_with(" ") && Line.contains(" bytes stack frame, ") &&
         (isDigit(Line.ltrim().front()) || Line.ltrim().front() == '-');
}

class LogParser {
public:
  explicit LogParser(bool PerFunction) : PerFunction(PerFunction) {}

  /// False for a line of figures that is not understood.
  bool read(StringRef Line) {
    if (std::optional<StringRef> Text = messageOf(Line, "info"))
      return readInfo(*Text);
    if (isFrameLine(Line))
      return readFrame(Line.trim());
    for (StringRef Kind : {"error", "fatal"})
      if (std::optional<StringRef> Text = messageOf(Line, Kind))
        Log.Errors.push_back(Text->str());

    return true;
  }

  Expected<PtxasLog> finish() {
    endModule();
    if (Log.Errors.empty() && !Incomplete.empty())
      return createStringError("ptxas printed no figures for '" + Incomplete +
                               "'");
    return std::move(Log);
  }

private:
  bool readInfo(StringRef Text) {
    if (Text.consume_front("Compiling entry function '"))
      return beginKernel(Text);
    if (Text.consume_front("Function properties for ")) {
      endFunction();
      Function = FunctionResources{Text.str()};
      return true;
    }
    if (Text.consume_front("Used "))
      return readUsage(Text);
    if (Text.starts_with("Compile time"))
      endFunction(/*CompiledAlone=*/true);
    else if (Text.contains(" bytes gmem"))
      endModule();
    // Other remarks, such as those on overridden limits, carry no figures.
    return true;
  }

  bool beginKernel(StringRef Text) {
    endKernel();
    auto [Name, TargetName] = Text.split("' for '");
    if (!TargetName.consume_back("'"))
      return false;
    std::optional<Arch> Target = parseArch(TargetName);
    if (!Target)
      return false;
    ModuleTarget = *Target;
    Kernel = KernelResources{Name.str(), *Target, TargetName.str()};
    return true;
  }

  bool readFrame(StringRef Text) {
    if (!Function || HasFrame ||
        Text.consumeInteger(10, Function->StackBytes) ||
        !Text.consume_front(" bytes stack frame, ") ||
        Text.consumeInteger(10, Function->SpillStoreBytes) ||
        !Text.consume_front(" bytes spill stores, ") ||
        Text.consumeInteger(10, Function->SpillLoadBytes) ||
        Text != " bytes spill loads")
      return false;
    HasFrame = true;
    return true;
  }

  bool readUsage(StringRef Text) {
    if (!Kernel || HasUsage || !HasFrame ||
        Function->Mangled != Kernel->Mangled)
      return false;
    Kernel->Own = *std::exchange(Function, std::nullopt);
    Kernel->Own.Target = Kernel->Target;
    HasFrame = false;
    int Stack = std::max(Kernel->Own.StackBytes, 0);
    for (StringRef Item : split(Text, ", ")) {
      Item.consume_front("used ");
      int Count = 0;
      if (Item.consumeInteger(10, Count))
        return false;
      bool IsStack = Item == " bytes cumulative stack size";
      if (Count < 0 && !IsStack)
        return false;
      if (IsStack) {
        Stack = std::max(Stack, Count);
      } else if (Item == " registers") {
        Kernel->Registers = Count;
        HasUsage = true;
      } else if (Item == " barriers") {
        Kernel->Barriers = Count;
      } else if (Item == " bytes smem") {
        Kernel->SharedBytes = Count;
      } else if (!Item.starts_with(" bytes cmem[") &&
                 !is_contained(
                     {" bytes lmem", " textures", " surfaces", " samplers"},
                     Item)) {
        return false;
      }
    }
    Kernel->StackBytes = Stack;
    Kernel->SpillStoreBytes = std::max(Kernel->Own.SpillStoreBytes, 0);
    Kernel->SpillLoadBytes = std::max(Kernel->Own.SpillLoadBytes, 0);
    return HasUsage;
  }

  void endFunction(bool CompiledAlone = false) {
    if (!Function)
      return;
    Function->Target = ModuleTarget;
    if (!HasFrame)
      Incomplete = Function->Mangled;
    else if (CompiledAlone || PerFunction || !HasUsage)
      Log.Functions.push_back(*Function);
    else
      Kernel->addCallees(*Function);
    Function.reset();
    HasFrame = false;
  }

  void endKernel() {
    endFunction();
    if (HasUsage)
      Log.Kernels.push_back(std::move(*Kernel));
    else if (Kernel)
      Incomplete = Kernel->Mangled;
    Kernel.reset();
    HasUsage = false;
  }

  /// One run of ptxas has one target, which only its kernels name.
  void endModule() {
    endKernel();
    for (; PlacedFunctions < Log.Functions.size(); ++PlacedFunctions)
      Log.Functions[PlacedFunctions].Target = ModuleTarget;
    ModuleTarget = 0;
  }

  bool PerFunction;
  PtxasLog Log;
  std::optional<KernelResources> Kernel;
  std::optional<FunctionResources> Function;
  bool HasFrame = false;
  bool HasUsage = false;
  Arch ModuleTarget = 0;
  size_t PlacedFunctions = 0;
  std::string Incomplete;
};

} // namespace

Expected<PtxasLog> parsePtxasLog(StringRef Output,
                                 const CodegenOptions &Codegen) {
  LogParser Parser(Codegen.Relocatable || Codegen.DeviceDebug);
  for (StringRef Line : split(Output, '\n'))
    if (!Parser.read(Line.rtrim()))
      return createStringError("cannot understand this line from ptxas: '" +
                               Line.trim() + "'");
  return Parser.finish();
}

std::string withoutPtxasInfo(StringRef Output) {
  std::string Rest;
  while (!Output.empty()) {
    StringRef Line = Output.take_front(Output.split('\n').first.size() + 1);
    Output = Output.drop_front(Line.size());
    // Remarks with a number, such as "(C7510) Potential Performance Loss", are
    // printed without `-v` too.
    std::optional<StringRef> Info = messageOf(Line, "info");
    if (Info ? Info->starts_with("(C") : !isFrameLine(Line))
      Rest += Line;
  }
  return Rest;
}

} // namespace regopt
