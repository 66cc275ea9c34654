#include "ops/graphql/request_context.h"

#include <algorithm>
#include <utility>

#include "ops/graphql/content.h"
#include "ops/query/session_lookup.h"
#include "store/file.h"
#include "store/keys.h"

namespace tacet::graphql {
namespace {

// A unit of the budget is about a microsecond.
constexpr Count kQuestionCost = 50;
constexpr Count kRowsPerCost = 10;
constexpr Count kFolderCost = 200;
constexpr Count kRosterRowCost = 10;
constexpr Count kMaxContentBytes = 256 << 20;

}  // namespace

void RequestContext::warn(std::string text) {
  if (warnings_.size() < kMaxErrors) {
    warnings_.insert(std::move(text));
  } else if (!warnings_.contains(text)) {
    warningsLeftOut_ = true;
  }
}

std::vector<std::string> RequestContext::warnings() const {
  std::vector<std::string> all = missing_.reasons();
  all.insert(all.end(), warnings_.begin(), warnings_.end());
  if (warningsLeftOut_) all.emplace_back("further warnings are left out");
  return all;
}

void RequestContext::noteMissing(const Filter& filter) {
  const MissingEvidence found = missingFrom(*index_, filter, linkKeys());
  budget_.spend(kQuestionCost + std::ssize(found.doubts) + std::ssize(missing_.doubts));
  missing_.merge(found);
}

const std::vector<ListedSession>& RequestContext::sessions() {
  listed();
  if (!std::exchange(wholeNoted_, true)) noteMissing({});
  return sessions_;
}

Filter RequestContext::partyIn(const Data& arguments) {
  const auto argument = [&arguments](const std::string& name) {
    return std::string(arguments[name].string().value_or(""));
  };
  if (!argument("actor").empty() || !argument("team").empty())
    budget_.spend(kFolderCost + kRosterRowCost * std::ssize(people().roster().rows()));
  return partyFrom(argument, settings_);
}

const People& RequestContext::people() {
  if (!people_) people_ = People::of(settings_);
  return *people_;
}

std::vector<const ListedSession*> RequestContext::sessionsOf(const Filter& party) {
  std::vector<const ListedSession*> found;
  if (!party.choosesSessions()) {
    for (const ListedSession& each : sessions()) found.push_back(&each);
    return found;
  }
  for (const ListedSession& each : indexFor(party).sessions(party)) {
    if (const ListedSession* kept = sessionOf(each.file)) found.push_back(kept);
  }
  std::ranges::sort(found);  // By their places in `sessions_`.
  return found;
}

std::vector<PolicyFinding> RequestContext::findings(const Filter& party) {
  PolicyFindings answer = findingsUnder(loadPolicy(settings_), indexFor(party), party, linkKeys());
  budget_.spend(std::ssize(answer.findings) + std::ssize(answer.missing.doubts) +
                std::ssize(missing_.doubts));
  missing_.merge(answer.missing);
  return std::move(answer.findings);
}

std::vector<InventoryItem> RequestContext::inventory(const Filter& party) {
  UsedInventory used(indexFor(party), party, linkKeys());
  budget_.spend(std::ssize(sessions_) + std::ssize(used.missing.doubts) + std::ssize(missing_.doubts));
  missing_.merge(used.missing);
  return std::move(used.items);
}

const std::vector<ListedSession>& RequestContext::listed() {
  if (index_) return sessions_;
  Index index{Layout(settings_.dir)};
  sessions_ = index.sessions();
  index_.emplace(std::move(index));
  std::ranges::stable_sort(sessions_, std::greater(),
                           [](const ListedSession& each) { return each.summary.lastSeenAt; });
  for (const ListedSession& each : sessions_) sessionByPath_[each.file.path] = &each;
  return sessions_;
}

Index& RequestContext::indexFor(const Filter& filter) {
  const auto& all = listed();
  // One session's is noted when it is named.
  if (!filter.log && !wholeNoted_ &&
      (!filter.repositories || projectsNoted_.insert(*filter.repositories).second))
    noteMissing(filter.repositories ? Filter{.repositories = filter.repositories} : filter);
  Count rows = 0;
  if (filter.log) {
    if (const ListedSession* only = sessionOf({.path = *filter.log})) rows = only->summary.records;
  } else {
    for (const auto& [file, summary] : all) {
      const bool inside =
          !filter.repositories || filter.repositories->contains(summary.repository.value_or(Digest()));
      rows += inside ? summary.records : 1;
    }
  }
  budget_.spend(kQuestionCost + rows / kRowsPerCost);
  return *index_;
}

const std::vector<const ListedSession*>& RequestContext::sessionsIn(const std::set<Digest>& repositories) {
  if (const auto known = sessionsByProject_.find(repositories); known != sessionsByProject_.end())
    return known->second;
  std::vector<const ListedSession*> found = sessionsOf({.repositories = repositories});
  return sessionsByProject_[repositories] = std::move(found);
}

const ListedSession* RequestContext::sessionOf(const SessionFile& file) {
  listed();
  const auto found = sessionByPath_.find(file.path);
  return found == sessionByPath_.end() ? nullptr : found->second;
}

const ListedSession* RequestContext::sessionNamed(std::string_view name, const Filter& party) {
  budget_.spend(kFolderCost + 5 * std::ssize(listed()));
  try {
    const SessionFile file = findSession(Layout(settings_.dir), settings_, name, party);
    missing_.merge(missingFrom(*index_, file));
    return sessionOf(file);
  } catch (const SessionAbsent& absent) {
    missing_.merge({absent.doubts});
    if (!absent.doubts.front().session) warn(absent.what());
    return nullptr;
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::Usage) throw;
    warn(error.what());
    return nullptr;
  }
}

