#pragma once

// A Veritio event has an id, and its bytes are not kept. So to tell a repeat from a conflict, each session of
// a hosted store has a digest of every event's id and body, under the session's key and erased with it.

#include "ops/query/erasure_times.h"
#include "ops/veritio/mapping.h"
#include "store/store.h"

namespace tacet {

/// One batch's events. The store must outlive it.
class HostedRepeats {
 public:
  HostedRepeats(const Store& store, Json events, ErasureTimes& erasures);

  /// A session in which an id stands for other bytes than before, or than elsewhere in the batch.
  std::optional<Identifier> conflict() const;
  /// Once the events are stored.
  void remember() const;

 private:
  struct Event {
    Hash id;
    Hash body;
  };

  std::string pathOf(const Identifier& session) const;
  std::map<Digest, Digest> heldOf(const Identifier& session) const;

  const Store& store_;
  std::map<Identifier, std::vector<Event>> events_;  ///< By session.
};

}  // namespace tacet
