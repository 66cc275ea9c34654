#pragma once

// The hook writes down what it saw. This fold is the one place that decides what it means.
// Each `state` lists all of its type's members, for a reader that saves a fold and goes on with it later.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "store/layout.h"
#include "store/record.h"

namespace tacet {

/// Where something first appears in its log.
struct Position {
  Count seq = 0;
  Timestamp at;  ///< When it happened.
};

/// Whether a call, or a record of one, is a risky act: it has a reason or a label, or it was recorded before
/// there were reasons and its class is a grave one.
constexpr bool isRisky(const auto& call) {
  return !call.reasons.empty() || !call.labels.empty() || (call.risk >= Risk::Config && call.routine != true);
}

/// One call, from all the records that mention it. No other call of the session has its id. Its SEQ is the
/// number of the first of them.
struct ToolCall {
  Position position;
  Identifier id;
  Identifier tool;
  Category category{};
  CallStatus status = CallStatus::Unknown;
  std::optional<Count> durationMs;  ///< For a background call, until its notification.
  std::optional<Count> exitCode;
  std::optional<Risk> risk;
  std::vector<Program> programs;
  std::optional<Identifier> agentId;
  std::optional<Capability> capability;
  bool background = false;
  std::optional<RecoveredBy> recoveredBy;  ///< Set when no hook saw the call.
  std::optional<Digest> input;             ///< As its first record has it.
  std::size_t lastRecord = 0;              ///< Among those folded, the index of the last that mentions it.
  std::vector<CallReason> reasons;         ///< Of all its records, in the vocabulary's order.
  std::vector<Identifier> labels;
  bool routine = false;
  std::optional<PermissionMode> mode;
  /// The client was seen to ask for permission. False does not mean that it did not.
  bool asked = false;

  static void state(auto& r, auto& each) {
    each(r.position, r.id, r.tool, r.category, r.status, r.durationMs, r.exitCode, r.risk, r.programs,
         r.agentId, r.capability, r.background, r.recoveredBy, r.input, r.lastRecord, r.reasons, r.labels,
         r.routine, r.mode, r.asked);
  }
};

struct ChangedFile {
  Position position;
  FileChange change;
  std::optional<Digest> repository;
  Identifier linkKeyId;
  ChangeSource source{};
  std::optional<Identifier> toolCallId;
  Identifier actorId;            ///< The enforcing human at that moment.
  std::optional<Count> callSeq;  ///< The SEQ of the call that `toolCallId` names, if the log has that call.
  /// On one file of a change that is an act of its own, since no call accounts for it.
  std::optional<Risk> risk;
  std::optional<LineRuns> lines;  ///< If it has line evidence.
  std::vector<Digest> movedFrom;

  static void state(auto& r, auto& each) {
    each(r.position, r.change, r.repository, r.linkKeyId, r.source, r.toolCallId, r.actorId, r.callSeq,
         r.risk, r.lines, r.movedFrom);
  }
};

struct SessionGap {
  Position position;
  Gap gap;

  static void state(auto& r, auto& each) { each(r.position, r.gap); }
};

struct SessionResponse {
  Position position;
  UsageRecorded usage;  ///< Its largest reading.

  static void state(auto& r, auto& each) { each(r.position, r.usage); }
};

struct Session {
  Identifier id;
  std::optional<LogOpened> header;  ///< Missing only if the first line is damaged.
  Identifier tenant;
  std::optional<Identifier> machine;  ///< On a server, where the tenant and the actor are the ingest key's.
  Identifier actorId;                 ///< At the latest start.
  std::optional<Identifier> model;
  std::optional<Digest> repository;
  std::optional<Digest> branch;
  Timestamp startedAt;
  Timestamp lastSeenAt;
  bool ended = false;  ///< False while it runs, once it is resumed, and if its end was not observed.
  Count records = 0;
  Count unreadRecords = 0;   ///< Damaged, or written by a later version.
  Count missingRecords = 0;  ///< On a server, those before the last that have not arrived.
  Count prompts = 0;
  std::vector<ToolCall> toolCalls;
  std::vector<ChangedFile> fileChanges;
  std::vector<CommitId> commits;
  std::vector<SessionGap> gaps;
  std::vector<SessionResponse> responses;
  std::vector<CostReported> costs;
  std::vector<ContextCompacted> compactions;
  std::set<Identifier> rules;  ///< Under which its recovered records were read.
  bool imported = false;       ///< All of it was recovered: no hook ran.
  std::optional<Identifier> clientVersion;
  /// For each request, outcome or notification, in the log's order: its `seq`, and its call's SEQ.
  std::vector<std::pair<Count, Count>> callRecords;
  /// By `seq`: the risk of each request for permission whose call is not in the log, and so is an act itself.
  std::map<Count, Risk> risksAskedFor;
  /// Every model that it is known to have used, its subagents' too, with where each first appears.
  std::map<Identifier, Position> models;

  /// The SEQ of the call that this record is the request, outcome or notification of.
  std::optional<Count> callSeqOf(Count recordSeq) const;
  /// Calls that failed or were refused.
  Count errors() const;
  /// Those that it changed itself, each as its repository and path.
  std::set<std::pair<std::optional<Digest>, Digest>> ownFiles() const;
  Count distinctFiles() const;
  /// Without what a fork inherited.
  UsageCounts usage() const;

