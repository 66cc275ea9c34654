#include "ops/query/stats.h"

namespace tacet {
namespace {

std::string labelOf(const Capability& capability) {
  return std::string(nameOf(capability.kind)) + ":" +
         (capability.server ? capability.server->text() + "/" : "") + capability.name.text();
}

/// What the session's fold does not keep.
struct Sightings {
  std::vector<Count> latencies;
  std::set<std::string> available;
  std::set<std::string> used;
  std::set<std::string> lost;
  std::optional<Timestamp> began;
  std::optional<Timestamp> stopped;

  void endTurn() {
    if (began && stopped >= began) latencies.push_back(stopped->ms - began->ms);
    began = stopped = std::nullopt;
  }

  void add(const Record& record) {
    if (record.as<PromptRecorded>() != nullptr && record.recovered() == nullptr) endTurn();
    if (record.as<ToolRequested>() != nullptr) began = std::min(began.value_or(record.at), record.at);
    if (record.as<TurnEnded>() != nullptr) stopped = std::max(stopped.value_or(record.at), record.at);
    if (const auto* typed = record.as<SkillTyped>())
      used.insert(labelOf({CapabilityKind::Skill, typed->name}));
    if (const auto* listed = record.as<CapabilitiesListed>()) {
      for (const Capability& capability : listed->capabilities) available.insert(labelOf(capability));
    }
    const auto* call = record.as<ToolCalled>();
    if (call != nullptr && call->capability && (call->lost || call->status != CallStatus::Refused)) {
      (call->lost ? lost : used).insert(labelOf(*call->capability));
    }
  }
};

std::optional<double> ratio(Count part, Count whole) {
  return whole == 0 ? std::nullopt : std::optional(static_cast<double>(part) / static_cast<double>(whole));
}

}  // namespace

std::optional<Count> Durations::percentile(int share) const {
  Count total = 0;
  for (const auto& [ms, count] : counts_) total += count;
  Count before = total * share / 100;
  for (const auto& [ms, count] : counts_) {
    if ((before -= count) < 0) return ms;
  }
  return std::nullopt;
}

void CallStats::add(const ToolCall& call) {
  ++calls;
  if (call.status == CallStatus::Failed || call.status == CallStatus::Refused) ++errors;
  if (call.status == CallStatus::Unknown) ++unknown;
  if (call.durationMs) durations.add(*call.durationMs);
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

void Stats::add(const SessionFile& file, const std::function<bool(const Session&)>& wanted) {
  Sightings seen;
  const auto session = readSession(file, [&seen](const Record& record) { seen.add(record); });
  if (!session || !wanted(*session)) return;
  seen.endTurn();
  ++sessions;
  turns += session->prompts;
  compactions += std::ssize(session->compactions);
  for (const ToolCall& call : session->toolCalls) {
    calls.add(call);
    tools[call.tool].add(call);
  }
  for (const SessionResponse& response : session->responses) {
    UsageRecorded& kept = responses.try_emplace(response.usage.responseId, response.usage).first->second;
    if (response.usage.counts.total() > kept.counts.total()) kept = response.usage;
  }
  for (const Count ms : seen.latencies) turnLatency.add(ms);
  available.merge(seen.available);
  used.merge(seen.used);
  lost.merge(seen.lost);
}

std::optional<double> Stats::callsPerTurn() const {
  return ratio(calls.calls, turns);
}

std::optional<UsageCounts> Stats::tokens() const {
  UsageCounts sum;
  for (const auto& [id, response] : responses) sum += response.counts;
  return responses.empty() ? std::nullopt : std::optional(sum);
}

std::optional<Count> Stats::peakContext() const {
  std::optional<Count> peak;
  for (const auto& [id, response] : responses) peak = std::max(peak, response.contextDepth);
  return peak;
}

std::vector<std::pair<Identifier, CallStats>> Stats::rankedTools() const {
  std::vector<std::pair<Identifier, CallStats>> ranked(tools.begin(), tools.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& tool) { return tool.second.calls; });
  return ranked;
}

void Stats::write(JsonWriter& out) const {
  out.object([&] {
    out.field("sessions", sessions).field("turns", turns).field("callsPerTurn", callsPerTurn());
    calls.writeMembers(out);
    out.field("turnP50Ms", turnLatency.percentile(50)).field("turnP95Ms", turnLatency.percentile(95));
    out.field("peakContext", peakContext()).field("compactions", compactions).key("tokens");
    if (const auto sum = tokens()) {
      out.object([&] {
        out.field("input", sum->input)
            .field("cacheWrite", sum->cacheWrite)
            .field("cacheRead", sum->cacheRead);
        out.field("output", sum->output);
      });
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
  });
}

}  // namespace tacet
