#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/custody/server_acts.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/people.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/witness.h"
#include "store/error.h"
#include "store/server_records.h"

namespace tacet {
namespace {

Identifier tenantIn(const Invocation& call, std::string_view option) {
  const auto tenant = Identifier::parse(trimmed(call.value(option).value_or("")));
  if (!tenant) throw usageError("a tenant is 1 to 128 letters, digits and `_.:-`, such as acme");
  return *tenant;
}

int addKey(const Invocation& call) {
  IngestKey key{.tenant = tenantIn(call, "--tenant"),
                .ephemeral = call.has("--ephemeral"),
                .quota = call.number("--quota", 1, Count{1} << 48)};
  if (const auto actor = call.value("--actor")) {
    if (trimmed(*actor).empty()) throw usageError("--actor must name a person");
    key.actor = call.store().linkKey().actor(trimmed(*actor));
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
  for (const IngestKey& listed : key ? std::vector<IngestKey>() : keys.all()) {
    if (listed.id == id) key = listed;
  }
  if (!key) throw Error("no key has that id; `tacet serve key list` lists them");
  revokeIngestKey(call.store(), *key, reason);
  call.answer([&](JsonWriter& out) { key->writeMembers(out); }, {"Key " + key->id.text() + " is revoked."});
  return 0;
}

int listKeys(const Invocation& call) {
  const std::vector<IngestKey> keys = IngestKeys(call.layout()).all();
  reportMissing(missingFromActs(call.layout()));
  if (call.json()) {
    printJsonObjects(keys, [](JsonWriter& out, const IngestKey& key) { key.writeMembers(out); });
    return 0;
  }
  Table table({"ID", "TENANT", "PERSON", "STORES", "QUOTA", "ADDED (UTC)", "REVOKED"});
  for (const IngestKey& key : keys) {
    table.add({key.id.text(), key.tenant.text(), key.actor ? call.people().label(*key.actor, key.tenant) : "",
               key.ephemeral ? "many" : "one", key.quota ? std::to_string(*key.quota) : "",
               formatTime(key.createdAt), key.revokedAt ? formatTime(*key.revokedAt) : ""});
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
       .summary = "Manage the keys that machines deliver with",
       .subcommands = {{"add",
                        "Make a key for one machine",
                        {{"--tenant", Takes::RequiredValue, "The tenant that it writes as", "NAME"},
                         {"--actor", Takes::Value, "The person whose sessions these are", "ID"},
                         {"--ephemeral", Takes::Nothing, "Admit many stores, for CI jobs and containers"},
                         {"--quota", Takes::Value, "Records a month, after which delivery is paused", "N"},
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
