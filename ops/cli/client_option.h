#pragma once

#include "ops/cli/command.h"
#include "ops/clients/table.h"

namespace tacet {

/// `--client NAME` and the flags that stand for it, before `others`. `unnamed` is the default, for the help.
std::vector<Option> withClientOptions(std::string_view unnamed, const std::vector<Option>& others);

/// The one client that they name, or all if they name none. An unknown name is a usage error.
std::vector<const Registration*> chosenClients(const Invocation& call);

}  // namespace tacet
