#pragma once

// What a commit or a range changed, as git tells it.

#include "hook/worktree/git.h"
#include "store/timestamp.h"

namespace tacet {

struct DiffedFile {
  std::string path;
  FileAction action{};
  std::string before;  ///< A blob's id, or empty. For a renamed file, the one that it had under its old name.
  std::string after;
  std::optional<std::string> renamedFrom;  ///< That name is listed too, as deleted.
  bool submodule = false;
};

struct CommitDiff {
  std::optional<std::string> base;  ///< Nothing for a root commit.
  std::string tip;
  Timestamp baseAt;  ///< When it was committed.
  Timestamp tipAt;
  /// When the earliest was first written, which a rebase or an amendment keeps.
  Timestamp authoredAt;
  std::vector<std::string> commits;
  std::vector<DiffedFile> files;
  /// Of files that one of the commits made and a later one renamed or deleted, which `files` cannot show.
  std::set<std::string> passingNames;
};

/// A commit against its first parent; `A..B` and `A...B` as B against the last commit that both have.
/// Throws a usage error if `revisions` names no such thing.
CommitDiff diffOf(const Git& git, const std::string& revisions);

/// Its id. Throws a usage error if `name` names no commit.
std::string commitNamed(const Git& git, const std::string& name);

/// Whether a shallow clone, whose last commits are the lines of `edges`, lacks some of those in the range.
bool lacksCommits(const Git& git, const CommitDiff& diff, std::string_view edges);

/// Git's whole output, trimmed. Nothing if it failed.
std::optional<std::string> gitAnswer(const Git& git, const std::vector<std::string>& arguments);

}  // namespace tacet
