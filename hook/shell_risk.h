#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/risk.h"

namespace tacet {

enum class PathUse : std::uint8_t { Named, Read, Written, Removed, RemovedTree };

struct UsedPath {
  PathUse use{};
  std::string path;  ///< As it is spelled, from where the call starts. `$` marks what only a shell can tell.
  bool remote = false;  ///< It is on another machine.

  auto operator<=>(const UsedPath&) const = default;
};

/// What a call's input says that bears on its reasons. The names are private, and never recorded.
struct CallClues {
  std::vector<CallReason> reasons;  ///< Those that depend on no path.
  std::vector<UsedPath> paths;
  std::vector<std::string> programs;
  std::string start;          ///< The folder that it starts in, if it names one.
  bool namesTheHook = false;  ///< It mentions the hook, or the setting that turns hooks off.
};

struct ShellSignals {
  std::optional<Risk> risk;       ///< The most severe class that any part of the command falls in.
  std::vector<Program> programs;  ///< In the vocabulary's order, each once.
  CallClues clues;
};

/// Classifies a shell command by what it runs, not by the words it mentions. Nothing is executed or
/// expanded. Any text is accepted, and the time taken is linear in its length.
ShellSignals classifyCommand(std::string_view command);

}  // namespace tacet
