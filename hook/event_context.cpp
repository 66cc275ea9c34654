#include "hook/event_context.h"

#include <unistd.h>

#include <set>

#include "hook/history.h"

namespace tacet {
namespace {

/// The file holds the id of the session that is no subagent's, however deep this one is.
std::string parentNotePath(const Store& store, const std::string& agent) {
  return store.layout().cache() + "/subagents/" + store.linkKey().digest(Linkable::Name, agent).value.text();
}

/// A subagent's brief is no person's prompt, nor is its stop the turn's.
EventKind kindForSubagent(EventKind kind) {
  switch (kind) {
    case EventKind::Stop:
      return EventKind::SubagentStop;
    case EventKind::Prompt:
    case EventKind::StopFailure:
      return EventKind::Minor;
    case EventKind::SessionStart:
    case EventKind::SessionEnd:
      return EventKind::Ignored;
    default:
      return kind;
  }
}

}  // namespace

void foldIntoParentSession(HookEvent& event, const Store& store) {
  if (const auto parent = Identifier::parse(readFile(parentNotePath(store, event.sessionId)).value_or(""))) {
    if (event.agentId.empty()) {
      event.agentId = event.sessionId;
      event.kind = kindForSubagent(event.kind);
    }
    event.sessionId = parent->text();
  }
  if (event.kind != EventKind::SubagentStart || event.agentId.empty() || event.agentId == event.sessionId)
    return;
  const std::string note = parentNotePath(store, event.agentId);
  replaceFile(note, store.linkKey().identifier(event.sessionId).text(), Durability::Unsynced,
              note + "." + std::to_string(::getpid()));
}

void countBackgroundTasks(HookEvent& event, const Store& store) {
  const auto log = File::openToRead(store.layout().sessionLog(store.linkKey().identifier(event.sessionId)));
  if (!log) return;
  const History history{LineReader(*log)};
  const auto start = history.newest(SessionStarted::kAction, Lookback::Far,
                                    [](const Record& record) { return record.recovered() == nullptr; });
  std::set<Identifier> running;
  history.newest("\"taskId\"", Lookback::Far, [&](const Record& record) {
    if (start && record.seq < start->seq) return true;
    const auto* called = record.as<ToolCalled>();
    if (called != nullptr && !called->recovered) running.insert(called->toolCallId);
    return false;
  });
  if (running.empty()) return;
  history.newest(TaskNotified::kAction, Lookback::Far, [&running](const Record& record) {
    const auto* notified = record.as<TaskNotified>();
    if (notified != nullptr && notified->toolCallId) running.erase(*notified->toolCallId);
    return running.empty();
  });
  event.backgroundTasks = std::ssize(running);
}

}  // namespace tacet
