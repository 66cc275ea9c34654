#pragma once

#include <string>

#include "hook/event.h"

namespace tacet::codex {

/// Codex tells a hook only the session's folder. The `workdir` of a shell call is in the end of its rollout.
void readWorkFolders(const std::string& rollout, CallReport& call);

}  // namespace tacet::codex
