#include "ops/custody/erase/address_holds.h"

#include "ops/team/ingest_keys.h"
#include "store/digests.h"
#include "store/keys.h"
#include "store/log.h"
#include "store/machine.h"

namespace tacet {
namespace {

std::optional<LogOpened> headerOfLogAt(const std::string& path) {
  const auto file = File::openToRead(path);
  const auto first = file ? firstRecord(LineReader(*file)) : std::nullopt;
  const auto* header = first ? first->as<LogOpened>() : nullptr;
  return header == nullptr ? std::nullopt : std::optional(*header);
}

}  // namespace

AddressHolds::AddressHolds(const Layout& layout, const LedgerAudit& ledger) {
  std::vector<Ledgered<HoldPlaced>> holds;
  for (const auto& [id, hold] : ledger.holds) {
    if (hold.subjectId && hold.subjectId->digested()) holds.push_back(hold);
  }
  if (holds.empty()) return;

  const Identifier firstKey = headerOfLogAt(layout.ledger()).value_or(LogOpened()).linkKeyId;
  // The server's own word goes before a machine's.
  for (const IngestKey& key : IngestKeys(layout).all()) {
    if (key.actor) linkKeyOfActor_.try_emplace(*key.actor, key.linkKeyId.value_or(firstKey));
  }
  for (const SessionFile& session : listAllSessions(layout)) {
    if (const auto header = headerOfLogAt(session.path))
      linkKeyOfActor_.try_emplace(header->actorId, header->linkKeyId);
  }
  // Every hold is spelled under the store's own key, if the store has had that from the start.
  const auto own = intactKeyIn(layout.linkKey());
  const bool alwaysAtHand = own && LinkKey(*own).id() == firstKey && ledger.replacementLinkKeys.empty();
  for (const auto& hold : holds) {
    std::set<Identifier>& keys = linkKeysOfHold_[hold.holdId];
    if (alwaysAtHand) keys.insert(firstKey);
    // One command places a hold for each spelling that it can make.
    for (const auto& spelling : holds) {
      const auto key = linkKeyOfActor_.find(*spelling.subjectId);
      if (spelling.at == hold.at && key != linkKeyOfActor_.end()) keys.insert(key->second);
    }
  }
}

std::optional<Identifier> AddressHolds::mayCover(const std::set<Identifier>& actors) const {
  for (const Identifier& actor : actors) {
    if (!actor.digested()) continue;
    const auto key = linkKeyOfActor_.find(actor);
    for (const auto& [hold, keys] : linkKeysOfHold_) {
      if (key == linkKeyOfActor_.end() || !keys.contains(key->second)) return hold;
    }
  }
  return std::nullopt;
}

}  // namespace tacet
