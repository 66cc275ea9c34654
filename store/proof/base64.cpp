#include "store/proof/base64.h"

#include <openssl/evp.h>

namespace tacet {
namespace {

std::string convert(decltype(EVP_EncodeBlock)* coder, std::string_view from) {
  std::string to(from.size() * 4 / 3 + 4, '\0');
  const int length =
      coder(reinterpret_cast<unsigned char*>(to.data()), reinterpret_cast<const unsigned char*>(from.data()),
            static_cast<int>(from.size()));
  to.resize(length < 0 ? 0 : length);
  return to;
}

}  // namespace

std::string toBase64(std::string_view bytes) {
  return convert(EVP_EncodeBlock, bytes);
}

std::optional<std::string> fromBase64(std::string_view text) {
  std::string bytes = convert(EVP_DecodeBlock, text);
  const std::size_t padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  if (bytes.size() >= padding) bytes.resize(bytes.size() - padding);
  return toBase64(bytes) == text ? std::optional(bytes) : std::nullopt;
}

}  // namespace tacet
