#include "config/secret_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "config/text.h"

namespace tacet {

std::optional<std::string> readSecretFile(const std::string& path) {
  const int fd = ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) return std::nullopt;
  std::array<char, 4097> buffer{};
  struct stat status {};
  errno = EINVAL;  // Stands for a file that is too long or not a regular one.
  const bool regular = ::fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
  const ssize_t size = regular ? ::read(fd, buffer.data(), buffer.size()) : -1;
  const int cause = errno;
  ::close(fd);
  errno = cause;
  if (size < 0 || size == static_cast<ssize_t>(buffer.size())) return std::nullopt;
  return std::string(trimmed(withoutBom({buffer.data(), static_cast<std::size_t>(size)})));
}

}  // namespace tacet
