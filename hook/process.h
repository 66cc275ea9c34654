#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tacet {

struct ProgramCall {
  std::vector<std::string> arguments;  ///< The first is looked up in PATH.
  std::vector<std::string>
      environment;  ///< All of it, as NAME=value. The hook's own holds the client's API key.
};

/// NAME=value for each of these variables that is set.
std::vector<std::string> inheritedVariables(const std::vector<std::string>& names);

/// Feeds it `input`, hands over its output as it comes, and discards its errors. Returns the exit status, 127
/// if it could not be started, or nothing if the deadline passed and it was killed with its children.
std::optional<int> runProgram(const ProgramCall& call, std::string_view input,
                              const std::function<void(std::string_view)>& onOutput,
                              std::chrono::steady_clock::time_point deadline);

/// Starts it in a session of its own with /dev/null for its standard descriptors, and does not wait. Its only
/// other descriptor is `fd`, under the number `as`.
void startDetached(const ProgramCall& call, int fd, int as);

}  // namespace tacet
