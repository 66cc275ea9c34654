#include "ops/custody/reconcile/log_view.h"

#include <algorithm>

#include "store/log.h"

namespace tacet {
namespace {

void note(const Record& record, LogView& view) {
  const Recovered* recovered = record.recovered();
  const auto* start = record.as<SessionStarted>();
  if (start != nullptr && recovered == nullptr && start->source == StartSource::Fork && !view.forkedAt) {
    view.forkedAt = record.at;
  }
  if (!view.hooked && recovered == nullptr && record.as<LogOpened>() == nullptr) {
    view.hooked = true;
    if (view.whole()) view.hookedSince = record.at;
  }
  view.length = record.seq;
  if (const auto* prompt = record.as<PromptRecorded>()) {
    const bool fromTranscript = recovered != nullptr && recovered->by != RecoveredBy::VeritioImport;
    view.prompts.push_back({record.seq, record.at, record.occurredAt(), prompt->prompt, fromTranscript});
  }
  if (const auto* called = record.as<ToolCalled>(); called != nullptr && called->taskId) {
    view.callsByTask.insert_or_assign(*called->taskId, called->toolCallId);
  }
  if (const auto* notice = record.as<TaskNotified>(); notice != nullptr && notice->toolCallId) {
    view.notified.insert(*notice->toolCallId);
  }
}

}  // namespace

LogView viewLog(const Layout& layout, const Identifier& session, Count firstSeq) {
  LogView view{.firstSeq = std::max<Count>(firstSeq, 1)};
  const auto log = File::openToRead(layout.sessionLog(session));
  if (!log) return view;
  SessionFold fold(session);
  const auto visit = [&](const Record& record, std::string_view /*line*/) {
    if (!view.id) view.id = record.log;
    fold.add(record);
    note(record, view);
  };
  forEachRecord(LineReader(*log), visit, view.firstSeq);
  view.session = fold.take();
  return view;
}

}  // namespace tacet
