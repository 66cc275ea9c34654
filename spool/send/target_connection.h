#pragma once

#include "spool/queue.h"
#include "spool/send/protocol.h"

namespace tacet {

/// Each claimed batch holds a descriptor.
inline constexpr std::size_t kMaxMergedBatches = 100;

/// Makes one target's requests, and reduces each response to an answer.
class TargetConnection {
 public:
  TargetConnection(const Layout& layout, const TargetSettings& target);

  const Protocol& protocol() const { return protocol_; }
  /// The id of the store's ledger.
  const std::optional<Identifier>& store() const { return store_; }
  HttpRequest encode(std::string_view batch, Delivery delivery) const {
    return protocol_.encode(target_, batch, {delivery, store_});
  }

  /// Waits for the target's timeout, or for `limit` if that is shorter.
  HttpResponse post(const HttpRequest& request,
                    std::chrono::milliseconds limit = std::chrono::milliseconds::max());
  Answer judge(const HttpResponse& response) const;

 private:
  const TargetSettings& target_;
  Protocol protocol_;
  std::optional<Identifier> store_;
  std::optional<HttpClient> client_;
};

}  // namespace tacet
