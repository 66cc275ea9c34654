#pragma once

// Gives changes their line evidence. Whoever reads a version of a file notes it here, and its fingerprints
// wait in the session's cache until a change from or to that version is recorded. No text is kept. What
// cannot be noted, for any reason, leaves the change with file evidence alone.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hook/lines/added_lines.h"
#include "hook/lines/fingerprints.h"
#include "hook/tools.h"
#include "hook/worktree/git.h"
#include "hook/worktree/repository.h"
#include "store/layout.h"
#include "store/record.h"

namespace tacet {

/// For one event. The key must outlive it.
class LineRecorder {
 public:
  LineRecorder(const Layout& layout, const Identifier& session, const LinkKey& key);

  enum class Ignored : bool { No, Perhaps };
  /// Notes what the file holds, or that it is absent. `view` is what was just seen of it.
  void noteFile(const Location& file, const FileView& view, Ignored ignored = Ignored::Perhaps);
  /// Notes blobs, each as a version of its file. They are kept for this event only.
  void noteBlobs(const Git& git, std::vector<std::pair<Location, std::string>> blobs);

  /// An edit that adds other lines than its input has gets no line evidence. `edit` must outlive this.
  void expect(const Digest& path, const std::string& absolute, const EditTarget& edit);

  /// Whether a file of a worktree has no line evidence for its name, for being ignored, or by `withhold`.
  bool keepsOut(const Location& file);
  /// For the rest of the session. `file` is as `fileIn` names it.
  void withhold(const Digest& file) const;

  /// Puts a `LinesAdded` after each change whose two versions were noted.
  void addTo(std::vector<Body>& records);

  /// Empties the session's cache of fingerprints.
  void forget() const;

 private:
  std::optional<ComparedFile> compared(const FileChange& change, ChangeSource source) const;
  std::string pathOf(const Digest& path, const std::optional<Digest>& content) const;
  std::optional<Fingerprints> noted(const Digest& path, const std::optional<Digest>& content) const;
  bool hasTimeLeft();
  bool isWithheld(const Location& file) const;
  bool isAsExpected(const ComparedFile& file, const LinesAdded& added);

  std::string folder_;
  std::string withheldFolder_;
  const LinkKey& key_;
  Fingerprinter fingerprinter_;
  Deadline deadline_;                                                     ///< Counted from the first note.
  std::map<std::string, Fingerprints> fresh_;                             ///< By `pathOf`.
  std::map<Digest, std::pair<std::string, const EditTarget*>> expected_;  ///< By path, with the absolute one.
};

}  // namespace tacet
