#pragma once

// Rows of one table as bytes. One thread can make them cheaply for another to write.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ops/sql/sqlite.h"

namespace tacet {

/// Values are stored as `SqlValue` stores them. Every row has as many.
class PackedRows {
 public:
  template <class... T>
  void add(const T&... values) {
    columns_ = sizeof...(values);
    (put(values), ...);
    ends_.push_back(used_);
  }
  /// Adds the rows of `rows` that `others` lacks.
  void addDifference(const PackedRows& rows, const PackedRows& others);

  std::size_t size() const { return ends_.size(); }
  std::size_t columns() const { return columns_; }
  /// Runs the statement with a value for each `?`, from the start of this row on.
  void run(Statement& statement, std::size_t row) const;

 private:
  std::string_view at(std::size_t row) const;
  char* extend(std::size_t count);
  void putNull();
  void putNumber(std::int64_t number);
  void putText(std::string_view text);

  template <class T>
  void put(const T& value) {
    if constexpr (std::is_same_v<T, Timestamp>) {
      putNumber(value.ms);
    } else if constexpr (std::is_integral_v<T> || NamedEnum<T>) {
      putNumber(static_cast<std::int64_t>(value));
    } else if constexpr (requires { value.text(); }) {
      putText(value.text());
    } else {
      putText(value);
    }
  }

  template <class T>
  void put(const std::optional<T>& maybe) {
    if (maybe) return put(*maybe);
    putNull();
  }

  std::string bytes_;
  std::size_t used_ = 0;
  std::vector<std::size_t> ends_;
  std::size_t columns_ = 0;
};

}  // namespace tacet
