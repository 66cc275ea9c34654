#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include "store/platform.h"

namespace tacet {

/// Tells whether a file has changed. It is empty for one that is absent.
struct Stamp {
  std::int64_t size = 0;
  std::int64_t changedNs = 0;
  bool operator==(const Stamp&) const = default;
};

inline Stamp stampOf(const char* path, int folder = AT_FDCWD) {
  struct stat status {};
  return ::fstatat(folder, path, &status, 0) == 0 ? Stamp{status.st_size, changedNanoseconds(status)}
                                                  : Stamp{};
}

}  // namespace tacet
