#pragma once

// What `tacet serve` answers: who is let in, and the routes.

#include <atomic>
#include <mutex>

#include "ops/http/server.h"
#include "ops/server/admission.h"
#include "ops/server/lookout.h"
#include "ops/server/machine_turns.h"
#include "ops/server/orders_route.h"
#include "ops/server/read_route.h"
#include "ops/server/relay.h"
#include "ops/server/ticker.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/intake_journal.h"
#include "ops/team/replica.h"
#include "store/machine.h"
#include "store/proof/signing_key.h"

namespace tacet {

/// Safe to call on many threads.
class ServerRoutes {
 public:
  /// Each key may make `maxRate` requests a second.
  ServerRoutes(const Settings& settings, SigningKey witness, Count maxRate, Lookups lookups);
  /// Signs what the ledger has gained.
  ~ServerRoutes();

  std::optional<WebReply> screen(const WebRequest& request);
  WebReply answer(WebRequest& request);
  void count(const WebReply& reply);

 private:
  struct Allowance {
    double requests = 0;
    std::chrono::steady_clock::time_point at;
  };

  bool withinRate(const IngestKey& key);
  bool erasedByLedger(const Machine& machine, const Identifier& log);
  void ledgerFlags(const Machine& machine);
  std::optional<WebReply> host(const Machine& machine, std::string body, ReplicaWriter::Stored& stored);
  ReplicaWriter::Stored replicate(const Machine& machine, const ReplicaWriter& replica,
                                  std::vector<ArrivedRecord> records);
  WebReply ingest(const IngestKey& key, WebRequest& request);
  WebReply addCheckpoint(const IngestKey& key, const WebRequest& request);
  WebReply latestCheckpoint(const IngestKey& key, const WebRequest& request) const;
  WebReply holdings(const IngestKey& key, WebRequest& request);
  WebReply metrics();

  const Settings& settings_;
  const Layout layout_;
  const IngestKeys keys_;
  const SigningKey witness_;
  const Count maxRate_;
  IntakeJournal intake_{layout_};
  Ticker retiring_{[this] { intake_.retireIfDue(); }};
  Relay relay_;
  const Store store_;
  ServerLedger ledger_;
  const Admission admission_;
  ReadRoute reads_;
  OrdersRoute orders_{ledger_, admission_, witness_};
  std::optional<Lookout> lookout_;

  MachineTurns turns_;
  std::mutex counting_;
  std::map<Identifier, Allowance> allowances_;
  std::map<unsigned, Count> responses_;
  std::atomic<Count> stored_ = 0;
  std::atomic<Count> repeated_ = 0;
  std::atomic<Count> dropped_ = 0;
  std::atomic<Count> conflicts_ = 0;
  std::atomic<Count> cosigned_ = 0;
};

}  // namespace tacet
