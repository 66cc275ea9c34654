#pragma once

// What a server asks of one machine: the holds that concern it, and the erasures that its operator ordered
// there. The server's ledger says what is asked, and the machine's ledger what became of it.

#include "store/proof/ledger_audit.h"
#include "store/server_state.h"

namespace tacet {

/// Who a machine's ledger puts an order down to. It is not told which operator gave it.
inline constexpr std::string_view kServerAsActor = "server";

/// What a machine's ledger, or a server's copy of it, says of orders. Nothing is verified.
struct OrderEvidence {
  explicit OrderEvidence(const Layout& machine);

  StandingHolds holds;                             ///< Those that it has from a server.
  std::map<Identifier, Count> erased;              ///< By log, the `seq` of its first finished erasure.
  std::map<Identifier, ErasureDeferred> deferred;  ///< By log.
};

/// A hold as a machine is told of it: without who placed it or why. With neither member, it is on all that
/// the machine has.
struct HoldOrder {
  Identifier holdId;
  std::optional<Identifier> sessionId;
  std::optional<Identifier> subjectId;
};

/// The server's holds on this machine's sessions, but for those that are `known`. None names a session or a
/// person that the machine has not itself delivered.
std::vector<HoldOrder> holdsFor(const Machine& machine, const ServerOrders& server,
                                const std::set<Identifier>& known);

/// Oldest first, those that are done too.
std::span<const ErasureOrdered> erasuresFor(const Machine& machine, const ServerOrders& server);

void noteAskedForOrders(const Machine& machine);

enum class OrderState : std::uint8_t { Waiting, NeverAsked, Held, NotCosigned };
constexpr auto namesOf(OrderState /*tag*/) {
  return nameList("waiting", "never_asked", "held", "not_cosigned");
}
/// For a person.
std::string_view explain(OrderState state);

/// What a machine has yet to show that it has done.
struct OpenOrders {
  struct Erasure {
    Identifier session;
    OrderState state{};
    std::optional<Identifier> hold;
  };

  std::optional<Timestamp> askedAt;  ///< When it last asked for orders.
  std::vector<Identifier> holds;
  std::vector<Erasure> erasures;
};

/// An erasure is done once the first `cosignedSize` records of the machine's ledger show it as finished.
OpenOrders openOrdersOf(const Machine& machine, const ServerOrders& server, Count cosignedSize);

}  // namespace tacet