  static void state(auto& r, auto& each) {
    each(r.id, r.header, r.tenant, r.machine, r.actorId, r.model, r.repository, r.branch, r.startedAt,
         r.lastSeenAt, r.ended, r.records, r.unreadRecords, r.missingRecords, r.prompts, r.toolCalls,
         r.fileChanges, r.commits, r.gaps, r.responses, r.costs, r.compactions, r.rules, r.imported,
         r.clientVersion, r.callRecords, r.risksAskedFor, r.models);
  }
};

/// Counts a call once, and keeps its first known outcome: a later record only settles `unknown`. Where the
/// records of several calls have one id, it tells the calls apart by their order and their inputs.
class SessionFold {
 public:
  explicit SessionFold(Identifier id) { session_.id = std::move(id); }

  void add(const Record& record);
  void addUnread(Count lines) { session_.unreadRecords += lines; }
  /// As `Session::callSeqOf`, for the records so far.
  std::optional<Count> callSeqOf(Count recordSeq) const { return session_.callSeqOf(recordSeq); }
  /// Calls are in the order in which they happened.
  Session take();
  const Session& soFar() const { return session_; }

  /// Keeps the fold of a long log small. It hands over, in a session that has only them, the calls, changes
  /// and responses that stay as they are unless a later record names them, apart from the last `kept` of
  /// each. It forgets those, and `callRecords`.
  Session setAside(std::size_t kept);
  /// A record may have concerned something that was set aside. The log must then be folded from its start.
  bool mustStartAgain() const { return mustStartAgain_; }

  static void state(auto& r, auto& each) {
    each(r.session_, r.position_, r.recoveredBy_, r.onlyOpened_, r.hooked_, r.responseIndex_, r.callIndex_,
         r.callProgress_, r.changedThisTurn_, r.callsBeforeTurn_, r.lastDeletion_, r.askedThisTurn_,
         r.idsAside_, r.callsAside_, r.changesAside_, r.mustStartAgain_);
  }

 private:
  void apply(const Unrecognised& body);
  void apply(const LogOpened& body);
  void apply(const Gap& body);
  void apply(const SessionStarted& body);
  void apply(const ClientIdentified& body);
  void apply(const SessionEnded& body);
  void apply(const PromptRecorded& body);
  void apply(const ToolRequested& body);
  void apply(const ToolCalled& body);
  void apply(const TaskNotified& body);
  void apply(const TurnEnded& body);
  void apply(const EventObserved& body);
  void apply(const FilesChanged& body);
  void apply(const LinesAdded& body);
  void apply(const CommitCreated& body);
  void apply(const UsageRecorded& body);
  void apply(const CostReported& body) { session_.costs.push_back(body); }
  void apply(const ContextCompacted& body) { session_.compactions.push_back(body); }
  void apply(const auto& /*body*/) {}

  /// What has been seen of the call with the same index.
  struct CallProgress {
    bool requested = false;
    bool answered = false;
    std::optional<std::size_t> earlier;  ///< The call that had its id before it.

    static void state(auto& r, auto& each) { each(r.requested, r.answered, r.earlier); }
  };

  void setCallsAside(std::size_t kept, Session& aside);
  void noteUnknownId(const Identifier& id);
  std::optional<std::size_t> lastCallWith(const Identifier& id);

  /// The index of the call that the record belongs to. Nothing if it is a new one.
  std::optional<std::size_t> callOf(const ToolRequested& body);
  std::optional<std::size_t> callOf(const ToolCalled& body);
  /// Returns the call's index.
  std::size_t describeCall(const auto& body);
  void mention(ToolCall& call);
  /// The risk of a change that names no call, unless another act accounts for it.
  std::optional<Risk> riskOfOwn(const FilesChanged& body);

  Session session_;
  Position position_;
  std::optional<RecoveredBy> recoveredBy_;
  bool onlyOpened_ = true;
  bool hooked_ = false;
  std::unordered_map<std::string, std::size_t> responseIndex_;
  std::unordered_map<std::string, std::size_t> callIndex_;  ///< The last call with each id.
  std::vector<CallProgress> callProgress_;
  std::map<Digest, std::size_t> changedThisTurn_;
  std::size_t callsBeforeTurn_ = 0;
  std::optional<Timestamp> lastDeletion_;
  std::vector<std::pair<Count, Identifier>> askedThisTurn_;  ///< Of `risksAskedFor`, each with its tool.
  std::vector<std::uint32_t> idsAside_;                      ///< Sorted hashes, of calls' and responses' ids.
  bool callsAside_ = false;
  bool changesAside_ = false;
  bool mustStartAgain_ = false;
};

/// Nothing if the log is gone or has no line yet. `alsoVisit` sees each record on the way.
std::optional<Session> readSession(const SessionFile& file,
                                   const std::function<void(const Record&)>& alsoVisit = {});

/// Puts a delivered session down to its ingest key's tenant and person. `lastSeq` is its log's last record's.
void attribute(Session& session, const Provenance& from, Count lastSeq);

}  // namespace tacet
