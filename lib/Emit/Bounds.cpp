// Launch bounds and caps:
//
//   void step(  ->  void __launch_bounds__(256, 4) step(
//
// Where they are for some instantiations of a library's kernel, the template is
// declared again in the user's file, with bounds that test its arguments:
//
//   template <class F> constexpr bool regopt_is = has_name<F>("Flux");
//   template <class F> __global__ void
//   __launch_bounds__(regopt_is<F> ? 256 : 0, 0) each(F f);
#include "Emit/Edit.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {

/// Takes a class template apart that has more than types for parameters.
static std::string shapeTrait(const std::string &Name,
                              ArrayRef<std::string> Shape) {
  std::vector<std::string> Declared, Passed, Parts;
  for (auto [Index, Kind] : enumerate(Shape)) {
    const std::string Own = "regopt_" + std::to_string(Index),
                      Dots = Kind.ends_with("...") ? "..." : "";
    Declared.push_back(Kind + " " + Own);
    Passed.push_back(Own + Dots);
    Parts.push_back((Kind.starts_with("class")
                         ? Own
                         : "::regopt::value<(long long)" + Own + ">") +
                    Dots);
  }
  return "template <class> struct " + Name +
         " { typedef ::regopt::list<> type; };\ntemplate <template <" +
         join(Shape, ", ") + "> class regopt_class, " + join(Declared, ", ") +
         "> struct " + Name + "<regopt_class<" + join(Passed, ", ") +
         ">> { typedef ::regopt::list<" + join(Parts, ", ") + "> type; };";
}

static void emitTag(const TypeTag &Tag, Edits &Out) {
  std::vector<std::string> Arguments = {std::to_string(Tag.Id)};
  append_range(Arguments, Tag.Parameters);
  Out.Changes.push_back(
      {Tag.At, (Tag.Class.empty() ? "REGOPT_TAG("
                                  : "REGOPT_TAG_CLASS(" + Tag.Class + ", ") +
                   join(Arguments, ", ") + ")"});
  Out.need(Tag.Home, {Support::Choice});
  Out.Tagged.insert(Tag.At.Span.Begin.File);
}

static void emitChoice(const BoundsPlan &Bounds, Dialect For, Edits &Out) {
  const KernelHead &Head = *Bounds.Head;
  for (const TypeTag *Tag : Bounds.Tags)
    emitTag(*Tag, Out);
  std::vector<std::string> Before, After, Arguments = Bounds.LaunchBounds;
  for (auto [Index, Shape] : enumerate(Bounds.Shapes))
    Before.push_back(shapeTrait(Bounds.nameOf("parts", Index), Shape));
  for (auto [Index, Condition] : enumerate(Bounds.Conditions))
    Before.push_back("template <" + Head.usable(Head.Declarations) +
                     "> constexpr bool " + Bounds.nameOf("is", Index) + " = " +
                     Condition + ";");
  const bool HasFriend = !Bounds.MaxRegs.empty() && For == Dialect::Nvcc;
  if (HasFriend) {
    const std::string &Names = Head.FriendArguments;
    const std::string Cap = Bounds.nameOf("cap", 0),
                      Declared = "template <unsigned regopt_registers, " +
                                 Head.FriendParameters + "> struct " + Cap,
                      Zero = "::regopt::later<" + Cap + "<(" + Bounds.MaxRegs +
                             "), " + Names + ">>::zero";
    Before.push_back(Declared + ";");
    if (Head.IsRepeated)
      Arguments[0] = "(" + Arguments[0] + ") + " + Zero;
    else
      Out.Changes.push_back({Head.Entry,
                             "static_assert(" + Zero + " == 0, \"\");",
                             Rank::FunctionEntry, true});
    After = {Declared + " { friend __global__ " + Head.ReturnType +
                 " REGOPT_MAXNREG(regopt_registers) " + Head.Name + "<" +
                 Names + ">" + Head.Signature + "; };",
             "template <" + Head.FriendParameters + "> struct " + Cap + "<0, " +
                 Names + "> {};"};
  }
  // `__launch_bounds__` is a macro in Clang, and the tests hold commas.
  std::string Attribute =
      "__launch_bounds__((" + join(Arguments, "), (") + "))";
  if (!Bounds.MaxRegs.empty() && For == Dialect::Clang)
    Attribute += " REGOPT_MAXNREG((" + Bounds.MaxRegs + "))";
  const bool NeedsSupport = StringRef(Attribute).contains_insensitive("regopt");
  if (NeedsSupport || HasFriend)
    Out.need(Head.Home, {Support::Bounds, Support::Choice});

  if (Head.IsRepeated) {
    Before.push_back("template <" + join(Head.Declarations, ", ") + "> " +
                     Head.Constraint + (Head.Constraint.empty() ? "" : " ") +
                     "__global__ " + Head.ReturnType + "\n" + Attribute + "\n" +
                     Head.Name + Head.Signature + ";");
    append_range(Before, std::exchange(After, {}));
    for (const std::string &Space : reverse(Head.Namespaces)) {
      Before.insert(Before.begin(), "namespace " + Space + " {");
      Before.emplace_back("}");
    }
    Before.insert(
        Before.begin(),
        "// Added by regopt: bounds for some kernels of this template.");
  } else {
    Out.Changes.push_back(
        {{Bounds.At}, Attribute, Rank::Replace, NeedsSupport});
  }
  if (!Before.empty())
    Out.Changes.push_back(
        {Head.Before, join(Before, "\n"), Rank::Declaration, true});
  if (!After.empty())
    Out.Changes.push_back(
        {Head.After, join(After, "\n"), Rank::AfterDeclaration, true});
}

void emitBounds(const BoundsPlan &Bounds, Dialect For, Edits &Out) {
  for (const SourceSpan &Old : Bounds.Removed)
    Out.Changes.push_back({{Old}, ""});
  if (Bounds.Head)
    return emitChoice(Bounds, For, Out);
  SmallVector<std::string, 2> Attributes;
  if (!Bounds.LaunchBounds.empty())
    Attributes.push_back("__launch_bounds__(" +
                         join(Bounds.LaunchBounds, ", ") + ")");
  // nvcc rejects __maxnreg__ beside launch bounds, and Clang has neither.
  if (!Bounds.MaxRegs.empty())
    Attributes.push_back(For == Dialect::Nvcc && !Bounds.Bounded
                             ? "__maxnreg__(" + Bounds.MaxRegs + ")"
                             : "REGOPT_MAXNREG((" + Bounds.MaxRegs + "))");
  std::string Text = join(Attributes, " ");
  if (StringRef(Text).contains("REGOPT_"))
    Out.need(Bounds.At.Begin.File, {Support::Bounds});
  Out.Changes.push_back({{Bounds.At}, Text});
}

} // namespace regopt
