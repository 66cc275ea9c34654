#pragma once

// What the lines of a release's list of declarations expand to. One that names a function or a constructor
// also keeps its address, so that the linker must find it.

#include <concepts>
#include <type_traits>
#include <utility>

namespace tacet::released {

template <class Class, class Signature>
using MethodOf = Signature Class::*;

template <class Class, class... Arguments>
void construct(std::add_pointer_t<Arguments>... arguments) {
  [[maybe_unused]] const Class made(static_cast<Arguments&&>(*arguments)...);
}

template <class Class, class... Fields>
concept BuiltInOrder = requires {
  Class{std::declval<Fields>()...};
};

template <class... Arguments>
constexpr bool accepts(auto call) {
  return std::invocable<decltype(call), Arguments...>;
}

}  // namespace tacet::released

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define PASTED(a, b) a##b
#define NUMBERED(name, line) PASTED(name, line)
#define KEPT auto NUMBERED(kept, __LINE__)
#define FORWARDED(value) std::forward<decltype(value)>(value)

#define FUNCTION(name, ...) KEPT = static_cast<std::add_pointer_t<__VA_ARGS__>>(&tacet::name)
#define METHOD(Class, name, ...) KEPT = static_cast<MethodOf<Class, __VA_ARGS__>>(&Class::name)
#define CONSTRUCTOR(...) KEPT = &construct<__VA_ARGS__>
#define FIELD(name, ...) static_assert(std::same_as<decltype(name), __VA_ARGS__>)
#define CONSTANT FIELD
#define AGGREGATE(...) static_assert(BuiltInOrder<__VA_ARGS__>)
/// An enumerator, or a table that may grow.
#define VALUE(name) static_assert(std::is_object_v<decltype(name)>)
#define TEMPLATE(name) using tacet::name
#define MEMBER_TEMPLATE(Class, name)           \
  struct NUMBERED(Derived, __LINE__) : Class { \
    using Class::name;                         \
  }
/// A call that leaves default arguments out, or whose result is deduced.
#define CALL(name, ...) \
  static_assert(accepts<__VA_ARGS__>([](auto&&... given) -> decltype(void(name(FORWARDED(given)...))) {}))
#define CALL_METHOD(name, ...)        \
  static_assert(accepts<__VA_ARGS__>( \
      [](auto& object, auto&&... given) -> decltype(void(object.name(FORWARDED(given)...))) {}))
// NOLINTEND(bugprone-macro-parentheses)
