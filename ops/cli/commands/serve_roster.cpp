#include "config/joining.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/given_files.h"
#include "ops/cli/terminal.h"
#include "ops/custody/roster_changes.h"
#include "ops/query/filter.h"
#include "ops/query/people.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/roster_sheet.h"

namespace tacet {
namespace {

std::string countedPeople(Count people) {
  return counted(people, "person", "people");
}

/// A team that is renamed leaves its read keys with nothing to read.
std::vector<std::string> keysWithoutTheirTeam(const Invocation& call) {
  const auto tenant = tenantFrom(call);
  const People people = People::of(call.settings());
  std::vector<std::string> warnings;
  for (const IngestKey& key : IngestKeys(call.layout()).withReadKeys()) {
    const bool ended = key.revokedAt || (key.expiresAt && key.expiresAt <= Timestamp::now());
    if (!key.team || ended || (tenant && key.tenant != tenant)) continue;
    if (std::ranges::none_of(people.roster().rows(), [&key](const RosterRow& row) {
          return row.tenants.contains(key.tenant) && key.digestOfTeam(row.team) == key.team;
        }))
      warnings.push_back("read key " + key.id.text() +
                         " is for a team that the roster no longer has; revoke it, and make another");
  }
  return warnings;
}

int importRoster(const Invocation& call) {
  const auto tenant = tenantFrom(call);
  const std::string path = *call.value("FILE");
  std::string bytes = readGivenFile(path, kMaxRosterBytes);
  RosterSheet sheet;
  try {
    sheet = readRosterSheet(std::move(bytes));
  } catch (const Error& error) {
    throw Error((path == "-" ? "the input" : path) + ": " + error.what() + ". The roster is unchanged",
                error.kind());
  }
  std::set<std::string> teams;
  for (const RosterRow& person : sheet.people) teams.insert(person.team);
  teams.erase("");
  const Count people = std::ssize(sheet.people);
  const Count removed = replaceRoster(call.settings(), tenant, std::move(sheet.people));
  const std::vector<IngestKey> keys = IngestKeys(call.layout()).all();
  if (tenant && !keys.empty() && std::ranges::count(keys, *tenant, &IngestKey::tenant) == 0)
    sheet.warnings.push_back("no key belongs to the tenant " + tenant->text() + " yet");
  std::ranges::move(keysWithoutTheirTeam(call), std::back_inserter(sheet.warnings));
  call.answer(
      [&](JsonWriter& out) {
        out.field("people", people).field("teams", teams.size()).field("removed", removed);
        out.field("tenantId", tenant).field("columns", sheet.headings);
      },
      {"Imported " + countedPeople(people) + " in " + counted(std::ssize(teams), "team") +
       ", from the columns " + joined(sheet.headings) + "." +
       (removed > 0 ? " Removed " + countedPeople(removed) + " whom the file no longer lists." : "")});
  return reportTroubles(sheet.warnings, {});
}

int listRoster(const Invocation& call) {
  const Filter party = partyFrom(call, call.settings());
  const Roster roster = People::of(call.settings(), party.tenant).roster().keeping([&](const RosterRow& row) {
    return !party.actors || row.isAmong(*party.actors);
  });
  if (call.json()) {
    printJsonObjects(roster.rows(), [](JsonWriter& out, const RosterRow& row) {
      row.writeMembers(out);
      out.field("actorIds", row.actorIds).field("tenantIds", row.tenants);
    });
    return 0;
  }
  Table table({"EMAIL", "NAME", "TEAM", "TENANT", "ACCESS"});
  for (const RosterRow& row : roster.rows()) {
    table.add({row.email, row.name, row.team,
               joined(row.tenants, ", ", [](const Identifier& id) { return id.text(); }),
               nameOf(row.access)});
  }
  roster.rows().empty() ? printLine("Nobody is listed. `tacet serve roster import FILE` reads a CSV file.")
                        : table.print();
  return 0;
}

int clearRoster(const Invocation& call) {
  existingStore(call.settings());
  const Count removed = replaceRoster(call.settings(), tenantFrom(call), {});
  call.answer([&](JsonWriter& out) { out.field("removed", removed); },
              {"Removed " + countedPeople(removed) + " from the roster. Their evidence stays."});
  return reportTroubles(keysWithoutTheirTeam(call), {});
}

}  // namespace

Command serveRosterCommand() {
  const Option tenant{"--tenant", Takes::Value, "Only this tenant's part of the roster", "NAME"};
  return {.name = "roster",
          .summary = "Give people their names and teams",
          .subcommands = {
              {"import",
               "Replace the roster with a CSV file of email, name and team",
               {{"FILE", Takes::RequiredValue, "As a spreadsheet saves it, or - for the standard input"},
                tenant,
                jsonOption()},
               importRoster},
              {"list", "List the people", withPartyOptions({jsonOption()}), listRoster},
              {"clear", "Remove everyone's name", {tenant, jsonOption()}, clearRoster}}};
}

}  // namespace tacet
