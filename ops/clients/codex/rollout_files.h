#pragma once

// Finding Codex's rollouts, and the one that a fork replays.

#include <set>

#include "ops/transcript/adapter.h"

namespace tacet::codex {

std::vector<std::string> codexRoots(const Settings& settings);
std::vector<std::string> rootsIn(const std::string& home);
std::vector<std::string> rolloutsOf(const std::string& root, const std::string& sessionId);
std::vector<Source> recogniseRollout(const std::string& path);

/// Codex counts cached tokens among its input. Here they are apart.
UsageCounts codexCounts(Node usage);
/// A cumulative counter's value, as a name.
std::string counterKey(const UsageCounts& total);

struct ParentHistory {
  std::set<std::string> totals;  ///< By `counterKey`.
  std::set<std::string> calls;
  Count compactions = 0;
};

/// Looks in the fork's own Codex home, beside the fork, and under `roots`. Nothing if the parent is
/// not there, or cannot be read.
std::optional<ParentHistory> findParentHistory(const Source& fork, const std::vector<std::string>& roots);

}  // namespace tacet::codex
