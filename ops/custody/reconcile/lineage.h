#pragma once

// A client may copy a conversation into a new session with nothing to mark the copy but its responses'
// unchanged ids and times. This finds the session that had them first.

#include <map>
#include <set>

#include "ops/custody/reconcile/activity.h"
#include "ops/query/usage.h"
#include "store/store.h"

namespace tacet {

class Lineage {
 public:
  /// Reads every session in the store.
  explicit Lineage(const Store& store);

  /// Gives a response its bare id if an earlier release recorded it so, in whichever session.
  void keepRecordedNames(Activity& activity) const;
  /// Marks as inherited what another session, which began no later, has as its own in the store.
  void markCopies(const Identifier& session, Activity& activity) const;
  /// Marks what no log has as its own yet, and the transcript of an older session holds too, so that it makes
  /// no difference which is imported first. Returns those sessions' ids.
  std::set<std::string> markCopiesOfUnrecorded(const Transcript& transcript, Activity& activity,
                                               const std::vector<std::string>& roots);
  void add(const Identifier& session, const Activity& activity);

 private:
  using ResponseKey = std::pair<Timestamp, std::string>;
  struct Owner {
    Identifier session;
    Timestamp firstResponseAt;  ///< Its own, or one that it inherited.
  };

  ResponseKey keyOf(Timestamp at, std::string_view id) const;
  void readRelatives(const Source& fork, Timestamp firstResponseAt, const std::vector<std::string>& roots);
  void readRelative(const Source& source, const std::vector<std::string>& roots);

  const Store& store_;
  std::vector<Owner> owners_;
  std::map<ResponseKey, std::size_t> responses_;
  std::set<std::pair<ResponseKey, Identifier>> copies_;  ///< What a session's log has as inherited.
  std::set<Identifier> added_;

  std::optional<std::multimap<Timestamp, Source>> unread_;  ///< By when they began.
  std::vector<Seniority> relatives_;  ///< The main threads that were read, which a fork may have copied.
  std::map<ResponseKey, std::size_t> eldest_;  ///< The most senior of the relatives that hold a response.
};

}  // namespace tacet
