#include "ops/server/orders_route.h"

#include <algorithm>

#include "config/text.h"

namespace tacet {

/// Asking admits no machine. One that has yet to deliver is told of what would hold for it.
Admission::Admitted OrdersRoute::machineAsking(const IngestKey& key, const Identifier& store) const {
  const bool listed =
      ledger_.ask([&](const ServerState& state) { return state.machine(key.tenant, store) != nullptr; });
  if (listed || admission_.knownMachine(key, store)) return admission_.machineFor(key, store);
  return Machine{Machine::layoutIn(ledger_.store().layout(), key.tenant, store), key.tenant, store, key.id,
                 key.actor};
}

/// The server spares the sessions of a person whom a hold on an address cannot rule out, so the machine must.
std::optional<Identifier> OrdersRoute::holdThatMayCover(const Machine& machine, const ServerOrders& all) {
  std::string state;
  for (const auto& [id, hold] : all.holds) {
    if (hold.subjectId && hold.subjectId->digested()) state += id.text() + " ";
  }
  if (state.empty() || !machine.actor || !machine.actor->digested()) return std::nullopt;
  state += ledger_.ask([](const ServerState& server) {
    return std::to_string(server.facts().keys.size() + server.facts().machines.size());
  });
  const std::lock_guard lock(addressing_);
  if (state != addressesFor_) {
    addresses_.emplace(ledger_.store().layout(), auditLedger(ledger_.store().layout()));
    addressesFor_ = state;
  }
  return addresses_->mayCover({*machine.actor});
}

Orders OrdersRoute::ordersFor(const Machine& machine, const OrdersQuestion& question) {
  Orders orders{Identifier::of(lastPartOf(witness_.verifier().name))};
  const ServerOrders all = ledger_.ask([&](const ServerState& state) {
    const ServerOrders& ledgered = state.facts().orders;
    for (const Identifier& hold : question.holds) {
      if (ledgered.released.contains(hold)) orders.released.push_back(hold);
    }
    const auto own = erasuresFor(machine, ledgered);
    return ServerOrders{ledgered.holds, {}, {{{machine.tenant, machine.id}, {own.begin(), own.end()}}}};
  });
  orders.holds = holdsFor(machine, all, question.holds);
  if (const auto hold = holdThatMayCover(machine, all);
      hold && !question.holds.contains(*hold) &&
      std::ranges::count(orders.holds, *hold, &HoldOrder::holdId) == 0) {
    orders.holds.push_back({*hold});
  }
  if (orders.holds.size() > kMaxOrders || orders.released.size() > kMaxOrders) {
    orders.holds.resize(std::min(orders.holds.size(), kMaxOrders));
    // A hold is not lifted before the one that takes its place is there.
    orders.released.resize(orders.holds.size() < kMaxOrders ? std::min(orders.released.size(), kMaxOrders)
                                                            : 0);
    orders.next = question.skip;
    return orders;
  }

  const auto erasures = erasuresFor(machine, all);
  if (erasures.empty()) return orders;
  const OrderEvidence shown(machine.layout);
  for (auto place = static_cast<std::size_t>(question.skip); place < erasures.size() && !orders.next;
       ++place) {
    const ErasureOrdered& order = erasures[place];
    if (shown.erased.contains(order.logId)) continue;
    if (orders.erasures.size() == kMaxOrders) {
      orders.next = static_cast<Count>(place);
    } else {
      orders.erasures.push_back({order.logId, order.sessionId});
    }
  }
  return orders;
}

WebReply OrdersRoute::answer(const IngestKey& key, WebRequest& request) {
  const auto question = OrdersQuestion::parse(std::move(request.body));
  if (!question)
    return WebReply::refusal(400, "malformed", R"(the body must be {"store":ID,"nonce":ID,"holds":[ID]})");
  auto admitted = machineAsking(key, question->store);
  if (auto* refusal = std::get_if<WebReply>(&admitted)) return std::move(*refusal);
  const Machine& machine = std::get<Machine>(admitted);
  if (pathExists(machine.layout.root())) noteAskedForOrders(machine);
  return {200, ordersFor(machine, *question).sign(*question, witness_), "text/plain; charset=utf-8"};
}

}  // namespace tacet
