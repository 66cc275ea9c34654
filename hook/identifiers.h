#pragma once

// Ids that are usually a client's, but whose text a model can choose. Each is kept only in a shape that has
// no room for such text. A digest stands in for any other, the same way throughout the session.

#include <string_view>

#include "hook/event.h"
#include "store/digests.h"

namespace tacet {

/// Whether it is hex digits or a UUID, as the ids are that clients make for agents.
bool isRandomId(std::string_view id);

/// A client can build an agent's id from the name that the model gave it.
Identifier agentIdentifier(std::string_view id, const SessionKey& key);

/// A background task is an agent, or a command, whose id may have been read from its output.
Identifier taskIdentifier(std::string_view id, const SessionKey& key);

/// Some models write their calls' ids themselves, as words or as `functions.TOOL:N`, and the tool need not
/// exist.
Identifier callIdentifier(std::string_view id, const SessionKey& key);

/// Vertex AI writes a model's date after `@`. With `-` in its place, as the other providers have, the name is
/// kept.
std::string modelSpelling(std::string_view model);

/// For a call that no hook of ours saw: whether its outcome rules out that the model made its tool's name up.
bool showsThatItsToolExists(const CallReport& call);

/// Whether a record's `tool` is this tool, kept or digested.
bool namesTool(const Identifier& recorded, std::string_view tool, const SessionKey& key);

}  // namespace tacet
