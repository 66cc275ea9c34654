#pragma once

// What the index keeps of one log.

#include "store/session.h"

namespace tacet {

/// The fold's view of a call is on the last record that mentions it, so that each call counts once.
struct EventRow {
  Position position;
  std::string_view action;
  std::optional<Identifier> tool;
  std::optional<CallStatus> status;
  std::optional<Risk> risk;
  std::optional<Count> durationMs;
};

/// Something that a session can be looked up by.
enum class Mark : std::uint8_t { Actor, Repository, LinkKey, Available, Used, Lost };
constexpr auto namesOf(Mark /*tag*/) {
  return nameList("actor", "repository", "linkKey", "available", "used", "lost");
}

struct LogRows {
  Session session;
  std::vector<EventRow> events;
  std::set<std::pair<Mark, std::string>> marks;
  std::vector<Count> turnLatencies;  ///< From a turn's first request for a tool to its final stop.

  /// Nothing if the log is gone or has no line yet.
  static std::optional<LogRows> read(const SessionFile& file);
  /// Its identifiers and enums, for searching.
  std::string words() const;
};

}  // namespace tacet
