// The two halves of compare.sh: writing random kernels, and running their PTX.
#include "Generator.h"
#include "Launch.h"
#include "Ptx.h"

#include <fstream>
#include <sstream>

using namespace regopt;

void ptx::fail(const std::string &Message) {
  std::fprintf(stderr, "regopt-random: error: %s\n", Message.c_str());
  std::exit(1);
}

static bool parseNumber(const std::string &Text, unsigned &Number) {
  std::istringstream Digits(Text);
  return Digits >> Number && Digits.eof();
}

static void generate(unsigned FirstSeed, unsigned Count) {
  std::puts("#include \"support.cuh\"");
  // A kernel's lines are the same in every file, for it may read __LINE__.
  for (unsigned I = 0; I < Count; ++I)
    std::printf("\n#line 1\n%s", Generator(FirstSeed + I).generate().c_str());
}

static void run(const std::string &Path) {
  std::stringstream Text;
  if (!(Text << std::ifstream(Path).rdbuf()))
    ptx::fail("cannot read " + Path);
  const ptx::Module Program = ptx::parse(Text.str());
  for (const auto &[Name, Function] : Program.Functions)
    if (Function.IsKernel)
      launch::print(Name.c_str(), ptx::run(Program, Name));
}

int main(int Count, char **Arguments) {
  const std::vector<std::string> Words(Arguments + 1, Arguments + Count);
  unsigned FirstSeed = 0, Kernels = 0;
  if (Words.size() == 3 && Words[0] == "generate" &&
      parseNumber(Words[1], FirstSeed) && parseNumber(Words[2], Kernels)) {
    generate(FirstSeed, Kernels);
  } else if (Words.size() == 2 && Words[0] == "run") {
    run(Words[1]);
  } else {
    std::fputs("usage: regopt-random generate FIRST_SEED COUNT\n"
               "       regopt-random run FILE.ptx\n",
               stderr);
    return 2;
  }
}
