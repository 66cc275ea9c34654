#pragma once

// The capability trace in ccgrapher's format, as a pure function of a session's records.

#include <optional>
#include <string>
#include <vector>

#include "store/record.h"

namespace tacet {

/// `cc-` and the session id. Where ccgrapher's alphabet loses part of the id, a short hash keeps ids apart.
std::string runIdOf(const Identifier& session);

/// `mcp:server/tool`, `skill:name` or `agent:type`.
std::string capabilityId(const Capability& capability);

/// Whether a record like this adds to the trace.
bool isTraced(const Body& body);

/// Where a trace stands.
struct TraceState {
  Count nextSeq = 0;
  std::optional<Timestamp> runStartedAt;  ///< Of the run that is not finished yet.
};

/// The record's lines, without newlines. Each names its record, so that the trace is its own cursor.
std::vector<std::string> traceLines(const Record& record, const std::string& specName, TraceState& state);

}  // namespace tacet
