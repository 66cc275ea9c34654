#pragma once

// What `tacet serve` answers: who is let in, which machine they write to, and the routes.

#include <atomic>
#include <mutex>
#include <variant>

#include "ops/http/server.h"
#include "ops/server/machine_turns.h"
#include "ops/server/relay.h"
#include "ops/team/ingest_keys.h"
#include "store/machine.h"
#include "store/proof/signing_key.h"

namespace tacet {

/// Safe to call on many threads.
class ServerRoutes {
 public:
  /// Each key may make `maxRate` requests a second.
  ServerRoutes(const Settings& settings, SigningKey witness, Count maxRate);

  std::optional<WebReply> screen(const WebRequest& request);
  WebReply answer(WebRequest& request);
  void count(const WebReply& reply);

 private:
  struct Allowance {
    double requests = 0;
    std::chrono::steady_clock::time_point at;
  };

  std::optional<IngestKey> keyOf(const WebRequest& request) const;
  bool withinRate(const IngestKey& key);
  std::variant<Machine, WebReply> machineFor(const IngestKey& key, std::optional<Identifier> store);
  std::variant<Machine, WebReply> admit(const IngestKey& key, const Identifier& id, bool hosted);
  void listAtFirstContact(const Machine& machine);
  WebReply ingest(const IngestKey& key, WebRequest& request);
  WebReply addCheckpoint(const IngestKey& key, const WebRequest& request);
  WebReply latestCheckpoint(const IngestKey& key, const WebRequest& request) const;
  WebReply metrics();

  const Settings& settings_;
  const Layout layout_;
  const IngestKeys keys_;
  const SigningKey witness_;
  const Count maxRate_;
  Relay relay_;

  std::mutex admission_;  ///< Every machine needs it, so its holder never waits for one machine's lock.
  std::mutex signing_;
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
