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
  bool apiError = false;               ///< It ends a turn, and an API error was the cause.
  std::optional<Identifier> observed;  ///< The hook event, of an `EventObserved`.
  std::size_t number = 0;              ///< Among the log's records, from 0.

  static void state(auto& r, auto& each) {
    each(r.position, r.action, r.tool, r.status, r.risk, r.durationMs, r.callSeq, r.reasons, r.risky, r.mode,
         r.asked, r.server, r.apiError, r.observed, r.number);
  }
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
  BeforeReasons,
  ModelSwitch  ///< As `ModelSwitches` spells it.
};
constexpr auto namesOf(Mark /*tag*/) {
  return nameList("actor", "available", "used", "lost", "commit", "repository", "fileKey", "repositoryKey",
                  "actorKey", "tool", "tenant", "gap", "rootTag", "unscanned", "beforeReasons",
                  "modelSwitch");
}

/// A session's shell calls that no scan of the worktree has followed.
struct UnscannedCalls {
  Timestamp since;  ///< The start of the first one's turn.
  Timestamp until;  ///< The last that is known of the last one's.
  Count lastSeq = 0;

  std::string text() const;
  static UnscannedCalls parse(std::string_view text);
};

/// Its counts and sets are of the whole log. Its events, and its session's calls, changes and responses,
/// leave out what an earlier reading set aside.
struct LogRows {
  Session session;
  Count toolCalls = 0;
  Count errors = 0;
  Count filesChanged = 0;
  Count changesLeftOut = 0;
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
  std::set<std::string, std::less<>> names;  ///< Its actions, and its calls' enums.

  /// Its identifiers and enums, for searching.
  std::string words() const;
};

/// Which logs keep the state of their fold, so that only what they gain is folded.
struct FoldKeeping {
  Count fromRecords = 500;
  Count endedFromRecords = 10'000;
  std::size_t latest = 128;  ///< How many calls, changes and responses a later record can change cheaply.
};

struct LogReading {
  LogRows rows;
  /// Set if it went on from a state: the rows that `rows` replaces. The log's other rows stay.
  std::optional<LogRows> replaced;
  std::string state;  ///< For the next reading. It may be empty.
};

/// Nothing if the log is gone or has no line yet. `state` is an earlier reading's, and must outlive this one.
/// It is passed over unless the log has only grown, and the fold can go on from it.
std::optional<LogReading> readLogRows(const SessionFile& file, std::string_view state,
                                      const FoldKeeping& keeping);

}  // namespace tacet
