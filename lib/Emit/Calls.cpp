// A call region stays where it is written and becomes the body of a lambda,
// which the prelude runs in a function that is never inlined:
//
//   auto regopt_7 = ::regopt::outlined<...>([&](decltype(sum) sum) {
//     float x = f(sum); sum += x;
//   return ::regopt::pack_values(sum, x); }, sum);
//   sum = ::regopt::nth_value<0>(regopt_7);
//   auto x = ::regopt::nth_value<1>(regopt_7);
//
// The statements are never edited, so jumps inside macros need no care. Each
// kind of jump is given a target within the lambda that notes which jump it
// was, and the jump is made again after the call. Members travel as bytes into
// a stand-in for the object, at which the lambda's `this` then points.
#include "Emit/Edit.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {
namespace {

enum ExitCode { FellThrough, Returned, Broke, Continued, FirstLabel };

class CallWriter {
public:
  explicit CallWriter(const CallPlan &Call)
      : Call(Call), Leaves(Call.Leaves),
        Members(Call.Members ? *Call.Members : MemberFacts()),
        ReturnType(Call.Begin->Region->ReturnType),
        ReturnsValue(Leaves.Return && ReturnType != "void"),
        Result("regopt_" + std::to_string(Call.Begin->where().Line) + "_" +
               std::to_string(Call.Begin->where().Column) +
               (Call.Part ? "_" + std::to_string(Call.Part) : "")) {
    if (Leaves.any())
      Packed.push_back("regopt_exit");
    if (ReturnsValue)
      Packed.push_back("*regopt_result");
    FirstVariable = Packed.size();
    for (const NameFacts *N : Call.Results)
      Packed.push_back(N->Name);
    for (const NameFacts *N : Call.Exports)
      Packed.push_back(Leaves.any() ? "*" + slotOf(*N)
                       : N->Kind == NameFacts::Reference
                           ? "::regopt::address_of(" + N->Name + ")"
                           : N->Name);
    for (const std::string &Member : Members.Written)
      Packed.push_back("::regopt::words_in(" + Member + ")");
  }

  std::string opening() {
    Lines.clear();
    std::vector<std::string> Captures = {"&"}, Parameters;
    if (Call.Members)
      Captures.emplace_back("this");
    for (const NameFacts *N : Call.Copies)
      Captures.push_back(N->Name);
    for (const NameFacts *N : Call.Bindings)
      Captures.push_back("&" + N->Name + " = " + N->Name);
    for (const NameFacts *N : Call.Arguments)
      Parameters.push_back(parameterFor(*N));
    // As an argument of its own, a pointer keeps its address space.
    for (auto [Index, Member] : enumerate(Members.Used))
      if (Members.Pointers.contains(Member))
        Parameters.push_back("::regopt::unrestricted<decltype(" + Member +
                             ")> " + carrier(Index));
      else
        Captures.push_back(carrier(Index) + " = ::regopt::words_in(" + Member +
                           ")");
    for (const std::string &Name : Call.FunctionNames)
      Captures.push_back("&" + aliasOf(Name) + " = " + Name);
    std::string Region =
        "::regopt::region_at<" + std::to_string(Call.Begin->where().Line) + ">";
    // Under -rdc, ptxas refuses a callee with more registers than its kernel.
    if (const std::optional<Number> &Budget = Call.Begin->MaxRegs)
      Region += Call.CallersCap ? ", REGOPT_MIN((" + Budget->Text + "), " +
                                      std::to_string(*Call.CallersCap) + ")"
                                : ", (" + Budget->Text + ")";
    else if (Call.CallersCap)
      Region += ", " + std::to_string(*Call.CallersCap);
    add(Twine(isScoped() ? "{ " : "") +
        (Packed.empty() ? "" : "auto " + Result + " = ") +
        (Call.Members ? "::regopt::outlined_member<" + Region + ">(this, ["
                      : "::regopt::outlined<" + Region + ">([") +
        join(Captures, ", ") + "](" + join(Parameters, ", ") +
        (Call.Copies.empty() ? ") REGOPT_BODY {" : ") REGOPT_MUTABLE_BODY {"));
    for (auto [Index, Member] : enumerate(Members.Used))
      add("::regopt::put(" + Member + ", " + carrier(Index) + ");");
    for (const std::string &Name : Call.FunctionNames) {
      add("#pragma push_macro(\"" + Name + "\")");
      add("#undef " + Name);
      add("#define " + Name + " " + aliasOf(Name));
    }
    if (Leaves.any())
      openExits();
    return join(Lines, "\n");
  }

