#pragma once

#include <string>
#include <vector>

#include "ops/query/index/index.h"
#include "ops/query/missing_evidence.h"

namespace tacet {

struct WhoChanged {
  std::vector<Attribution> changes;  ///< Oldest first.
  MissingEvidence missing;

  /// An empty list says that nobody did, which takes more evidence than naming those who did.
  bool fails() const { return changes.empty() ? missing.failsADenial() : missing.failsAList(); }
};

/// The members of one change in `who`'s JSON.
void writeChange(JsonWriter& out, const Attribution& change);

/// A repository's digest, and a path's.
using StoredName = std::pair<std::optional<Digest>, Digest>;

/// Names files as records do, also those from before their folder was a repository or had its present remote.
class StoredNamer {
 public:
  StoredNamer(Index& index, const std::optional<Repository>& repository, const std::vector<LinkKey>& keys);
  /// `name` is from the repository's root, or absolute outside one.
  std::set<StoredName> namesOf(const std::string& name) const;

 private:
  std::string prefix_;
  std::vector<std::pair<LinkKey, std::set<Digest>>> repositoryByKey_;
};

/// Every name under which `whoChanged` looks for `path`.
std::set<StoredName> storedNamesOf(Index& index, const std::vector<LinkKey>& keys, const std::string& path);

/// Oldest first.
std::vector<Attribution> changesNamed(Index& index, const std::set<StoredName>& names);

/// Keeps the changes of a filter's `actors` and `tenant`.
class PartySieve {
 public:
  PartySieve(Index& index, const Filter& party);
  std::vector<Attribution> operator()(std::vector<Attribution> changes) const;
  /// That filter, with the same two members.
  Filter narrowed(Filter filter) const;
  bool admits(const Identifier& session) const;

 private:
  Filter party_;
  std::optional<std::set<std::pair<Identifier, std::optional<Identifier>>>>
      sessions_;  ///< With their tenants.
};

/// `path` is as the user typed it, and need not exist any more. A folder is a usage error.
WhoChanged whoChanged(Index& index, const std::vector<LinkKey>& keys, const std::string& path,
                      const Filter& party = {});

}  // namespace tacet
