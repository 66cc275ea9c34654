#pragma once

// The only kinds of text that a record can hold. None that a payload reaches can be made from arbitrary text,
// which is what keeps content out of the store.

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "store/sha256.h"

namespace tacet {

/// A keyed digest, written `hmac-sha256:<hex>`. See store/digests.h for how one is made.
struct Digest {
  Hash value;

  static std::optional<Digest> parse(std::string_view text);
  std::string text() const;
  auto operator<=>(const Digest&) const = default;
};

/// A session, call, tool, server, skill, agent or model name: 1 to 128 of `A-Za-z0-9_.:[]-`, starting with a
/// letter, a digit or `_`. So it is never a path, an email address or a sentence, and is a safe file name.
class Identifier {
 public:
  Identifier() = default;
  /// Stands in for a name that must not be kept.
  explicit Identifier(const Digest& digest) : text_(digest.text()) {}

  static std::optional<Identifier> parse(std::string_view text);
  /// For names that tacet itself makes. Throws if it is not an identifier.
  static Identifier of(std::string_view text);

  const std::string& text() const { return text_; }
  bool digested() const;
  auto operator<=>(const Identifier&) const = default;

 private:
  std::string text_;
};

/// A git commit id: 40 or 64 hex digits.
class CommitId {
 public:
  static std::optional<CommitId> parse(std::string_view text);
  const std::string& text() const { return text_; }
  auto operator<=>(const CommitId&) const = default;

 private:
  std::string text_;
};

/// An operator's own words for an act: the one free text in the store. 1 to 200 bytes of UTF-8 on one line.
class Reason {
 public:
  static std::optional<Reason> parse(std::string_view text);
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace tacet
