#include "store/sha256.h"

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <new>

#include "store/hex.h"

namespace tacet {

std::optional<Hash> Hash::parse(std::string_view hex) {
  Hash hash;
  if (!fromHex(hex, hash.bytes)) return std::nullopt;
  return hash;
}

std::string Hash::text() const {
  return toHex(bytes);
}

Sha256::Sha256() {
  static_assert(sizeof(SHA256_CTX) <= sizeof(context_));
  SHA256_Init(new (context_.data()) SHA256_CTX);
}

Sha256& Sha256::add(std::string_view bytes) {
  SHA256_Update(reinterpret_cast<SHA256_CTX*>(context_.data()), bytes.data(), bytes.size());
  return *this;
}

Hash Sha256::finish() {
  Hash hash;
  SHA256_Final(hash.bytes.data(), reinterpret_cast<SHA256_CTX*>(context_.data()));
  return hash;
}

Hash sha256(std::string_view bytes) {
  return Sha256().add(bytes).finish();
}

Hash hmacSha256(std::string_view key, std::initializer_list<std::string_view> parts) {
  std::array<char, SHA256_CBLOCK> block{};
  if (key.size() > block.size()) {
    sha256(key).view().copy(block.data(), block.size());
  } else {
    key.copy(block.data(), block.size());
  }
  const auto keyed = [&block](char pad) {
    auto padded = block;
    for (char& byte : padded) byte = static_cast<char>(byte ^ pad);
    return Sha256().add({padded.data(), padded.size()});
  };
  Sha256 inner = keyed(0x36);
  for (const auto part : parts) inner.add(part);
  return keyed(0x5c).add(inner.finish().view()).finish();
}

Hash leafHash(std::string_view line) {
  return Sha256().add({"\0", 1}).add(line).finish();
}

}  // namespace tacet
