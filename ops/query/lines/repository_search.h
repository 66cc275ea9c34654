#pragma once

// What the parts of one question about a repository's files share, so that git and the index are asked for
// each thing once.

#include <map>

#include "hook/worktree/git.h"
#include "hook/worktree/repository.h"
#include "ops/query/who.h"

namespace tacet {

/// The arguments must outlive it.
class RepositorySearch {
 public:
  /// Only the `actors` and `tenant` of `party` count. Git must be done by `deadline`.
  RepositorySearch(Index& itsIndex, const std::vector<LinkKey>& linkKeys, const Repository& searched,
                   Deadline deadline, const Filter& party);

  /// Whether the revision, or without one the worktree, has a file of that name. Git lists it at the first
  /// call.
  bool has(const std::optional<std::string>& revision, const Digest& path);
  bool isHere(const Attribution& change) const;

  Index& index;
  const std::vector<LinkKey>& keys;
  const Repository& repository;
  const Git git;
  const StoredNamer namer;
  const PartySieve sieve;
  const Filter place;  ///< The party's sessions in the repository.

 private:
  /// By revision and path. A name is kept if only the disk can tell whether the file is still there.
  std::map<std::optional<std::string>, std::map<Digest, std::string>> trees_;
};

}  // namespace tacet
