#pragma once

// What goes to stderr whichever front is running: a server's log, warnings and progress.

#include <chrono>
#include <functional>
#include <string_view>

namespace tacet {

/// One line on stderr that is rewritten as work goes on, and cleared at its end. Silent off a terminal.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// At most ten times a second, so it can be called for each item.
  void show(std::string_view text);

 private:
  std::chrono::steady_clock::time_point shown_;
};

/// After the program's name.
void printError(std::string_view message);
/// On this thread, `printError` calls that instead. An empty one ends it.
void divertErrors(std::function<void(std::string_view)> take);

}  // namespace tacet
