#pragma once

// Finds on disk the worktrees and files that a call is about.

#include <set>
#include <string>
#include <vector>

#include "hook/event.h"
#include "hook/worktree/call_notes.h"
#include "hook/worktree/repository.h"

namespace tacet {

/// One event follows this many worktrees beside the agent's own.
inline constexpr std::size_t kMaxOtherWorktrees = 8;

struct Worktrees {
  std::vector<Repository> found;
  bool incomplete = false;  ///< There may be more.
};

/// Those in a folder and in its subfolders, hidden ones apart.
Worktrees worktreesUnder(const std::string& folder);

/// Those that a command enters or writes into, other than `here`.
Worktrees worktreesReached(const ShellReach& reach, const std::string& cwd,
                           const std::optional<Repository>& here);

/// The digests of the names of the files that exist now and that `paths` match or, up to a limit, hold.
std::set<Digest> existingFiles(const std::vector<std::string>& paths, const ShellReach& reach,
                               const std::string& cwd, const LinkKey& key);

/// The digests of the names of the files that a command writes, which need not exist.
std::set<Digest> writtenFiles(const ShellReach& reach, const std::string& cwd, const LinkKey& key);

/// What the files that a command writes hold now. Those past a limit of number or size are left out.
std::vector<Sighting> sightWrittenFiles(const ShellReach& reach, const std::string& cwd, const LinkKey& key);

bool isSubmodule(const Repository& repository);

/// Where a call must work to count as working in this worktree: in it, in a plain folder above it, or in the
/// repository of which it is a submodule.
std::set<Digest> placesAround(const Repository& repository, const LinkKey& key);

}  // namespace tacet
