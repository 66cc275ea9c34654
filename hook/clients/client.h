#pragma once

// All that the hook knows of one client. Each is constant data in a folder of its own, and a row in table.h.
// What only `tacet` needs, its transcripts and its registration, is in ops/clients/.

#include <span>
#include <string>
#include <string_view>

#include "hook/event.h"

namespace tacet {

/// In seconds. Above the hook's own worst case: the longest scan that can be set plus the wait for a lock.
inline constexpr int kHookTimeout = 30;

/// A tool that comes with a client.
struct BuiltInTool {
  std::string_view name;
  Category category = Category::Other;
  /// For a tool that edits one file, the input member that names it.
  std::string_view editedPathKey;
  /// For a tool that edits several.
  std::vector<EditTarget> (*editTargets)(Json input) = nullptr;
  /// For a tool that starts a skill or a subagent.
  NamedCapability (*capability)(Json input) = nullptr;
};

struct Client {
  Runtime runtime;
  std::string_view title;            ///< Its name in a sentence.
  std::string_view folderName;       ///< Of its own folder, in the home folder and in a project.
  std::string_view folderVariable;   ///< Moves its own folder.
  std::string_view projectVariable;  ///< Tells its hooks the project's folder.
  std::string_view variablesFile;    ///< In its folder in a project: the JSON whose `env` it gives to hooks.
  std::span<const EventType> events;
  std::span<const BuiltInTool> tools;

  /// Whether a payload has its mark. Null if it has none.
  bool (*sent)(Json payload) = nullptr;
  /// The event, with its calls and their outcomes. Null if it runs no hook. Never throws for what the payload
  /// holds.
  HookEvent (*read)(const Client& client, Json payload) = nullptr;

  /// It may take a hook's failure or output for a refusal, so the hook must exit 0 in silence.
  bool failsClosed = false;
  /// Is set for its hooks. An agent that it starts inherits it, so it does not tell who sent a payload.
  std::string_view hookVariable;
  /// Where `folderVariable` names a folder further up: the way from there to its own.
  std::string_view folderInVariable;
  /// For a tool that is not its own, the MCP tool that the name spells, if any. Null if it spells them as the
  /// default client does.
  std::optional<NamedCapability> (*mcpToolNamed)(std::string_view name) = nullptr;
  /// It does not wait for a session's start to be recorded, so the first prompt and calls may come before.
  bool startMayBeLate = false;

  /// Its own event, else the default client's, else one of kind `Unknown`.
  const EventType& eventNamed(std::string_view name) const;
  /// A call's traits, capability and edits. Clients borrow each other's tools, so a name that is not its own
  /// is looked up in every other's.
  CallReport describeTool(std::string_view name, Json input = {}) const;
  /// The same, with the work that grows with the input: its hash, and a command's risk.
  CallReport describeCall(std::string id, std::string tool, Json input) const;
  /// `configured`, else by its variable, else in the home folder. Empty if none of them is set.
  std::string folder(const std::string& configured = {}) const;
};

}  // namespace tacet
