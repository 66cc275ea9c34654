#pragma once

// What a log's own records say of the things that a manifest claims. The exporter and the verifier both use
// it.

#include <set>
#include <string_view>
#include <vector>

#include "store/proof/manifest.h"
#include "store/record.h"

namespace tacet {

struct LogAccount {
  std::vector<ManifestGap> gaps;
  std::vector<ManifestCommit> commits;
  // Of the times when its records were written and when they say that things happened.
  std::optional<Timestamp> earliest;
  std::optional<Timestamp> latest;
  std::set<Identifier> actors;
  std::optional<Identifier> tenant;  ///< Its first record's.

  /// It reads a later version's record too, so that two versions give the same account.
  void add(const Record& record, std::string_view line);
  /// Whether a whole log with these records, in that part, could be chosen under the manifest's scope.
  bool fits(const Manifest& manifest, const ManifestPart& part) const;
};

}  // namespace tacet