  std::string closing() {
    Lines.clear();
    if (Leaves.any())
      closeExits();
    for (const std::string &Name : Call.FunctionNames)
      add("#pragma pop_macro(\"" + Name + "\")");
    std::string End = "}";
    for (const NameFacts *N : Call.Arguments)
      End += ", " + N->Name;
    for (const std::string &Member : Members.Pointers)
      End += ", " + Member;
    add((Packed.empty()
             ? ""
             : "return ::regopt::pack_values(" + join(Packed, ", ") + "); ") +
        End + ");");
    unsigned Index = FirstVariable;
    for (const NameFacts *N : Call.Results)
      add(N->IsScalar ? N->Name + " = " + value(Index++) + ";"
                      : "::regopt::copy_value(" + N->Name + ", " +
                            value(Index++) + ");");
    for (const NameFacts *N : Call.Exports) {
      bool IsReference = N->Kind == NameFacts::Reference;
      add(Twine(N->IsConst ? "const " : "") +
          (IsReference || N->IsArray ? "auto &" : "auto ") + N->Name + " = " +
          (IsReference ? "*" : "") + value(Index++) + ";");
    }
    for (const std::string &Member : Members.Written)
      add("::regopt::put(" + Member + ", " + value(Index++) + ");");
    repeatExits();
    if (isScoped())
      Lines.back() += " }";
    return join(Lines, "\n");
  }

private:
  void add(const Twine &Line) { Lines.push_back(Line.str()); }
  /// With nothing to declare for later code, it declares nothing that a jump
  /// could pass.
  bool isScoped() const { return Call.Exports.empty() && !Packed.empty(); }
  static std::string parameterFor(const NameFacts &N) {
    std::string Type = "decltype(" + N.Name + ")";
    if (N.DropsRestrict)
      Type = "::regopt::unrestricted<" + Type + ">";
    return (N.IsCaptured ? "const " : "") + Type + " " + N.Name;
  }
  static std::string slotOf(const NameFacts &N) {
    return "regopt_out_" + N.Name;
  }
  std::string carrier(size_t Member) const {
    return Result + "_member" + std::to_string(Member);
  }
  std::string aliasOf(StringRef FunctionName) const {
    return Result + "_" + FunctionName.trim('_').str();
  }
  std::string value(unsigned Index) const {
    return "::regopt::nth_value<" + std::to_string(Index) + ">(" + Result + ")";
  }
  static std::string note(unsigned Code) {
    return "regopt_exit = " + std::to_string(Code);
  }

  void openExits() {
    add("int " + note(Returned) + ";");
    for (const NameFacts *N : Call.Exports)
      add("::regopt::room_for<" + N->Type + "> " + slotOf(*N) + ";");
    if (ReturnsValue) {
      add("::regopt::room_for<" + ReturnType + "> regopt_result;");
      add("::regopt::copy_value(*regopt_result, [&]() REGOPT_BODY -> " +
          ReturnType + " {");
    } else if (Leaves.Return) {
      add("[&]() REGOPT_BODY -> void {");
    }
    add("do { if (::regopt::always()) {");
  }

  void closeExits() {
    if (Call.FallsThrough)
      for (const NameFacts *N : Call.Exports)
        add("::regopt::copy_value(*" + slotOf(*N) + ", " + N->Name + ");");
    add("} " + note(FellThrough) + "; break;");
    for (auto [Index, Label] : enumerate(Leaves.Labels))
      add(Label + ": " + note(FirstLabel + Index) + "; break;");
    add(Leaves.Continue ? "} while ((" + note(Continued) + ") == 0);"
                        : "} while (false);");
    if (Leaves.Break)
      add("if (regopt_exit == " + Twine(int(Returned)) + ") " + note(Broke) +
          ";");
    if (Leaves.Return)
      add(ReturnsValue ? "return *regopt_result; }());" : "}();");
  }

  void repeatExits() {
    std::vector<std::pair<unsigned, std::string>> Jumps;
    if (Leaves.Return)
      Jumps.emplace_back(Returned,
                         ReturnsValue ? "return " + value(1) : "return");
    if (Leaves.Break)
      Jumps.emplace_back(Broke, "break");
    if (Leaves.Continue)
      Jumps.emplace_back(Continued, "continue");
    for (auto [Index, Label] : enumerate(Leaves.Labels))
      Jumps.emplace_back(FirstLabel + Index, "goto " + Label);
    for (const auto &[Code, Jump] : Jumps)
      add((Call.FallsThrough || Code != Jumps.back().first
               ? "if (" + value(0) + " == " + std::to_string(Code) + ") "
               : "") +
          Jump + ";");
  }

  const CallPlan &Call;
  const Exits &Leaves;
  const MemberFacts Members;
  const std::string &ReturnType;
  bool ReturnsValue;
  std::string Result;
  /// What the lambda returns.
  std::vector<std::string> Packed;
  unsigned FirstVariable;
  std::vector<std::string> Lines;
};

} // namespace

void emitCall(const CallPlan &Call, Edits &Out) {
  CallWriter Writer(Call);
  Out.Changes.push_back({Call.Open, Writer.opening(), Rank::OpenCall, true});
  Out.Changes.push_back({Call.Close, Writer.closing(), Rank::CloseCall, true});
  Out.need(Call.Begin->Home, {Support::Base, Support::Bounds, Support::Call});
}

} // namespace regopt
