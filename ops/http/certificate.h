#pragma once

#include <memory>
#include <string>

struct gnutls_certificate_credentials_st;

namespace tacet {

/// A certificate chain and its private key, loaded by the TLS library that libmicrohttpd uses.
class TlsCertificate {
 public:
  /// Throws unless both are PEM and belong together.
  TlsCertificate(std::string chain, std::string privateKey);

  /// Whether it has begun to be valid, and has not expired.
  bool validNow() const;
  /// Before the handshake of `session`, a `gnutls_session_t`, which must not outlive this.
  void presentOn(void* session) const;

 private:
  std::shared_ptr<gnutls_certificate_credentials_st> credentials_;
};

}  // namespace tacet
