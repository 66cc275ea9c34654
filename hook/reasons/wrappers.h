#pragma once

// Programs that run another program.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "hook/shell_arguments.h"

namespace tacet {

/// Whose files a command's paths name.
enum class RunsOn : std::uint8_t { ThisMachine, Container, OtherMachine };

/// The other program is named after the wrapper's options and `ownOperands` other words.
struct Wrapper {
  /// How its last arguments are run: as they are, or joined and read by a shell.
  enum class Runs : std::uint8_t { Command, Script };

  std::string_view program;
  std::string_view subcommand = {};
  int ownOperands = 0;
  RunsOn place = RunsOn::ThisMachine;
  Runs runs = Runs::Command;
};
std::span<const Wrapper> wrappers();

struct Wrapped {
  Wrapper wrapper;
  Words command;  ///< The end of the wrapper's arguments. It may start with assignments.
};

/// Nothing if the program, with these arguments, runs no other.
std::optional<Wrapped> unwrap(std::string_view program, Words arguments);

}  // namespace tacet
