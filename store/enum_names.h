#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace tacet {

/// An enum with stored spellings: `namesOf(E)` lists them in the enumerators' order.
template <class E>
concept NamedEnum = requires(E value) {
  namesOf(value);
};

template <class... Names>
constexpr auto nameList(Names... names) {
  return std::array<std::string_view, sizeof...(Names)>{names...};
}

template <NamedEnum E>
inline constexpr auto kNames = namesOf(E{});

template <NamedEnum E>
constexpr std::string_view nameOf(E value) {
  return kNames<E>.at(static_cast<std::size_t>(value));
}

template <NamedEnum E>
constexpr std::optional<E> enumNamed(std::string_view name) {
  const auto found = std::ranges::find(kNames<E>, name);
  if (found == kNames<E>.end()) return std::nullopt;
  return static_cast<E>(found - kNames<E>.begin());
}

}  // namespace tacet
