#pragma once

// The one account of what an answer should rest on and lacks. Each question gets it from here, narrowed to
// what it could concern, and each front shows it in these words.

#include "ops/query/filter.h"
#include "ops/query/missing/doubt.h"
#include "store/digests.h"
#include "store/json_writer.h"

namespace tacet {

class Index;

struct MissingEvidence {
  std::vector<Doubt> doubts;  ///< Closed ones too.

  /// While this holds, no answer may say that there was nothing more.
  bool any() const { return !doubts.empty(); }
  /// Whether an operator has yet to close some.
  bool anyOpen() const;
  /// Whether a list or a total fails. It does not for what is closed or was erased, for a gap, or for single
  /// records that are unreadable or on their way, whose session is listed with their number.
  bool failsAList() const;
  /// Whether an answer fails that is of use only if no record is lost. Erasures and gaps lose none.
  bool lacksRecords() const;
  /// Whether "nobody did" fails. It does not for what is closed, nor for routine pruning.
  bool failsADenial() const;

  /// The same, but for a turn that may still be running, which nobody has to deal with.
  bool needsAnOperator() const;

  /// As far as they can be counted.
  Count records() const;
  /// Sessions that may or may not match, for want of their link key.
  std::vector<Identifier> unsearchable() const;

  /// The gravest about a session that is listed, or null.
  const Doubt* about(const SessionFile& session) const;
  /// For an answer that found something and names no period. Nobody takes that to reach past retention.
  void leaveOutPruning();
  /// Adds those that it does not have.
  void merge(const MissingEvidence& other);
  /// Naming no session, machine or person, for a reader who may not learn of others.
  MissingEvidence withoutNames() const;

  /// A sentence for each cause, with its remedy or who closed it.
  std::vector<std::string> reasons() const;
  /// The member `missing`, with an item for each of those sentences.
  void writeMember(JsonWriter& out) const;
};

/// A few words for a doubt, where there is no room for a sentence.
std::string labelOf(const Doubt& doubt);

/// From the answer to a question with this filter.
MissingEvidence missingFrom(Index& index, const Filter& filter, const std::vector<LinkKey>& keys);
/// From one session.
MissingEvidence missingFrom(Index& index, const SessionFile& session);
/// From the answer to a question about the files of the filter's repositories.
MissingEvidence missingFromChanges(Index& index, const Filter& filter, const std::vector<LinkKey>& keys);
/// From a list of what a server's operators have done. Empty for any other store.
MissingEvidence missingFromActs(const Layout& layout);
/// From the answer to a question about all the calls of the filter's sessions, and perhaps their reasons.
MissingEvidence missingFromCalls(Index& index, const Filter& filter, const std::vector<LinkKey>& keys,
                                 bool onReasons);
/// From any answer with this filter, with every session named. Calls without reasons, which every earlier
/// session has, are left to `missingFromCalls`.
MissingEvidence allThatIsMissing(Index& index, const Filter& filter, const std::vector<LinkKey>& keys);

/// Work is taken to wait no longer than this for its commit.
inline constexpr Count kLongestUncommittedMs = 30 * kDayMs;

/// When the work in some commits may have been done.
struct CommitTimes {
  Timestamp baseAt;      ///< Zero if there is no base.
  Timestamp authoredAt;  ///< Of the earliest.
  Timestamp tipAt;
};
/// The filter, with that time as its period.
Filter duringCommits(Filter filter, const CommitTimes& times);
/// From the answer to a question about those commits' files.
MissingEvidence missingFromCommits(Index& index, Filter filter, const CommitTimes& times,
                                   const std::vector<LinkKey>& keys);
/// The part of such an answer that bears on some of its commits.
MissingEvidence narrowedToCommits(MissingEvidence missing, const CommitTimes& times);

}  // namespace tacet
