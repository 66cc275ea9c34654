#include "tests/bench/large_store.h"

#include <algorithm>

#include "store/hex.h"
#include "store/log.h"

namespace tacet::bench {
namespace {

constexpr int kFirstCopiedCall = 1'000'000;

/// Copies of what the real hook wrote for one shell call.
class Specimen {
 public:
  explicit Specimen(const Workbench& bench) {
    for (const char* event : {"PreToolUse", "PostToolUse"}) execute(bench.shellCall(event, kFirstCopiedCall));
    const File log = File::openToRead(bench.layout().sessionLog(Identifier::of(bench.session))).value();
    forEachRecord(LineReader(log), [this](const Record& record, std::string_view /*line*/) {
      tenant = record.tenant;
      if (const auto* body = record.as<LogOpened>()) header = *body;
      if (const auto* body = record.as<ToolRequested>()) request_ = *body;
      if (const auto* body = record.as<ToolCalled>()) outcome_ = *body;
    });
  }

  std::vector<Body> nextCalls(Count count) {
    std::vector<Body> bodies;
    for (Count i = 0; i < count; ++i) {
      request_.toolCallId = outcome_.toolCallId = Identifier::of(toolCallId(++number_));
      bodies.insert(bodies.end(), {request_, outcome_});
    }
    return bodies;
  }

  Identifier tenant;
  LogOpened header;

 private:
  ToolRequested request_;
  ToolCalled outcome_;
  int number_ = kFirstCopiedCall;
};

}  // namespace

void growSession(const Workbench& bench, Count records) {
  Specimen specimen(bench);
  const Identifier session = Identifier::of(bench.session);
  LogWriter log(bench.layout().sessionLog(session), session, specimen.tenant);
  while (log.length() < records) {
    log.append(specimen.nextCalls(std::min<Count>(5000, (records - log.length() + 1) / 2)), Timestamp::now());
  }
}

void addSessions(const Workbench& bench, int sessions, int calls) {
  Specimen specimen(bench);
  const Layout layout = bench.layout();
  std::vector<Body> listings;
  for (int i = 0; i < sessions; ++i) {
    const Identifier session = Identifier::of(randomHex(18));
    replaceFile(layout.sessionKey(session), randomHex(32) + "\n", Durability::Unsynced);
    std::vector<Body> bodies = specimen.nextCalls(calls);
    bodies.insert(bodies.begin(), {specimen.header, SessionStarted{.actorId = specimen.header.actorId}});
    LogWriter log(layout.sessionLog(session), session, specimen.tenant);
    log.append(bodies, Timestamp::now());
    listings.emplace_back(SessionListed{.logId = log.id(), .sessionId = session});
  }
  LogWriter(layout.ledger(), std::nullopt, specimen.tenant).append(listings, Timestamp::now());
}

}  // namespace tacet::bench
