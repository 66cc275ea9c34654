#include "ops/http/server.h"

#include <microhttpd.h>
#include <netdb.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "config/text.h"
#include "ops/http/certificate.h"
#include "ops/text/diagnostics.h"
#include "ops/text/errors.h"
#include "ops/text/wording.h"
#include "store/error.h"
#include "store/file.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

using Clock = std::chrono::steady_clock;

constexpr rlim_t kMaxConnections = 16'384;
constexpr std::size_t kConnectionBytes = 64 << 10;  // Bounds the headers.
constexpr std::size_t kBodiesAtOnce = 12;
/// The library cannot answer in the middle of a body, so a refused one is read on, up to this many limits.
constexpr std::size_t kDiscardedLimits = 16;
constexpr std::chrono::milliseconds kStreamPause{250};
constexpr const char* kTlsVersions = "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2";

struct Exchange {
  WebRequest request;
  std::optional<WebReply> refusal;
  std::size_t received = 0;
  std::size_t kept = 0;
  bool answering = false;
};

std::string_view valueIn(const std::map<std::string, std::string, std::less<>>& map, std::string_view name) {
  const auto found = map.find(name);
  return found == map.end() ? std::string_view() : found->second;
}

bool hasHungUp(int socket) {
  char byte = 0;
  const ssize_t got = ::recv(socket, &byte, 1, MSG_PEEK | MSG_DONTWAIT);
  return got == 0 || (got < 0 && errno == ECONNRESET);
}

int listeningSocket(const WebOptions& options) {
  const std::string address = options.host + ":" + std::to_string(options.port);
  const addrinfo hints{.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code =
          ::getaddrinfo(options.host.c_str(), std::to_string(options.port).c_str(), &hints, &found)) {
    throw usageError("cannot listen on " + address + ": " + ::gai_strerror(code));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, ::freeaddrinfo);
  const int fd = ::socket(found->ai_family, SOCK_STREAM, 0);
  const int on = 1;
  if (fd < 0 || ::setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      ::bind(fd, found->ai_addr, found->ai_addrlen) != 0 || ::listen(fd, SOMAXCONN) != 0) {
    throwSystemError("listen on", address);
  }
  return fd;
}

/// Raises the limit on open files, and leaves a quarter of it for the requests' work.
unsigned connectionLimit() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  const rlimit raised{std::max(files.rlim_cur, std::min(files.rlim_max, 2 * kMaxConnections)),
                      files.rlim_max};
  if (::setrlimit(RLIMIT_NOFILE, &raised) == 0) files = raised;
  return static_cast<unsigned>(std::min(kMaxConnections, files.rlim_cur / 4 * 3));
}

std::array<int, 2> stopPipe{};

void noteSignal(int signal) {
  const int interrupted = errno;
  std::ignore = ::write(stopPipe[1], signal == SIGHUP ? "h" : "s", 1);
  errno = interrupted;
}

}  // namespace

