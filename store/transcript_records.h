#pragma once

// What only a client's transcript tells. The rules of store/session_records.h apply.

#include "store/session_records.h"

namespace tacet {

/// Tokens. For every runtime, `input` leaves out the cached ones.
struct UsageCounts {
  Count input = 0;
  Count cacheWrite = 0;
  Count cacheRead = 0;
  Count output = 0;

  /// For one response, how deep its context was.
  Count depth() const { return input + cacheWrite + cacheRead; }
  Count total() const { return depth() + output; }
  UsageCounts& operator+=(const UsageCounts& other) {
    return *this = {input + other.input, cacheWrite + other.cacheWrite, cacheRead + other.cacheRead,
                    output + other.output};
  }
  bool operator==(const UsageCounts&) const = default;

  static void members(auto& r, auto& each) {
    each("cacheRead", r.cacheRead)("cacheWrite", r.cacheWrite)("input", r.input)("output", r.output);
  }
};

/// One reading of one model response. A larger reading with the same id supersedes it, in any log.
struct UsageRecorded {
  static constexpr std::string_view kAction = "agent.usage.recorded";
  std::optional<Identifier> agentId;
  std::optional<Count> contextDepth;  ///< Missing when the client gives only a whole session's counts.
  std::optional<Count> costMicroUsd;
  UsageCounts counts;
  std::optional<bool> inherited;  ///< A fork's copy of its parent's response.
  std::optional<Identifier> model;
  std::optional<Digest> project;
  Identifier responseId;
  std::optional<Recovered> recovered;

  static void members(auto& r, auto& each) {
    each("agentId", r.agentId)("contextDepth", r.contextDepth)("costMicroUsd", r.costMicroUsd);
    each("counts", r.counts)("inherited", r.inherited)("model", r.model)("project", r.project);
    each("recovered", r.recovered)("responseId", r.responseId);
  }
};

/// The client's running total for one model. A fork carries its parent's total on, under the same `since`.
struct CostReported {
  static constexpr std::string_view kAction = "agent.cost.reported";
  Count microUsd = 0;
  std::optional<Identifier> model;
  Timestamp since;
  std::optional<Recovered> recovered;

  static void members(auto& r, auto& each) {
    each("microUsd", r.microUsd)("model", r.model)("recovered", r.recovered)("since", r.since);
  }
};

struct ContextCompacted {
  static constexpr std::string_view kAction = "agent.context.compacted";
  std::optional<Identifier> agentId;
  std::optional<Count> peakDepth;
  std::optional<Recovered> recovered;

  static void members(auto& r, auto& each) {
    each("agentId", r.agentId)("peakDepth", r.peakDepth)("recovered", r.recovered);
  }
};

/// In the ledger: the heartbeat, which tells a quiet machine from one that has stopped recording.
struct AuditCompleted {
  static constexpr std::string_view kAction = "ledger.audit.completed";
  Count complete = 0;
  Count erased = 0;
  std::vector<Runtime> hooksRegistered;
  Count neverRecorded = 0;
  Count repaired = 0;
  std::optional<Timestamp> since;
  Count unverifiable = 0;
  Identifier version;
  std::vector<Runtime> hooksBlocked;  ///< Clients whose settings name the hook, and that would not run it.

  static void members(auto& r, auto& each) {
    each("complete", r.complete)("erased", r.erased)("hooksBlocked", r.hooksBlocked);
    each("hooksRegistered", r.hooksRegistered);
    each("neverRecorded", r.neverRecorded)("repaired", r.repaired)("since", r.since);
    each("unverifiable", r.unverifiable)("version", r.version);
  }
};

}  // namespace tacet
