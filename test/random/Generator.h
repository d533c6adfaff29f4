// Writes a random kernel, full of directives, that has one defined result.
#ifndef REGOPT_TEST_RANDOM_GENERATOR_H
#define REGOPT_TEST_RANDOM_GENERATOR_H

#include "Expressions.h"

namespace regopt {

/// Every function has `hash`, which gathers values, `step`, the input `in` and
/// the thread's output words `out`.
class Generator {
public:
  explicit Generator(unsigned Seed) : Seed(Seed), Dice(Seed) {}

  /// The kernel k<Seed>, any others of its template or functor, and their
  /// functions. They need Inputs/support.cuh.
  std::string generate();

private:
  /// What surrounds a statement within its function or lambda.
  struct Context {
    bool ReturnsValue = false;
    bool CanBreak = false;
    bool CanContinue = false;
    bool IsTemplate = false;
    /// It has instantiations in which T is narrow, and others.
    bool HasSiblings = false;
    bool InLambda = false;
    /// It is `__host__ __device__`.
    bool OnHost = false;
    /// A region may be a call.
    bool MayOutline = true;
    /// `park` and `place(shared)` may be used.
    bool MayShare = true;
    unsigned Loops = 0;
    std::vector<std::string> Labels;
  };
  using Action = std::function<void()>;
  static constexpr const char *Parameters =
      "const unsigned *in, unsigned *out, unsigned hash";

  // Functions.cpp
  void line(std::string_view Pattern,
            const std::vector<std::string> &Arguments = {});
  std::string freshName(const char *Prefix);
  void body(unsigned Size, const Action &Opening);
  void define(const Action &Write);
  void smallFunction(const std::string &Heading, const Action &Inside);
  void withoutNames(const Action &Write, Context Inner);
  void function();
  void functionTemplate();
  void memberFunction();
  void kernel();
  void kernelOpening();
  void sharedTile();
  void shuffle();
  void lambda();

  // Launchers.cpp
  void kernelDirectives(bool HasBounds, bool HasSiblings);
  void anotherKernel(const std::string &Instantiation);
  void launchedBody(const std::string &Output, const Action &Opening);
  void memberDeclarations(bool IsConst);
  void addMembers(bool IsConst);
  void launchedFunctor();
  void launchedLambda();

  // Statements.cpp
  void block(const Action &Opening = [] {});
  void statements(unsigned Count);
  void statement();
  void episode();
  void simpleStatement();
  void assignment();
  void observe(const Variable &Seen);
  void observeBlock();
  void call();
  void branch();
  void loop();
  void arrayLoop();
  void switchStatement();
  void labelled();
  void jump();
  std::string whereInstantiated();
  void unevenRegion();

  // Declarations.cpp
  void declaration();
  Variable &declare(const Type &Element);
  const Type &anyType();
  void object();
  void array();
  void jointDeclaration();
  void constant();
  void lateValue();
  void alias();
  void retarget();
  void structuredBinding();
  void objectWithDestructor();
  Variable *anyVariable(const std::function<bool(const Variable &)> &Test);

  // Addresses.cpp
  void addressUse();
  Variable *anyLendable(const std::function<bool(const Variable &)> &Test);
  void lend();
  void exchange();
  void pun();
  void walk();
  void vectorArray();
  void vectorAccess();
  void vectorAcrossCalls();
  void overAligned();
  void mutableMember();

  // Initialisers.cpp
  std::string initialiser(const Type &Of);
  std::string blankInitialiser(const Type &Of);
  std::string arrayInitialiser(const Type &Of, const std::string &Values);
  void freshEachTrip();
  void typeProbe();
  void returnedVariable();
  void selfPointer();

  // Restricts.cpp
  std::string outputRoute();
  void outputAlias();
  void outputCallback();

  // Carries.cpp
  void carryLink(const std::string &Step);
  void carryChain();

  // Callees.cpp
  std::string signatureTag();
  void sharedWork();
  void calledByPointer();
  void calledVirtually();
  void calledAsDestructor();
  void recursiveFunction();

  // Directives.cpp
  void directive(const std::string &Words);
  std::string boundaryClauses();
  void region(const Action &Inside, Variable *Idle = nullptr);
  void maybeInRegion(const Action &Inside);
  void cut();
  void maybePlace(Variable &New, const std::string &Clauses = "");
  void placeInMemory(Variable &New);
  bool reserveShared(const Variable &Held);

  // Shapes.cpp
  void maybeUnroll();
  void maybeInline();
  void maybeSpecializeKernel();
  std::string maybeSpecializeRegion();
  void references();

  unsigned Seed;
  Random Dice;
  /// For the kernel's form and for conditions, which leave its statements
  /// alone.
  Random Forms{~Seed};
  /// For the directives that reshape code.
  Random Shapes{Seed ^ 0x55555555};
  /// The kernel's `out` is `__restrict__`. No object may then keep an address
  /// in it, for plain nvcc miscompiles that.
  bool Restricted = Dice.oneIn(3);
  Scope Names;
  Expressions Exprs{Dice, Names};
  Context Around;
  /// Patterns for calls of the functions written so far.
  std::vector<std::string> Calls;
  /// The functions that are finished, and the one that is being written.
  std::string Definitions, Text;
  unsigned Indent = 0;
  unsigned NamesMade = 0;
  unsigned OpenRegions = 0;
  unsigned SharedBytes = 0;
  /// How many more statements the function may get.
  int Budget = 0;
};

} // namespace regopt

#endif
