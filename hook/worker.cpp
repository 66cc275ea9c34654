#include "hook/worker.h"

#include "config/settings.h"
#include "hook/clients/table.h"
#include "hook/process.h"
#include "store/error.h"
#include "store/platform.h"

namespace tacet {

void wakeWorker(const Layout& layout, JobName job) {
  const auto lock = Job(layout, job).claim();
  if (!lock) return;
  std::vector<std::string> variables = settingVariables();
  for (const Client* client : kClients) variables.emplace_back(client->folderVariable);
  variables.insert(variables.end(), {"TZ", "http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy",
                                     "ALL_PROXY", "no_proxy", "NO_PROXY"});
  startDetached({{parentOf(executablePath()) + "/tacet", "settle", "--worker", std::string(nameOf(job))},
                 inheritedVariables(variables)},
                lock->fd(), kWorkerLockFd);
}

Enqueued deliverAppended(const Store& store, Origin origin) {
  Enqueued result = enqueueAppended(store, origin);
  if (!result.live || !store.settings().background) return result;
  try {
    Job(store.layout(), JobName::Send).request();
    wakeWorker(store.layout(), JobName::Send);
  } catch (const Error& error) {
    result.warnings.emplace_back(error.what());
  }
  return result;
}

}  // namespace tacet
