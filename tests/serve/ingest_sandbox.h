#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/team_sandbox.h"

namespace tacet::test {

inline std::string edited(std::string line, std::string_view from, std::string_view to) {
  return line.replace(line.find(from), from.size(), to);
}

class Ingest : public TeamSandbox {
 protected:
  /// The status, the code and the disposition.
  std::string answerTo(const std::string& body, const Strings& headers = {}) const {
    const HttpResponse response = post("/api/ingest", body, headers);
    const auto json = JsonDocument::tryParse(response.body);
    const auto word = [&](const char* name) {
      return json && (*json)[name].given() ? " " + std::string((*json)[name].text()) : "";
    };
    return std::to_string(response.status) + word("code") + word("deliveryDisposition");
  }

  File connect() const {
    File socket(::socket(AF_INET, SOCK_STREAM, 0), "a socket");
    sockaddr_in address{AF_INET,
                        htons(static_cast<std::uint16_t>(std::stoi(url.substr(url.rfind(':') + 1)))),
                        {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(::connect(socket.fd(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
    return socket;
  }

  std::string get(const std::string& path) const {
    const File socket = connect();
    socket.write("GET " + path + " HTTP/1.0\r\n\r\n");
    std::string text;
    std::array<char, 4096> buffer{};
    for (ssize_t got = 0; (got = ::read(socket.fd(), buffer.data(), buffer.size())) > 0;)
      text.append(buffer.data(), got);
    return text;
  }

  std::string circuit() const {
    return std::string(tacet({"spool", "status", "--json"}).json()["circuit"]["code"].text());
  }
};

}  // namespace tacet::test
