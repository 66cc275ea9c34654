#include "spool/purge.h"

#include <algorithm>

#include "spool/queue.h"

namespace tacet {

void purgeSpool(const Layout& layout, const std::set<Identifier>& logs) {
  const Settings defaults;
  for (const TargetSettings* target : defaults.targets()) Queue(layout, *target).purge(logs);
}

bool undelivered(const Settings& settings, const Identifier& log, Count length,
                 const std::optional<Provenance>& from) {
  const Layout layout(settings.dir);
  return std::ranges::any_of(settings.configuredTargets(), [&](const TargetSettings* target) {
    return !target->takesOnlyAlerts() && (!from || target->takesMachines()) &&
           !Queue(layout, *target).acknowledged().of(log).missing({1, length}).empty();
  });
}

}  // namespace tacet
