#pragma once

// The names that a file had before a rename which git does not see: its white space changed too, or the first
// name is in no commit. They are found by the lines that the two share.

#include "ops/query/lines/file_history.h"
#include "ops/query/lines/repository_search.h"

namespace tacet {

/// The files that `commit` deleted, and that share half of their lines with this one.
std::set<std::string> namesReplacedIn(const Git& git, const std::string& commit, const GitBlame& blame,
                                      const LinkKey& key);

enum class Likeness : std::uint8_t {
  Partial,  ///< The file has half of what was recorded, and is mostly something else.
  Mutual,
};

/// The files to which sessions added lines, and which a revision lacks. Without a revision, it asks the
/// worktree.
class GoneFiles {
 public:
  explicit GoneFiles(RepositorySearch& search) : search_(search) {}

  /// Takes in the work that could be in a commit with these dates.
  void gather(Timestamp authoredAt, Timestamp committedAt);
  bool any(const std::optional<std::string>& revision) const;
  /// By path, those that this file resembles, other than the `known` ones.
  std::map<Digest, Likeness> resembledBy(const GitBlame& blame, const std::optional<std::string>& revision,
                                         const std::set<Digest>& known) const;

 private:
  void read(Timestamp since, Timestamp until);

  RepositorySearch& search_;
  std::optional<std::pair<Timestamp, Timestamp>> period_;
  std::map<Digest, std::vector<Fingerprints>> runs_;
};

}  // namespace tacet
