#pragma once

// The arguments that several fields share. A wrong one throws an `Error` that names it.

#include <span>

#include "ops/graphql/engine/data.h"
#include "ops/graphql/hook_list.h"

namespace tacet::graphql {

inline constexpr Count kMaxPage = 10'000;

/// From 0 to `kMaxPage`.
Count sizeFrom(const Data& arguments, std::string_view name = "limit");
Count offsetFrom(const Data& arguments);

/// The items that `limit` and `offset` ask for.
template <class T>
std::span<const T> pageFrom(const Data& arguments, const std::vector<T>& items) {
  const auto rest = std::span(items).subspan(std::min<std::size_t>(offsetFrom(arguments), items.size()));
  return rest.first(std::min<std::size_t>(sizeFrom(arguments), rest.size()));
}

/// Narrows `choice` by the members of a `HooksFilter`, or by arguments with the same names.
HookChoice choiceFrom(RequestContext& context, const Data& given, HookChoice choice = {});
Order orderFrom(const Data& arguments);

std::string cursorText(const EventCursor& cursor);
std::optional<EventCursor> cursorFrom(const Data& arguments);

}  // namespace tacet::graphql
