#pragma once

#include "spool/queue.h"
#include "spool/send/protocol.h"

namespace tacet {

/// Makes one target's requests, and reduces each response to an answer.
class Courier {
 public:
  explicit Courier(const TargetSettings& target) : target_(target), protocol_(protocolOf(target)) {}

  HttpRequest encode(std::string_view batch, Delivery delivery) const {
    return protocol_.encode(target_, batch, delivery);
  }

  /// Waits for the target's timeout, or for `limit` if that is shorter.
  Answer send(const HttpRequest& request, std::chrono::milliseconds limit = std::chrono::milliseconds::max());

 private:
  const TargetSettings& target_;
  const Protocol& protocol_;
  std::optional<HttpClient> client_;
};

}  // namespace tacet
