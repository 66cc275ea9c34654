#include "ops/graphql/hook_list.h"

#include <algorithm>

#include "hook/event_types.h"

namespace tacet::graphql {
namespace {

constexpr Count kRecordCost = 10;
constexpr Count kBatch = 10'000;
constexpr std::string_view kFailure = "PostToolUseFailure";
constexpr std::array kErrors{CallStatus::Failed, CallStatus::Refused};

/// Every other type is that of an `EventObserved`.
constexpr auto kTypesByAction = std::to_array<std::pair<std::string_view, std::string_view>>({
    {SessionStarted::kAction, "SessionStart"},
    {SessionEnded::kAction, "SessionEnd"},
    {PromptRecorded::kAction, "UserPromptSubmit"},
    {TaskNotified::kAction, "UserPromptSubmit"},
    {SkillTyped::kAction, "UserPromptExpansion"},
    {ToolRequested::kAction, "PreToolUse"},
    {ToolCalled::kAction, "PostToolUse"},
    {ToolCalled::kAction, kFailure},
    {TurnEnded::kAction, "Stop"},
    {TurnEnded::kAction, "StopFailure"},
    {SubagentStarted::kAction, "SubagentStart"},
    {SubagentStopped::kAction, "SubagentStop"},
    {EventObserved::kAction, "UserPromptExpansion"},
    {EventObserved::kAction, "Other"},
});

std::string_view usualTypeOf(std::string_view action) {
  const auto* found = std::ranges::find(kTypesByAction, action, [](const auto& row) { return row.first; });
  return found == kTypesByAction.end() ? "Other" : found->second;
}

Filter ofType(Filter filter, std::string_view type) {
  if (type.empty()) return onlyHooks(std::move(filter));
  for (const auto& [action, name] : kTypesByAction) {
    if (name == type) filter.actions.emplace(action);
  }
  if (filter.actions.empty()) filter.actions.emplace(EventObserved::kAction);
  return filter;
}

/// Reads on until `visit` returns false. A filter cannot choose every type, so some records must be read.
void walk(RequestContext& context, const Filter& filter, EventPage page,
          const std::function<bool(ListedEvent&)>& visit) {
  for (;; page.limit = std::min(kBatch, page.limit * 8)) {
    std::vector<ListedEvent> batch = context.indexFor(filter).events(filter, page);
    if (batch.empty()) return;
    context.budget().spend(kRecordCost * std::ssize(batch));
    page.after = batch.back().cursor;
    page.offset = 0;
    if (!std::ranges::all_of(batch, visit)) return;
  }
}

Count total(const auto& counts) {
  Count sum = 0;
  for (const auto& [name, count] : counts) sum += count;
  return sum;
}

std::string_view typeOfSort(std::string_view action, std::string_view observed, bool failed) {
  if (action == EventObserved::kAction) {
    const auto known = std::ranges::find(hookTypes(), observed);
    return known == hookTypes().end() ? "Other" : *known;
  }
  if (failed && action == TurnEnded::kAction) return "StopFailure";
  return failed && action == ToolCalled::kAction ? kFailure : usualTypeOf(action);
}

std::map<std::string_view, Count> countByType(RequestContext& context, const Filter& filter) {
  std::map<std::string_view, Count> counts;
  for (const auto& [sort, count] : context.indexFor(filter).countEventSorts(filter))
    counts[typeOfSort(sort.action, sort.observed, sort.failed)] += count;
  return counts;
}

}  // namespace

const std::vector<std::string_view>& hookTypes() {
  static const auto kTypes = [] {
    std::vector<std::string_view> types;
    for (const EventType& type : eventTypes()) {
      if (type.kind != EventKind::Ignored && type.kind != EventKind::ToolBatch) types.push_back(type.name);
    }
    types.emplace_back("Other");
    return types;
  }();
  return kTypes;
}

std::string_view hookTypeOf(const ListedEvent& hook) {
  const Record& record = hook.record;
  const auto* observed = record.as<EventObserved>();
  const auto* turn = record.as<TurnEnded>();
  return typeOfSort(actionOf(record.body), observed != nullptr ? observed->event.text() : "",
                    hook.status >= CallStatus::Failed || (turn != nullptr && turn->error));
}

Filter onlyHooks(Filter filter) {
  for (const auto& [action, type] : kTypesByAction) filter.actions.emplace(action);
  return filter;
}

std::vector<ListedEvent> listHooks(RequestContext& context, const HookChoice& choice, const EventPage& page) {
  if (page.limit == 0) return {};
  std::vector<Filter> parts{ofType(choice.filter, choice.type)};
  if (choice.onlyErrors || choice.type == kFailure) {
    parts.push_back(parts.front());
    parts.front().status = kErrors.front();
    parts.back().status = kErrors.back();
  }
  const bool indexSkips = parts.size() == 1 && choice.type.empty() && !choice.accepts;
  const Count skipped = indexSkips ? 0 : page.offset;
  const Count wanted = skipped + page.limit;
  std::vector<ListedEvent> found;
  for (const Filter& part : parts) {
    Count kept = 0;
    const EventPage first{page.order, std::min(kBatch, wanted), page.offset - skipped, page.after};
    walk(context, part, first, [&](ListedEvent& hook) {
      if (!choice.type.empty() && hookTypeOf(hook) != choice.type) return true;
      if (choice.accepts && !choice.accepts(hook)) return true;
      context.budget().spend(kRecordCost);
      found.push_back(std::move(hook));
      return ++kept < wanted;
    });
  }
  std::ranges::sort(found, {}, placeInTime);
  if (page.order == Order::NewestFirst) std::ranges::reverse(found);
  found.resize(std::min<Count>(wanted, std::ssize(found)));
  found.erase(found.begin(), found.begin() + std::min<Count>(skipped, std::ssize(found)));
  return found;
}

Count countHooks(RequestContext& context, const HookChoice& choice) {
  const Filter filter = ofType(choice.filter, choice.type);
  if (choice.type.empty()) return total(context.indexFor(filter).countEvents(filter));
  return countByType(context, filter)[choice.type];
}

std::map<std::string_view, Count> countHooksByType(RequestContext& context, const Filter& filter) {
  return countByType(context, onlyHooks(filter));
}

}  // namespace tacet::graphql
