#include "tests/bench/load_client.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/epoll.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <queue>
#include <utility>

#include "config/text.h"
#include "store/file.h"
#include "tests/bench/workbench.h"

namespace tacet::bench {

class LoadClient::Loop {
 public:
  Loop(const std::string& url, std::size_t machines)
      : port_(static_cast<std::uint16_t>(std::stoi(url.substr(url.rfind(':') + 1)))), peers_(machines) {
    std::signal(SIGPIPE, SIG_IGN);
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
    SSL_CTX_set_read_ahead(context_.get(), 1);
  }

  Played play(const std::vector<Script>& scripts) {
    played_ = {.mostConnections = open_};
    started_ = std::chrono::steady_clock::now();
    for (std::size_t index = 0; index < scripts.size(); ++index) {
      peers_[index].step = scripts[index].begin();
      peers_[index].end = scripts[index].end();
      schedule(index);
    }
    std::array<epoll_event, 256> events{};
    while (waiting_ > 0 || !timers_.empty()) {
      constexpr int kPatienceMs = 120'000;
      const int pause =
          timers_.empty() ? kPatienceMs : static_cast<int>(std::ceil((timers_.top().first - now()) * 1000));
      const int ready = ::epoll_wait(poller_.fd(), events.data(), events.size(), std::max(pause, 0));
      require(ready != 0 || !timers_.empty(), "an answer within two minutes");
      for (int event = 0; event < ready; ++event) advance(events[event].data.u64);
      // A few at a time, so that answers are read, and handshakes finished, while many are due.
      for (int begun = 0; begun < 64 && !timers_.empty() && timers_.top().first <= now(); ++begun) {
        const std::size_t index = timers_.top().second;
        timers_.pop();
        begin(index);
      }
    }
    for (auto& [kind, times] : played_.milliseconds) std::ranges::sort(times);
    return std::move(played_);
  }

 private:
  struct Peer {
    std::optional<File> socket;
    std::unique_ptr<SSL, void (*)(SSL*)> tls{nullptr, SSL_free};
    Script::const_iterator step;
    Script::const_iterator end;
    bool waiting = false;
    bool sent = false;
    bool used = false;  ///< Its connection has carried an answer.
    double since = 0;
    std::string answer;
  };

  double now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  }

  void schedule(std::size_t index) {
    Peer& peer = peers_[index];
    if (peer.step == peer.end) return;
    peer.since = peer.step->due.value_or(now());
    timers_.emplace(peer.since, index);
  }

  void begin(std::size_t index) {
    Peer& peer = peers_[index];
    if (peer.step->bytes.empty()) {
      hangUp(peer);
      ++peer.step;
      return schedule(index);
    }
    if (!peer.socket) connect(index);
    peer.waiting = true;
    peer.sent = false;
    ++waiting_;
    advance(index);
  }

  void connect(std::size_t index) {
    Peer& peer = peers_[index];
    const int fd =
        peer.socket.emplace(::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "a socket")
            .fd();
    const sockaddr_in address{AF_INET, htons(port_), {htonl(INADDR_LOOPBACK)}, {}};
    const int on = 1;
    epoll_event event{EPOLLIN | EPOLLOUT | EPOLLET, {.u64 = index}};
    if (::setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        (::connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
         errno != EINPROGRESS) ||
        ::epoll_ctl(poller_.fd(), EPOLL_CTL_ADD, fd, &event) != 0)
      throwSystemError("connect to", "the server");
    peer.tls.reset(SSL_new(context_.get()));
    SSL_set_fd(peer.tls.get(), fd);
    SSL_set_connect_state(peer.tls.get());
    ++played_.handshakes;
    played_.mostConnections = std::max(played_.mostConnections, ++open_);
  }

  void hangUp(Peer& peer) {
    if (peer.socket) --open_;
    peer.used = false;
    peer.tls.reset();
    peer.socket.reset();
  }

  /// As libcurl does, it asks again if the server closed an idle connection just as it was used.
  void lose(std::size_t index) {
    Peer& peer = peers_[index];
    require(!peer.waiting || (peer.used && peer.answer.empty()), "an answer before the server hangs up");
    ERR_clear_error();
    hangUp(peer);
    if (!std::exchange(peer.waiting, false)) return;
    --waiting_;
    timers_.emplace(peer.since, index);
  }

  static bool mustWait(const Peer& peer, int result) {
    const int error = SSL_get_error(peer.tls.get(), result);
    return error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE;
  }

  static bool isWhole(std::string_view answer) {
    constexpr std::string_view kLength = "Content-Length: ";
    const auto body = answer.find("\r\n\r\n");
    if (body == std::string_view::npos) return false;
    std::string_view length = answer.substr(answer.find(kLength) + kLength.size());
    return std::ssize(answer.substr(body + 4)) >= parseInteger(takeUntil(length, '\r')).value();
  }

  void advance(std::size_t index) {
    Peer& peer = peers_[index];
    if (!peer.socket) return;
    if (peer.waiting && !peer.sent) {
      const std::string& bytes = peer.step->bytes;
      const int put = SSL_write(peer.tls.get(), bytes.data(), static_cast<int>(bytes.size()));
      peer.sent = put > 0;
      if (!peer.sent && !mustWait(peer, put)) lose(index);
      return;
    }
    while (!isWhole(peer.answer)) {
      const int got = SSL_read(peer.tls.get(), buffer_.data(), static_cast<int>(buffer_.size()));
      if (got <= 0 && mustWait(peer, got)) return;
      if (got <= 0) return lose(index);
      peer.answer.append(buffer_.data(), got);
    }
    if (!peer.answer.starts_with("HTTP/1.1 200")) require(false, "success, not " + peer.answer);
    peer.used = true;
    if (contains(peer.answer, "Connection: close")) hangUp(peer);
    played_.seconds = now();
    played_.milliseconds[peer.step->kind].push_back((played_.seconds - peer.since) * 1000);
    peer.answer.clear();
    peer.waiting = false;
    --waiting_;
    ++peer.step;
    schedule(index);
  }

  using Timer = std::pair<double, std::size_t>;

  const std::uint16_t port_;
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context_{SSL_CTX_new(TLS_client_method()), SSL_CTX_free};
  const File poller_{::epoll_create1(EPOLL_CLOEXEC), "a poller"};
  std::vector<Peer> peers_;
  std::priority_queue<Timer, std::vector<Timer>, std::greater<>> timers_;
  std::array<char, 4096> buffer_{};
  std::chrono::steady_clock::time_point started_;
  int waiting_ = 0;
  int open_ = 0;
  Played played_;
};

LoadClient::LoadClient(const std::string& url, std::size_t machines)
    : loop_(std::make_unique<Loop>(url, machines)) {}

LoadClient::~LoadClient() = default;

Played LoadClient::play(const std::vector<Script>& scripts) {
  return loop_->play(scripts);
}

std::string wireForm(const HttpRequest& request) {
  std::string bytes = "POST " + request.url.substr(request.url.find('/', request.url.find("//") + 2)) +
                      " HTTP/1.1\r\nHost: 127.0.0.1\r\nUser-Agent: tacet\r\nAccept: */*\r\n";
  for (const std::string& header : request.headers) bytes += header + "\r\n";
  return bytes + "Content-Length: " + std::to_string(request.body.size()) + "\r\n\r\n" + request.body;
}

double percentile(const std::vector<double>& rising, double share) {
  return rising.at(static_cast<std::size_t>(share * static_cast<double>(rising.size() - 1)));
}

}  // namespace tacet::bench
