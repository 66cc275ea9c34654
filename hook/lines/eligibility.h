#pragma once

// Which files may have line evidence.

#include <string_view>

#include "hook/worktree/file_view.h"
#include "hook/worktree/repository.h"

namespace tacet {

inline constexpr std::size_t kMaxFingerprintedBytes = 1 << 20;
inline constexpr std::ptrdiff_t kMaxFingerprintedLines = 20'000;

/// It is in a worktree, and no rule for `secret_read` names it, or would in a home folder.
bool nameAllowsLines(const Location& file);

/// It is text within the limits, and holds no private key.
bool contentAllowsLines(std::string_view content);

/// True too if git does not say. The file must be in a worktree.
bool mayBeIgnored(const Location& file, Deadline deadline);

}  // namespace tacet
