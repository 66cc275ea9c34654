#include <algorithm>
#include <map>

#include "ops/query/fleet_advice.h"
#include "ops/query/scope.h"
#include "ops/ui/filter_form.h"
#include "ops/ui/pages.h"
#include "ops/ui/view/parts.h"

namespace tacet {
namespace {

Html ownerOf(const Machine& machine, const People& people) {
  return personName(people, machine.actor, machine.tenant);
}

/// A row for each flag, so that a remedy is read once however many machines need it.
Html attentionCard(const Fleet& fleet, const PageRequest& request) {
  std::map<std::string_view, std::vector<Html>> flagged;
  for (const MachineStatus& one : fleet.machines) {
    for (const std::string& flag : one.flags)
      flagged[flag].push_back(
          {"{} {}", {ownerOf(one.machine, request.people), faint(machineName(one.machine.id))}});
  }
  std::vector<Figure> flags;
  for (const auto& [flag, machines] : flagged) {
    const FlagAdvice& advice = adviceOnFlag(flag);
    flags.push_back(
        {badge(flag, Tone::Bad), paragraph(dotted(machines)) +=
                                 paragraph({"{} {}", {faint(prose(advice.meaning)), prose(advice.remedy)}})});
  }
  Html body = flags.empty() ? Html() : facts(flags);
  // All but the plain ones may quote a name on the roster.
  for (const auto& [text, tone] : notesOn(fleet, request.people))
    body += callout(tone == Tone::Plain ? prose(text) : Html(text), tone);
  if (const auto caveat = caveatOn(fleet, request.settings))
    body += callout({R"(<span class="sentence">{}.</span>)", {*caveat}}, Tone::Caution);
  return card("Needs attention", body.empty() ? nothing("Nothing is amiss.") : body,
              fleet.ok() ? badge("in order", Tone::Good) : prose("`tacet fleet --check` fails"));
}

Html fleetTable(std::vector<MachineStatus> machines, const PageRequest& request) {
  std::ranges::stable_partition(machines, [](const MachineStatus& one) { return !one.flags.empty(); });
  HtmlTable table{"Machine", "For", "~Tenant", "State", "Last seen (UTC)", "~>Sessions", "~>Witnessed"};
  for (const MachineStatus& one : machines) {
    const Machine& machine = one.machine;
    Html state;
    for (const std::string& flag : one.flags) state += badge(flag, Tone::Bad) += " ";
    if (state.empty())
      state = machine.retiredAt ? badge(retirementOf(one), Tone::Faint) : badge("ok", Tone::Good);
    const PageAddress sessions =
        PageAddress("sessions", request.web).with("words", machine.id.text()).with("in", "machine");
    table.add({link(sessions.text(), machineName(machine.id)), ownerOf(machine, request.people),
               shown(machine.tenant), state, shown(one.seen), one.found.verdict.sessions,
               machine.hosted ? faint("n/a")
                              : Html("{} of {}", {one.witnessedSize(), one.found.verdict.ledgerRecords})},
              "machine-" + machine.name());
  }
  return table.html("No machine has delivered to this folder.");
}

}  // namespace

WebPage fleetPage(const PageRequest& request) {
  const Html title = heading("Fleet",
                             "The machines that deliver to this server, and what is amiss with each. Gaps "
                             "count for 7 days by default.");
  if (!Layout(request.settings.dir).isServers())
    return {"Fleet", "fleet",
            stacked({title,
                     card("No fleet", nothing("This is one machine's store, and not a server's folder."))})};
  const FleetQuestion question = namedByAddress([&request] {
    return fleetQuestionFrom(argumentsOf(request.web, fleetOptions()), request.settings, request.people);
  });
  const auto inspect = [&] { return fleetInScope(request.settings, question); };
  const Fleet fleet = question.actors || question.tenant ? namedByAddress(inspect) : inspect();
  const PageAddress here = PageAddress("fleet", request.web).keeping(request.web, {"silence", "grace"});
  return {"Fleet", "fleet",
          stacked({title, filterForm(request, here, fleetOptions()), attentionCard(fleet, request),
                   card("Machines", fleetTable(fleet.machines, request),
                        amount(std::ssize(fleet.machines), "machine"))})};
}

}  // namespace tacet
