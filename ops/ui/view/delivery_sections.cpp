#include "ops/query/delivery_status.h"
#include "ops/query/scope.h"
#include "ops/team/replica.h"
#include "ops/ui/view/parts.h"
#include "ops/ui/view/sections.h"
#include "store/machine.h"

namespace tacet {
namespace {

Html stateOf(const DeliveryStatus& status) {
  if (status.circuit) return badge("paused", Tone::Bad);
  if (!status.concerns.empty()) return badge("needs attention", Tone::Caution);
  return status.queue.total().batches > 0 ? badge("sending") : badge("up to date", Tone::Good);
}

/// A setting's problem names the file that it is in, and an operator's reason is not to be set as code.
Html explained(const DeliveryStatus::Concern& concern) {
  const Html message = concern.code == "setting" ? "delivery is off, as a setting is wrong" : concern.message;
  return {R"(<bdi class="sentence">{}</bdi>. {})",
          {message, prose(concern.code == "setting"
                              ? "`tacet doctor` names it. If it is a variable, mend it and start tacet again."
                              : concern.remedy)}};
}

Html targetCard(const Settings& settings, const TargetSettings& target, Concerns concerns) {
  const DeliveryStatus status(settings, target);
  const auto share = [&status](const char* label, QueueState state) {
    return Figure{label, status.queue.of(state).batches,
                  "batches, " + compact(status.queue.of(state).bytes) + " bytes"};
  };
  Html body = nothing(
      target.configured ? "" : "This target has a queue, but tacet was started without its settings.");
  if (concerns == Concerns::Explained) {
    for (const auto& concern : status.concerns) body += callout(explained(concern), Tone::Caution);
  } else if (!status.concerns.empty()) {
    body += callout(prose("`tacet spool status` says what needs attention."), Tone::Caution);
  }
  body += tiles({share("Pending", QueueState::Pending),
                 share("Held", QueueState::Held),
                 share("Quarantined", QueueState::Quarantine),
                 {"Not queued", status.unqueuedRecords, "records"}});
  const auto& last = status.lastOutcome;
  body += facts(
      {{"Last answer",
        last ? Html("{} ({}) at {} UTC", {nameOf(last->disposition), last->cause, shown(last->at)})
             : faint("none yet")},
       {"Paused", status.circuit ? "yes: " + status.circuit->code : "no"},
       {"Oldest batch", status.queue.oldest ? Html("{} UTC", {shown(*status.queue.oldest)}) : Html()},
       {"Ceiling", target.configured ? Html("{}, {} bytes", {amount(target.hardBatches, "batch", "batches"),
                                                             compact(target.hardBytes)})
                                     : Html()}});
  return card("Delivery to " + target.name, body, stateOf(status));
}

/// What the server refused from it. That is not in its copy of the evidence, so no verdict tells of it.
Html refusalsOf(const Machine& machine) {
  std::set<IncidentKind> kinds;
  for (const Incident& incident : incidentsOf(machine)) kinds.insert(incident.kind);
  Html badges;
  for (const IncidentKind kind : kinds) badges += badge(nameOf(kind), Tone::Bad) += " ";
  return badges;
}

Html machinesCard(const std::vector<Machine>& machines, const std::vector<ListedSession>& sessions,
                  const People& people) {
  struct Tally {
    Count sessions = 0;
    Count records = 0;
    Count missing = 0;
    std::optional<Timestamp> last;
  };
  std::map<std::pair<Identifier, Identifier>, Tally> tallies;
  for (const auto& [file, session] : sessions) {
    if (!file.from) continue;
    Tally& tally = tallies[{file.from->tenant, file.from->machine}];
    tally = {tally.sessions + 1, tally.records + session.records, tally.missing + session.missingRecords,
             std::max(tally.last, {session.lastSeenAt})};
  }
  HtmlTable table{"Machine", "~Tenant",    "For",       "~Last active (UTC)", "",
                  "Refused", "~>Sessions", "~>Records", ">Yet to arrive"};
  for (const Machine& machine : machines) {
    const Tally& tally = tallies[{machine.tenant, machine.id}];
    table.add({Html(R"(<code class="id">{}</code>)", {machine.id.text()}), shown(machine.tenant),
               personName(people, machine.actor, machine.tenant), shown(tally.last),
               machine.retiredAt ? badge("retired", Tone::Faint) : Html(), refusalsOf(machine),
               tally.sessions, tally.records, alarming(tally.missing, Tone::Caution)});
  }
  return card("Machines that deliver here", table.html(), prose("`tacet fleet` checks each one"));
}

}  // namespace

Html deliveryBadge(const Settings& settings) {
  Html badges;
  for (const TargetSettings* target : targetsInUse(settings)) {
    badges += {"<span>{} {}</span>", {target->name, stateOf(DeliveryStatus(settings, *target))}};
  }
  return badges;
}

Html deliveryCards(const Settings& settings, const std::vector<Machine>& machines,
                   const std::vector<ListedSession>& sessions, const People& people, Concerns concerns) {
  Html cards;
  for (const TargetSettings* target : targetsInUse(settings))
    cards += targetCard(settings, *target, concerns);
  if (!machines.empty()) cards += machinesCard(machines, sessions, people);
  return !cards.empty() || currentScope() != nullptr
             ? cards
             : card("Delivery", nothing("No target is set up, so nothing is queued or sent: the "
                                        "evidence is in this store alone."));
}

}  // namespace tacet
