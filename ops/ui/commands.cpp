#include "ops/ui/commands.h"

namespace tacet {

std::vector<Command> uiCommands() { return {}; }

}  // namespace tacet
