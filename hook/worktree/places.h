#pragma once

// Finds on disk the worktrees and files that a call is about.

#include <set>
#include <string>
#include <vector>

#include "hook/event.h"
#include "hook/worktree/call_notes.h"
#include "hook/worktree/repository.h"

namespace tacet {

class LineRecorder;

/// One event follows this many worktrees beside the agent's own.
inline constexpr std::size_t kMaxOtherWorktrees = 8;

struct Worktrees {
  std::vector<Repository> found;
  bool incomplete = false;  ///< There may be more.
};

/// Those in a folder and in its subfolders, hidden ones apart.
Worktrees worktreesUnder(const std::string& folder);

struct NamedPath {
  std::string path;  ///< Absolute.
  /// The folder, if any, whose files are or will be under `path`.
  std::string contents;
};

/// What a command's paths stand for at this moment, up to a limit.
struct NamedFiles {
  std::vector<NamedPath> written;  ///< They need not exist.
  std::vector<NamedPath> removed;  ///< Those that are there.
  std::set<std::string> folders;   ///< Where it works.
  bool incomplete = false;         ///< It works somewhere else too.
};

NamedFiles namedFiles(const ShellReach& reach, const std::string& cwd);

/// Those that a command enters or writes into, other than `here`.
Worktrees worktreesReached(const NamedFiles& named, const std::optional<Repository>& here);

/// The paths and their contents, each as `fileIn` names it.
std::set<Digest> namesOf(const std::vector<NamedPath>& paths, const LinkKey& key);

/// What the files hold now. Git's own, and those past a limit of number or size, are left out.
std::vector<Sighting> sightFiles(const std::vector<NamedPath>& paths, const LinkKey& key,
                                 LineRecorder* lines = nullptr);

bool isSubmodule(const Repository& repository);

/// Where a call must work to count as working in this worktree: in it, in a plain folder above it, or in the
/// repository of which it is a submodule.
std::set<Digest> placesAround(const Repository& repository, const LinkKey& key);

}  // namespace tacet
