#pragma once

// Reads transcript lines with simdjson, which is over ten times as fast as store/json.h and slow to compile,
// so it stays in one source file.

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tacet {

/// One value of the text that a `NodeParser` parsed last. A missing member or item is an absent value, so
/// lookups can be chained; asking a value for a type that it does not have gives nothing.
class Node {
 public:
  Node operator[](std::string_view key) const;
  Node at(std::size_t index) const;

  /// Present and not null.
  bool given() const;
  bool isObject() const;
  bool isArray() const;
  bool isString() const;
  bool isTrue() const;
  bool isFalse() const;

  /// The string, or "".
  std::string_view text() const;
  std::optional<double> number() const;
  /// The number rounded, if a double can hold it exactly.
  std::optional<std::int64_t> integer() const;
  /// Compact. "" if the value is absent.
  std::string json() const;

  void forEachItem(const std::function<void(Node)>& visit) const;
  void forEachMember(const std::function<void(std::string_view, Node)>& visit) const;

 private:
  friend struct NodeAccess;
  std::array<std::uint64_t, 2> element_{};  ///< The bytes of a `simdjson::dom::element`, or zeros.
};

class NodeParser {
 public:
  /// How many readable bytes must follow the text given to `parseInPlace`.
  static constexpr std::size_t kPadding = 64;

  NodeParser();
  ~NodeParser();

  /// Absent if the text is not JSON. It accepts what `JsonDocument` does: a BOM, and lone surrogates.
  Node parse(std::string_view text);
  Node parseInPlace(std::string_view paddedText);

 private:
  struct Library;
  std::unique_ptr<Library> library_;
};

}  // namespace tacet
