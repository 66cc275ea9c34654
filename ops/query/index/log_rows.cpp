#include "ops/query/index/log_rows.h"

#include "config/text.h"
#include "hook/event_types.h"
#include "store/line_reader.h"

namespace tacet {
namespace {

std::string labelOf(const Capability& capability) {
  return std::string(nameOf(capability.kind)) + ":" +
         (capability.server ? capability.server->text() + "/" : "") + capability.name.text();
}

/// Of a call, or of a request for permission.
void noteReasons(EventRow& row, const auto& call) {
  row.risky = isRisky(call);
  const auto add = [&row](std::string_view word) {
    row.reasons = (row.reasons ? *row.reasons + " " : "") + std::string(word);
  };
  for (const CallReason reason : call.reasons) add(nameOf(reason));
  for (const Identifier& label : call.labels) add(label.text());
}

/// A scan that finds nothing writes no record, so this goes by the events at which the hook scans.
class ScanFollower {
 public:
  void add(const Record& record) {
    if (record.recovered() != nullptr) return;
    const auto* started = record.as<SessionStarted>();
    // A start in the middle of a turn records a gap instead.
    const bool begins = record.as<PromptRecorded>() != nullptr ||
                        (started != nullptr && started->source != StartSource::Compact);
    const auto* seen = record.as<EventObserved>();
    const bool ends = record.as<TurnEnded>() != nullptr || record.as<SessionEnded>() != nullptr ||
                      (seen != nullptr && eventTypeNamed(seen->event.text()).kind == EventKind::Interrupt);
    if (begins || ends || record.as<SubagentStopped>() != nullptr) waiting_.clear();
    if (begins || !turnBegan_) turnBegan_ = record.at;
    const bool requests = record.as<ToolRequested>() != nullptr;
    afterTurn_ = ends || (afterTurn_ && !begins && !requests);
    // An outcome may be reported after its turn's end.
    if (requests || (record.as<ToolCalled>() != nullptr && !afterTurn_)) waiting_.push_back(record.seq);
    lastAt_ = record.at;
  }

  /// A call that settling recovered has its gap, and a refused one did not run.
  std::optional<UnscannedCalls> finish(const Session& session) const {
    std::optional<UnscannedCalls> all;
    const auto include = [&all](const UnscannedCalls& more) {
      const UnscannedCalls known = all.value_or(more);
      all = {std::min(known.since, more.since), std::max(known.until, more.until),
             std::max(known.lastSeq, more.lastSeq)};
    };
    std::set<Count> open;
    for (const Count seq : waiting_) open.insert(session.callSeqOf(seq).value_or(seq));
    for (const ToolCall& call : session.toolCalls) {
      if (call.category != Category::Shell || call.status == CallStatus::Refused) continue;
      const auto& [seq, at] = call.position;
      if (open.contains(seq)) include({turnBegan_.value_or(at), lastAt_, seq});
      if (call.recoveredBy && call.recoveredBy != RecoveredBy::Reconcile) include({at, at, seq});
    }
    return all;
  }

 private:
  std::vector<Count> waiting_;  ///< The records of calls since the last scan.
  std::optional<Timestamp> turnBegan_;
  Timestamp lastAt_;
  bool afterTurn_ = false;
};

/// Collects what the session's fold does not keep.
class RowMaker {
 public:
  void add(const Record& record) {
    rows_.events.push_back({{record.seq, record.occurredAt()}, actionOf(record.body)});
    if (rows_.lastSeq == 0) rows_.logId = record.log;
    if (record.seq <= rows_.lastSeq || record.log != rows_.logId) ++rows_.brokenLinks;
    if (record.seq == rows_.lastSeq + 1 && record.prev) links_.push_back(*record.prev);
    rows_.lastSeq = std::max(rows_.lastSeq, record.seq);
    hooked_ = record.recovered() == nullptr;
    scans_.add(record);
    uses_.add(record);
    std::visit([this](const auto& body) { this->note(body); }, record.body);
  }

