#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace tacet::test {

struct MockRequest {
  std::string path;  ///< With the query, or the whole URL if it was sent to a proxy.
  std::map<std::string, std::string> headers;  ///< By lowercase name.
  std::string body;
  int answered = 0;  ///< The status. Zero after a hang or a reset.
};

struct MockReply {
  static constexpr int kHang = -1;   ///< Until `release`.
  static constexpr int kReset = -2;  ///< A TCP reset, once the body is read.

  int status = 200;
  std::string body = "{}";
  std::map<std::string, std::string> headers;
  std::string contentType = "application/json";
};

/// A real HTTP server on loopback that keeps what it is sent, and answers as it is told to.
class MockServer {
 public:
  using Responder = std::function<MockReply(const MockRequest&)>;

  /// With TLS if it is given a certificate and its key.
  explicit MockServer(const std::string& certificate = {}, const std::string& key = {});
  ~MockServer();

  /// Without a path.
  std::string url() const;
  void respond(Responder responder);
  void answer(const MockReply& reply);
  void release();

  std::vector<MockRequest> requests() const;
  /// Hands them over and forgets them.
  std::vector<MockRequest> takeRequests();
  /// False if they have not come within a minute.
  bool awaitRequests(std::size_t count) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tacet::test
