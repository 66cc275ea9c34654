#pragma once

// For each file that commits changed: is its content what a recorded session left?

#include "ops/query/coverage/commit_diff.h"
#include "ops/query/coverage/judgement.h"
#include "ops/query/local_names.h"
#include "ops/query/missing_evidence.h"

namespace tacet {

enum class CoverageNote : std::uint8_t {
  Moved,
  LineEndings,
  LargeFile,
  Filtered,
  ChangedInSession,
  Submodule,
  ContentNotRecorded,
  BlobMissing,
  Unsearchable,
  InDoubt,
  HeldBefore,
  EvidenceMissing,
  ShallowClone,
};
constexpr auto namesOf(CoverageNote /*tag*/) {
  return nameList("moved", "line_endings", "lfs", "filtered", "committed_in_session", "submodule",
                  "content_not_recorded", "blob_missing", "unsearchable", "in_doubt", "held_before",
                  "evidence_missing", "shallow_clone");
}

struct CoveredFile {
  DiffedFile file;
  Judgement judgement;
  std::optional<CoverageNote> note;
  bool closed = false;  ///< It is unknown only for doubts that an operator has closed.
};

struct Coverage {
  std::optional<std::string> base;
  std::string tip;
  std::set<Identifier> madeIn;
  std::vector<CoveredFile> files;
  Count sessions = 0;            ///< Recorded in this repository.
  Count incompleteSessions = 0;  ///< Those of them with gaps, or with unreadable or missing records.
  MissingEvidence missing;

  Count count(Covered status) const;
  bool fails() const;
  void write(JsonWriter& out) const;
};

/// See `diffOf` for `revisions`. Throws if it is not done in time.
Coverage coverageOf(Index& index, const std::vector<LinkKey>& keys, const Repository& repository,
                    const std::string& revisions, std::chrono::minutes timeLimit, const Filter& party = {});

}  // namespace tacet
