#pragma once

// The one query layer, under the commands, MCP, GraphQL and the pages. It answers from an index that can
// always be made again from the logs, and does so by itself when it finds the index damaged.

#include "ops/query/filter.h"
#include "ops/query/index/columns.h"
#include "ops/query/index/log_rows.h"
#include "ops/query/index/tables.h"
#include "ops/query/session_json.h"
#include "ops/query/stats.h"

namespace tacet {

enum class Mark : std::uint8_t;
enum class RowsRead : std::uint8_t;
struct SessionUsage;

struct ListedSession {
  SessionFile file;
  SessionSummary summary;
};

/// An event's place in time order. It holds until the index is rebuilt.
struct EventCursor {
  Timestamp at;
  std::int64_t log = 0;
  Count seq = 0;
};

/// A record. The last one that mentions a call has the fold's view of that call.
struct ListedEvent {
  EventCursor cursor;
  SessionFile file;
  Identifier actorId;
  Record record;
  std::optional<Identifier> tool;
  std::optional<CallStatus> status;
  std::optional<Risk> risk;
  std::optional<Count> durationMs;
  std::optional<Count> callSeq;  ///< If it is a call's request, outcome or notification.
  std::vector<CallReason> reasons;
  std::vector<Identifier> labels;
  std::optional<PermissionMode> mode;  ///< A call's or a prompt's.
  bool asked = false;

  /// The number that people are shown, and give to `prove`. All of a call's records have the call's.
  Count shownSeq() const { return callSeq.value_or(cursor.seq); }
};

/// What tells the type of hook that a record stands for.
struct EventSort {
  std::string action;
  std::string observed;  ///< The event's name, of an `EventObserved`.
  bool failed =
      false;  ///< It is the last record of a call that failed or was refused, or an API error ended its turn.
  auto operator<=>(const EventSort&) const = default;
};

struct ListedUse {
  SessionFile file;
  Identifier logId;
  std::optional<Runtime> runtime;
  Use use;
};

enum class Order : std::uint8_t { OldestFirst, NewestFirst };

struct EventPage {
  Order order = Order::OldestFirst;
  Count limit = 1000;
  Count offset = 0;
  std::optional<EventCursor> after;  ///< In that order.
  Count firstSeq = 1;                ///< For following one log.
};

struct Attribution {
  Identifier sessionId;
  ChangedFile file;
  std::optional<Identifier> machine;
  std::optional<Digest> branch;      ///< The session's, if it last started in the file's repository.
  std::optional<Timestamp> callAt;   ///< When the call that made it began.
  std::optional<Identifier> tenant;  ///< On a server.
  std::optional<Identifier> model;   ///< The session's at the time.
  std::optional<Runtime> runtime;
  std::optional<Timestamp> turnAt;  ///< When its turn began, unless it is an edit whose call is known.
};

struct SessionCounts {
  Count all = 0;
  Count incomplete = 0;  ///< With gaps, or with unreadable or missing records.
};

/// How far a log has got.
struct LogExtent {
  std::string path;
  Identifier logId;
  Count records = 0;
  Count lastSeq = 0;
};

/// A log that is there, with what tells whether it is whole and what it could concern.
struct HeldLog {
  SessionFile file;
  std::int64_t key = 0;  ///< Of its id.
  std::optional<Runtime> runtime;
  Timestamp startedAt;
  Timestamp lastSeenAt;
  Count records = 0;
  Count unread = 0;
  Count gaps = 0;
  bool startedInRepository = false;
  bool imported = false;
  Count lastSeq = 0;
  std::string head;
  Count brokenLinks = 0;
  std::set<Identifier> actors;
  std::set<Digest> repositories;
  std::set<std::string> rootTags;
  std::set<GapReason> gapReasons;
  std::set<std::pair<Mark, Identifier>> keys;
  std::optional<LogClaim> claim;
  UnscannedCalls unscanned;  ///< If it has that mark.
};

/// What a period does to a session that reaches beyond it.
enum class Counting : std::uint8_t { WholeSessions, WithinPeriod };

/// What happened in one stretch of time.
struct ActivitySpan {
  Count events = 0;
  Count calls = 0;
  Count errors = 0;  ///< Failed or refused calls.
  Count apiErrors = 0;
  std::optional<UsageCounts> tokens;
};

/// A log's file, as it was when it was indexed.
struct LogStamp {
  std::int64_t log = 0;
  Stamp stamp;

