#include "hook/clients/event_reading.h"

#include <algorithm>

#include "hook/shell_reach.h"

namespace tacet {

std::optional<Hash> hashIfGiven(Json value) {
  return value.given() ? std::optional(value.contentHash()) : std::nullopt;
}

std::string textMember(Json value, HookEvent& event) {
  if (value.given() && !value.string()) event.wronglyTyped = true;
  return std::string(value.text());
}

HookEvent beginEvent(const Client& client, std::string_view session, std::string_view name, Json members) {
  const EventType& type = client.eventNamed(name);
  const auto member = [members](std::string_view key) { return key.empty() ? Json() : members[key]; };
  HookEvent event{.name = std::string(name), .sessionId = std::string(session), .runtime = client.runtime};
  if (type.kind == EventKind::Ignored) return event;
  const bool lacksPrompt =
      type.kind == EventKind::Prompt && !type.messageKey.empty() && !member(type.messageKey).string();
  event.wronglyTyped = session.empty() || name.empty() || lacksPrompt;
  if (event.wronglyTyped) return event;
  event.kind = type.kind;
  event.partlyRead = type.kind == EventKind::Unknown || type.kind == EventKind::ToolBatch;
  event.message = hashIfGiven(member(type.messageKey));
  event.detail = wordOrOther<Detail>(member(type.detailKey));
  event.subject = textMember(member(type.nameKey), event);
  return event;
}

bool isKnown(const HookEvent& event) {
  return event.kind != EventKind::Ignored && event.kind != EventKind::Unknown;
}

bool concernsACall(const HookEvent& event) {
  return event.kind == EventKind::ToolRequest || event.kind == EventKind::ToolResult ||
         event.kind == EventKind::ToolFailure;
}

CallReport* addCall(const Client& client, HookEvent& event, std::string id, std::string tool, Json input,
                    std::string_view folder) {
  if (tool.empty()) {
    event.wronglyTyped = true;
    return nullptr;
  }
  CallReport& call = event.calls.emplace_back(client.describeCall(std::move(id), std::move(tool), input));
  if (call.traits.category == Category::Shell) {
    if (input.given() && !input.isObject()) event.wronglyTyped = true;
    call.reach = reachOf(input["command"].text());
    if (!folder.empty() && folder != event.cwd) call.reach.starts.emplace_back(folder);
  }
  return &call;
}

Outcome failureWith(std::string_view error, Category category) {
  return {.status = CallStatus::Failed,
          .lost = category == Category::Mcp ? connectionLoss(error) : std::nullopt};
}

Outcome outcomeOfExitCode(Count exitCode) {
  return {.status = exitCode == 0 ? CallStatus::Succeeded : CallStatus::Failed, .exitCode = exitCode};
}

NamedCapability mcpToolIn(std::string_view name, char separator, std::span<const std::string> servers) {
  std::size_t end = std::ranges::count(name, separator) == 1 ? name.find(separator) : 0;
  for (const std::string& server : servers) {
    if (name.starts_with(server + separator)) end = std::max(end, server.size());
  }
  if (end == 0 || end + 1 == name.size()) return {CapabilityKind::Mcp, std::string(name)};
  return {CapabilityKind::Mcp, std::string(name.substr(end + 1)), std::string(name.substr(0, end))};
}

Hash announcementOf(std::string_view tool, const std::optional<Hash>& input) {
  return sha256(std::string(tool) + "\n" + input.value_or(Hash{}).text());
}

void markOccurrence(HookEvent& event, std::string_view moment) {
  if (moment.empty()) return;
  std::string text = event.name + "\n" + std::string(moment) + "\n" + event.agentId + "\n" +
                     event.message.value_or(Hash{}).text();
  for (const CallReport& call : event.calls)
    text += call.tool + call.input.value_or(Hash{}).text() + call.output.value_or(Hash{}).text();
  event.occurrence = sha256(text);
}

}  // namespace tacet
