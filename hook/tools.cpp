#include "hook/tools.h"

#include <algorithm>
#include <set>
#include <utility>

#include "config/text.h"
#include "hook/clients/table.h"
#include "hook/reasons/file_tools.h"

namespace tacet {
namespace {

constexpr std::string_view kMcpPrefix = "mcp__";

std::vector<std::string> textsToWrite(Json input) {
  std::vector<std::string> texts;
  const auto take = [&texts](Json edit) {
    if (const auto text =
            edit.firstOf({"content", "file_text", "new_string", "newString", "new_str"}).string())
      texts.emplace_back(*text);
  };
  take(input);
  for (const Json edit : input["edits"].items()) take(edit);
  return texts;
}

std::optional<NamedCapability> named(CapabilityKind kind, std::string_view name,
                                     std::string_view server = {}) {
  if (name.empty() || (kind == CapabilityKind::Mcp && server.empty())) return std::nullopt;
  return NamedCapability{kind, std::string(name), std::string(server)};
}

/// Reads ccgrapher's own spelling: `mcp:server/tool`, `skill:name` or `agent:type`.
std::optional<NamedCapability> fromId(std::string_view id) {
  std::string_view rest = id;
  const auto kind = enumNamed<CapabilityKind>(takeUntil(rest, ':')).value_or(CapabilityKind::Other);
  const auto server = kind == CapabilityKind::Mcp ? takeUntil(rest, '/') : "";
  const auto capability = kind == CapabilityKind::Other ? std::nullopt : named(kind, rest, server);
  return capability ? capability : named(CapabilityKind::Other, id);
}

/// An inventory entry is a string, or an object that has one of these members.
std::string_view entryName(Json entry, std::initializer_list<std::string_view> keys) {
  return trimmed(entry.isObject() ? entry.firstOf(keys).text() : entry.text());
}

std::optional<NamedCapability> mcpCapability(std::string_view serverAndTool) {
  const auto split = serverAndTool.find("__");
  if (split == std::string_view::npos) return std::nullopt;
  return named(CapabilityKind::Mcp, serverAndTool.substr(split + 2), serverAndTool.substr(0, split));
}

const BuiltInTool* findTool(const Client& client, std::string_view name) {
  const auto found = std::ranges::find(client.tools, name, &BuiltInTool::name);
  return found == client.tools.end() ? nullptr : &*found;
}

}  // namespace

CallReport Client::describeTool(std::string_view name, Json input) const {
  if (name.starts_with(kMcpPrefix)) {
    return {.traits = {Category::Mcp}, .capability = mcpCapability(name.substr(kMcpPrefix.size()))};
  }
  const BuiltInTool* tool = findTool(*this, name);
  if (tool == nullptr && mcpToolNamed != nullptr) {
    if (auto mcp = mcpToolNamed(name)) return {.traits = {Category::Mcp}, .capability = std::move(mcp)};
  }
  if (tool == nullptr) tool = findTool(clientOf(kDefaultRuntime), name);
  for (const Client* other : kClients) {
    if (tool == nullptr) tool = findTool(*other, name);
  }
  if (tool == nullptr) return {};

  CallReport call{.traits = {tool->category, tool->editedPathKey, true}};
  if (tool->capability != nullptr) call.capability = tool->capability(input);
  // The client's own tools for resources take the server as an argument.
  if (tool->category == Category::Mcp && !call.capability)
    call.capability = named(CapabilityKind::Mcp, name, input.firstOf({"server", "serverName"}).text());
  if (call.capability && call.capability->name.empty()) call.capability.reset();
  if (tool->editTargets != nullptr) call.edits = tool->editTargets(input);
  const auto path = tool->editedPathKey.empty() ? "" : input[tool->editedPathKey].text();
  if (!path.empty())
    call.edits.push_back({.path = std::string(path),
                          .texts = textsToWrite(input),
                          .amended = input["modified_by_user"].boolean() == true});
  return call;
}

CallReport Client::describeCall(std::string id, std::string tool, Json input) const {
  CallReport call = describeTool(tool, input);
  call.id = std::move(id);
  call.tool = std::move(tool);
  if (input.given()) call.input = input.contentHash();
  if (call.traits.category == Category::Shell) {
    call.shell = classifyCommand(input["command"].text());
    call.clues = std::exchange(call.shell.clues, {});
    if (input["dangerouslyDisableSandbox"].boolean() == true)
      call.clues.reasons.push_back(CallReason::CheckBypassed);
    call.clues.start = input.firstOf({"workdir", "dir_path", "working_directory", "cwd"}).text();
  } else if (call.traits.category == Category::File || call.traits.category == Category::Search) {
    call.clues = cluesOfFileTool(call, input);
  }
  return call;
}

CallReport describeCall(std::string id, std::string tool, Json input) {
  return clientOf(kDefaultRuntime).describeCall(std::move(id), std::move(tool), input);
}

ToolTraits traitsOf(std::string_view tool) {
  return clientOf(kDefaultRuntime).describeTool(tool).traits;
}

std::vector<EditTarget> editTargetsOf(std::string_view tool, Json input) {
  return clientOf(kDefaultRuntime).describeTool(tool, input).edits;
}

std::optional<NamedCapability> capabilityOf(std::string_view tool, Json input) {
  return clientOf(kDefaultRuntime).describeTool(tool, input).capability;
}

std::vector<NamedCapability> inventoryOf(Json payload) {
  std::vector<NamedCapability> inventory;
  std::set<NamedCapability> seen;
  const auto add = [&](const std::optional<NamedCapability>& capability) {
    if (capability && seen.insert(*capability).second) inventory.push_back(*capability);
  };
  for (const Json entry : payload["capabilities"].items()) {
    add(fromId(entryName(entry, {"id", "capability", "name"})));
  }
  for (const Json entry : payload["tools"].items()) add(capabilityOf(entryName(entry, {"name"})));
  for (const Json server : payload.firstOf({"mcp_servers", "mcpServers"}).items()) {
    for (const Json tool : server["tools"].items()) {
      add(named(CapabilityKind::Mcp, entryName(tool, {"name"}), entryName(server, {"name", "server"})));
    }
  }
  for (const Json entry : payload["skills"].items()) {
    add(named(CapabilityKind::Skill, entryName(entry, {"name", "skill"})));
  }
  for (const Json entry : payload.firstOf({"agents", "subagents"}).items()) {
    add(named(CapabilityKind::Agent, entryName(entry, {"type", "subagent_type", "name"})));
  }
  return inventory;
}

}  // namespace tacet
