#pragma once

// Every check and question, with what its answer must be. Nothing here reads a store through tacet's own
// code.

#include "tests/loss/oracle.h"

namespace tacet::test {

/// Asks at one place, a laptop or the server, and has the oracle judge each reply.
class Questions {
 public:
  Questions(const Team& team, Oracle& oracle, std::string place, std::mt19937& random);

  // A green check vouches for something, which must then be so.
  void flush();
  void verifyOnline();
  void doctor();
  void verify();
  void fleet();
  void exportAndVerify();
  void report();

  // An answer that comes without a warning must be the whole truth.
  void sessions();
  void events();
  void stats();
  void usage();
  void who();
  void coverage();
  void holds();
  void keys();
  void show(const std::string& session);
  void prove(const std::string& session);
  void mcp(const std::string& session);
  /// GraphQL too.
  void pages();

 private:
  using Turns = std::vector<Turn>;
  using JsonClaim = std::function<bool(Json, const Truth&)>;

  /// Those that this place should know of.
  Turns turnsIn(const Truth& truth) const;
  /// Those of them that `filter_` lets through.
  Turns chosenIn(const Truth& truth) const;
  /// The lines of those turns' sessions.
  static Lines recordsOf(const Turns& turns, const Truth& truth);
  bool vouchedFor(const Truth& truth) const;
  Strings filtered(const std::string& command) const;

  /// Runs it with `--json`. Any failure or word on stderr says that it cannot tell.
  Reply ask(Strings arguments, const JsonClaim& claim, std::string_view input = {}) const;
  /// Only its exit status says that it cannot.
  void check(const Strings& arguments, const JsonClaim& claim);
  /// A refusal in the words for a session that never was is no doubt, but a wrong answer.
  void judgeAboutSession(Reply reply, const std::string& session);

  const Team& team_;
  Oracle& oracle_;
  const std::string place_;
  Strings filter_;
};

}  // namespace tacet::test
