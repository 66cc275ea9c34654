#include "ops/query/index/log_rows.h"

#include <array>
#include <iterator>
#include <utility>

#include "config/text.h"
#include "hook/event_types.h"
#include "ops/query/index/lines_read.h"
#include "ops/query/index/model_switches.h"
#include "ops/query/index/state_codec.h"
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
  void add(const Record& record, std::optional<Count> callSeq) {
    if (record.recovered() != nullptr) return;
    const auto* started = record.as<SessionStarted>();
    // A start in the middle of a turn records a gap instead.
    const bool begins = record.as<PromptRecorded>() != nullptr ||
                        (started != nullptr && started->source != StartSource::Compact);
    const auto* seen = record.as<EventObserved>();
    const bool ends = record.as<TurnEnded>() != nullptr || record.as<SessionEnded>() != nullptr ||
                      (seen != nullptr && eventTypeNamed(seen->event.text()).kind == EventKind::Interrupt);
    if (begins || ends || record.as<SubagentStopped>() != nullptr) {
      waiting_.clear();
      lastUnscanned_.reset();
    }
    if (begins || !turnBegan_) turnBegan_ = record.at;
    const bool requests = record.as<ToolRequested>() != nullptr;
    afterTurn_ = ends || (afterTurn_ && !begins && !requests);
    // An outcome may be reported after its turn's end.
    if (requests || (record.as<ToolCalled>() != nullptr && !afterTurn_))
      waiting_.insert(callSeq.value_or(record.seq));
    lastAt_ = record.at;
  }

  /// A call that settling recovered has its gap, and a refused one did not run.
  void count(const ToolCall& call) {
    const auto& [seq, at] = call.position;
    const bool waits = waiting_.erase(seq) > 0;
    if (call.category != Category::Shell || call.status == CallStatus::Refused) return;
    if (waits) lastUnscanned_ = std::max(lastUnscanned_, {seq});
    if (call.recoveredBy && call.recoveredBy != RecoveredBy::Reconcile) include({at, at, seq});
  }

  std::optional<UnscannedCalls> finish() {
    if (lastUnscanned_) include({turnBegan_.value_or(lastAt_), lastAt_, *lastUnscanned_});
    return all_;
  }

  static void state(auto& r, auto& each) {
    each(r.waiting_, r.lastUnscanned_, r.all_, r.turnBegan_, r.lastAt_, r.afterTurn_);
  }

 private:
  void include(const UnscannedCalls& more) {
    const UnscannedCalls known = all_.value_or(more);
    all_ = {std::min(known.since, more.since), std::max(known.until, more.until),
            std::max(known.lastSeq, more.lastSeq)};
  }

  std::set<Count> waiting_;             ///< The calls since the last scan, until they are counted.
  std::optional<Count> lastUnscanned_;  ///< Of those that have been.
  std::optional<UnscannedCalls> all_;
  std::optional<Timestamp> turnBegan_;
  Timestamp lastAt_;
  bool afterTurn_ = false;
};

/// Folds a log, and collects what the fold does not keep.
class RowMaker {
 public:
  explicit RowMaker(const SessionFile& file) : file_(&file), fold_(file.id) {}

  const LinesRead& linesRead() const { return read_; }
  const Session& soFar() const { return fold_.soFar(); }
  /// Whether its state can stand for the lines so far. Rows are found by their `seq`, so those must be in
  /// order.
  bool canGoOn() const { return !fold_.mustStartAgain() && rows_.brokenLinks == 0 && strayLinks_.empty(); }

  void readOn(const LineReader& lines) {
    read_.readOn(lines, [this](std::string_view line) {
      if (const auto record = decodeRecord(line)) {
        add(*record);
      } else {
        fold_.addUnread(1);
      }
      rows_.head = leafHash(line);
    });
  }

  /// A link that is not to the line before it is whole if it is to any other.
  void followStrayLinks(const LineReader& lines) {
    if (strayLinks_.empty()) return;
    std::set<Hash> absent(strayLinks_.begin(), strayLinks_.end());
    lines.forwards([&absent](std::string_view line) {
      absent.erase(leafHash(line));
      return !absent.empty();
    });
    rows_.brokenLinks +=
        std::ranges::count_if(strayLinks_, [&absent](const Hash& prev) { return absent.contains(prev); });
  }

