#include "ops/graphql/engine/data.h"

#include <algorithm>
#include <variant>

namespace tacet::graphql {

struct Data::Held {
  std::variant<bool, std::int64_t, double, std::string, List, Members, Resolver> value;

  template <class T>
  static std::shared_ptr<const Held> of(T content) {
    auto held = std::make_shared<Held>();
    held->value.emplace<T>(std::move(content));
    return held;
  }

  template <class T>
  static const T* in(const Data& data) {
    return data.isNull() ? nullptr : std::get_if<T>(&data.held_->value);
  }

  template <class T, class Copy = T>
  static std::optional<Copy> copy(const Data& data) {
    const T* content = in<T>(data);
    return content == nullptr ? std::nullopt : std::optional<Copy>(*content);
  }
};

Data::Data(bool flag) : held_(Held::of(flag)) {}
Data::Data(std::int64_t number) : held_(Held::of(number)) {}
Data::Data(double number) : held_(Held::of(number)) {}
Data::Data(std::string text) : held_(Held::of(std::move(text))) {}
Data::Data(List items) : held_(Held::of(std::move(items))) {}
Data::Data(Members members) : held_(Held::of(std::move(members))) {}
Data::Data(Resolver resolver) : held_(Held::of(std::move(resolver))) {}
Data::Data(const Data& other) = default;
Data& Data::operator=(const Data& other) = default;
Data::~Data() = default;

std::optional<bool> Data::boolean() const {
  return Held::copy<bool>(*this);
}

std::optional<std::int64_t> Data::integer() const {
  return Held::copy<std::int64_t>(*this);
}

std::optional<double> Data::real() const {
  return Held::copy<double>(*this);
}

std::optional<std::string_view> Data::string() const {
  return Held::copy<std::string, std::string_view>(*this);
}

const Data::List& Data::items() const {
  static const List kNone;
  const auto* list = Held::in<List>(*this);
  return list == nullptr ? kNone : *list;
}

Data Data::operator[](std::string_view name) const {
  const auto* members = Held::in<Members>(*this);
  if (members == nullptr) return {};
  const auto found = std::ranges::find(*members, name, &Members::value_type::first);
  return found == members->end() ? Data() : found->second;
}

Data Data::resolved(const Data& arguments) const {
  const auto* resolver = Held::in<Resolver>(*this);
  return resolver == nullptr ? *this : (*resolver)(arguments).resolved(arguments);
}

Data object(std::initializer_list<Data::Members::value_type> members) {
  return Data(Data::Members(members));
}

Data lazy(std::function<Data()> make) {
  return withArguments([make = std::move(make)](const Data& /*arguments*/) { return make(); });
}

Data withArguments(Data::Resolver resolver) {
  return Data(std::move(resolver));
}

}  // namespace tacet::graphql
