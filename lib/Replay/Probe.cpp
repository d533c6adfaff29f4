// Beside each register that needs them, the probe keeps two of its own:
//
//   content   where the register is floating-point on some paths alone, the
//             Content of its two words on the path that was taken
//   counter   where it may hold a ticket, which counter gave that, or 0
//
// All that is added for an instruction stands before it, under its guard.
#include "Replay/Probe.h"

#include "Replay/Origins.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt::replay {
namespace {

static_assert(sizeof(Watch) == 40 && sizeof(TicketStore) == 24 &&
                  sizeof(ProbeState) == 40 && ContentBits == 2,
              "Runtime spells these layouts out");

/// Each module gets it, after the variable's linkage.
constexpr StringLiteral Runtime = R"( .global .align 8 .b64 __regopt_probe[5];
.func __regopt_note(.reg .b64 %at, .reg .b32 %bytes, .reg .b32 %mark,
                    .reg .b32 %counter, .reg .b32 %slot, .reg .b32 %stride)
{
  .reg .pred %p;
  .reg .b32 %site;
  .reg .b64 %watch, %count, %half, %next, %begin, %end, %a, %b;
  ld.global.u64 %watch, [__regopt_probe];
  ld.global.u64 %count, [__regopt_probe+8];
SEARCH:
  shr.u64 %half, %count, 1;
  mad.lo.u64 %next, %half, 40, %watch;
  ld.global.u64 %begin, [%next];
  setp.le.u64 %p, %begin, %at;
  selp.b64 %watch, %next, %watch, %p;
  sub.u64 %count, %count, %half;
  setp.gt.u64 %p, %count, 1;
  @%p bra SEARCH;

  cvt.u64.u32 %end, %bytes;
  add.u64 %end, %end, %at;
  ld.global.u64 %begin, [%watch];
  ld.global.u64 %a, [%watch+8];
  setp.lt.u64 %p, %at, %begin;
  setp.gt.or.u64 %p, %end, %a, %p;
  @%p bra DONE;
  ld.volatile.global.u64 %a, [%watch+16];
  setp.lt.u64 %p, %at, %a;
  @%p red.global.min.u64 [%watch+16], %at;
  ld.volatile.global.u64 %a, [%watch+24];
  setp.gt.u64 %p, %end, %a;
  @%p red.global.max.u64 [%watch+24], %end;

  ld.global.u64 %next, [%watch+32];
  setp.ne.u64 %p, %next, 0;
  shr.u64 %a, %at, 2;
  shr.u64 %b, %begin, 2;
  sub.u64 %a, %a, %b;
  mad.lo.u64 %next, %a, 2, %next;
  @%p st.global.u16 [%next], %mark;

  setp.eq.u32 %p, %counter, 0;
  @%p bra DONE;
  atom.global.add.u64 %a, [__regopt_probe+32], 1;
  ld.global.u64 %b, [__regopt_probe+24];
  setp.ge.u64 %p, %a, %b;
  @%p bra DONE;
  ld.global.u64 %next, [__regopt_probe+16];
  mad.lo.u64 %next, %a, 24, %next;
  shr.u32 %site, %mark, 2;
  st.global.u64 [%next], %at;
  st.global.u32 [%next+8], %counter;
  st.global.u32 [%next+12], %slot;
  st.global.u32 [%next+16], %stride;
  st.global.u16 [%next+20], %site;
  st.global.u16 [%next+22], %bytes;
DONE:
  ret;
}
)";

/// A counter is named by its address, under one of these bits. Of two tickets
/// in a sum the higher names the queue: a block's place in it, and not a
/// thread's place in the block.
enum CounterKind : uint32_t {
  OfBlock = 1U << 29,
  /// The ticket came through memory or a call.
  HandedOn = 1U << 30,
  OfGrid = 1U << 31,
};

/// How an address is made of a ticket.
struct Indexing {
  /// The first multiplication on the way. What it multiplies is the index.
  const PtxInstruction *Scaling = nullptr;
  /// The product of the constant factors.
  uint32_t Stride = 1;
};

