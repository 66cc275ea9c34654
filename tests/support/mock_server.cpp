#include "tests/support/mock_server.h"

#include <httplib.h>

#include <utility>

#include "config/text.h"

namespace tacet::test {
namespace {

/// The library hides its sockets, so this finds the one by its peer's port.
void resetConnection(int peerPort) {
  for (int fd = 0; fd < 1024; ++fd) {
    sockaddr_in peer{};
    socklen_t size = sizeof peer;
    auto* address = reinterpret_cast<sockaddr*>(&peer);
    if (::getpeername(fd, address, &size) != 0 || peer.sin_family != AF_INET ||
        ntohs(peer.sin_port) != peerPort)
      continue;
    peer.sin_family = AF_UNSPEC;
    static_cast<void>(::connect(fd, address, size));
  }
}

}  // namespace

struct MockServer::State {
  std::unique_ptr<httplib::Server> server;
  std::string url;
  std::thread thread;
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<MockRequest> requests;
  Responder responder = [](const MockRequest&) { return MockReply(); };
  int releases = 0;

  void handle(const httplib::Request& request, httplib::Response& response) {
    MockRequest seen{.path = request.target, .body = request.body};
    for (const auto& [name, value] : request.headers) seen.headers[lowercased(name)] = value;
    std::unique_lock lock(mutex);
    const MockReply reply = responder(seen);
    seen.answered = std::max(reply.status, 0);
    requests.push_back(std::move(seen));
    changed.notify_all();
    if (reply.status == MockReply::kHang)
      changed.wait(lock, [this, before = releases] { return releases > before; });
    if (reply.status < 0) resetConnection(request.remote_port);
    response.status = reply.status < 0 ? 500 : reply.status;
    for (const auto& [name, value] : reply.headers) response.set_header(name, value);
    response.set_content(reply.body, reply.contentType);
  }
};

MockServer::MockServer(const std::string& certificate, const std::string& key)
    : state_(std::make_unique<State>()) {
  auto& server = state_->server;
  server = certificate.empty() ? std::make_unique<httplib::Server>()
                               : std::make_unique<httplib::SSLServer>(certificate.c_str(), key.c_str());
  server->set_tcp_nodelay(true).set_keep_alive_max_count(1'000'000).set_keep_alive_timeout(1);
  server->Post(".*", [this](const auto& request, auto& response) { state_->handle(request, response); });
  state_->url = (certificate.empty() ? "http" : "https") + std::string("://127.0.0.1:") +
                std::to_string(server->bind_to_any_port("127.0.0.1"));
  state_->thread = std::thread([&server] { server->listen_after_bind(); });
  while (!server->is_running()) std::this_thread::yield();
}

MockServer::~MockServer() {
  answer({.status = 503});
  release();
  state_->server->stop();
  state_->thread.join();
}

std::string MockServer::url() const {
  return state_->url;
}

void MockServer::respond(Responder responder) {
  const std::lock_guard lock(state_->mutex);
  state_->responder = std::move(responder);
}

void MockServer::answer(const MockReply& reply) {
  respond([reply](const MockRequest&) { return reply; });
}

void MockServer::release() {
  const std::lock_guard lock(state_->mutex);
  ++state_->releases;
  state_->changed.notify_all();
}

std::vector<MockRequest> MockServer::requests() const {
  const std::lock_guard lock(state_->mutex);
  return state_->requests;
}

std::vector<MockRequest> MockServer::takeRequests() {
  const std::lock_guard lock(state_->mutex);
  return std::exchange(state_->requests, {});
}

bool MockServer::awaitRequests(std::size_t count) const {
  std::unique_lock lock(state_->mutex);
  return state_->changed.wait_for(lock, std::chrono::minutes(1),
                                  [&] { return state_->requests.size() >= count; });
}

}  // namespace tacet::test
