#include "ops/query/commands.h"

namespace tacet {

std::vector<Command> queryCommands() {
  return {sessionsCommand(), showCommand(), eventsCommand(), whoCommand(), coverageCommand(), statsCommand()};
}

}  // namespace tacet
