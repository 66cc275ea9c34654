#pragma once

#include <gmock/gmock.h>

#include "tests/support/fault_injection.h"
#include "tests/support/sandbox.h"

namespace tacet::test {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// GoogleMock's own `IsEmpty` needs its library.
inline auto isEmpty() {
  return ElementsAre();
}

Strings linesOf(const std::string& path);
void writeLines(const std::string& path, const Strings& lines);
/// Throws if `text` lacks `from`.
std::string replaced(std::string text, std::string_view from, std::string_view to);
/// Numbers and links the records anew, as a forger would. Lines that are no records are left as they are.
Strings rechained(Strings lines);

class ProofSandbox : public Sandbox {
 protected:
  /// Expects success, and returns the trimmed output.
  std::string succeed(const Strings& arguments, std::string_view input = {}) const;
  /// Expects that status, and returns all that was printed.
  std::string fail(const Strings& arguments, int status = 1, std::string_view input = {}) const;

  /// A prompt, a call and a stop in `session`.
  void turn(const std::string& prompt = "CANARY_PROMPT");
  /// Makes `id` the session, and seals each of its turns.
  void sealedSession(const std::string& id, int turns = 1);

  JsonDocument verdict(Strings arguments = {}) const;
  /// The problems' reasons. Expects the exit status to agree with them.
  Strings reasons(Strings arguments = {}) const;
  std::string key() const { return succeed({"key", "show"}); }
  /// The ledger's actions.
  Strings ledgerActions() const;
  /// Signs the ledger as it is now with the store's key, as its owner could.
  void signAsOwner() const;
  TracedCommand traced(Strings arguments) const;

 private:
  int calls_ = 0;
};

}  // namespace tacet::test
