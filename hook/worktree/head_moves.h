#pragma once

// What happened to HEAD since a baseline. The reflog tells the turn's own commits from a checkout, pull,
// merge, rebase or reset, which only bring in what exists already.

#include <map>
#include <string>
#include <vector>

#include "hook/worktree/baseline.h"
#include "hook/worktree/git.h"

namespace tacet {

struct CommittedFile {
  std::string before;       ///< Its blob before the first of the turn's commits to touch it.
  std::string after;        ///< Its blob in the last.
  bool movedSince = false;  ///< HEAD went elsewhere afterwards, so the disk may hold something else.
  std::string commit;       ///< The last.
};

struct HeadMoves {
  Digest reflogMark;  ///< For the next baseline.
  bool explained = true;
  std::vector<CommitId> commits;  ///< Oldest first.
  std::map<std::string, CommittedFile> files;
  bool reset = false;         ///< HEAD was moved in a way that can leave the files as they were.
  bool resetInPlace = false;  ///< As `git stash` does.
};

/// `head` is where HEAD is now. Without a baseline only `reflogMark` is set.
HeadMoves readHeadMoves(const Git& git, const LinkKey& key, const std::string& head, const Baseline* since);

}  // namespace tacet
