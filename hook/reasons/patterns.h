#pragma once

// How the rules and a team's policy match words and paths.

#include <span>
#include <string_view>

namespace tacet {

/// Whether all of `text` fits `pattern`, in which `*` is any text, `?` any one byte and `/**/` any folders or
/// none. Case is ignored.
bool matchesPattern(std::string_view pattern, std::string_view text);

/// A kind of word that no pattern can describe. A rule names it in capitals.
struct WordKind {
  std::string_view name;
  std::string_view meaning;
  bool (*fits)(std::string_view word);
};
std::span<const WordKind> wordKinds();

/// Whether `word` fits one of a rule's patterns or kinds, which have `|` between them.
bool fitsAny(std::string_view patterns, std::string_view word);

}  // namespace tacet
