#include "ops/settle/settle.h"

#include "store/error.h"
#include "store/jobs.h"

namespace tacet {

void settleSessions(const Store& store, SettleReport& report) {
  forEachUnsettled(store.layout(), [&](const Identifier& session) {
    try {
      store.openSession(session, Runtime::ClaudeCode).sync();
      ++report.sessions;
      return true;
    } catch (const Error& error) {
      report.problems.emplace_back(error.what());
      return false;
    }
  });
}

}  // namespace tacet
