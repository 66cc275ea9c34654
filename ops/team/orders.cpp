#include "ops/team/orders.h"

#include <algorithm>

#include "config/text.h"
#include "ops/team/in_place.h"
#include "store/log.h"

namespace tacet {
namespace {

std::string askedMarker(const Machine& machine) {
  return machine.layout.root() + "/asked-for-orders";
}

/// Decodes no other line.
template <class... Wanted>
void forEachRecordOf(const std::string& path, const std::function<void(const Record&)>& visit) {
  const auto file = isReadable(path) ? File::openToRead(path) : std::nullopt;
  if (!file) return;
  LineReader(*file).forwards([&visit](std::string_view line) {
    const auto record = (hasAction(line, Wanted::kAction) || ...) ? decodeRecord(line) : std::nullopt;
    if (record) visit(*record);
    return true;
  });
}

std::set<Identifier> actorsIn(const std::vector<SessionFile>& sessions) {
  std::set<Identifier> actors;
  for (const SessionFile& session : sessions) {
    forEachRecordOf<LogOpened, SessionStarted>(session.path, [&actors](const Record& record) {
      if (const auto* opened = record.as<LogOpened>()) actors.insert(opened->actorId);
      if (const auto* started = record.as<SessionStarted>()) actors.insert(started->actorId);
    });
  }
  return actors;
}

}  // namespace

OrderEvidence::OrderEvidence(const Layout& machine) {
  forEachRecordOf<HoldPlaced, HoldReleased, ErasureFinished, ErasureDeferred>(
      machine.ledger(), [this](const Record& record) {
        followHolds(holds, record);
        if (const auto* finished = record.as<ErasureFinished>())
          erased.try_emplace(finished->logId, record.seq);
        if (const auto* put = record.as<ErasureDeferred>()) deferred[put->logId] = *put;
      });
  std::erase_if(holds, [](const auto& hold) { return !hold.second.serverId; });
}

std::vector<HoldOrder> holdsFor(const Machine& machine, const ServerOrders& server,
                                const std::set<Identifier>& known) {
  std::vector<HoldOrder> holds;
  std::optional<std::vector<SessionFile>> sessions;
  std::optional<std::set<Identifier>> actors;
  for (const auto& [id, hold] : server.holds) {
    if (known.contains(id)) continue;
    if (!hold.sessionId && (!hold.subjectId || machine.actor)) {
      // The key says whose the sessions are, whatever the machine calls that person.
      if (!hold.subjectId || hold.subjectId == machine.actor) holds.push_back({id});
      continue;
    }
    if (!sessions) sessions = machine.sessions();
    if (!hold.sessionId && !actors) actors = actorsIn(*sessions);
    if (hold.sessionId ? std::ranges::count(*sessions, *hold.sessionId, &SessionFile::id) > 0
                       : actors->contains(*hold.subjectId)) {
      holds.push_back({id, hold.sessionId, hold.subjectId});
    }
  }
  return holds;
}

std::span<const ErasureOrdered> erasuresFor(const Machine& machine, const ServerOrders& server) {
  const auto& ordered = server.erasures;
  const auto found = ordered.find({machine.tenant, machine.id});
  return found == ordered.end() ? std::span<const ErasureOrdered>() : found->second;
}

void noteAskedForOrders(const Machine& machine) {
  noteTimeIn(askedMarker(machine));
}

std::string_view explain(OrderState state) {
  switch (state) {
    case OrderState::NeverAsked:
      return "the machine has never asked for orders; release 0.1.0 does not, nor does one without "
             "witness_vkey";
    case OrderState::Held:
      return "the machine says that a hold keeps it";
    case OrderState::NotCosigned:
      return "the machine says that it is done, and has yet to have that cosigned";
    case OrderState::Waiting:
      break;
  }
  return "the machine has not shown that it has the order";
}

OpenOrders openOrdersOf(const Machine& machine, const ServerOrders& server, Count cosignedSize) {
  OpenOrders open{Timestamp::parse(trimmed(readFile(askedMarker(machine)).value_or("")))};
  const auto erasures = erasuresFor(machine, server);
  if (machine.hosted || (erasures.empty() && server.holds.empty())) return open;
  const OrderEvidence shown(machine.layout);
  std::set<Identifier> taken;
  for (const auto& [id, hold] : shown.holds) taken.insert(id);
  for (const HoldOrder& hold : holdsFor(machine, server, taken)) open.holds.push_back(hold.holdId);
  for (const ErasureOrdered& order : erasures) {
    if (const auto erased = shown.erased.find(order.logId); erased != shown.erased.end()) {
      if (erased->second > cosignedSize) open.erasures.push_back({order.sessionId, OrderState::NotCosigned});
    } else if (const auto put = shown.deferred.find(order.logId); put != shown.deferred.end()) {
      open.erasures.push_back({order.sessionId, OrderState::Held, put->second.holdId});
    } else {
      open.erasures.push_back({order.sessionId, open.askedAt ? OrderState::Waiting : OrderState::NeverAsked});
    }
  }
  return open;
}

}  // namespace tacet
