#pragma once

// Reads other programs' JSON. The library stays in one source file, which keeps the build fast.

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "store/error.h"
#include "store/sha256.h"

namespace tacet {

inline constexpr std::size_t kMaxJsonDepth = 256;
inline constexpr std::size_t kMaxJsonValues = 2'000'000;

/// Its message gives a position at most, and never quotes the text.
class JsonError : public Error {
 public:
  enum class Cause : std::uint8_t { Syntax, TooDeep, TooManyValues };
  JsonError(Cause cause, const std::string& message) : Error(message), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// One value inside a `JsonDocument`, which must outlive it. A missing member or item is an absent value,
/// so lookups can be chained; asking a value for a type that it does not have gives nothing.
class Json {
 public:
  Json() = default;

  Json operator[](std::string_view key) const;
  Json at(std::size_t index) const;
  /// The first of these members that is given.
  Json firstOf(std::initializer_list<std::string_view> keys) const;

  /// Present and not null.
  bool given() const;
  bool present() const { return value_ != nullptr; }
  bool isObject() const;
  bool isArray() const;

  std::optional<std::string_view> string() const;
  /// The string, or "".
  std::string_view text() const { return string().value_or(""); }
  std::optional<bool> boolean() const;
  std::optional<double> number() const;
  /// The number rounded, if a double can hold it exactly.
  std::optional<std::int64_t> integer() const;
  std::vector<Json> items() const;
  std::vector<std::pair<std::string_view, Json>> members() const;

  /// The RFC 8785 form.
  std::string canonical() const;
  /// SHA-256 of a string's UTF-8, or of any other value's RFC 8785 form.
  Hash contentHash() const;

 private:
  friend class JsonDocument;
  explicit Json(const nlohmann::json* value) : value_(value) {}

  const nlohmann::json* value_ = nullptr;
};

class JsonDocument {
 public:
  /// Skips a BOM, and reads the escape of a lone surrogate as U+FFFD. Throws `JsonError`.
  explicit JsonDocument(std::string text);
  /// Nothing where the constructor would throw.
  static std::optional<JsonDocument> tryParse(std::string text);

  Json root() const { return Json(root_.get()); }
  Json operator[](std::string_view key) const { return root()[key]; }

 private:
  std::shared_ptr<const nlohmann::json> root_;
};

}  // namespace tacet
