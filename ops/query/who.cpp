#include "ops/query/who.h"

#include <filesystem>

#include "ops/cli/terminal.h"
#include "store/file.h"
#include "store/keys.h"

namespace tacet {
namespace {

std::set<Identifier> idsOf(const std::vector<LinkKey>& keys) {
  std::set<Identifier> ids;
  for (const LinkKey& key : keys) ids.insert(key.id());
  return ids;
}

}  // namespace

StoredNamer::StoredNamer(const std::optional<Repository>& repository, const std::vector<LinkKey>& keys) {
  if (repository) prefix_ = repository->root() == "/" ? "/" : repository->root() + "/";
  for (const LinkKey& key : keys)
    repositoryByKey_.emplace_back(key,
                                  repository ? digestsOfRepository(*repository, {key}) : std::set<Digest>());
}

std::set<StoredName> StoredNamer::namesOf(const std::string& name) const {
  std::set<StoredName> names;
  for (const auto& [key, repositories] : repositoryByKey_) {
    names.emplace(std::nullopt, key.digest(Linkable::Path, prefix_ + name));
    for (const Digest& repository : repositories) names.emplace(repository, key.digest(Linkable::Path, name));
  }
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

std::vector<Identifier> unsearchableUnder(Index& index, const std::vector<LinkKey>& keys) {
  return index.unsearchable(idsOf(keys));
}

std::vector<Identifier> missedBy(const Filter& filter, Index& index, const std::vector<LinkKey>& keys) {
  if (!filter.repositories && !filter.actors) return {};
  return index.unsearchable(idsOf(keys), filter);
}

bool reportLeftOut(const Invocation& call, Index& index, const Filter& filter) {
  if (const Count records = index.recordsLeftOut(filter); records > 0)
    printError(counted(records, "record") + " left out, unreadable or missing; run `tacet verify`");
  const auto sessions = missedBy(filter, index, knownLinkKeys(call.layout(), call.settings()));
  if (!sessions.empty()) printError(describeUnsearchable(sessions));
  return !sessions.empty();
}

void printNoMatch(const Invocation& call, Index& index, const std::string& sentence) {
  printLine(index.lastActive()
                ? sentence
                : "No sessions in " + call.layout().root() + " yet. `tacet install` starts recording.");
}

void writeChange(JsonWriter& out, const Attribution& change) {
  const ChangedFile& file = change.file;
  out.field("sessionId", change.sessionId).field("actorId", file.actorId).field("at", file.position.at);
  out.field("action", file.change.action).field("source", file.source).field("toolCallId", file.toolCallId);
  out.field("seq", file.position.seq);
}

std::string describeUnsearchable(const std::vector<Identifier>& sessions) {
  return counted(std::ssize(sessions), "session is", "sessions are") + " unsearchable, such as " +
         sessions.front().text() + ": set TACET_LINK_KEY_FILE to the link key used then";
}

WhoChanged whoChanged(Index& index, const std::vector<LinkKey>& keys, const std::string& path) {
  // A symbolic link may have been recorded as itself, and as its target.
  const std::string asLink = resolvedPath(parentOf(path)) + "/" + std::string(lastPartOf(path));
  std::set<StoredName> names;
  for (const Location& location : {locate(resolvedPath(path)), locate(asLink)})
    names.merge(StoredNamer(location.repository, keys).namesOf(location.name));
  WhoChanged answer{changesNamed(index, names), unsearchableUnder(index, keys)};
  if (std::error_code absent; answer.changes.empty() && std::filesystem::is_directory(path, absent))
    throw Error(nameAsUtf8(path) + " is a folder; name a file in it", Error::Kind::Usage);
  return answer;
}

}  // namespace tacet
