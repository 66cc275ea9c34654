#include "ops/custody/reconcile/repairs.h"

#include <algorithm>
#include <tuple>

#include "hook/call_mapping.h"
#include "hook/change_records.h"
#include "hook/identifiers.h"
#include "ops/custody/reconcile/pairing.h"
#include "store/call_ids.h"

namespace tacet {
namespace {

/// After this long, a call that has no result is not waiting for its hook to run.
constexpr Count kQuietMs = Count{10} * 60 * 1000;

class Planner {
 public:
  Planner(const Transcript& transcript, const Activity& activity, const LogView& log,
          const RepairContext& context)
      : transcript_(transcript),
        activity_(activity),
        log_(log),
        context_(context),
        key_(context.sessionKey),
        rules_(Identifier::of(transcript.main().adapter->rules)) {
    for (const ToolCall& call : log.session.toolCalls) statuses_.emplace(call.id, call.status);
    for (const ChangedFile& file : log.session.fileChanges) {
      if (file.toolCallId && file.source == ChangeSource::Edit) callsWithChanges_.insert(*file.toolCallId);
      if (file.source == ChangeSource::Scan) lastScanned_[file.change.path] = file.position.at;
    }
  }

  Repairs plan() {
    addVersion();
    addPrompts();
    addCalls();
    addNotices();
    addResponses();
    addCosts();
    addCompactions();
    for (std::size_t thread = 0; thread < activity_.threads.size(); ++thread) addReadingGaps(thread);
    if (log_.hooked && missed_ > 0) {
      add(firstMissed_, Gap{.count = missed_, .reason = GapReason::HookMissed});
    }
    std::ranges::stable_sort(timed_, {}, &Timed::at);
    if (log_.length <= 1) addStart();
    for (Timed& timed : timed_) repairs_.records.push_back(std::move(timed.body));
    return std::move(repairs_);
  }

 private:
  struct Timed {
    Timestamp at;
    Body body;
  };

  void add(Timestamp at, auto body) {
    body.recovered = Recovered{at, context_.by, rules_};
    timed_.push_back({at, std::move(body)});
  }

  void countMissed(Timestamp at) { firstMissed_ = missed_++ == 0 ? at : std::min(firstMissed_, at); }

  std::optional<Identifier> agentAt(const Place& place) const {
    return place.agentId.empty() ? std::nullopt : std::optional(agentIdentifier(place.agentId, key_));
  }

  void addStart() {
    const auto span = activity_.span();
    if (!span) return;
    const Source& main = transcript_.main();
    const bool forked = activity_.threads.front().inheritedThrough > 0 || !main.parentId.empty();
    SessionStarted start{.actorId = context_.actor,
                         .source = forked ? StartSource::Fork : StartSource::Startup,
                         .recovered = Recovered{span->first, context_.by, rules_}};
    if (!main.branch.empty() && main.branch != "HEAD") {
      start.branch = context_.linkKey.digest(Linkable::Branch, main.branch);
    }
    if (const auto repository = main.cwd.starts_with('/') ? Repository::containing(main.cwd) : std::nullopt) {
      start.repository = repository->digest(context_.linkKey);
    }
    repairs_.records.emplace_back(std::move(start));
  }

  void addVersion() {
    const std::string& version = transcript_.main().version;
    if (version.empty() || !log_.whole() || log_.session.clientVersion) return;
    if (const auto span = activity_.span())
      add(span->first, ClientIdentified{.version = key_.identifier(version)});
  }

  void addPrompts() {
    const auto pairs = pairPrompts(activity_, log_, key_, context_.promptsPairedThrough);
    repairs_.promptsPairedThrough = context_.promptsPairedThrough;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const SeenPrompt& prompt = activity_.prompts[i];
      if (pairs[i] != nullptr && !pairs[i]->fromTranscript) {
        repairs_.promptsPairedThrough = std::max(repairs_.promptsPairedThrough, pairs[i]->seq);
      }
      if (pairs[i] != nullptr || activity_.inherited(prompt.place)) continue;
      repairs_.unpaired = true;
      ++repairs_.prompts;
      countMissed(prompt.place.at);
      add(prompt.place.at, PromptRecorded{.prompt = key_.digest("prompt", context_.now.text(), prompt.text)});
    }
  }

