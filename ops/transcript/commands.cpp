#include "ops/transcript/commands.h"

#include <algorithm>

#include "ops/cli/terminal.h"
#include "ops/custody/settle.h"
#include "store/error.h"
#include "store/jobs.h"

namespace tacet {

void requireContentAccess(const Settings& settings) {
  if (settings.contentAccess) return;
  throw Error(
      "this would show a transcript's content, and content_access is false; `tacet doctor` shows where it is "
      "set",
      Error::Kind::Usage);
}

int reportTroubles(const std::vector<std::string>& warnings, const std::vector<std::string>& problems) {
  std::ranges::for_each(warnings, printError);
  std::ranges::for_each(problems, printError);
  return problems.empty() ? 0 : 1;
}

void settleAppended(const Store& store, std::vector<std::string>& problems) {
  SettleReport report;
  const Job seal(store.layout(), JobName::Seal);
  seal.request();
  seal.serve(seal.claim(), [&] { settleSessions(store, report); });
  std::ranges::move(report.problems, std::back_inserter(problems));
}

}  // namespace tacet
