#include "ops/custody/settle.h"

#include <unistd.h>

#include <algorithm>

#include "ops/custody/erase/erasure.h"
#include "ops/custody/reconcile/settling.h"
#include "ops/custody/recorded_act.h"
#include "ops/text/errors.h"
#include "store/jobs.h"

namespace tacet {

void settleSessions(const Store& store, SettleReport& report) {
  const auto attempt = [&report](const std::function<void()>& work) {
    return attempted(report.problems, work);
  };

  attempt([&] { recordInterruptedAct(store); });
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

void settleAppended(const Store& store, std::vector<std::string>& problems) {
  SettleReport report;
  const Job seal(store.layout(), JobName::Seal);
  seal.request();
  seal.serve(seal.claim(), [&] { settleSessions(store, report); });
  std::ranges::move(report.problems, std::back_inserter(problems));
}

bool canSign(const Layout& layout) {
  const bool hasKey = isReadable(layout.signingKey()) || !pathExists(layout.checkpoint());
  return hasKey && ::access(layout.keys().c_str(), W_OK) == 0 && ::access(layout.root().c_str(), W_OK) == 0;
}

std::vector<std::string> sealWhatCanBe(const Store& store, const std::vector<SessionFile>& sessions) {
  std::vector<std::string> refusals;
  attempted(refusals, [&] {
    Notary notary(store);
    for (const SessionFile& session : sessions) {
      if (!notary.refuses() && !session.from && pathExists(store.layout().sessionLog(session.id)))
        attempted(refusals, [&] { notary.seal(session.id); });
    }
    notary.sign();
  });
  return refusals;
}

}  // namespace tacet
