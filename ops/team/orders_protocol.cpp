#include "ops/team/orders_protocol.h"

#include "ops/text/wording.h"
#include "store/json.h"

namespace tacet {
namespace {

/// The same key cosigns checkpoints and signs heads, and neither can start like this.
std::string headingFor(const OrdersQuestion& question) {
  return "tacet.v1.orders\n" + question.store.text() + "\n" + question.nonce.text() + "\n";
}

std::optional<Identifier> identifierIn(Json value) {
  return Identifier::parse(value.text());
}

}  // namespace

std::string OrdersQuestion::text() const {
  return jsonObject([this](JsonWriter& out) {
    out.field("store", store).field("nonce", nonce).field("holds", holds).field("skip", skip);
  });
}

std::optional<OrdersQuestion> OrdersQuestion::parse(std::string body) {
  const auto document = JsonDocument::tryParse(std::move(body));
  if (!document) return std::nullopt;
  const Json asked = document->root();
  const auto storeId = identifierIn(asked["store"]);
  const auto number = identifierIn(asked["nonce"]);
  const Count skipped = asked["skip"].integer().value_or(0);
  if (!storeId || !number || skipped < 0) return std::nullopt;
  OrdersQuestion question{*storeId, *number, {}, skipped};
  for (const Json item : asked["holds"].items()) {
    const auto hold = identifierIn(item);
    if (!hold) return std::nullopt;
    question.holds.insert(*hold);
  }
  return question;
}

std::string Orders::sign(const OrdersQuestion& question, const SigningKey& witness) const {
  const std::string members = jsonObject([this](JsonWriter& out) {
    out.field("server", server).key("holds").objects(holds, [&out](const HoldOrder& hold) {
      out.field("holdId", hold.holdId).field("sessionId", hold.sessionId).field("subjectId", hold.subjectId);
    });
    out.field("released", released).key("erasures").objects(erasures, [&out](const Erasure& erasure) {
      out.field("logId", erasure.logId).field("sessionId", erasure.sessionId);
    });
    out.field("next", next);
  });
  Note note{headingFor(question) + members + "\n"};
  note.add(note.signatureBy(witness));
  return note.text();
}

std::optional<Orders> Orders::signedBy(std::string_view text, const OrdersQuestion& question,
                                       const VerifierKey& witness) {
  const std::string heading = headingFor(question);
  const auto note = Note::parse(text);
  if (!note || !note->body.starts_with(heading) || !note->cosignedAt(witness)) return std::nullopt;
  const auto document = JsonDocument::tryParse(note->body.substr(heading.size()));
  if (!document) return std::nullopt;

  const Json told = document->root();
  bool whole = true;
  const auto required = [&whole](Json value) {
    const auto id = identifierIn(value);
    whole = whole && id;
    return id.value_or(Identifier());
  };
  Orders orders{.server = required(told["server"]), .next = told["next"].integer()};
  for (const Json hold : told["holds"].items()) {
    orders.holds.push_back(
        {required(hold["holdId"]), identifierIn(hold["sessionId"]), identifierIn(hold["subjectId"])});
  }
  for (const Json hold : told["released"].items()) orders.released.push_back(required(hold));
  for (const Json erasure : told["erasures"].items())
    orders.erasures.push_back({required(erasure["logId"]), required(erasure["sessionId"])});
  return whole ? std::optional(std::move(orders)) : std::nullopt;
}

}  // namespace tacet