class Instrumenter {
public:
  Instrumenter(const Origins &Traced, const PtxBody &Body, unsigned &NextSite)
      : Traced(Traced), Body(Body), NextSite(NextSite) {}

  /// Adds what is to be inserted, by its offset in the text.
  void run(std::map<size_t, std::string> &Insertions) {
    for (const PtxInstruction &Each : Body.Code)
      if (!Each.stored().empty() && !Each.has("shared") && !Each.has("local") &&
          !Each.has("param"))
        noteStore(Each);
    for (const PtxInstruction &Each : Body.Code)
      for (auto [Index, Name] : enumerate(Each.results())) {
        if (Traced.of(Body, Name).isMixed())
          trackContent(Each, Index, Name);
        if (hasTicket(Name))
          trackCounter(Each, Index, Name);
      }
    Insertions[Body.Offset] += formatv("\n.reg .b64 %regopt_at;\n.reg .b32 "
                                       "%regopt_t, %regopt_u, %regopt<{0}>;\n",
                                       Shadows.size() + 1);
    for (size_t I = 0; I < Shadows.size(); ++I)
      Insertions[Body.Offset] += formatv("mov.u32 %regopt{0}, 0;\n", I);
    for (const auto &[At, Text] : Added)
      Insertions[At->Offset] += Text;
  }

private:
  template <typename... Values>
  void emit(const PtxInstruction &At, const char *Format, Values &&...Each) {
    Added[&At] += (At.Guard + " " + formatv(Format, Each...) + ";\n\t").str();
  }

  std::string shadow(const Twine &Key) {
    return "%regopt" +
           utostr(Shadows.try_emplace(Key.str(), Shadows.size()).first->second);
  }

  bool hasTicket(StringRef Name) const {
    return Traced.of(Body, Name).HasTicket;
  }

  static std::string contentOf(const Origin &Value) {
    return utostr(Value.content(0) | Value.content(1) << ContentBits);
  }
  std::string contentIn(StringRef Name) {
    const Origin Value = Traced.of(Body, Name);
    return Value.isMixed() ? shadow("content " + Name) : contentOf(Value);
  }
  std::string counterIn(StringRef Name) {
    return hasTicket(Name) ? shadow("counter " + Name) : "0";
  }

  void trackContent(const PtxInstruction &At, size_t Index, StringRef Name) {
    const Origin Value = Traced.made(Body, At, Index);
    const bool IsCopy = Value.isMixed() && At.Name == "mov" &&
                        At.Operands[0] == Name &&
                        !At.Operands[1].starts_with("{");
    if (Value.isMixed() && At.Name == "selp")
      emit(At, "selp.u32 {0}, {1}, {2}, {3}", contentIn(Name),
           contentIn(At.Operands[1]), contentIn(At.Operands[2]),
           At.Operands[3]);
    else
      emit(At, "mov.u32 {0}, {1}", contentIn(Name),
           IsCopy ? contentIn(At.Operands[1]) : contentOf(Value));
  }

  /// Leaves the low bits of At's address, which may be of either width, in t.
  void takeAddress(const PtxInstruction &At) {
    const auto [Base, Offset] = At.address();
    const bool IsSymbol = Traced.assignments(Body, Base).empty();
    emit(At,
         IsSymbol ? "mov.u64 %regopt_at, {0}" : "cvt.u64.u32 %regopt_at, {0}",
         Base);
    emit(At, "cvt.u32.u64 %regopt_t, %regopt_at");
    emit(At, "add.s32 %regopt_t, %regopt_t, {0}", int32_t(Offset));
  }

  void nameCounter(const PtxInstruction &At, StringRef Name, CounterKind Kind) {
    takeAddress(At);
    if (Kind == OfBlock)
      for (const char Axis : {'x', 'y', 'z'}) {
        emit(At, "mov.u32 %regopt_u, %ctaid.{0}", Axis);
        emit(At, "mad.lo.u32 %regopt_t, %regopt_t, 1000003, %regopt_u");
      }
    emit(At, "and.b32 %regopt_t, %regopt_t, {0}", Kind - 1);
    emit(At, "or.b32 {0}, %regopt_t, {1}", counterIn(Name), uint32_t(Kind));
  }