  bool operator==(const LogStamp&) const = default;
};

/// What tells whether anything has changed, within the current scope.
struct StoreStamps {
  std::int64_t generation = 0;  ///< Another one numbers the logs anew.
  std::vector<LogStamp> logs;   ///< By number.
  Count bytes = 0;              ///< Of the logs and ledgers.
  std::uint64_t digest = 0;     ///< Of their stamps.
};

/// For one thread. No lock is held between calls. With a `RemoteStore`, the questions that have a lookup go
/// to it, and the others throw.
class Index {
 public:
  /// Catches up.
  explicit Index(Layout layout, Look look = Look::AtEveryLog);
  void catchUp();
  const Layout& layout() const { return tables_.layout(); }

  // Under `Look::AtChanges`, a log that was changed by hand may not have been noticed. Each log that an
  // answer names is looked at, and if one has changed so, the index is corrected from every log.

  /// For an answer of "none", and for a check. It looks at the filter's log, or else at those that were
  /// active in its period, or else at all. Returns whether the index was corrected.
  bool recheck(const Filter& filter);
  /// For an answer in several parts. It is asked again if the index was corrected on the way.
  auto consistently(const auto& question) {
    const Count before = corrections();
    if (auto answer = question(); corrections() == before) return answer;
    return question();
  }

  /// Newest first.
  std::vector<ListedSession> sessions(const Filter& filter = {}, std::optional<Count> most = {});
  /// Those that were active most recently.
  std::vector<ListedSession> latestSessions(Count most);
  bool hasSession(const Filter& filter);
  SessionCounts countSessions(const Filter& filter);
  /// Those whose session's id begins with one of these, by path. Empty logs too.
  std::vector<SessionFile> logsStartingWith(const std::vector<std::string>& prefixes);
  /// The one that was active most recently.
  /// One that is dated in the future only if there is no other.
  std::optional<SessionFile> lastActive();
  std::vector<ListedEvent> events(const Filter& filter, const EventPage& page);
  std::vector<LogExtent> extents();
  /// By action.
  std::map<std::string, Count> countEvents(const Filter& filter);
  std::map<EventSort, Count> countEventSorts(const Filter& filter);
  /// By the start of each stretch that has any. Stretches are counted from 1970, in UTC.
  std::map<Timestamp, ActivitySpan> activity(const Filter& filter, Count stretchMs);
  /// The turns, among the filter's events, that an API error ended.
  Count countApiErrors(const Filter& filter);
  /// Within the period, its calls, errors and tokens are the sums of `activity`.
  Stats stats(const Filter& filter, Counting counting = Counting::WholeSessions);
  /// By log, the responses and costs of the filter's sessions, and of others that bear on whose they are.
  std::map<std::string, SessionUsage> usage(const Filter& filter);
  /// Those of the filter's sessions that overlap its period, oldest first. With `wanted`, only those of the
  /// names that it accepts.
  std::vector<ListedUse> uses(const Filter& filter, const std::set<UseKind>& kinds,
                              const std::function<bool(UseKind, const Identifier&)>& wanted = {});

  /// Oldest first.
  std::vector<Attribution> changesTo(const std::set<Digest>& paths);
  /// The changes that left a file with one of these contents, oldest first.
  std::vector<Attribution> changesLeaving(const std::set<Digest>& contents);
  /// For a question that will ask those two about each of many files. A server is then asked only once.
  void expectChanges(const std::set<Digest>& paths, const std::set<Digest>& contents);
  std::set<Identifier> sessionsThatMade(const std::vector<std::string>& commits);
  /// The names that sessions gave to repositories with this root commit.
  std::set<Digest> repositoriesWithRoot(const Digest& root);
  std::set<Digest> rootsOf(const Digest& repository);
  /// For each name that has stood for one root commit only, the last such name that a session gave that root.
  std::map<Digest, Digest> latestRepositoryNames();
  /// The names under which this machine's sessions have changed files in a worktree.
  std::set<Digest> repositoriesChangedIn(const Digest& worktree, Timestamp since);

