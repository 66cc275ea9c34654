#include "ops/query/missing_evidence.h"

#include "ops/text/wording.h"

namespace tacet {
namespace {

std::set<Identifier> idsOf(const std::vector<LinkKey>& keys) {
  std::set<Identifier> ids;
  for (const LinkKey& key : keys) ids.insert(key.id());
  return ids;
}

}  // namespace

std::vector<std::string> MissingEvidence::reasons() const {
  std::vector<std::string> all;
  if (unreadRecords > 0)
    all.push_back(counted(unreadRecords, "record") +
                  " left out, damaged or from a later version of tacet; run `tacet verify`");
  if (awaitedRecords > 0)
    all.push_back(counted(awaitedRecords, "record has", "records have") +
                  " not arrived; `tacet fleet` shows whose");
  if (!unsearchable.empty()) {
    all.push_back(counted(std::ssize(unsearchable), "session is", "sessions are") +
                  " unsearchable, such as " + unsearchable.front().text() +
                  ": set TACET_LINK_KEY_FILE to the link key used then");
  }
  return all;
}

MissingEvidence missingFrom(const SessionSummary& session) {
  return {session.unreadRecords, session.missingRecords};
}

MissingEvidence missingFrom(Index& index, const Filter& filter, const std::vector<LinkKey>& keys) {
  const auto [unread, awaited] = index.recordsLeftOut(filter);
  if (!filter.repositories && !filter.actors) return {unread, awaited};
  return {unread, awaited, index.unsearchable(idsOf(keys), filter)};
}

MissingEvidence missingFromChanges(Index& index, const std::vector<LinkKey>& keys) {
  const auto [unread, awaited] = index.recordsLeftOut({});
  return {unread, awaited, index.unsearchable(idsOf(keys))};
}

bool mayHaveMissedWork(const SessionSummary& session) {
  return session.gaps > 0 || missingFrom(session).any();
}

}  // namespace tacet
