#include "ops/query/local_names.h"

#include <utility>

#include "config/text.h"
#include "hook/worktree/git.h"
#include "ops/query/scope.h"
#include "ops/text/wording.h"
#include "store/file.h"

namespace tacet {
namespace {

constexpr std::chrono::seconds kListingTime{2};
constexpr std::size_t kMostNamesListed = 200'000;

}  // namespace

LocalNames::LocalNames(std::vector<LinkKey> keys, const std::string& folder, Index* index)
    : keys_(std::move(keys)),
      index_(index),
      repository_(currentScope() == nullptr ? Repository::containing(folder) : std::nullopt) {
  if (!repository_) return;
  digests_ = digestsOfRepository(*repository_, keys_);
  if (const auto current = repository_->branch()) note(branches_, Linkable::Branch, *current, *current);
}

bool LocalNames::isHere(const std::optional<Digest>& repository) const {
  if (!repository || !repository_) return false;
  if (index_ != nullptr && !digests_.contains(*repository))
    digests_ = digestsOfRepository(*std::exchange(index_, nullptr), *repository_, keys_);
  return digests_.contains(*repository);
}

void LocalNames::note(Search& search, Linkable domain, std::string_view recorded,
                      std::string_view name) const {
  const Hash raw = sha256(recorded);
  for (const LinkKey& key : keys_) search.names.try_emplace(key.digest(domain, raw), name);
}

std::optional<std::string> LocalNames::find(Search& search, const Digest& digest, const Listings& listings,
                                            const std::function<void(std::string_view)>& onItem) const {
  while (!search.names.contains(digest)) {
    if (search.listingsMade == listings.size()) return std::nullopt;
    std::size_t listed = 0;
    try {
      Git(repository_->root(), std::chrono::steady_clock::now() + kListingTime)
          .runForItems(listings[search.listingsMade++], [&](std::string_view item) {
            if (++listed > kMostNamesListed) throw GitError(GapReason::ScanTooManyFiles);
            onItem(item);
          });
    } catch (const GitError&) {
      continue;  // The names that came before it still serve.
    }
  }
  return nameAsUtf8(search.names.at(digest));
}

std::optional<std::string> LocalNames::file(const std::optional<Digest>& repository, const Digest& path) {
  static const Listings kListings{{"ls-files", "-z", "--cached"},
                                  {"ls-files", "-z", "--others", "--exclude-standard"},
                                  {"log", "-z", "--all", "--reflog", "--max-count=5000", "--format=",
                                   "--name-only", "--no-renames", "--root", "--no-show-signature"},
                                  {"ls-files", "-z", "--others", "--ignored", "--exclude-standard"}};
  if (isHere(repository)) {
    return find(files_, path, kListings,
                [this](std::string_view name) { note(files_, Linkable::Path, name, name); });
  }
  if (repository || digests_.empty()) return std::nullopt;
  // Before its folder became a repository, a file was recorded under its absolute path.
  return find(absoluteFiles_, path, {kListings[0], kListings[1]}, [this](std::string_view name) {
    note(absoluteFiles_, Linkable::Path, repository_->root() + "/" + std::string(name), name);
  });
}

std::optional<std::string> LocalNames::branch(const std::optional<Digest>& repository,
                                              const std::optional<Digest>& branch) {
  // Any word may be a branch: the reflog has "checkout: moving from A to B".
  static const Listings kListings{{"for-each-ref", "--format=%(refname:lstrip=2)%00", "refs/heads"},
                                  {"for-each-ref", "--format=%(refname:lstrip=3)%00", "refs/remotes"},
                                  {"log", "-z", "--walk-reflogs", "--max-count=5000", "--format=%gs",
                                   "--no-show-signature", "HEAD", "--"}};
  if (!branch || !isHere(repository)) return std::nullopt;
  return find(branches_, *branch, kListings, [this](std::string_view item) {
    for (const std::string_view word : split(trimmed(item), ' '))
      note(branches_, Linkable::Branch, word, word);
  });
}

std::optional<std::string> LocalNames::project(const std::optional<Digest>& repository) const {
  return isHere(repository) ? std::optional(nameAsUtf8(lastPartOf(repository_->root()))) : std::nullopt;
}

std::string LocalNames::fileLabel(const std::optional<Digest>& repository, const Digest& path) {
  return file(repository, path).value_or(abbreviated(path.text()));
}

}  // namespace tacet
