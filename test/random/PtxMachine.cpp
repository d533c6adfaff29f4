// Runs the threads of a block one after another, from barrier to barrier.
#include "Launch.h"
#include "Ptx.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

namespace regopt::ptx {
namespace {

/// What a register or a byte holds before it is written. It differs between
/// threads, so that a value that was never set is unlikely to pass unseen.
constexpr uint64_t Unset = 0xdeadbeefdeadbeef;
constexpr unsigned MaxSteps = 50'000'000;
constexpr unsigned MaxDepth = 100;

struct Frame {
  const Function *Running;
  std::vector<uint64_t> Registers;
  /// The number of its first variable's object. The others follow.
  size_t FirstObject;
  unsigned Next = 0;
  /// A call does not preserve it, in either direction.
  std::optional<bool> Carry;
};

/// The threads that have touched a shared byte since the last barrier.
struct Accesses {
  uint64_t Readers = 0, Writers = 0;
};

class Machine {
public:
  Machine(const Module &Program, const Function &Kernel)
      : Program(Program), Kernel(Kernel), Objects(Program.Objects) {
    for (Object &Each : Objects)
      if (Each.Where == Space::Shared)
        std::ranges::fill(Each.Bytes, uint8_t(Unset));
  }

  std::vector<uint32_t> launch() {
    std::vector<uint32_t> Output(launch::OutputWords);
    const launch::Arguments All{upload(launch::input()), upload(Output)};
    for (Thread = 0; Thread < launch::Threads; ++Thread) {
      enter(Kernel);
      size_t Offset = 0;
      for (const Operand &Parameter : Kernel.Parameters) {
        auto &Bytes = variable(frame(), Parameter);
        if (Offset + Bytes.size() > sizeof All)
          fail(Kernel.Name + " has too many parameters");
        std::memcpy(Bytes.data(), reinterpret_cast<const char *>(&All) + Offset,
                    Bytes.size());
        Offset += Bytes.size();
      }
    }
    auto IsRunning = [](const auto &Stack) { return !Stack.empty(); };
    while (std::ranges::any_of(Stacks, IsRunning)) {
      if (Offers.empty())
        SharedAccesses.clear();
      Offered = std::exchange(Offers, {});
      for (Thread = 0; Thread < launch::Threads; ++Thread)
        while (!Stacks[Thread].empty() && step())
          ;
    }
    const auto &Written = Objects[All.Out >> OffsetBits].Bytes;
    std::memcpy(Output.data(), Written.data(), Written.size());
    return Output;
  }

private:
  [[noreturn]] void stop(const Instruction &At, const std::string &Why) const {
    fail("line " + std::to_string(At.Line) + ": " + Kernel.Name + " thread " +
         std::to_string(Thread) + ": " + Why);
  }
  Frame &frame() { return Stacks[Thread].back(); }

  uint64_t addressOf(size_t Number) const {
    return (Number << OffsetBits) + Objects[Number].Alignment;
  }
  uint64_t upload(const std::vector<uint32_t> &Words) {
    Objects.push_back(
        {Space::Global, 256, std::vector<uint8_t>(Words.size() * 4)});
    std::memcpy(Objects.back().Bytes.data(), Words.data(), Words.size() * 4);
    return addressOf(Objects.size() - 1);
  }
  std::vector<uint8_t> &variable(const Frame &In, const Operand &Named) {
    return Objects[In.FirstObject + Named.Index].Bytes;
  }

  void enter(const Function &Callee) {
    const auto [X, Y, Z] = launch::Block;
    std::vector<uint64_t> Registers = {
        Thread % X, Thread / X % Y, Thread / X / Y, X, Y, Z, 0};
    Registers.resize(Callee.Registers, Unset + Thread);
    Stacks[Thread].push_back({&Callee, std::move(Registers), Objects.size()});
    for (const Object &Each : Callee.Variables)
      std::ranges::fill(Objects.emplace_back(Each).Bytes,
                        uint8_t(Unset + Thread));
  }

  void copy(const Frame &To, const std::vector<Operand> &Targets,
            const Frame &From, const std::vector<Operand> &Sources) {
    for (size_t I = 0; I < Targets.size(); ++I)
      variable(To, Targets[I]) = variable(From, Sources.at(I));
  }