class WebServer::Daemon {
 public:
  Daemon(WebOptions options, Handlers handlers)
      : options_(std::move(options)), handlers_(std::move(handlers)) {
    std::signal(SIGPIPE, SIG_IGN);
    const bool tls = !options_.certificate.empty();
    daemon_ = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC | (tls ? MHD_USE_TLS : 0),
        0, nullptr, nullptr, onRequest, this, MHD_OPTION_LISTEN_SOCKET, listeningSocket(options_),
        MHD_OPTION_CONNECTION_LIMIT, maxConnections_, MHD_OPTION_CONNECTION_MEMORY_LIMIT, kConnectionBytes,
        MHD_OPTION_NOTIFY_COMPLETED, onCompleted, this, MHD_OPTION_NOTIFY_CONNECTION, onConnection, this,
        tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, options_.certificate.c_str(),
        MHD_OPTION_HTTPS_MEM_KEY, options_.privateKey.c_str(), MHD_OPTION_HTTPS_PRIORITIES, kTlsVersions,
        MHD_OPTION_END);
    if (daemon_ == nullptr) {
      throw Error(tls ? "cannot start TLS: the certificate and its key must be PEM, and belong together"
                      : "cannot start the HTTP server");
    }
    watchdog_ = std::thread([this] { cutSlowConnections(); });
  }

  ~Daemon() {
    const File listening(MHD_quiesce_daemon(daemon_), "the listening socket");
    {
      std::unique_lock lock(mutex_);
      stopping_ = true;
      changed_.notify_all();
      changed_.wait_for(lock, options_.requestTime, [this] { return answering_ == 0; });
    }
    watchdog_.join();
    MHD_stop_daemon(daemon_);
  }

  std::string url() const {
    sockaddr_storage address{};
    socklen_t size = sizeof address;
    std::array<char, NI_MAXSERV> port{};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    ::getsockname(MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_LISTEN_FD)->listen_fd, generic, &size);
    ::getnameinfo(generic, size, nullptr, 0, port.data(), port.size(), NI_NUMERICSERV);
    return (options_.certificate.empty() ? "http://" : "https://") +
           (contains(options_.host, ":") ? "[" + options_.host + "]" : options_.host) + ":" + port.data();
  }

  void replaceCertificate(TlsCertificate certificate) {
    const std::lock_guard lock(mutex_);
    renewed_.push_back(std::move(certificate));
  }

 private:
  static int socketOf(MHD_Connection* connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
  }

  /// The library's own timeout starts again with each byte, so it would let a trickle go on for ever.
  void cutSlowConnections() {
    std::unique_lock lock(mutex_);
    const auto pause = std::max(options_.requestTime / 30, std::chrono::milliseconds(100));
    while (!changed_.wait_for(lock, pause, [this] { return stopping_; })) {
      const auto now = Clock::now();
      for (const auto& [connection, watch] : watches_) {
        if (now > watch.deadline) ::shutdown(watch.socket, SHUT_RDWR);
      }
    }
  }

  static void onConnection(void* self, MHD_Connection* connection, void** /*own*/,
                           MHD_ConnectionNotificationCode code) {
    auto& daemon = *static_cast<Daemon*>(self);
    const std::lock_guard lock(daemon.mutex_);
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
      daemon.watches_[connection] = {socketOf(connection), Clock::now() + daemon.options_.requestTime};
      // The library cannot replace its own certificate, and has not begun the handshake yet.
      if (!daemon.renewed_.empty()) {
        daemon.renewed_.back().presentOn(
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session);
      }
    } else {
      daemon.watches_.erase(connection);
    }
    daemon.crowded_ = daemon.watches_.size() > daemon.maxConnections_ - daemon.maxConnections_ / 8;
  }

  static void onCompleted(void* self, MHD_Connection* /*connection*/, void** state,
                          MHD_RequestTerminationCode /*code*/) {
    auto& daemon = *static_cast<Daemon*>(self);
    const std::unique_ptr<Exchange> exchange(static_cast<Exchange*>(std::exchange(*state, nullptr)));
    if (!exchange) return;
    daemon.keptBytes_ -= exchange->kept;
    const std::lock_guard lock(daemon.mutex_);
    if (exchange->answering && --daemon.answering_ == 0 && daemon.stopping_) daemon.changed_.notify_all();
  }

  static MHD_Result onRequest(void* self, MHD_Connection* connection, const char* path, const char* method,
                              const char* /*version*/, const char* bytes, std::size_t* count, void** state) {
    auto& daemon = *static_cast<Daemon*>(self);
    if (*state == nullptr) {
      auto* exchange = new Exchange{{method, path}};
      *state = exchange;
      return daemon.begin(connection, *exchange);
    }
    auto& exchange = *static_cast<Exchange*>(*state);
    if (*count > 0) return daemon.receive(exchange, {bytes, std::exchange(*count, 0)});
    return daemon.finish(connection, exchange);
  }

  template <class Handler, class Request>
  static std::optional<WebReply> guarded(const Handler& handler, Request& request) {
    try {
      return handler(request);
    } catch (const std::exception& error) {
      printError(error.what());
      return WebReply::refusal(503, "unavailable", "the server could not do this now; its log says why",
                               "retry");
    }
  }

  WebReply tooLarge(const WebRequest& request, std::size_t bytes) const {
    const auto refuse = [&](const WebRequest& refused) {
      if (handlers_.oversized) handlers_.oversized(refused, bytes);
      return WebReply::refusal(413, "body_too_large",
                               "a body may have at most " + std::to_string(options_.maxBodyBytes) + " bytes");
    };
    return *guarded(refuse, request);
  }

  MHD_Result begin(MHD_Connection* connection, Exchange& exchange) {
    const auto keep = [](void* request, MHD_ValueKind /*kind*/, const char* name, const char* value) {
      static_cast<WebRequest*>(request)->headers[lowercased(name)] = value == nullptr ? "" : value;
      return MHD_YES;
    };
    MHD_get_connection_values(connection, MHD_HEADER_KIND, keep, &exchange.request);
    const auto keepArgument = [](void* request, MHD_ValueKind /*kind*/, const char* name, const char* value) {
      static_cast<WebRequest*>(request)->query[name] = value == nullptr ? "" : value;
      return MHD_YES;
    };
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, keepArgument, &exchange.request);
    exchange.refusal = guarded(handlers_.screen, exchange.request);
    const auto declared =
        static_cast<std::size_t>(parseInteger(exchange.request.header("content-length")).value_or(0));
    if (declared <= options_.maxBodyBytes) return MHD_YES;
    if (!exchange.refusal) exchange.refusal = tooLarge(exchange.request, declared);
    // A client that is still sending may miss an answer that comes first.
    const bool waits = !exchange.request.header("expect").empty();
    return waits || declared > 2 * options_.maxBodyBytes ? reply(connection, *exchange.refusal) : MHD_YES;
  }

  MHD_Result receive(Exchange& exchange, std::string_view bytes) {
    exchange.received += bytes.size();
    if (exchange.refusal)
      return exchange.received / kDiscardedLimits > options_.maxBodyBytes ? MHD_NO : MHD_YES;
    if (exchange.received > options_.maxBodyBytes) {
      exchange.refusal = tooLarge(exchange.request, exchange.received);
    } else if (keptBytes_ > kBodiesAtOnce * std::max(options_.maxBodyBytes, WebOptions().maxBodyBytes)) {
      exchange.refusal = WebReply::refusal(503, "busy", "too many bodies are arriving at once", "retry");
    } else {
      exchange.request.body += bytes;
      exchange.kept += bytes.size();
      keptBytes_ += bytes.size();
      return MHD_YES;
    }
    std::string().swap(exchange.request.body);
    keptBytes_ -= std::exchange(exchange.kept, 0);
    return MHD_YES;
  }

  MHD_Result finish(MHD_Connection* connection, Exchange& exchange) {
    {
      const std::lock_guard lock(mutex_);
      if (stopping_) return MHD_NO;
      watches_[connection].deadline = Clock::time_point::max();
      exchange.answering = true;
      ++answering_;
    }
    return reply(connection,
                 *(exchange.refusal ? exchange.refusal : guarded(handlers_.answer, exchange.request)));
  }

  struct Flow {
    Daemon* daemon;
    MHD_Connection* connection;
    WebStream stream;
    std::string piece;
    std::size_t sent = 0;
  };

  /// False when the stream is over. The time that the client has to take a piece starts when there is one.
  bool awaitPiece(Flow& flow) {
    setDeadline(flow.connection, Clock::time_point::max());
    for (auto pause = std::chrono::milliseconds(0); !hasHungUp(socketOf(flow.connection));
         pause = kStreamPause) {
      if (std::unique_lock lock(mutex_); changed_.wait_for(lock, pause, [this] { return stopping_; })) break;
      auto piece = flow.stream();
      if (!piece) break;
      if (piece->empty()) continue;
      flow.piece = std::move(*piece);
      flow.sent = 0;
      break;
    }
    setDeadline(flow.connection, Clock::now() + options_.requestTime);
    return flow.sent < flow.piece.size();
  }

  static ssize_t onRead(void* state, std::uint64_t /*position*/, char* buffer, std::size_t room) {
    auto& flow = *static_cast<Flow*>(state);
    try {
      if (flow.sent == flow.piece.size() && !flow.daemon->awaitPiece(flow))
        return MHD_CONTENT_READER_END_OF_STREAM;
    } catch (const std::exception& error) {
      printError(error.what());
      return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    const std::size_t count = flow.piece.copy(buffer, room, flow.sent);
    flow.sent += count;
    return static_cast<ssize_t>(count);
  }

  MHD_Response* responseFor(MHD_Connection* connection, WebReply& reply) {
    if (!reply.stream)
      return MHD_create_response_from_buffer(reply.body.size(), reply.body.data(), MHD_RESPMEM_MUST_COPY);
    return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, kConnectionBytes / 4, onRead,
                                             new Flow{this, connection, std::move(reply.stream)},
                                             [](void* flow) { delete static_cast<Flow*>(flow); });
  }

  void setDeadline(MHD_Connection* connection, Clock::time_point deadline) {
    const std::lock_guard lock(mutex_);
    watches_[connection].deadline = deadline;
  }

  MHD_Result reply(MHD_Connection* connection, WebReply reply) {
    setDeadline(connection, Clock::now() + options_.requestTime);
    if (handlers_.replied) handlers_.replied(reply);
    const std::unique_ptr<MHD_Response, void (*)(MHD_Response*)> response(responseFor(connection, reply),
                                                                          MHD_destroy_response);
    reply.headers.emplace("Content-Type", reply.contentType);
    // Idle connections must leave room for those that have something to send.
    if (crowded_) reply.headers.emplace("Connection", "close");
    for (const auto& [name, value] : reply.headers)
      MHD_add_response_header(response.get(), name.c_str(), value.c_str());
    return MHD_queue_response(connection, reply.status, response.get());
  }

  struct Watch {
    int socket = -1;
    Clock::time_point deadline;
  };

  const WebOptions options_;
  const Handlers handlers_;
  const unsigned maxConnections_ = connectionLimit();
  std::atomic<bool> crowded_ = false;
  std::atomic<std::size_t> keptBytes_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<MHD_Connection*, Watch> watches_;
  std::vector<TlsCertificate> renewed_;  ///< All are kept, since a connection may still use an earlier one.
  int answering_ = 0;
  bool stopping_ = false;
  MHD_Daemon* daemon_ = nullptr;
  std::thread watchdog_;
};

