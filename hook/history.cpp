#include "hook/history.h"

#include <algorithm>
#include <cstring>

#include "config/text.h"
#include "hook/clients/table.h"
#include "hook/event_types.h"
#include "hook/id_index.h"

namespace tacet {

std::optional<Record> History::newest(std::string_view text, Lookback lookback,
                                      const std::function<bool(const Record&)>& wanted) const {
  std::optional<Record> found;
  if (!lines_) return found;
  lines_->backwards(
      [&](std::string_view line) {
        if (!text.empty() && ::memmem(line.data(), line.size(), text.data(), text.size()) == nullptr)
          return true;
        if (auto record = decodeRecord(line); record && wanted(*record)) found = std::move(record);
        return !found;
      },
      static_cast<std::int64_t>(lookback));
  return found;
}

std::optional<Record> History::newestNaming(const Identifier& id,
                                            const std::function<bool(const Record&)>& wanted) const {
  if (!lines_) return std::nullopt;
  const std::string& text = id.text();
  IdSearch search = searchIdIndex(*lines_, indexPath_, text);
  if (auto found = newest(text, Lookback{lines_->end() - search.covered}, wanted)) return found;
  std::ranges::reverse(search.stretches);
  for (const IdSearch::Stretch& stretch : search.stretches) {
    std::vector<Record> naming;
    lines_->forwards(
        [&naming, &text, left = stretch.end - stretch.start](std::string_view line) mutable {
          if (auto record = contains(line, text) ? decodeRecord(line) : std::nullopt)
            naming.push_back(std::move(*record));
          left -= std::ssize(line) + 1;
          return left > 0;
        },
        stretch.start);
    if (const auto found = std::find_if(naming.rbegin(), naming.rend(), wanted); found != naming.rend())
      return *found;
  }
  return std::nullopt;
}

Count History::length() const {
  const auto last = newest("", Lookback::Whole, [](const Record& /*any*/) { return true; });
  return last ? last->seq : 0;
}

bool History::awaitsStart() const {
  return !newest("", Lookback::Far, [](const Record& record) {
    if (const auto* gap = record.as<Gap>()) return gap->reason == GapReason::StartNotSeen;
    if (const auto* seen = record.as<EventObserved>()) {
      return eventTypeNamed(seen->event.text()).kind != EventKind::Preamble;
    }
    return record.as<LogOpened>() == nullptr;
  });
}

bool History::firstTurnLacksStart() const {
  const auto closesIt = [](const Record& record) {
    if (const auto* gap = record.as<Gap>()) return gap->reason == GapReason::StartNotSeen;
    return record.as<TurnEnded>() != nullptr || record.as<SessionStarted>() != nullptr;
  };
  return !newest(TurnEnded::kAction, Lookback::Whole, closesIt) &&
         !newest(SessionStarted::kAction, Lookback::Whole, closesIt) &&
         !newest(nameOf(GapReason::StartNotSeen), Lookback::Whole, closesIt);
}

bool History::onlyPrompted() const {
  const auto last = newest("", Lookback::Recent, [](const Record& record) {
    return record.as<PromptRecorded>() != nullptr || record.as<ToolRequested>() != nullptr ||
           record.as<ToolCalled>() != nullptr;
  });
  return last && last->as<PromptRecorded>() != nullptr;
}

bool History::idle() const {
  return idle(Runtime{});
}

bool History::idle(Runtime runtime) const {
  bool idle = true;
  bool interrupted = false;
  newest("", Lookback::Far, [&](const Record& record) {
    if (record.recovered() != nullptr) return false;
    // Compaction starts the session again in the middle of a turn.
    if (const auto* start = record.as<SessionStarted>())
      return start->source != StartSource::Compact &&
             !(start->source == StartSource::Startup && clientOf(runtime).startMayBeLate);
    if (const auto* stop = record.as<TurnEnded>()) {
      idle = stop->backgroundTasks == 0;
      return true;
    }
    if (const auto* seen = record.as<EventObserved>())
      interrupted = interrupted || eventTypeNamed(seen->event.text()).kind == EventKind::Interrupt;
    // An interrupt does not say what runs on, so the search goes back to the turn's start.
    if (interrupted) {
      const auto* called = record.as<ToolCalled>();
      idle = called == nullptr || !called->taskId;
      return !idle;
    }
    idle = record.as<PromptRecorded>() == nullptr && record.as<TaskNotified>() == nullptr &&
           record.as<ToolRequested>() == nullptr && record.as<ToolCalled>() == nullptr;
    return !idle || record.as<SessionEnded>() != nullptr;
  });
  return idle;
}

}  // namespace tacet
