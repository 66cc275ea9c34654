#pragma once

// A session's JSON forms. Members are only ever added.

#include "store/json_writer.h"
#include "store/session.h"

namespace tacet {

/// What a listing says of a session, without its calls and changes.
struct SessionSummary {
  explicit SessionSummary(const Session& session);

  Identifier id;
  std::optional<Runtime> runtime;
  Identifier actorId;
  std::optional<Identifier> model;
  Timestamp startedAt;
  Timestamp lastSeenAt;
  bool ended;
  Count prompts;
  Count toolCalls;
  Count errors;
  Count filesChanged;
  Count gaps;
  Count unreadRecords;
  bool imported;
  std::optional<Identifier> machine;
  Count missingRecords;
};

/// These write members, into an object that the caller has opened.
void writeCounts(JsonWriter& out, const UsageCounts& counts);
void writeSummary(JsonWriter& out, const SessionSummary& summary);
void writeSession(JsonWriter& out, const Session& session);

}  // namespace tacet
