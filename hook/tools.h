#pragma once

// What a tool's name says about it, whichever client's it is. Each lists its own in clients/.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/json.h"
#include "store/vocabulary.h"

namespace tacet {

struct ToolTraits {
  Category category = Category::Other;
  std::string_view editedPathKey;  ///< For a tool that edits one file, the input member that names it.
  bool builtIn = false;            ///< The name is the client's, so it is safe to keep whatever happened.
};

ToolTraits traitsOf(std::string_view tool);

/// A file that a call is to change.
struct EditTarget {
  std::string path;
  FileAction action = FileAction::Modified;  ///< As far as the input says.
  std::vector<std::string> texts = {};  ///< What the input says is to be written, where that can be read.
  bool amended = false;                 ///< The client says that a person changed that before approving it.
};

/// The file that an edit names, or each that a patch does. A move is a deletion and a creation.
std::vector<EditTarget> editTargetsOf(std::string_view tool, Json input);

/// A capability as the payload spells it, before its names are checked.
struct NamedCapability {
  CapabilityKind kind{};
  std::string name;
  std::string server;
  std::string agentName;  ///< What the model calls the agent that it starts.
  bool unchecked =
      false;  ///< The client accepts any text as `name`, so success does not show that it exists.
  bool serverAnnounced = false;  ///< An earlier event has its server as `subject`. See `announcementOf`.

  auto operator<=>(const NamedCapability&) const = default;
};

/// The MCP tool, skill or subagent type that a call uses. Nothing for other tools, or if the call names none.
std::optional<NamedCapability> capabilityOf(std::string_view tool, Json input = {});

/// What a SessionStart payload lists as available, in ccgrapher's order, each once.
std::vector<NamedCapability> inventoryOf(Json payload);

}  // namespace tacet
