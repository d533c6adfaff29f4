// A CUDA program on the mock driver, so that the profile library can be tested
// with no GPU. Each word is a step:
//
//   SYMBOL     launches that kernel
//   regs=N static=N dynamic=N grid=X[xY[xZ]] block=X[xY[xZ]] gpu=N us=N
//   stream=N argument=N overlap=MICROSECONDS
//              hold for the launches that follow; us=0 never ends
//   times=N    repeats the next launch; grow=N adds N blocks each time
//   node late  the next launch is so; see mock::Launch
//   map=FILE   maps the file as the loader maps a library
//   drop=N steal fatal await   see MockCuda.h
//   fork       makes a child that exits at once
//   exit=N _exit hang
#include "MockCuda.h"

#include <cstdlib>
#include <functional>
#include <map>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static std::array<unsigned, 3> extentsOf(const char *Text) {
  std::array<unsigned, 3> Extents = {1, 1, 1};
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
  std::sscanf(Text, "%ux%ux%u", &Extents[0], &Extents[1], &Extents[2]);
  return Extents;
}

static void forkAndExit() {
  if (fork() == 0)
    std::exit(0);
  wait(nullptr);
}

int main(int Count, char **Words) {
  for (int I = 1; I < Count; ++I)
    if (std::string_view(Words[I]).starts_with("map=") &&
        mmap(nullptr, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE,
             open(Words[I] + 4, O_RDONLY), 0) == MAP_FAILED)
      return 1;
  mock::start();

  mock::Launch Next{.Size = {{4096, 1, 1}, {256, 1, 1}}};
  unsigned Times = 1, Growth = 0, Number = 0;
  const char *Value = nullptr;
  const std::map<std::string, std::function<void()>> Steps = {
      {"regs", [&] { Next.Registers = Number; }},
      {"static", [&] { Next.StaticSharedBytes = Number; }},
      {"dynamic", [&] { Next.Size.SharedBytes = Number; }},
      {"grid", [&] { Next.Size.Grid = extentsOf(Value); }},
      {"block", [&] { Next.Size.Block = extentsOf(Value); }},
      {"gpu", [&] { Next.Gpu = Number; }},
      {"us", [&] { Next.Nanoseconds = Number * 1000ULL; }},
      {"stream", [&] { Next.Stream = Number; }},
      {"argument", [&] { Next.Argument = int(Number); }},
      {"overlap", [&] { Next.Overlap = Number * 1000ULL; }},
      {"times", [&] { Times = Number; }},
      {"grow", [&] { Growth = Number; }},
      {"node", [&] { Next.IsNode = true; }},
      {"late", [&] { Next.IsLate = true; }},
      {"map", [] {}},
      {"drop", [&] { mock::drop(Number); }},
      {"steal", mock::steal},
      {"fatal", mock::failFatally},
      {"await", mock::awaitFlush},
      {"fork", forkAndExit},
      {"exit", [&] { std::exit(Number); }},
      {"_exit", [] { _exit(0); }},
      {"hang", pause}};
  for (int I = 1; I < Count; ++I) {
    const std::string Word = Words[I];
    Value = Words[I] + (Word.find('=') + 1);
    Number = std::strtoul(Value, nullptr, 10);
    if (const auto Step = Steps.find(Word.substr(0, Word.find('=')));
        Step != Steps.end()) {
      Step->second();
      continue;
    }
    for (Next.Symbol = Words[I]; Times; --Times, Next.Size.Grid[0] += Growth)
      mock::launch(Next);
    Times = 1;
    Growth = 0;
    Next.IsNode = Next.IsLate = false;
  }
}
