#include "store/platform.h"

#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#include <sys/sysctl.h>
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

#include "store/error.h"

namespace tacet {
namespace {

std::int64_t nanoseconds(const timespec& time) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
}

}  // namespace

int syncToDisk(int fd) {
#ifdef __APPLE__
  // Some file systems, such as network ones, have no full sync. A failed write must still be reported.
  if (::fcntl(fd, F_FULLFSYNC) == 0) return 0;
  return errno == EIO || errno == ENOSPC || errno == EDQUOT ? -1 : ::fsync(fd);
#else
  return ::fdatasync(fd);
#endif
}

std::string executablePath() {
  std::array<char, PATH_MAX> link{"/proc/self/exe"};
#ifdef __APPLE__
  auto size = static_cast<std::uint32_t>(link.size());
  _NSGetExecutablePath(link.data(), &size);
#endif
  std::array<char, PATH_MAX> resolved{};
  if (::realpath(link.data(), resolved.data()) == nullptr)
    throw Error("cannot find this program's own path", Error::Failure::Io);
  return resolved.data();
}

std::string bootId() {
  std::array<char, 64> id{};
#ifdef __APPLE__
  std::size_t size = id.size() - 1;
  if (::sysctlbyname("kern.bootsessionuuid", id.data(), &size, nullptr, 0) != 0) return {};
#else
  const int fd = ::open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
  if (fd < 0) return {};
  const bool known = ::read(fd, id.data(), id.size() - 1) > 0;
  ::close(fd);
  if (!known) return {};
#endif
  return id.data();
}

void fillRandom(std::span<std::uint8_t> bytes) {
  if (::getentropy(bytes.data(), bytes.size()) != 0)
    throw Error("the system gave no random bytes", Error::Failure::Io);
}

int closeOthersOnSpawn([[maybe_unused]] posix_spawn_file_actions_t& actions, [[maybe_unused]] int first) {
#ifdef __APPLE__
  return POSIX_SPAWN_CLOEXEC_DEFAULT;
#else
  posix_spawn_file_actions_addclosefrom_np(&actions, first);
  return 0;
#endif
}

std::int64_t modifiedNanoseconds(const struct stat& status) {
  return nanoseconds(status.st_mtim);
}

std::int64_t changedNanoseconds(const struct stat& status) {
  return nanoseconds(status.st_ctim);
}

}  // namespace tacet
