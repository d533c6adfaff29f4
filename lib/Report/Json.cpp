#include "llvm/Support/JSON.h"
#include "Report/Formats.h"
#include "Report/Wording.h"

using namespace llvm;

namespace regopt {
namespace {

json::Value text(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

json::Value onlyIf(bool Known, json::Value Value) {
  return Known ? std::move(Value) : nullptr;
}

class JsonWriter {
public:
  JsonWriter(raw_ostream &OS, bool Explained)
      : Out(OS, /*IndentSize=*/2), Explained(Explained) {}

  void write(const Report &R) {
    Out.object([&] {
      Out.attribute("version", 1);
      Out.attribute("toolkit", text(R.Toolkit));
      if (!R.Runs.empty())
        writeObjects("runs", R.Runs,
                     [&](const RunReport &Run) { writeRun(Run); });
      writeObjects("kernels", R.Kernels,
                   [&](const KernelReport &K) { writeKernel(K, R.Compared); });
      writeTexts("notes", R.Notes);
    });
  }

private:
  template <typename Range, typename Writer>
  void writeObjects(StringRef Key, const Range &Items, Writer Write) {
    Out.attributeArray(Key, [&] {
      for (const auto &Item : Items)
        Out.object([&] { Write(Item); });
    });
  }

  void writeTexts(StringRef Key, ArrayRef<std::string> Texts) {
    Out.attributeArray(Key, [&] {
      for (const std::string &Text : Texts)
        Out.value(text(Text));
    });
  }

  void writePlace(const SourceLine &Where) {
    Out.attribute("file", onlyIf(Where.Line, text(displayPath(Where.File))));
    Out.attribute("line", onlyIf(Where.Line, Where.Line));
  }

  void writeKernel(const KernelReport &K, bool Compared) {
    Out.attribute("label", text(K.label()));
    Out.attribute("name", text(K.Name));
    Out.attribute("signature", text(K.Signature));
    Out.attribute("mangled", text(K.Mangled));
    writePlace(K.Where);
    if (K.Called.hasBody())
      Out.attributeObject("launcher",
                          [&] { writePlace(lineOf(K.Called.Definition)); });
    else
      Out.attribute("launcher", nullptr);
    Out.attribute("unit", onlyIf(K.isInInput(), text(displayPath(K.UnitFile))));
    Out.attribute("arch", K.TargetName);
    Out.attribute("final", K.NotFinal.empty());
    Out.attribute("not_final_because", onlyIf(!K.NotFinal.empty(), K.NotFinal));
    if (K.Ran)
      writeTiming(*K.Ran);
    writeFigures(K.Built, K);
    if (K.Plain)
      Out.attributeObject("without_directives",
                          [&] { writeFigures(*K.Plain, K); });
    else if (Compared)
      Out.attribute("without_directives", nullptr);
    writeObjects("regions", K.Regions,
                 [&](const RegionReport &Region) { writeRegion(Region); });
    if (!Explained)
      return;
    Out.attribute("peak_registers", K.PeakLive);
    writeObjects("findings", K.Findings,
                 [&](const Finding &F) { writeFinding(F, K); });
    Out.attribute("nothing_to_gain", K.hasNothingToGain());
    if (K.Advised)
      writeObjects("fixes", *K.Advised,
                   [&](const Advice &Each) { writeAdvice(Each, K); });
    else
      Out.attribute("fixes", nullptr);
    if (const Advice *Whole = K.wholeAdvice())
      Out.attributeObject("all_fixes", [&] { writeAdvice(*Whole, K); });
    else
      Out.attribute("all_fixes", nullptr);
    writeTexts("advice_notes", K.AdviceNotes);
    Out.attributeArray("lines", [&] {
      for (const Listing &File : K.Listings)
        for (const ListingLine &Line : File.Lines)
          if (Line.Cost)
            Out.object([&] { writeLine(File, Line); });
    });
  }

  void writeRun(const RunReport &Run) {
    Out.attribute("command", text(Run.Command));
    Out.attribute("gpu", onlyIf(Run.Card, text(Run.GpuName)));
    Out.attribute("arch", onlyIf(Run.Card, archName(Run.Card)));
    Out.attribute("sms", onlyIf(Run.Card, Run.Multiprocessors));
    Out.attribute("gpu_ms", Run.Milliseconds);
    Out.attribute("wall_ms", Run.WallSeconds * 1e3);
    Out.attribute("launches", Run.Launches);
    Out.attribute("stopped", Run.WasCutShort);
    Out.attribute("failed", Run.HasFailed);
  }

  void writeTiming(const Timing &Ran) {
    Out.attribute("gpu_ms", Ran.Milliseconds);
    Out.attribute("gpu_share", Ran.Share);
    Out.attribute("launches", Ran.Launches);
    Out.attribute("program_registers", Ran.Registers);
    writeSize(Ran.Sizes.front());
    writeObjects("sizes", Ran.Sizes, [&](const SizeTime &Each) {
      Out.attribute("run", uint64_t(Each.Run));
      Out.attribute("gpu_ms", Each.Milliseconds);
      Out.attribute("launches", Each.Launches);
      writeSize(Each);
      Out.attribute("blocks_per_sm",
                    Each.Fit ? json::Value(Each.Fit->Blocks) : nullptr);
      Out.attribute("occupancy",
                    Each.Fit ? json::Value(Each.Fit->fraction()) : nullptr);
    });
  }

  void writeSize(const SizeTime &Launches) {
    Out.attribute("grid", json::Array(Launches.Size.Grid));
    Out.attribute("block", json::Array(Launches.Size.Block));
    Out.attribute("dynamic_shared_bytes", Launches.Size.SharedBytes);
    Out.attribute("fills_gpu", !Launches.isTooSmall());
  }

  void writeFigures(const Figures &F, const KernelReport &K) {
    const bool Known = K.isInInput();
    Out.attribute("registers", F.Registers);
    Out.attribute("stack_bytes", onlyIf(Known, F.StackBytes));
    Out.attribute("spill_store_bytes", onlyIf(Known, F.SpillStoreBytes));
    Out.attribute("spill_load_bytes", onlyIf(Known, F.SpillLoadBytes));
    Out.attribute("shared_bytes", F.SharedBytes);
    writeOccupancy(F, !K.ThreadsAssumed);
    if (K.ThreadsAssumed)
      Out.attributeObject("assumed", [&] { writeOccupancy(F, true); });
  }

  void writeOccupancy(const Figures &F, bool Known) {
    Out.attribute("threads", onlyIf(Known, F.Launched.Threads));
    if (Known && F.Fit) {
      Out.attribute("blocks_per_sm", F.Fit->Blocks);
      Out.attribute("occupancy", F.Fit->fraction());
      Out.attribute("limited_by", limitName(F.Fit->limitedBy()));
      return;
    }
    for (StringRef Key : {"blocks_per_sm", "occupancy", "limited_by"})
      Out.attribute(Key, nullptr);
  }

  void writeRegion(const RegionReport &Region) {
    CodeCost Cost = Region.Cost.value_or(CodeCost());
    Out.attribute("name", text(Region.Source.Name));
    writePlace(lineOf(Region.Source.Begin));
    Out.attribute("end_line", Region.Source.End.Line);
    Out.attribute("maxregs", Region.Source.MaxRegs);
    Out.attribute("peak_registers", onlyIf(Cost.Instructions, Cost.Live));
    Out.attribute("spill_instructions",
                  onlyIf(Region.Cost.has_value(), Cost.Spills));
  }

  void writeFinding(const Finding &F, const KernelReport &K) {
    Out.attribute("kind", F.Kind);
    writePlace(F.Where);
    Out.attribute("message", text(F.Message));
    writeTexts("details", F.Details);
    writeTexts("variables", F.Variables);
    Out.attribute("cause", onlyIf(!F.Cause.empty(), F.Cause));
    Out.attribute("stack_bytes", F.StackBytes);
    const Advice &Remedy = F.Remedy ? (*K.Advised)[*F.Remedy] : Advice();
    const std::string Lines = Remedy.directives();
    Out.attribute("advice", text(Remedy.Summary));
    Out.attribute("directive", onlyIf(!Lines.empty(), text(Lines)));
    Out.attribute("fix", F.Remedy);
  }

  void writeAdvice(const Advice &Change, const KernelReport &K) {
    Out.attribute("summary", text(Change.Summary));
    writeObjects("edits", Change.Edits, [&](const SourceEdit &Each) {
      writePlace(lineOf(Each.Begin));
      Out.attribute("column", Each.Begin.Column);
      Out.attribute("offset", Each.Begin.Offset);
      Out.attribute("length", Each.End.Offset - Each.Begin.Offset);
      Out.attribute("text", text(Each.Text));
    });
    Out.attribute("flag", onlyIf(!Change.Flag.empty(), Change.Flag));
    Out.attributeObject("after", [&] { writeFigures(Change.After, K); });
    Out.attribute("estimated_speed", Change.Speed);
    writeTexts("also_changes", Change.AlsoChanges);
  }

  void writeLine(const Listing &File, const ListingLine &Line) {
    writePlace({File.File, Line.Number});
    Out.attribute("text", Line.Text);
    Out.attribute("live_registers", Line.Cost->Live);
    Out.attribute("instructions", Line.Cost->Instructions);
    Out.attribute("spill_instructions", Line.Cost->Spills);
    Out.attribute("local_accesses", Line.Cost->LocalAccesses);
  }

  json::OStream Out;
  bool Explained;
};

} // namespace

void printJson(raw_ostream &OS, const Report &R, bool Explained) {
  JsonWriter(OS, Explained).write(R);
  OS << '\n';
}

} // namespace regopt
