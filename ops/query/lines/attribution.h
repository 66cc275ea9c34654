#pragma once

// Which lines of a file a recorded session wrote. `git blame -w` says when each line came into the history,
// and the fingerprints in the records of the file's changes say whether a session had added it by then.

#include <functional>
#include <memory>
#include <span>

#include "hook/worktree/git.h"
#include "hook/worktree/repository.h"
#include "ops/query/lines/repository_search.h"

namespace tacet {

/// `None` means that the evidence is whole and does not show the line. It never means that a person wrote it.
enum class LineStatus : std::uint8_t { Agent, None, Unknown };
constexpr auto namesOf(LineStatus /*tag*/) {
  return nameList("agent", "none", "unknown");
}

/// Why a line is `Unknown`.
enum class LineDoubt : std::uint8_t {
  NoLineEvidence,   ///< A session changed the file, and its record has no fingerprints.
  InDoubt,          ///< The change that added it may be anyone's.
  WeakMatch,        ///< A session added such a line, and too little shows that this is the one.
  EvidenceMissing,  ///< `FileLines::missing` says what.
  ShallowClone,     ///< The clone lacks the commit that added it.
};
constexpr auto namesOf(LineDoubt /*tag*/) {
  return nameList("no_line_evidence", "in_doubt", "weak_match", "evidence_missing", "shallow_clone");
}

struct LineRange {
  Count start = 0;  ///< From 1.
  Count end = 0;    ///< Included.
  LineStatus status = LineStatus::None;
  std::optional<LineDoubt> doubt;  ///< Set exactly when it is `Unknown`.
  bool closed = false;             ///< It is unknown only for missing evidence that an operator has closed.
  /// Set exactly when it is `Agent`. It has the session, and in `file` the person and the call.
  std::optional<Attribution> change;
  std::optional<Identifier> model;  ///< The session's, if it named one.
  std::optional<Runtime> runtime;
  /// Of an `Unknown` one, the changes that may have added it and that no earlier commit is known to hold.
  std::vector<Attribution> suspects = {};

  Count size() const { return end - start + 1; }
};

struct BlamedLine {
  std::string text;    ///< Without its newline.
  std::string commit;  ///< The one that added it. Empty if it is not committed.
};

struct FileLines {
  std::vector<BlamedLine> lines;  ///< The whole file. Empty if it is binary.
  std::vector<LineRange> ranges;  ///< Ascending, and apart. Those of `lines` that were asked about.
  bool binary = false;
  MissingEvidence missing;  ///< What bears on those lines.

  Count count(LineStatus status) const;
};

struct LineQuestion {
  std::string path;                     ///< From the repository's root.
  std::optional<std::string> revision;  ///< A commit's id. Without it, the file as it is in the worktree.
  /// A commit's id. With it, the ranges hold only the lines that were added since, by `git blame -w`: blank
  /// lines count, and re-indented ones and those of a renamed file do not. Without it they hold every line.
  std::optional<std::string> base;
};

/// For any number of files of one repository. With a `RemoteStore`, digests and times are all that it sends.
class LineAttributor {
 public:
  /// `search` must outlive it.
  explicit LineAttributor(RepositorySearch& search);
  ~LineAttributor();

  /// Answers in order, with nothing where git fails or is too slow. Git works on a few files at once. Do not
  /// ask about a deleted file or a submodule.
  void attribute(std::span<const LineQuestion> questions,
                 const std::function<void(std::size_t number, std::optional<FileLines>)>& take);

  /// Whether a file that is new in `revision` could be one that a session wrote under a name that is gone.
  bool mayBeRenamed(const std::string& revision, Timestamp authoredAt, Timestamp committedAt);

  /// For a single file. Git does its part while the index catches up. Throws a usage error if the revision
  /// has no such file, and `GitError` if git fails or is too slow.
  static FileLines attributeOne(const Layout& layout, const std::vector<LinkKey>& keys,
                                const Repository& repository, Deadline deadline, const Filter& party,
                                const LineQuestion& question);

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

}  // namespace tacet
