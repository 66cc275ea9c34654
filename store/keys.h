#pragma once

// A key file holds 32 random bytes as one line of hex. That text, without the newline, is the HMAC key.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "store/digests.h"
#include "store/layout.h"

namespace tacet {

/// Nothing if there is no such file. Throws if it is unreadable or damaged.
std::optional<std::string> readKeyFile(const std::string& path);

/// Makes the key, durably, if there is none. Racing callers get the same one.
std::string ensureKeyFile(const std::string& path);

/// As `readKeyFile`, but a damaged file counts as none.
std::optional<std::string> intactKeyIn(const std::string& path);

/// Whether evidence was recorded under a link key of the store's own, and that key is gone or damaged.
bool ownLinkKeyIsLost(const Layout& layout);

/// Keeps a link key in the store, durably, so that questions search under it after it has gone out of use.
void keepLinkKey(const Layout& layout, const std::string& secret);

/// The secrets of those, by their ids. A damaged one is left out, and answers then name what it hides.
std::map<Identifier, std::string> keptLinkKeys(const Layout& layout);

/// The link keys that a reader has, each once: the shared one first, then the store's own, then those that it
/// keeps. Creates nothing.
std::vector<LinkKey> knownLinkKeys(const Layout& layout, const Settings& settings);

}  // namespace tacet
