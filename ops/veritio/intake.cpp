#include "ops/veritio/intake.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "store/jobs.h"

namespace tacet {
namespace {

using Kind = VeritioEvent::Kind;

/// Two recorders' hooks for one event run side by side.
constexpr Count kSlackMs = 2000;

/// What a log already holds.
class Holdings {
 public:
  explicit Holdings(const LineReader& lines) {
    forEachRecord(lines, [this](const Record& record, std::string_view /*line*/) { note(record); });
  }

  const std::optional<Digest>& repository() const { return repository_; }

  bool covers(Timestamp at) const {
    return covered_ && at.ms >= covered_->first.ms - kSlackMs && at.ms <= covered_->second.ms + kSlackMs;
  }

  /// Whether an event whose first record this is has not been taken in yet.
  bool admit(const Body& body, Timestamp at) {
    const auto* start = std::get_if<SessionStarted>(&body);
    const auto* call = std::get_if<ToolCalled>(&body);
    const auto* change = std::get_if<FilesChanged>(&body);
    if (start != nullptr && start->repository) repository_ = start->repository;
    if (call != nullptr && call->status == CallStatus::Failed) failed_.insert(call->toolCallId);
    // Veritio reports a change for an edit that failed.
    if (change != nullptr && change->toolCallId && failed_.contains(*change->toolCallId)) return false;
    std::optional<Identifier> id = change != nullptr ? change->toolCallId : std::nullopt;
    if (call != nullptr) id = call->toolCallId;
    return taken_.emplace(at, body.index(), id).second;
  }

 private:
  void note(const Record& record) {
    const Recovered* recovered = record.recovered();
    const Timestamp at = record.occurredAt();
    if (recovered != nullptr && recovered->by == RecoveredBy::VeritioImport) {
      admit(record.body, at);
    } else if (record.as<SessionStarted>() != nullptr || record.as<PromptRecorded>() != nullptr ||
               record.as<ToolCalled>() != nullptr || record.as<TurnEnded>() != nullptr ||
               record.as<UsageRecorded>() != nullptr) {
      covered_ = covered_ ? std::pair(std::min(covered_->first, at), std::max(covered_->second, at))
                          : std::pair(at, at);
    }
  }

  std::optional<Digest> repository_;
  std::optional<std::pair<Timestamp, Timestamp>> covered_;
  std::set<std::tuple<Timestamp, std::size_t, std::optional<Identifier>>> taken_;
  std::set<Identifier> failed_;
};

void takeInSession(const Store& store, const std::vector<VeritioEvent>& events, const Identifier& actor,
                   ErasureTimes& erasures, VeritioIntake& intake) {
  const Identifier session = store.linkKey().identifier(events.front().sessionId);
  const Timestamp erasedAt = erasures.timeOf(session);
  if (std::ranges::all_of(events, [erasedAt](const VeritioEvent& event) { return event.at <= erasedAt; }))
    return;
  LogWriter log = store.openSession(session, kDefaultRuntime);
  const SessionKey key = store.sessionKey(session, log);
  Holdings held(log.lines());
  const Timestamp now = Timestamp::now();
  std::vector<Body> records;
  for (const VeritioEvent& event : events) {
    if (event.at <= erasedAt || held.covers(event.at)) continue;
    std::vector<Body> mapped = mapVeritioEvent(event, {key, store.linkKey(), actor, now, held.repository()});
    if (!held.admit(mapped.front(), event.at)) continue;
    std::ranges::move(mapped, std::back_inserter(records));
    intake.calls += event.kind == Kind::ToolCall ? 1 : 0;
    intake.prompts += event.kind == Kind::Prompt ? 1 : 0;
  }
  if (records.empty()) return;
  markUnsettled(store.layout(), session);
  log.append(records, now);
  ++intake.sessions;
  intake.records += std::ssize(records);
}

}  // namespace

void VeritioBatch::addEvent(Json event) {
  auto read = readVeritioEvent(event);
  if (read) events[read->sessionId].push_back(*read);
  if (!read) ++unsupported;
}

void VeritioBatch::addEdge(Json edge) {
  if (const auto human = readVeritioEdge(edge)) humans.emplace(human->sessionId, human->actorId);
}

VeritioIntake takeInVeritio(const Store& store, const VeritioBatch& batch, ErasureTimes& erasures) {
  VeritioIntake intake;
  for (const auto& [session, events] : batch.events) {
    const auto human = batch.humans.find(session);
    const Identifier actor =
        human == batch.humans.end() ? store.actor() : store.linkKey().actor(human->second);
    takeInSession(store, events, actor, erasures, intake);
  }
  return intake;
}

}  // namespace tacet