  void addCalls() {
    const auto pairs = pairCalls(activity_, log_, key_);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const SeenCall& call = activity_.calls[i];
      if (activity_.inherited(call.place)) continue;
      pairs[i] != nullptr ? resolve(call, *pairs[i]) : recover(call);
    }
    const std::set<const ToolCall*> paired(pairs.begin(), pairs.end());
    for (const ToolCall& call : log_.session.toolCalls) {
      if (call.recoveredBy || paired.contains(&call)) continue;
      repairs_.awaitedSeq = std::max(repairs_.awaitedSeq, call.position.seq);
    }
  }

  void noteTask(const SeenCall& call, const Identifier& id) {
    const std::string& task = call.report.outcome.taskId;
    if (!task.empty()) tasks_[task].insert_or_assign(call.place.at, id);
  }

  /// A resumed client may count its tasks afresh, so it is the last call before the notice to start that
  /// task.
  Identifier callBehind(const SeenNotice& notice) const {
    const TaskNotification& told = notice.notification;
    if (const auto seen = tasks_.find(told.taskId); seen != tasks_.end()) {
      const auto later = seen->second.upper_bound(notice.place.at);
      return (later == seen->second.begin() ? later : std::prev(later))->second;
    }
    const auto logged = log_.callsByTask.find(taskIdentifier(told.taskId, key_));
    return logged != log_.callsByTask.end() ? logged->second : callIdentifier(told.toolCallId, key_);
  }

  void resolve(const SeenCall& call, const ToolCall& logged) {
    const Outcome& outcome = call.report.outcome;
    noteTask(call, logged.id);
    // Veritio knows only some of the tools that edit.
    if (logged.recoveredBy == RecoveredBy::VeritioImport) addChanges(call, logged.id, logged.position.at);
    if (logged.status != CallStatus::Unknown || outcome.status == CallStatus::Unknown) return;
    ++repairs_.resolved;
    // What the hook made of the name stands: it saw whether the client took the call up.
    ToolCalled called = outcomeRecord(call.report, logged.id, ToolNameTrust::Real, key_);
    if (!logged.mode) called.mode = call.mode;
    if (!call.nameProven) {
      called.tool = logged.tool;
      called.category = logged.category;
      if (logged.tool.digested() && (outcome.status == CallStatus::Refused || call.nameUnproven))
        called.capability.reset();
    }
    addOutcome(call, std::move(called), call.finishedAt.value_or(call.place.at));
  }

  void recover(const SeenCall& call) {
    // A call that runs no hook can be in the log only if an earlier pass saw it.
    const bool seenBefore = call.place.line <= activity_.threads[call.place.thread].readBefore;
    if (call.hookView != HookView::None || seenBefore) repairs_.unpaired = true;
    if (call.report.tool.empty() || (call.hookView == HookView::Parts && log_.hooked)) return;
    if (!call.finishedAt && !abandoned(call)) return;
    ++repairs_.calls;
    if (call.hookView != HookView::None) countMissed(call.place.at);
    const bool real = call.nameProven || (showsThatItsToolExists(call.report) && !call.nameUnproven);
    Identifier id = callIdentifier(call.report.id, key_);
    if (statuses_.contains(id)) id = laterCallId(id, log_.length + std::ssize(timed_) + 1);
    ToolCalled called =
        outcomeRecord(call.report, id, real ? ToolNameTrust::Real : ToolNameTrust::Unproven, key_);
    called.mode = call.mode;
    addOutcome(call, std::move(called), call.place.at);
  }

  bool abandoned(const SeenCall& call) const {
    return !log_.hooked || log_.session.ended ||
           call.place.line <= activity_.threads[call.place.thread].result.next.line ||
           context_.now.ms - transcript_.modifiedAt().ms > kQuietMs;
  }

