#pragma once

// What the hook sees for itself, beside the payload.

#include <optional>
#include <vector>

#include "hook/event.h"
#include "hook/worktree/repository.h"

namespace tacet {

class LineRecorder;

/// A file that an edit names, as it is on disk now.
struct EditedFile {
  Digest path;
  std::optional<Digest> repository;
  std::optional<Digest> worktree;
  FileState state{};
  std::optional<Digest> content;
  FileAction intent{};  ///< What the call's input says is to become of it.
  // As in `FileView`.
  std::int64_t changedAt = 0;
  std::int64_t modifiedAt = 0;
};

struct Observations {
  std::optional<Digest> repository;
  std::optional<Digest> branch;
  std::vector<EditedFile> editedFiles;
};

Observations observe(const HookEvent& event, const LinkKey& key);
/// The same, and each edited file is noted in `lines` unless that is null.
Observations observe(const HookEvent& event, const LinkKey& key, LineRecorder* lines);

/// The digests that name a file. It is not read.
EditedFile nameFile(const Location& location, const LinkKey& key);

}  // namespace tacet
