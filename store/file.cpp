#include "store/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <utility>

#include "store/clock.h"
#include "store/error.h"
#include "store/ownership.h"
#include "store/platform.h"

namespace tacet {
namespace {

// O_NONBLOCK keeps a FIFO in a file's place from hanging the open. It means nothing to a regular file.
constexpr int kAlways = O_CLOEXEC | O_NONBLOCK;

/// With O_EXCL, the descriptor is -1 if the file exists.
File openCreating(const std::string& path, int flags, Durability durability) {
  refuseIfGuarded(path);
  int fd = ::open(path.c_str(), flags | O_CREAT | kAlways, 0600);
  if (fd < 0 && errno == ENOENT) {
    makeFolders(parentOf(path), durability);
    fd = ::open(path.c_str(), flags | O_CREAT | kAlways, 0600);
  }
  if (fd < 0 && (errno != EEXIST || (flags & O_EXCL) == 0)) throwSystemError("open", path);
  return {fd, path};
}

struct stat statusOf(const File& file) {
  struct stat status {};
  if (::fstat(file.fd(), &status) != 0) throwSystemError("inspect", file.path());
  return status;
}

void grant(const File& file, FileAccess access) {
  // Another user keeps the group if they belong to it, and becomes the owner.
  const bool root = ::geteuid() == 0;
  const bool owned = ::fchown(file.fd(), root ? access.owner : FileAccess().owner, access.group) == 0;
  if ((root && !owned) || ::fchmod(file.fd(), access.mode) != 0)
    throwSystemError("set the permissions of", file.path());
}

void replaceThrough(const std::string& draft, const std::string& path, std::string_view bytes,
                    Durability durability, std::optional<FileAccess> access) {
  refuseIfGuarded(path);
  try {
    const File file = openCreating(draft, O_WRONLY | O_TRUNC, durability);
    if (access) grant(file, *access);
    file.write(bytes);
    if (durability == Durability::Synced) file.sync();
    if (!moveFile(draft, path)) throwSystemError("replace", path);
  } catch (const Error&) {
    ::unlink(draft.c_str());
    throw;
  }
  if (durability == Durability::Synced) syncFolder(parentOf(path));
}

}  // namespace

void throwSystemError(std::string_view operation, std::string_view path) {
  const bool full = errno == ENOSPC || errno == EDQUOT;
  std::string cause = std::strerror(errno);
  if (full) cause += "; free some space on that disk";
  throw Error("cannot " + std::string(operation) + " " + std::string(path) + ": " + cause,
              Error::Failure::Io);
}

std::optional<File> File::openToRead(const std::string& path) {
  const int fd = ::open(path.c_str(), O_RDONLY | kAlways);
  if (fd >= 0) return File(fd, path);
  if (errno == ENOENT) return std::nullopt;
  throwSystemError("open", path);
}

std::optional<File> File::openToLock(const std::string& path) {
  const int fd = ::open(path.c_str(), O_RDWR | kAlways);
  return fd >= 0 ? File(fd, path) : openToRead(path);
}

File File::openToAppend(const std::string& path) {
  return openCreating(path, O_RDWR | O_APPEND, Durability::Synced);
}

File File::openFolder(const std::string& path, Durability durability) {
  if (auto folder = openToRead(path)) return std::move(*folder);
  makeFolders(path, durability);
  if (auto folder = openToRead(path)) return std::move(*folder);
  throwSystemError("open", path);
}

File::File(File&& other) noexcept : fd_(std::exchange(other.fd_, -1)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(fd_, other.fd_);
  std::swap(path_, other.path_);
  return *this;
}

File::~File() {
  if (fd_ >= 0) ::close(fd_);
}

std::int64_t File::size() const {
  return statusOf(*this).st_size;
}

bool File::linked() const {
  return statusOf(*this).st_nlink > 0;
}

std::string File::read(std::int64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  bytes.resize(readInto(offset, bytes.data(), count));
  return bytes;
}

std::size_t File::readInto(std::int64_t offset, char* buffer, std::size_t count) const {
  std::size_t done = 0;
  while (done < count) {
    const ssize_t got = ::pread(fd_, buffer + done, count - done, offset + static_cast<off_t>(done));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throwSystemError("read", path_);
    if (got > 0) done += got;
  }
  return done;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t put = ::write(fd_, bytes.data(), bytes.size());
    if (put < 0 && errno != EINTR) throwSystemError("write", path_);
    if (put > 0) bytes.remove_prefix(put);
  }
}

void File::replaceTail(std::int64_t offset, std::string_view bytes) const {
  if (::fcntl(fd_, F_SETFL, 0) != 0 || ::lseek(fd_, offset, SEEK_SET) < 0) throwSystemError("rewind", path_);
  write(bytes);
  if (::ftruncate(fd_, offset + static_cast<off_t>(bytes.size())) != 0 ||
      ::fcntl(fd_, F_SETFL, O_APPEND) != 0) {
    throwSystemError("shorten", path_);
  }
}

