#include "ops/query/commands.h"

namespace tacet {

std::vector<Command> queryCommands() { return {sessionsCommand(), showCommand(), whoCommand(), statsCommand()}; }

}  // namespace tacet
