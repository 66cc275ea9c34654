#pragma once

#include "ops/cli/command.h"
#include "ops/graphql/endpoint.h"

namespace tacet {

/// `query` and `schema`.
std::vector<Command> graphqlCommands();

Option contentOption();
/// Throws if `--content` is given and the settings forbid it.
ContentAccess contentAccessFor(const Invocation& call);

}  // namespace tacet
