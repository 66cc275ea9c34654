#pragma once

#include <functional>
#include <string>
#include <vector>

#include "store/error.h"

namespace tacet {

/// What a person gave is wrong, rather than the work having failed.
inline Error usageError(const std::string& message) {
  return Error(message, Error::Kind::Usage);
}

/// For work whose failure must not hold up the rest. Returns whether it was done, and otherwise adds to
/// `problems`.
inline bool attempted(std::vector<std::string>& problems, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    problems.emplace_back(error.what());
    return false;
  }
}

}  // namespace tacet
