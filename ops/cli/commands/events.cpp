#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <limits>
#include <utility>

#include "config/joining.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/query/event_feed.h"
#include "ops/query/local_names.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/people.h"
#include "ops/query/record_text.h"

namespace tacet {
namespace {

constexpr int kLookEveryMs = 250;
constexpr int kAskServerEveryMs = 2000;
constexpr Count kShownBeforeFollowing = 10;

void writeEvent(JsonWriter& out, const ListedEvent& event) {
  const bool known = event.record.as<Unrecognised>() == nullptr;
  out.field("sessionId", event.file.id).field("actorId", event.actorId);
  if (event.file.from) out.field("machineId", event.file.from->machine);
  out.field("seq", event.record.seq).field("callSeq", event.callSeq).field("at", event.cursor.at);
  out.field("action", known ? std::optional(actionOf(event.record.body)) : std::nullopt);
  out.field("tool", event.tool).field("status", event.status).field("risk", event.risk);
  out.field("reasons", event.reasons).field("labels", event.labels).field("mode", event.mode);
  out.field("asked", event.asked ? std::optional(true) : std::nullopt);
  out.field("durationMs", event.durationMs).key("record").raw(known ? encodeRecord(event.record) : "null");
}

std::string detailOf(const ListedEvent& event, LocalNames& names) {
  const Record& record = event.record;
  if (const auto* gap = record.as<Gap>()) return "GAP " + describeGap(*gap);
  if (const auto* changed = record.as<FilesChanged>()) {
    return joined(changed->files, ", ",
                  [&](const FileChange& file) {
                    return std::string(nameOf(file.action)) + " " +
                           names.fileLabel(changed->repository, file.path);
                  }) +
           (isOwnWork(changed->source) ? "" : " (" + std::string(describeSource(changed->source)) + ")");
  }
  if (record.as<Unrecognised>() != nullptr) return "a record from a later version of tacet";
  if (record.as<LogOpened>() != nullptr) return "log opened";
  if (record.as<CostReported>() != nullptr) return "the client reported a cost";
  if (const auto* usage = record.as<UsageRecorded>()) return "tokens: " + tokenText(usage->counts);
  if (const auto* listed = record.as<CapabilitiesListed>())
    return counted(std::ssize(listed->capabilities), "capability", "capabilities") + " listed";
  const std::string tool = event.tool ? abbreviated(event.tool->text()) : "";
  if (record.as<ToolRequested>() != nullptr) return tool + " requested";
  if (record.as<ToolCalled>() != nullptr)
    return tool + (event.durationMs ? ", " + formatDuration(event.durationMs) : "");
  const auto* start = record.as<SessionStarted>();
  const auto branch = start == nullptr ? std::nullopt : names.branch(start->repository, start->branch);
  const std::string text = describeRecord(record) + (branch ? " on " + *branch : "");
  return text.empty() ? std::string(actionOf(record.body)) : text;
}

/// A prompt's own words have its mode.
std::string reviewOf(const ListedEvent& event) {
  const std::string reasons = describeReasons(event.reasons, event.labels);
  const std::string allowance = event.status ? describeAllowance(event.mode, event.asked) : "";
  return (reasons.empty() ? "" : "; " + reasons) + (allowance.empty() ? "" : "; " + allowance);
}

/// Its columns have set widths, so that lines printed later stand under the earlier ones.
class EventTable {
 public:
  void print(const std::vector<ListedEvent>& events, LocalNames& names, const People& people) {
    for (const ListedEvent& event : events) {
      const auto name = people.name(event.actorId, tenantOf(event.file.from));
      if (name) widths_[3] = std::max(widths_[3], widthOf(*name));
    }
    Table table;
    if (!std::exchange(begun_, true)) {
      std::vector<Cell> headings{"TIME (UTC)", "SESSION", "SEQ", "PERSON", "STATUS", "RISK", "EVENT"};
      for (Cell& heading : headings) heading.tone = Tone::Faint;
      table.add(widened(std::move(headings)));
    }
    for (const ListedEvent& event : events) {
      const Identifier& session = event.file.id;
      const bool gap = event.record.as<Gap>() != nullptr;
      table.add(
          widened({formatTime(event.cursor.at),
                   abbreviated(session.text()).substr(0, widths_[1]),
                   event.shownSeq(),
                   people.label(event.actorId, tenantOf(event.file.from)),
                   event.status ? Cell(std::string(nameOf(*event.status)), toneOf(*event.status)) : Cell(),
                   riskCell(event.risk),
                   {detailOf(event, names) + reviewOf(event), gap ? Tone::Caution : Tone::Plain}}));
    }
    table.print();
  }

  bool begun() const { return begun_; }

 private:
  std::vector<Cell> widened(std::vector<Cell> row) const {
    for (std::size_t i = 0; i < widths_.size(); ++i)
      row[i].text.append(widths_[i] - std::min(widths_[i], widthOf(row[i].text)), ' ');
    return row;
  }

  std::array<std::size_t, 6> widths_{19, 13, 4, 15, 9, 11};
  bool begun_ = false;
};

void printArray(EventFeed& feed, std::optional<Count> last) {
  JsonWriter out;
  out.array([&] {
    feed.visitPast(last, [&out](const std::vector<ListedEvent>& events) {
      for (const ListedEvent& event : events) out.object([&] { writeEvent(out, event); });
      std::fputs(out.take().c_str(), stdout);
    });
  });
  printJson(out.text());
}

void printLines(const std::vector<ListedEvent>& events) {
  for (const ListedEvent& event : events) {
    printJsonObject([&](JsonWriter& out) { writeEvent(out, event); });
  }
}

/// Waits a moment. False once nobody reads the output any more.
bool stillRead(int waitMs) {
  pollfd output{STDOUT_FILENO, 0, 0};
  return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 && ::poll(&output, 1, waitMs) <= 0;
}

int listEvents(const Invocation& call) {
  const bool follow = call.has("--follow");
  if (follow && call.has("--until")) throw usageError("--follow never ends, so it takes no --until");
  auto last = call.number("--limit", 0, std::numeric_limits<std::int32_t>::max());
  if (follow && !last && !call.has("--since")) last = kShownBeforeFollowing;
  const Filter filter = filterFrom(call, call.settings(), FilterScope::Events);
  EventFeed feed(call.layout(), filter);

  EventTable table;
  LocalNames names(call.linkKeys(), ".", &feed.index());
  const auto print = [&](const std::vector<ListedEvent>& events) {
    call.json() ? printLines(events) : table.print(events, names, call.people());
  };
  if (call.json() && !follow) {
    printArray(feed, last);
  } else {
    feed.visitPast(last, print);
    if (!follow && !table.begun()) printNoMatch(call, feed.index(), "No event matches.");
  }
  const int status = reportMissing(missingFrom(feed.index(), filter, call.linkKeys()));
  while (follow && stillRead(call.has("--server") ? kAskServerEveryMs : kLookEveryMs)) {
    const std::vector<ListedEvent> events = feed.arrivals();
    if (events.empty()) continue;
    names = LocalNames(call.linkKeys(), ".", &feed.index());  // They may be about new files.
    print(events);
  }
  return status;
}

}  // namespace

Command eventsCommand() {
  std::vector<Option> options = filterOptions(FilterScope::Events);
  options.push_back({"--limit", Takes::Value, "Only the newest N", "N"});
  options.push_back({"-f,--follow", Takes::Nothing, "Go on printing events as they are recorded"});
  options.push_back(jsonOption());
  return {"events", "List records across sessions, oldest first", options, listEvents};
}

}  // namespace tacet
