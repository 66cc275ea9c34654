#pragma once

// What records may call a repository.

#include <set>
#include <vector>

#include "hook/worktree/repository.h"

namespace tacet {

class Index;

/// It has no first commit, which is what ties a clone to the names that sessions gave it under other remotes.
bool isShallow(const Repository& repository);

/// Its present names under these keys: a repository is known by its folder until it has a remote.
std::set<Digest> digestsOfRepository(const Repository& repository, const std::vector<LinkKey>& keys);

/// Those, and the other names that recorded sessions knew it by: in any clone with the same root commit, and
/// in this very clone. A name that has stood for another root is left out.
std::set<Digest> digestsOfRepository(Index& index, const Repository& repository,
                                     const std::vector<LinkKey>& keys);

}  // namespace tacet
