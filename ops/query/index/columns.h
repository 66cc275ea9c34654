#pragma once

#include "ops/sql/sqlite.h"
#include "store/transcript_records.h"

namespace tacet {

/// Reads a row's columns in order. What the index would not have written there is damage.
class Columns {
 public:
  explicit Columns(const Statement& row) : row_(row) {}

  template <class T>
  std::optional<T> maybe() {
    const int column = next_++;
    if constexpr (std::same_as<T, Identifier> || std::same_as<T, Digest> || std::same_as<T, LineRuns>) {
      const std::string_view text = row_.text(column);
      return text.empty() ? std::nullopt : std::optional(required(T::parse(text)));
    } else {
      const auto number = row_.maybeInteger(column);
      if constexpr (NamedEnum<T>) {
        if (number && (*number < 0 || *number >= std::ssize(kNames<T>))) return required<T>({});
      }
      return number ? std::optional(T(*number)) : std::nullopt;
    }
  }

  template <class T = Count>
  T take() {
    return required(maybe<T>());
  }

  std::string text() { return std::string(row_.text(next_++)); }
  UsageCounts counts() { return {take(), take(), take(), take()}; }

 private:
  template <class T>
  static T required(std::optional<T> value) {
    if (!value)
      throw SqlError("the index is damaged; delete the store's cache folder", Error::Failure::Damage);
    return std::move(*value);
  }

  const Statement& row_;
  int next_ = 0;
};

}  // namespace tacet