  void trackCounter(const PtxInstruction &At, size_t Index, StringRef Name) {
    const std::string Own = counterIn(Name);
    const ArrayRef<StringRef> Operands = At.Operands;
    if (!Traced.made(Body, At, Index).HasTicket) {
      emit(At, "mov.u32 {0}, 0", Own);
    } else if (At.Name == "atom") {
      nameCounter(At, Name, At.has("shared") ? OfBlock : OfGrid);
    } else if (At.Name == "ld" && At.has("shared")) {
      nameCounter(At, Name, HandedOn);
    } else if (At.Name == "ld") {
      emit(At, "mov.u32 {0}, {1}", Own, uint32_t(HandedOn));
    } else if (At.Name == "shfl" || At.Name == "selp") {
      const bool Selects = At.Name == "selp";
      emit(At, "{0} {1}, {2}, {3}, {4}", Selects ? "selp.u32" : At.Opcode, Own,
           counterIn(Operands[1]),
           Selects ? counterIn(Operands[2]) : Operands[2].str(),
           join(Operands.drop_front(3), ", "));
    } else {
      emit(At, "mov.u32 %regopt_t, 0");
      for (StringRef Operand : Operands.drop_front())
        for (StringRef Element : elementsOf(Operand))
          if (hasTicket(Element))
            emit(At, "max.u32 %regopt_t, %regopt_t, {0}", counterIn(Element));
      emit(At, "mov.u32 {0}, %regopt_t", Own);
    }
  }

  /// Which operand of a multiplication has a ticket; 0 for anything else.
  unsigned scaledOperand(const PtxInstruction &At) const {
    if (!is_contained({"mul", "mad", "shl"}, At.Name) || At.has("hi") ||
        At.bits() < 32)
      return 0;
    if (hasTicket(At.Operands[1]))
      return 1;
    return At.Name != "shl" && hasTicket(At.Operands[2]) ? 2 : 0;
  }

  Indexing indexingOf(StringRef Name, DenseSet<StringRef> &Seen) const {
    constexpr size_t MostRegisters = 256;
    if (!hasTicket(Name) || Seen.size() > MostRegisters ||
        !Seen.insert(Name).second)
      return {};
    for (const PtxInstruction *Maker : Traced.assignments(Body, Name)) {
      if (const unsigned Side = scaledOperand(*Maker)) {
        Indexing Found = indexingOf(Maker->Operands[Side], Seen);
        if (!Found.Scaling)
          Found.Scaling = Maker;
        if (int64_t Factor = 0; to_integer(Maker->Operands[3 - Side], Factor))
          Found.Stride *=
              Maker->Name == "shl" ? 1U << Factor % 32 : std::abs(Factor);
        return Found;
      }
      if (Maker->Name != "atom")
        for (StringRef Operand : drop_begin(Maker->Operands))
          if (const Indexing Found = indexingOf(Operand, Seen); Found.Scaling)
            return Found;
    }
    return {};
  }

  /// Which operand has the ticket, if the instruction only widens that or adds
  /// what is the same for all threads; otherwise 0.
  unsigned shiftedOperand(const PtxInstruction &At) const {
    if (!is_contained({"add", "cvt", "mad"}, At.Name) ||
        !(At.Opcode.ends_with("32") || At.Opcode.ends_with("64")))
      return 0;
    unsigned Found = 0;
    for (unsigned Side = 1; Side < At.Operands.size(); ++Side)
      if (hasTicket(At.Operands[Side]) && !Found)
        Found = Side;
      else if (Traced.of(Body, At.Operands[Side]).IsPerThread)
        return 0;
    return Found;
  }

