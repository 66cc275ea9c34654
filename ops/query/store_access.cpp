#include "ops/query/store_access.h"

#include "ops/text/errors.h"
#include "store/error.h"
#include "store/file.h"

namespace tacet {

const Settings& trustworthy(const Settings& settings) {
  for (const SettingProblem& problem : settings.problems) {
    if (problem.area == SettingProblem::Area::Capture) throw usageError(problem.message);
  }
  return settings;
}

Layout existingStore(const Settings& settings) {
  Layout layout(settings.dir);
  if (!pathExists(layout.root())) {
    throw Error("there is no store at " + layout.root() +
                "; set TACET_DIR, or run `tacet install` to record");
  }
  return layout;
}

Layout usedStore(const Settings& settings) {
  Layout layout = existingStore(settings);
  if (!wasEverUsed(layout)) {
    throw Error("there is no store in " + layout.root() +
                "; set TACET_DIR, or run `tacet install` to record");
  }
  return layout;
}

bool wasEverUsed(const Layout& layout) {
  return pathExists(layout.ledger()) || pathExists(layout.checkpoint()) || pathExists(layout.installs()) ||
         layout.isServers() || !layout.listSessions().empty();
}

void requireContentAccess(const Settings& settings) {
  if (settings.contentAccess) return;
  throw usageError(
      "this would show a transcript's content, and content_access is false; `tacet doctor` shows where it is "
      "set");
}

}  // namespace tacet