void File::sync() const {
  if (syncToDisk(fd_) != 0) throwSystemError("sync", path_);
}

bool File::tryLock(std::chrono::milliseconds wait) const {
  // POSIX has no timed flock. The pause starts well under one sync, so that a queue of writers keeps moving.
  const auto deadline = timeSource().steadyNow() + wait;
  std::chrono::microseconds pause{100};
  while (::flock(fd_, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK && errno != EINTR) throwSystemError("lock", path_);
    if (timeSource().steadyNow() >= deadline) return false;
    timeSource().sleep(pause);
    pause = std::min(pause * 3 / 2, std::chrono::microseconds{4000});
  }
  return true;
}

void File::lock(std::chrono::milliseconds wait) const {
  if (!tryLock(wait))
    throw Error("cannot lock " + path_ + ": another process is holding it", Error::Failure::Io);
}

void File::unlock() const {
  ::flock(fd_, LOCK_UN);
}

File openLocked(const std::string& path, std::chrono::milliseconds wait) {
  while (true) {
    File file = File::openToAppend(path);
    file.lock(wait);
    if (file.linked()) return file;
  }
}

void replaceFile(const std::string& path, std::string_view bytes, Durability durability) {
  replaceFile(path, bytes, durability, path + ".tmp");
}

void replaceFile(const std::string& path, std::string_view bytes, Durability durability,
                 const std::string& draft) {
  replaceThrough(draft, path, bytes, durability, std::nullopt);
}

void replaceSharedFile(const std::string& path, std::string_view bytes, FileAccess access) {
  replaceThrough(path + ".tmp", path, bytes, Durability::Synced, access);
}

bool moveFile(const std::string& from, const std::string& to) {
  refuseIfGuarded(to);
  if (::rename(from.c_str(), to.c_str()) == 0) return true;
  if (errno != ENOENT) throwSystemError("replace", to);
  if (!pathExists(from)) return false;
  makeFolders(parentOf(to));
  if (::rename(from.c_str(), to.c_str()) != 0) throwSystemError("replace", to);
  return true;
}

std::optional<std::string> readFile(const std::string& path) {
  const auto file = File::openToRead(path);
  if (!file) return std::nullopt;
  return file->read(0, file->size());
}

void makeFolders(const std::string& path, Durability durability) {
  refuseIfGuarded(path);
  const std::string parent = parentOf(path);
  if (parent != path && !pathExists(parent)) {
    makeFolders(parent, durability);
  } else if (durability == Durability::Synced && isReadable(parentOf(parent))) {
    // Whoever made the parent may have died before syncing its name.
    syncFolder(parentOf(parent));
  }
  const int result = ::mkdir(path.c_str(), 0700);
  if (result != 0 && errno != EEXIST) throwSystemError("create", path);
  if (result == 0 && durability == Durability::Synced) syncFolder(parentOf(path));
}

void syncFolder(const std::string& path) {
  const auto folder = File::openToRead(path);
  if (!folder) throwSystemError("open", path);
  // Some network and shared-folder file systems cannot sync a folder, and say EINVAL.
  if (::fsync(folder->fd()) != 0 && errno != EINVAL) throwSystemError("sync", path);
}

std::vector<std::string> listFolder(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(path.c_str()), ::closedir);
  if (!folder && errno == ENOENT) return {};
  if (!folder) throwSystemError("list", path);
  std::vector<std::string> names;
  while (true) {
    errno = 0;
    const dirent* entry = ::readdir(folder.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) throwSystemError("list", path);
  std::ranges::sort(names);
  return names;
}

bool pathExists(const std::string& path) {
  if (::access(path.c_str(), F_OK) == 0) return true;
  if (errno != ENOENT && errno != ENOTDIR) throwSystemError("inspect", path);
  return false;
}

bool isReadable(const std::string& path) {
  return ::access(path.c_str(), R_OK) == 0;
}

bool removeFile(const std::string& path) {
  refuseIfGuarded(path);
  if (::unlink(path.c_str()) == 0) return true;
  if (errno != ENOENT) throwSystemError("remove", path);
  return false;
}

bool createMarker(const std::string& path) {
  return openCreating(path, O_WRONLY | O_EXCL, Durability::Unsynced).fd() >= 0;
}

void occupyStandardDescriptors() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(fd, F_GETFD) < 0 && errno == EBADF && ::open("/dev/null", O_RDWR) != fd) {
      throwSystemError("open", "/dev/null");
    }
  }
}

std::string parentOf(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  const auto slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<std::size_t>(slash, 1)));
}

std::string_view lastPartOf(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace tacet
