#include "ops/custody/taking_orders.h"

#include "ops/custody/cosigning.h"
#include "ops/custody/erase/erasure.h"
#include "ops/custody/server_comparison.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/orders_protocol.h"
#include "store/clock.h"
#include "store/hex.h"

namespace tacet {
namespace {

bool followServersHolds(const Store& store, const Orders& orders) {
  const Identifier actor = Identifier::of(kServerAsActor);
  const Reason reason = Reason::parse("on the order of the team's server").value();
  Notary notary(store);
  // Another process may have asked at the same time.
  const OrderEvidence own(store.layout());
  std::vector<Body> records;
  for (const HoldOrder& hold : orders.holds) {
    if (!own.holds.contains(hold.holdId))
      records.emplace_back(
          HoldPlaced{actor, hold.holdId, reason, hold.sessionId, hold.subjectId, orders.server});
  }
  for (const Identifier& hold : orders.released) {
    if (own.holds.contains(hold)) records.emplace_back(HoldReleased{actor, hold, reason, orders.server});
  }
  if (!records.empty()) notary.record(records);
  return !records.empty();
}

/// An order is for one log. A later log of the same session stays.
ErasurePlan planOrdered(const Layout& layout, const std::vector<Orders::Erasure>& erasures) {
  const LedgerAudit ledger = ledgerForErasure(layout);
  const std::vector<SessionFile> files = layout.listSessions();
  std::vector<SessionFacts> sessions;
  std::map<Identifier, std::set<Identifier>> ordered;
  for (const auto& [log, session] : erasures) {
    const auto listed = ledger.rules.logs.find(log);
    if (listed == ledger.rules.logs.end() || listed->second.erasure != Erasure::Finished)
      ordered[session].insert(log);
  }
  for (const auto& [id, logs] : ordered) {
    SessionFacts session{{id, layout.sessionLog(id)}};
    for (const SessionFile& file : files) {
      auto facts = file.id == id ? factsOf(file) : std::nullopt;
      if (!facts || !facts->log || !logs.contains(*facts->log)) continue;
      facts->actors.merge(session.actors);
      session = std::move(*facts);
    }
    for (const Identifier& log : logs) session.earlierLogs[log] = 0;
    sessions.push_back(std::move(session));
  }
  ErasurePlan plan = planErasure(layout, std::move(sessions), ledger);
  for (PlannedErasure& planned : plan) planned.logs = ordered[planned.session.file.id];
  return plan;
}

/// Tells the server, once, of each hold that stands in an order's way.
bool deferHeld(const Store& store, const ErasurePlan& plan) {
  const OrderEvidence own(store.layout());
  std::vector<Body> records;
  for (const PlannedErasure& planned : plan) {
    for (const Identifier& log : planned.hold ? planned.logs : std::set<Identifier>()) {
      const auto told = own.deferred.find(log);
      if (told == own.deferred.end() || told->second.holdId != planned.hold)
        records.emplace_back(ErasureDeferred{*planned.hold, log, planned.session.file.id});
    }
  }
  if (!records.empty()) Notary(store).record(records);
  return !records.empty();
}

void eraseAsOrdered(const Store& store, const Orders& orders, OrdersTaken& taken) {
  const auto makePlan = [&] { return planOrdered(store.layout(), orders.erasures); };
  ErasurePlan plan = makePlan();
  if (std::ranges::any_of(plan, &PlannedErasure::taken))
    plan = executeErasure(store, ErasureCause::Order, std::nullopt, plan, makePlan);
  taken.erased += std::ranges::count_if(plan, &PlannedErasure::taken);
  taken.recorded = deferHeld(store, plan) || taken.recorded || taken.erased > 0;
}

OrdersTaken failedFor(std::string_view code) {
  return {Answer{.disposition = Disposition::Reject, .code = Identifier::of(code)}};
}

}  // namespace

OrdersTaken takeOrders(const Settings& settings, const std::function<const Store&()>& store, Taking taking,
                       std::chrono::milliseconds limit) {
  const auto witness = VerifierKey::parse(settings.witnessKey);
  if (!witness || !settings.ingest.active || !isKeyOfTacet(settings.ingest.key) ||
      !witnessIsIngestServer(settings)) {
    return {};
  }
  const Layout layout(settings.dir);
  TargetConnection connection(layout, settings.ingest);
  if (!connection.store()) return {};
  if (Queue(layout, settings.ingest).circuit()) return failedFor("paused");

  const auto started = timeSource().steadyNow();
  OrdersTaken taken;
  for (std::optional<Count> skip = 0; skip;) {
    OrdersQuestion question{*connection.store(), Identifier::of(randomHex(16)), {}, *skip};
    for (const auto& [id, hold] : OrderEvidence(layout).holds) question.holds.insert(id);
    const auto spent =
        std::chrono::duration_cast<std::chrono::milliseconds>(timeSource().steadyNow() - started);
    const HttpResponse response =
        connection.post(requestToIngestServer(settings, kOrdersPath, question.text()), limit - spent);
    const auto orders = Orders::signedBy(response.body, question, *witness);
    if (!orders) {
      const Answer answer = connection.judge(response);
      // So says a server of release 0.1.0, which gives no orders and no head.
      if (response.status == 404 && answer.code == Identifier::of("not_found") && !hasHeadOfServer(layout))
        break;
      taken.failure =
          answer.disposition == Disposition::Delivered ? failedFor("bad_signature").failure : answer;
      break;
    }
    const bool holdsDiffer = !orders->holds.empty() || !orders->released.empty();
    if (holdsDiffer && followServersHolds(store(), *orders)) taken.recorded = true;
    if (taking == Taking::Everything && !orders->erasures.empty()) eraseAsOrdered(store(), *orders, taken);
    const bool goesOn = taking == Taking::Everything && orders->next > skip;
    skip = holdsDiffer || goesOn ? orders->next : std::nullopt;
  }
  return taken;
}

}  // namespace tacet
