#pragma once

#include <gmock/gmock.h>

#include "spool/send/http.h"
#include "tests/support/driver.h"

namespace tacet::test {

using ::testing::HasSubstr;

/// A real `tacet serve` over a folder of its own, and machines that deliver to it. The sandbox's own programs
/// run as the machine that was last joined or used.
class TeamSandbox : public DriverSandbox {
 protected:
  TeamSandbox();

  /// On the same port as before, if it has run.
  void startServer(const Strings& options = {});
  void killServer() { server.reset(); }
  RunResult onServer(Strings arguments) const;
  /// Expects success.
  JsonDocument askServer(Strings arguments) const;

  std::string addKey(Strings options) const;
  /// A new store, with a new key for the actor `name` unless it is given one. `name` is also its session.
  void join(const std::string& name, const std::string& tenant = "acme", std::string key = {});
  void use(const std::string& name);
  /// A prompt, a call and a stop.
  void turn();
  void flush() const;

  HttpResponse post(const std::string& path, const std::string& body, const Strings& headers = {}) const;
  /// An ingest body of these log lines.
  static std::string bodyOf(const Strings& lines);
  static Strings linesOf(const std::string& path);
  /// Every log line of the server's replicas.
  Strings replicated() const;
  /// Of the machine of that actor, as JSON.
  std::string flagsOf(const std::string& actor, Strings options = {}) const;

  Variables serverVariables;
  std::optional<Process> server;
  std::string url;
  std::string witness;

 private:
  std::map<std::string, Variables> machines_;
  int calls_ = 0;
};

}  // namespace tacet::test
