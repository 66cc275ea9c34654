#pragma once

// Opens one private digest: shows that it stands for a given text, and says nothing of any other.

#include <optional>
#include <string>
#include <vector>

#include "store/digests.h"
#include "store/session_records.h"

namespace tacet {

enum class PrivateField : std::uint8_t { Prompt, Input, Output, Message };
constexpr auto namesOf(PrivateField /*tag*/) {
  return nameList("prompt", "input", "output", "message");
}

struct Opening {
  Count seq = 0;
  PrivateField field{};
  Hash key;
  Hash sha256;  ///< Of the text.

  /// Whether it gives the digest that the record in `line` holds.
  bool opens(std::string_view line) const;
};

/// The private digests that a record holds.
std::vector<PrivateField> privateFieldsOf(std::string_view line);

/// One way to read the text that a person hands in.
struct Reading {
  std::string_view form;  ///< For a person: how it differs from the bytes given.
  Hash sha256;
};

/// The bytes themselves, then without what a shell or an editor adds, and JSON in its canonical form.
std::vector<Reading> readingsOf(std::string_view text);

/// Nothing unless the record's field is the digest of the text that has this hash.
std::optional<Opening> openField(std::string_view line, PrivateField field, const SessionKey& key,
                                 const Hash& sha256);

}  // namespace tacet
