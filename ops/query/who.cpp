#include "ops/query/who.h"

#include <algorithm>
#include <set>

#include "hook/worktree/repository.h"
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

WhoChanged whoChanged(Index& index, const std::vector<LinkKey>& keys, const std::string& path) {
  const std::set<StoredName> names = storedNames(path, keys);
  std::set<Identifier> keyIds;
  for (const LinkKey& key : keys) keyIds.insert(key.id());

  std::set<Digest> paths;
  for (const auto& [repository, name] : names) paths.insert(name);

  WhoChanged answer{index.changesTo(paths), index.unsearchable(keyIds)};
  std::erase_if(answer.changes, [&names](const Attribution& change) {
    return !names.contains({change.file.repository, change.file.change.path});
  });
  return answer;
}

}  // namespace tacet
