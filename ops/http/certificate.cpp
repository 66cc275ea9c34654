#include "ops/http/certificate.h"

#include <gnutls/gnutls.h>
#include <gnutls/x509.h>

#include <ctime>

#include "store/error.h"

namespace tacet {
namespace {

void checkTls(int code) {
  if (code < 0) {
    throw Error(std::string("the certificate and its key must be PEM, and belong together: ") +
                gnutls_strerror(code));
  }
}

gnutls_datum_t datumOf(std::string& text) {
  return {reinterpret_cast<unsigned char*>(text.data()), static_cast<unsigned>(text.size())};
}

/// Setting a key pair leaks memory when its chain is cut short, so the chain is read by itself first.
void checkChain(const gnutls_datum_t& bytes) {
  gnutls_x509_crt_t* chain = nullptr;
  unsigned length = 0;
  checkTls(gnutls_x509_crt_list_import2(&chain, &length, &bytes, GNUTLS_X509_FMT_PEM, 0));
  for (unsigned i = 0; i < length; ++i) gnutls_x509_crt_deinit(chain[i]);
  gnutls_free(chain);
}

}  // namespace

TlsCertificate::TlsCertificate(std::string chain, std::string privateKey) {
  gnutls_certificate_credentials_t credentials = nullptr;
  checkTls(gnutls_certificate_allocate_credentials(&credentials));
  credentials_.reset(credentials, gnutls_certificate_free_credentials);
  const gnutls_datum_t chainBytes = datumOf(chain);
  const gnutls_datum_t keyBytes = datumOf(privateKey);
  checkChain(chainBytes);
  checkTls(gnutls_certificate_set_x509_key_mem(credentials, &chainBytes, &keyBytes, GNUTLS_X509_FMT_PEM));
}

bool TlsCertificate::validNow() const {
  gnutls_datum_t bytes{};
  checkTls(gnutls_certificate_get_crt_raw(credentials_.get(), 0, 0, &bytes));
  gnutls_x509_crt_t leaf = nullptr;
  checkTls(gnutls_x509_crt_init(&leaf));
  const std::unique_ptr<gnutls_x509_crt_int, void (*)(gnutls_x509_crt_t)> owned(leaf, gnutls_x509_crt_deinit);
  checkTls(gnutls_x509_crt_import(leaf, &bytes, GNUTLS_X509_FMT_DER));
  const std::time_t now = std::time(nullptr);
  return gnutls_x509_crt_get_activation_time(leaf) <= now && now <= gnutls_x509_crt_get_expiration_time(leaf);
}

void TlsCertificate::presentOn(void* session) const {
  gnutls_credentials_set(static_cast<gnutls_session_t>(session), GNUTLS_CRD_CERTIFICATE, credentials_.get());
}

}  // namespace tacet
