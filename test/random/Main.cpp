// The two halves of compare.sh: writing random kernels, and running their PTX.
#include "Generator.h"
#include "Launch.h"
#include "Ptx.h"

#include <fstream>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

using namespace regopt;

/// What an error is about.
static const char *Subject = "regopt-random";

void ptx::fail(const std::string &Message) {
  std::fprintf(stderr, "%s: error: %s\n", Subject, Message.c_str());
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

/// Each kernel gets a process, so that one that fails costs no other.
static bool run(const char *Path) {
  Subject = Path;
  std::stringstream Text;
  if (!(Text << std::ifstream(Path).rdbuf()))
    ptx::fail("cannot read the file");
  const ptx::Module Program = ptx::parse(Text.str());
  bool AllRan = true;
  for (const auto &[Address, Function] : Program.Functions) {
    if (!Function.IsKernel)
      continue;
    const pid_t Child = fork();
    if (Child == 0) {
      launch::print(Function.Name.c_str(), ptx::run(Program, Function));
      std::fflush(stdout);
      std::_Exit(0);
    }
    int Status = 0;
    if (Child < 0 || waitpid(Child, &Status, 0) < 0)
      ptx::fail("cannot start a process");
    if (WIFSIGNALED(Status))
      std::fprintf(stderr, "%s: error: %s: the interpreter crashed\n", Path,
                   Function.Name.c_str());
    AllRan &= Status == 0;
  }
  return AllRan;
}

int main(int Count, char **Arguments) {
  const std::vector<std::string> Words(Arguments + 1, Arguments + Count);
  unsigned FirstSeed = 0, Kernels = 0;
  if (Words.size() == 3 && Words[0] == "generate" &&
      parseNumber(Words[1], FirstSeed) && parseNumber(Words[2], Kernels)) {
    generate(FirstSeed, Kernels);
  } else if (Words.size() == 2 && Words[0] == "run") {
    return run(Arguments[2]) ? 0 : 1;
  } else {
    std::fputs("usage: regopt-random generate FIRST_SEED COUNT\n"
               "       regopt-random run FILE.ptx\n",
               stderr);
    return 2;
  }
}
