#pragma once

// The names that a file had before a rename which git does not see: its white space changed too, or the first
// name is in no commit. They are found by the lines that the two share.

#include "ops/query/index/index.h"
#include "ops/query/lines/file_history.h"

namespace tacet {

/// The files that `commit` deleted, and that share half of their lines with this one.
std::set<std::string> namesReplacedIn(const Git& git, const std::string& commit, const GitBlame& blame,
                                      const LinkKey& key);

enum class Likeness : std::uint8_t {
  Partial,  ///< The file has half of what was recorded, and is mostly something else.
  Mutual,
};

/// The files to which sessions added lines, and which a revision lacks. The arguments must outlive it.
class GoneFiles {
 public:
  GoneFiles(Index& index, const Filter& place, const Git& git, const std::vector<LinkKey>& keys)
      : index_(index), place_(place), git_(git), keys_(keys) {}

  /// Takes in the work that could be in a commit with these dates. Without a revision, it asks the worktree.
  /// Returns whether any file is gone.
  bool gather(const std::optional<std::string>& revision, Timestamp authoredAt, Timestamp committedAt);
  /// By path, those of them that this file resembles.
  std::map<Digest, Likeness> resembledBy(const GitBlame& blame) const;

 private:
  void read(Timestamp since, Timestamp until);

  Index& index_;
  const Filter& place_;
  const Git& git_;
  const std::vector<LinkKey>& keys_;
  std::optional<std::pair<Timestamp, Timestamp>> period_;
  std::map<Digest, std::vector<Fingerprints>> runs_;
  std::optional<std::string> revision_;
  std::optional<std::set<Digest>> present_;  ///< In `revision_`.
};

}  // namespace tacet
