#include "ops/query/lines/repository_search.h"

#include <sys/stat.h>

namespace tacet {

RepositorySearch::RepositorySearch(Index& itsIndex, const std::vector<LinkKey>& linkKeys,
                                   const Repository& searched, Deadline deadline, const Filter& party)
    : index(itsIndex),
      keys(linkKeys),
      repository(searched),
      git(repository.root(), deadline),
      namer(index, repository, keys),
      sieve(index, party),
      place(sieve.narrowed(repositoryFilter(index, repository, keys))) {}

bool RepositorySearch::has(const std::optional<std::string>& revision, const Digest& path) {
  if (!trees_.contains(revision)) {
    std::map<Digest, std::string> tree;
    const auto add = [&](std::string_view name, bool certain) {
      for (const LinkKey& key : keys) tree.emplace(key.digest(Linkable::Path, name), certain ? "" : name);
    };
    if (revision) {
      git.runForItems({"ls-tree", "-r", "-z", "--name-only", *revision},
                      [&add](std::string_view name) { add(name, true); });
    } else {
      // A letter and a space come first. S is for a file that a sparse checkout leaves out.
      git.runForItems({"ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"},
                      [&add](std::string_view item) { add(item.substr(2), item.starts_with('S')); });
    }
    trees_.emplace(revision, std::move(tree));
  }
  const auto& tree = trees_.at(revision);
  const auto found = tree.find(path);
  struct stat status {};
  return found != tree.end() &&
         (found->second.empty() || ::lstat((repository.root() + "/" + found->second).c_str(), &status) == 0);
}

bool RepositorySearch::isHere(const Attribution& change) const {
  return change.file.repository && place.repositories->contains(*change.file.repository);
}

}  // namespace tacet
