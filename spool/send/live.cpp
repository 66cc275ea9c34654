#include "spool/send/live.h"

namespace tacet {
namespace {

bool maySend(const Queue& queue) {
  const auto outcome = queue.lastOutcome();
  return !queue.circuit() && !queue.full() && !(outcome && outcome->backingOff(Timestamp::now()));
}

std::vector<Claim> claimLive(const Queue& queue) {
  std::vector<Claim> claims;
  BatchLimits room;
  for (const Entry& entry : queue.entries()) {
    if (!entry.live(Timestamp::now())) continue;
    if (!claims.empty() && (entry.records > room.records || entry.bytes > room.bytes)) break;
    if (auto claim = queue.claim(entry)) {
      claims.push_back(std::move(*claim));
      room = {room.records - entry.records, room.bytes - entry.bytes};
    }
  }
  return claims;
}

}  // namespace

void sendLive(const Queue& queue, Courier& courier) {
  while (maySend(queue)) {
    const std::vector<Claim> claims = claimLive(queue);
    if (claims.empty()) return;
    queue.sync(claims);
    std::string text;
    for (const Claim& claim : claims) text += claim.text;
    if (queue.circuit()) return;
    queue.conclude(claims, courier.send(courier.encode(text, Delivery::Live)));
  }
}

}  // namespace tacet
