#include "ops/custody/disk_room.h"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>

#include "store/file.h"

namespace tacet {

bool hasRoom(const std::string& folder, std::int64_t bytes) {
  // Some file systems count nothing, and say zero.
  if (struct statvfs disk{}; ::statvfs(folder.c_str(), &disk) == 0 && disk.f_blocks > 0) {
    const std::uint64_t blocks = ::geteuid() == 0 ? disk.f_bfree : disk.f_bavail;
    if (blocks * disk.f_frsize < static_cast<std::uint64_t>(bytes) || (disk.f_files > 0 && disk.f_ffree == 0))
      return false;
  }
#ifdef O_TMPFILE
  // A quota shows only in a write.
  const File probe(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600), folder);
  if (probe.fd() < 0 || ::write(probe.fd(), "", 1) < 0) return errno != ENOSPC && errno != EDQUOT;
#endif
  return true;
}

}  // namespace tacet
