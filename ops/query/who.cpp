#include "ops/query/who.h"

#include <filesystem>

#include "ops/query/people.h"
#include "ops/query/repository_names.h"
#include "ops/text/wording.h"
#include "store/file.h"

namespace tacet {
namespace {

/// The sessions that changed a file of this name in a repository that a shallow clone may be a clone of: any,
/// if no session knows the clone's own name, and otherwise those that share a first commit with that name.
MissingEvidence hiddenByShallowClone(Index& index, const std::vector<LinkKey>& keys, const Filter& clone,
                                     const std::string& name) {
  std::set<Digest> paths;
  for (const LinkKey& key : keys) paths.insert(key.digest(Linkable::Path, name));
  std::set<Digest> kin;
  for (const Digest& repository : *clone.repositories) {
    for (const Digest& root : index.rootsOf(repository)) kin.merge(index.repositoriesWithRoot(root));
  }
  const bool known = index.hasSession(clone);
  MissingEvidence hidden;
  std::set<Identifier> sessions;
  for (const Attribution& change : index.changesTo(paths)) {
    const auto& repository = change.file.repository;
    if (!repository || clone.repositories->contains(*repository) || (known && !kin.contains(*repository)) ||
        !sessions.insert(change.sessionId).second) {
      continue;
    }
    hidden.doubts.push_back({.cause = MissingCause::ShallowClone,
                             .subject = change.sessionId.text(),
                             .session = change.sessionId});
  }
  return hidden;
}

/// A symbolic link may have been recorded as itself, and as its target.
std::vector<Location> locationsOf(const std::string& path) {
  const std::string asLink = resolvedPath(parentOf(path)) + "/" + std::string(lastPartOf(path));
  return {locate(resolvedPath(path)), locate(asLink)};
}

WhoChanged changesToFile(Index& index, const std::vector<LinkKey>& keys, const std::string& path,
                         const Filter& party) {
  const PartySieve sieve(index, party);
  std::map<std::string, Filter> places;
  MissingEvidence hidden;
  for (const Location& location : locationsOf(path)) {
    const auto& repository = location.repository;
    if (repository && !places.contains(repository->root()))
      places[repository->root()] = repositoryFilter(index, *repository, keys);
    if (repository && isShallow(*repository))
      hidden.merge(hiddenByShallowClone(index, keys, places.at(repository->root()), location.name));
  }
  // Any session may have changed a file that is in no repository, or that a link puts in two.
  const Filter place = places.size() == 1 ? places.begin()->second : Filter();
  WhoChanged answer{sieve(changesNamed(index, storedNamesOf(index, keys, path))),
                    missingFromChanges(index, sieve.narrowed(place), keys)};
  std::erase_if(hidden.doubts, [&sieve](const Doubt& doubt) { return !sieve.admits(*doubt.session); });
  answer.missing.merge(hidden);
  if (!answer.changes.empty()) answer.missing.leaveOutPruning();
  // A scan records a change when the turn ends, which may be after later ones.
  for (Attribution& change : answer.changes) {
    if (change.file.source == ChangeSource::Edit) change.callAt.reset();
  }
  std::ranges::stable_sort(answer.changes, {}, [](const Attribution& change) {
    return change.callAt.value_or(change.file.position.at);
  });
  if (std::error_code absent; answer.changes.empty() && std::filesystem::is_directory(path, absent))
    throw usageError(nameAsUtf8(path) + " is a folder; name a file in it");
  return answer;
}

}  // namespace

StoredNamer::StoredNamer(Index& index, const std::optional<Repository>& repository,
                         const std::vector<LinkKey>& keys) {
  if (repository) prefix_ = repository->root() == "/" ? "/" : repository->root() + "/";
  for (const LinkKey& key : keys)
    repositoryByKey_.emplace_back(
        key, repository ? digestsOfRepository(index, *repository, {key}) : std::set<Digest>());
}

std::set<StoredName> StoredNamer::namesOf(const std::string& name) const {
  std::set<StoredName> names;
  for (const auto& [key, repositories] : repositoryByKey_) {
    names.emplace(std::nullopt, key.digest(Linkable::Path, prefix_ + name));
    for (const Digest& repository : repositories) names.emplace(repository, key.digest(Linkable::Path, name));
  }
  return names;
}

std::set<StoredName> storedNamesOf(Index& index, const std::vector<LinkKey>& keys, const std::string& path) {
  std::set<StoredName> names;
  for (const Location& location : locationsOf(path))
    names.merge(StoredNamer(index, location.repository, keys).namesOf(location.name));
  return names;
}

std::vector<Attribution> changesNamed(Index& index, const std::set<StoredName>& names) {
  std::set<Digest> paths;
  for (const auto& [repository, path] : names) paths.insert(path);
  std::vector<Attribution> changes = index.changesTo(paths);
  std::erase_if(changes, [&names](const Attribution& change) {
    return !names.contains({change.file.repository, change.file.change.path});
  });
  return changes;
}

PartySieve::PartySieve(Index& index, const Filter& party) : party_(party) {
  if (!party.actors && !party.tenant) return;
  sessions_.emplace();
  for (const ListedSession& listed : index.sessions(narrowed({})))
    sessions_->emplace(listed.file.id, tenantOf(listed.file.from));
}

std::vector<Attribution> PartySieve::operator()(std::vector<Attribution> changes) const {
  std::erase_if(changes, [this](const Attribution& change) {
    return (sessions_ && !sessions_->contains({change.sessionId, change.tenant})) ||
           (party_.actors && !party_.actors->contains(change.file.actorId));
  });
  return changes;
}

Filter PartySieve::narrowed(Filter filter) const {
  filter.actors = party_.actors;
  filter.tenant = party_.tenant;
  return filter;
}

bool PartySieve::admits(const Identifier& session) const {
  if (!sessions_) return true;
  const auto found = sessions_->lower_bound({session, std::nullopt});
  return found != sessions_->end() && found->first == session;
}

void writeChange(JsonWriter& out, const Attribution& change) {
  const ChangedFile& file = change.file;
  out.field("sessionId", change.sessionId).field("actorId", file.actorId).field("at", file.position.at);
  out.field("action", file.change.action).field("source", file.source).field("toolCallId", file.toolCallId);
  out.field("seq", file.position.seq)
      .field("callSeq", file.callSeq)
      .field("callAt", change.callAt)
      .field("inDoubt", !isOwnWork(file.source));
}

WhoChanged whoChanged(Index& index, const std::vector<LinkKey>& keys, const std::string& path,
                      const Filter& party) {
  return index.consistently([&] {
    WhoChanged answer = changesToFile(index, keys, path, party);
    if (answer.changes.empty()) index.recheck({});
    return answer;
  });
}

}  // namespace tacet
