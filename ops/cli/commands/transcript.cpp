#include <algorithm>
#include <cstdio>
#include <limits>

#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/clients/transcript_search.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

struct LineRange {
  Count first = 1;
  Count last = std::numeric_limits<Count>::max();
};

LineRange rangeOf(const std::optional<std::string>& given) {
  if (!given) return {};
  std::string_view rest = *given;
  const auto first = parseInteger(takeUntil(rest, '-'));
  const auto last = given->ends_with('-') ? LineRange().last : rest.empty() ? first : parseInteger(rest);
  if (!first || !last || *first < 1 || *last < *first) {
    throw usageError("--lines must be a line or a range, such as 40, 40-60 or 40-");
  }
  return {*first, *last};
}

std::string padded(const std::string& text, std::size_t width) {
  return text + std::string(width - std::min(width, text.size()), ' ');
}

std::string labelOf(const ViewLine& line) {
  return line.kind == EntryKind::ToolCall ? line.tool : std::string(nameOf(line.kind));
}

Tone toneOf(const ViewLine& line) {
  if (line.opens && (line.status == CallStatus::Failed || line.status == CallStatus::Refused))
    return Tone::Bad;
  return line.kind == EntryKind::Thinking || line.kind == EntryKind::Metadata ? Tone::Faint : Tone::Plain;
}

void printFullLine(const ViewLine& line) {
  constexpr std::size_t kNumberWidth = 5;
  constexpr std::size_t kLabelWidth = 21;
  std::string text = std::to_string(line.number);
  text.insert(0, kNumberWidth - std::min(kNumberWidth, text.size()), ' ');
  text += "  " +
          padded(line.opens ? formatTime(line.at).substr(11) + "  " + labelOf(line) : "", kLabelWidth) + " ";
  if (line.opens && line.status)
    text += "[" + std::string(nameOf(*line.status)) + ", " + formatDuration(line.durationMs) + "] ";
  text += line.text;
  printLine(text.erase(text.find_last_not_of(' ') + 1), toneOf(line));
}

std::vector<Cell> briefRow(const ViewLine& line) {
  std::vector<Cell> row{line.number, formatTime(line.at).substr(11), labelOf(line)};
  if (line.status) {
    row.emplace_back(std::string(nameOf(*line.status)), toneOf(line));
    row.emplace_back(formatDuration(line.durationMs));
  }
  row.emplace_back(line.text);
  return row;
}

void writeViewLine(JsonWriter& out, const Source& source, const ViewLine& line) {
  const auto ifGiven = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  out.object([&] {
    out.field("sessionId", source.sessionId).fieldIfSet("agentId", ifGiven(source.agentId));
    out.field("line", line.number)
        .field("at", line.at)
        .field("kind", line.kind)
        .fieldIfSet("tool", ifGiven(line.tool));
    if (line.status && line.opens) out.field("status", line.status).field("durationMs", line.durationMs);
    out.field("text", line.text);
  });
}

int showTranscript(const Invocation& call) {
  requireContentAccess(call.settings());
  const LineRange range = rangeOf(call.value("--lines"));
  const Discovery found = findTranscripts(call.settings(), call.value("SESSION").value_or("last"));
  const bool brief = call.has("--brief");
  const auto render = brief ? renderBrief : renderFull;
  const bool all = call.has("--all");
  const bool json = call.json();
  std::vector<std::string> warnings;
  JsonWriter out;
  const auto showThread = [&](const Source& source) {
    bool headed = false;
    Table table;
    const ReadResult result = render(source, found.roots, [&](const ViewLine& line) {
      if (line.number < range.first || line.number > range.last || (line.kind == EntryKind::Metadata && !all))
        return;
      if (json) {
        writeViewLine(out, source, line);
        std::fputs(out.take().c_str(), stdout);
        return;
      }
      if (!std::exchange(headed, true)) {
        printLine("== " + threadName(source) + ", " + std::string(nameOf(source.adapter->runtime)) +
                      ", from " + formatTime(source.startedAt) + " UTC",
                  Tone::Good);
      }
      brief ? table.add(briefRow(line)) : printFullLine(line);
    });
    table.print();
    std::ranges::move(warningsOf(source, result), std::back_inserter(warnings));
  };
  out.array([&] {
    for (const Transcript& transcript : found.transcripts) {
      // Each thread has its own numbers, so a range is of the first.
      call.has("--lines") ? showThread(transcript.main())
                          : void(std::ranges::for_each(transcript.sources, showThread));
    }
  });
  if (json) printJson(out.text());
  return reportTroubles(warnings, found.problems);
}

int search(const Invocation& call) {
  constexpr Count kDefaultLimit = 100;
  requireContentAccess(call.settings());
  const Count limit = call.number("--limit", 1, 1'000'000).value_or(kDefaultLimit);
  const auto within = call.value("--in");
  Discovery found = within ? findTranscripts(call.settings(), *within) : discover(call.settings());
  SearchResult result = searchTranscripts(found, call.value("TEXT").value_or(""), limit);
  if (call.json()) {
    JsonWriter out;
    out.array(result.hits, [&out](const SearchHit& hit) { writeViewLine(out, *hit.source, hit.line); });
    printJson(out.text());
  } else if (result.hits.empty()) {
    printLine("No match in " + counted(std::ssize(found.transcripts), "transcript") + ".");
  } else {
    Table table({"SESSION", "LINE", "TIME (UTC)", "IN", "TEXT"});
    for (const auto& [source, line] : result.hits) {
      table.add({threadName(*source), line.number, formatTime(line.at),
                 (line.tool.empty() ? "" : line.tool + " ") + std::string(nameOf(line.kind)), line.text});
    }
    table.print();
  }
  if (result.more)
    result.warnings.push_back("there are more than " + std::to_string(limit) + " matches; raise --limit");
  return reportTroubles(result.warnings, result.problems);
}

}  // namespace

Command transcriptCommand() {
  return {"transcript",
          "Read or search the clients' own transcripts, which hold the content",
          {},
          {},
          {{"show",
            "Print a transcript with line numbers",
            {{"SESSION", Takes::Value, "A file, or a session's id, a unique prefix, or `last` (the default)"},
             {"--brief", Takes::Nothing, "One line for each message and call"},
             {"--all", Takes::Nothing, "Also the start-up context and other text from the harness"},
             {"--lines", Takes::Value, "Only these lines of the full view", "FIRST-LAST"},
             jsonOption()},
            showTranscript},
           {"search",
            "Find text in prompts, replies, inputs and outputs",
            {{"TEXT", Takes::RequiredValue, "Plain text, in any case"},
             {"--in", Takes::Value, "Only this session, file or folder", "SESSION"},
             {"--limit", Takes::Value, "The most matches to print; 100 by default", "N"},
             jsonOption()},
            search}}};
}

}  // namespace tacet
