#include "ops/clients/codex/counters.h"

#include <algorithm>

#include "config/text.h"

namespace tacet::codex {
namespace {

constexpr std::size_t kCountersKept = 8;

/// Nothing if any part of it fell.
std::optional<UsageCounts> growth(const UsageCounts& from, const UsageCounts& to) {
  const UsageCounts added{to.input - from.input, to.cacheWrite - from.cacheWrite,
                          to.cacheRead - from.cacheRead, to.output - from.output};
  if (std::min({added.input, added.cacheWrite, added.cacheRead, added.output}) < 0) return std::nullopt;
  return added;
}

}  // namespace

Counters::Counters(std::string_view memory) : breaks_(parseInteger(takeUntil(memory, ';')).value_or(0)) {
  for (std::string_view fields : split(memory, ';')) {
    const auto next = [&fields] { return parseInteger(takeUntil(fields, ',')).value_or(0); };
    counters_.push_back({{next(), next(), next(), next()}, next()});
  }
}

Counters::Place Counters::continuedBy(const Reading& reading, Count limit) {
  const auto exact = std::ranges::find_if(counters_, [&reading](const Counter& counter) {
    return counter.total == reading.total || growth(counter.total, reading.total) == reading.last;
  });
  // A count that begins again can pass the old one at its first step.
  if (exact != counters_.end() || reading.total == reading.last) return exact;
  // Readings were left out, or this one does not say what it added.
  auto likely = std::ranges::find(counters_, limit, &Counter::limit);
  if (likely == counters_.end() && reading.last.total() == 0) likely = counters_.begin();
  return likely != counters_.end() && growth(likely->total, reading.total) ? likely : counters_.end();
}

std::optional<UsageCounts> Counters::advance(const Reading& reading, bool carriedOver) {
  const auto& [total, last, limitId] = reading;
  const bool first = counters_.empty();
  if (first && total.total() == 0) return std::nullopt;
  if (const UsageCounts before = first ? UsageCounts() : counters_.front().total; before != total) {
    if ((total == last && before.total() > 0) || !growth(before, total)) ++breaks_;
  }

  const auto limit = static_cast<Count>(std::hash<std::string_view>()(limitId) >> 16);
  std::optional<UsageCounts> added = last.total() > 0 && (!first || carriedOver) ? last : total;
  if (const auto counter = continuedBy(reading, limit); counter != counters_.end()) {
    added = counter->total == total ? std::nullopt : growth(counter->total, total);
    counters_.erase(counter);
  }
  if (counters_.size() >= kCountersKept) counters_.pop_back();
  counters_.insert(counters_.begin(), {total, limit});
  return added;
}

std::string Counters::memory() const {
  std::string text = std::to_string(breaks_) + ";";
  for (const auto& [total, limit] : counters_) {
    for (const Count number : {total.input, total.cacheWrite, total.cacheRead, total.output, limit}) {
      text.append(std::to_string(number)).push_back(',');
    }
    text.back() = ';';
  }
  return text;
}

}  // namespace tacet::codex
