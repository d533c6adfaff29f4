#include "Search/ExcerptCompiler.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt::search {

/// The text, and for each piece its numbers and its file, with zero bytes
/// between all of them.
static std::string entryOf(const Excerpt &Part) {
  std::string Entry;
  for (const auto &[From, At] : Part.Pieces)
    Entry += join_items('\0', utostr(At), utostr(From.Begin.Offset),
                        utostr(From.Length), From.Begin.File, "");
  return Entry + '\0' + Part.Text;
}

static Excerpt readEntry(StringRef Entry) {
  auto Next = [&] {
    StringRef Field;
    std::tie(Field, Entry) = Entry.split('\0');
    return Field;
  };
  Excerpt Part;
  for (Excerpt::Piece Each; to_integer(Next(), Each.At);) {
    to_integer(Next(), Each.From.Begin.Offset);
    to_integer(Next(), Each.From.Length);
    Each.From.Begin.File = Next();
    Part.Pieces.push_back(Each);
  }
  Part.Text = Entry;
  return Part;
}

Expected<std::unique_ptr<ExcerptCompiler>>
ExcerptCompiler::create(const Model &Whole, const CompileContext &Context,
                        const Deadline &Time) {
  ExcerptRequest Wanted{Whole.Mangled};
  for (const FunctionOutline &Each : Whole.Style.Functions)
    Wanted.Additions += Each.When.value_or("") + ' ';
  for (;;) {
    std::unique_ptr<ExcerptCompiler> Result(new ExcerptCompiler);
    if (Error E = Result->open(Whole, Wanted, Context, Time)) {
      if (std::exchange(Wanted.AllHeaders, true) || Time.secondsLeft() <= 0)
        return E;
      consumeError(std::move(E));
      continue;
    }
    if (Whole.IsSameIn(Result->AsWritten))
      return Result;
    if (std::exchange(Wanted.AllKernels, true) || Time.secondsLeft() <= 0)
      return createStringError("it gives the kernel other machine code");
  }
}

Error ExcerptCompiler::open(const Model &Whole, const ExcerptRequest &Wanted,
                            const CompileContext &Context,
                            const Deadline &Time) {
  const std::shared_ptr<SharedWork> Work =
      SharedWork::of(Whole.File.Build, Whole.File.Target);
  Expected<std::string> Entry =
      Work->ask({"excerpt", Wanted.Mangled, Wanted.Additions,
                 utostr(Wanted.AllHeaders), utostr(Wanted.AllKernels)},
                Context.Rewriting.Cache, [&]() -> Expected<std::string> {
                  Expected<Excerpt> Made =
                      makeExcerpt(Work->inventory(Context.Rewriting), Wanted,
                                  Context.Sources);
                  if (!Made)
                    return Made.takeError();
                  return entryOf(*Made);
                });
  if (!Entry)
    return Entry.takeError();
  Part = readEntry(*Entry);
  if (Error E = ScratchDir::create().moveInto(Folder))
    return E;
  Path = realPath(Folder->path()) + "/excerpt.cu";
  if (Error E = writeFile(Path, Sources[Path] = Part.Text))
    return E;

  for (const FunctionOutline &Each : Whole.Style.Functions)
    Functions.push_back({.Begin = translate(Each.Begin),
                         .End = translate(Each.End),
                         .When = Each.When});
  Style = Whole.Style;
  Style.Functions = Functions;
  Style.Kernel = translate(Style.Kernel);
  Style.MinBlocks.Begin = translate(Style.MinBlocks.Begin);
  if (Style.Kernel.isValid() != Whole.Style.Kernel.isValid() ||
      Style.MinBlocks.isValid() != Whole.Style.MinBlocks.isValid())
    return createStringError("it lacks the head of the kernel");

  Job Build = Whole.File.Build;
  Build.Source.File = Path;
  RewriteOptions Rewriting = Context.Rewriting;
  Rewriting.LacksInstantiations = !Wanted.AllKernels;
  File.emplace(
      std::move(Build), Whole.File.Target,
      CompileContext{Sources, Context.Program, Context.IsAlone, Rewriting},
      Work);
  return compile({}, {.TimeoutSeconds = Time.timeout()}).moveInto(AsWritten);
}

SourcePos ExcerptCompiler::translate(const SourcePos &Where) const {
  const std::optional<unsigned> Offset = Part.find(Where);
  return Offset ? SourcePos{Path, *Offset} : SourcePos();
}

Pragma ExcerptCompiler::translate(Pragma Each) const {
  Each.Where = translate(Each.Where);
  Each.End = translate(Each.End);
  return Each;
}

bool ExcerptCompiler::covers(const Candidate &Plan) const {
  return all_of(Plan.pragmas(), [&](const Pragma &Each) {
    return Part.find(Each.Where) &&
           (!Each.End.isValid() || Part.find(Each.End));
  });
}

Expected<CompiledFile> ExcerptCompiler::compile(const Candidate &Plan,
                                                CompileRequest Request) const {
  std::vector<Pragma> Moved, Refused;
  for (const Pragma &Each : Plan.pragmas())
    Moved.push_back(translate(Each));
  PatchedSource Patched =
      applyCandidate(Candidate().with(Plan.Limit).with(Moved), Style, Sources);
  // The text tells it from the whole file in the cache.
  Patched.Files.insert(Sources.begin(), Sources.end());

  std::vector<Pragma> *const Blamed = std::exchange(Request.Refused, &Refused);
  // Functions that have lost their bodies draw warnings, which may be errors.
  Request.Flags.emplace_back("-w");
  Expected<CompiledFile> Built = File->compile(Patched, Request);
  for (auto [Own, Translated] : zip(Plan.pragmas(), Moved))
    if (Blamed && is_contained(Refused, Translated))
      Blamed->push_back(Own);
  return Built;
}

} // namespace regopt::search
