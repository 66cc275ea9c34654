#pragma once

// Saves the state of a fold as bytes, and loads it. Only the build that wrote them reads them. A type lists
// its members in `state`, or in `members` as a record does.

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace tacet {

/// It has no padding, in which something else of the process's memory could be saved.
template <class T>
concept PlainBytes = std::has_unique_object_representations_v<T> && !std::is_same_v<T, std::string_view>;

/// Gives a record's members to a writer or a reader, without their names.
template <class Codec>
struct UnnamedMembers {
  Codec& codec;
  UnnamedMembers& operator()(std::string_view /*name*/, auto& value) {
    codec(value);
    return *this;
  }
};

template <class T, class Codec>
void codeMembers(T& value, Codec& codec) {
  if constexpr (requires { value.second; }) {
    codec(value.first, value.second);
  } else if constexpr (requires { T::state(value, codec); }) {
    T::state(value, codec);
  } else {
    UnnamedMembers<Codec> each{codec};
    T::members(value, each);
  }
}

class StateWriter {
 public:
  template <class... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }
  std::string take() { return std::move(bytes_); }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (PlainBytes<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      put(static_cast<std::uint32_t>(value.size()));
      bytes_.append(value);
    } else if constexpr (requires { value.text(); }) {
      put(value.text());
    } else if constexpr (requires { value.size(); }) {
      put(static_cast<std::uint32_t>(value.size()));
      for (const auto& item : value) put(item);
    } else {
      codeMembers(value, *this);
    }
  }

  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  std::string bytes_;
};

/// A `std::string_view` that it loads points into the bytes.
class StateReader {
 public:
  explicit StateReader(std::string_view bytes) : rest_(bytes) {}

  /// Containers and optionals must be empty before.
  template <class... T>
  void operator()(T&... values) {
    (get(values), ...);
  }
  /// Whether the bytes were just enough.
  bool finished() const { return ok_ && rest_.empty(); }

 private:
  std::string_view take(std::size_t count) {
    ok_ = ok_ && count <= rest_.size();
    const std::string_view bytes = rest_.substr(0, ok_ ? count : 0);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  template <class T>
  void get(T& value) {
    if constexpr (PlainBytes<T>) {
      if (const std::string_view bytes = take(sizeof value); ok_)
        std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      value = take(next<std::uint32_t>());
    } else if constexpr (requires { value.text(); }) {
      value = T::parse(next<std::string_view>()).value_or(T());
    } else if constexpr (requires { value.size(); }) {
      for (auto left = next<std::uint32_t>(); ok_ && left > 0; --left) getItem(value);
    } else {
      codeMembers(value, *this);
    }
  }

  template <class T>
  void get(std::optional<T>& value) {
    if (next<bool>()) value = next<T>();
  }

  template <class T>
  void getItem(T& items) {
    if constexpr (requires { typename T::mapped_type; }) {
      items.insert(items.end(), next<std::pair<typename T::key_type, typename T::mapped_type>>());
    } else {
      items.insert(items.end(), next<typename T::value_type>());
    }
  }

  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace tacet
