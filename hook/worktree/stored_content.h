#pragma once

// Asks git since when a repository has held some content. A command's text cannot say where its files'
// content came from, so in a turn that has git hand content out, this decides.

#include <map>
#include <string>
#include <vector>

#include "hook/worktree/git.h"
#include "hook/worktree/scan.h"

namespace tacet {

struct ChangedContent {
  std::string path;
  Digest content;
  std::string committedBlob;  ///< The path's, in the last of the turn's commits to touch it.
  bool onDisk = false;        ///< Else `committedBlob` has the content.
};

/// By content. Links, and files past a limit of number or size, are left out. `firstHead` is where the turn
/// began. Throws `GitError`.
std::map<Digest, StoredContent> findStoredContent(const Git& git, const Repository& repository,
                                                  const std::string& firstHead,
                                                  const std::vector<ChangedContent>& files);

}  // namespace tacet
