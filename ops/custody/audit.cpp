#include "ops/custody/audit.h"

#include <algorithm>

#include "config/version.h"
#include "ops/clients/client_checks.h"
#include "ops/clients/table.h"
#include "ops/custody/reconcile/reconciler.h"
#include "ops/custody/settle.h"
#include "ops/text/diagnostics.h"
#include "ops/text/errors.h"
#include "store/session.h"

namespace tacet {
namespace {

/// Counts the calls and prompts that were imported before any hook ran, which no gap tells of.
class ImportedWork {
 public:
  void note(const Record& record) {
    hooked_ = hooked_ || (record.recovered() == nullptr && record.as<LogOpened>() == nullptr);
    if (hooked_) return;
    if (record.as<PromptRecorded>() != nullptr) ++prompts_;
    if (const auto* call = record.as<ToolCalled>()) calls_.insert(call->toolCallId);
  }

  Count count() const { return prompts_ + std::ssize(calls_); }

 private:
  bool hooked_ = false;
  Count prompts_ = 0;
  std::set<Identifier> calls_;
};

AuditedSession judge(const Session& session, Count imported, bool compared) {
  AuditedSession audited{.id = session.id,
                         .runtime = session.header ? session.header->runtime : std::nullopt,
                         .lastSeenAt = session.lastSeenAt,
                         .recovered = imported};
  for (const auto& [position, gap] : session.gaps) {
    if (gap.reason == GapReason::HookMissed) audited.recovered += gap.count.value_or(1);
    if (gap.reason == GapReason::TranscriptLineUnread) audited.badLines += gap.count.value_or(1);
  }
  if (session.imported || audited.recovered > 0) audited.status = AuditStatus::Repaired;
  if (!compared) audited.status = AuditStatus::Unverifiable;
  return audited;
}

class Auditor {
 public:
  Auditor(const Store& store, Timestamp since) : store_(store), since_(since) {}

  AuditReport run() {
    const Discovery found = discover(store_.settings());
    report_.problems = found.problems;
    Reconciler reconciler(store_, RecoveredBy::Reconcile, found.roots);
    ProgressLine progress;
    Count done = 0;
    for (const Transcript& transcript : found.transcripts) {
      progress.show("Checking session " + std::to_string(++done) + " of " +
                    std::to_string(found.transcripts.size()));
      attempted(report_.problems, [&] { check(transcript, reconciler); });
    }
    addRecorded();
    addErased();
    std::ranges::stable_sort(report_.sessions, {}, &AuditedSession::lastSeenAt);
    return std::move(report_);
  }

 private:
  void check(const Transcript& transcript, Reconciler& reconciler) {
    const Identifier id = store_.linkKey().identifier(transcript.sessionId());
    const bool recorded = pathExists(store_.layout().sessionLog(id));
    const bool recent = transcript.modifiedAt() >= since_;
    if (recorded) {
      // One that was recorded lately is compared even if its transcript has stood still.
      const auto session = recent ? std::nullopt : readSession({id, store_.layout().sessionLog(id)});
      if (!recent && (!session || session->lastSeenAt < since_)) return;
      std::ranges::move(reconciler.reconcile(transcript, Reconciler::Reading::Whole).warnings,
                        std::back_inserter(report_.warnings));
      compared_.insert(id);
    } else if (const auto last = recent ? reconciler.lastWork(transcript) : std::nullopt;
               last && *last >= since_) {
      report_.sessions.push_back({id, transcript.main().adapter->runtime, AuditStatus::NeverRecorded, *last});
      listed_.insert(id);
    }
  }

  void addRecorded() {
    for (const SessionFile& file : store_.layout().listSessions()) {
      ImportedWork imported;
      const auto session = readSession(file, [&imported](const Record& record) { imported.note(record); });
      if (!session || !listed_.insert(file.id).second || session->lastSeenAt < since_) continue;
      report_.sessions.push_back(judge(*session, imported.count(), compared_.contains(file.id)));
    }
  }

  void addErased() {
    ErasureTimes erasures(store_.layout());
    for (const auto& [id, at] : erasures.all()) {
      if (at >= since_ && !listed_.contains(id))
        report_.sessions.push_back({id, std::nullopt, AuditStatus::Erased, at});
    }
  }

  const Store& store_;
  Timestamp since_;
  std::set<Identifier> compared_;
  std::set<Identifier> listed_;
  AuditReport report_;
};

AuditCompleted heartbeatOf(const Settings& settings, const AuditReport& report,
                           std::optional<Timestamp> since) {
  AuditCompleted heartbeat{.complete = report.count(AuditStatus::Complete),
                           .erased = report.count(AuditStatus::Erased),
                           .neverRecorded = report.count(AuditStatus::NeverRecorded),
                           .repaired = report.count(AuditStatus::Repaired),
                           .since = since,
                           .unverifiable = report.count(AuditStatus::Unverifiable),
                           .version = Identifier::of(version())};
  for (const Registration* client : kRegistrations) {
    if (clientOf(client->runtime).folder().empty()) continue;
    const std::vector<ClientHealth> accounts = judgeClient(*client, settings);
    const auto isBlocked = [](const ClientHealth& health) {
      return !health.registering.empty() && !health.runsHook;
    };
    if (std::ranges::any_of(accounts, &ClientHealth::runsHook))
      heartbeat.hooksRegistered.push_back(client->runtime);
    if (std::ranges::any_of(accounts, isBlocked)) heartbeat.hooksBlocked.push_back(client->runtime);
  }
  return heartbeat;
}

}  // namespace

Count AuditReport::count(AuditStatus status) const {
  return std::ranges::count(sessions, status, &AuditedSession::status);
}

AuditReport auditSessions(const Store& store, std::optional<Timestamp> since) {
  AuditReport report = Auditor(store, since.value_or(Timestamp{})).run();
  report.heartbeat = heartbeatOf(store.settings(), report, since);
  store.openLedger().append(report.heartbeat, Timestamp::now());
  settleAppended(store, report.problems);
  return report;
}

}  // namespace tacet
