#pragma once

// Values as JSON between a server and its readers, who are upgraded on different days. Members go by name:
// one that is not known is passed over, and one that is absent keeps its default. So only ever add members.
// A value that cannot be understood is an error, and never a guess.

#include <type_traits>

#include "store/error.h"
#include "store/json.h"
#include "store/json_writer.h"
#include "store/timestamp.h"

namespace tacet::wire {

/// One list of members drives both directions, as a record's does. Specialise it for a type that has no list.
template <class T>
struct Members {
  static void list(auto& value, auto& each) { T::members(value, each); }
};

template <class T>
concept Maybe = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept Spelled = requires(std::string_view text) {
  T::parse(text);
};
template <class T>
concept Keyed = std::same_as<typename T::key_type, std::string> && requires {
  typename T::mapped_type;
};

template <class T>
void write(JsonWriter& out, const T& value);
template <class T>
void read(Json json, T& value);

struct Writer {
  JsonWriter& out;

  template <class T>
  Writer& operator()(std::string_view name, const T& value) {
    if constexpr (Maybe<T>) {
      if (!value) return *this;
    }
    write(out.key(name), value);
    return *this;
  }
  template <class Optional>
  Writer& ifKnown(std::string_view name, const Optional& value) {
    return (*this)(name, value);
  }
};

struct Reader {
  Json object;

  Reader& operator()(std::string_view name, auto& value) {
    if (object[name].given()) read(object[name], value);
    return *this;
  }
  /// For an enum that may be left unknown if the other side has a later value of it.
  template <class E>
  Reader& ifKnown(std::string_view name, std::optional<E>& value) {
    value = enumNamed<E>(object[name].text());
    return *this;
  }
};

template <class T>
T understood(std::optional<T> value) {
  if (!value) throw Error("the server and this tacet do not understand each other; upgrade the older one");
  return std::move(*value);
}

template <class T>
void write(JsonWriter& out, const T& value) {
  if constexpr (std::is_integral_v<T> || std::same_as<T, std::string> || NamedEnum<T> || Spelled<T>) {
    out.value(value);
  } else if constexpr (Maybe<T>) {
    value ? write(out, *value) : out.value(nullptr);
  } else if constexpr (Keyed<T>) {
    out.object([&] {
      for (const auto& [name, item] : value) write(out.key(name), item);
    });
  } else if constexpr (std::ranges::range<T>) {
    out.array(value, [&out](const auto& item) { write(out, item); });
  } else {
    Writer each{out};
    out.object([&] { Members<T>::list(value, each); });
  }
}

template <class T>
void read(Json json, T& value) {
  if constexpr (std::same_as<T, bool>) {
    value = understood(json.boolean());
  } else if constexpr (std::is_integral_v<T>) {
    value = understood(json.integer());
  } else if constexpr (std::same_as<T, std::string>) {
    value = understood(json.string());
  } else if constexpr (NamedEnum<T>) {
    value = understood(enumNamed<T>(json.text()));
  } else if constexpr (Spelled<T>) {
    value = json.string() == "" ? T() : understood(T::parse(json.text()));
  } else if constexpr (Maybe<T>) {
    if (json.given()) read(json, value.emplace());
  } else if constexpr (Keyed<T>) {
    for (const auto& [name, item] : json.members()) read(item, value[std::string(name)]);
  } else if constexpr (std::ranges::range<T>) {
    for (const Json item : understood(json.isArray() ? std::optional(json.items()) : std::nullopt)) {
      typename T::value_type one{};
      read(item, one);
      value.insert(value.end(), std::move(one));
    }
  } else {
    Reader each{understood(json.isObject() ? std::optional(json) : std::nullopt)};
    Members<T>::list(value, each);
  }
}

/// A time goes as a number, since a filter's or a doubt's may be past the years that have a spelling.
template <>
inline void write(JsonWriter& out, const Timestamp& value) {
  out.value(value.ms);
}
template <>
inline void read(Json json, Timestamp& value) {
  value.ms = understood(json.integer());
}

}  // namespace tacet::wire
