#pragma once

// An HTTP server with every resource bounded: connections, headers, one body, all bodies together, and the
// time that a client may take. libmicrohttpd does the protocol, with a thread for each connection.

#include <chrono>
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

  std::string_view header(std::string_view name) const;
};

struct WebReply {
  unsigned status = 200;
  std::string body;
  std::string contentType = "application/json";
  std::map<std::string, std::string> headers;

  /// `{"code":…,"error":…}`, with the `deliveryDisposition` if one is given.
  static WebReply refusal(unsigned status, std::string_view code, std::string_view message,
                          std::string_view disposition = {});
};

struct WebOptions {
  std::string host = "127.0.0.1";
  int port = 0;             ///< Any that is free.
  std::string certificate;  ///< PEM text. With it, the server speaks TLS only.
  std::string privateKey;
  std::size_t maxBodyBytes = 4 << 20;
  std::chrono::milliseconds requestTime{
      30'000};  ///< To send one whole request, counted from the last answer.

  /// Reads `HOST:PORT`, `[V6]:PORT` or `PORT`. Throws a usage error.
  void listenOn(std::string_view address);
};

class WebServer {
 public:
  /// Both are called on many threads. `screen` sees the headers alone, and its reply spares keeping the body.
  struct Handlers {
    std::function<std::optional<WebReply>(const WebRequest&)> screen;
    std::function<WebReply(WebRequest&)> answer;
    std::function<void(const WebReply&)> replied;
  };

  /// Listens on return.
  WebServer(const WebOptions& options, Handlers handlers);
  /// Stops listening, and lets the requests that have arrived finish.
  ~WebServer();

  std::string url() const;

 private:
  class Daemon;
  std::unique_ptr<Daemon> daemon_;
};

/// Holds SIGINT and SIGTERM back from every thread that is started later, until `wait` takes one.
class StopSignal {
 public:
  StopSignal();
  void wait() const;
};

}  // namespace tacet
