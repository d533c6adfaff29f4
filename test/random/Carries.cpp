// Chains of inline PTX that hand on the carry flag, with boundaries between.
#include "Generator.h"

#include <utility>

namespace regopt {

/// Step is a member of one of support.cuh's chains.
void Generator::carryLink(const std::string &Step) {
  const Action Link = [&] { line("hash = $0(hash, $u);", {Step}); };
  switch (Dice.below(4)) {
  case 0:
    return region(Link);
  case 1:
    Link();
    directive("cut" + boundaryClauses());
    return line("MIX(hash, $u);");
  case 2: {
    const std::string Name = freshName("link");
    define([&] {
      Around.MayOutline = false;
      smallFunction("__device__ __forceinline__ unsigned " + Name +
                        "(const unsigned *in, unsigned hash)",
                    [&] {
                      region(Link);
                      line("return hash;");
                    });
    });
    return line("hash = $0(in, hash);", {Name});
  }
  default:
    Link();
  }
}

/// The flag does not survive a call, so none stands between the links. The
/// whole chain may be in one.
void Generator::carryChain() {
  const std::string Chain = Dice.pick({"Sum", "Difference", "Product"});
  maybeInRegion([&] {
    const bool MayOutline = std::exchange(Around.MayOutline, false);
    line("{");
    carryLink(Chain + "::first");
    const bool Loops = Dice.oneIn(2);
    if (Loops) {
      line("#pragma unroll 1");
      line("for (unsigned $0 = $u % 4; $0; --$0) {", {freshName("turn")});
    }
    carryLink(Chain + "::next");
    if (Loops)
      line("}");
    if (Chain == "Sum" && Dice.oneIn(2))
      line(R"(asm volatile("addc.u32 %0, %0, 0;" : "+r"(hash));)");
    else
      carryLink(Chain + "::last");
    line("}");
    Around.MayOutline = MayOutline;
  });
}

} // namespace regopt
