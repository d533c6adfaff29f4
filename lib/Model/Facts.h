// What the analysis learns about each directive. A field named Why... holds a
// refusal from Analysis/Legality.h, and is empty for a yes. Join.cpp has a rule
// for each field of a mark.
#ifndef REGOPT_MODEL_FACTS_H
#define REGOPT_MODEL_FACTS_H

#include "Model/Diagnostic.h"
#include "Model/Directive.h"
#include "Model/Instance.h"
#include "Model/Outline.h"
#include "Model/Reshaping.h"

#include <algorithm>
#include <memory>
#include <set>

namespace regopt {

/// A constant expression.
struct Number {
  std::string Text;
  SourcePos Where;
  /// Missing in a template that nothing instantiates.
  std::optional<unsigned> Value;
  /// It names a template parameter, so other instantiations may differ.
  bool Dependent = false;
  /// It names something declared in a function body.
  bool Local = false;
};

/// Of a register, and of a bank of shared memory.
constexpr unsigned WordBytes = 4;

/// A value that is live across a boundary and can be kept in registers.
struct Crossing {
  /// The variable, or one of its members: "s.x".
  std::string Expression;
  std::string Variable;
  SourcePos Declared;
  /// In 32-bit registers.
  unsigned Words = 0;
  bool IsInteger = false;
  /// It belongs to a caller, and an unseen one may pass what threads share.
  bool MayBeShared = false;
};

/// The ways in which control leaves a region other than by its end.
struct Exits {
  bool Return = false, Break = false, Continue = false;
  std::set<std::string> Labels;

  bool any() const { return Return || Break || Continue || !Labels.empty(); }
  void add(const Exits &Other) {
    Return |= Other.Return;
    Break |= Other.Break;
    Continue |= Other.Continue;
    Labels.insert(Other.Labels.begin(), Other.Labels.end());
  }
};

/// One of a region's own statements. A nested region counts as one.
struct StatementFacts {
  SourcePos Begin;
  /// The empty span just past it.
  Spot After;
  Exits Leaves;
  bool FallsThrough = true;
  bool IsDeclaration = false;
  /// What would have to pass from a call before it to one after, and cannot.
  std::string WhyNoSplit;
  /// Which of `__func__` and its kin it names.
  std::set<std::string> FunctionNames;
  /// The other statements of the region that its gotos lead to.
  std::set<unsigned> JumpsTo;
  /// Why it cannot move into another function, or empty.
  std::string Immovable;
};

/// A name that a region's statements declare, or a variable from outside that
/// they use.
struct NameFacts {
  enum KindType {
    /// Copying its bytes in and out is the same as using it in place.
    Value,
    Reference,
    /// It must stay where it is: aliased, volatile, or not plain bytes.
    Object,
    /// A type, a constant, or a variable that is not on the stack.
    Static
  };
  static constexpr unsigned Forever = ~0u;

  std::string Name;
  SourcePos Where;
  /// In tokens from the start of the region.
  unsigned FirstMention = Forever;
  KindType Kind = Object;
  /// The statement that declares it; missing when it comes from outside.
  std::optional<unsigned> DeclaredIn;
  std::set<unsigned> UsedIn, WrittenIn;
  /// The last statement that needs it to exist. Forever reaches past the end.
  unsigned NeededUntil = 0;
  /// By its initialiser, or in the text before the region. nvcc warns where any
  /// other is passed as an argument.
  bool IsSetEarlier = true;
  bool LiveOnExit = true;
  bool IsArray = false, IsScalar = false, IsConst = false, IsBinding = false;
  /// The lambda that holds the region captures it.
  bool IsCaptured = false;
  /// As a parameter it must lose its `__restrict__`, which would not cover the
  /// pointers that were made from it before.
  bool DropsRestrict = false;
  std::string WhyNotInPlace, WhyNotHandedBack;
  /// `decltype` is applied to it.
  bool TypeIsQueried = false;
  /// Its type, as it can be written where the region begins, or empty.
  std::string Type;
};

/// What a region does with the members of `*this`.
struct MemberFacts {
  /// Stands for members that cannot be named one by one.
  static constexpr char WholeObject[] = "*this";

