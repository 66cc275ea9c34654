// Records the hook payload on stdin, seals it and verifies the store, without starting a process.

#include <unistd.h>

#include <iostream>

#include "hook/mapping.h"
#include "hook/payload.h"
#include "hook/tools.h"
#include "store/error.h"
#include "store/proof/notary.h"
#include "store/proof/verify.h"

namespace {

using namespace tacet;

void append(const Store& store, const Identifier& session, const Payload& payload) {
  LogWriter log = store.openSession(session, payload.event.runtime);
  const SessionKey key = store.sessionKey(session, log);
  const Timestamp now = Timestamp::now();
  std::vector<Body> records =
      mapEvent(payload.event, {key, store.linkKey(), store.actor(), now, History(log.lines()), {}});
  if (payload.gap) records.emplace_back(*payload.gap);
  log.append(records, now);
  for (const Body& body : records) std::cout << "recorded " << actionOf(body) << '\n';
}

int run() {
  const Payload payload = readPayload(readInput(STDIN_FILENO));
  if (payload.event.kind == EventKind::Ignored)
    throw Error(payload.gap ? payload.problem : "tacet does not record that event");
  for (const CallReport& call : payload.event.calls) {
    if (const auto capability = capabilityOf(call.tool))
      std::cout << "capability " << capability->server << '/' << capability->name << '\n';
  }

  const Store store(loadSettings());
  const Identifier session = store.linkKey().identifier(payload.event.sessionId);
  append(store, session, payload);

  // The signer's lock comes before a log's, so the writer must be gone by now.
  Notary notary(store);
  notary.seal(session);
  notary.sign();

  const Verdict verdict = verifyStore(store.layout());
  std::cout << "level " << nameOf(verdict.level()) << '\n';
  return verdict.ok() ? 0 : 1;
}

}  // namespace

int main() {
  try {
    return run();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
