#include "ops/server/routes.h"

#include "config/text.h"
#include "ops/query/remote/remote_store.h"
#include "ops/server/ingest_body.h"
#include "ops/server/joining_routes.h"
#include "ops/server/metrics_page.h"
#include "ops/server/veritio_ingest.h"
#include "ops/team/holdings.h"
#include "ops/team/ledger_files.h"
#include "ops/team/server_head.h"
#include "ops/team/witness.h"
#include "ops/text/wording.h"
#include "spool/queue.h"
#include "spool/send/protocol.h"
#include "store/proof/base64.h"

namespace tacet {
namespace {

constexpr std::string_view kIngestPath = "/api/ingest";
constexpr std::string_view kWitnessPath = "/add-checkpoint";
constexpr std::string_view kLatestPath = "/latest-checkpoint";
constexpr std::array kRoutesWithKeys{kIngestPath,   kReadPath,     kWitnessPath, kLatestPath,
                                     kHoldingsPath, kLinkKeysPath, kOrdersPath};

WebReply paused(unsigned status, std::string_view code, std::string_view message) {
  return WebReply::refusal(status, code, message, "pause");
}

WebReply inASecond(unsigned status, std::string_view code, std::string_view message) {
  WebReply reply = WebReply::refusal(status, code, message, "retry");
  reply.headers["Retry-After"] = "1";
  return reply;
}

WebReply unauthorized() {
  WebReply reply = WebReply::refusal(401, "unknown_key",
                                     "send an ingest key from `tacet serve key add` as a Bearer token");
  reply.headers["WWW-Authenticate"] = "Bearer";
  return reply;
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

/// The store that the header names, or else the one whose ledger the body holds.
std::optional<Identifier> sendingStore(const WebRequest& request, const IngestBody& body) {
  auto store = storeNamed(request.header(kStoreHeader));
  const auto ofLedger =
      std::ranges::find_if(body.records, [](const ArrivedRecord& record) { return !record.session; });
  if (!store && ofLedger != body.records.end()) store = storeNamed(ofLedger->log.text());
  return store;
}

}  // namespace

ServerRoutes::ServerRoutes(const Settings& settings, SigningKey witness, Count maxRate, Lookups lookups)
    : settings_(settings),
      layout_(settings.dir),
      keys_(layout_),
      witness_(std::move(witness)),
      maxRate_(maxRate),
      relay_(settings),
      store_(settings),
      ledger_(store_,
              [this](const LogSlice& slice) {
                relay_.add({&slice, 1});
              }),
      admission_(ledger_),
      reads_(settings, admission_, std::move(lookups), std::bind_front(&ServerRoutes::withinRate, this)) {
  ledger_.restoreFiles();
  ledger_.signIfFree(ServerLedger::Signing::Now);
  lookout_.emplace(settings, ledger_);
}

ServerRoutes::~ServerRoutes() {
  lookout_.reset();
  ledger_.signIfFree(ServerLedger::Signing::Now);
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
  if (isJoiningRoute(request)) return screenJoining(request);
  const bool reads = request.path == "/healthz" || request.path == "/metrics";
  if (!reads && std::ranges::count(kRoutesWithKeys, request.path) == 0) {
    return WebReply::refusal(404, "not_found",
                             "the routes are /api/ingest, /api/read, /add-checkpoint, /latest-checkpoint, "
                             "/holdings, /orders, /healthz and /metrics");
  }
  if (reads ? request.method != "GET" && request.method != "HEAD" : request.method != "POST") {
    WebReply reply = WebReply::refusal(405, "wrong_method", reads ? "use GET" : "use POST");
    reply.headers["Allow"] = reads ? "GET, HEAD" : "POST";
    return reply;
  }
  if (reads) return request.path == "/metrics" ? metrics() : WebReply{200, "ok\n", "text/plain"};
  if (request.path == kReadPath) return reads_.screen(request);

  // A head proves itself, and a restore may have taken away the key of the machine that shows it.
  if (const auto head = fromBase64(request.header(kServerHeadHeader)); head && !head->empty())
    examineServerHead(ledger_, *head, witness_.verifier());
  const auto key = admission_.keyOf(request);
  if (!key) return unauthorized();
  if (key->revokedAt) return paused(403, "key_revoked", "this key was revoked");
  if (admission_.paused(key->tenant))
    return paused(403, "operator_pause", "the server's operator has paused this tenant");
  if (!withinRate(*key)) return inASecond(429, "rate_limited", "this key makes too many requests");
  if (key->quota && request.path == kIngestPath && keys_.recordsWritten(*key) >= key->quota) {
    return paused(429, "monthly_event_quota_exceeded", "this key has used its quota for the month");
  }
  return std::nullopt;
}

WebReply ServerRoutes::answer(WebRequest& request) {
  if (isJoiningRoute(request)) return answerJoining(ledger_, request);
  if (request.path == kReadPath) return reads_.answer(request);
  const auto key = admission_.keyOf(request);
  if (!key) return unauthorized();
  if (request.path == kLinkKeysPath) return handLinkKeys(ledger_, *key, request);
  if (request.path == kLatestPath) return latestCheckpoint(*key, request);
  if (request.path == kOrdersPath) return orders_.answer(*key, request);
  if (request.path == kHoldingsPath) return holdings(*key, request);
  return request.path == kIngestPath ? ingest(*key, request) : addCheckpoint(*key, request);
}

bool ServerRoutes::erasedByLedger(const Machine& machine, const Identifier& log) {
  return ledger_.ask([&log](const ServerState& state) { return state.facts().erasedLogs.contains(log); }) &&
         erasureWasHere(layout_, machine, log);
}

/// The caller has the machine's turn, so each is entered once.
void ServerRoutes::ledgerFlags(const Machine& machine) {
  for (const Body& record :
       ledger_.ask([&](const ServerState& state) { return flagRecords(machine, state); }))
    ledger_.append(record);
}

/// No machine can send these events again, so a folder that was put back stays flagged.
std::optional<WebReply> ServerRoutes::host(const Machine& machine, std::string body,
                                           ReplicaWriter::Stored& stored) {
  const auto kind = Identifier::of(nameOf(IncidentKind::Rollback));
  const MachineCosigned before = cosignedInFolder(machine);
  const bool putBack = ledger_.ask([&](const ServerState& state) {
    return isBehindLedger(machine, state) && !state.machine(machine.tenant, machine.id)->flagged(kind.text());
  });
  if (putBack) ledger_.append(MachineFlagged{kind, machine.id, machine.id, before.size, machine.tenant});
  auto refusal = hostEvents(settings_, machine, std::move(body), stored);
  if (const MachineCosigned after = cosignedInFolder(machine); after.size != before.size) {
    ledger_.append(after);
    ledger_.signIfFree(ServerLedger::Signing::OncePerSecond);
  }
  return refusal;
}

ReplicaWriter::Stored ServerRoutes::replicate(const Machine& machine, const ReplicaWriter& replica,
                                              std::vector<ArrivedRecord> records) {
  std::set<Identifier> logs;
  for (const ArrivedRecord& record : records) {
    if (!record.session || !logs.insert(record.log).second) continue;
    // A folder that was put back has forgotten what was erased.
    if (erasedByLedger(machine, record.log) && !erasedHere(machine, record.log)) replica.erase(record.log);
  }
  return replica.store(std::move(records), intake_);
}

WebReply ServerRoutes::ingest(const IngestKey& key, WebRequest& request) {
  auto read = readIngestBody(request.body, keys_.tenantsFor(key));
  if (auto* refusal = std::get_if<WebReply>(&read)) return std::move(*refusal);
  auto& body = std::get<IngestBody>(read);
  const bool foreign = body.records.empty();

  ReplicaWriter::Stored stored;
  if (!foreign || body.foreignEvents > 0 || body.edges > 0) {
    const auto store = sendingStore(request, body);
    auto admitted = foreign ? admission_.hostedMachineFor(key) : admission_.machineFor(key, store);
    if (auto* refusal = std::get_if<WebReply>(&admitted)) return std::move(*refusal);
    const Machine& machine = std::get<Machine>(admitted);

    const MachineTurns::Turn turn(turns_, machine);
    const ReplicaWriter replica(machine);
    replica.noteContact();
    if (foreign) {
      if (auto refusal = host(machine, std::move(request.body), stored)) return *refusal;
      if (stored.refusal) replica.report(*stored.refusal);
    } else {
      stored = replicate(machine, replica, std::move(body.records));
    }
    if (stored.refusal) ledgerFlags(machine);
  }

  Count added = 0;
  for (const LogSlice& slice : stored.added) added += slice.last - slice.first + 1;
  relay_.add(stored.added);
  if (added > 0 || stored.refusal) lookout_->noteArrival();
  keys_.countRecords(key, added);
  stored_ += added;
  repeated_ += stored.repeated;
  dropped_ += stored.dropped;
  if (const auto& refusal = stored.refusal) {
    ++conflicts_;
    if (refusal->kind == IncidentKind::OtherStore) return otherStoreRefusal();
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
  auto admitted = admission_.machineFor(key, store);
  if (auto* refusal = std::get_if<WebReply>(&admitted)) return std::move(*refusal);
  const Machine& machine = std::get<Machine>(admitted);
  const MachineTurns::Turn turn(turns_, machine);
  WebReply reply = replyFor(cosign(machine, *asked, witness_, ledger_));
  if (reply.status == 200) {
    ++cosigned_;
    ledger_.signIfFree(ServerLedger::Signing::OncePerSecond);
  } else {
    ledgerFlags(machine);
  }
  return reply;
}

WebReply ServerRoutes::latestCheckpoint(const IngestKey& key, const WebRequest& request) const {
  // A key's own machine goes before the origin that was asked for, which a replaced store would choose.
  const auto machine = admission_.knownMachine(key, storeNamed(lastPartOf(trimmed(request.body))));
  auto text = machine ? readFile(machine->layout.checkpoint()) : std::nullopt;
  if (!text) return WebReply::refusal(404, "unknown_origin", "nothing has been cosigned for this key");
  return {200, std::move(*text), "text/plain; charset=utf-8"};
}

WebReply ServerRoutes::holdings(const IngestKey& key, WebRequest& request) {
  const auto asked = readHoldingsQuestion(std::move(request.body));
  if (!asked) {
    return WebReply::refusal(400, "malformed",
                             R"(the body must be {"acknowledged":{"LOG":[[FIRST,LAST]]}}, for at most )" +
                                 std::to_string(kMaxAskedLogs) + " logs");
  }
  auto admitted = admission_.machineFor(key, storeNamed(request.header(kStoreHeader)));
  if (auto* refusal = std::get_if<WebReply>(&admitted)) return std::move(*refusal);
  const Machine& machine = std::get<Machine>(admitted);
  HoldingsAnswer held{.cosignedSize = cosignedInFolder(machine).size,
                      .head = signServerHead(ledger_, witness_)};
  ledger_.ask([&](const ServerState& state) {
    held.restored = !state.facts().restores.empty();
    held.unconfirmed = state.awaitsConfirmationOf(machine);
  });
  for (const auto& [log, ranges] : *asked) {
    auto [lacking, damaged] = lackedBy(machine, log, ranges);
    if ((lacking.ranges().empty() && !damaged) || erasedHere(machine, log) || erasedByLedger(machine, log))
      continue;
    // Records that are sent into a damaged copy would be taken for the machine's conflict.
    if (damaged) {
      held.damaged.insert(log);
    } else {
      held.lacking[log] = std::move(lacking);
    }
  }
  return {200, held.text()};
}

void ServerRoutes::count(const WebReply& reply) {
  const std::lock_guard lock(counting_);
  ++responses_[reply.status];
}

WebReply ServerRoutes::metrics() {
  MetricsPage page;
  page.counter("records_stored_total", "Records written durably.", stored_);
  page.counter("records_repeated_total", "Records that were held already.", repeated_);
  page.counter("records_dropped_total", "Records of erased sessions.", dropped_);
  page.counter("conflicts_total", "Batches that contradicted what is held.", conflicts_);
  page.counter("cosignatures_total", "Checkpoints cosigned.", cosigned_);
  MetricsPage::Series batches{"target"};
  MetricsPage::Series stopped{"target"};
  for (const TargetSettings* target : settings_.activeTargets()) {
    const Queue queue(layout_, *target);
    batches.values[target->name] = std::ssize(queue.entries());
    stopped.values[target->name] = queue.circuit() || queue.full() ? 1 : 0;
  }
  page.gauge("target_batches", "Batches in a target's queue.", batches);
  page.gauge("target_stopped", "1 if a target is paused, or its queue is full.", stopped);
  page.gauge("server_restored", "1 if the server was put back, and no operator has acknowledged that.",
             ledger_.ask([](const ServerState& state) { return state.facts().restores.empty() ? 0 : 1; }));
  MetricsPage::Series responses{"status"};
  {
    const std::lock_guard lock(counting_);
    for (const auto& [status, count] : responses_) responses.values[std::to_string(status)] = count;
  }
  page.counter("responses_total", "Responses by status.", responses);
  return {200, page.text() + lookout_->metrics(), "text/plain; version=0.0.4"};
}

}  // namespace tacet
