#include "ops/graphql/fields/arguments.h"
#include "ops/graphql/fields/fields.h"

namespace tacet::graphql {
namespace {

Data describeErrorRates(const Stats& stats) {
  auto tools = stats.rankedTools();
  std::ranges::stable_sort(tools, std::greater(), [](const auto& tool) { return tool.second.errorRate(); });
  return listOf(tools, [](const auto& tool) {
    const auto& [name, calls] = tool;
    return object({{"toolName", name},
                   {"totalCalls", calls.calls},
                   {"errorCount", calls.errors},
                   {"errorRate", calls.errorRate()}});
  });
}

Data describeDays(RequestContext& context, const Data& arguments) {
  const Count tomorrow = (Timestamp::now().ms / kDayMs + 1) * kDayMs;
  const Filter filter = onlyHooks({.since = Timestamp{tomorrow - sizeFrom(arguments, "days") * kDayMs}});
  Data::List days;
  for (const auto& [day, activity] : context.indexFor(filter).activity(filter, kDayMs)) {
    if (activity.events > 0)
      days.push_back(object({{"date", day.text().substr(0, 10)}, {"count", activity.events}}));
  }
  std::ranges::reverse(days);
  return days;
}

Data describeBusiestProjects(RequestContext& context, const Data& arguments) {
  std::vector<std::pair<Count, Digest>> ranked;
  for (const Digest& repository : knownRepositories(context))
    ranked.emplace_back(countHooks(context, {{.repositories = context.namesOfProject(repository)}}),
                        repository);
  std::ranges::sort(ranked, std::greater());
  return listOf(pageFrom(arguments, ranked), [&context](const auto& each) {
    const Data project = describeProject(context, context.namesOfProject(each.second));
    return object(
        {{"cwd", project["path"]}, {"hookCount", each.first}, {"sessionCount", project["sessionCount"]}});
  });
}

}  // namespace

Data describeTokens(const std::optional<UsageCounts>& counts) {
  if (!counts) return {};
  return object({{"inputTokens", counts->input},
                 {"outputTokens", counts->output},
                 {"cacheReadTokens", counts->cacheRead},
                 {"cacheCreationTokens", counts->cacheWrite}});
}

Data describeToolUsage(const Stats& stats) {
  return listOf(stats.rankedTools(), [](const auto& tool) {
    return object({{"name", tool.first}, {"count", tool.second.calls}});
  });
}

Data describeStats(RequestContext& context) {
  const Count sessions = std::ssize(context.sessions());
  const auto stats = [&context, kept = std::make_shared<std::optional<Stats>>()]() -> const Stats& {
    if (!*kept) *kept = context.indexFor({}).stats({});
    return **kept;
  };
  const auto average = [&context, sessions] {
    return sessions == 0 ? Data()
                         : static_cast<double>(countHooks(context, {})) / static_cast<double>(sessions);
  };
  const auto topTools = [stats](const Data& arguments) {
    return listOf(pageFrom(arguments, describeToolUsage(stats()).items()), std::identity());
  };
  return object({{"totalSessions", sessions},
                 {"totalHooks", lazy([&context] { return Data(countHooks(context, {})); })},
                 {"avgHooksPerSession", lazy(average)},
                 {"totalErrors", lazy([stats] { return Data(stats().calls.errors); })},
                 {"topTools", withArguments(topTools)},
                 {"toolErrorRates", lazy([stats] { return describeErrorRates(stats()); })},
                 {"hooksByEventType",
                  lazy([&context] { return describeCounts(countHooksByType(context, {}), "eventType"); })},
                 {"hooksByDay", withArguments(std::bind_front(describeDays, std::ref(context)))},
                 {"hooksByCwd", withArguments(std::bind_front(describeBusiestProjects, std::ref(context)))},
                 {"totalTokenUsage", lazy([stats] { return describeTokens(stats().tokens); })}});
}

}  // namespace tacet::graphql
