#pragma once

// `POST /orders`: see ops/team/orders_protocol.h.

#include <mutex>

#include "ops/custody/erase/address_holds.h"
#include "ops/server/admission.h"
#include "ops/team/orders_protocol.h"

namespace tacet {

/// Safe to call on many threads. What it is given must outlive it.
class OrdersRoute {
 public:
  OrdersRoute(ServerLedger& ledger, const Admission& admission, const SigningKey& witness)
      : ledger_(ledger), admission_(admission), witness_(witness) {}

  WebReply answer(const IngestKey& key, WebRequest& request);

 private:
  Admission::Admitted machineAsking(const IngestKey& key, const Identifier& store) const;
  std::optional<Identifier> holdThatMayCover(const Machine& machine, const ServerOrders& all);
  Orders ordersFor(const Machine& machine, const OrdersQuestion& question);

  ServerLedger& ledger_;
  const Admission& admission_;
  const SigningKey& witness_;

  // Making it reads the whole store, so it is kept while the holds, keys and machines are the same.
  std::mutex addressing_;
  std::string addressesFor_;
  std::optional<AddressHolds> addresses_;
};

}  // namespace tacet
