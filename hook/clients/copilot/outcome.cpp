#include "hook/clients/copilot/outcome.h"

#include <algorithm>
#include <array>

#include "config/text.h"
#include "hook/clients/event_reading.h"

namespace tacet::copilot {
namespace {

/// Removes `opening` from the start of `text`, if it is there.
bool skip(std::string_view& text, std::string_view opening) {
  if (!text.starts_with(opening)) return false;
  text.remove_prefix(opening.size());
  return true;
}

/// The number between the last `label` and an `ending` that ends the text.
std::optional<Count> finalNumber(std::string_view text, std::string_view label, char ending) {
  const auto at = text.rfind(label);
  if (at == std::string_view::npos || !text.ends_with(ending)) return std::nullopt;
  text.remove_suffix(1);
  return parseInteger(text.substr(at + label.size()));
}

/// As `Shell command "TITLE" (shellId: ID) has exited with exit code 3.`, where the model chose the title.
std::optional<TaskNotification> shellNotification(std::string_view message, std::string_view title) {
  constexpr std::string_view kIdLabel = "\" (shellId: ";
  takeUntil(message, '"');
  if (!skip(message, std::string(title) + std::string(kIdLabel))) {
    const auto at = message.find(kIdLabel);
    if (at == std::string_view::npos || at != message.rfind(kIdLabel)) return std::nullopt;
    message.remove_prefix(at + kIdLabel.size());
  }
  TaskNotification notification{.taskId = std::string(message.substr(0, message.rfind(") has ")))};
  if (message.ends_with(") has completed successfully.")) notification.status = CallStatus::Succeeded;
  notification.exitCode = finalNumber(message, " with exit code ", '.');
  if (notification.exitCode) notification.status = outcomeOfExitCode(*notification.exitCode).status;
  return notification;
}

/// As `Agent "ID" (TYPE) has finished processing and is now idle.`
TaskNotification agentNotification(std::string_view message) {
  takeUntil(message, '"');
  TaskNotification notification{.taskId = std::string(takeUntil(message, '"'))};
  takeUntil(message, ')');
  if (message.starts_with(" has completed successfully") || message.starts_with(" has finished processing"))
    notification.status = CallStatus::Succeeded;
  if (message.starts_with(" has failed")) notification.status = CallStatus::Failed;
  return notification;
}

}  // namespace

Outcome outcomeOfCommand(std::string_view text) {
  text = trimmed(text);
  std::string_view line = text.substr(text.rfind('\n') + 1);
  if (!line.ends_with('>')) return {};
  if (line.starts_with("<shellId: ") || line.starts_with("<detached command with shellId: ")) {
    const auto exitCode = finalNumber(line, " completed with exit code ", '>');
    return exitCode ? outcomeOfExitCode(*exitCode) : Outcome{};
  }
  line.remove_suffix(1);
  if (skip(line, "<command started in background with shellId: ") ||
      skip(line, "<command started in detached background with shellId: "))
    return {.taskId = std::string(line)};
  if (skip(line, "<command with shellId: "))
    return {.taskId = std::string(line.substr(0, line.rfind(" is still running after ")))};
  return {};
}

Outcome outcomeOfErrorText(std::string_view error, Category category) {
  // An MCP server's words come after the client's. A bad argument is reported as `"NAME": FAULT`.
  constexpr auto kRefusals = std::to_array<std::string_view>(
      {"Tool '", "\"", "Multiple validation errors", "Command not executed."});
  if (std::ranges::any_of(kRefusals, [error](auto opening) { return error.starts_with(opening); }))
    return {.status = CallStatus::Refused};
  return failureWith(error, category);
}

Outcome outcomeOfAnswer(std::string_view text, Category category, std::string_view mode) {
  if (category == Category::Shell) {
    const Outcome outcome = outcomeOfCommand(text);
    // The model names the shell, and a name with a line break can make a start look like an end.
    return mode == "async" && outcome.exitCode ? Outcome{} : outcome;
  }
  if (category != Category::Agent || mode != "background") return {.status = CallStatus::Succeeded};
  if (!skip(text, "Agent started in background with agent_id: ")) return {};
  return {.taskId = std::string(text.substr(0, text.find(". ")))};
}

std::optional<TaskNotification> endReportedBy(std::string_view tool, std::string_view shellId,
                                              std::string_view text) {
  const std::string task(shellId);
  if (tool == "stop_bash" && trimmed(text) == "<command with id: " + task + " stopped>")
    return TaskNotification{.taskId = task};
  const Outcome ended = tool == "read_bash" ? outcomeOfCommand(text) : Outcome{};
  if (!ended.exitCode) return std::nullopt;
  return TaskNotification{.taskId = task, .status = ended.status, .exitCode = ended.exitCode};
}

std::optional<TaskNotification> notificationIn(Json payload) {
  const auto type = payload["notification_type"].text();
  const auto message = payload["message"].text();
  if (type == "shell_completed" || type == "shell_detached_completed")
    return shellNotification(message, payload["title"].text());
  if (type == "agent_completed" || type == "agent_idle") return agentNotification(message);
  return std::nullopt;
}

}  // namespace tacet::copilot
