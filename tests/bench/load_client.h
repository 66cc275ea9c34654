#pragma once

// Many machines' TLS connections to a server on loopback, from one thread and with requests made beforehand,
// so that the clients leave the processors to the server.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "spool/send/http.h"

namespace tacet::bench {

struct Step {
  std::string kind;
  std::string bytes;  ///< A request. Without one, the machine hangs up.
  /// Seconds from the start. The time of an answer counts from then, even if the machine was still waiting
  /// for the one before. Without it, the step follows that answer.
  std::optional<double> due;
};
using Script = std::vector<Step>;

/// The bytes that a sender's HTTP library would write.
std::string wireForm(const HttpRequest& request);

struct Played {
  double seconds = 0;                                       ///< Until the last answer.
  std::map<std::string, std::vector<double>> milliseconds;  ///< Of each answer, by kind, rising.
  int handshakes = 0;
  int mostConnections = 0;
};

class LoadClient {
 public:
  LoadClient(const std::string& url, std::size_t machines);
  ~LoadClient();

  /// One script for each machine, which connects when it must, and stays connected afterwards. Throws for
  /// any answer but 200.
  Played play(const std::vector<Script>& scripts);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

double percentile(const std::vector<double>& rising, double share);

}  // namespace tacet::bench
