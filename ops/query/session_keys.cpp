#include "ops/query/session_keys.h"

#include "store/error.h"
#include "store/keys.h"
#include "store/log.h"

namespace tacet {

SessionKey keyOfSession(const Layout& layout, const SessionFile& session) {
  const std::string path = layout.sessionKey(session.id);
  if (auto secret = session.from ? std::nullopt : intactKeyIn(path)) return SessionKey(std::move(*secret));
  throw Error("cannot tell: the session's key is not in this store, so nothing in it can be matched. " +
              (session.from ? "Ask on machine " + session.from->machine.text() + ", which recorded it"
                            : "Restore " + path + " from a backup"));
}

void requireKeyOfRecord(const SessionFile& session, Count seq, const SessionKey& key) {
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
  if (inForce ? inForce == key.id() : !everLost) return;
  throw Error(
      "cannot tell: record " + std::to_string(seq) +
      " was made under a key that the session no longer has. Copy the store, restore that key into the "
      "copy from a backup, and ask there");
}

}  // namespace tacet
