#include <poll.h>
#include <sys/stat.h>

#include <fstream>

#include "tests/serve/ingest_sandbox.h"

namespace tacet::test {
namespace {

TEST_F(Ingest, RefusesTooMuchOrTooFast) {
  startServer({"--max-body-bytes", "65536", "--max-rate", "5"});
  join("ann");
  EXPECT_EQ(answerTo(std::string(65'537, ' ')), "413 body_too_large");
  EXPECT_EQ(answerTo(std::string(200'000, ' '), {"Transfer-Encoding: chunked"}), "413 body_too_large");
  std::string many = R"({"events":[{})";
  for (int events = 0; events < 10'000; ++events) many += ",{}";
  EXPECT_EQ(answerTo(many + "]}"), "413 too_many_records");
  std::string answer;
  for (int requests = 0; requests < 500 && !answer.starts_with("429"); ++requests)
    answer = answerTo(bodyOf({}));
  EXPECT_EQ(answer, "429 rate_limited retry");
}

TEST_F(Ingest, ARequestThatTricklesInIsCutOff) {
  startServer({"--request-timeout-ms", "500"});
  const File trickle = connect();
  trickle.write("POST /api/ingest HTTP/1.1\r\nX-Slow: ");
  int bytes = 0;
  // A byte every 50 ms, until the server hangs up.
  for (pollfd hangUp{trickle.fd(), POLLRDHUP}; bytes < 600 && ::poll(&hangUp, 1, 50) == 0; ++bytes)
    ::send(trickle.fd(), "x", 1, MSG_NOSIGNAL);
  EXPECT_LT(bytes, 600);
}

TEST_F(Ingest, AHundredIncidentsOfOneKindHideNoOther) {
  join("ann");
  flush();
  const std::string line = linesOf(logPath())[1];
  for (int store = 0; store < 101; ++store)
    EXPECT_EQ(answerTo(bodyOf({line}), {"x-tacet-store: " + std::to_string(store)}), "409 other_store pause");
  EXPECT_EQ(answerTo(bodyOf({edited(line, "startup", "resume")})), "409 conflict");
  EXPECT_EQ(askServer({"fleet"})["machines"].at(0)["conflicts"].items().size(), 101U);
  EXPECT_EQ(flagsOf("ann"), R"(["conflict","other_store"])");
  EXPECT_EQ(flagsOf("ann", {"--since", "2999-01-01"}), R"(["conflict"])");
}

TEST_F(Ingest, AnOptionOutsideItsRangeIsAUsageError) {
  for (const auto& [option, value] :
       std::multimap<std::string, std::string>{{"--max-body-bytes", "1023"},
                                               {"--max-body-bytes", "67108865"},
                                               {"--max-rate", "0"},
                                               {"--max-rate", "1000001"},
                                               {"--request-timeout-ms", "99"},
                                               {"--request-timeout-ms", "600001"},
                                               {"--listen", "65536"},
                                               {"--tls-cert", "missing.pem"}}) {
    const RunResult result = onServer({"serve", option, value});
    EXPECT_EQ(result.status, 2) << option << " " << value;
    EXPECT_THAT(result.err, HasSubstr(option));
  }
  EXPECT_EQ(onServer({"serve", "key", "add", "--tenant", "acme", "--quota", "0"}).status, 2);
  EXPECT_EQ(onServer({"serve", "key", "add", "--tenant", "../acme"}).status, 2);
  join("ann");
  EXPECT_EQ(tacet({"flush", "--timeout", "601"}).status, 2);
}

TEST_F(Ingest, TakesTenThousandEventsAndFourMebibytesAndNoMore) {
  join("ann");
  const std::string line = linesOf(layout().ledger()).back();
  const std::string body = bodyOf({line});
  EXPECT_EQ(answerTo(body + std::string((4 << 20) - body.size(), ' ')), "200");
  EXPECT_EQ(answerTo(body + std::string((4 << 20) - body.size() + 1, ' ')), "413 body_too_large");
  EXPECT_EQ(answerTo(bodyOf(Strings(10'000, line))), "200");
  EXPECT_EQ(answerTo(bodyOf(Strings(10'001, line))), "413 too_many_records");
  EXPECT_EQ(answerTo(bodyOf({edited(line, R"("seq":2)", R"("seq":281474976710657)")})), "400 malformed");
  EXPECT_EQ(replicated(), Strings{line});
}

TEST_F(Ingest, FortyEightMebibytesOfUnfinishedBodiesMakeTheNextARetry) {
  startServer({"--max-rate", "1000000"});
  join("ann");
  const auto answers = [this](const std::string& wanted) {
    for (int tries = 0; tries < 5000; ++tries) {
      if (answerTo(bodyOf({})) == wanted) return true;
    }
    return false;
  };
  std::vector<File> senders;
  // Twelve of these stay under the limit, and the last passes it with its last byte.
  for (int bodies = 0; bodies < 13; ++bodies) {
    senders.emplace_back(connect()).write(
        "POST /api/ingest HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer " + variables["TACET_INGEST_KEY"] +
        "\r\nContent-Length: 4194304\r\n\r\n" + std::string(bodies < 12 ? (4 << 20) - 1 : 13, ' '));
  }
  EXPECT_TRUE(answers("503 busy retry"));
  senders.clear();
  EXPECT_TRUE(answers("200"));
}

TEST_F(Ingest, ConnectionsAreKeptUntilTheyNearThreeQuartersOfTheOpenFiles) {
  const std::string pipe = root + "/announcement";
  ::mkfifo(pipe.c_str(), 0600);
  server.emplace(
      Strings{"sh", "-c",
              R"(ulimit -n 256; exec "$1" serve --json --listen 0 --request-timeout-ms 600000 >"$0")", pipe,
              programPath("tacet")},
      serverVariables, project);
  std::string line;
  std::getline(std::ifstream(pipe), line);
  url = JsonDocument(line)["url"].text();
  const auto ask = [](const File& socket) {
    socket.write("HEAD /healthz HTTP/1.1\r\nHost: test\r\n\r\n");
    std::string head;
    for (char byte = 0; !head.ends_with("\r\n\r\n") && ::read(socket.fd(), &byte, 1) == 1;) head += byte;
    return head;
  };
  std::vector<File> idle;
  while (idle.size() < 168) idle.push_back(connect());
  EXPECT_THAT(ask(idle.back()), ::testing::AllOf(HasSubstr(" 200 "), ::testing::Not(HasSubstr("close"))));
  while (idle.size() < 192) idle.push_back(connect());
  char byte = 0;
  EXPECT_LE(::read(connect().fd(), &byte, 1), 0);
  EXPECT_THAT(ask(idle.back()), ::testing::AllOf(HasSubstr(" 200 "), HasSubstr("Connection: close")));
}

}  // namespace
}  // namespace tacet::test
