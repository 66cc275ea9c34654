#pragma once

// How a client knows a server that no authority vouches for. A pin is `sha256//` and the base64 of the
// SHA-256 of the certificate's public key, as curl spells it. `TargetSettings::pin` makes `HttpClient` go by
// one.

#include <optional>
#include <string>

#include "store/layout.h"

namespace tacet {

/// Of the certificate that the server of this folder presents, or last did. Nothing if it speaks plain HTTP,
/// or has never run.
std::optional<std::string> serverPin(const Layout& server);

/// For the running server. `chain` is PEM with its own certificate first, or empty for plain HTTP.
void notePresentedCertificate(const Layout& server, const std::string& chain);

struct OwnCertificate {
  std::string certificate;
  std::string privateKey;
};

/// Self-signed, in PEM. Its key is made once and kept in the folder, so its pin never changes.
OwnCertificate ownCertificateOf(const Layout& server);

}  // namespace tacet
