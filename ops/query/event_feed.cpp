#include "ops/query/event_feed.h"

#include <limits>
#include <utility>

namespace tacet {
namespace {

constexpr Count kPageSize = 5000;

}  // namespace

EventFeed::EventFeed(Layout layout, Filter filter) : index_(std::move(layout)), filter_(std::move(filter)) {
  for (const LogExtent& log : index_.extents()) {
    Progress& progress = logs_[{log.path, log.logId}];
    progress.records = log.records;
    if (log.records >= log.lastSeq) {
      progress.done.add({0, log.lastSeq});
      continue;
    }
    // On a server, the records that it lacks may still arrive.
    for (const ListedEvent& event : index_.events({.log = log.path}, {.limit = log.lastSeq})) claim(event);
  }
}

bool EventFeed::claim(const ListedEvent& event) {
  RangeSet& done = logs_[{event.file.path, event.record.log}].done;
  const SeqRange range{event.record.seq, event.record.seq};
  if (done.missing(range).empty()) return false;
  done.add(range);
  return true;
}

void EventFeed::visitPast(std::optional<Count> last, const Visitor& visit) {
  EventPage page{.limit = kPageSize};
  if (last) {
    const auto before = index_.events(filter_, {.order = Order::NewestFirst, .limit = 1, .offset = *last});
    if (!before.empty()) page.after = before.front().cursor;
  }
  for (auto events = index_.events(filter_, page); !events.empty(); events = index_.events(filter_, page)) {
    for (const ListedEvent& event : events) claim(event);
    page.after = events.back().cursor;
    visit(events);
  }
}

std::vector<ListedEvent> EventFeed::arrivals() {
  index_.catchUp();
  std::vector<ListedEvent> found;
  for (const LogExtent& log : index_.extents()) {
    if (filter_.log && filter_.log != log.path) continue;
    Progress& progress = logs_[{log.path, log.logId}];
    if (std::exchange(progress.records, log.records) == log.records) continue;
    const std::vector<SeqRange> open = progress.done.missing({1, log.lastSeq});
    if (open.empty()) continue;
    Filter one = filter_;
    one.log = log.path;
    const EventPage rest{.limit = std::numeric_limits<Count>::max(), .firstSeq = open.front().first};
    for (ListedEvent& event : index_.events(one, rest)) {
      if (claim(event)) found.push_back(std::move(event));
    }
  }
  std::ranges::stable_sort(found, {}, [](const ListedEvent& event) { return event.cursor.at; });
  return found;
}

}  // namespace tacet
