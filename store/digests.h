#pragma once

// A plain hash of a short prompt or a path falls to guessing in a second, so every stored digest is keyed.
// docs/reference/format.md gives the constructions.

#include <cstdint>
#include <string>
#include <string_view>

#include "store/enum_names.h"
#include "store/values.h"

namespace tacet {

/// What a linkable digest is of. Equal bytes in two domains give unrelated digests.
enum class Linkable : std::uint8_t { Path, Content, Repository, Branch, Worktree, Name };
constexpr auto namesOf(Linkable /*tag*/) {
  return nameList("path", "content", "repository", "branch", "worktree", "name");
}

/// Makes digests that are equal across sessions, so that its holders can ask who changed a file.
class LinkKey {
 public:
  explicit LinkKey(std::string secret) : secret_(std::move(secret)) {}

  /// Tells keys apart without revealing them.
  Identifier id() const;
  Digest digest(Linkable domain, const Hash& raw) const;
  Digest digest(Linkable domain, std::string_view raw) const { return digest(domain, sha256(raw)); }
  /// The name itself if it is an identifier, else its digest: the same in every session.
  Identifier identifier(std::string_view name) const;
  /// The same, but an email address matches in any case.
  Identifier actor(std::string_view name) const;
  /// For handing it to a reader, who cannot ask about a file without it.
  const std::string& secret() const { return secret_; }

 private:
  std::string secret_;
};

/// Makes one session's private digests. Once it is destroyed, no copy of them can be matched.
class SessionKey {
 public:
  explicit SessionKey(std::string secret) : secret_(std::move(secret)) {}

  /// Tells keys apart without revealing them.
  Identifier id() const { return LinkKey(secret_).id(); }

  /// The key for one value of one field. Revealing it opens that value and no other.
  /// `context` is the record's `toolCallId` if it has one, else its `at`.
  Hash fieldKey(std::string_view field, std::string_view context, const Hash& raw) const;
  Digest digest(std::string_view field, std::string_view context, const Hash& raw) const;

  /// Stands in for a name, the same way throughout the session.
  Identifier hidden(std::string_view name) const;
  /// The name itself if it is an identifier, else `hidden(name)`.
  Identifier identifier(std::string_view name) const;

 private:
  std::string secret_;
};

/// The private digest of `raw` under a key from `SessionKey::fieldKey`.
Digest digestUnder(const Hash& fieldKey, const Hash& raw);

}  // namespace tacet
