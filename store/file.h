#pragma once

// Every durability decision is in this file. Failures throw `Error` with the operation and the path.
// Files are made 0600 and folders 0700, and no descriptor survives an exec.

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tacet {

/// Throws `Error` for the current `errno`.
[[noreturn]] void throwSystemError(std::string_view operation, std::string_view path);

enum class Durability : std::uint8_t {
  Synced,    ///< Survives a power cut.
  Unsynced,  ///< Survives the writer's death only: for what can be derived again.
};

/// Owns one descriptor. Closing it frees its lock.
class File {
 public:
  /// Nothing if there is no such file.
  static std::optional<File> openToRead(const std::string& path);
  /// The same, and for writing too where that is allowed, since NFS locks no other file.
  static std::optional<File> openToLock(const std::string& path);
  /// Opens for reading and appending. Creates the file and its folders if need be.
  static File openToAppend(const std::string& path);
  /// Creates the folder if need be.
  static File openFolder(const std::string& path, Durability durability = Durability::Synced);

  File(int fd, std::string path) : fd_(fd), path_(std::move(path)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  int fd() const { return fd_; }
  const std::string& path() const { return path_; }
  std::int64_t size() const;
  /// False once the file has been deleted or replaced.
  bool linked() const;

  /// Up to `count` bytes; fewer only at the end of the file.
  std::string read(std::int64_t offset, std::size_t count) const;
  std::size_t readInto(std::int64_t offset, char* buffer, std::size_t count) const;
  void write(std::string_view bytes) const;
  /// Puts `bytes` in the place of everything from `offset` on. It overwrites before it shortens, so that a
  /// crash never leaves the old tail gone without a trace.
  void replaceTail(std::int64_t offset, std::string_view bytes) const;
  void sync() const;

  /// Takes the exclusive `flock`, which the kernel frees when its holder dies. False if the wait ran out.
  bool tryLock(std::chrono::milliseconds wait = {}) const;
  /// The same, but running out of time is an error.
  void lock(std::chrono::milliseconds wait) const;
  void unlock() const;

 private:
  int fd_;
  std::string path_;
};

/// Opens to append and locks, and looks again if the file was deleted during the wait.
File openLocked(const std::string& path, std::chrono::milliseconds wait);

/// Replaces `path` whole, through `path.tmp`. Writers of one path must exclude each other.
void replaceFile(const std::string& path, std::string_view bytes, Durability durability);

/// The same through a draft of the caller's choosing, which keeps half-written files out of `path`'s folder.
void replaceFile(const std::string& path, std::string_view bytes, Durability durability,
                 const std::string& draft);

/// Who may use a file that is not the store's.
struct FileAccess {
  mode_t mode = 0;
  uid_t owner = static_cast<uid_t>(-1);  ///< Only root can give a file away. -1: as for any new file.
  gid_t group = static_cast<gid_t>(-1);
};

/// Replaces `path` whole and synced. The new file has its owner and mode before it has its name.
void replaceSharedFile(const std::string& path, std::string_view bytes, FileAccess access);

/// Renames, unsynced, and creates the new folder if need be. False if there is no such file.
bool moveFile(const std::string& from, const std::string& to);

/// Nothing if there is no such file.
std::optional<std::string> readFile(const std::string& path);

/// Creates the folder and its parents, each synced into its own parent unless told otherwise.
void makeFolders(const std::string& path, Durability durability = Durability::Synced);
void syncFolder(const std::string& path);

/// The names in a folder, sorted. None if there is no such folder.
std::vector<std::string> listFolder(const std::string& path);

bool pathExists(const std::string& path);
bool isReadable(const std::string& path);
/// Returns whether there was such a file.
bool removeFile(const std::string& path);

/// Creates an empty file, unsynced. False if it was there already.
bool createMarker(const std::string& path);

/// Opens /dev/null as any of stdin, stdout and stderr that is closed. Otherwise a log could be given that
/// number, and a message would land in it.
void occupyStandardDescriptors();

std::string parentOf(std::string_view path);
std::string_view lastPartOf(std::string_view path);

}  // namespace tacet
