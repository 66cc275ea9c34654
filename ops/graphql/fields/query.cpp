#include "ops/graphql/fields/fields.h"

namespace tacet::graphql {
namespace {

Data describeSkills(Inquiry& inquiry) {
  constexpr std::string_view kKind = "skill:";
  Stats stats = inquiry.indexFor({}).stats({});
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

Data describeQuery(Inquiry& inquiry) {
  const auto sessions = [&inquiry](const Data& arguments) {
    return listOf(pageFrom(arguments, inquiry.sessions()),
                  [&inquiry](const ListedSession& each) { return describeSession(inquiry, &each); });
  };
  const auto session = [&inquiry](const Data& arguments) {
    return describeSession(inquiry, inquiry.sessionNamed(*arguments["id"].string()));
  };
  const auto errors = [&inquiry](const Data& arguments) {
    return describeErrors(inquiry, choiceFrom(inquiry, arguments),
                          {Order::NewestFirst, sizeFrom(arguments), offsetFrom(arguments)});
  };
  const auto projects = [&inquiry] {
    return listOf(knownRepositories(inquiry), [&inquiry](const Digest& each) {
      return lazy([&inquiry, each] { return describeProject(inquiry, {each}); });
    });
  };
  const auto project = [&inquiry](const Data& arguments) {
    return describeProject(inquiry, inquiry.repositoriesAt(*arguments["path"].string()));
  };
  const auto transcript = [&inquiry](const Data& arguments) {
    const ListedSession* found = inquiry.sessionNamed(*arguments["sessionId"].string());
    return found == nullptr ? Data() : transcriptField(inquiry, found->file);
  };
  return object({{"sessions", withArguments(sessions)},
                 {"session", withArguments(session)},
                 {"hooks", hooksField(inquiry, {})},
                 {"hooksPaged", withArguments(std::bind_front(describeConnection, std::ref(inquiry)))},
                 {"errors", withArguments(errors)},
                 {"stats", lazy([&inquiry] { return describeStats(inquiry); })},
                 {"projects", lazy(projects)},
                 {"project", withArguments(project)},
                 {"userSkills", lazy([&inquiry] { return describeSkills(inquiry); })},
                 {"transcript", withArguments(transcript)},
                 {"search", withArguments(std::bind_front(describeSearch, std::ref(inquiry)))}});
}

}  // namespace tacet::graphql
