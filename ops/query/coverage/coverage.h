#pragma once

// For each file that commits changed: is its content what a recorded session left?

#include "ops/query/coverage/commit_diff.h"
#include "ops/query/coverage/judgement.h"
#include "ops/query/coverage/session_checks.h"
#include "ops/query/lines/attribution.h"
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

struct LineCounts {
  Count added = 0;
  Count agent = 0;
  Count unknown = 0;

  void write(JsonWriter& out) const;
};

struct CoveredFile {
  DiffedFile file;
  Judgement judgement;
  std::optional<CoverageNote> note;
  bool closed = false;  ///< It is unknown only for doubts that an operator has closed.
  std::optional<LineCounts> lines = LineCounts();  ///< Nothing if git could not read the file.
  std::vector<LineRange> ranges;  ///< Of the added lines. Those without evidence may be left out.
  /// If no evidence can settle it, the id under which a person's review of this very change is recorded.
  std::optional<Identifier> reviewId = {};
};

struct Coverage {
  std::optional<std::string> base;
  std::string tip;
  std::set<Identifier> madeIn;
  std::vector<CoveredFile> files;
  Count sessions = 0;            ///< Recorded in this repository.
  Count incompleteSessions = 0;  ///< Those of them with gaps, or with unreadable or missing records.
  MissingEvidence missing;
  Count commits = 0;
  /// Those that an answer names, that made a commit, or whose change may have gone into one.
  std::vector<InvolvedSession> involved;
  bool narrowScope = false;           ///< Only some people's sessions were searched.
  bool historyHidesSessions = false;  ///< A clone that is not shallow could show more as involved.

  LineCounts lines() const;
  Count count(Covered status) const;
  bool fails() const;
  void writeMembers(JsonWriter& out) const;
};

/// See `diffOf` for `revisions`. Throws if it is not done in time.
Coverage coverageOf(Index& index, const std::vector<LinkKey>& keys, const Repository& repository,
                    const std::string& revisions, std::chrono::minutes timeLimit, const Filter& party = {});

}  // namespace tacet
