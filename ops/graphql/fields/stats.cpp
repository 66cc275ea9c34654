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

Data describeDays(RequestContext& context, Filter party, const Data& arguments) {
  const Count tomorrow = (Timestamp::now().ms / kDayMs + 1) * kDayMs;
  party.since = Timestamp{tomorrow - sizeFrom(arguments, "days") * kDayMs};
  const Filter filter = onlyHooks(party);
  Data::List days;
  for (const auto& [day, activity] : context.indexFor(filter).activity(filter, kDayMs)) {
    if (activity.events > 0)
      days.push_back(object({{"date", day.text().substr(0, 10)}, {"count", activity.events}}));
  }
  std::ranges::reverse(days);
  return days;
}

Data describeBusiestProjects(RequestContext& context, const Filter& party, const Data& arguments) {
  const auto within = [&](const Digest& repository) {
    return Filter{
        .actors = party.actors, .repositories = context.namesOfProject(repository), .tenant = party.tenant};
  };
  std::vector<std::pair<Count, Digest>> ranked;
  for (const Digest& repository : knownRepositories(context)) {
    const Count hooks = countHooks(context, {within(repository)});
    if (hooks > 0 || !party.choosesSessions()) ranked.emplace_back(hooks, repository);
  }
  std::ranges::sort(ranked, std::greater());
  return listOf(pageFrom(arguments, ranked), [&](const auto& each) {
    const Data project = describeProject(context, context.namesOfProject(each.second));
    return object({{"cwd", project["path"]},
                   {"hookCount", each.first},
                   {"sessionCount", party.choosesSessions()
                                        ? Data(Count{std::ssize(context.sessionsOf(within(each.second)))})
                                        : project["sessionCount"]}});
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

Data describeStats(RequestContext& context, const Data& given) {
  const Filter party = context.partyIn(given);
  const Count sessions = std::ssize(context.sessionsOf(party));
  const auto stats = [&context, party, kept = std::make_shared<std::optional<Stats>>()]() -> const Stats& {
    if (!*kept) *kept = context.indexFor(party).stats(party);
    return **kept;
  };
  const auto average = [&context, party, sessions] {
    return sessions == 0 ? Data()
                         : static_cast<double>(countHooks(context, {party})) / static_cast<double>(sessions);
  };
  const auto topTools = [stats](const Data& arguments) {
    return listOf(pageFrom(arguments, describeToolUsage(stats()).items()), std::identity());
  };
  return object(
      {{"totalSessions", sessions},
       {"totalHooks", lazy([&context, party] { return Data(countHooks(context, {party})); })},
       {"avgHooksPerSession", lazy(average)},
       {"totalErrors", lazy([stats] { return Data(stats().calls.errors); })},
       {"topTools", withArguments(topTools)},
       {"toolErrorRates", lazy([stats] { return describeErrorRates(stats()); })},
       {"hooksByEventType",
        lazy([&context, party] { return describeCounts(countHooksByType(context, {party}), "eventType"); })},
       {"hooksByDay", withArguments(std::bind_front(describeDays, std::ref(context), party))},
       {"hooksByCwd", withArguments(std::bind_front(describeBusiestProjects, std::ref(context), party))},
       {"totalTokenUsage", lazy([stats] { return describeTokens(stats().tokens); })}});
}

}  // namespace tacet::graphql
