#pragma once

#include <string>
#include <vector>

#include "ops/query/index/index.h"
#include "ops/query/local_names.h"

namespace tacet {

struct WhoChanged {
  std::vector<Attribution> changes;  ///< Oldest first.
  /// Sessions that changed files under a link key that is not at hand, and may or may not have changed this
  /// one.
  std::vector<Identifier> unsearchable;
};

/// The members of one change in `who`'s JSON.
void writeChange(JsonWriter& out, const Attribution& change);

/// A repository's digest, and a path's.
using StoredName = std::pair<std::optional<Digest>, Digest>;

/// Names files as records do, also those from before their folder was a repository or that had a remote.
class StoredNamer {
 public:
  StoredNamer(const std::optional<Repository>& repository, const std::vector<LinkKey>& keys);
  /// `name` is from the repository's root, or absolute outside one.
  std::set<StoredName> namesOf(const std::string& name) const;

 private:
  std::string prefix_;
  std::vector<std::pair<LinkKey, std::set<Digest>>> repositoryByKey_;
};

/// Oldest first.
std::vector<Attribution> changesNamed(Index& index, const std::set<StoredName>& names);
std::vector<Identifier> unsearchableUnder(Index& index, const std::vector<LinkKey>& keys);
/// Sessions that the filter may have missed for want of their link key.
std::vector<Identifier> missedBy(const Filter& filter, Index& index, const std::vector<LinkKey>& keys);
/// For stderr. There must be at least one.
std::string describeUnsearchable(const std::vector<Identifier>& sessions);

/// Says on stderr what the filter could not be tried on. Returns whether that includes whole sessions.
bool reportLeftOut(const Invocation& call, Index& index, const Filter& filter);
/// Prints `sentence`, or that the store is empty, which is more often a wrong setting than an answer.
void printNoMatch(const Invocation& call, Index& index, const std::string& sentence);

/// `path` is as the user typed it, and need not exist any more. A folder is a usage error.
WhoChanged whoChanged(Index& index, const std::vector<LinkKey>& keys, const std::string& path);

}  // namespace tacet
