#include "ops/server/routes.h"

#include "config/text.h"
#include "ops/server/ingest_body.h"
#include "ops/server/veritio_ingest.h"
#include "ops/team/witness.h"
#include "ops/text/wording.h"
#include "spool/queue.h"
#include "spool/send/protocol.h"
#include "store/proof/notary.h"

namespace tacet {
namespace {

constexpr std::string_view kIngestPath = "/api/ingest";
constexpr std::string_view kWitnessPath = "/add-checkpoint";
constexpr std::string_view kLatestPath = "/latest-checkpoint";
constexpr std::string_view kUnnamedStore = "key-";

WebReply paused(unsigned status, std::string_view code, std::string_view message) {
  return WebReply::refusal(status, code, message, "pause");
}

WebReply inASecond(unsigned status, std::string_view code, std::string_view message) {
  WebReply reply = WebReply::refusal(status, code, message, "retry");
  reply.headers["Retry-After"] = "1";
  return reply;
}

WebReply unauthorized() {
  WebReply reply =
      WebReply::refusal(401, "unknown_key", "send a key from `tacet serve key add` as a Bearer token");
  reply.headers["WWW-Authenticate"] = "Bearer";
  return reply;
}

WebReply otherStore() {
  return paused(409, "other_store", "this key belongs to another store; each store needs a key of its own");
}

/// A store goes by its ledger's id.
std::optional<Identifier> storeNamed(std::string_view name) {
  const bool hex = name.size() <= 64 && name.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  return hex ? Identifier::parse(name) : std::nullopt;
}

WebReply replyFor(const WitnessAnswer& answer) {
  using enum WitnessAnswer::Kind;
  switch (answer.kind) {
    case Cosigned:
      return {200, answer.line + "\n", "text/plain; charset=utf-8"};
    case OtherOldSize:
      return {409, answer.line + "\n", "text/x.tlog.size"};
    case OtherLedger:
      return WebReply::refusal(404, "unknown_origin", "this key's machine has another ledger");
    case OldSizeAboveNew:
      return WebReply::refusal(400, "malformed", "the old size is above the new one");
    case TooManySignatures:
      return WebReply::refusal(400, "malformed", "the checkpoint has too many signatures");
    case BadProof:
      return WebReply::refusal(422, "bad_proof", "the consistency proof does not hold");
    case Fork:
      return WebReply::refusal(422, "fork", "this checkpoint contradicts the history that the witness holds");
    case ForeignSigner:
      return WebReply::refusal(403, "foreign_signer",
                               "the checkpoint is not signed by the pinned key, or one it handed over to");
    case RecordsMissing:
      break;
  }
  return inASecond(503, "records_missing", "deliver the records that this checkpoint covers first");
}

}  // namespace

ServerRoutes::ServerRoutes(const Settings& settings, SigningKey witness, Count maxRate)
    : settings_(settings),
      layout_(settings.dir),
      keys_(layout_),
      witness_(std::move(witness)),
      maxRate_(maxRate),
      relay_(settings) {}

std::optional<IngestKey> ServerRoutes::keyOf(const WebRequest& request) const {
  std::string_view credentials = request.header("authorization");
  if (lowercased(takeUntil(credentials, ' ')) != "bearer") return std::nullopt;
  return keys_.authenticate(trimmed(credentials));
}

bool ServerRoutes::withinRate(const IngestKey& key) {
  const std::lock_guard lock(counting_);
  const auto now = std::chrono::steady_clock::now();
  const auto rate = static_cast<double>(maxRate_);
  Allowance& left = allowances_.try_emplace(key.id, Allowance{rate, now}).first->second;
  left = {std::min(rate, left.requests + rate * std::chrono::duration<double>(now - left.at).count()), now};
  if (left.requests < 1) return false;
  left.requests -= 1;
  return true;
}

std::optional<WebReply> ServerRoutes::screen(const WebRequest& request) {
  const bool reads = request.path == "/healthz" || request.path == "/metrics";
  if (!reads && request.path != kIngestPath && request.path != kWitnessPath && request.path != kLatestPath) {
    return WebReply::refusal(
        404, "not_found",
        "the routes are /api/ingest, /add-checkpoint, /latest-checkpoint, /healthz and /metrics");
  }
  if (reads ? request.method != "GET" && request.method != "HEAD" : request.method != "POST") {
    WebReply reply = WebReply::refusal(405, "wrong_method", reads ? "use GET" : "use POST");
    reply.headers["Allow"] = reads ? "GET, HEAD" : "POST";
    return reply;
  }
  if (reads) return request.path == "/metrics" ? metrics() : WebReply{200, "ok\n", "text/plain"};

  const auto key = keyOf(request);
  if (!key) return unauthorized();
  if (key->revokedAt) return paused(403, "key_revoked", "this key was revoked");
  if (keys_.paused(key->tenant))
    return paused(403, "operator_pause", "the server's operator has paused this tenant");
  if (!withinRate(*key)) return inASecond(429, "rate_limited", "this key makes too many requests");
  if (key->quota && request.path == kIngestPath && keys_.recordsWritten(*key) >= key->quota) {
    return paused(429, "monthly_event_quota_exceeded", "this key has used its quota for the month");
  }
  return std::nullopt;
}

WebReply ServerRoutes::answer(WebRequest& request) {
  const auto key = keyOf(request);
  if (!key) return unauthorized();
  if (request.path == kLatestPath) return latestCheckpoint(*key, request);
  return request.path == kIngestPath ? ingest(*key, request) : addCheckpoint(*key, request);
}

std::variant<Machine, WebReply> ServerRoutes::machineFor(const IngestKey& key,
                                                         std::optional<Identifier> store) {
  if (key.ephemeral && !store) {
    return WebReply::refusal(400, "store_unnamed",
                             "an ephemeral key needs the header " + std::string(kStoreHeader));
  }
  const std::lock_guard lock(admission_);
  const auto bound = key.ephemeral ? std::nullopt : keys_.machineOf(key);
  const auto known = bound ? Machine::load(layout_, key.tenant, *bound) : std::nullopt;
  if (known && !known->retiredAt) {
    if (!store || store == bound || bound->text().starts_with(kUnnamedStore))
      return admit(key, *bound, false);
    reportIncident(*known, {IncidentKind::OtherStore, *store});
    return otherStore();
  }
  if (!store) store = Identifier::of(std::string(kUnnamedStore) + key.id.text());
  auto admitted = admit(key, *store, false);
  if (!key.ephemeral && std::holds_alternative<Machine>(admitted)) keys_.bind(key, *store);
  return admitted;
}

std::variant<Machine, WebReply> ServerRoutes::admit(const IngestKey& key, const Identifier& id, bool hosted) {
  auto machine = Machine::load(layout_, key.tenant, id);
  if (!machine) {
    machine = {
        Machine::layoutIn(layout_, key.tenant, id), key.tenant, id, key.id, key.actor, key.ephemeral, hosted};
    machine->save();
  }
  if (machine->retiredAt) return paused(403, "machine_retired", "this store was retired; start a new one");
  if (machine->keyId == key.id) return *machine;

  // A store passes to the same person's next key. Without a person, only once the last key is revoked.
  const auto previous = keys_.key(machine->keyId);
  if (machine->actor != key.actor || (!key.actor && previous && !previous->revokedAt)) {
    return paused(403, "store_taken", "this store belongs to another key");
  }
  const ReplicaWriter lock(*machine, std::chrono::seconds(0));
  machine = Machine::load(layout_, key.tenant, id).value();
  machine->keyId = key.id;
  machine->save();
  return *machine;
}

/// After the machine's folder is made and before anything is stored there, so that a crash leaves neither a
/// listed machine without a folder nor evidence that is not listed. An operator's erasure takes the signer's
/// lock before a replica's, so the caller may not hold that.
void ServerRoutes::listAtFirstContact(const Machine& machine) {
  if (firstSeen(machine)) return;
  const std::lock_guard lock(signing_);
  const Store server(settings_);
  Notary notary(server);
  server.openLedger().append(ServerOperated{.act = ServerAct::MachineAdmitted,
                                            .actorId = server.actor(),
                                            .keyId = machine.keyId,
                                            .machineId = machine.id,
                                            .tenantId = machine.tenant},
                             Timestamp::now());
  // A fault in the server's own ledger is no reason to turn evidence away.
  if (!notary.refuses()) notary.sign();
  for (const LogSlice& slice : server.takeAppended()) relay_.add({&slice, 1});
}

WebReply ServerRoutes::ingest(const IngestKey& key, WebRequest& request) {
  auto read = readIngestBody(request.body, keys_.tenantsFor(key));
  if (auto* refusal = std::get_if<WebReply>(&read)) return std::move(*refusal);
  auto& body = std::get<IngestBody>(read);
  const bool foreign = body.records.empty();

  ReplicaWriter::Stored stored;
  if (!foreign || body.foreignEvents > 0 || body.edges > 0) {
    auto store = storeNamed(request.header(kStoreHeader));
    const auto ofLedger =
        std::ranges::find_if(body.records, [](const ArrivedRecord& record) { return !record.session; });
    if (!store && ofLedger != body.records.end()) store = storeNamed(ofLedger->log.text());
    auto admitted = [&] {
      if (!foreign) return machineFor(key, store);
      const std::lock_guard lock(admission_);
      return admit(key, Identifier::of("veritio-" + key.id.text()), true);
    }();
    if (auto* refusal = std::get_if<WebReply>(&admitted)) return std::move(*refusal);
    const Machine& machine = std::get<Machine>(admitted);

    const MachineTurns::Turn turn(turns_, machine);
    listAtFirstContact(machine);
    const ReplicaWriter replica(machine);
    replica.noteContact();
    if (foreign) {
      if (auto refusal = hostEvents(settings_, machine, std::move(request.body), stored)) return *refusal;
      if (stored.refusal) replica.report(*stored.refusal);
    } else {
      stored = replica.store(std::move(body.records));
    }
  }

  Count added = 0;
  for (const LogSlice& slice : stored.added) added += slice.last - slice.first + 1;
  relay_.add(stored.added);
  keys_.countRecords(key, added);
  stored_ += added;
  repeated_ += stored.repeated;
  dropped_ += stored.dropped;
  if (const auto& refusal = stored.refusal) {
    ++conflicts_;
    if (refusal->kind == IncidentKind::OtherStore) return otherStore();
    const std::string subject =
        foreign ? "an event of session " : "record " + std::to_string(refusal->seq) + " of log ";
    return WebReply::refusal(409, "conflict",
                             subject + refusal->log.text() + " contradicts what the server holds");
  }
  return {200, jsonObject([&](JsonWriter& out) {
            out.key("appended").object([&] {
              out.field("events", added).field("edges", added > 0 ? body.edges : 0);
            });
            out.key("tips").object([&] { out.field("event", nullptr).field("edge", nullptr); });
            out.field("repeated", stored.repeated).field("dropped", stored.dropped);
          })};
}

WebReply ServerRoutes::addCheckpoint(const IngestKey& key, const WebRequest& request) {
  const auto asked = CosignRequest::parse(request.body);
  if (!asked) return WebReply::refusal(400, "malformed", "the body must be a C2SP add-checkpoint request");
  const auto store = storeNamed(lastPartOf(asked->checkpoint.origin));
  if (!store || originOf(*store) != asked->checkpoint.origin) {
    return WebReply::refusal(404, "unknown_origin", "that is not the origin of a tacet store");
  }
  auto admitted = machineFor(key, store);
  if (auto* refusal = std::get_if<WebReply>(&admitted)) return std::move(*refusal);
  const Machine& machine = std::get<Machine>(admitted);
  const MachineTurns::Turn turn(turns_, machine);
  listAtFirstContact(machine);
  WebReply reply = replyFor(cosign(machine, *asked, witness_));
  if (reply.status == 200) ++cosigned_;
  return reply;
}

WebReply ServerRoutes::latestCheckpoint(const IngestKey& key, const WebRequest& request) const {
  // A key's own machine goes before the origin that was asked for, which a replaced store would choose.
  auto id = keys_.machineOf(key);
  if (!id) id = storeNamed(lastPartOf(trimmed(request.body)));
  const auto machine = id ? Machine::load(layout_, key.tenant, *id) : std::nullopt;
  const bool own = machine && (machine->keyId == key.id || (key.actor && machine->actor == key.actor));
  auto text = own ? readFile(machine->layout.checkpoint()) : std::nullopt;
  if (!text) return WebReply::refusal(404, "unknown_origin", "nothing has been cosigned for this key");
  return {200, std::move(*text), "text/plain; charset=utf-8"};
}

void ServerRoutes::count(const WebReply& reply) {
  const std::lock_guard lock(counting_);
  ++responses_[reply.status];
}

WebReply ServerRoutes::metrics() {
  std::string text;
  const auto declare = [&text](const std::string& name, const std::string& help,
                               const char* type = "counter") {
    text += "# HELP tacet_" + name + " " + help + "\n# TYPE tacet_" + name + " " + type + "\n";
  };
  const auto counter = [&](const std::string& name, const std::string& help, Count value) {
    declare(name, help);
    text += "tacet_" + name + " " + std::to_string(value) + "\n";
  };
  counter("records_stored_total", "Records written durably.", stored_);
  counter("records_repeated_total", "Records that were held already.", repeated_);
  counter("records_dropped_total", "Records of erased sessions.", dropped_);
  counter("conflicts_total", "Batches that contradicted what is held.", conflicts_);
  counter("cosignatures_total", "Checkpoints cosigned.", cosigned_);
  const auto gauge = [&](const std::string& name, const std::string& help, Count (*valueOf)(const Queue&)) {
    declare(name, help, "gauge");
    for (const TargetSettings* target : settings_.activeTargets()) {
      text += "tacet_" + name + "{target=\"" + target->name + "\"} " +
              std::to_string(valueOf(Queue(layout_, *target))) + "\n";
    }
  };
  gauge("target_batches", "Batches in a target's queue.",
        [](const Queue& queue) -> Count { return std::ssize(queue.entries()); });
  gauge("target_stopped", "1 if a target is paused, or its queue is full.",
        [](const Queue& queue) -> Count { return queue.circuit() || queue.full() ? 1 : 0; });
  declare("responses_total", "Responses by status.");
  const std::lock_guard lock(counting_);
  for (const auto& [status, count] : responses_) {
    text +=
        "tacet_responses_total{status=\"" + std::to_string(status) + "\"} " + std::to_string(count) + "\n";
  }
  return {200, text, "text/plain; version=0.0.4"};
}

}  // namespace tacet
