#include "ops/custody/export/sealed_sessions.h"

#include "ops/query/selection.h"
#include "ops/team/replica.h"

namespace tacet {

SealedSessions sealedOf(const Layout& layout, const std::vector<SessionFile>& sessions, Chosen chosen) {
  SealedSessions sealed;
  for (const Identifier& session : sessionsWithLostLogs(layout)) {
    if (chosen == Chosen::ByName && std::ranges::count(sessions, session, &SessionFile::id) == 0) continue;
    sealed.leftOut.push_back("left out a log of session " + session.text() +
                             ", which is neither in the store nor erased");
  }
  const auto leaveOut = [&sealed](const std::vector<SessionFile>& unsealed) {
    for (const SessionFile& session : unsealed) {
      sealed.leftOut.push_back(
          "left out session " + session.id.text() +
          (session.from
               ? ", which has no witnessed seal; run `tacet flush` on machine " + session.from->machine.text()
               : ", which has no seal"));
    }
  };
  std::map<std::string, std::vector<SessionFile>> byStore;
  for (const SessionFile& session : sessions) byStore[storeOf(layout, session).root()].push_back(session);
  for (const auto& [root, own] : byStore) {
    if (own.front().from && !pathExists(Layout(root).checkpoint())) {
      leaveOut(own);
      continue;
    }
    Exporter exporter(Layout(root), own);
    leaveOut(exporter.neverSealed());
    if (!exporter.logs().empty()) sealed.stores.push_back(std::move(exporter));
  }
  return sealed;
}

}  // namespace tacet
