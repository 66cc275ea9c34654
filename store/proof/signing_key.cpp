#include "store/proof/signing_key.h"

#include <openssl/evp.h>

#include <cerrno>
#include <memory>

#include "config/secret_file.h"
#include "config/text.h"
#include "store/error.h"
#include "store/file.h"
#include "store/platform.h"
#include "store/proof/base64.h"

namespace tacet {
namespace {

using OwnedKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using OwnedContext = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

constexpr std::string_view kPrivatePrefix = "PRIVATE+KEY+";

const unsigned char* bytesOf(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

OwnedKey privateKey(std::string_view seed) {
  return {EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, bytesOf(seed), seed.size()), EVP_PKEY_free};
}

void require(bool succeeded) {
  if (!succeeded) throw Error("OpenSSL cannot use Ed25519 here; check its configuration");
}

/// Public and private keys are spelled alike, and both with the public key's id.
std::string spell(const VerifierKey& owner, std::string_view material) {
  const std::string id = owner.id();
  return owner.name + "+" + toHex({bytesOf(id), id.size()}) + "+" +
         toBase64(static_cast<char>(owner.role) + std::string(material));
}

/// The name, the role and the 32 bytes, with the id unchecked.
std::optional<VerifierKey> unspell(std::string_view text) {
  const std::string_view name = takeUntil(text, '+');
  takeUntil(text, '+');
  const std::string material = fromBase64(text).value_or("");
  if (name.empty() || material.empty()) return std::nullopt;
  const auto role = static_cast<KeyRole>(material.front());
  const auto key = fromBytes<PublicKey>(material.substr(1));
  if (!key || (role != KeyRole::Signer && role != KeyRole::Witness)) return std::nullopt;
  return VerifierKey{std::string(name), role, *key};
}

}  // namespace

bool isSignedBy(const PublicKey& key, std::string_view message, const Signature& signature) {
  const OwnedKey loaded(
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, key.bytes.data(), key.bytes.size()),
      EVP_PKEY_free);
  const OwnedContext context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  require(loaded && context &&
          EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, loaded.get()) == 1);
  return EVP_DigestVerify(context.get(), signature.bytes.data(), signature.bytes.size(), bytesOf(message),
                          message.size()) == 1;
}

std::optional<VerifierKey> VerifierKey::parse(std::string_view text) {
  auto key = unspell(text);
  return key && key->text() == text ? key : std::nullopt;
}

std::string VerifierKey::text() const {
  return spell(*this, key.view());
}

std::string VerifierKey::id() const {
  const Hash hash = sha256(name + '\n' + static_cast<char>(role) + std::string(key.view()));
  return std::string(hash.view().substr(0, 4));
}

SigningKey::SigningKey(std::string name, KeyRole role, const Seed& seed)
    : seed_(seed), verifier_{.name = std::move(name), .role = role} {
  const OwnedKey key = privateKey(seed_.view());
  std::size_t length = verifier_.key.bytes.size();
  require(key && EVP_PKEY_get_raw_public_key(key.get(), verifier_.key.bytes.data(), &length) == 1);
}

SigningKey SigningKey::generate(std::string name, KeyRole role) {
  Seed seed;
  fillRandom(seed.bytes);
  return {std::move(name), role, seed};
}

std::optional<SigningKey> SigningKey::load(const std::string& path) {
  const auto text = readSecretFile(path);
  if (!text && errno != ENOENT) throwSystemError("read", path);
  if (!text || !text->starts_with(kPrivatePrefix)) return std::nullopt;
  const std::string spelled = text->substr(kPrivatePrefix.size());
  const auto parts = unspell(spelled);
  if (!parts) return std::nullopt;
  const SigningKey key(parts->name, parts->role, parts->key);
  return spell(key.verifier_, key.seed_.view()) == spelled ? std::optional(key) : std::nullopt;
}

void SigningKey::save(const std::string& path) const {
  replaceFile(path, std::string(kPrivatePrefix) + spell(verifier_, seed_.view()) + "\n", Durability::Synced);
}

Signature SigningKey::sign(std::string_view message) const {
  const OwnedKey key = privateKey(seed_.view());
  const OwnedContext context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  Signature signature;
  std::size_t length = signature.bytes.size();
  require(key && context && EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
          EVP_DigestSign(context.get(), signature.bytes.data(), &length, bytesOf(message), message.size()) ==
              1);
  return signature;
}

Hash SigningKey::tag(std::string_view message) const {
  return hmacSha256(hmacSha256(seed_.view(), {"tacet.v1.tag"}).view(), {message});
}

}  // namespace tacet
