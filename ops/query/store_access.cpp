#include "ops/query/store_access.h"

#include "ops/query/remote/remote_store.h"
#include "ops/query/scope.h"
#include "ops/text/errors.h"
#include "store/error.h"
#include "store/file.h"
#include "store/keys.h"

namespace tacet {

const Settings& trustworthy(const Settings& settings) {
  for (const SettingProblem& problem : settings.problems) {
    if (problem.area == SettingProblem::Area::Capture) throw usageError(problem.message);
  }
  return settings;
}

Layout existingStore(const Settings& settings) {
  Layout layout(settings.dir);
  if (RemoteStore::current() == nullptr && !pathExists(layout.root())) {
    throw Error("there is no store at " + layout.root() +
                "; set TACET_DIR, or run `tacet install` to record");
  }
  return layout;
}

Layout usedStore(const Settings& settings) {
  Layout layout = existingStore(settings);
  if (RemoteStore::current() == nullptr && !wasEverUsed(layout)) {
    throw Error("there is no store in " + layout.root() +
                "; set TACET_DIR, or run `tacet install` to record");
  }
  return layout;
}

std::vector<LinkKey> linkKeysToSearch(const Settings& settings) {
  const RemoteStore* server = RemoteStore::current();
  return server != nullptr ? server->linkKeys() : knownLinkKeys(Layout(settings.dir), settings);
}

bool wasEverUsed(const Layout& layout) {
  return pathExists(layout.ledger()) || pathExists(layout.checkpoint()) || pathExists(layout.installs()) ||
         layout.isServers() || !layout.listSessions().empty();
}

void requireContentAccess(const Settings& settings) {
  if (currentScope() != nullptr) throw usageError("a server serves no transcript's content");
  if (settings.contentAccess) return;
  throw usageError(
      "this would show a transcript's content, and content_access is false; `tacet doctor` shows where it is "
      "set");
}

}  // namespace tacet
