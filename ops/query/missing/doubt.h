#pragma once

// One piece of evidence that should be there and is not, with the questions that it could bear on.
// A new cause is an enumerator, a row of words in wording.cpp, and a few lines in findings.cpp that find it.

#include <set>

#include "store/layout.h"
#include "store/ledger_records.h"

namespace tacet {

enum class MissingCause : std::uint8_t {
  NoStore,
  ServerRestored,
  MachineGone,
  PutBack,        ///< A machine's folder, alone or with the server's, and the machine has not made up for it.
  LedgerDamaged,  ///< Also one that is cut or gone. What else was lost cannot then be told.
  Deleted,
  Cut,
  Edited,
  Unreadable,
  Undelivered,
  OtherLinkKey,
  Misdated,  ///< It is held, and a period cannot choose it.
  Erased,
  Dropped,  ///< What a machine went on to record in a session that the server had pruned.
  Pruned,
  Unrecorded,
  Gap,
  Unscanned,
  Repeated,       ///< A later log took in from the transcript what an earlier one holds.
  ShallowClone,   ///< Of the place where the question is asked, and not of the store.
  BeforeReasons,  ///< Its calls are there, and were recorded without their reasons.
};
constexpr auto namesOf(MissingCause /*tag*/) {
  return nameList("no_store", "server_restored", "machine_gone", "put_back", "ledger_damaged", "deleted",
                  "cut", "edited", "unreadable", "undelivered", "other_link_key", "misdated", "erased",
                  "dropped", "pruned", "unrecorded", "gap", "unscanned", "repeated", "shallow_clone",
                  "before_reasons");
}

/// What the missing evidence could concern. A member that is empty rules nothing out.
struct DoubtScope {
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
  std::optional<Runtime> runtime;
  std::set<Identifier> actors;
  std::set<Digest> repositories;
  std::set<std::string> rootTags;  ///< Of all those repositories, or of none.
  // Digested under a link key that is not at hand.
  bool actorsUnmatchable = false;
  bool repositoriesUnmatchable = false;
};

/// An operator's recorded decision to go on without the evidence.
struct Closure {
  std::optional<Identifier> actorId;
  std::optional<Reason> reason;
  Timestamp at;

  /// `by ann: the laptop was stolen`
  std::string text() const;
};

struct Doubt {
  MissingCause cause{};
  std::optional<Provenance> from;  ///< On a server, if it is a machine's.
  std::string subject;             ///< Tells it from others of its cause and store.
  Count records = 0;               ///< As far as they can be counted.
  DoubtScope scope;
  bool held = false;  ///< Part of the session is there.
  std::optional<Identifier> session;
  /// Where its ledger names a session that is not held. `session` is filled in from there when it is needed.
  std::optional<std::int64_t> namedAt;
  std::optional<GapReason> gap;
  std::optional<Timestamp> erasedAt;
  std::optional<Timestamp>
      lastActiveAt;  ///< Of an erased session, if it is known. `scope.until` only bounds it.
  std::optional<Closure> closed;

  /// It changes if more goes missing.
  Identifier id() const;
};

}  // namespace tacet
