#include "store/values.h"

#include <algorithm>
#include <array>

#include "store/error.h"
#include "store/hex.h"
#include "store/json.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

constexpr std::string_view kDigestPrefix = "hmac-sha256:";
constexpr std::size_t kMaxIdentifierBytes = 128;
constexpr std::size_t kMaxReasonBytes = 200;

constexpr bool startsAName(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

constexpr auto kInAName = [] {
  std::array<bool, 256> allowed{};
  for (char c = 0; c < 127; ++c) allowed[c] = startsAName(c);
  for (const char c : std::string_view(".:[]-")) allowed[c] = true;
  return allowed;
}();

}  // namespace

std::optional<Digest> Digest::parse(std::string_view text) {
  Digest digest;
  if (!text.starts_with(kDigestPrefix) || !fromHex(text.substr(kDigestPrefix.size()), digest.value.bytes)) {
    return std::nullopt;
  }
  return digest;
}

std::string Digest::text() const {
  return std::string(kDigestPrefix) + value.text();
}

std::optional<Identifier> Identifier::parse(std::string_view text) {
  if (text.empty() || text.size() > kMaxIdentifierBytes || !startsAName(text.front()) ||
      !std::ranges::all_of(text, [](unsigned char c) { return kInAName[c]; })) {
    return std::nullopt;
  }
  Identifier identifier;
  identifier.text_ = text;
  return identifier;
}

Identifier Identifier::of(std::string_view text) {
  if (auto identifier = parse(text)) return *identifier;
  throw Error("a name is not an identifier");
}

bool Identifier::digested() const {
  return text_.starts_with(kDigestPrefix);
}

std::optional<CommitId> CommitId::parse(std::string_view text) {
  std::array<std::uint8_t, 32> bytes{};
  if (!fromHex(text, std::span(bytes).first(text.size() == 40 ? 20 : 32))) return std::nullopt;
  CommitId id;
  id.text_ = text;
  return id;
}

std::optional<Reason> Reason::parse(std::string_view text) {
  const auto control = [](unsigned char c) { return c < 0x20 || c == 0x7f; };
  if (text.empty() || text.size() > kMaxReasonBytes || std::ranges::any_of(text, control))
    return std::nullopt;
  JsonWriter quoted;
  quoted.value(text);
  if (!JsonDocument::tryParse(quoted.take())) return std::nullopt;  // Not UTF-8.
  Reason reason;
  reason.text_ = text;
  return reason;
}

}  // namespace tacet
