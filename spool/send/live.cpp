#include "spool/send/live.h"

namespace tacet {
namespace {

std::vector<Claim> claimLive(const Queue& queue, BatchLimits room) {
  std::vector<Claim> claims;
  for (const Entry& entry : queue.entries()) {
    if (!entry.live(Timestamp::now())) continue;
    if (!claims.empty() && (entry.records > room.records || entry.bytes > room.bytes)) break;
    if (claims.size() == kMaxMergedBatches) break;
    if (auto claim = queue.claimLive(entry)) {
      claims.push_back(std::move(*claim));
      room = {room.records - entry.records, room.bytes - entry.bytes};
    }
  }
  return claims;
}

}  // namespace

bool maySend(const Queue& queue) {
  const auto outcome = queue.lastOutcome();
  return !queue.circuit() && !queue.full() && !(outcome && outcome->backingOff(Timestamp::now()));
}

bool stillGathering(const Queue& queue, const Protocol& protocol) {
  if (protocol.gatherMs == 0) return false;
  const Timestamp now = Timestamp::now();
  std::vector<Entry> live = queue.entries();
  std::erase_if(live, [now](const Entry& entry) { return !entry.live(now); });
  return !live.empty() && live.size() < kMaxMergedBatches &&
         std::abs(now.ms - live.front().made.ms) < protocol.gatherMs;
}

void sendLive(const Queue& queue, TargetConnection& connection) {
  while (maySend(queue)) {
    const std::vector<Claim> claims = claimLive(queue, connection.protocol().request);
    if (claims.empty()) return;
    queue.sync(claims);
    std::string text;
    for (const Claim& claim : claims) text += claim.text;
    if (queue.circuit()) return;
    queue.conclude(claims, connection.judge(connection.post(connection.encode(text, Delivery::Live))));
  }
}

}  // namespace tacet
