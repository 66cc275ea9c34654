#pragma once

#include <string>

#include "store/error.h"

namespace tacet {

/// What a person gave is wrong, rather than the work having failed.
inline Error usageError(const std::string& message) {
  return Error(message, Error::Kind::Usage);
}

}  // namespace tacet