  /// A register that keeps the index from where it is multiplied. `Data[Slot]`
  /// and `Data[Size + Slot]` are columns of one table, and get the same.
  std::string keepIndex(const PtxInstruction &Scaling) {
    constexpr unsigned MostSteps = 8;
    const PtxInstruction *User = &Scaling;
    StringRef Index = Scaling.Operands[scaledOperand(Scaling)];
    for (unsigned Step = 0; Step < MostSteps; ++Step) {
      const auto Makers = Traced.assignments(Body, Index);
      const unsigned Side = Makers.size() == 1 ? shiftedOperand(*Makers[0]) : 0;
      if (!Side)
        break;
      User = Makers[0];
      Index = User->Operands[Side];
    }
    const size_t Before = Shadows.size();
    const std::string Kept = shadow("index " + Twine(User->Offset));
    if (Shadows.size() != Before)
      emit(*User, "cvt.u32.u32 {0}, {1}", Kept, Index);
    return Kept;
  }

  void noteStore(const PtxInstruction &At) {
    const auto [Base, Offset] = At.address();
    const unsigned Bytes = At.bits() / 8;
    const bool IsQueued = At.Name == "st" && hasTicket(Base);
    DenseSet<StringRef> Seen;
    const Indexing Place = IsQueued ? indexingOf(Base, Seen) : Indexing();
    const std::string Slot =
        Place.Scaling ? keepIndex(*Place.Scaling) : "%regopt_u";

    emit(At, "mov.u64 %regopt_at, {0}", Base);
    emit(At, "cvt.u32.u64 %regopt_u, %regopt_at");
    emit(At, "add.s64 %regopt_at, %regopt_at, {0}", Offset);
    for (auto [Index, Element] : enumerate(At.stored())) {
      const Origin Value = Traced.left(Body, At, Index);
      for (unsigned Word = 0; 4 * Word < Bytes; ++Word) {
        const unsigned Site = NextSite++ % Sites << ContentBits;
        if (Value.isMixed()) {
          emit(At, "bfe.u32 %regopt_t, {0}, {1}, 2", contentIn(Element),
               ContentBits * Word);
          emit(At, "or.b32 %regopt_t, %regopt_t, {0}", Site);
        } else {
          emit(At, "mov.u32 %regopt_t, {0}", Site | Value.content(Word % 2));
        }
        const unsigned Size = std::min(Bytes, 4U);
        emit(At,
             "call __regopt_note, (%regopt_at, {0}, %regopt_t, {1}, {2}, {3})",
             Size, IsQueued ? counterIn(Base) : "0", Slot, Place.Stride);
        emit(At, "add.s64 %regopt_at, %regopt_at, {0}", Size);
      }
    }
  }

  const Origins &Traced;
  const PtxBody &Body;
  unsigned &NextSite;
  StringMap<unsigned> Shadows;
  DenseMap<const PtxInstruction *, std::string> Added;
};

} // namespace

Expected<std::string> makeProbe(StringRef Ptx, StringRef Kernel) {
  const PtxCode Module(Ptx, Kernel);
  constexpr StringLiteral LastHeading = "\n.address_size 64";
  if (Module.Bodies.empty() || !Ptx.contains(LastHeading))
    return createStringError("the PTX does not define '" + Kernel + "'");

  const Origins Traced(Module);
  std::map<size_t, std::string> Insertions;
  for (size_t At = 0; (At = Ptx.find(LastHeading, At)) != Ptx.npos;) {
    const StringRef Linkage = Insertions.empty() ? "\n.visible" : "\n.extern";
    Insertions[At += LastHeading.size()] = (Linkage + Runtime).str();
  }
  // ptxas then drops their code at little cost, and all symbols stay.
  for (size_t Offset : Module.Unreached)
    Insertions[Offset] = "\ntrap;\n";
  unsigned NextSite = 1;
  for (const PtxBody &Body : Module.Bodies)
    Instrumenter(Traced, Body, NextSite).run(Insertions);

  std::string Probe;
  size_t Copied = 0;
  for (const auto &[Offset, Text] : Insertions) {
    Probe += Ptx.slice(std::exchange(Copied, Offset), Offset);
    Probe += Text;
  }
  return Probe + Ptx.substr(Copied).str();
}

} // namespace regopt::replay