  void call(const Instruction &I) {
    auto Callee = Program.Functions.find(read(I.Callee));
    if (Callee == Program.Functions.end())
      stop(I, "a call of what is no function");
    if (Stacks[Thread].size() == MaxDepth)
      stop(I, "the recursion does not end");
    frame().Carry.reset();
    enter(Callee->second);
    copy(frame(), Callee->second.Parameters, Stacks[Thread].end()[-2], I.Rest);
  }

  void leave() {
    const Frame Callee = std::move(frame());
    Stacks[Thread].pop_back();
    if (!Stacks[Thread].empty())
      copy(frame(), frame().Running->Code[frame().Next - 1].First, Callee,
           Callee.Running->Results);
    std::fill_n(Objects.data() + Callee.FirstObject,
                Callee.Running->Variables.size(), Object{});
  }

  uint64_t read(const Operand &Source) {
    if (Source.From == Operand::Register)
      return frame().Registers[Source.Index] + Source.Offset;
    if (Source.From == Operand::Frame)
      return addressOf(frame().FirstObject + Source.Index) + Source.Offset;
    return Source.Offset;
  }
  void write(const Operand &Target, Type As, uint64_t Value) {
    frame().Registers[Target.Index] = As.extend(Value);
  }

  void checkRace(const Instruction &I, uint64_t Address, unsigned Bytes) {
    const uint64_t Self = uint64_t{1} << Thread;
    const bool Writes = I.Does == Instruction::Store;
    for (unsigned Byte = 0; Byte < Bytes; ++Byte) {
      Accesses &Seen = SharedAccesses[Address + Byte];
      if ((Seen.Writers | (Writes ? Seen.Readers : 0)) & ~Self)
        stop(I, "a race in shared memory");
      (Writes ? Seen.Writers : Seen.Readers) |= Self;
    }
  }

  /// A GPU may do such a load early or late, or serve it from a stale cache.
  void checkReadOnly(const Instruction &I, uint64_t Address, unsigned Bytes) {
    for (uint64_t Byte = Address; Byte < Address + Bytes; ++Byte) {
      (I.IsReadOnly ? ReadOnlyBytes : StoredBytes).insert(Byte);
      if (ReadOnlyBytes.contains(Byte) && StoredBytes.contains(Byte))
        stop(I, "a read-only load of memory that is written");
    }
  }

  uint8_t *access(const Instruction &I, uint64_t Address, unsigned Bytes) {
    if (I.Where == Space::Shared)
      Address = uint32_t(Address);
    const uint64_t Number = Address >> OffsetBits;
    if (Number >= Objects.size() || Address < addressOf(Number) ||
        Address + Bytes > addressOf(Number) + Objects[Number].Bytes.size())
      stop(I, "an access out of bounds");
    Object &Found = Objects[Number];
    if (I.Where != Space::Generic && I.Where != Found.Where)
      stop(I, "an access in the wrong address space");
    if (Address % Bytes)
      stop(I, "a misaligned access");
    if (Found.Where == Space::Shared)
      checkRace(I, Address, Bytes);
    if (Found.Where == Space::Global &&
        (I.IsReadOnly || I.Does == Instruction::Store))
      checkReadOnly(I, Address, Bytes);
    return &Found.Bytes[Address - addressOf(Number)];
  }

  void transfer(const Instruction &I) {
    const bool Loads = I.Does == Instruction::Load;
    const auto &Values = Loads ? I.First : I.Rest;
    const unsigned Bytes = I.Result.Bits / 8;
    uint8_t *Memory =
        access(I, read(Loads ? I.Rest[0] : I.First[0]), Bytes * Values.size());
    for (const Operand &Each : Values) {
      uint64_t Value = read(Each);
      if (Loads) {
        std::memcpy(&Value, Memory, Bytes);
        write(Each, I.Result, Value);
      } else {
        std::memcpy(Memory, &Value, Bytes);
      }
      Memory += Bytes;
    }
  }

