#include "ops/query/session_keys.h"

#include "store/keys.h"
#include "store/log.h"

namespace tacet {

std::optional<SessionKey> keyOfSession(const Layout& layout, const SessionFile& session) {
  auto secret = session.from ? std::nullopt : intactKeyIn(layout.sessionKey(session.id));
  return secret ? std::optional(SessionKey(std::move(*secret))) : std::nullopt;
}

bool wasMadeUnder(const SessionFile& session, Count seq, const SessionKey& key) {
  std::optional<Identifier> inForce;
  bool everLost = false;
  if (const auto file = File::openToRead(session.path)) {
    forEachRecord(LineReader(*file), [&](const Record& record, std::string_view /*line*/) {
      if (const auto* header = record.as<LogOpened>()) inForce = header->sessionKeyId;
      const auto* gap = record.as<Gap>();
      if (gap == nullptr || gap->reason != GapReason::SessionKeyLost) return;
      everLost = true;
      if (record.seq < seq) inForce = gap->keyId;
    });
  }
  return inForce ? inForce == key.id() : !everLost;
}

}  // namespace tacet
