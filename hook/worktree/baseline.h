#pragma once

// What a worktree held when it was last looked at, in digests and commit ids only. It lives in `cache/` and
// is not synced: losing it costs a gap, never a wrong record.

#include <map>
#include <optional>
#include <string>

#include "hook/worktree/file_view.h"
#include "store/session_records.h"

namespace tacet {

struct Baseline {
  bool usable =
      false;  ///< False if git gave no answer. Keeping that saves asking again before every command.
  bool scanned = false;  ///< It was left by a scan, so everything up to it is recorded.
  std::string head;
  Digest reflogMark;                 ///< Of the reflog's newest entries.
  Count logSeq = 0;                  ///< The session's length just before the worktree was looked at.
  Count ownSeq = 0;                  ///< The session's length once that look's own records were written.
  std::map<Digest, FileView> files;  ///< By path: every file that differed from HEAD.
  std::map<Digest, Digest> nested;   ///< By path: git's flags for each dirty inner repository.
  Timestamp takenAt;                 ///< Just before the worktree was looked at.
  std::optional<Digest> plainIndex;  ///< The stamp of git's index, if it told git to overlook no file.
};

void saveBaseline(const std::string& path, const Baseline& baseline);

/// Nothing if it is missing or damaged.
std::optional<Baseline> loadBaseline(const std::string& path);

}  // namespace tacet
