#include "ops/query/stats.h"

#include <algorithm>

#include "ops/query/session_json.h"

namespace tacet {
namespace {

std::optional<double> ratio(Count part, Count whole) {
  return whole == 0 ? std::nullopt : std::optional(static_cast<double>(part) / static_cast<double>(whole));
}

}  // namespace

void Durations::count(Count ms, Count times) {
  constexpr std::size_t kLeastBatch = 1024;
  counts_.emplace_back(ms, times);
  if (counts_.size() > 2 * settled_ + kLeastBatch) settle();
}

void Durations::settle() const {
  if (settled_ == counts_.size()) return;
  const auto added = counts_.begin() + static_cast<std::ptrdiff_t>(settled_);
  std::sort(added, counts_.end());
  std::inplace_merge(counts_.begin(), added, counts_.end());
  settled_ = 0;
  for (const auto& entry : counts_) {
    if (settled_ > 0 && counts_[settled_ - 1].first == entry.first) {
      counts_[settled_ - 1].second += entry.second;
    } else {
      counts_[settled_++] = entry;
    }
  }
  counts_.resize(settled_);
}

std::optional<Count> Durations::percentile(int share) const {
  settle();
  Count total = 0;
  for (const auto& [ms, times] : counts_) total += times;
  Count before = total * share / 100;
  for (const auto& [ms, times] : counts_) {
    if ((before -= times) < 0) return ms;
  }
  return std::nullopt;
}

void Durations::add(const Durations& others) {
  for (const auto& [ms, times] : others.counts_) count(ms, times);
}

void Durations::remove(const Durations& others) {
  for (const auto& [ms, times] : others.counts_) count(ms, -times);
}

void CallStats::add(CallStatus status, std::optional<Count> durationMs) {
  ++calls;
  if (status == CallStatus::Failed || status == CallStatus::Refused) ++errors;
  if (status == CallStatus::Unknown) ++unknown;
  if (durationMs) durations.add(*durationMs);
}

CallStats& CallStats::operator+=(const CallStats& other) {
  calls += other.calls;
  errors += other.errors;
  unknown += other.unknown;
  durations.add(other.durations);
  return *this;
}

CallStats& CallStats::operator-=(const CallStats& other) {
  calls -= other.calls;
  errors -= other.errors;
  unknown -= other.unknown;
  durations.remove(other.durations);
  return *this;
}

std::optional<double> CallStats::errorRate() const {
  return ratio(errors, calls - unknown);
}

void CallStats::writeMembers(JsonWriter& out) const {
  out.field("toolCalls", calls)
      .field("errors", errors)
      .field("unknown", unknown)
      .field("errorRate", errorRate());
  out.field("p50Ms", durations.percentile(50)).field("p95Ms", durations.percentile(95));
}

std::optional<double> Stats::callsPerTurn() const {
  return ratio(calls.calls, turns);
}

std::optional<Count> Stats::measuredCompactions() const {
  return tokens || compactions > 0 ? std::optional(compactions) : std::nullopt;
}

std::vector<std::pair<Identifier, CallStats>> Stats::rankedTools() const {
  std::vector<std::pair<Identifier, CallStats>> ranked(tools.begin(), tools.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& tool) { return tool.second.calls; });
  return ranked;
}

void Stats::writeMembers(JsonWriter& out) const {
  out.field("sessions", sessions).field("turns", turns).field("callsPerTurn", callsPerTurn());
  calls.writeMembers(out);
  out.field("turnP50Ms", turnLatency.percentile(50)).field("turnP95Ms", turnLatency.percentile(95));
  out.field("peakContext", peakContext).field("compactions", measuredCompactions()).key("tokens");
  if (tokens) {
    out.object([&] { writeCounts(out, *tokens); });
  } else {
    out.value(nullptr);
  }
  out.key("capabilities").object([&] {
    out.field("available", available.empty() ? std::nullopt : std::optional(available))
        .field("used", used)
        .field("lost", lost);
  });
  out.key("tools").objects(
      rankedTools(), [&out](const auto& tool) { tool.second.writeMembers(out.field("tool", tool.first)); });
}

std::string tokenText(const UsageCounts& counts) {
  using std::to_string;
  return to_string(counts.input) + " input, " + to_string(counts.cacheWrite) + " cache write, " +
         to_string(counts.cacheRead) + " cache read, " + to_string(counts.output) + " output";
}

}  // namespace tacet
