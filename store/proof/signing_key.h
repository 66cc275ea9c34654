#pragma once

// Ed25519 keys, named and spelled as C2SP's signed notes have them.

#include <optional>
#include <string>
#include <string_view>

#include "store/proof_records.h"

namespace tacet {

/// C2SP's signature type, which is part of a key's id.
enum class KeyRole : char { Signer = 0x01, Witness = 0x04 };

bool isSignedBy(const PublicKey& key, std::string_view message, const Signature& signature);

struct VerifierKey {
  std::string name;
  KeyRole role = KeyRole::Signer;
  PublicKey key;

  /// `name+id+base64`. Nothing if the id does not belong to the rest.
  static std::optional<VerifierKey> parse(std::string_view text);
  std::string text() const;
  /// Four bytes.
  std::string id() const;
  bool operator==(const VerifierKey&) const = default;
};

class SigningKey {
 public:
  /// `name` has no spaces or plus signs.
  static SigningKey generate(std::string name, KeyRole role = KeyRole::Signer);
  /// Nothing if the file is missing or holds no key. Throws if it cannot be read.
  static std::optional<SigningKey> load(const std::string& path);
  /// Durably.
  void save(const std::string& path) const;

  const VerifierKey& verifier() const { return verifier_; }
  Signature sign(std::string_view message) const;
  /// A tag that only this key's holder can make or check, for what it leaves for itself.
  Hash tag(std::string_view message) const;

 private:
  using Seed = HexBytes<32>;
  SigningKey(std::string name, KeyRole role, const Seed& seed);

  Seed seed_;
  VerifierKey verifier_;
};

}  // namespace tacet
