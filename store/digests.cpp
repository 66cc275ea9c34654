#include "store/digests.h"

#include "config/text.h"

namespace tacet {
namespace {

constexpr std::string_view kEnd{"\0", 1};

}  // namespace

Identifier LinkKey::id() const {
  return Identifier::of(hmacSha256(secret_, {"tacet.v1.key-id"}).text().substr(0, 16));
}

Digest LinkKey::digest(Linkable domain, const Hash& raw) const {
  return {hmacSha256(secret_, {"tacet.v1.link", kEnd, nameOf(domain), kEnd, raw.view()})};
}

Identifier LinkKey::identifier(std::string_view name) const {
  if (auto plain = Identifier::parse(name)) return *plain;
  return Identifier(digest(Linkable::Name, name));
}

Identifier LinkKey::actor(std::string_view name) const {
  return contains(name, "@") ? identifier(lowercased(name)) : identifier(name);
}

Hash SessionKey::fieldKey(std::string_view field, std::string_view context, const Hash& raw) const {
  return hmacSha256(secret_, {"tacet.v1.field", kEnd, field, kEnd, context, kEnd, raw.view()});
}

Digest SessionKey::digest(std::string_view field, std::string_view context, const Hash& raw) const {
  return digestUnder(fieldKey(field, context, raw), raw);
}

Identifier SessionKey::hidden(std::string_view name) const {
  return Identifier(digest("name", "", sha256(name)));
}

Identifier SessionKey::identifier(std::string_view name) const {
  if (auto plain = Identifier::parse(name)) return *plain;
  return hidden(name);
}

Digest digestUnder(const Hash& fieldKey, const Hash& raw) {
  return {hmacSha256(fieldKey.view(), {"tacet.v1.private", kEnd, raw.view()})};
}

}  // namespace tacet
