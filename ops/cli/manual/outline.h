#pragma once

// The command table as the man pages and the completions need it.

#include "ops/cli/command.h"

namespace tacet {

struct OutlinedCommand {
  std::string path;  ///< `tacet spool drain`
  const Command* command;
};

/// The command and all those under it, each before its own. They point into `command`.
std::vector<OutlinedCommand> outline(const Command& command, const std::string& path);

bool isPositional(const Option& option);
bool takesValue(const Option& option);
bool isRequired(const Option& option);
bool isRepeatable(const Option& option);
/// Going by what its value is called.
bool takesPath(const Option& option);
/// `-o` and `--output`.
std::vector<std::string_view> spellingsOf(const Option& option);
/// What its value is called.
std::string_view valueName(const Option& option);

/// With a backslash before each of the `special` characters.
std::string backslashed(std::string_view text, std::string_view special);

}  // namespace tacet
