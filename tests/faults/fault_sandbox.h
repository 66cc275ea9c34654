#pragma once

#include "tests/support/fault_injection.h"
#include "tests/support/sandbox.h"

namespace tacet::test {

/// The store is on a "disk": a folder of its own, which a test may copy, replace or mount over.
class FaultSandbox : public Sandbox {
 protected:
  FaultSandbox();

  TracedCommand hookCommand(const std::string& input) const;

  /// The outcome of an MCP call, which reaches the capability trace as well as the log.
  std::string callPayload(const std::string& id) const;
  /// The ids in the session's outcome records, in order. A call recorded twice is here twice.
  Strings recordedCalls() const;

  /// Expects the store to verify, to take one more call, and then to verify with exactly `calls` before that
  /// one, in the log and in the trace.
  void expectToGoOnAfter(Strings calls) const;
  /// Expects a gapless trace with this many invocations.
  void expectInvocations(std::size_t count) const;

  std::string disk = root + "/disk";
};

}  // namespace tacet::test
