#pragma once

// Finds a path's repository by reading `.git` directly: starting git would double an edit's cost.

#include <optional>
#include <string>
#include <string_view>

#include "store/digests.h"

namespace tacet {

class Repository {
 public:
  /// The innermost worktree that holds `folder`, which need not exist.
  static std::optional<Repository> containing(const std::string& folder);

  /// With symbolic links resolved.
  const std::string& root() const { return root_; }
  const std::string& gitFolder() const { return gitFolder_; }
  /// The git folder that all of the repository's worktrees share.
  std::string commonFolder() const;

  /// The remote `origin`, else the first remote, as `normalisedRemote` spells it; else the common folder.
  std::string identity() const;
  /// Nothing when HEAD is detached. Git is asked only in a reftable repository.
  std::optional<std::string> branch() const;

  Digest digest(const LinkKey& key) const { return key.digest(Linkable::Repository, identity()); }
  Digest worktreeDigest(const LinkKey& key) const { return key.digest(Linkable::Worktree, root_); }

 private:
  std::string root_;
  std::string gitFolder_;
};

/// `host/path`, without scheme, credentials, port or `.git`, so that SSH and HTTPS spellings are alike.
std::string normalisedRemote(std::string_view url);

/// Absolute, with symbolic links resolved in as much of it as exists. A relative path starts at `base`.
std::string resolvedPath(const std::string& path, const std::string& base = ".");

/// A file, named the one way that every record names it.
struct Location {
  std::string absolute;
  std::optional<Repository> repository;
  std::string name;  ///< Relative to the repository's root, or absolute outside one.
};

Location locate(const std::string& absolute);

}  // namespace tacet