WebServer::WebServer(const WebOptions& options, Handlers handlers)
    : daemon_(std::make_unique<Daemon>(options, std::move(handlers))) {}

WebServer::~WebServer() = default;

std::string WebServer::url() const {
  return daemon_->url();
}

void WebServer::replaceCertificate(const std::string& chain, const std::string& privateKey) {
  TlsCertificate certificate(chain, privateKey);
  if (!certificate.validNow()) throw Error("the certificate has expired, or is not valid yet");
  daemon_->replaceCertificate(std::move(certificate));
}

std::string_view WebRequest::header(std::string_view name) const {
  return valueIn(headers, name);
}

std::string_view WebRequest::argument(std::string_view name) const {
  return valueIn(query, name);
}

WebReply WebReply::refusal(unsigned status, std::string_view code, std::string_view message,
                           std::string_view disposition) {
  return {status, jsonObject([&](JsonWriter& out) {
            out.field("code", code).field("error", message);
            if (!disposition.empty()) out.field("deliveryDisposition", disposition);
          })};
}

void WebOptions::listenOn(std::string_view address) {
  const auto colon = address.rfind(':');
  const auto number = parseInteger(address.substr(colon + 1));
  if (!number || *number < 0 || *number > 65535 || colon == 0) {
    throw usageError("--listen must be HOST:PORT, such as 127.0.0.1:4983");
  }
  port = static_cast<int>(*number);
  if (colon == std::string_view::npos) return;
  host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
}

StopSignal::StopSignal(OnHangUp onHangUp) {
  if (::pipe(stopPipe.data()) != 0) throwSystemError("create", "a pipe");
  std::signal(SIGINT, noteSignal);
  std::signal(SIGTERM, noteSignal);
  if (onHangUp == OnHangUp::Reload) std::signal(SIGHUP, noteSignal);
}

StopSignal::Asked StopSignal::wait() const {
  char byte = 0;
  while (::read(stopPipe[0], &byte, 1) < 0 && errno == EINTR) {
  }
  return byte == 'h' ? Asked::Reload : Asked::Stop;
}

}  // namespace tacet