  // For whoever keeps an answer from one `catchUp` to the next.
  /// Valid until then.
  const StoreStamps& stamps();
  /// Hashes of the ids of these logs' responses and running costs. Logs that share none add up separately.
  void sharedKeys(const std::vector<std::int64_t>& logs,
                  const std::function<void(std::int64_t log, std::size_t key)>& visit);

  // For ops/query/missing. Of the filter, only `log` is applied.
  /// Those that are flawed in themselves, or that do not bear out their ledger.
  std::vector<HeldLog> suspectLogs(const Filter& filter);
  std::vector<HeldLog> logsMarked(const Filter& filter, Mark kind);
  std::vector<HeldLog> logsWithGaps(const Filter& filter, const std::set<GapReason>& reasons);
  /// Those whose times a wrong clock may have given.
  std::vector<HeldLog> misdatedLogs(const Filter& filter);
  /// Those that took in what hooks missed, at a time that another log of their session and store covers.
  std::vector<HeldLog> repeatingLogs(const Filter& filter);
  std::vector<SessionFile> emptyLogs();
  /// Those with a mark of one of these kinds that names another key.
  std::vector<HeldLog> logsUnderOtherKeys(const Filter& filter, const std::set<Identifier>& linkKeyIds,
                                          const std::set<Mark>& kinds);
  /// By log, and then by store.
  std::vector<LogClaim> claimsWithoutLogs(const std::optional<Identifier>& session);
  /// By `storeKeyOf`.
  std::map<std::string, LedgerExtent, std::less<>> ledgers();
  /// Lines of the store's own ledger, by the names that `nameOfAct` in ledger_rows.cpp gives them.
  std::map<std::string, std::string> acts(std::string_view action);

 private:
  /// `chosen` selects their `logs.id`.
  std::vector<HeldLog> heldLogs(const Filter& filter, const std::string& chosen,
                                const std::vector<SqlValue>& values);
  /// `query` starts its answer afresh, as it is run again after a rebuild.
  void ask(const std::function<void()>& query);
  Count corrections() const { return tables_.corrections() + remoteCorrections_; }
  /// Inside `ask`. It steps from each value of `column` to the next, however many rows have it. `rows` is a
  /// table and a condition.
  template <class T>
  std::set<T> distinct(const std::string& column, const std::string& rows, std::vector<SqlValue> values) {
    std::set<T> found;
    Statement next = tables_.database().prepare("SELECT " + column + " FROM " + rows + " AND " + column +
                                                " > ? ORDER BY " + column + " LIMIT 1");
    for (values.emplace_back(std::string()); next.bind(values).step();)
      values.back() = *found.insert(Columns(next).take<T>()).first;
    return found;
  }
  std::set<Digest> digestsFrom(const std::string& column, const std::string& rows,
                               const std::vector<SqlValue>& values);
  Count sessionsIn(const std::set<Digest>& repositories);
  std::vector<Attribution> changesBy(const std::string& column, const std::set<Digest>& digests);
  std::vector<Attribution> fetchChanges(const std::string& lookup, const std::set<Digest>& digests);
  /// Runs `select` over the rows of sessions, or the events, that the filter lets through. `tail` follows the
  /// condition.
  Statement choose(FilterScope scope, const Filter& filter, const std::string& select,
                   const std::string& tail = {}, RowsRead rows = {},
                   const std::vector<SqlValue>& tailValues = {});

  IndexTables tables_;
  std::optional<StoreStamps> stamps_;
  Count remoteCorrections_ = 0;
  /// By lookup and digest, what a server has answered.
  std::map<std::string, std::map<Digest, std::vector<Attribution>>> fetched_;
};

}  // namespace tacet
