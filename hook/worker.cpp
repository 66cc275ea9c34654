#include "hook/worker.h"

#include <algorithm>

#include "config/settings.h"
#include "hook/clients/table.h"
#include "hook/process.h"
#include "spool/inbox.h"
#include "store/error.h"
#include "store/platform.h"

namespace tacet {

void wakeWorker(const Layout& layout, JobName job) {
  const auto lock = Job(layout, job).claim();
  if (!lock) return;
  std::vector<std::string> variables = settingVariables();
  for (const Client* client : kClients) variables.emplace_back(client->folderVariable);
  variables.emplace_back("TZ");
  std::ranges::move(proxyVariables(), std::back_inserter(variables));
  startDetached({{parentOf(executablePath()) + "/tacet", "settle", "--worker", std::string(nameOf(job))},
                 inheritedVariables(variables)},
                lock->fd(), kWorkerLockFd);
}

Enqueued deliverAppended(const Store& store, Origin origin) {
  const Settings& settings = store.settings();
  const std::deque<LogSlice> slices = store.takeAppended();
  if (slices.empty() || settings.activeTargets().empty()) return {};
  // An operator's command leaves no sender waiting, since no more is about to come.
  const auto inbox =
      settings.background && origin == Origin::Capture ? std::optional(Inbox(store)) : std::nullopt;
  if (inbox && !anyTrouble(settings) && inbox->hand(slices)) return {.live = true};

  Enqueued result = enqueueSlices(settings, slices, origin);
  if (!result.live || !settings.background || (inbox && inbox->hand({}))) return result;
  try {
    if (inbox) inbox->create();
    Job(store.layout(), JobName::Send).request();
    wakeWorker(store.layout(), JobName::Send);
  } catch (const Error& error) {
    result.warnings.emplace_back(error.what());
  }
  return result;
}

}  // namespace tacet
