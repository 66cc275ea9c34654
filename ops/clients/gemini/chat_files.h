#pragma once

// Gemini CLI keeps a session in `tmp/<project>/chats/session-<time>-<start of its id>.jsonl`, and each of its
// subagents in `chats/<session>/<agent>.jsonl`. Resuming can leave a second file with the session's id.

#include "ops/transcript/adapter.h"

namespace tacet::gemini {

/// Opens the message that tells the model where it is, which is the first of every history.
inline constexpr std::string_view kContextTag = "<session_context>";

// As `Adapter` describes them.
std::vector<std::string> chatRootsIn(const std::string& folder);
std::vector<std::string> chatRoots(const Settings& settings);
bool mayBeAChat(std::string_view path);
std::vector<std::string> chatsOf(const std::string& root, const std::string& sessionId);
std::vector<Source> recogniseChat(const std::string& path);

}  // namespace tacet::gemini
