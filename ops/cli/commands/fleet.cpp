#include "config/joining.h"
#include "config/text.h"
#include "ops/cli/terminal.h"
#include "ops/query/selection.h"
#include "ops/serve/commands.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/replica.h"
#include "ops/team/replica_check.h"
#include "ops/text/diagnostics.h"
#include "store/error.h"
#include "store/store.h"

namespace tacet {
namespace {

using Takes = Option::Takes;

/// `flags` are what `--check` fails on.
struct Standing {
  Machine machine;
  ReplicaFindings found;
  std::vector<Incident> incidents;
  std::optional<Timestamp> seen;
  Count gaps = 0;
  std::vector<std::string> flags;

  Count witnessedSize() const {
    return !machine.hosted && found.verdict.checkpoint ? found.verdict.checkpoint->tree.size : 0;
  }
};

/// The server's shared key; else the one that most of the tenant's machines share, if any two do.
std::map<Identifier, Identifier> expectedLinkKeys(const std::vector<Standing>& fleet,
                                                  const Settings& settings) {
  std::map<Identifier, std::map<Identifier, Count>> uses;
  for (const Standing& one : fleet) {
    if (one.found.linkKeyId && !one.machine.retiredAt && !one.machine.hosted)
      ++uses[one.machine.tenant][*one.found.linkKeyId];
  }
  std::map<Identifier, Identifier> expected;
  for (const auto& [tenant, keys] : uses) {
    const auto most = std::ranges::max_element(keys, {}, [](const auto& key) { return key.second; });
    if (most->second > 1) expected[tenant] = most->first;
    if (!settings.sharedLinkKey.empty()) expected[tenant] = LinkKey(settings.sharedLinkKey).id();
  }
  return expected;
}

void flag(Standing& one, const std::map<Identifier, Identifier>& linkKeys, Timestamp since,
          Timestamp silentBefore, Timestamp busyAfter) {
  const auto add = [&one](bool holds, std::string_view name) {
    if (holds && std::ranges::count(one.flags, name) == 0) one.flags.emplace_back(name);
  };
  const Verdict& verdict = one.found.verdict;
  add(!verdict.ok(), "damaged");
  if (one.machine.retiredAt) return;
  // A key that was tried on a second machine says nothing against this one's history, so that flag passes.
  for (const Incident& incident : one.incidents)
    add(incident.kind != IncidentKind::OtherStore || incident.at >= since, nameOf(incident.kind));
  const bool settled = one.seen <= busyAfter;
  if (one.machine.ephemeral && !one.machine.hosted) {
    add(settled && (!one.found.missing.empty() || verdict.unsealedRecords > 0 ||
                    one.witnessedSize() < verdict.ledgerRecords),
        "unflushed");
    return;
  }
  const auto expected = linkKeys.find(one.machine.tenant);
  add(settled && !one.found.missing.empty(), "missing_ranges");
  add(one.gaps > 0, "gaps");
  add(one.found.hooksDisabled, "hooks_disabled");
  add(!one.machine.hosted && one.found.linkKeyId && expected != linkKeys.end() &&
          one.found.linkKeyId != expected->second,
      "other_link_key");
  add(one.seen < silentBefore, "silent");
}

void writeStanding(JsonWriter& out, const Standing& one) {
  const Machine& machine = one.machine;
  out.field("machineId", machine.id)
      .field("tenantId", machine.tenant)
      .field("actorId", machine.actor)
      .field("keyId", machine.keyId);
  out.field("ephemeral", machine.ephemeral)
      .field("retiredAt", machine.retiredAt)
      .field("lastSeenAt", one.seen);
  out.field("sessions", one.found.verdict.sessions).field("records", one.found.verdict.records);
  out.field("ledgerRecords", one.found.verdict.ledgerRecords).field("witnessedSize", one.witnessedSize());
  out.key("missingRanges").objects(one.found.missing, [&out](const MissingRange& missing) {
    out.field("sessionId", missing.session)
        .field("first", missing.range.first)
        .field("last", missing.range.last);
  });
  out.key("conflicts").objects(one.incidents, [&out](const Incident& incident) {
    out.field("kind", incident.kind)
        .field("logId", incident.log)
        .field("seq", incident.seq)
        .field("at", incident.at);
  });
  out.field("gaps", one.gaps)
      .field("hooksDisabled", one.found.hooksDisabled)
      .field("linkKeyId", one.found.linkKeyId);
  out.field("erasureRequests", one.found.erasureRequests).field("flags", one.flags);
}

void print(const std::vector<Standing>& fleet, const std::vector<IngestKey>& unused) {
  Table table({"MACHINE", "TENANT", "ACTOR", "LAST SEEN (UTC)", "SESSIONS", "WITNESSED", "STATE"});
  for (const Standing& one : fleet) {
    const std::string flags = joined(one.flags);
    const Machine& machine = one.machine;
    const char* retired = one.found.missing.empty() ? "retired" : "retired, with missing ranges";
    table.add(
        {machine.id.text(), machine.tenant.text(), machine.actor ? abbreviated(machine.actor->text()) : "n/a",
         one.seen ? formatTime(*one.seen) : "n/a", one.found.verdict.sessions,
         machine.hosted
             ? "n/a"
             : std::to_string(one.witnessedSize()) + " of " + std::to_string(one.found.verdict.ledgerRecords),
         !flags.empty()      ? Cell(flags, Tone::Bad)
         : machine.retiredAt ? Cell(retired, Tone::Faint)
                             : Cell("ok", Tone::Good)});
  }
  fleet.empty() ? printLine("No machine has delivered to this folder.") : table.print();
  for (const IngestKey& key : unused) {
    printLine("Key " + key.id.text() + " of " + key.tenant.text() +
                  (key.actor ? ", " + abbreviated(key.actor->text()) + "," : "") + " has never been used.",
              Tone::Bad);
  }
  for (const Standing& one : fleet) {
    for (const Identifier& session : one.found.erasureRequests) {
      printLine("Erased on its machine, and still held here: " + session.text() + "@" + one.machine.id.text(),
                Tone::Caution);
    }
  }
  if (std::ranges::any_of(fleet, [](const Standing& one) { return !one.found.erasureRequests.empty(); }))
    printLine("`tacet erase --session SESSION@MACHINE --reason TEXT` erases this server's copy.");
}

/// Whose machines and keys to list.
class Owner {
 public:
  explicit Owner(const Invocation& call) : tenant_(call.value("--tenant")) {
    if (const auto actor = call.value("--actor"))
      actors_ = spellingsOfActor(call.layout(), call.settings(), *actor);
  }

