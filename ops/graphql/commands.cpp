#include "ops/graphql/commands.h"

namespace tacet {

std::vector<Command> graphqlCommands() { return {}; }

}  // namespace tacet
