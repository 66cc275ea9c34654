#include "ops/query/coverage/coverage.h"

#include <span>

#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/coverage_summary.h"
#include "ops/cli/remote_questions.h"
#include "ops/cli/terminal.h"
#include "ops/query/coverage/open_formats.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/people.h"
#include "ops/text/diagnostics.h"

namespace tacet {
namespace {

constexpr std::chrono::hours kTimeLimit{1};

enum class CoverageFormat : std::uint8_t { Table, Json, Markdown, AgentTrace, GitAi };
constexpr auto namesOf(CoverageFormat /*tag*/) {
  return nameList("table", "json", "markdown", "agent-trace", "git-ai");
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

std::string linesOn(const CoveredFile& covered) {
  if (!covered.lines) return "unknown";
  const auto [added, agent, unknown] = *covered.lines;
  if (added == 0) return "-";
  return grouped(agent) + " of " + grouped(added) + (unknown > 0 ? ", " + grouped(unknown) + " unknown" : "");
}

void printHeading(const Coverage& coverage) {
  std::string text = rangeHeading(coverage);
  if (coverage.madeIn.size() == 1)
    text += "; committed in session " + abbreviated(coverage.madeIn.begin()->text());
  if (coverage.madeIn.size() > 1) text += "; committed in " + counted(std::ssize(coverage.madeIn), "session");
  printLine(text);
}

void printCoverage(const Coverage& coverage, LocalNames names, const People& people) {
  printHeading(coverage);
  if (coverage.files.empty()) return;
  std::vector<std::string> headings{"FILE", "CHANGE", "CONTENT", "PERSON", "SESSION", "TIME (UTC)"};
  // Without line evidence, the column would only say again that a session changed the file.
  const bool byLine = coverage.lines().agent > 0;
  if (byLine) headings.emplace_back("AGENT LINES");
  if (std::ranges::any_of(coverage.files,
                          [&](const CoveredFile& each) { return !noteOn(each, names).empty(); }))
    headings.emplace_back("NOTE");
  Table table(headings);
  for (const CoveredFile& covered : coverage.files) {
    const auto& evidence = covered.judgement.evidence;
    std::vector<Cell> row{nameAsUtf8(covered.file.path),
                          nameOf(covered.file.action),
                          contentCell(covered.judgement.status),
                          evidence ? people.label(evidence->file.actorId, evidence->tenant) : "-",
                          evidence ? abbreviated(evidence->sessionId.text()) : "-",
                          evidence ? formatTime(evidence->file.position.at) : "-"};
    if (byLine) row.emplace_back(linesOn(covered));
    row.emplace_back(noteOn(covered, names));
    table.add(std::move(row));
  }
  printLine();
  table.print();

  std::string totals;
  for (const Covered status : {Covered::Exact, Covered::Changed, Covered::None, Covered::Unknown}) {
    if (const Count files = coverage.count(status); files > 0)
      totals += (totals.empty() ? "" : ", ") + contentCell(status).text + ": " + std::to_string(files);
  }
  printLine();
  printLine(totals);
  if (byLine) printLine(agentsShare(coverage));
  if (coverage.count(Covered::Exact) == std::ssize(coverage.files)) return;
  if (coverage.sessions == 0 && !coverage.missing.any())
    printLine(
        "This store has no session in this repository, which is known by its remote and its first commit.",
        Tone::Caution);
}

void printCheck(const Coverage& coverage, const CoverageCheck& check) {
  printLine();
  if (check.ok()) return printLine("The check passed. " + passedSentence(coverage, check), Tone::Good);
  printLine("The check failed:", Tone::Bad);
  for (const CheckFailure& failure : check.failures) {
    printLine("- " + failure.message);
    printLine("  " + failure.remedy);
  }
}

CoverageFormat coverageFormatOf(const Invocation& call) {
  const auto format = call.choice<CoverageFormat>("--format");
  if (call.json() && format && format != CoverageFormat::Json)
    throw usageError("give either --json or --format");
  return format.value_or(call.json() ? CoverageFormat::Json : CoverageFormat::Table);
}

/// Where the answer goes to a program or a file, whoever reads the log must still learn why it fails.
void reportOnStderr(const Coverage& coverage, const CoverageCheck* check, CoverageFormat format) {
  if (check != nullptr && !check->ok()) {
    if (format == CoverageFormat::Table) return;
    for (const CheckFailure& failure : check->failures) printError(failure.message + ". " + failure.remedy);
    return;
  }
  const Count unknown = coverage.lines().unknown;
  if (format == CoverageFormat::GitAi && unknown > 0)
    printError("the note leaves out " + counted(unknown, "unknown line") + "; `tacet blame` says why");
  if (coverage.count(Covered::Exact) == std::ssize(coverage.files)) return;
  noteNarrowScope();
  reportMissing(coverage.missing);
}

int showCoverage(const Invocation& call) {
  const CoverageFormat format = coverageFormatOf(call);
  const bool checking = call.has("--check");
  if (checking && (call.has("--actor") || call.has("--team")))
    throw usageError("--check must see everyone's sessions, so it takes neither --actor nor --team");
  const auto repository = Repository::containing(".");
  if (!repository) throw usageError("run coverage inside a git repository");
  const std::vector<LinkKey> keys = call.linkKeys();
  Index index(usedStore(call.settings()), Look::AtChanges);
  if (checking || format == CoverageFormat::Markdown) index.recheck({});
  const Filter party = partyFrom(call, call.settings());
  const Coverage coverage =
      coverageOf(index, keys, *repository, call.value("REV").value_or("HEAD"), kTimeLimit, party);
  CoverageCheck check;
  if (checking || format == CoverageFormat::Markdown)
    check = checkOf(coverage, checkSessions(call.settings(), index, coverage.involved));

  switch (format) {
    case CoverageFormat::Table:
      if (party.choosesSessions())
        printLine("Only the sessions of that person, team or tenant count as evidence here.", Tone::Caution);
      printCoverage(coverage, LocalNames(keys, ".", &index), call.people());
      if (checking) printCheck(coverage, check);
      break;
    case CoverageFormat::Json:
      printJsonObject([&](JsonWriter& out) {
        coverage.writeMembers(out);
        if (checking) check.writeMember(out);
      });
      break;
    case CoverageFormat::Markdown:
      printSummary(coverage, check, call.people(), checking ? SummaryOf::Check : SummaryOf::Coverage);
      break;
    case CoverageFormat::AgentTrace:
      printJson(agentTraceOf(coverage));
      break;
    case CoverageFormat::GitAi: {
      const std::vector<std::string> note = gitAiNoteOf(coverage, call.people());
      for (const std::string& line : std::span(note).first(note.size() - 1)) printLine(line);
      printJson(note.back());
    }
  }
  reportOnStderr(coverage, checking ? &check : nullptr, format);
  return coverage.fails() || (checking && !check.ok()) ? 1 : 0;
}

}  // namespace

Command coverageCommand() {
  return {
      "coverage", "Say which files and lines of a commit recorded sessions wrote, or check a pull request",
      withPartyOptions({{"REV", Takes::Value, "A commit (HEAD by default), or a range such as main..HEAD"},
                        {"--check", Takes::Nothing,
                         "Exit 1 unless every file is known, its evidence verifies and no finding is open"},
                        {"--format", Takes::Value, "One of: " + joined(kNames<CoverageFormat>), "FORMAT"},
                        jsonOption()}),
      showCoverage};
}

}  // namespace tacet
