#include "store/ownership.h"

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <mutex>

#include "config/settings.h"
#include "store/error.h"
#include "store/file.h"

namespace tacet {
namespace {

struct GuardedStores {
  std::mutex mutex;
  std::map<std::string, uid_t> owners;
};

GuardedStores& guardedStores() {
  static GuardedStores stores;
  return stores;
}

std::optional<Account> ownerOf(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return Account{status.st_uid, status.st_gid};
}

/// A container's root may well have a home folder that belongs to a user outside, who never uses the store.
std::optional<Account> sudoerAbove(std::string path) {
  const auto sudoer = processVariable("SUDO_UID");
  if (!sudoer) return std::nullopt;
  while (!ownerOf(path) && parentOf(path) != path) path = parentOf(path);
  const auto owner = ownerOf(path);
  return owner && std::to_string(owner->user) == sudoer ? owner : std::nullopt;
}

}  // namespace

std::optional<Account> foreignOwner(const Layout& layout) {
  if (::geteuid() != 0) return std::nullopt;
  auto owner = ownerOf(layout.ledger());
  if (!owner) owner = ownerOf(layout.root());
  if (!owner) owner = sudoerAbove(layout.root());
  return owner && owner->user != 0 ? owner : std::nullopt;
}

void guardStore(const Layout& layout) {
  const auto owner = foreignOwner(layout);
  if (!owner) return;
  const std::lock_guard lock(guardedStores().mutex);
  guardedStores().owners[layout.root()] = owner->user;
}

void refuseIfGuarded(const std::string& path) {
  const std::lock_guard lock(guardedStores().mutex);
  for (const auto& [root, user] : guardedStores().owners) {
    if (!(path + "/").starts_with(root + "/")) continue;
    const std::string id = std::to_string(user);
    std::string refusal = "root may not write to " + root;
    refusal
        .append(
            ", since its owner could not use what root left there. Run the command as the owner: sudo -u '#")
        .append(id)
        .append("' -H env TACET_DIR=")
        .append(root)
        .append(" tacet COMMAND. If only root uses this store, give it to root with chown -R");
    throw Error(refusal, Error::Failure::Io);
  }
}

void becomeOwnerOf(const Layout& layout) {
  const auto owner = foreignOwner(layout);
  if (owner && (::setgroups(0, nullptr) != 0 || ::setgid(owner->group) != 0 || ::setuid(owner->user) != 0))
    throwSystemError("become the owner of", layout.root());
}

}  // namespace tacet
