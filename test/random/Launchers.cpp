// Kernels that are a functor or a lambda behind a library's launcher. Its one
// parameter has the layout of launch::Arguments.
#include "Generator.h"

namespace regopt {

/// The clauses must give the block size, unless the kernel has bounds.
void Generator::kernelDirectives(bool HasBounds, bool HasSiblings) {
  auto Write = [&](const std::string &When) {
    const std::string Budget = Forms.pick({"", " maxregs(32)", " blocks(8)"});
    if (!HasBounds)
      line("#pragma regopt kernel threads($0)$1$2",
           {Forms.pick({"40", "64"}), Budget, When});
    else if (!Budget.empty())
      line("#pragma regopt kernel$0$1", {Budget, When});
  };
  maybeSpecializeKernel();
  if (!HasSiblings || Forms.oneIn(4))
    return Write("");
  Write(" when(sizeof(T) < 4)");
  Write(" when(sizeof(T) >= 4)");
}

/// compare.sh counts these lines.
void Generator::anotherKernel(const std::string &Instantiation) {
  line(Instantiation + " // another kernel");
}

void Generator::launchedBody(const std::string &Output, const Action &Opening) {
  body(Around.IsTemplate ? 4 : Dice.between(5, 10), [&] {
    line("unsigned hash = in[thread];");
    line("unsigned *out = $0;", {Output});
    line("hash += salt;");
    Opening();
    kernelOpening();
  });
}

void Generator::memberDeclarations(bool IsConst) {
  line("unsigned salt;");
  line("u16 narrow;");
  line("i8 tiny;");
  line("Flags flags;");
  line("$0unsigned count;", {IsConst ? "" : "mutable "});
  line("__device__ unsigned scaled() const { return salt * $p + narrow; }");
}

void Generator::addMembers(bool IsConst) {
  for (auto [Name, Of] : {std::pair{"salt", "unsigned"},
                          {"this->narrow", "u16"},
                          {"tiny", "i8"},
                          {"flags", "Flags"},
                          {"(*this).count", "unsigned"}})
    Names.add({Name, &typeNamed(Of), {}, Variable::Object, !IsConst}).MayAlias =
        !IsConst && Forms.oneIn(6);
  Names.add({"scaled()", &typeNamed("unsigned"), {}, Variable::Object, false});
}

void Generator::launchedFunctor() {
  const std::string Name = "k" + std::to_string(Seed);
  const bool IsWrapped = Forms.oneIn(4), IsConst = IsWrapped || Forms.oneIn(2);
  const bool IsTagged = !IsWrapped && Forms.oneIn(3), IsInside = Forms.oneIn(4);
  const bool IsTemplate = Forms.oneIn(4);
  Around = {.IsTemplate = IsTemplate, .HasSiblings = IsTemplate};

  line("$0struct $1 : Buffers {",
       {IsTemplate ? "template <class T> " : "", Name});
  memberDeclarations(IsConst);
  if (IsTagged)
    line("__device__ void operator()(Second, unsigned thread) const { "
         "all(thread * 4) = scaled(); }");
  if (!IsInside)
    kernelDirectives(IsWrapped, IsTemplate);
  line("__device__ void operator()($0const unsigned thread)$1 {",
       {IsTagged ? "First, " : "", IsConst ? " const" : ""});
  if (IsInside)
    kernelDirectives(IsWrapped, IsTemplate);
  launchedBody("&all(thread * 4)", [&] { addMembers(IsConst); });
  line("};");

  const std::string Launch =
      std::string(IsWrapped                    ? "bounded"
                  : IsConst && !Forms.oneIn(3) ? "forEachConst"
                                               : "forEach") +
      (IsTagged ? "<First>" : "");
  const std::string Run = "void run($0 functor) { library::$1(functor); }";
  const std::string Class = Name + (IsTemplate ? "<u8>" : "");
  line(Run, {Class, Launch});
  if (IsTemplate)
    anotherKernel(Exprs.expand(Run, {Name + "<u64>", Launch}));
  if (IsTagged)
    anotherKernel("void other(" + Class +
                  " functor) { library::forEach<Second>(functor); }");
}

void Generator::launchedLambda() {
  const std::string Name = "k" + std::to_string(Seed);
  const bool IsWrapped = Forms.oneIn(3), CopiesObject = Forms.oneIn(4);
  const bool IsTemplate = !CopiesObject && Forms.oneIn(3);
  Around = {.IsTemplate = IsTemplate, .HasSiblings = IsTemplate};

  const std::string List = "(const unsigned *in, unsigned *all, unsigned salt)";
  if (CopiesObject) {
    line("struct $0 : Buffers {", {Name});
    memberDeclarations(true);
    line("void launch() const {");
  } else {
    line("$0void $1$2 {",
         {IsTemplate ? "template <class T> " : "", Name, List});
  }
  line("auto body = [$0] __device__(const unsigned thread) {",
       {CopiesObject ? "*this" : Forms.pick({"=", "in, all, salt"})});
  kernelDirectives(IsWrapped, IsTemplate);
  launchedBody(CopiesObject ? "&all(thread * 4)" : "all + thread * 4", [&] {
    if (CopiesObject)
      return addMembers(true);
    Names.add({"salt", &typeNamed("unsigned"), {}, Variable::Object, false});
  });
  line("; library::$0(body);",
       {IsWrapped ? "bounded" : Forms.pick({"forEach", "forEachConst"})});
  line("}");
  if (CopiesObject) {
    line("};");
    line("void run($0 object) { object.launch(); }", {Name});
  } else if (IsTemplate) {
    line("template void $0<u16>$1;", {Name, List});
    anotherKernel("template void " + Name + "<float>" + List + ";");
  }
}

} // namespace regopt
