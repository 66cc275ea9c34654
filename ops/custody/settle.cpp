#include "ops/custody/settle.h"

#include <algorithm>

#include "ops/custody/erase/erasure.h"
#include "ops/custody/reconcile/settling.h"
#include "store/error.h"
#include "store/jobs.h"

namespace tacet {

void settleSessions(const Store& store, SettleReport& report) {
  const auto attempt = [&report](const std::function<void()>& work) {
    try {
      work();
      return true;
    } catch (const Error& error) {
      report.problems.emplace_back(error.what());
      return false;
    }
  };

  // The signer's lock also keeps an erasure from falling between a session's steps.
  Notary notary(store);
  if (!notary.refuses()) attempt([&] { finishErasures(store, notary); });
  attempt([&] { markGrownTranscripts(store); });
  forEachUnsettled(store.layout(), [&](const Identifier& session) {
    std::ranges::move(reconcileSession(store, session), std::back_inserter(report.problems));
    const bool settled = !notary.refuses() && attempt([&] { notary.seal(session); });
    if (settled) ++report.sessions;
    return settled;
  });
  attempt([&] { notary.sign(); });
}

}  // namespace tacet