  /// Expressions such as "this->a.b". Used holds the other two.
  std::set<std::string> Used, Written, Pointers;
  /// The statements that use `this`.
  std::set<unsigned> UsedIn;
  /// The size of Used, and of the whole object.
  unsigned Bytes = 0, ObjectBytes = 0;
  /// One of the statements declares a pointer or a reference to a member.
  bool HasAliases = false;
  std::string WhyNotCopied, WhyNotHandedBack;
};

struct RegionFacts {
  /// Where the `end` stands.
  SourcePos End;
  std::vector<StatementFacts> Statements;
  /// In order of first mention.
  std::vector<NameFacts> Names;
  MemberFacts Members;
  /// The function's return type as it can be written there, or empty.
  std::string ReturnType;
  std::string WhyNoCall;
  /// A label follows in the same block, so no initialised variable may be
  /// added.
  bool LabelFollows = false;
  /// A `goto` out of the region that stays in its block, and so runs no
  /// destructor there.
  std::optional<SourcePos> JumpsWithinBlock;
  /// What `park` names, or may choose from.
  std::vector<Crossing> Parkable;
};

/// A subscript of a placed array, or a mention of any placed variable.
struct PlacedUse {
  enum KindType {
    /// Under `sizeof` or `decltype`.
    Unevaluated,
    /// Needs no change for `registers`.
    Plain,
    /// It must give a value of the declared type, and no reference.
    Copied,
    /// The rest have a run-time index.
    Read,
    /// The direct operand of an assignment, `++` or `--`.
    Update,
    /// Changed through a member or a reference.
    Modify,
    /// No select can serve it.
    Unselectable
  };
  Spot Name;
  KindType Kind = Plain;
  /// How many subscripts follow the name.
  unsigned Rank = 0;
  /// What it needs if another instantiation has a run-time index here.
  KindType IfSelected = Unevaluated;
};

struct PlacementFacts {
  std::string Name;
  Spot Declarator;
  /// The empty span just past the declaration.
  Spot After;
  unsigned Bytes = 0;
  /// Of the innermost element, or of the variable when it is no array.
  unsigned ElementBytes = 0, Alignment = 0;
  /// A cast assumes that Alignment, and the declaration does not give it.
  bool NeedsAligning = false;
  /// Every use subscripts this many levels deep, so elements need not be
  /// adjacent. 0 when the variable must stay in one piece.
  unsigned Rank = 0;
  bool HasInitializer = false;
  std::vector<PlacedUse> Uses;
  /// The starts of the loops that index it and have no `#pragma unroll`.
  std::vector<Spot> LoopsToUnroll;
  std::string WhyNotRelocated;

  /// Whether placing it there leaves its declaration and its uses as written.
  bool onlyUnrolls(Placement Where) const {
    return Where == Placement::Registers &&
           std::ranges::all_of(Uses, [](const PlacedUse &U) {
             return U.Kind == PlacedUse::Plain;
           });
  }
  bool stays(Placement Where) const {
    return !WhyNotRelocated.empty() && !onlyUnrolls(Where);
  }
};

/// Where a directive is written.
struct Site {
  Directive Parsed;
  Spot Text;
  /// The file whose top can take declarations that this one needs.
  std::string Home;
  bool InMainFile = false;

  const SourcePos &where() const { return Text.Span.Begin; }
};

/// What an extended lambda captures without being told, in the compiler's
/// order.
struct CaptureOrder {
  /// The empty span just inside its opening brace.
  Spot Entry;
  std::vector<std::string> Names;
  /// With Clang, the closure would differ from the one that is written.
  bool WouldChangeLayout = false;
};

/// A directive that acts on the statements of a function.
struct MarkFacts : Site {
  /// Taken from a template itself, not from an instantiation.
  bool FromPattern = false;
  /// The empty span just inside the function's opening brace.
  Spot FunctionEntry;
  CaptureOrder Captures;
  /// Kernels that are not among the facts may run it.
  bool HasUnseenCallers = false;
  /// No launch bounds keep every block that runs it within a known size.
  bool MayMeetLargerBlock = false;
  bool InConstexprFunction = false, MayRunAtCompileTime = false;
  /// The directive just before it, with no statement between.
  std::optional<SourcePos> Follows;
  /// Control ends or has already left, so a boundary here separates nothing.
  bool SeparatesNothing = false;
  std::string WhyNoBoundary;
  /// The `__restrict__` keywords that must go where it takes effect.
  std::vector<Spot> Restricts;
  std::vector<Crossing> Live;
  /// Its condition holds, or it has none.
  bool IsChosen = true;
  /// That is so in every instance.
  bool IsAlwaysChosen = true;
  /// It has no effect, for the sake of a launch in another file.
  bool IsWithheld = false;
  std::optional<Number> MaxRegs;
  std::optional<RegionFacts> Region;
  std::vector<PlacementFacts> Variables;
  Reshaping Shape;
  /// To be reported for the targets that the directive applies to.
  Diagnostics Problems;
};

/// A `kernel` directive, or an attribute read as one.
struct KernelHint {
  /// Has only Targets and SpillTo for an attribute.
  Directive Parsed;
  SourcePos Where;
  std::map<Quantity, Number> Numbers;
  enum {
    FromDirective,
    LaunchBounds,
    MaxNReg,
    BlockSize
  } Origin = FromDirective;
  /// The third argument of `__launch_bounds__`.
  std::string ClusterBlocks;
  /// The attribute's text, when it can be removed without removing more.
  std::optional<SourceSpan> Removable;
  bool OnDefinition = true;
  /// Its condition, as the function's definition can write it.
  std::optional<Number> When;
  /// For a directive of a lambda or functor: just inside that body's brace. Its
  /// numbers are then plain values.
  std::optional<Spot> BodyEntry;
  /// No other file and no other macro can run that body by another way.
  bool IsSealed = false;

