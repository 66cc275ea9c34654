#pragma once

// What a front checks before it reads a store.

#include "config/settings.h"
#include "store/digests.h"
#include "store/layout.h"

namespace tacet {

/// Throws a usage error if a setting that bears on the store is wrong: the work might be done on another one.
const Settings& trustworthy(const Settings& settings);

/// Throws if there is no store, so that a mistyped folder is not made into one.
Layout existingStore(const Settings& settings);

/// The same for a check, which an empty folder must not pass either.
Layout usedStore(const Settings& settings);

/// The link keys to search under: the store's, or those of the server that is being asked.
std::vector<LinkKey> linkKeysToSearch(const Settings& settings);

/// Whether the store has held anything, even if it is all gone now.
bool wasEverUsed(const Layout& layout);

/// Every view of a transcript's content calls this first. It throws if `content_access` is off.
void requireContentAccess(const Settings& settings);

/// Whether content fields may be read from the clients' transcripts. `content_access = false` overrides it.
enum class ContentAccess : std::uint8_t { Withheld, Granted };

}  // namespace tacet
