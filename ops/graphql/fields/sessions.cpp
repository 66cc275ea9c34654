#include <cctype>

#include "ops/graphql/content.h"
#include "ops/graphql/fields/fields.h"

namespace tacet::graphql {
namespace {

using Sessions = std::vector<const ListedSession*>;

const char* statusOf(Inquiry& inquiry, const ListedSession& session) {
  constexpr Count kActiveMs = 180'000;
  if (session.summary.ended) return "STOPPED";
  for (const ListedEvent& last : listHooks(inquiry, {{.log = session.file.path}}, {Order::NewestFirst, 1})) {
    if (last.record.as<TurnEnded>() != nullptr || last.record.as<SubagentStopped>() != nullptr)
      return "STOPPED";
  }
  return Timestamp::now().ms - session.summary.lastSeenAt.ms < kActiveMs ? "ACTIVE" : "IDLE";
}

Data workingFolder(Inquiry& inquiry, const ListedSession& session) {
  const Discovery* found = inquiry.transcript(session.file);
  if (found == nullptr || found->transcripts.front().main().cwd.empty()) return {};
  return found->transcripts.front().main().cwd;
}

Data branchOf(Inquiry& inquiry, const ListedSession& session) {
  const SessionSummary& summary = session.summary;
  if (const auto name = inquiry.names().branch(summary.repository, summary.branch)) return *name;
  const Discovery* found = inquiry.hasContentAccess() ? inquiry.transcript(session.file) : nullptr;
  if (found == nullptr || found->transcripts.front().main().branch.empty()) return summary.branch;
  return found->transcripts.front().main().branch;
}

Data editedFiles(Inquiry& inquiry, const ListedSession& session) {
  std::set<std::pair<std::optional<Digest>, Digest>> seen;
  Data::List files;
  for (const ChangedFile& file : inquiry.detail(session).session.fileChanges) {
    const Digest& path = file.change.path;
    if (seen.emplace(file.repository, path).second)
      files.emplace_back(inquiry.names().file(file.repository, path).value_or(path.text()));
  }
  return files;
}

Data promptsOf(Inquiry& inquiry, const ListedSession& session) {
  const auto content = inquiry.content(session.file);
  if (!content) return {};
  Data::List prompts;
  for (const Passage& passage : content->passages()) {
    if (passage.prompt) prompts.emplace_back(passage.text);
  }
  return prompts;
}

Data describeSubagent(Inquiry& inquiry, const SessionFile& file, const SubagentStarted& agent) {
  const std::string id = agent.agentId->text();
  const auto description = [&inquiry, &file, id] {
    const auto content = inquiry.content(file);
    const Passage* call = content ? content->launch(id) : nullptr;
    const auto input = call == nullptr ? std::nullopt : JsonDocument::tryParse(call->json);
    return input ? Data((*input)["description"].string()) : Data();
  };
  return object({{"id", id},
                 {"agentType", agent.agentType},
                 {"description", lazy(description)},
                 {"transcript", transcriptField(inquiry, file, id)}});
}

Data toolUsage(Inquiry& inquiry, const Filter& filter) {
  return lazy([&inquiry, filter] { return describeToolUsage(inquiry.indexFor(filter).stats(filter)); });
}

Data skillsUsed(Inquiry& inquiry, const Sessions& sessions) {
  std::map<Identifier, Count> skills;
  for (const ListedSession* session : sessions) {
    for (const auto& [name, count] : inquiry.detail(*session).skills) skills[name] += count;
  }
  return describeCounts(skills, "name");
}

Data sessionFields(Inquiry& inquiry, const ListedSession& session) {
  const SessionSummary& summary = session.summary;
  const HookChoice own{{.log = session.file.path}};
  const auto with = [&](const auto& resolve) {
    return lazy([&inquiry, &session, resolve] { return Data(resolve(inquiry, session)); });
  };
  const auto tokens = [&inquiry, &session] {
    const Session& folded = inquiry.detail(session).session;
    return folded.responses.empty() ? Data() : describeTokens(folded.usage());
  };
  const auto subagents = [&inquiry, &session] {
    return listOf(inquiry.detail(session).subagents, [&](const SubagentStarted& agent) {
      return describeSubagent(inquiry, session.file, agent);
    });
  };
  const auto project = [&inquiry, &summary] {
    return summary.repository ? describeProject(inquiry, {*summary.repository}) : Data();
  };
  const auto errors = [&inquiry, own, &summary] {
    return describeErrors(inquiry, own, {Order::OldestFirst, summary.errors});
  };
  return object(
      {{"id", summary.id},
       {"runtime", summary.runtime},
       {"actorId", summary.actorId},
       {"machine", summary.machine},
       {"cwd", with(&workingFolder)},
       {"firstSeenAt", summary.startedAt},
       {"lastSeenAt", summary.lastSeenAt},
       {"durationSeconds", static_cast<double>(summary.lastSeenAt.ms - summary.startedAt.ms) / 1000},
       {"status", with(&statusOf)},
       {"model", summary.model},
       {"gitBranch", with(&branchOf)},
       {"project", lazy(project)},
       {"hookCount", lazy([&inquiry, own] { return Data(countHooks(inquiry, own)); })},
       {"hooks", hooksField(inquiry, own)},
       {"toolUsage", toolUsage(inquiry, own.filter)},
       {"skillsUsed", lazy([&inquiry, &session] { return skillsUsed(inquiry, {&session}); })},
       {"errorCount", summary.errors},
       {"errors", lazy(errors)},
       {"gapCount", summary.gaps},
       {"tokenUsage", lazy(tokens)},
       {"subagents", lazy(subagents)},
       {"editedFiles", with(&editedFiles)},
       {"prompts", with(&promptsOf)},
       {"transcript", transcriptField(inquiry, session.file)}});
}

std::string pathOfProject(Inquiry& inquiry, const ListedSession& newest) {
  const Digest& repository = *newest.summary.repository;
  if (const auto folder = inquiry.folderOf(repository)) return *folder;
  const Data folder = inquiry.hasContentAccess() ? workingFolder(inquiry, newest) : Data();
  return folder.isNull() ? repository.text() : std::string(*folder.string());
}

}  // namespace

Data describeSession(Inquiry& inquiry, const ListedSession* session) {
  return session == nullptr ? Data() : lazy([&inquiry, session] {
    inquiry.budget().spend(kObjectCost);
    return sessionFields(inquiry, *session);
  });
}

std::vector<Digest> knownRepositories(Inquiry& inquiry) {
  inquiry.budget().spend(std::ssize(inquiry.sessions()) / 10);
  std::set<Digest> seen;
  std::vector<Digest> repositories;
  for (const auto& [file, summary] : inquiry.sessions()) {
    if (summary.repository && seen.insert(*summary.repository).second)
      repositories.push_back(*summary.repository);
  }
  return repositories;
}

Data describeProject(Inquiry& inquiry, const std::set<Digest>& repositories) {
  const Filter filter{.repositories = repositories};
  const Sessions& sessions = inquiry.sessionsIn(repositories);
  const auto newest = std::ranges::find_if(sessions, [&repositories](const ListedSession* each) {
    return each->summary.repository && repositories.contains(*each->summary.repository);
  });
  if (newest == sessions.end()) return {};
  inquiry.budget().spend(kObjectCost);
  const auto path = [&inquiry, started = *newest] { return pathOfProject(inquiry, *started); };
  const auto encodedName = [path] {
    std::string name = path();
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
    return Data(name);
  };
  const auto page = [&inquiry, &sessions](const Data& arguments) {
    return listOf(pageFrom(arguments, sessions),
                  [&inquiry](const ListedSession* each) { return describeSession(inquiry, each); });
  };
  const auto transcriptCount = [&inquiry, &sessions] {
    const Count count = std::ranges::count_if(sessions, [&inquiry](const ListedSession* each) {
      return inquiry.transcript(each->file) != nullptr;
    });
    return inquiry.hasContentAccess() ? Data(count) : Data();
  };
  return object({{"path", lazy(path)},
                 {"encodedName", lazy(encodedName)},
                 {"sessionCount", Count{std::ssize(sessions)}},
                 {"sessions", withArguments(page)},
                 {"toolUsage", toolUsage(inquiry, filter)},
                 {"skillsUsed", lazy([&inquiry, &sessions] { return skillsUsed(inquiry, sessions); })},
                 {"transcriptCount", lazy(transcriptCount)}});
}

}  // namespace tacet::graphql