  bool given() const { return tenant_ || actors_; }
  bool owns(const auto& it) const {
    return (!tenant_ || it.tenant.text() == trimmed(*tenant_)) &&
           (!actors_ || (it.actor && actors_->contains(*it.actor)));
  }

 private:
  std::optional<std::string> tenant_;
  std::optional<std::set<Identifier>> actors_;
};

int listFleet(const Invocation& call) {
  const Timestamp now = Timestamp::now();
  const Timestamp since = call.moment("--since").value_or(Timestamp{now.ms - 7 * kDayMs});
  const Timestamp silentBefore = call.moment("--silence").value_or(Timestamp{now.ms - 3 * kDayMs});
  const Timestamp busyAfter = call.moment("--grace").value_or(Timestamp{now.ms + kDayMs});
  const Layout layout = existingStore(call);
  const LedgerAudit server = auditLedger(layout);
  const Access access(layout);
  const Owner owner(call);
  std::vector<IngestKey> unused = access.keys();
  std::erase_if(unused, [&owner](const IngestKey& key) { return !owner.owns(key); });
  if (owner.given() && unused.empty()) throw Error("no key matches; `tacet serve key list` lists them");

  std::vector<Standing> fleet;
  std::set<Identifier> usedKeys;
  {
    ProgressLine progress;
    for (const Machine& machine : listMachines(layout)) {
      if (!owner.owns(machine)) continue;
      progress.show("Read " + counted(std::ssize(fleet), "machine"));
      Standing& one = fleet.emplace_back(Standing{machine, checkReplica(machine, server, {}, since),
                                                  incidentsOf(machine), lastSeen(machine)});
      one.gaps = std::ranges::count_if(one.found.gaps, [&](Timestamp at) { return at >= since; });
      usedKeys.insert(machine.keyId);
    }
  }
  const auto linkKeys = expectedLinkKeys(fleet, call.settings());
  for (Standing& one : fleet) flag(one, linkKeys, since, silentBefore, busyAfter);
  for (const Machine& machine : missingMachines(layout)) {
    if (!owner.owns(machine)) continue;
    fleet.push_back({.machine = machine, .flags = {"missing_machine"}});
    usedKeys.insert(machine.keyId);
  }
  std::erase_if(unused, [&](const IngestKey& key) {
    return key.revokedAt || key.createdAt > busyAfter || usedKeys.contains(key.id) || access.machineOf(key);
  });
  const bool ok =
      unused.empty() && std::ranges::all_of(fleet, [](const Standing& one) { return one.flags.empty(); });

  if (call.json()) {
    JsonWriter out;
    out.object([&] {
      out.field("ok", ok).key("machines").objects(fleet, [&out](const Standing& one) {
        writeStanding(out, one);
      });
      out.key("unusedKeys").objects(unused, [&out](const IngestKey& key) { key.writeMembers(out); });
    });
    printJson(out.text());
  } else {
    print(fleet, unused);
  }
  return call.has("--check") && !ok ? 1 : 0;
}

int retire(const Invocation& call) {
  const auto reason = call.reason("--reason");
  const Layout layout = existingStore(call);
  const std::string name(trimmed(*call.value("MACHINE")));
  std::vector<Machine> named = listMachines(layout);
  std::ranges::move(missingMachines(layout), std::back_inserter(named));
  std::erase_if(named, [&name](const Machine& machine) {
    return name.empty() || !(machine.id.text().starts_with(name) || machine.name() == name);
  });
  if (named.empty()) throw Error("no machine has that id; `tacet fleet` lists them");
  if (named.size() > 1)
    throw Error("several machines match; give one as TENANT/ID, such as " + named.front().name(),
                Error::Kind::Usage);

  Machine& machine = named.front();
  const Access access(layout);
  if (!machine.retiredAt) {
    ledgerAct(call, {.act = ServerAct::MachineRetired,
                     .keyId = machine.keyId,
                     .machineId = machine.id,
                     .reason = reason,
                     .tenantId = machine.tenant});
    if (auto key = access.key(machine.keyId); key && !key->ephemeral && !key->revokedAt) {
      key->revokedAt = Timestamp::now();
      access.save(*key);
    }
    const ReplicaWriter lock(machine);
    machine.retiredAt = Timestamp::now();
    machine.save();
  }
  JsonWriter out;
  out.object([&] {
    out.field("machineId", machine.id)
        .field("tenantId", machine.tenant)
        .field("retiredAt", machine.retiredAt);
  });
  call.json() ? printJson(out.text())
              : printLine("Retired " + machine.name() + (machine.ephemeral ? "" : ", and revoked its key") +
                          ". What is held of its evidence stays.");
  return 0;
}

}  // namespace

Command fleetCommand() {
  return {
      "fleet",
      "List the machines that deliver to this server, and what is amiss with each",
      {{"--check", Takes::Nothing, "Exit 1 if anything is"},
       {"--tenant", Takes::Value, "Only this tenant's", "NAME"},
       {"--actor", Takes::Value, "Only those of this id or email address", "ID"},
       {"--since", Takes::Value, "Read the logs, and count gaps, from this time on; 7d by default", "WHEN"},
       {"--silence", Takes::Value, "Flag a machine that is not heard from for this long; 3d by default",
        "AGE"},
       {"--grace", Takes::Value, "Give a busy machine or a new key this long to deliver; none by default",
        "AGE"},
       jsonOption()},
      listFleet,
      {{"retire",
        "Close a lost or replaced machine, and revoke its key",
        {{"MACHINE", Takes::RequiredValue, "Its id, or the start of it"},
         {"--reason", Takes::Value, "Why, for the ledger", "TEXT"},
         jsonOption()},
        retire}}};
}

}  // namespace tacet