  /// Makes the rows that are final. They are in what `finish` returns, and no longer in the state.
  void setAside(std::size_t latest) {
    aside_ = fold_.setAside(latest);
    count(aside_, soFar());
    std::erase_if(requests_,
                  [this](const auto& request) { return !soFar().risksAskedFor.contains(request.first); });
    std::set<Count> open;
    for (const ToolCall& call : soFar().toolCalls) open.insert(rowOf(call).position.seq);
    for (const auto& [seq, risk] : soFar().risksAskedFor) open.insert(seq);
    for (const ChangedFile& changed : soFar().fileChanges) {
      if (changed.risk) open.insert(changed.position.seq);
    }
    const auto closed = std::ranges::stable_partition(
        rows_.events, [&open](const EventRow& row) { return open.contains(row.position.seq); });
    eventsAside_.assign(std::make_move_iterator(closed.begin()), std::make_move_iterator(closed.end()));
    rows_.events.erase(closed.begin(), closed.end());
  }

  static void state(auto& r, auto& each) {
    each(r.rows_.toolCalls, r.rows_.errors, r.rows_.logId, r.rows_.lastSeq, r.rows_.head, r.rows_.events,
         r.rows_.marks, r.rows_.roots, r.rows_.worktrees, r.rows_.turnLatencies, r.rows_.apiErrors,
         r.rows_.names);
    each(r.read_, r.fold_, r.scans_, r.uses_, r.requests_, r.files_, r.changes_, r.latestSeq_, r.tagged_,
         r.rootTags_, r.actors_, r.began_, r.stopped_, r.hooked_, r.models_);
  }

