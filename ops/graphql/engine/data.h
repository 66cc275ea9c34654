#pragma once

// What resolvers are given and what they return. An object lists all its fields, and the costly ones are
// `lazy`, so that only those which a query selects are worked out.

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "store/enum_names.h"

namespace tacet::graphql {

/// Immutable, and cheap to copy. Asking it for a type that it does not have gives nothing.
class Data {
 public:
  using List = std::vector<Data>;
  /// The names must outlive the request. A member of a union has a `__typename`.
  using Members = std::vector<std::pair<std::string_view, Data>>;
  /// May throw `Error`, which becomes that field's.
  using Resolver = std::function<Data(const Data& arguments)>;

  Data() = default;
  Data(bool flag);
  Data(std::int64_t number);
  Data(double number);
  Data(std::string text);
  Data(std::string_view text) : Data(std::string(text)) {}
  Data(const char* text) : Data(std::string(text)) {}
  Data(NamedEnum auto choice) : Data(nameOf(choice)) {}
  Data(List items);
  explicit Data(Members members);
  explicit Data(Resolver resolver);
  /// A digest, an identifier, a timestamp ...
  template <class T>
  requires requires(const T& typed) { typed.text(); }
  Data(const T& typed) : Data(typed.text()) {}
  template <class T>
  Data(const std::optional<T>& maybe) : Data(maybe ? Data(*maybe) : Data()) {}

  Data(const Data& other);
  Data& operator=(const Data& other);
  ~Data();

  bool isNull() const { return held_ == nullptr; }
  std::optional<bool> boolean() const;
  std::optional<std::int64_t> integer() const;
  std::optional<double> real() const;
  std::optional<std::string_view> string() const;
  const List& items() const;
  /// Null if there is no such member.
  Data operator[](std::string_view name) const;
  /// Itself, unless it is a resolver.
  Data resolved(const Data& arguments) const;

 private:
  struct Held;
  std::shared_ptr<const Held> held_;
};

Data object(std::initializer_list<Data::Members::value_type> members);
Data lazy(std::function<Data()> make);
Data withArguments(Data::Resolver resolver);

Data listOf(const auto& items, const auto& describe) {
  Data::List list;
  for (const auto& item : items) list.push_back(describe(item));
  return list;
}

}  // namespace tacet::graphql
