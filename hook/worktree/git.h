#pragma once

// The questions that a scan asks git. Every call shares one deadline, takes no optional lock, starts no
// file-system monitor and fetches nothing. Object ids are hex, and empty where the path does not exist.

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "hook/worktree/file_view.h"
#include "store/error.h"

namespace tacet {

/// Git was missing, refused or too slow. It becomes a gap.
class GitError : public Error {
 public:
  explicit GitError(GapReason reason) : Error("git gave no answer"), reason_(reason) {}
  GapReason reason() const { return reason_; }

 private:
  GapReason reason_;
};

struct GitStatus {
  std::string head;                           ///< Empty before the first commit.
  std::map<std::string, std::string> dirty;   ///< Each changed or untracked path, with its blob in HEAD.
  std::map<std::string, std::string> nested;  ///< Each dirty submodule or inner repository, with git's flags.
};

struct OverlookedFile {
  std::string path;
  std::string blob;          ///< In the index.
  bool mayBeAbsent = false;  ///< It is marked as a sparse checkout marks the files that it leaves out.
};

struct ReflogEntry {
  std::string commit;
  std::string line;  ///< Its time and message.
  std::string message;
};

struct BlobChange {
  std::string path;
  std::string before;
  std::string after;
};

class Git {
 public:
  Git(std::string root, Deadline deadline) : root_(std::move(root)), deadline_(deadline) {}

  GitStatus status() const;
  /// The files that `status` passes over because they are marked skip-worktree or assume-unchanged.
  std::vector<OverlookedFile> overlookedFiles() const;
  /// HEAD's last moves, newest first.
  std::vector<ReflogEntry> reflog(std::size_t most) const;
  /// Against `base`, or else its parents: for a merge, only the files that differ from all of them.
  std::vector<BlobChange> changesIn(const std::string& commit, const std::string& base) const;
  /// The blob of each path in a revision that `wanted` accepts.
  std::map<std::string, std::string> tree(const std::string& revision,
                                          const std::function<bool(const std::string&)>& wanted) const;
  /// SHA-256 of each blob's bytes. One that the repository lacks is left out.
  std::map<std::string, Hash> hashBlobs(const std::set<std::string>& blobs) const;
  /// Visits each named object that is there and no larger than `mostBytes`, with its place among the names.
  void readObjects(const std::vector<std::string>& names, std::size_t mostBytes,
                   const std::function<void(std::size_t, std::string_view)>& visit) const;

  enum class Listing : std::uint8_t { Tracked, UntrackedAndIgnored };
  void listFiles(Listing listing, const std::function<void(std::string_view)>& visit) const;

  using Output = std::function<void(std::string_view)>;
  void run(const std::vector<std::string>& arguments, std::string_view input, const Output& onOutput) const;
  /// Visits each NUL-terminated item of the output.
  void runForItems(const std::vector<std::string>& arguments, const Output& onItem) const;

 private:
  std::string root_;
  Deadline deadline_;
};

}  // namespace tacet
