#pragma once

// claudegql lists hook events, and the index lists records. A hook here is a record that stands for one
// event.

#include "ops/graphql/request_context.h"

namespace tacet::graphql {

/// The values of `EventType`.
const std::vector<std::string_view>& hookTypes();
std::string_view hookTypeOf(const ListedEvent& hook);
/// `filter`, narrowed to the records that are hooks.
Filter onlyHooks(Filter filter);

struct HookChoice {
  Filter filter;
  std::string type;         ///< One of `hookTypes`, or empty for any.
  bool onlyErrors = false;  ///< The last hooks of calls that failed or were refused.
  std::function<bool(const ListedEvent&)> accepts;
};

std::vector<ListedEvent> listHooks(RequestContext& context, const HookChoice& choice, const EventPage& page);
/// By its filter and its type.
Count countHooks(RequestContext& context, const HookChoice& choice);
std::map<std::string_view, Count> countHooksByType(RequestContext& context, const Filter& filter);

/// Sorts as the index does.
inline auto placeInTime(const ListedEvent& hook) {
  return std::tuple(hook.cursor.at, hook.cursor.log, hook.cursor.seq);
}

}  // namespace tacet::graphql