  LogRows finish(Session session, const SessionFile& file) {
    endTurn();
    followLinks(file, session.records + session.unreadRecords - unrecognised_);
    markRootTags();
    if (const auto calls = scans_.finish(session)) mark(Mark::Unscanned, calls->text());
    for (const ToolCall& call : session.toolCalls) {
      EventRow& row = rows_.events.at(call.lastRecord);
      row = {row.position, row.action, call.tool, call.status, call.risk, call.durationMs};
      noteReasons(row, call);
      row.mode = call.mode;
      row.asked = call.asked;
      row.server = mcpServerOf(call);
      mark(Mark::Tool, call.tool.text());
      if (predatesReasons(call, session)) mark(Mark::BeforeReasons, "calls");
    }
    rows_.uses = uses_.finish(session, file);
    std::map<Count, Risk> otherActs = session.risksAskedFor;
    for (const ChangedFile& changed : session.fileChanges) {
      if (changed.risk) otherActs[changed.position.seq] = *changed.risk;
    }
    for (EventRow& row : rows_.events) {
      row.callSeq = session.callSeqOf(row.position.seq);
      const auto act = otherActs.find(row.position.seq);
      if (act == otherActs.end()) continue;
      row.risk = act->second;
      row.risky = row.risk >= Risk::Config;
      if (const auto request = requests_.find(act->first); request != requests_.end())
        noteReasons(row, request->second);
    }
    if (session.header && session.repository) mark(Mark::RepositoryKey, session.header->linkKeyId.text());
    if (file.from && file.from->actor) {
      actors_ = {*file.from->actor};
    } else if (session.header && std::ranges::any_of(actors_, &Identifier::digested)) {
      mark(Mark::ActorKey, session.header->linkKeyId.text());
    }
    for (const Identifier& actor : actors_) mark(Mark::Actor, actor.text());
    mark(Mark::Tenant, session.tenant.text());
    if (file.from) rows_.worktrees.clear();
    rows_.session = std::move(session);
    return std::move(rows_);
  }

 private:
  EventRow& row() { return rows_.events.back(); }
  void mark(Mark kind, std::string name) { rows_.marks.emplace(kind, std::move(name)); }

  /// Hashes the lines that were folded. Any that follow them have been written since.
  void followLinks(const SessionFile& file, Count lines) {
    const auto log = File::openToRead(file.path);
    if (!log) return;
    std::vector<Hash> leaves;
    LineReader(*log).forwards([&](std::string_view line) {
      leaves.push_back(rows_.head = leafHash(line));
      return std::ssize(leaves) < lines;
    });
    std::ranges::sort(leaves);
    rows_.brokenLinks += std::ranges::count_if(
        links_, [&leaves](const Hash& prev) { return !std::ranges::binary_search(leaves, prev); });
  }

  void markRootTags() {
    const bool allTagged = std::ranges::all_of(rows_.marks, [this](const auto& each) {
      return each.first != Mark::Repository || tagged_.contains(each.second);
    });
    if (!allTagged) return;
    for (const Count tag : rootTags_) mark(Mark::RootTag, std::to_string(tag));
  }

  void endTurn() {
    if (began_ && stopped_ >= began_) rows_.turnLatencies.emplace_back(*began_, stopped_->ms - began_->ms);
    began_ = stopped_ = std::nullopt;
  }

  void note(const auto& /*body*/) {}
  void note(const LogOpened& body) { actors_.insert(body.actorId); }
  void note(const SkillTyped& body) { mark(Mark::Used, labelOf({CapabilityKind::Skill, body.name})); }
  void note(const CommitCreated& body) { mark(Mark::Commit, body.commit.text()); }
  void note(const Unrecognised& /*body*/) { ++unrecognised_; }
  void note(const Gap& body) { mark(Mark::Gap, std::string(nameOf(body.reason))); }