  void addOutcome(const SeenCall& call, ToolCalled called, Timestamp at) {
    const Identifier id = called.toolCallId;
    statuses_[id] = called.status;
    noteTask(call, id);
    called.agentId = agentAt(call.place);
    const std::string& project = transcript_.main().cwd;
    if (!call.report.tool.empty()) {
      addReview(called, {.review = context_.reviewer.review(
                             call.report, call.cwd.empty() ? project : call.cwd, {project})});
    }
    add(at, std::move(called));
    addChanges(call, id, at);
  }

  void addChanges(const SeenCall& call, const Identifier& id, Timestamp at) {
    if (call.report.outcome.status != CallStatus::Succeeded || !callsWithChanges_.insert(id).second) return;
    for (const EditTarget& target : call.report.edits) addChange(call, target, id, at);
  }

  /// The file has moved on since, so the change has no content. With no `worktree`, scans ignore it.
  void addChange(const SeenCall& call, const EditTarget& target, const Identifier& id, Timestamp at) {
    const EditedFile file = nameFile(
        locate(resolvedPath(target.path, call.cwd.starts_with('/') ? call.cwd : "/")), context_.linkKey);
    const auto scanned = lastScanned_.find(file.path);
    const bool watched = call.place.at >= log_.hookedSince;
    if (watched && scanned != lastScanned_.end() && scanned->second >= call.place.at) return;
    const std::vector<FileChange> files{
        {.action = call.report.saysCreated ? FileAction::Created : target.action, .path = file.path}};
    add(at, FilesChanged{.files = files,
                         .linkKeyId = context_.linkKey.id(),
                         .repository = file.repository,
                         .risk = riskOf(files),
                         .source = ChangeSource::Edit,
                         .toolCallId = id,
                         .routine = riskOf(files) == Risk::Delete ? std::optional(true) : std::nullopt});
  }

  void addNotices() {
    for (const SeenNotice& notice : activity_.notices) {
      const TaskNotification& told = notice.notification;
      if (told.status == CallStatus::Unknown || activity_.inherited(notice.place)) continue;
      const Identifier id = callBehind(notice);
      if (log_.notified.contains(id)) continue;
      const auto status = statuses_.find(id);
      repairs_.unpaired = repairs_.unpaired || status == statuses_.end();
      if (status == statuses_.end() || status->second != CallStatus::Unknown) continue;
      status->second = told.status;
      ++repairs_.resolved;
      add(notice.place.at, TaskNotified{.exitCode = told.exitCode,
                                        .message = key_.digest("message", id.text(), notice.text),
                                        .status = told.status,
                                        .toolCallId = id});
    }
  }

  void addResponses() {
    std::map<Identifier, Count> totals;
    std::set<std::pair<Timestamp, Count>> readings;
    for (const SessionResponse& logged : log_.session.responses) {
      totals.emplace(logged.usage.responseId, logged.usage.counts.total());
      readings.emplace(logged.position.at, logged.usage.counts.total());
    }
    // Once a fork's parent turns up, the fork's responses may be named otherwise.
    const bool renamed = hasGap(GapReason::ForkUnresolved);
    const std::string& cwd = transcript_.main().cwd;
    const auto project =
        cwd.starts_with('/') ? std::optional(projectDigest(cwd, context_.linkKey)) : std::nullopt;
    for (const SeenResponse& response : activity_.responses) {
      const Identifier id = context_.linkKey.identifier(response.id);
      const Count total = response.counts.total();
      if (total <= totals[id] || (renamed && readings.contains({response.place.at, total}))) continue;
      ++repairs_.responses;
      add(response.place.at,
          UsageRecorded{.agentId = agentAt(response.place),
                        .contextDepth = response.depth,
                        .costMicroUsd = response.microUsd,
                        .counts = response.counts,
                        .inherited = activity_.inherited(response.place) ? std::optional(true) : std::nullopt,
                        .model = modelName(response.model),
                        .project = project,
                        .responseId = id});
    }
  }

