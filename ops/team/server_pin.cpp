#include "ops/team/server_pin.h"

#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <memory>

#include "config/text.h"
#include "store/error.h"
#include "store/file.h"
#include "store/proof/base64.h"

namespace tacet {
namespace {

template <class T, auto kFree>
using SslOwned = std::unique_ptr<T, std::integral_constant<decltype(kFree), kFree>>;
using PemBuffer = SslOwned<BIO, BIO_free>;
using TlsKey = SslOwned<EVP_PKEY, EVP_PKEY_free>;
using X509Certificate = SslOwned<X509, X509_free>;

std::string pinPathOf(const Layout& server) {
  return server.root() + "/server/pin";
}

void requireMade(bool done) {
  if (!done) throw Error("cannot make the server's certificate");
}

PemBuffer pemReader(const std::string& text) {
  return PemBuffer(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

std::string pemWritten(const auto& write) {
  const PemBuffer buffer(BIO_new(BIO_s_mem()));
  requireMade(buffer && write(buffer.get()) == 1);
  std::string text(BIO_ctrl_pending(buffer.get()), '\0');
  requireMade(BIO_read(buffer.get(), text.data(), static_cast<int>(text.size())) > 0);
  return text;
}

std::string newTlsKey() {
  const SslOwned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> maker(EVP_PKEY_CTX_new_id(EVP_PKEY_EC, nullptr));
  EVP_PKEY* made = nullptr;
  requireMade(maker && EVP_PKEY_keygen_init(maker.get()) == 1 &&
              EVP_PKEY_CTX_set_ec_paramgen_curve_nid(maker.get(), NID_X9_62_prime256v1) == 1 &&
              EVP_PKEY_keygen(maker.get(), &made) == 1);
  const TlsKey key(made);
  return pemWritten([&key](BIO* out) {
    return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

std::string selfSigned(EVP_PKEY* key) {
  const X509Certificate owned(X509_new());
  X509* made = owned.get();
  const SslOwned<X509_NAME, X509_NAME_free> name(X509_NAME_new());
  // RFC 5280 gives that date to a certificate that never expires.
  requireMade(made != nullptr && name && X509_set_version(made, 2) == 1 &&
              ASN1_INTEGER_set(X509_get_serialNumber(made), 1) == 1 &&
              ASN1_TIME_set_string_X509(X509_getm_notBefore(made), "20200101000000Z") == 1 &&
              ASN1_TIME_set_string_X509(X509_getm_notAfter(made), "99991231235959Z") == 1 &&
              X509_NAME_add_entry_by_txt(name.get(), "CN", MBSTRING_ASC,
                                         reinterpret_cast<const unsigned char*>("tacet"), -1, -1, 0) == 1 &&
              X509_set_subject_name(made, name.get()) == 1 && X509_set_issuer_name(made, name.get()) == 1 &&
              X509_set_pubkey(made, key) == 1 && X509_sign(made, key, EVP_sha256()) > 0);
  return pemWritten([made](BIO* out) { return PEM_write_bio_X509(out, made); });
}

std::string pinOfChain(const std::string& chain) {
  const X509Certificate leaf(PEM_read_bio_X509(pemReader(chain).get(), nullptr, nullptr, nullptr));
  const int size = leaf ? i2d_X509_PUBKEY(X509_get_X509_PUBKEY(leaf.get()), nullptr) : 0;
  if (size <= 0) throw Error("the certificate must be PEM");
  std::string key(static_cast<std::size_t>(size), '\0');
  auto* next = reinterpret_cast<unsigned char*>(key.data());
  i2d_X509_PUBKEY(X509_get_X509_PUBKEY(leaf.get()), &next);
  return "sha256//" + toBase64(sha256(key).view());
}

}  // namespace

std::optional<std::string> serverPin(const Layout& server) {
  const auto text = readFile(pinPathOf(server));
  return text ? std::optional(std::string(trimmed(*text))) : std::nullopt;
}

void notePresentedCertificate(const Layout& server, const std::string& chain) {
  if (chain.empty()) {
    removeFile(pinPathOf(server));
  } else {
    replaceFile(pinPathOf(server), pinOfChain(chain) + "\n", Durability::Synced);
  }
}

OwnCertificate ownCertificateOf(const Layout& server) {
  const std::string path = server.keys() + "/tls.key";
  auto text = readFile(path);
  if (!text) replaceFile(path, text.emplace(newTlsKey()), Durability::Synced);
  const TlsKey key(PEM_read_bio_PrivateKey(pemReader(*text).get(), nullptr, nullptr, nullptr));
  if (!key) {
    throw Error(path + " is damaged; restore it, or remove it and invite every machine again",
                Error::Failure::Damage);
  }
  return {selfSigned(key.get()), *text};
}

}  // namespace tacet
