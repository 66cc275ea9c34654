#include "hook/outcome.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "config/text.h"
#include "hook/clients/claude_code/payload.h"

namespace tacet {
namespace {

using claude_code::element;

constexpr std::size_t kShortResponseBytes = 300;
constexpr std::size_t kShortErrorBytes = 2000;
constexpr std::string_view kRejection = "<tool_use_error>";

bool isRefusal(std::string_view text) {
  constexpr auto kRefusals = std::to_array<std::string_view>({
      kRejection,
      "Permission to use ",
      "Permission for this action ",
      "Permission for this tool use was denied",
      "Claude requested permissions to ",
      "The user doesn't want to proceed with this tool use",
      "The user doesn't want to take this action",
      "This command requires approval",
      "PreToolUse:",
      "Hook PreToolUse:",
  });
  return std::ranges::any_of(kRefusals, [text](auto opening) { return text.starts_with(opening); });
}

bool isKnownError(std::string_view response) {
  constexpr auto kOpenings =
      std::to_array<std::string_view>({"error:", "fatal:", "permission denied", "file does not exist",
                                       "command failed", "command timed out", "mcp error"});
  constexpr auto kEndings = std::to_array<std::string_view>(
      {": command not found", ": no such file or directory", ": permission denied"});
  if (response.size() > kShortResponseBytes) return false;
  const std::string text = lowercased(trimmed(response));
  return std::ranges::any_of(kOpenings, [&](auto opening) { return text.starts_with(opening); }) ||
         (!contains(text, "\n") &&
          std::ranges::any_of(kEndings, [&](auto end) { return text.ends_with(end); }));
}

bool flagsAnError(Json object) {
  const Json error = object["error"];
  return object.firstOf({"is_error", "isError"}).boolean() == true || object["success"].boolean() == false ||
         object["interrupted"].boolean() == true || !trimmed(error.text()).empty() ||
         error.boolean() == true || !error.members().empty() || error.at(0).present();
}

void gatherErrorText(Json value, int depth, std::string& text) {
  if (text.size() > kShortErrorBytes) return;
  if (const auto part = value.string()) text.append(part->substr(0, kShortErrorBytes + 1)).push_back('\n');
  if (depth == 0) return;
  for (const Json item : value.items()) gatherErrorText(item, depth - 1, text);
  for (const char* key : {"error", "message", "text", "content", "result", "stderr"}) {
    if (value[key].given()) gatherErrorText(value[key], depth - 1, text);
  }
}

/// As whole words, since "FileNotFound" holds "enotfound".
bool hasPhrase(std::string_view text, std::string_view phrase) {
  const auto inWord = [text](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (auto at = text.find(phrase); at != std::string_view::npos; at = text.find(phrase, at + 1)) {
    if (!inWord(at - 1) && !inWord(at + phrase.size())) return true;
  }
  return false;
}

/// What both events report alike. An MCP server's text is its own, so no exit code is read from it.
Outcome measure(Json payload, Category category, std::string_view text) {
  Outcome outcome;
  const auto duration = payload.firstOf({"duration_ms", "durationMs"}).integer();
  if (duration >= 0) outcome.durationMs = duration;
  outcome.exitCode = payload["tool_response"].firstOf({"exitCode", "exit_code"}).integer();
  if (!outcome.exitCode) outcome.exitCode = payload.firstOf({"exitCode", "exit_code"}).integer();
  if (!outcome.exitCode && category == Category::Shell) outcome.exitCode = numberAfter(text, "Exit code ");
  return outcome;
}

Outcome failed(Outcome outcome, Json payload, Category category) {
  outcome.status = CallStatus::Failed;
  if (category != Category::Mcp) return outcome;
  std::string text;
  gatherErrorText(payload["error"], 4, text);
  gatherErrorText(payload["tool_response"], 4, text);
  outcome.lost = connectionLoss(text);
  return outcome;
}

TaskNotification readNotification(std::string_view block) {
  // From <result> on, the text is the subagent's own.
  block = block.substr(0, block.find("<result>"));
  TaskNotification notification{.toolCallId = std::string(element(block, "tool-use-id")),
                                .taskId = std::string(element(block, "task-id"))};
  // The summary quotes the model's description of the command, and the client's words follow that.
  auto summary = element(block, "summary");
  summary.remove_prefix(summary.rfind('"') + 1);
  notification.exitCode = numberAfter(summary, "exit code ", summary.rfind("exit code "));
  const auto status = element(block, "status");
  if (status == "completed") notification.status = CallStatus::Succeeded;
  if (status == "failed" || status == "killed" || status == "stopped")
    notification.status = CallStatus::Failed;
  return notification;
}

}  // namespace

std::string_view claude_code::element(std::string_view text, const std::string& tag) {
  const auto open = text.find("<" + tag + ">");
  if (open == std::string_view::npos) return {};
  text.remove_prefix(open + tag.size() + 2);
  return trimmed(text.substr(0, text.find("</" + tag + ">")));
}

std::optional<ConnectionLoss> connectionLoss(std::string_view error) {
  if (error.size() > kShortErrorBytes) return std::nullopt;
  const std::string text = lowercased(error);
  for (const auto phrase : kNames<ConnectionLoss>) {
    if (hasPhrase(text, phrase)) return enumNamed<ConnectionLoss>(phrase);
  }
  return std::nullopt;
}

std::optional<Count> numberAfter(std::string_view text, std::string_view label, std::size_t at) {
  if (at == std::string_view::npos || !text.substr(at).starts_with(label)) return std::nullopt;
  text = text.substr(at + label.size(), 10);
  return parseInteger(text.substr(0, text.find_first_not_of("0123456789")));
}

Outcome outcomeOfResult(Json payload, Category category) {
  const Json response = payload["tool_response"];
  const auto text = response.text();
  Outcome outcome = measure(payload, category, text.size() <= kShortResponseBytes ? text : "");
  const bool badExit = outcome.exitCode.value_or(0) != 0 && !response["exitMeaning"].given();
  if (text.starts_with(kRejection) && trimmed(text).ends_with("</tool_use_error>")) {
    outcome.status = CallStatus::Refused;
  } else if (badExit || flagsAnError(payload) || flagsAnError(response) ||
             (!outcome.exitCode && isKnownError(text))) {
    return failed(outcome, payload, category);
  } else if (category == Category::Shell && response["backgroundTaskId"].given()) {
    outcome.taskId = response["backgroundTaskId"].text();
  } else if (category == Category::Agent && response["status"].text() == "async_launched") {
    outcome.taskId = response["agentId"].text();
  } else {
    outcome.status = CallStatus::Succeeded;
  }
  return outcome;
}

Outcome outcomeOfFailure(Json payload, Category category) {
  return failed(measure(payload, category, payload["error"].text()), payload, category);
}

Outcome outcomeOfError(std::string_view text, Category category) {
  if (isRefusal(trimmed(text))) return {.status = CallStatus::Refused};
  return {.status = CallStatus::Failed,
          .exitCode = category == Category::Shell ? numberAfter(text, "Exit code ") : std::nullopt,
          .lost = category == Category::Mcp ? connectionLoss(text) : std::nullopt};
}

CallStatus statusOfBatchResponse(Json response) {
  const auto text = response.isArray() ? response.at(0)["text"].text() : response.text();
  return isRefusal(trimmed(text)) ? CallStatus::Refused : CallStatus::Unknown;
}

std::vector<TaskNotification> notificationsIn(std::string_view prompt) {
  constexpr std::string_view kOpen = "<task-notification>";
  constexpr std::string_view kClose = "</task-notification>";
  constexpr std::size_t kMost = 256;
  std::vector<TaskNotification> notifications;
  for (prompt = trimmed(prompt); prompt.starts_with(kOpen) && notifications.size() < kMost;) {
    const auto end = prompt.find(kClose);
    if (end == std::string_view::npos) break;
    notifications.push_back(readNotification(prompt.substr(0, end)));
    prompt = trimmed(prompt.substr(end + kClose.size()));
  }
  return notifications;
}

}  // namespace tacet
