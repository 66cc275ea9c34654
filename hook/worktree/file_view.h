#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "store/digests.h"
#include "store/vocabulary.h"

namespace tacet {

inline constexpr std::int64_t kMaxDigestedFileBytes = std::int64_t{1} << 30;

using Deadline = std::chrono::steady_clock::time_point;

/// What a path held at one moment, in digests.
struct FileView {
  FileState state = FileState::Absent;
  std::optional<Digest> content;  ///< Set when `state` is `Present`.
  std::optional<Digest> stamp;    ///< Of its size, times and inode.
  bool settled = false;           ///< Old enough that any later write must change the stamp.
  std::int64_t changedAt = 0;     ///< In nanoseconds. Zero unless the disk was looked at and had the file.
  std::int64_t modifiedAt = 0;

  /// By content where both have one, else by stamp.
  bool sameAs(const FileView& other) const;
};

/// Streams the raw bytes of a regular file, or digests a symbolic link's text as git does. Anything else is
/// never opened. It is `Unread`, as is a file past the size limit or the deadline. A folder is `Absent`.
/// If `earlier` is settled and has the same stamp, its content is taken without reading.
FileView viewFile(const std::string& path, const LinkKey& key, Deadline deadline,
                  const FileView* earlier = nullptr);

}  // namespace tacet
