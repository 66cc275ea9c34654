#pragma once

// Gives digests their names back, by digesting the names that the repository at hand knows. Nothing is
// stored.

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "ops/query/repository_names.h"

namespace tacet {

/// Asks git only when a name is wanted, and for no more than it takes to find it. Each listing is made once,
/// and is bounded in size and time, so make a new one for each answer. A name is users' text, and valid
/// UTF-8. Outside a repository, for another repository, or when git fails, there is no name. Nor is
/// there within a scope, whose reader may not see this machine's files.
class LocalNames {
 public:
  /// For the repository that holds `folder`. With an index, which must outlive this, also under its earlier
  /// names.
  explicit LocalNames(std::vector<LinkKey> keys, const std::string& folder = ".", Index* index = nullptr);

  /// From the repository's root. Tracked, untracked, in recent history, or ignored.
  std::optional<std::string> file(const std::optional<Digest>& repository, const Digest& path);
  /// Local, remote, or deleted since it was checked out.
  std::optional<std::string> branch(const std::optional<Digest>& repository,
                                    const std::optional<Digest>& branch);
  /// The name of its top folder.
  std::optional<std::string> project(const std::optional<Digest>& repository) const;

  /// The name, or else the abbreviated digest.
  std::string fileLabel(const std::optional<Digest>& repository, const Digest& path);

 private:
  struct Search {
    std::map<Digest, std::string> names;
    std::size_t listingsMade = 0;
  };
  using Listings = std::vector<std::vector<std::string>>;

  bool isHere(const std::optional<Digest>& repository) const;
  void note(Search& search, Linkable domain, std::string_view recorded, std::string_view name) const;
  std::optional<std::string> find(Search& search, const Digest& digest, const Listings& listings,
                                  const std::function<void(std::string_view)>& onItem) const;

  std::vector<LinkKey> keys_;
  mutable Index* index_;  ///< Null once it has been asked.
  std::optional<Repository> repository_;
  mutable std::set<Digest> digests_;
  Search files_;
  Search absoluteFiles_;
  Search branches_;
};

}  // namespace tacet
