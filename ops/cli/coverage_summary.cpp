#include "ops/cli/coverage_summary.h"

#include "config/joining.h"

namespace tacet {
namespace {

/// GitHub drops a summary of over 1 MiB.
constexpr std::ptrdiff_t kMostInASection = 100;
constexpr std::size_t kLongestSpan = 600;

std::string codeSpan(std::string_view given) {
  std::string text = printable(std::string(given));
  if (text.size() > kLongestSpan) {
    std::size_t end = kLongestSpan;
    while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
    text = text.substr(0, end) + "…";
  }
  std::string fence = "`";
  while (text.find(fence) != std::string::npos) fence += '`';
  const char* pad = fence.size() > 1 || text.empty() || text.starts_with(' ') ? " " : "";
  return fence + pad + text + pad + fence;
}

/// A table takes a bar for the end of a cell, even in a code span.
std::string tableRow(const std::vector<std::string>& cells) {
  std::string row = "|";
  for (const std::string& cell : cells) {
    row += ' ';
    for (const char byte : cell) row += byte == '|' ? std::string("\\|") : std::string(1, byte);
    row += " |";
  }
  return row;
}

void printSection(const std::string& title, const std::vector<std::string>& lines,
                  const std::vector<std::string>& columns = {}) {
  if (lines.empty()) return;
  printLine();
  printLine("### " + title);
  printLine();
  if (!columns.empty()) {
    printLine(tableRow(columns));
    printLine(tableRow(std::vector<std::string>(columns.size(), "---")));
  }
  for (std::ptrdiff_t i = 0; i < std::min(std::ssize(lines), kMostInASection); ++i)
    printLine(lines[static_cast<std::size_t>(i)]);
  if (std::ssize(lines) <= kMostInASection) return;
  printLine();
  printLine("And " + grouped(std::ssize(lines) - kMostInASection) + " more, which `--json` lists.");
}

Count linesBy(const Coverage& coverage, const SessionSummary& session) {
  Count lines = 0;
  for (const CoveredFile& covered : coverage.files) {
    for (const auto& range : covered.ranges) {
      if (range.change && range.change->sessionId == session.id && range.change->machine == session.machine)
        lines += range.size();
    }
  }
  return lines;
}

void printSessionSections(const Coverage& coverage, const CoverageCheck& check, const People& people,
                          SummaryOf kind) {
  std::vector<std::string> rows;
  std::vector<std::string> findings;
  for (const CheckedSession& checked : check.sessions) {
    const SessionSummary& session = checked.listed.summary;
    const std::string id = codeSpan(abbreviated(session.id.text()));
    const Count lines = linesBy(coverage, session);
    rows.push_back(tableRow({id, codeSpan(people.label(session.actorId, tenantOf(checked.listed.file.from))),
                             session.runtime ? std::string(nameOf(*session.runtime)) : "unknown",
                             session.model ? codeSpan(abbreviated(session.model->text())) : "unknown",
                             lines > 0 ? grouped(lines) : "-", grouped(std::ssize(checked.findings)),
                             grouped(session.gaps)}));
    for (const OpenFinding& finding : checked.findings) {
      findings.push_back(tableRow({codeSpan(finding.id.text()), id, codeSpan(nameOf(finding.rule)),
                                   codeSpan(abbreviated(finding.subject.text())), grouped(finding.count)}));
    }
  }
  printSection("Sessions", rows, {"Session", "Person", "Client", "Model", "Lines", "Open findings", "Gaps"});
  // The check has listed them.
  if (kind == SummaryOf::Coverage)
    printSection("Open findings", findings, {"Finding", "Session", "Rule", "Subject", "Times"});
}

void printFileSection(const Coverage& coverage) {
  std::vector<const CoveredFile*> files;
  files.reserve(coverage.files.size());
  for (const CoveredFile& covered : coverage.files) files.push_back(&covered);
  // So that a long list is cut where there is least to say.
  std::ranges::stable_sort(files, {},
                           [](const CoveredFile* each) { return each->judgement.status == Covered::None; });
  std::vector<std::string> rows;
  for (const CoveredFile* covered : files) {
    const auto count = [covered](Count LineCounts::*which) {
      return covered->lines ? grouped((*covered->lines).*which) : "?";
    };
    rows.push_back(
        tableRow({codeSpan(nameAsUtf8(covered->file.path)), std::string(nameOf(covered->file.action)),
                  contentCell(covered->judgement.status).text, count(&LineCounts::added),
                  count(&LineCounts::agent), count(&LineCounts::unknown)}));
  }
  printSection("Files", rows, {"File", "Change", "Content", "Lines added", "By agents", "Unknown"});
}

}  // namespace

Cell contentCell(Covered status) {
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

std::string rangeHeading(const Coverage& coverage) {
  constexpr std::size_t kShortCommit = 12;
  return (coverage.base ? coverage.base->substr(0, kShortCommit) + ".." : "") +
         coverage.tip.substr(0, kShortCommit) + ": " + counted(std::ssize(coverage.files), "file") +
         " changed";
}

std::string agentsShare(const Coverage& coverage) {
  const auto [added, agent, unknown] = coverage.lines();
  const std::string ofAll = " of " + grouped(added) + (added == 1 ? " added line" : " added lines");
  std::string text = "No line was added.";
  if (agent > 0) {
    text = "The evidence shows that agents wrote " + grouped(agent) + ofAll + " (" +
           std::to_string(agent * 100 / added) + "%).";
    if (unknown > 0) text += " It cannot tell for " + grouped(unknown) + " of the others.";
  } else if (unknown > 0) {
    text = "The evidence cannot tell whether agents wrote " + grouped(unknown) + ofAll + ".";
  } else if (added > 0) {
    text = "The evidence shows no agent's line among the " + grouped(added) + " added.";
  }
  const Count uncounted =
      std::ranges::count_if(coverage.files, [](const CoveredFile& each) { return !each.lines; });
  if (uncounted > 0) text += " That leaves out " + counted(uncounted, "file") + " that git could not read.";
  return text;
}

std::string passedSentence(const Coverage& coverage, const CoverageCheck& check) {
  const Count closed = coverage.count(Covered::Unknown);
  const std::string files = closed == 0
                                ? "Every file has a known answer"
                                : "An operator has closed the doubt about " + counted(closed, "unknown file");
  if (check.sessions.empty()) return files + ", and no recorded session is involved.";
  const bool witnessed = std::ranges::all_of(
      check.sessions, [](const CheckedSession& each) { return each.listed.file.from.has_value(); });
  return files + ". The evidence of " + counted(std::ssize(check.sessions), "session") +
         (witnessed ? " verifies as witnessed" : " verifies") + ", and has no open finding.";
}

void printSummary(const Coverage& coverage, const CoverageCheck& check, const People& people,
                  SummaryOf kind) {
  const auto paragraph = [](const std::string& text) {
    printLine();
    printLine(text);
  };
  const bool checked = kind == SummaryOf::Check;
  printLine(std::string("## Agents' work") + (!checked     ? ""
                                              : check.ok() ? ": the check passed"
                                                           : ": the check failed"));
  paragraph(rangeHeading(coverage) + ". " + agentsShare(coverage));
  if (coverage.narrowScope)
    paragraph("Only some people's sessions were searched, so this says nothing of anyone else's.");
  if (checked && check.ok()) paragraph(passedSentence(coverage, check));

  std::vector<std::string> failures;
  for (const CheckFailure& failure : check.failures) {
    // Without the check, the other sections leave only these unsaid.
    if (checked || failure.cause == CheckCause::ShallowClone ||
        failure.cause == CheckCause::UnknownRepository || failure.cause == CheckCause::NotVerified)
      failures.push_back("- " + codeSpan(failure.message) + "<br>" + failure.remedy);
  }
  printSection(checked ? "What to do" : "Warnings", failures);
  printSessionSections(coverage, check, people, kind);
  std::vector<std::string> gaps = check.missing.reasons();
  for (std::string& reason : gaps) reason = "- " + codeSpan(reason);
  printSection("Gaps and missing evidence", gaps);
  printFileSection(coverage);
  paragraph("A line or a file without evidence may still be an agent's work, if the agent ran unrecorded.");
}

}  // namespace tacet
