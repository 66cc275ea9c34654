#pragma once

// Root can write to anyone's store, but what it made there would be closed to the owner, whose recording
// would then stop. Root's settings are not the owner's either. So root may only read such a store.

#include <sys/types.h>

#include <optional>
#include <string>

#include "store/layout.h"

namespace tacet {

struct Account {
  uid_t user = 0;
  gid_t group = 0;
};

/// Nothing unless this process is root and the store is another user's. A store belongs to the owner of its
/// ledger, or else of its folder. One that has no folder yet is another's if it would be made in a folder of
/// the user who ran sudo.
std::optional<Account> foreignOwner(const Layout& layout);

/// If the store has a foreign owner, every later change in it through store/file.h throws, with the remedy.
void guardStore(const Layout& layout);

/// Throws if `path` is in a guarded store.
void refuseIfGuarded(const std::string& path);

/// For the hook, whose evidence a refusal would lose. If the store has a foreign owner, the process becomes
/// that user for good.
void becomeOwnerOf(const Layout& layout);

}  // namespace tacet
