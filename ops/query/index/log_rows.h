#pragma once

// What the index keeps of one log.

#include "hook/worktree/repository.h"
#include "ops/query/index/uses.h"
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
  std::optional<Count> callSeq;
  std::optional<std::string> reasons;  ///< And labels, with a space between them.
  bool risky = false;
  std::optional<PermissionMode> mode;  ///< A call's or a prompt's.
  bool asked = false;
  std::optional<Identifier> server;
  bool apiError = false;  ///< It ends a turn, and an API error was the cause.
};

/// Something that a session can be looked up by. The keys are the link keys under which it digested its
/// files, its repository and its human.
enum class Mark : std::uint8_t {
  Actor,
  Available,
  Used,
  Lost,
  Commit,
  Repository,
  FileKey,
  RepositoryKey,
  ActorKey,
  Tool,
  Tenant,
  Gap,
  RootTag,    ///< Only if each of its repositories has one.
  Unscanned,  ///< Its name is `UnscannedCalls::text`.
  BeforeReasons
};
constexpr auto namesOf(Mark /*tag*/) {
  return nameList("actor", "available", "used", "lost", "commit", "repository", "fileKey", "repositoryKey",
                  "actorKey", "tool", "tenant", "gap", "rootTag", "unscanned", "beforeReasons");
}

/// A session's shell calls that no scan of the worktree has followed.
struct UnscannedCalls {
  Timestamp since;  ///< The start of the first one's turn.
  Timestamp until;  ///< The last that is known of the last one's.
  Count lastSeq = 0;

  std::string text() const;
  static UnscannedCalls parse(std::string_view text);
};

struct LogRows {
  Session session;
  Identifier logId;
  Count lastSeq = 0;
  Hash head;  ///< Of its last line.
  Count brokenLinks =
      0;  ///< Records that are out of order or from another log, or that the next does not follow.
  std::vector<EventRow> events;
  std::set<std::pair<Mark, std::string>> marks;
  std::set<std::pair<Digest, Digest>> roots;  ///< Each repository's name, with its root commit.
  /// The last change in each worktree and repository. None for another machine's log, whose paths are not
  /// ours.
  std::map<std::pair<Digest, Digest>, Timestamp> worktrees;
  /// When a turn first asked for a tool, and how long it was from then to its final stop.
  std::vector<std::pair<Timestamp, Count>> turnLatencies;
  Count apiErrors = 0;
  std::vector<Use> uses;

  /// Nothing if the log is gone or has no line yet.
  static std::optional<LogRows> read(const SessionFile& file);
  /// Its identifiers and enums, for searching.
  std::string words() const;
};

}  // namespace tacet
