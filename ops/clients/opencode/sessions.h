#pragma once

// OpenCode keeps all its sessions in one database in its data folder: `opencode.db`, or
// `opencode-<channel>.db` for another kind of build. A subagent is a session with a parent.

#include "ops/transcript/adapter.h"

namespace tacet::opencode {

// As `Adapter` describes them.
bool namesItsDatabase(std::string_view fileName);
std::vector<std::string> databases(const Settings& settings);
std::vector<Source> sessionsIn(const std::string& path);
std::vector<Source> threadsOf(const std::string& path, const std::string& sessionId);

}  // namespace tacet::opencode
