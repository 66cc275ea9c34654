#include "hook/tools.h"

#include <algorithm>
#include <array>
#include <set>

#include "config/text.h"

namespace tacet {
namespace {

constexpr std::string_view kMcpPrefix = "mcp__";

struct BuiltIn {
  std::string_view name;
  Category category;
  std::string_view editedPathKey;
};

using enum Category;
constexpr auto kBuiltIns = std::to_array<BuiltIn>({
    {"Bash", Shell},
    {"PowerShell", Shell},
    {"Monitor", Shell},
    {"BashOutput", Task},
    {"KillShell", Task},
    {"Read", File},
    {"NotebookRead", File},
    {"Edit", File, "file_path"},
    {"MultiEdit", File, "file_path"},
    {"Write", File, "file_path"},
    {"NotebookEdit", File, "notebook_path"},
    {"apply_patch", File},
    {"Glob", Search},
    {"Grep", Search},
    {"LS", Search},
    {"LSP", Search},
    {"ToolSearch", Search},
    {"WebFetch", Web},
    {"WebSearch", Web},
    {"Agent", Agent},
    {"Task", Agent},
    {"SendMessage", Agent},
    {"Skill", Skill},
    {"SlashCommand", Skill},
    {"ListMcpResourcesTool", Mcp},
    {"ReadMcpResourceTool", Mcp},
    {"TodoWrite", Task},
    {"TaskCreate", Task},
    {"TaskGet", Task},
    {"TaskList", Task},
    {"TaskOutput", Task},
    {"TaskStop", Task},
    {"TaskUpdate", Task},
    {"AskUserQuestion", Interaction},
    {"EnterPlanMode", Interaction},
    {"ExitPlanMode", Interaction},
    {"EnterWorktree", Other},
    {"ExitWorktree", Other},
    // Codex
    {"exec", Other},
    {"write_stdin", Task},
    {"wait", Task},
    {"update_plan", Task},
    {"view_image", File},
    {"tool_search", Search},
    {"spawn_agent", Agent},
    {"web_search", Web},
    // Hermes
    {"terminal", Shell},
    {"execute_code", Other},
    {"read_file", File},
    {"write_file", File, "path"},
    {"patch", File, "path"},
    {"search_files", Search},
    {"web_extract", Web},
    {"delegate_task", Agent},
});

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

/// A line of a file's own text starts with a space, `+` or `-`, so it is never taken for one of these.
std::vector<EditTarget> patchTargets(std::string_view patch) {
  std::vector<EditTarget> targets;
  while (!patch.empty()) {
    auto line = takeUntil(patch, '\n');
    if (!line.starts_with("*** ")) continue;
    const auto verb = takeUntil(line, ':').substr(4);
    const std::string path(trimmed(line));
    if (path.empty()) continue;
    if (verb == "Move to" && !targets.empty()) targets.back().action = FileAction::Deleted;
    if (verb == "Add File" || verb == "Move to") targets.push_back({path, FileAction::Created});
    if (verb == "Update File") targets.push_back({path, FileAction::Modified});
    if (verb == "Delete File") targets.push_back({path, FileAction::Deleted});
  }
  return targets;
}

}  // namespace

std::vector<EditTarget> editTargetsOf(std::string_view tool, Json input) {
  if (tool == "apply_patch") return patchTargets(input["command"].text());
  const auto key = traitsOf(tool).editedPathKey;
  if (key.empty() || input[key].text().empty()) return {};
  return {{std::string(input[key].text())}};
}

ToolTraits traitsOf(std::string_view tool) {
  const auto* found = std::ranges::find(kBuiltIns, tool, &BuiltIn::name);
  if (found != kBuiltIns.end()) return {found->category, found->editedPathKey, true};
  return {.category = tool.starts_with(kMcpPrefix) ? Mcp : Other};
}

std::optional<NamedCapability> capabilityOf(std::string_view tool, Json input) {
  if (tool.starts_with(kMcpPrefix)) {
    const auto rest = tool.substr(kMcpPrefix.size());
    const auto split = rest.find("__");
    if (split == std::string_view::npos) return std::nullopt;
    return named(CapabilityKind::Mcp, rest.substr(split + 2), rest.substr(0, split));
  }
  if (traitsOf(tool).category == Skill) {
    // Older clients pass the whole command line, whose arguments are content.
    auto line = trimmed(input.firstOf({"skill", "name", "command"}).text());
    if (line.starts_with('/')) line.remove_prefix(1);
    return named(CapabilityKind::Skill, input["command"].given() ? takeUntil(line, ' ') : line);
  }
  if (tool == "Agent" || tool == "Task") {
    return named(CapabilityKind::Agent, trimmed(input.firstOf({"subagent_type", "subagentType"}).text()));
  }
  return std::nullopt;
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
