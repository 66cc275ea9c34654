#pragma once

#include "store/layout.h"
#include "store/proof/verdict.h"

namespace tacet {

enum class Decoding : std::uint8_t {
  /// Every record is hashed and its links are checked. The signer decoded each one that it sealed, so
  /// the others alone are decoded again, along with any log that has a fault.
  Unsealed,
  /// Also catches a malformed record that the key's holder sealed. Several times slower.
  All,
};

/// Checks every log, and holds the sessions against every seal and the ledger against its checkpoint. It uses
/// every core, takes no lock and needs no key, and writes that go on meanwhile raise no alarm.
Verdict verifyStore(const Layout& layout, const Trust& trust = {}, Decoding decoding = Decoding::Unsealed);

/// The same for the ledger and one session, whatever has become of the others.
Verdict verifySession(const Layout& layout, const Trust& trust, const Identifier& session);

}  // namespace tacet
