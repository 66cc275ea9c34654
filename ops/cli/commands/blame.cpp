#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/remote_questions.h"
#include "ops/cli/terminal.h"
#include "ops/query/coverage/commit_diff.h"
#include "ops/query/lines/attribution.h"
#include "ops/query/people.h"
#include "ops/text/diagnostics.h"
#include "store/file.h"

namespace tacet {
namespace {

constexpr std::chrono::minutes kBlameTimeLimit{10};

std::string_view explanationOf(LineDoubt doubt) {
  switch (doubt) {
    case LineDoubt::NoLineEvidence:
      return "a session changed the file without line evidence; `line_evidence = true` records it, except "
             "for "
             "ignored, secret-bearing and very large files";
    case LineDoubt::InDoubt:
      return "the change may be anyone's; `tacet who` says why";
    case LineDoubt::WeakMatch:
      return "a session added such a line, and too little shows that this is the one";
    case LineDoubt::EvidenceMissing:
      return "evidence is missing";
    case LineDoubt::ShallowClone:
      return "this clone lacks the history; `git fetch --unshallow` fetches it";
  }
  return {};
}

/// A tab and the CR of a line's end would otherwise be shown as escapes.
std::string shownLine(std::string_view text) {
  constexpr std::size_t kTabStop = 8;
  if (text.ends_with('\r')) text.remove_suffix(1);
  std::string shown;
  for (const char c : text)
    shown.append(c == '\t' ? kTabStop - shown.size() % kTabStop : 1, c == '\t' ? ' ' : c);
  return shown;
}

std::array<std::string, 4> labelsOf(const LineRange& range, const People& people) {
  if (!range.change) return {range.status == LineStatus::Unknown ? "unknown" : "-"};
  const ChangedFile& file = range.change->file;
  return {abbreviated(range.change->sessionId.text()), people.label(file.actorId, range.change->tenant),
          range.model ? abbreviated(range.model->text()) : "n/a",
          file.callSeq ? "call " + std::to_string(*file.callSeq) : "n/a"};
}

void printBlame(const FileLines& file, const People& people) {
  constexpr std::size_t kCommitDigits = 8;
  std::array<std::size_t, 4> widths{};
  for (const LineRange& range : file.ranges) {
    const auto labels = labelsOf(range, people);
    for (std::size_t i = 0; i < labels.size(); ++i)
      widths.at(i) = std::max(widths.at(i), widthOf(labels.at(i)));
  }
  const std::size_t digits = std::to_string(file.lines.size()).size();
  for (const LineRange& range : file.ranges) {
    const auto labels = labelsOf(range, people);
    std::string label;
    for (std::size_t i = 0; i < labels.size() && widths.at(i) > 0; ++i)
      label.append(labels.at(i)).append(widths.at(i) + 1 - widthOf(labels.at(i)), ' ');
    for (Count number = range.start; number <= range.end; ++number) {
      const BlamedLine& line = file.lines[number - 1];
      std::string text =
          line.commit.empty() ? std::string(kCommitDigits, '0') : line.commit.substr(0, kCommitDigits);
      text.append(" (").append(label).append(digits - std::to_string(number).size(), ' ');
      text.append(std::to_string(number)).append(") ").append(shownLine(line.text));
      printLine(text, range.status == LineStatus::Unknown ? Tone::Caution : Tone::Plain);
    }
  }
}

void writeBlamedRange(JsonWriter& out, const LineRange& range) {
  out.field("start", range.start).field("end", range.end).field("status", range.status);
  if (const auto& change = range.change) {
    out.field("sessionId", change->sessionId)
        .field("actorId", change->file.actorId)
        .field("model", range.model);
    out.field("toolCallId", change->file.toolCallId).field("callSeq", change->file.callSeq);
    out.fieldIfSet("machineId", change->machine);
  } else {
    for (const char* name : {"sessionId", "actorId", "model", "toolCallId", "callSeq"})
      out.field(name, nullptr);
  }
  out.field("note", range.doubt);
}

int blameFile(const Invocation& call) {
  const std::string path = call.value("PATH").value_or("");
  if (path.empty()) throw usageError("name a file");
  const Location location = locate(resolvedPath(path));
  if (!location.repository)
    throw usageError(nameAsUtf8(path) +
                     " is in no git repository; `tacet who` lists the sessions that changed it");
  const Deadline deadline = std::chrono::steady_clock::now() + kBlameTimeLimit;
  LineQuestion question{location.name};
  if (const auto revision = call.value("--rev"))
    question.revision = commitNamed(Git(location.repository->root(), deadline), *revision);
  const Filter party = partyFrom(call, call.settings());
  FileLines file;
  try {
    file = LineAttributor::attributeOne(call.layout(), call.linkKeys(), *location.repository, deadline, party,
                                        question);
  } catch (const GitError&) {
    throw Error("git cannot give the history of " + nameAsUtf8(path) + "; `git blame` says why");
  }
  if (file.binary)
    throw usageError(nameAsUtf8(path) + " is binary; `tacet who` lists the sessions that changed it");

  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      out.field("path", nameAsUtf8(location.name)).key("ranges");
      out.objects(file.ranges, [&out](const LineRange& range) { writeBlamedRange(out, range); });
      file.missing.writeMember(out);
    });
  } else {
    printBlame(file, call.people());
    std::map<LineDoubt, Count> unknown;
    for (const LineRange& range : file.ranges) {
      if (range.doubt) unknown[*range.doubt] += range.size();
    }
    for (const auto& [doubt, lines] : unknown)
      printError(counted(lines, "line") + " unknown: " + std::string(explanationOf(doubt)));
  }
  noteNarrowScope();
  reportMissing(file.missing);
  return file.missing.failsADenial() ? 1 : 0;
}

}  // namespace

Command blameCommand() {
  return {"blame", "Show which lines of a file an agent wrote",
          withPartyOptions({{"PATH", Takes::RequiredValue, "The file"},
                            {"--rev", Takes::Value, "The file as this commit has it", "REV"},
                            jsonOption()}),
          blameFile};
}

}  // namespace tacet
