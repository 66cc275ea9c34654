#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

#include "store/enum_names.h"

namespace tacet {

/// Writes compact JSON, with strings escaped as RFC 8785 does and members in the order given.
///
///     out.object([&] { out.field("seq", 7).field("tools", names); });
class JsonWriter {
 public:
  void value(std::string_view text);
  void value(const char* text) { value(std::string_view(text)); }
  void value(const std::string& text) { value(std::string_view(text)); }
  void value(bool flag) { raw(flag ? "true" : "false"); }
  void value(std::nullptr_t) { raw("null"); }
  /// Written as JavaScript does. Must be finite.
  void value(double number);
  void value(std::integral auto number) { raw(std::to_string(number)); }
  void value(NamedEnum auto choice) { value(nameOf(choice)); }

  /// A digest, an identifier, a timestamp ...
  template <class T>
  requires requires(const T& typed) { typed.text(); }
  void value(const T& typed) { value(std::string_view(typed.text())); }

  /// Null when empty.
  template <class T>
  void value(const std::optional<T>& maybe) {
    maybe ? value(*maybe) : value(nullptr);
  }

  template <std::ranges::range Items>
  void value(const Items& items) {
    array(items, [this](const auto& item) { this->value(item); });
  }

  /// A value that is JSON already.
  void raw(std::string_view json);

  /// Starts a member, whose value is written next.
  JsonWriter& key(std::string_view name);

  JsonWriter& field(std::string_view name, const auto& content) {
    key(name).value(content);
    return *this;
  }

  /// Leaves the member out when it is empty.
  template <class T>
  JsonWriter& fieldIfSet(std::string_view name, const std::optional<T>& maybe) {
    return maybe ? field(name, *maybe) : *this;
  }

  void object(const std::invocable auto& writeMembers) {
    open('{');
    writeMembers();
    close('}');
  }

  void array(const std::invocable auto& writeItems) {
    open('[');
    writeItems();
    close(']');
  }

  void array(const std::ranges::range auto& items, const auto& writeItem) {
    array([&] {
      for (const auto& item : items) writeItem(item);
    });
  }

  /// An array with one object for each item.
  void objects(const std::ranges::range auto& items, const auto& writeMembers) {
    array(items, [&](const auto& item) { object([&] { writeMembers(item); }); });
  }

  const std::string& text() const { return text_; }
  /// Hands over what is written so far. Writing can go on.
  std::string take();

 private:
  void open(char bracket);
  void close(char bracket);

  std::string text_;
  bool afterValue_ = false;
};

}  // namespace tacet
