#include "ops/graphql/fields/arguments.h"
#include "ops/graphql/fields/fields.h"

namespace tacet::graphql {
namespace {

Data describeSkills(RequestContext& context) {
  constexpr std::string_view kKind = "skill:";
  Stats stats = context.indexFor({}).stats({});
  stats.available.merge(stats.used);
  Data::List skills;
  for (const std::string& label : stats.available) {
    if (!label.starts_with(kKind)) continue;
    const Data name = label.substr(kKind.size());
    skills.push_back(object({{"name", name}, {"dirName", name}}));
  }
  return skills;
}

}  // namespace

Data describeQuery(RequestContext& context) {
  const auto sessions = [&context](const Data& arguments) {
    const auto chosen = context.sessionsOf(context.partyIn(arguments));
    return listOf(pageFrom(arguments, chosen),
                  [&context](const ListedSession* each) { return describeSession(context, each); });
  };
  const auto session = [&context](const Data& arguments) {
    return describeSession(context,
                           context.sessionNamed(*arguments["id"].string(), context.partyIn(arguments)));
  };
  const auto errors = [&context](const Data& arguments) {
    return describeErrors(context, choiceFrom(context, arguments),
                          {Order::NewestFirst, sizeFrom(arguments), offsetFrom(arguments)});
  };
  const auto projects = [&context] {
    return listOf(knownRepositories(context), [&context](const Digest& each) {
      return lazy([&context, each] { return describeProject(context, context.namesOfProject(each)); });
    });
  };
  const auto project = [&context](const Data& arguments) {
    return describeProject(context, context.repositoriesAt(*arguments["path"].string()));
  };
  const auto transcript = [&context](const Data& arguments) {
    const ListedSession* found = context.sessionNamed(*arguments["sessionId"].string());
    return found == nullptr ? Data() : transcriptField(context, found->file);
  };
  return object({{"sessions", withArguments(sessions)},
                 {"session", withArguments(session)},
                 {"hooks", hooksField(context, {})},
                 {"hooksPaged", withArguments(std::bind_front(describeConnection, std::ref(context)))},
                 {"errors", withArguments(errors)},
                 {"stats", withArguments(std::bind_front(describeStats, std::ref(context)))},
                 {"findings", withArguments(std::bind_front(describeFindings, std::ref(context)))},
                 {"inventory", withArguments(std::bind_front(describeInventory, std::ref(context)))},
                 {"projects", lazy(projects)},
                 {"project", withArguments(project)},
                 {"userSkills", lazy([&context] { return describeSkills(context); })},
                 {"transcript", withArguments(transcript)},
                 {"search", withArguments(std::bind_front(describeSearch, std::ref(context)))}});
}

}  // namespace tacet::graphql