  /// Also packs and unpacks vectors.
  void move(const Instruction &I) {
    const Type From{'b', unsigned(I.Result.Bits / I.Rest.size())};
    const Type To{'b', unsigned(I.Result.Bits / I.First.size())};
    uint64_t Value = 0;
    for (size_t Lane = 0; Lane < I.Rest.size(); ++Lane)
      Value |= From.extend(read(I.Rest[Lane])) << From.Bits * Lane;
    for (size_t Lane = 0; Lane < I.First.size(); ++Lane)
      write(I.First[Lane], To, Value >> To.Bits * Lane);
  }

  void calculate(const Instruction &I) {
    uint64_t Sources[4] = {};
    for (size_t N = 0; N < std::min(I.Rest.size(), std::size(Sources)); ++N)
      Sources[N] = read(I.Rest[N]);
    if (!I.ReadsCarry && !I.WritesCarry)
      return write(I.First[0], I.Result, I.Function(I, Sources));
    std::optional<bool> &Flag = frame().Carry;
    if (I.ReadsCarry && !Flag)
      stop(I, "a carry flag that is not set, or was set across a call");
    bool Carry = Flag.value_or(false);
    write(I.First[0], I.Result, computeWithCarry(I, Sources, Carry));
    Flag = Carry;
  }

  /// Runs twice: first to offer a value, then to take another thread's. So all
  /// threads must come to it together, as to a barrier.
  bool shuffle(const Instruction &I) {
    constexpr unsigned WholeWarp = 31;
    if (!std::exchange(HasOffered[Thread], !HasOffered[Thread])) {
      Offers[Thread] = read(I.Rest[0]);
      --frame().Next;
      return false;
    }
    auto Partner = Offered.find(Thread ^ (read(I.Rest[1]) & WholeWarp));
    if (Partner == Offered.end() || uint32_t(read(I.Rest[2])) != WholeWarp)
      stop(I, "a shuffle with a thread that takes no part");
    write(I.First[0], I.Result, Partner->second);
    if (I.First.size() > 1)
      write(I.First[1], {'b', 1}, 1);
    return true;
  }

  /// Returns false where the thread must wait for the others.
  bool step() {
    const Function &Running = *frame().Running;
    const Instruction &I = Running.Code.at(frame().Next++);
    if (++Steps > MaxSteps)
      stop(I, "the kernel does not end");
    if (I.Predicate && (frame().Registers[*I.Predicate] & 1) == I.Negated)
      return true;
    switch (I.Does) {
    case Instruction::Calculate:
      calculate(I);
      break;
    case Instruction::Move:
      move(I);
      break;
    case Instruction::Load:
    case Instruction::Store:
      transfer(I);
      break;
    case Instruction::Branch:
      frame().Next = Running.Labels.at(
          I.Targets.at(I.First.empty() ? 0 : uint32_t(read(I.First[0]))));
      break;
    case Instruction::Call:
      call(I);
      break;
    case Instruction::Return:
      leave();
      break;
    case Instruction::Sync:
      return false;
    case Instruction::Shuffle:
      return shuffle(I);
    case Instruction::TestSpace:
      write(I.First[0], {'b', 1},
            Objects.at(read(I.Rest[0]) >> OffsetBits).Where == I.Where);
      break;
    case Instruction::Trap:
      stop(I, "a trap");
    case Instruction::Unsupported:
      stop(I, "unsupported instruction '" + I.Opcode + "'");
    }
    return true;
  }

  const Module &Program;
  const Function &Kernel;
  std::vector<Object> Objects;
  std::map<uint64_t, Accesses> SharedAccesses;
  std::set<uint64_t> ReadOnlyBytes, StoredBytes;
  std::vector<Frame> Stacks[launch::Threads];
  /// To shuffles, by thread: in this round, and in the one before.
  std::map<unsigned, uint64_t> Offers, Offered;
  bool HasOffered[launch::Threads] = {};
  unsigned Thread = 0;
  unsigned Steps = 0;
};

} // namespace

std::vector<uint32_t> run(const Module &Program, const Function &Kernel) {
  return Machine(Program, Kernel).launch();
}

} // namespace regopt::ptx
