#include "hook/recorder.h"

#include <algorithm>

#include "hook/clients/met_folders.h"
#include "hook/clients/table.h"
#include "hook/deliveries.h"
#include "hook/event_context.h"
#include "hook/id_index.h"
#include "hook/lines/line_recorder.h"
#include "hook/mapping.h"
#include "hook/notice.h"
#include "hook/reasons/reviewer.h"
#include "hook/trace.h"
#include "hook/trace_file.h"
#include "hook/worker.h"
#include "hook/worktree/root_commit.h"
#include "hook/worktree/turn_watch.h"

namespace tacet {
namespace {

/// The index of a log's ids catches up this often, so that no event finds it far behind.
constexpr Count kRecordsBetweenIndexing = 512;

std::string traceFolderFor(const Settings& settings, const Layout& layout, const std::string& project) {
  if (settings.traceDir.empty()) return layout.runs();
  return settings.traceDir.starts_with('/') ? settings.traceDir : resolvedPath(settings.traceDir, project);
}

bool endsATurn(EventKind kind) {
  return kind == EventKind::Stop || kind == EventKind::StopFailure || kind == EventKind::Interrupt ||
         kind == EventKind::SessionEnd;
}

bool leavesNoRecord(const Payload& payload) {
  return payload.event.kind == EventKind::Ignored && !payload.gap;
}

/// Returns what is wrong with the policy, if anything. A start reads it only to find that out.
std::vector<std::string> reviewCalls(HookEvent& event, const Settings& settings,
                                     const std::string& projectFolder) {
  std::vector<std::string> problems;
  if (event.calls.empty() && !event.mentionedCall && event.kind != EventKind::SessionStart) return problems;
  const Reviewer reviewer = Reviewer::forRecording(settings, problems);
  std::vector<std::string> folders = event.workspaceFolders;
  folders.push_back(projectFolder);
  for (CallReport& call : event.calls) call.review = reviewer.review(call, event.cwd, folders);
  if (auto& call = event.mentionedCall) call->review = reviewer.review(*call, event.cwd, folders);
  return problems;
}

std::string policyNotice(const std::vector<std::string>& problems, const Layout& layout,
                         const Identifier& session) {
  if (problems.empty() || !claimNotice(layout, session, "policy")) return {};
  return "tacet: " + problems.front() + ". Calls are still recorded, but without labels. Run `tacet doctor`.";
}

void recordEvent(const Store& store, const Settings& settings, const Payload& payload,
                 const std::string& projectFolder, RecordingReport& report) {
  const HookEvent& event = payload.event;
  const Identifier session = store.linkKey().identifier(event.sessionId);
  const std::string traceFolder =
      traceFolderFor(settings, store.layout(), projectFolder.empty() ? event.cwd : projectFolder);

  // The slow work comes before the log's lock, which the session's other hooks may be waiting for.
  TurnWatch turn(store, session, std::chrono::milliseconds(settings.scanTimeoutMs),
                 {store.layout().root(), traceFolder});
  const auto lines = settings.lineEvidence
                         ? std::make_unique<LineRecorder>(store.layout(), session, store.linkKey())
                         : nullptr;
  std::vector<Body> records = turn.observe(event, lines.get());
  if (lines) lines->addTo(records);
  const Observations observed = observe(event, store.linkKey(), lines.get());
  if (event.kind == EventKind::ToolRequest) turn.beforeEdit(observed);
  std::vector<Body> identities;
  attempted(report.warnings, [&] {
    identities = identifyRepositories(event, observed, turn.changedRepositories(), store, session);
  });

  LogWriter log = store.openSession(session, event.runtime);
  const SessionKey key = store.sessionKey(session, log);
  const Timestamp now = Timestamp::now();
  const std::string idIndex = store.layout().sessionCache(session) + "/ids";
  std::optional<EventArrival> delivery;
  if (event.occurrence)
    attempted(report.warnings, [&] { delivery.emplace(store.layout(), session, key, event); });
  if (!delivery || !delivery->isRepeat()) {
    auto mapped =
        mapEvent(event, {key, store.linkKey(), store.actor(), now, History(log.lines(), idIndex), observed});
    if (lines) lines->addTo(mapped);
    std::ranges::move(mapped, std::back_inserter(records));
  }
  std::ranges::move(identities, std::back_inserter(records));
  if (payload.gap) records.emplace_back(*payload.gap);
  if (!records.empty()) attempted(report.warnings, [&] { markUnsettled(store.layout(), session); });
  const Count lengthBefore = log.length();
  log.append(records, now);

  if (delivery) attempted(report.warnings, [&] { delivery->commit(); });
  attempted(report.warnings, [&] { turn.commit(log.length()); });
  if (log.length() / kRecordsBetweenIndexing != lengthBefore / kRecordsBetweenIndexing)
    attempted(report.warnings, [&] { updateIdIndex(log.lines(), idIndex); });
  if (lines && event.kind == EventKind::SessionEnd) lines->forget();
  // A turn's end too, for a session whose start no hook saw.
  const Client& client = clientOf(event.runtime);
  if (!client.folderVariable.empty() && (event.kind == EventKind::SessionStart || endsATurn(event.kind))) {
    attempted(report.warnings, [&] { noteClientFolder(settings.dir, event.runtime, client.folder()); });
  }
  if (std::ranges::any_of(records, isTraced)) {
    attempted(report.warnings, [&] { updateTrace(log, session, traceFolder, settings.traceName); });
  }
}

/// In the session's log if it has one, since a new session is not opened on the word of a broken payload.
void recordGapAlone(const Store& store, const Payload& payload) {
  const auto session = Identifier::parse(payload.event.sessionId);
  const bool known = session && pathExists(store.layout().sessionLog(*session));
  LogWriter log = known ? store.openSession(*session, payload.event.runtime) : store.openLedger();
  log.append(*payload.gap, Timestamp::now());
  if (known) markUnsettled(store.layout(), *session);
}

}  // namespace

RecordingReport recordInput(Input input, const Settings& settings, const std::string& projectFolder) {
  return recordPayload(readPayload(std::move(input)), settings, projectFolder);
}

RecordingReport recordPayload(const Payload& given, const Settings& settings,
                              const std::string& projectFolder) {
  RecordingReport report{.inputProblem = given.problem};
  if (leavesNoRecord(given)) return report;

  const Store store(settings);
  Payload payload = given;
  if (payload.event.inAnySession)
    attempted(report.warnings, [&] { foldIntoParentSession(payload.event, store); });
  if (payload.event.uncountedTasks)
    attempted(report.warnings, [&] { countBackgroundTasks(payload.event, store); });
  if (leavesNoRecord(payload)) return report;
  const auto policyProblems = reviewCalls(payload.event, settings, projectFolder);
  std::ranges::copy(policyProblems, std::back_inserter(report.warnings));
  if (payload.event.kind == EventKind::Ignored) {
    recordGapAlone(store, payload);
  } else {
    recordEvent(store, settings, payload, projectFolder, report);
  }
  const Enqueued enqueued = deliverAppended(store, Origin::Capture);
  std::ranges::copy(enqueued.warnings, std::back_inserter(report.warnings));
  std::ranges::copy(store.keyLosses(), std::back_inserter(report.warnings));
  // The client shows no message from a SessionEnd hook.
  if (payload.event.kind != EventKind::SessionEnd && !payload.gap) {
    attempted(report.warnings, [&] {
      const Identifier session = store.linkKey().identifier(payload.event.sessionId);
      if (!store.keyLosses().empty()) {
        report.notice = "tacet: " + store.keyLosses().front() + ".";
      } else if (payload.event.kind == EventKind::SessionStart) {
        report.notice = projectNotice(payload.event.runtime, projectFolder, store.layout(), session);
      }
      if (report.notice.empty()) report.notice = settingsNotice(settings, store.layout(), session);
      if (report.notice.empty()) report.notice = policyNotice(policyProblems, store.layout(), session);
      if (report.notice.empty()) report.notice = deliveryNotice(enqueued, store.layout(), session);
      if (const bool underWay = endsATurn(payload.event.kind);
          report.notice.empty() && (underWay || payload.event.kind == EventKind::SessionStart))
        report.notice = backlogNotice(store, session, underWay);
    });
  }
  if (settings.background && endsATurn(payload.event.kind)) {
    attempted(report.warnings, [&] {
      Job(store.layout(), JobName::Seal).request();
      wakeWorker(store.layout(), JobName::Seal);
    });
  }
  return report;
}

}  // namespace tacet
