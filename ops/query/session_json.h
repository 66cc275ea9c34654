#pragma once

// A session's JSON forms. Members are only ever added.

#include "store/json_writer.h"
#include "store/session.h"

namespace tacet {

/// What a listing says of a session, without its calls and changes.
struct SessionSummary {
  SessionSummary() = default;
  explicit SessionSummary(const Session& session);

  Identifier id;
  std::optional<Runtime> runtime;
  Identifier actorId;
  std::optional<Identifier> model;
  Timestamp startedAt;
  Timestamp lastSeenAt;
  bool ended = false;
  Count prompts = 0;
  Count toolCalls = 0;
  Count errors = 0;
  Count filesChanged = 0;
  Count gaps = 0;
  Count unreadRecords = 0;
  bool imported = false;
  std::optional<Identifier> machine;
  Count missingRecords = 0;
  std::optional<Digest> repository;
  std::optional<Digest> branch;
  Count records = 0;
  /// Turns that an API error ended. Only the index counts them, and it leaves this unset if there is none.
  std::optional<Count> apiErrors;

  Count allErrors() const { return errors + apiErrors.value_or(0); }
};

/// These write members, into an object that the caller has opened.
void writeCounts(JsonWriter& out, const UsageCounts& counts);
void writeSummary(JsonWriter& out, const SessionSummary& summary);
void writeSession(JsonWriter& out, const Session& session);

}  // namespace tacet
