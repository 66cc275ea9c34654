#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/layout.h"
#include "tests/bench/timing.h"

namespace tacet::bench {

/// A file of the source tree, by its path from the top.
std::string sourcePath(const std::string& relative);
/// A program of this build.
std::string programPath(const std::string& name);

/// A throwaway home, store and git repository under `TMPDIR`, and commands that run inside them.
class Workbench {
 public:
  Workbench();
  Workbench(const Workbench&) = delete;
  ~Workbench();

  Layout layout() const { return Layout(variables.at("TACET_DIR")); }

  Command command(std::vector<std::string> arguments, std::string input = {}) const;
  Command tacet(std::vector<std::string> arguments) const;
  /// The hook with one event of `session`. `members` is more JSON members, without braces.
  Command hook(std::string_view event, std::string_view members = {}) const;
  /// The hook with the PreToolUse or PostToolUse of shell call `number`, which is 1 KB long.
  Command shellCall(std::string_view event, int number) const;
  /// Sends a start and a prompt.
  void startTurn() const;
  void shell(const std::string& script) const;

  std::string root;
  std::string project;
  std::string session = "4290b7d3-fb64-43d0-85b9-58d454e05124";
  std::map<std::string, std::string> variables;  ///< The background worker is off.
};

/// As long as the real client's.
std::string toolCallId(int number);

/// Throws unless `holds`, so that a figure is never printed for work that was not done.
void require(bool holds, const std::string& expectation);

double peakMegabytes(Command command);
std::int64_t bytesUnder(const std::string& folder);

}  // namespace tacet::bench
