#include "store/keys.h"

#include <algorithm>
#include <cerrno>

#include "config/secret_file.h"
#include "store/error.h"
#include "store/file.h"
#include "store/hex.h"
#include "store/log.h"

namespace tacet {
namespace {

bool beganUnderOwnLinkKey(const std::string& log) {
  const auto file = File::openToRead(log);
  const auto first = file ? firstRecord(LineReader(*file)) : std::nullopt;
  const auto* header = first ? first->as<LogOpened>() : nullptr;
  return header != nullptr && header->linkKeyShared != true;
}

std::string keptKeysFolder(const Layout& layout) {
  return layout.keys() + "/link";
}

}  // namespace

std::optional<std::string> intactKeyIn(const std::string& path) {
  auto secret = readSecretFile(path);
  if (!secret && errno != ENOENT) throwSystemError("read", path);
  return secret && Hash::parse(*secret) ? secret : std::nullopt;
}

bool ownLinkKeyIsLost(const Layout& layout) {
  return !intactKeyIn(layout.linkKey()) &&
         (beganUnderOwnLinkKey(layout.ledger()) ||
          std::ranges::any_of(layout.listSessions(), beganUnderOwnLinkKey, &SessionFile::path));
}

std::optional<std::string> readKeyFile(const std::string& path) {
  auto secret = readSecretFile(path);
  if (!secret && errno != ENOENT) throwSystemError("read", path);
  if (secret && !Hash::parse(*secret)) {
    throw Error(path + " is damaged: restore it from a backup, or move it away to go on without it",
                Error::Failure::Damage);
  }
  return secret;
}

std::string ensureKeyFile(const std::string& path) {
  if (auto secret = readKeyFile(path)) return *secret;
  const File folder = File::openFolder(parentOf(path));
  folder.lock(std::chrono::seconds(5));
  if (auto secret = readKeyFile(path)) return *secret;
  std::string secret = randomHex(32);
  replaceFile(path, secret + "\n", Durability::Synced);
  return secret;
}

void keepLinkKey(const Layout& layout, const std::string& secret) {
  const std::string path = keptKeysFolder(layout) + "/" + LinkKey(secret).id().text() + ".key";
  const File folder = File::openFolder(keptKeysFolder(layout));
  folder.lock(std::chrono::seconds(5));
  if (readSecretFile(path) != secret) replaceFile(path, secret, Durability::Synced);
}

std::map<Identifier, std::string> keptLinkKeys(const Layout& layout) {
  std::map<Identifier, std::string> kept;
  const std::string folder = keptKeysFolder(layout) + "/";
  for (const std::string& name : listFolder(folder)) {
    std::string secret = readSecretFile(folder + name).value_or("");
    if (Identifier id = LinkKey(secret).id(); name == id.text() + ".key")
      kept.emplace(std::move(id), std::move(secret));
  }
  return kept;
}

std::vector<LinkKey> knownLinkKeys(const Layout& layout, const Settings& settings) {
  std::vector<LinkKey> keys;
  if (!settings.sharedLinkKey.empty()) keys.emplace_back(settings.sharedLinkKey);
  if (auto own = readKeyFile(layout.linkKey()); own && own != settings.sharedLinkKey) keys.emplace_back(*own);
  for (const auto& [id, secret] : keptLinkKeys(layout)) {
    if (std::ranges::count(keys, id, &LinkKey::id) == 0) keys.emplace_back(secret);
  }
  return keys;
}

}  // namespace tacet
