#pragma once

// A client may copy a conversation into a new session with nothing to mark the copy but its responses'
// unchanged ids and times. This finds the session that had them first.

#include <map>

#include "ops/custody/reconcile/activity.h"
#include "store/layout.h"

namespace tacet {

class Lineage {
 public:
  /// Reads every session in the store.
  explicit Lineage(const Layout& layout);

  /// Marks as inherited what another session, which began no later, has as its own.
  void markCopies(const Identifier& session, Activity& activity) const;
  void add(const Identifier& session, const Activity& activity);

 private:
  struct Owner {
    Identifier session;
    Timestamp firstResponseAt;
  };

  std::vector<Owner> owners_;
  std::map<std::pair<Timestamp, std::string>, std::size_t> responses_;
};

}  // namespace tacet