std::string RequestContext::logNamed(std::string_view name) {
  const ListedSession* session = sessionNamed(name);
  return session != nullptr ? session->file.path : Layout(settings_.dir).sessions();
}

const SessionDetail& RequestContext::detail(const ListedSession& session) {
  if (detail_.first == &session) return detail_.second;
  budget_.spend(kQuestionCost + 2 * session.summary.records);
  SessionDetail made;
  const auto meet = [&made](const SubagentStarted& agent) {
    if (agent.agentId && std::ranges::count(made.subagents, agent.agentId, &SubagentStarted::agentId) == 0)
      made.subagents.push_back(agent);
  };
  auto folded = readSession(session.file, [&](const Record& record) {
    if (const auto* typed = record.as<SkillTyped>()) ++made.skills[typed->name];
    if (const auto* started = record.as<SubagentStarted>()) meet(*started);
  });
  if (!folded) throw Error("session " + session.file.id.text() + " was erased a moment ago");
  for (const ToolCall& call : folded->toolCalls) {
    meet({call.agentId});
    const bool isSkill = call.capability && call.capability->kind == CapabilityKind::Skill;
    if (isSkill && call.status != CallStatus::Refused) ++made.skills[call.capability->name];
  }
  made.session = std::move(*folded);
  detail_ = {&session, std::move(made)};
  return detail_.second;
}

const std::vector<LinkKey>& RequestContext::linkKeys() {
  if (!linkKeys_) linkKeys_ = knownLinkKeys(Layout(settings_.dir), settings_);
  return *linkKeys_;
}

LocalNames& RequestContext::names() {
  if (!names_) names_.emplace(linkKeys());
  return *names_;
}

std::set<Digest> RequestContext::repositoriesAt(std::string_view place) {
  if (const auto digest = Digest::parse(place)) return namesOfProject(*digest);
  budget_.spend(kFolderCost);
  const std::string folder(place);
  // A reader's folders are not this machine's, of which it may learn nothing.
  if (currentScope() != nullptr) throw Error("on a server, a project is named by its digest");
  const auto repository = pathExists(folder) ? Repository::containing(resolvedPath(folder)) : std::nullopt;
  if (!repository) throw Error("a project is named by a folder in its git repository, or by its digest");
  budget_.spend(kQuestionCost + std::ssize(listed()) / kRowsPerCost);
  const Filter project = repositoryFilter(*index_, *repository, linkKeys());
  if (projectsNoted_.insert(*project.repositories).second) noteMissing(project);
  return *project.repositories;
}

const std::set<Digest>& RequestContext::namesOfProject(const Digest& repository) {
  if (!projects_) {
    budget_.spend(kQuestionCost + std::ssize(listed()));
    const auto latest = index_->latestRepositoryNames();
    projects_.emplace();
    for (const auto& [name, last] : latest) (*projects_)[last].insert(name);
    for (const auto& [name, last] : latest) projects_->try_emplace(name, projects_->at(last));
  }
  return projects_->try_emplace(repository, std::set{repository}).first->second;
}

std::optional<std::string> RequestContext::folderOf(const Digest& repository) {
  if (!names().project(repository)) return std::nullopt;
  budget_.spend(kFolderCost);
  const auto here = Repository::containing(resolvedPath("."));
  return here ? std::optional(here->root()) : std::nullopt;
}

const Discovery* RequestContext::transcript(const SessionFile& file) {
  if (!hasContentAccess()) {
    warn(currentScope() != nullptr ? "content fields are null, since a server serves no content"
         : settings_.contentAccess ? "content fields are null without --content"
                                   : "content fields are null, since content_access is false");
    return nullptr;
  }
  if (file.from) {
    // Another machine chose this session's id, so a transcript of that name here would be someone else's.
    warn("a delivered session has no content: its transcript stays on its own machine");
    return nullptr;
  }
  if (const auto known = transcripts_.find(file.path); known != transcripts_.end())
    return known->second.get();
  budget_.spend(kFolderCost);
  const ListedSession* session = sessionOf(file);
  const auto runtime = session == nullptr ? std::nullopt : session->summary.runtime;
  Discovery found = runtime ? discoverSession(settings_, *runtime, file.id.text()) : Discovery();
  for (const std::string& problem : found.problems) warn(problem);
  auto& kept = transcripts_[file.path];
  if (found.transcripts.empty()) {
    warn("no transcript of session " + file.id.text() + " was found; the client may have deleted it");
  } else {
    separateThreads(found.transcripts.front());
    kept = std::make_shared<const Discovery>(std::move(found));
  }
  return kept.get();
}

std::shared_ptr<const SessionContent> RequestContext::content(const SessionFile& file) {
  const Discovery* found = transcript(file);
  if (found == nullptr) return nullptr;
  if (const auto known = contents_.find(file.path); known != contents_.end()) return known->second;
  Count bytes = 0;
  for (const Source& source : found->transcripts.front().sources) bytes += source.bytes;
  if (bytes > kMaxContentBytes) {
    warn("the transcript of session " + file.id.text() + " has more than " +
         std::to_string(kMaxContentBytes >> 20) + " MiB, and is left out; read it with `tacet transcript`");
    return nullptr;
  }
  budget_.spend(kFolderCost + bytes / kBytesPerCost);
  if ((contentBytes_ += bytes) > kMaxContentBytes) {
    contents_.clear();
    contentBytes_ = bytes;
  }
  std::set<std::string> troubles;
  auto made = std::make_shared<const SessionContent>(Layout(settings_.dir), file.id, *found, troubles);
  for (const std::string& trouble : troubles) warn(trouble);
  return contents_[file.path] = std::move(made);
}

}  // namespace tacet::graphql
