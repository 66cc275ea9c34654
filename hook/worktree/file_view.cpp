#include "hook/worktree/file_view.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "store/file.h"
#include "store/platform.h"
#include "store/timestamp.h"

namespace tacet {
namespace {

// The coarsest clock that a file system in use keeps.
constexpr std::int64_t kSettlesAfterMs = 2000;

std::optional<Hash> hashRegularFile(const std::string& path, std::int64_t size, Deadline deadline) {
  const File file(::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC), path);
  if (file.fd() < 0) return std::nullopt;
  std::string buffer(std::min<std::int64_t>(size + 1, 128 << 10), '\0');
  Sha256 hasher;
  for (std::int64_t total = 0;
       total <= kMaxDigestedFileBytes && std::chrono::steady_clock::now() < deadline;) {
    const ssize_t got = ::read(file.fd(), buffer.data(), buffer.size());
    if (got == 0) return hasher.finish();
    if (got < 0) break;
    hasher.add({buffer.data(), static_cast<std::size_t>(got)});
    total += got;
  }
  return std::nullopt;
}

std::optional<Hash> hashLink(const std::string& path) {
  std::array<char, 4096> target{};
  const ssize_t size = ::readlink(path.c_str(), target.data(), target.size());
  if (size < 0) return std::nullopt;
  return sha256({target.data(), static_cast<std::size_t>(size)});
}

}  // namespace

bool FileView::sameAs(const FileView& other) const {
  if (state == FileState::Absent || other.state == FileState::Absent) return state == other.state;
  if (content && other.content) return content == other.content;
  return stamp == other.stamp && (stamp || state == other.state);
}

FileView viewFile(const std::string& path, const LinkKey& key, Deadline deadline, const FileView* earlier) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) {
    return {.state = errno == ENOENT || errno == ENOTDIR ? FileState::Absent : FileState::Unread};
  }
  if (S_ISDIR(status.st_mode)) return {};

  const std::array<std::int64_t, 4> facts{status.st_size, modifiedNanoseconds(status),
                                          changedNanoseconds(status),
                                          static_cast<std::int64_t>(status.st_ino)};
  FileView view{
      .state = FileState::Unread,
      .stamp = key.digest(Linkable::Worktree, {reinterpret_cast<const char*>(&facts), sizeof facts}),
      .settled = changedNanoseconds(status) / 1'000'000 < Timestamp::now().ms - kSettlesAfterMs,
      .changedAt = changedNanoseconds(status),
      .modifiedAt = modifiedNanoseconds(status)};
  if (earlier != nullptr && earlier->settled && earlier->content && earlier->stamp == view.stamp) {
    view.state = earlier->state;
    view.content = earlier->content;
    return view;
  }

  std::optional<Hash> hash;
  if (S_ISLNK(status.st_mode)) {
    hash = hashLink(path);
  } else if (S_ISREG(status.st_mode) && status.st_size <= kMaxDigestedFileBytes) {
    hash = hashRegularFile(path, status.st_size, deadline);
  }
  if (hash) {
    view.state = FileState::Present;
    view.content = key.digest(Linkable::Content, *hash);
  }
  return view;
}

}  // namespace tacet
