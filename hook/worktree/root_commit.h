#pragma once

// Records name a repository by its remote, which can be renamed or spelled through an alias. Its first commit
// stays the same, so each session notes which root a name stands for, and a question follows that link.

#include <chrono>

#include "hook/observations.h"
#include "store/store.h"

namespace tacet {

/// The end of HEAD's line of first parents. It comes from the store's cache if it is there, and else from
/// git. Nothing before the first commit, in a shallow clone, or if git fails or runs out of time.
std::optional<CommitId> rootCommitOf(const Repository& repository, const Layout& layout, const LinkKey& key);

Digest rootDigest(const CommitId& root, const LinkKey& key);
Count rootTagOf(const CommitId& root);

/// A `RepositoryIdentified` for each repository that the session meets for the first time, or under a new
/// name. Git runs only if the cache does not know the clone. `scanned` are those whose changes the event
/// records.
std::vector<Body> identifyRepositories(const HookEvent& event, const Observations& observed,
                                       const std::vector<Repository>& scanned, const Store& store,
                                       const Identifier& session);

}  // namespace tacet