  /// The same in every session, since usage is added up across them.
  std::optional<Identifier> modelName(const std::string& model) const {
    return model.empty() ? std::nullopt : std::optional(context_.linkKey.identifier(modelSpelling(model)));
  }

  void addCosts() {
    std::set<std::tuple<Timestamp, std::optional<Identifier>, Count>> known;
    for (const CostReported& cost : log_.session.costs) known.emplace(cost.since, cost.model, cost.microUsd);
    for (const SeenCost& cost : activity_.costs) {
      if (activity_.inherited(cost.place) ||
          !known.emplace(cost.since, modelName(cost.model), cost.microUsd).second) {
        continue;
      }
      add(cost.place.at,
          CostReported{.microUsd = cost.microUsd, .model = modelName(cost.model), .since = cost.since});
    }
  }

  void addCompactions() {
    std::set<std::pair<Timestamp, std::optional<Identifier>>> known;
    for (const ContextCompacted& logged : log_.session.compactions) {
      if (logged.recovered) known.emplace(logged.recovered->at, logged.agentId);
    }
    for (const SeenCompaction& compaction : activity_.compactions) {
      const Place& place = compaction.place;
      // Release 0.1.0 kept every agent's id as it was.
      const bool kept = known.contains({place.at, key_.identifier(place.agentId)});
      if (activity_.inherited(place) || kept || !known.emplace(place.at, agentAt(place)).second) continue;
      add(place.at, ContextCompacted{.agentId = agentAt(place), .peakDepth = compaction.peakDepth});
    }
  }

  bool hasGap(GapReason reason) const {
    return std::ranges::any_of(log_.session.gaps,
                               [reason](const auto& logged) { return logged.gap.reason == reason; });
  }

  /// A gap has its thread's start as its time, which tells one thread's line numbers from another's.
  void addReadingGaps(std::size_t thread) {
    const ReadResult& result = activity_.threads[thread].result;
    const Timestamp at = std::max(transcript_.sources[thread].startedAt, Timestamp{context_.erasedAt.ms + 1});
    if (result.forkUnresolved && !hasGap(GapReason::ForkUnresolved)) {
      repairs_.unpaired = true;
      add(at, Gap{.reason = GapReason::ForkUnresolved});
    }
    std::set<Count> named;
    Count left = result.badLines;
    for (const SessionGap& logged : log_.session.gaps) {
      if (logged.gap.reason != GapReason::TranscriptLineUnread || logged.position.at != at) continue;
      if (logged.gap.line) named.insert(*logged.gap.line);
      left -= logged.gap.count.value_or(1);
    }
    for (const Count line : result.firstBadLines) {
      if (named.contains(line)) continue;
      add(at, Gap{.reason = GapReason::TranscriptLineUnread, .line = line});
      --left;
    }
    if (left > 0) add(at, Gap{.count = left, .reason = GapReason::TranscriptLineUnread});
  }

  const Transcript& transcript_;
  const Activity& activity_;
  const LogView& log_;
  const RepairContext& context_;
  const SessionKey& key_;
  Identifier rules_;

  std::map<std::string, std::map<Timestamp, Identifier>> tasks_;  ///< The calls that started each.
  std::map<Identifier, CallStatus> statuses_;
  std::set<Identifier> callsWithChanges_;
  std::map<Digest, Timestamp> lastScanned_;
  std::vector<Timed> timed_;
  Count missed_ = 0;
  Timestamp firstMissed_;
  Repairs repairs_;
};

}  // namespace

Repairs planRepairs(const Transcript& transcript, const Activity& activity, const LogView& log,
                    const RepairContext& context) {
  return Planner(transcript, activity, log, context).plan();
}

Digest projectDigest(const std::string& folder, const LinkKey& key) {
  const auto repository = Repository::containing(folder);
  return repository ? repository->digest(key) : key.digest(Linkable::Path, folder);
}

}  // namespace tacet
