#include "ops/query/repository_names.h"

#include <sys/stat.h>

#include "config/text.h"
#include "hook/worktree/root_commit.h"
#include "ops/query/index/index.h"
#include "store/file.h"
#include "store/platform.h"

namespace tacet {
namespace {

/// No earlier than the clone was made: git writes this file then, and never again.
std::optional<Timestamp> clonedAt(const Repository& repository) {
  struct stat status {};
  if (::stat((repository.commonFolder() + "/description").c_str(), &status) != 0) return std::nullopt;
  return Timestamp{modifiedNanoseconds(status) / 1'000'000};
}

/// The top folders of the clone's worktrees.
std::set<std::string> worktreesOf(const Repository& repository) {
  const std::string common = repository.commonFolder();
  std::set<std::string> roots{repository.root()};
  if (lastPartOf(common) == ".git") roots.insert(parentOf(common));
  const std::string linked = common + "/worktrees/";
  for (const std::string& name : listFolder(linked)) {
    const std::string entry = linked + name;
    if (const auto gitFile = readFile(entry + "/gitdir"))
      roots.insert(parentOf(resolvedPath(std::string(trimmed(*gitFile)), entry)));
  }
  return roots;
}

}  // namespace

bool isShallow(const Repository& repository) {
  return pathExists(repository.commonFolder() + "/shallow");
}

std::set<Digest> digestsOfRepository(const Repository& repository, const std::vector<LinkKey>& keys) {
  std::set<Digest> digests;
  for (const LinkKey& key : keys) {
    digests.insert({repository.digest(key), key.digest(Linkable::Repository, repository.commonFolder())});
  }
  return digests;
}

std::set<Digest> digestsOfRepository(Index& index, const Repository& repository,
                                     const std::vector<LinkKey>& keys) {
  std::set<Digest> digests = digestsOfRepository(repository, keys);
  if (keys.empty()) return digests;
  const auto commit = rootCommitOf(repository, index.layout(), keys.front());
  const auto since = clonedAt(repository);
  for (const LinkKey& key : keys) {
    const auto root = commit ? std::optional(rootDigest(*commit, key)) : std::nullopt;
    std::set<Digest> others;
    if (root) others = index.repositoriesWithRoot(*root);
    // Records from before the first commit, from a shallow clone and from release 0.1.0 name no root.
    for (const std::string& worktree : since ? worktreesOf(repository) : std::set<std::string>())
      others.merge(index.repositoriesChangedIn(key.digest(Linkable::Worktree, worktree), *since));
    for (const Digest& name : others) {
      if (digests.contains(name)) continue;
      std::set<Digest> roots = index.rootsOf(name);
      if (root) roots.insert(*root);
      if (roots.size() <= 1) digests.insert(name);
    }
  }
  return digests;
}

}  // namespace tacet