  bool isChosen() const { return !When || When->Value == 1U; }
};

/// The statements of one instantiation that hold its directives with `when`.
/// Where instantiations differ in those, each gets a copy of the statements.
struct ConditionalText : CopiedText {
  /// By the place of each directive.
  std::map<SourcePos, Number> Conditions;
};

struct ReachedMark {
  SourcePos Where;
  std::optional<Number> MaxRegs;
  bool InKernel = false;
};

/// A `setmaxnreg` instruction.
struct RegisterRequest {
  SourcePos Where;
  bool Increases = true;
  std::optional<unsigned> Count;
};

/// One kernel, or one instantiation of a kernel template.
struct KernelFacts {
  std::string Name, Mangled;
  SourcePos Where;
  bool FromPattern = false;
  bool InSystemHeader = false;
  /// Where an attribute can be added; invalid when a macro leaves no place.
  SourcePos AttributeAt;
  Spot Entry;
  std::vector<KernelHint> Hints;
  /// What other macros can do to its block size, when the output is kept:
  /// nothing, change the value of its text, or anything.
  enum { Settled, FollowsText, Unknown } BlockSize = Settled;
  std::vector<ReachedMark> Reached;
  /// At most, of the shared variables that it reaches.
  unsigned StaticSharedBytes = 0;
  LaunchLimits Launches;
  /// Under -rdc it may call into another file, where a function that is over
  /// its cap would fail the link. False once its directives are withheld.
  bool PrefersWithholding = false;
  /// In the code that it reaches.
  std::vector<RegisterRequest> RegisterRequests;
  std::optional<KernelBody> Body;
  /// For a template's instantiation, when the file has a budget.
  InstanceFacts Instance;

  /// For messages: the user's functor or function, where it runs one.
  const std::string &shownName() const { return Body ? Body->Name : Name; }
  SourcePos End;
};

struct ExportFacts {
  ExportedFunction Function;
  /// The marks in it, and in the functions that it reaches.
  std::vector<SourcePos> Reached;
};

/// All that one parse yields. A mark appears once for each instantiation and
/// each inclusion.
struct Facts {
  /// Every directive that the preprocessor met.
  std::vector<SourcePos> Directives;
  std::vector<Site> KernelSites;
  std::vector<MarkFacts> Marks;
  std::vector<ConditionalText> Conditionals;
  std::vector<KernelFacts> Kernels;
  std::vector<ExportFacts> Exports;
  std::vector<FunctionOutline> Outlines;
  /// Directives that no edit can reach before these macros are expanded.
  std::vector<std::shared_ptr<const MacroUse>> Hidden;
  /// The macros that the user's files and flags define.
  std::set<std::string> MacroNames;
  Diagnostics Diags;
  bool ParseFailed = false;
  /// The user's code asks which target it is compiled for.
  bool DependsOnTarget = false;
  /// Device code writes through a `__restrict__` pointer.
  bool WritesRestricted = false;
  /// An inactive `#if` branch may hold a directive.
  bool SkippedDirective = false;
};

} // namespace regopt

#endif