  void note(const TurnEnded& body) {
    stopped_ = std::max(stopped_, {row().position.at});
    row().apiError = body.error.has_value();
    if (body.error) ++rows_.apiErrors;
  }

  void note(const RepositoryIdentified& body) {
    rows_.roots.emplace(body.repository, body.root);
    if (!body.rootTag) return;
    tagged_.insert(body.repository.text());
    rootTags_.insert(*body.rootTag);
  }

  void note(const SessionStarted& body) {
    actors_.insert(body.actorId);
    if (body.repository) mark(Mark::Repository, body.repository->text());
  }

  void note(const EventObserved& body) {
    if (body.risk) requests_.emplace(row().position.seq, body);
  }

  void note(const PromptRecorded& body) {
    row().mode = body.mode;
    if (hooked_) endTurn();
  }

  void note(const CapabilitiesListed& body) {
    for (const Capability& capability : body.capabilities) mark(Mark::Available, labelOf(capability));
  }

  void note(const ToolRequested& body) {
    row().tool = body.tool;
    began_ = std::min(began_.value_or(row().position.at), row().position.at);
  }

  void note(const ToolCalled& body) {
    row().tool = body.tool;
    if (body.capability && (body.lost || body.status != CallStatus::Refused))
      mark(body.lost ? Mark::Lost : Mark::Used, labelOf(*body.capability));
  }

  void note(const FilesChanged& body) {
    mark(Mark::FileKey, body.linkKeyId.text());
    if (body.repository) {
      mark(Mark::Repository, body.repository->text());
      mark(Mark::RepositoryKey, body.linkKeyId.text());
      if (body.worktree) rows_.worktrees[{*body.worktree, *body.repository}] = row().position.at;
    }
  }

  LogRows rows_;
  ScanFollower scans_;
  UseCollector uses_;
  std::map<Count, EventObserved> requests_;  ///< For permission, by `seq`.
  std::vector<Hash> links_;                  ///< Each `prev` whose record is there.
  Count unrecognised_ = 0;
  std::set<std::string> tagged_;
  std::set<Count> rootTags_;
  std::set<Identifier> actors_;
  std::optional<Timestamp> began_;
  std::optional<Timestamp> stopped_;
  bool hooked_ = false;
};

}  // namespace

std::string UnscannedCalls::text() const {
  return std::to_string(since.ms) + " " + std::to_string(until.ms) + " " + std::to_string(lastSeq);
}

UnscannedCalls UnscannedCalls::parse(std::string_view text) {
  const auto next = [&text] { return parseInteger(takeUntil(text, ' ')).value_or(0); };
  return {{next()}, {next()}, next()};
}

std::optional<LogRows> LogRows::read(const SessionFile& file) {
  RowMaker maker;
  auto session = readSession(file, [&maker](const Record& record) { maker.add(record); });
  if (!session) return std::nullopt;
  return maker.finish(std::move(*session), file);
}

std::string LogRows::words() const {
  std::set<std::string_view> names{session.id.text(), session.tenant.text()};
  if (session.model) names.insert(session.model->text());
  if (session.header && session.header->runtime) names.insert(nameOf(*session.header->runtime));
  for (const auto& [kind, name] : marks) {
    if (kind < Mark::Repository) names.insert(name);
  }
  for (const Use& use : uses) {
    if (use.kind == UseKind::Reason || use.kind == UseKind::Mode) names.insert(use.name.text());
  }
  for (const EventRow& event : events) names.insert(event.action);
  for (const ToolCall& call : session.toolCalls) {
    names.insert({call.tool.text(), nameOf(call.category), nameOf(call.status)});
    if (call.risk) names.insert(nameOf(*call.risk));
    for (const Program program : call.programs) names.insert(nameOf(program));
  }
  for (const SessionGap& entry : session.gaps) names.insert(nameOf(entry.gap.reason));
  std::string text;
  for (const std::string_view name : names) text.append(name).append(" ");
  return text;
}

}  // namespace tacet
