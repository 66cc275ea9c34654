#include "ops/query/who.h"

#include <algorithm>
#include <set>

#include "hook/worktree/repository.h"
#include "ops/query/catalog.h"
#include "store/file.h"

namespace tacet {
namespace {

using StoredName = std::pair<std::optional<Digest>, Digest>;  // Repository, path.

/// Every name that the file may have been recorded under: as a link and as its target, and from before its
/// folder was a repository or that had a remote.
std::set<StoredName> storedNames(const std::string& path, const std::vector<LinkKey>& keys) {
  const std::string asLink = resolvedPath(parentOf(path)) + "/" + std::string(lastPartOf(path));
  std::set<StoredName> names;
  for (const Location& location : {locate(resolvedPath(path)), locate(asLink)}) {
    for (const LinkKey& key : keys) {
      names.emplace(std::nullopt, key.digest(Linkable::Path, location.absolute));
      if (!location.repository) continue;
      const Digest name = key.digest(Linkable::Path, location.name);
      names.emplace(location.repository->digest(key), name);
      names.emplace(key.digest(Linkable::Repository, location.repository->commonFolder()), name);
    }
  }
  return names;
}

}  // namespace

WhoChanged whoChanged(const Layout& layout, const std::vector<LinkKey>& keys, const std::string& path) {
  const std::set<StoredName> names = storedNames(path, keys);
  std::set<Identifier> keyIds;
  for (const LinkKey& key : keys) keyIds.insert(key.id());

  WhoChanged answer;
  forEachSession(layout, [&](const Session& session) {
    bool searchable = true;
    for (const ChangedFile& file : session.fileChanges) {
      searchable = searchable && keyIds.contains(file.linkKeyId);
      if (names.contains({file.repository, file.change.path})) answer.changes.push_back({session.id, file});
    }
    if (!searchable) answer.unsearchable.push_back(session.id);
  });
  std::ranges::stable_sort(answer.changes, {},
                           [](const Attribution& change) { return change.file.position.at; });
  return answer;
}

}  // namespace tacet
