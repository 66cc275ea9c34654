#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/custody/server_acts.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/people.h"
#include "ops/query/scope.h"
#include "ops/query/selection.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/roster.h"
#include "ops/team/server_pin.h"
#include "ops/team/witness.h"
#include "ops/text/diagnostics.h"
#include "ops/text/moment.h"
#include "store/error.h"
#include "store/file.h"
#include "store/server_records.h"

namespace tacet {
namespace {

Identifier tenantIn(const Invocation& call, std::string_view option) {
  const auto tenant = Identifier::parse(trimmed(call.value(option).value_or("")));
  if (!tenant) throw usageError("a tenant is 1 to 128 letters, digits and `_.:-`, such as acme");
  return *tenant;
}

std::optional<Timestamp> expiryIn(const Invocation& call) {
  const auto text = call.value("--expires");
  if (!text) return std::nullopt;
  const Timestamp now = Timestamp::now();
  const auto age = parseAge(trimmed(*text));
  const auto at = age ? std::optional(Timestamp{now.ms + *age}) : parseDateTime(trimmed(*text));
  if (!at || at <= now || Timestamp::parse(at->text()) != at)
    throw usageError("--expires must be a time to come: a date, or a span such as 90d");
  return at;
}

/// The roster's name for the team that a read key is limited to.
std::optional<std::string> teamOf(const IngestKey& key, const Roster& roster) {
  if (!key.team) return std::nullopt;
  for (const RosterRow* row : roster.withErased()) {
    if (key.digestOfTeam(row->team) == key.team) return row->team;
  }
  return abbreviated(key.team->text());
}

int addReadKey(const Invocation& call) {
  if (call.has("--ephemeral") || call.has("--quota"))
    throw usageError("--ephemeral and --quota are for ingest keys");
  if (call.has("--team") && call.has("--actor")) throw usageError("give --team or --actor, not both");
  IngestKey key{.tenant = tenantIn(call, "--tenant"), .read = true, .expiresAt = expiryIn(call)};
  const Store& store = call.store();
  const auto team = call.value("--team");
  if (team && call.people().roster().actorsOfTeam(*team).empty())
    throw usageError("nobody of that tenant is in that team; `tacet serve roster import` says who is");
  if (const auto actor = call.value("--actor")) {
    const std::string person = personForKey(call.settings(), key.tenant, *actor);
    key.actor = store.linkKey().actor(person);
    for (const LinkKey& other : call.linkKeys()) {
      if (const Identifier spelled = other.actor(person); spelled != key.actor)
        key.otherSpellings.push_back(spelled);
    }
  }
  const ReadKeyText text{key.mint(), serverPin(call.layout()).value_or("")};
  if (team) key.team = key.digestOfTeam(*team);
  // A server that has handed out a key and has no witness key is taken to have lost it.
  witnessKeyOf(store);
  addMintedKey(store, key);
  const Scope scope = Scope::ofKey(key, call.people().roster());
  if (std::ranges::none_of(IngestKeys(call.layout()).all(),
                           [&scope](const IngestKey& one) { return scope.includes(one.tenant, one.actor); }))
    printError(
        "no ingest key is of that tenant, team or person yet, so this key reads nothing; check the spelling");
  if (text.pin.empty() && !pathExists(call.layout().root() + "/server/lock"))
    printError(
        "this server has never run, so the key pins no certificate; for a self-signed one, start it first");
  call.answer(
      [&](JsonWriter& out) { key.writeMembers(out.field("key", text.text()).field("team", team)); },
      {"Added read key " + key.id.text() + ". Only its hash is kept, so this is the one time it is shown:",
       "  TACET_READ_KEY=" + text.text()});
  return 0;
}

int addKey(const Invocation& call) {
  if (call.has("--read")) return addReadKey(call);
  if (call.has("--team") || call.has("--expires")) throw usageError("--team and --expires go with --read");
  IngestKey key{.tenant = tenantIn(call, "--tenant"),
                .ephemeral = call.has("--ephemeral"),
                .quota = call.number("--quota", 1, Count{1} << 48)};
  if (const auto actor = call.value("--actor")) {
    const std::string person = personForKey(call.settings(), key.tenant, *actor);
    if (!isIdOrAddress(person))
      printError(
          "that is no id, email address or name on the roster, so no roster can name this key's person");
    key.actor = call.store().linkKey().actor(person);
    if (key.actor->digested()) key.linkKeyId = call.store().linkKey().id();
  }
  const std::string witness = witnessKeyOf(call.store()).verifier().text();
  const std::string secret = addIngestKey(call.store(), key);
  std::vector<std::string> lines{
      "Added key " + key.id.text() + ". Only its hash is kept, so this is the one time it is shown:",
      "  TACET_INGEST_KEY=" + secret, "  TACET_TENANT_ID=" + key.tenant.text(),
      "  TACET_WITNESS_VKEY=" + witness};
  if (key.actor)
    lines.emplace_back(
        "Set TACET_ACTOR_ID there to the same person, or its records and bundles name nobody.");
  call.answer([&](JsonWriter& out) { key.writeMembers(out.field("key", secret).field("witness", witness)); },
              lines);
  return 0;
}

int revokeKey(const Invocation& call) {
  const auto reason = call.reason("--reason");
  const IngestKeys keys(call.layout());
  const std::string name(trimmed(*call.value("ID")));
  const auto id = Identifier::parse(name);
  auto key = keys.authenticate(name);
  if (!key && id) key = keys.key(*id);
  for (const IngestKey& listed : key ? std::vector<IngestKey>() : keys.withReadKeys()) {
    if (listed.id == id) key = listed;
  }
  if (!key) throw Error("no key has that id; `tacet serve key list` lists them");
  revokeIngestKey(call.store(), *key, reason);
  call.answer([&](JsonWriter& out) { key->writeMembers(out); }, {"Key " + key->id.text() + " is revoked."});
  return 0;
}

int listKeys(const Invocation& call) {
  const std::vector<IngestKey> keys = IngestKeys(call.layout()).withReadKeys();
  reportMissing(missingFromActs(call.layout()));
  const Roster& roster = call.people().roster();
  if (call.json()) {
    printJsonObjects(keys, [&roster](JsonWriter& out, const IngestKey& key) {
      key.writeMembers(out);
      if (key.read) out.field("team", teamOf(key, roster));
    });
    return 0;
  }
  std::vector<std::string> headings{"ID", "TENANT", "PERSON", "STORES", "QUOTA", "ADDED (UTC)", "REVOKED"};
  if (std::ranges::any_of(keys, &IngestKey::read)) headings.insert(headings.end(), {"READS", "EXPIRES"});
  Table table(headings);
  for (const IngestKey& key : keys) {
    const auto team = teamOf(key, roster);
    const std::string reads = team ? "the team " + *team : key.actor ? "that person" : "the tenant";
    table.add({key.id.text(), key.tenant.text(), key.actor ? call.people().label(*key.actor, key.tenant) : "",
               key.read        ? "none"
               : key.ephemeral ? "many"
                               : "one",
               key.quota ? std::to_string(*key.quota) : "", formatTime(key.createdAt),
               key.revokedAt ? formatTime(*key.revokedAt) : "", key.read ? reads : "",
               key.expiresAt ? formatTime(*key.expiresAt) : ""});
  }
  keys.empty() ? printLine("No keys yet: `tacet serve key add --tenant NAME` makes one.") : table.print();
  return 0;
}

int pauseOrResume(const Invocation& call, ServerAct act) {
  const Identifier tenant = tenantIn(call, "TENANT");
  const auto reason = call.reason("--reason");
  const IngestKeys keys(call.layout());
  if (std::ranges::count(keys.all(), tenant, &IngestKey::tenant) == 0) {
    throw Error("no key belongs to that tenant; `tacet serve key list` lists them");
  }
  const bool pausing = act == ServerAct::TenantPaused;
  steerTenant(call.store(), tenant, act, reason);
  call.answer([&](JsonWriter& out) { out.field("tenantId", tenant).field("paused", pausing); },
              {pausing ? "Paused. Its machines keep their evidence queued."
                       : "Resumed. Each machine that was told to pause needs `tacet spool resume`."});
  return 0;
}

int showWitness(const Invocation& call) {
  const std::string witness = witnessKeyOf(call.store()).verifier().text();
  call.answer([&](JsonWriter& out) { out.field("witness", witness); }, {witness});
  return 0;
}

}  // namespace

std::vector<Command> serveKeyCommands() {
  const Option reason{"--reason", Takes::Value, "Why, for the ledger", "TEXT"};
  const std::vector<Option> ofTenant{
      {"TENANT", Takes::RequiredValue, "As its keys name it"}, reason, jsonOption()};
  return {
      {.name = "key",
       .summary = "Manage the keys that machines deliver with, and that readers ask with",
       .subcommands =
           {{"add",
             "Make a key for one machine, or for a reader",
             {{"--tenant", Takes::RequiredValue, "The tenant that it writes as, or reads", "NAME"},
              {"--actor", Takes::Value, "The person whose sessions these are", "ID"},
              {"--ephemeral", Takes::Nothing, "Admit many stores, for CI jobs and containers"},
              {"--quota", Takes::Value, "Records a month, after which delivery is paused", "N"},
              {"--read", Takes::Nothing, "Make a key that reads with --server, and writes nothing"},
              {"--team", Takes::Value, "Let it read only this team of the roster", "NAME"},
              {"--expires", Takes::Value, "End a read key then: a date, or a span such as 90d", "WHEN"},
              jsonOption()},
             addKey},
            {"revoke",
             "Pause a key for good",
             {{"ID", Takes::RequiredValue, "From `key list`"}, reason, jsonOption()},
             revokeKey},
            {"list", "List the keys", {jsonOption()}, listKeys}}},
      {"pause", "Tell a tenant's machines to stop sending", ofTenant,
       [](const Invocation& call) { return pauseOrResume(call, ServerAct::TenantPaused); }},
      {"resume", "End a tenant's pause", ofTenant,
       [](const Invocation& call) { return pauseOrResume(call, ServerAct::TenantResumed); }},
      {"vkey", "Print the witness's public key", {jsonOption()}, showWitness},
  };
}

}  // namespace tacet
