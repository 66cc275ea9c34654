#pragma once

// A machine asks its server for orders. The answer is signed with the witness's key, over the machine's store
// and a number that it made up for this question, so it is of no use to another machine or at another time.

#include "ops/team/orders.h"
#include "store/proof/note.h"

namespace tacet {

inline constexpr std::string_view kOrdersPath = "/orders";
/// Of each kind, in one answer. It keeps the answer within what a machine reads.
inline constexpr std::size_t kMaxOrders = 64;

struct OrdersQuestion {
  Identifier store;
  Identifier nonce;
  std::set<Identifier> holds;  ///< Those that the machine has from a server.
  Count skip = 0;              ///< The last answer's `next`.

  std::string text() const;
  static std::optional<OrdersQuestion> parse(std::string body);
};

struct Orders {
  struct Erasure {
    Identifier logId;
    Identifier sessionId;
  };

  Identifier server;
  std::vector<HoldOrder> holds;
  /// Named one by one, so that a server which has lost its ledger releases nothing.
  std::vector<Identifier> released;
  std::vector<Erasure> erasures;  ///< Empty while holds remain to be told.
  std::optional<Count> next;      ///< Set if there is more.

  std::string sign(const OrdersQuestion& question, const SigningKey& witness) const;
  /// Nothing unless `text` is that key's answer to that very question.
  static std::optional<Orders> signedBy(std::string_view text, const OrdersQuestion& question,
                                        const VerifierKey& witness);
};

}  // namespace tacet
