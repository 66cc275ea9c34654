#include <cctype>

#include "ops/graphql/content.h"
#include "ops/graphql/fields/arguments.h"
#include "ops/graphql/fields/fields.h"

namespace tacet::graphql {
namespace {

using Sessions = std::vector<const ListedSession*>;

const char* statusOf(RequestContext& context, const ListedSession& session) {
  constexpr Count kActiveMs = 180'000;
  if (session.summary.ended) return "STOPPED";
  for (const ListedEvent& last : listHooks(context, {{.log = session.file.path}}, {Order::NewestFirst, 1})) {
    if (last.record.as<TurnEnded>() != nullptr || last.record.as<SubagentStopped>() != nullptr)
      return "STOPPED";
  }
  return Timestamp::now().ms - session.summary.lastSeenAt.ms < kActiveMs ? "ACTIVE" : "IDLE";
}

Data workingFolder(RequestContext& context, const ListedSession& session) {
  const Discovery* found = context.transcript(session.file);
  if (found == nullptr || found->transcripts.front().main().cwd.empty()) return {};
  return found->transcripts.front().main().cwd;
}

Data branchOf(RequestContext& context, const ListedSession& session) {
  const SessionSummary& summary = session.summary;
  if (const auto name = context.names().branch(summary.repository, summary.branch)) return *name;
  const Discovery* found = context.hasContentAccess() ? context.transcript(session.file) : nullptr;
  if (found == nullptr || found->transcripts.front().main().branch.empty()) return summary.branch;
  return found->transcripts.front().main().branch;
}

Data changedFiles(RequestContext& context, const ListedSession& session, bool (*wanted)(ChangeSource)) {
  std::set<std::pair<std::optional<Digest>, Digest>> seen;
  Data::List files;
  for (const ChangedFile& file : context.detail(session).session.fileChanges) {
    const Digest& path = file.change.path;
    if (wanted(file.source) && seen.emplace(file.repository, path).second)
      files.emplace_back(context.names().file(file.repository, path).value_or(path.text()));
  }
  return files;
}

Data editedFiles(RequestContext& context, const ListedSession& session) {
  return changedFiles(context, session, isOwnWork);
}

Data filesInDoubt(RequestContext& context, const ListedSession& session) {
  return changedFiles(context, session, [](ChangeSource source) { return !isOwnWork(source); });
}

Data promptsOf(RequestContext& context, const ListedSession& session) {
  const auto content = context.content(session.file);
  if (!content) return {};
  Data::List prompts;
  for (const Passage& passage : content->passages()) {
    if (passage.prompt) prompts.emplace_back(passage.text);
  }
  return prompts;
}

Data describeSubagent(RequestContext& context, const SessionFile& file, const SubagentStarted& agent) {
  const std::string id = agent.agentId->text();
  const auto description = [&context, &file, id] {
    const auto content = context.content(file);
    const Passage* call = content ? content->launch(id) : nullptr;
    const auto input = call == nullptr ? std::nullopt : JsonDocument::tryParse(call->json);
    return input ? Data((*input)["description"].string()) : Data();
  };
  return object({{"id", id},
                 {"agentType", agent.agentType},
                 {"description", lazy(description)},
                 {"transcript", transcriptField(context, file, id)}});
}

Data toolUsage(RequestContext& context, const Filter& filter) {
  return lazy([&context, filter] { return describeToolUsage(context.indexFor(filter).stats(filter)); });
}

Data skillsUsed(RequestContext& context, const Sessions& sessions) {
  std::map<Identifier, Count> skills;
  for (const ListedSession* session : sessions) {
    for (const auto& [name, count] : context.detail(*session).skills) skills[name] += count;
  }
  return describeCounts(skills, "name");
}

Data sessionFields(RequestContext& context, const ListedSession& session) {
  const SessionSummary& summary = session.summary;
  const HookChoice own{{.log = session.file.path}};
  const auto with = [&](const auto& resolve) {
    return lazy([&context, &session, resolve] { return Data(resolve(context, session)); });
  };
  const auto tokens = [&context, &session] {
    const Session& folded = context.detail(session).session;
    return folded.responses.empty() ? Data() : describeTokens(folded.usage());
  };
  const auto subagents = [&context, &session] {
    return listOf(context.detail(session).subagents, [&](const SubagentStarted& agent) {
      return describeSubagent(context, session.file, agent);
    });
  };
  const auto project = [&context, &summary] {
    return summary.repository ? describeProject(context, context.namesOfProject(*summary.repository))
                              : Data();
  };
  const auto errors = [&context, own, &summary] {
    return describeErrors(context, own, {Order::OldestFirst, summary.errors});
  };
  return object(
      {{"id", summary.id},
       {"runtime", summary.runtime},
       {"actorId", summary.actorId},
       {"actorName", lazy([&context, &session] {
          return Data(context.people().name(session.summary.actorId, tenantOf(session.file.from)));
        })},
       {"team", lazy([&context, &session] {
          const RosterRow* row = context.people().find(session.summary.actorId, tenantOf(session.file.from));
          return row == nullptr || row->team.empty() ? Data() : Data(row->team);
        })},
       {"machine", summary.machine},
       {"cwd", with(&workingFolder)},
       {"firstSeenAt", summary.startedAt},
       {"lastSeenAt", summary.lastSeenAt},
       {"durationSeconds", static_cast<double>(summary.lastSeenAt.ms - summary.startedAt.ms) / 1000},
       {"status", with(&statusOf)},
       {"model", summary.model},
       {"gitBranch", with(&branchOf)},
       {"project", lazy(project)},
       {"hookCount", lazy([&context, own] { return Data(countHooks(context, own)); })},
       {"hooks", hooksField(context, own)},
       {"toolUsage", toolUsage(context, own.filter)},
       {"skillsUsed", lazy([&context, &session] { return skillsUsed(context, {&session}); })},
       {"errorCount", summary.errors},
       {"errors", lazy(errors)},
       {"gapCount", summary.gaps},
       {"tokenUsage", lazy(tokens)},
       {"subagents", lazy(subagents)},
       {"editedFiles", with(&editedFiles)},
       {"filesInDoubt", with(&filesInDoubt)},
       {"prompts", with(&promptsOf)},
       {"transcript", transcriptField(context, session.file)}});
}

std::string pathOfProject(RequestContext& context, const ListedSession& newest) {
  const Digest& repository = *newest.summary.repository;
  if (const auto folder = context.folderOf(repository)) return *folder;
  const Data folder = context.hasContentAccess() ? workingFolder(context, newest) : Data();
  return folder.isNull() ? repository.text() : std::string(*folder.string());
}

}  // namespace

Data describeSession(RequestContext& context, const ListedSession* session) {
  return session == nullptr ? Data() : lazy([&context, session] {
    context.budget().spend(kObjectCost);
    return sessionFields(context, *session);
  });
}

std::vector<Digest> knownRepositories(RequestContext& context) {
  context.budget().spend(std::ssize(context.sessions()) / 10);
  std::set<Digest> seen;
  std::vector<Digest> repositories;
  for (const auto& [file, summary] : context.sessions()) {
    if (summary.repository && seen.insert(*context.namesOfProject(*summary.repository).begin()).second)
      repositories.push_back(*summary.repository);
  }
  return repositories;
}

Data describeProject(RequestContext& context, const std::set<Digest>& repositories) {
  const Filter filter{.repositories = repositories};
  const Sessions& sessions = context.sessionsIn(repositories);
  const auto newest = std::ranges::find_if(sessions, [&repositories](const ListedSession* each) {
    return each->summary.repository && repositories.contains(*each->summary.repository);
  });
  if (newest == sessions.end()) return {};
  context.budget().spend(kObjectCost);
  const auto path = [&context, started = *newest] { return pathOfProject(context, *started); };
  const auto encodedName = [path] {
    std::string name = path();
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
    return Data(name);
  };
  const auto page = [&context, &sessions](const Data& arguments) {
    return listOf(pageFrom(arguments, sessions),
                  [&context](const ListedSession* each) { return describeSession(context, each); });
  };
  const auto transcriptCount = [&context, &sessions] {
    const Count count = std::ranges::count_if(sessions, [&context](const ListedSession* each) {
      return context.transcript(each->file) != nullptr;
    });
    return context.hasContentAccess() ? Data(count) : Data();
  };
  return object({{"path", lazy(path)},
                 {"encodedName", lazy(encodedName)},
                 {"sessionCount", Count{std::ssize(sessions)}},
                 {"sessions", withArguments(page)},
                 {"toolUsage", toolUsage(context, filter)},
                 {"skillsUsed", lazy([&context, &sessions] { return skillsUsed(context, sessions); })},
                 {"transcriptCount", lazy(transcriptCount)}});
}

}  // namespace tacet::graphql
