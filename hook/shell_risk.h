#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "store/risk.h"

namespace tacet {

struct ShellSignals {
  std::optional<Risk> risk;       ///< The most severe class that any part of the command falls in.
  std::vector<Program> programs;  ///< In the vocabulary's order, each once.
};

/// Classifies a shell command by what it runs, not by the words it mentions. Nothing is executed or
/// expanded. Any text is accepted, and the time taken is linear in its length.
ShellSignals classifyCommand(std::string_view command);

}  // namespace tacet
