#pragma once

// An HTTP server with every resource bounded: connections, headers, one body, all bodies together, and the
// time that a client may take. libmicrohttpd does the protocol, with a thread for each connection.

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tacet {

struct WebRequest {
  std::string method;
  std::string path;
  std::map<std::string, std::string, std::less<>> headers;  ///< By lowercase name.
  std::string body;
  std::map<std::string, std::string, std::less<>> query;  ///< Decoded. The last of a name counts.

  // Empty if it was not given.
  std::string_view header(std::string_view name) const;
  std::string_view argument(std::string_view name) const;
};

/// Gives what there is to send by now, which may be "", or nothing once the body has ended. It must not wait:
/// it is asked again a few times a second, until the client leaves or the server stops.
using WebStream = std::function<std::optional<std::string>()>;

struct WebReply {
  unsigned status = 200;
  std::string body;
  std::string contentType = "application/json";
  std::map<std::string, std::string> headers;
  WebStream stream;  ///< In the place of `body`.

  /// `{"code":…,"error":…}`, with the `deliveryDisposition` if one is given.
  static WebReply refusal(unsigned status, std::string_view code, std::string_view message,
                          std::string_view disposition = {});
};

struct WebOptions {
  std::string host = "127.0.0.1";
  int port = 0;             ///< Any that is free.
  std::string certificate;  ///< PEM text. With it, the server speaks only TLS 1.2 and 1.3.
  std::string privateKey;
  std::size_t maxBodyBytes = 4 << 20;
  std::chrono::milliseconds requestTime{
      30'000};  ///< To send one whole request, counted from the last answer.

  /// Reads `HOST:PORT`, `[V6]:PORT` or `PORT`. Throws a usage error.
  void listenOn(std::string_view address);
};

class WebServer {
 public:
  /// All are called on many threads. `screen` sees the headers alone, and its reply spares keeping the body.
  struct Handlers {
    std::function<std::optional<WebReply>(const WebRequest&)> screen;
    std::function<WebReply(WebRequest&)> answer;
    std::function<void(const WebReply&)> replied;
    /// A request that passed `screen` is refused for its body, which has at least that many bytes.
    std::function<void(const WebRequest&, std::size_t bytes)> oversized;
  };

  /// Listens on return.
  WebServer(const WebOptions& options, Handlers handlers);
  /// Stops listening, and lets the requests that have arrived finish.
  ~WebServer();

  std::string url() const;
  /// For the connections that follow, if it speaks TLS. Throws, with nothing changed, for a certificate that
  /// cannot be loaded or is not valid now.
  void replaceCertificate(const std::string& chain, const std::string& privateKey);

 private:
  class Daemon;
  std::unique_ptr<Daemon> daemon_;
};

enum class OnHangUp : std::uint8_t { Die, Reload };

/// Catches SIGINT and SIGTERM from here on. They are not blocked, since a child process would inherit that.
class StopSignal {
 public:
  enum class Asked : std::uint8_t { Stop, Reload };

  explicit StopSignal(OnHangUp onHangUp = OnHangUp::Die);
  /// Returns once a signal that it catches has come.
  Asked wait() const;
};

}  // namespace tacet
