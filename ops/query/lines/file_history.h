#pragma once

// What git says of one file: where each line came into the history, and what the file has held.

#include "hook/worktree/git.h"
#include "hook/worktree/repository.h"
#include "store/timestamp.h"

namespace tacet {

struct LineQuestion;

/// A commit that added lines.
struct LineOrigin {
  std::string commit;  ///< Empty for the lines that are not committed.
  Timestamp authoredAt;
  Timestamp committedAt;
  Timestamp madeBy;  ///< It was made before this, which is within a second of `committedAt`.
  bool beforeBase = false;
  std::string previous;                    ///< Git's name for the file as it was before. Empty if it was new.
  std::optional<Timestamp> storedAt = {};  ///< When this clone got it, if its file tells.
};

struct GitBlame {
  std::vector<std::string> lines;
  std::vector<std::size_t> originOf;  ///< For each line, its place in `origins`.
  std::vector<LineOrigin> origins;
  std::set<std::string> names;  ///< All that the file has had.
};

/// Throws as `LineAttributor::attribute` does.
GitBlame blameWithGit(const Git& git, const Repository& repository, const LineQuestion& question);

struct CommittedVersion {
  std::string commit;
  Timestamp at;
  std::optional<Hash> content;
};

/// To follow a file, git reads every other in the commit that added it.
enum class Renames : std::uint8_t { Ignored, Followed };

/// The latest hundred, newest first.
std::vector<CommittedVersion> committedVersions(const Git& git, const LineQuestion& question,
                                                std::optional<Timestamp> since, Renames renames);

/// The files that a commit deleted, by name, with their blobs.
std::map<std::string, std::string> deletedBy(const Git& git, const std::string& commit);

/// What the file has held since then on the branches that lack `origin`, and any earlier form of it.
std::vector<Hash> contentsOnOtherBranches(const Git& git, const LineQuestion& question,
                                          const LineOrigin& origin);

/// For each, when its first parent was committed. Zero if it has none.
std::vector<Timestamp> parentTimes(const Git& git, const std::vector<LineOrigin>& origins);

}  // namespace tacet