  LogRows finish() {
    const SessionFile& file = *file_;
    Session session = fold_.take();
    count(session, session);
    for (const auto& [seq, risk] : session.risksAskedFor) noteAct(seq, risk);
    putFirst(eventsAside_, rows_.events);
    putFirst(aside_.toolCalls, session.toolCalls);
    putFirst(aside_.fileChanges, session.fileChanges);
    putFirst(aside_.responses, session.responses);
    rows_.filesChanged = std::ssize(files_);
    rows_.changesLeftOut = changes_ - std::ssize(session.fileChanges);
    if (file.from) attribute(session, *file.from, latestSeq_);
    endTurn();
    markRootTags();
    if (const auto calls = scans_.finish()) mark(Mark::Unscanned, calls->text());
    rows_.uses = uses_.finish(session, file);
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
  void mark(Mark kind, std::string name) { rows_.marks.insert({kind, std::move(name)}); }
  void name(std::string_view word) {
    if (!rows_.names.contains(word)) rows_.names.emplace(word);
  }

  template <class T>
  static void putFirst(std::vector<T>& earlier, std::vector<T>& items) {
    if (earlier.empty()) return;
    std::ranges::move(items, std::back_inserter(earlier));
    items = std::move(earlier);
  }

  void add(const Record& record) {
    const auto mentions = soFar().callRecords.size();
    fold_.add(record);
    rows_.events.push_back({{record.seq, record.occurredAt()}, actionOf(record.body)});
    row().number = static_cast<std::size_t>(soFar().records - 1);
    if (soFar().callRecords.size() > mentions) row().callSeq = soFar().callRecords.back().second;
    if (!std::exchange(actionsNamed_.at(record.body.index()), true)) name(row().action);
    if (rows_.lastSeq == 0) rows_.logId = record.log;
    if (record.seq <= rows_.lastSeq || record.log != rows_.logId) ++rows_.brokenLinks;
    if (record.seq == rows_.lastSeq + 1 && record.prev && record.prev != rows_.head)
      strayLinks_.push_back(*record.prev);
    rows_.lastSeq = std::max(rows_.lastSeq, record.seq);
    latestSeq_ = record.seq;
    hooked_ = record.recovered() == nullptr;
    scans_.add(record, row().callSeq);
    uses_.add(record);
    for (std::string& each : models_.add(record)) mark(Mark::ModelSwitch, std::move(each));
    std::visit([this](const auto& body) { this->note(body); }, record.body);
  }

  EventRow& rowOf(const ToolCall& call) {
    return *std::ranges::lower_bound(rows_.events, call.lastRecord, {}, &EventRow::number);
  }

  /// An act that is no call's.
  void noteAct(Count seq, Risk risk) {
    const auto seqOf = [](const EventRow& row) { return row.position.seq; };
    const auto act = rows_.brokenLinks == 0 ? std::ranges::lower_bound(rows_.events, seq, {}, seqOf)
                                            : std::ranges::find(rows_.events, seq, seqOf);
    act->risk = risk;
    act->risky = risk >= Risk::Config;
    if (const auto request = requests_.find(seq); request != requests_.end())
      noteReasons(*act, request->second);
  }

  /// Each call, change and response is counted once, when the fold hands it over.
  void count(const Session& part, const Session& session) {
    rows_.toolCalls += std::ssize(part.toolCalls);
    rows_.errors += part.errors();
    changes_ += std::ssize(part.fileChanges);
    files_.merge(part.ownFiles());
    uses_.count(part, session);
    for (const ToolCall& call : part.toolCalls) {
      EventRow& row = rowOf(call);
      row.tool = call.tool;
      row.status = call.status;
      row.risk = call.risk;
      row.durationMs = call.durationMs;
      noteReasons(row, call);
      row.mode = call.mode;
      row.asked = call.asked;
      row.server = mcpServerOf(call);
      scans_.count(call);
      mark(Mark::Tool, call.tool.text());
      if (predatesReasons(call, session)) mark(Mark::BeforeReasons, "calls");
      name(nameOf(call.category));
      name(nameOf(call.status));
      if (call.risk) name(nameOf(*call.risk));
      for (const Program program : call.programs) name(nameOf(program));
    }
    for (const ChangedFile& changed : part.fileChanges) {
      if (changed.risk) noteAct(changed.position.seq, *changed.risk);
    }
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
    row().observed = body.event;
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

  const SessionFile* file_;
  LinesRead read_;
  SessionFold fold_;
  LogRows rows_;
  Session aside_;
  std::vector<EventRow> eventsAside_;
  ScanFollower scans_;
  UseCollector uses_;
  ModelSwitches models_;
  std::map<Count, EventObserved> requests_;  ///< For permission, by `seq`.
  std::vector<Hash> strayLinks_;  ///< Each `prev` that is not the line before, though its record is there.
  std::set<std::pair<std::optional<Digest>, Digest>> files_;
  std::array<bool, std::variant_size_v<AnyBody>> actionsNamed_{};
  Count changes_ = 0;
  Count latestSeq_ = 0;
  std::set<std::string> tagged_;
  std::set<Count> rootTags_;
  std::set<Identifier> actors_;
  std::optional<Timestamp> began_;
  std::optional<Timestamp> stopped_;
  bool hooked_ = false;
};

/// A state holds for one owner, whom the rows that were set aside name.
std::string ownerOf(const SessionFile& file) {
  StateWriter out;
  if (file.from) out(file.from->tenant, file.from->machine, file.from->actor);
  return out.take();
}

LogReading finishReading(RowMaker& maker, const SessionFile& file, const FoldKeeping& keeping) {
  StateWriter state;
  const Session& session = maker.soFar();
  if (maker.canGoOn() &&
      session.records >= (session.ended ? keeping.endedFromRecords : keeping.fromRecords)) {
    maker.setAside(keeping.latest);
    state(ownerOf(file), maker);
  }
  return {maker.finish(), std::nullopt, state.take()};
}

std::optional<LogReading> readOnFrom(std::string_view state, const SessionFile& file, const LineReader& lines,
                                     const FoldKeeping& keeping) {
  RowMaker maker(file);
  std::string_view owner;
  StateReader in(state);
  in(owner, maker);
  if (!in.finished() || owner != ownerOf(file) || !maker.linesRead().areStillIn(lines)) return std::nullopt;
  RowMaker before = maker;
  maker.readOn(lines);
  if (!maker.canGoOn()) return std::nullopt;
  LogReading reading = finishReading(maker, file, keeping);
  reading.replaced = before.finish();
  return reading;
}

}  // namespace

std::string UnscannedCalls::text() const {
  return std::to_string(since.ms) + " " + std::to_string(until.ms) + " " + std::to_string(lastSeq);
}

UnscannedCalls UnscannedCalls::parse(std::string_view text) {
  const auto next = [&text] { return parseInteger(takeUntil(text, ' ')).value_or(0); };
  return {{next()}, {next()}, next()};
}

std::optional<LogReading> readLogRows(const SessionFile& file, std::string_view state,
                                      const FoldKeeping& keeping) {
  const auto log = File::openToRead(file.path);
  if (!log) return std::nullopt;
  const LineReader lines(*log);
  if (lines.end() == 0) return std::nullopt;
  if (auto reading = state.empty() ? std::nullopt : readOnFrom(state, file, lines, keeping)) return reading;
  RowMaker maker(file);
  maker.readOn(lines);
  maker.followStrayLinks(lines);
  return finishReading(maker, file, keeping);
}

std::string LogRows::words() const {
  std::set<std::string_view> all{session.id.text(), session.tenant.text()};
  if (session.model) all.insert(session.model->text());
  if (session.header && session.header->runtime) all.insert(nameOf(*session.header->runtime));
  for (const auto& [kind, name] : marks) {
    if (kind < Mark::Repository || kind == Mark::Tool) all.insert(name);
  }
  for (const Use& use : uses) {
    if (use.kind == UseKind::Reason || use.kind == UseKind::Mode) all.insert(use.name.text());
  }
  all.insert(names.begin(), names.end());
  for (const SessionGap& entry : session.gaps) all.insert(nameOf(entry.gap.reason));
  std::string text;
  for (const std::string_view name : all) text.append(name).append(" ");
  return text;
}

}  // namespace tacet
