#include "ops/team/file_version.h"

#include "store/platform.h"

namespace tacet {

std::optional<FileVersion> versionOfFile(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileVersion{static_cast<std::int64_t>(status.st_ino), status.st_size, modifiedNanoseconds(status),
                     changedNanoseconds(status)};
}

}  // namespace tacet
