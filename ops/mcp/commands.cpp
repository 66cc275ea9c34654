#include "ops/mcp/commands.h"

namespace tacet {

std::vector<Command> mcpCommands() { return {}; }

}  // namespace tacet
