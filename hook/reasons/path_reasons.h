#pragma once

// From a call's clues to its reasons and labels. It reads no file.

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hook/event.h"
#include "hook/policy.h"

namespace tacet {

/// Where a call was made. Each path is absolute, or empty if it is not known.
struct Workspace {
  std::string cwd;
  std::vector<std::string> projects;  ///< With none, no path is said to be outside.
  std::string home;
  std::string temporary;
  std::vector<std::string> recorder;  ///< The store, and the policy file.
  /// Asked about a path that is spelled as if it were outside. May be empty.
  std::function<bool(const std::string& path)> isInsideAfterAll;
};

CallReview reviewClues(const CallClues& clues, const Workspace& workspace,
                       std::span<const SensitiveLabel> sensitive);

/// For `CallClues::namesTheHook`.
bool namesTheHook(std::string_view text);

}  // namespace tacet
