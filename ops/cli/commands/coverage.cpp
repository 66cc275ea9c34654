#include "ops/query/coverage/coverage.h"

#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/remote_questions.h"
#include "ops/cli/terminal.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/people.h"

namespace tacet {
namespace {

constexpr std::size_t kShortCommit = 12;
constexpr std::chrono::hours kTimeLimit{1};

Cell verdictOn(Covered status) {
  switch (status) {
    case Covered::Exact:
      return {"as the agent left it", Tone::Good};
    case Covered::Changed:
      return {"differs from what the agent left", Tone::Caution};
    case Covered::None:
      return {"no agent evidence", Tone::Plain};
    case Covered::Unknown:
      break;
  }
  return {"unknown", Tone::Bad};
}

std::string noteOn(const CoveredFile& covered, LocalNames& names) {
  if (!covered.note) return covered.file.renamedFrom ? "was " + nameAsUtf8(*covered.file.renamedFrom) : "";
  switch (*covered.note) {
    case CoverageNote::Moved: {
      const ChangedFile& recorded = covered.judgement.evidence.value().file;
      return "recorded as " + names.fileLabel(recorded.repository, recorded.change.path);
    }
    case CoverageNote::LineEndings:
      return "git converted its line endings";
    case CoverageNote::LargeFile:
      return "kept in Git LFS";
    case CoverageNote::Filtered:
      return "git filtered it";
    case CoverageNote::ChangedInSession:
      return "the session committed content that it was not seen to leave";
    case CoverageNote::Submodule:
      return "a submodule: run coverage inside it";
    case CoverageNote::ContentNotRecorded:
      return "the session's change has no digest";
    case CoverageNote::BlobMissing:
      return "this clone lacks its content";
    case CoverageNote::InDoubt:
      return "a session noticed the change, but who made it is unknown";
    case CoverageNote::ShallowClone:
      return "a session left this under another remote; run `git fetch --unshallow`";
    case CoverageNote::HeldBefore:
      return "an earlier commit already had this content";
    case CoverageNote::EvidenceMissing:
      return "evidence that could concern it is missing";
    case CoverageNote::Unsearchable:
      break;
  }
  return "some sessions are unsearchable";
}

void printHeading(const Coverage& coverage) {
  std::string text = coverage.base ? coverage.base->substr(0, kShortCommit) + ".." : "";
  text +=
      coverage.tip.substr(0, kShortCommit) + ": " + counted(std::ssize(coverage.files), "file") + " changed";
  if (coverage.madeIn.size() == 1)
    text += "; committed in session " + abbreviated(coverage.madeIn.begin()->text());
  if (coverage.madeIn.size() > 1) text += "; committed in " + counted(std::ssize(coverage.madeIn), "session");
  printLine(text);
}

void printCoverage(const Coverage& coverage, LocalNames names, const People& people) {
  printHeading(coverage);
  if (coverage.files.empty()) return;
  std::vector<std::string> headings{"FILE", "CHANGE", "CONTENT", "PERSON", "SESSION", "TIME (UTC)"};
  if (std::ranges::any_of(coverage.files,
                          [&](const CoveredFile& each) { return !noteOn(each, names).empty(); }))
    headings.emplace_back("NOTE");
  Table table(headings);
  for (const CoveredFile& covered : coverage.files) {
    const auto& evidence = covered.judgement.evidence;
    table.add({nameAsUtf8(covered.file.path), nameOf(covered.file.action),
               verdictOn(covered.judgement.status),
               evidence ? people.label(evidence->file.actorId, evidence->tenant) : "-",
               evidence ? abbreviated(evidence->sessionId.text()) : "-",
               evidence ? formatTime(evidence->file.position.at) : "-", noteOn(covered, names)});
  }
  printLine();
  table.print();

  std::string totals;
  for (const Covered status : {Covered::Exact, Covered::Changed, Covered::None, Covered::Unknown}) {
    if (const Count files = coverage.count(status); files > 0)
      totals += (totals.empty() ? "" : ", ") + verdictOn(status).text + ": " + std::to_string(files);
  }
  printLine();
  printLine(totals);
  if (coverage.count(Covered::Exact) == std::ssize(coverage.files)) return;
  if (coverage.sessions == 0 && !coverage.missing.any())
    printLine(
        "This store has no session in this repository, which is known by its remote and its first commit.",
        Tone::Caution);
}

int showCoverage(const Invocation& call) {
  const auto repository = Repository::containing(".");
  if (!repository) throw usageError("run coverage inside a git repository");
  const std::vector<LinkKey> keys = call.linkKeys();
  Index index(usedStore(call.settings()));
  const Filter party = partyFrom(call, call.settings());
  const Coverage coverage =
      coverageOf(index, keys, *repository, call.value("REV").value_or("HEAD"), kTimeLimit, party);
  if (call.json()) {
    JsonWriter out;
    coverage.write(out);
    printJson(out.text());
  } else {
    if (party.choosesSessions())
      printLine("Only the sessions of that person, team or tenant count as evidence here.", Tone::Caution);
    printCoverage(coverage, LocalNames(keys, ".", &index), call.people());
  }
  if (coverage.count(Covered::Exact) < std::ssize(coverage.files)) {
    noteNarrowScope();
    reportMissing(coverage.missing);
  }
  return coverage.fails() ? 1 : 0;
}

}  // namespace

Command coverageCommand() {
  return {
      "coverage", "Say which files of a commit are as a recorded session left them",
      withPartyOptions(
          {{"REV", Takes::Value, "A commit (HEAD by default), or a range such as main..HEAD"}, jsonOption()}),
      showCoverage};
}

}  // namespace tacet
