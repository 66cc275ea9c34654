#pragma once

#include <gmock/gmock-matchers.h>

#include <set>

#include "tests/support/mock_server.h"
#include "tests/support/sandbox.h"

namespace tacet::test {

using ::testing::HasSubstr;
using Lines = std::set<std::string>;

/// The log lines that an ingest request carries.
Lines linesIn(const MockRequest& request);

/// A sandbox that delivers to a mock ingest endpoint.
class SpoolSandbox : public Sandbox {
 protected:
  SpoolSandbox();

  /// One hook, and so one batch.
  RunResult call();
  /// That many batches of backlog, with the backoff over and the server healthy and unused.
  void makeBacklog(int batches);
  void endBackoff() const { removeFile(layout().spool() + "/outcome"); }
  /// The sender that a hook would start, to be run in the foreground.
  Strings senderCommand() const;
  void sendLive() const { EXPECT_EQ(run(senderCommand()).status, 0); }

  RunResult spool(Strings arguments) const;
  JsonDocument status() const { return spool({"status", "--json"}).json(); }
  /// `pending held quarantined unqueuedRecords`
  std::string counts() const;

  Lines stored() const;
  Lines queued() const;
  /// What the server has answered with success.
  const Lines& delivered();
  /// That each record is delivered or queued, but for as many as `status` reports.
  ::testing::AssertionResult accountsForEverything();

  MockServer server;

 private:
  int calls_ = 0;
  Lines delivered_;
  std::set<std::string> counted_;
};

}  // namespace tacet::test
