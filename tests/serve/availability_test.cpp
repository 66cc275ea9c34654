// What the server goes on serving through: a renewed certificate, a hang-up, and a machine that is stuck.

#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <future>

#include "store/machine.h"
#include "tests/serve/ingest_sandbox.h"

namespace tacet::test {
namespace {

class Availability : public Ingest {
 protected:
  void makeCertificate(const std::string& name) const {
    shell(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem "
        "-subj /CN=" +
        name + " 2>&1");
  }

  /// Starts a server whose messages the test can wait for.
  void serve(const std::string& options) {
    const std::string pipe = root + "/messages";
    ::mkfifo(pipe.c_str(), 0600);
    server.emplace(
        Strings{"sh", "-c", R"(exec "$0" serve --json --listen 127.0.0.1:0 )" + options + R"( >"$1" 2>&1)",
                programPath("tacet"), pipe},
        serverVariables, project);
    messages_.open(pipe);
    url = JsonDocument(nextMessage())["url"].text();
  }

  std::string hangUp() {
    ::kill(server->pid(), SIGHUP);
    return nextMessage();
  }

  RunResult handshake(const std::string& version) const {
    return run({"openssl", "s_client", "-connect", url.substr(url.find("//") + 2), version, "-cipher",
                "ALL:@SECLEVEL=0"});
  }

 private:
  std::string nextMessage() {
    std::string line;
    std::getline(messages_, line);
    return line;
  }

  std::ifstream messages_;
};

TEST_F(Availability, SpeaksNoTlsBelow12BeforeOrAfterAReload) {
  makeCertificate("first");
  serve("--tls-cert cert.pem --tls-key key.pem");
  for (int round = 0; round < 2; ++round) {
    for (const char* version : {"-tls1", "-tls1_1"})
      EXPECT_THAT(handshake(version).out, HasSubstr("no peer certificate"));
    for (const char* version : {"-tls1_2", "-tls1_3"})
      EXPECT_THAT(handshake(version).out, HasSubstr("BEGIN CERTIFICATE"));
    EXPECT_THAT(hangUp(), HasSubstr("reloaded"));
  }
}

TEST_F(Availability, AHangUpBringsInAGoodCertificateAndNoBadOne) {
  makeCertificate("first");
  serve("--tls-cert cert.pem --tls-key key.pem");
  makeCertificate("second");
  EXPECT_THAT(handshake("-tls1_3").out, HasSubstr("first"));
  EXPECT_THAT(hangUp(), HasSubstr("reloaded"));
  EXPECT_THAT(handshake("-tls1_3").out, HasSubstr("second"));

  for (const char* spoil : {"openssl genpkey -algorithm ed25519 -out key.pem", "truncate -s 200 cert.pem",
                            "rm key.pem", ": > cert.pem",
                            "touch index; echo 01 > serial; printf "
                            "'[ca]\\ndefault_ca=c\\n[c]\\ndatabase=index\\nserial=serial\\npolicy=p\\n[p]"
                            "\\ncommonName=supplied\\n' > ca.cnf; "
                            "openssl req -new -key key.pem -subj /CN=expired | openssl ca -batch -config "
                            "ca.cnf -selfsign -keyfile key.pem -md sha256 "
                            "-in /dev/stdin -outdir . -notext -startdate 200101000000Z -enddate "
                            "200102000000Z -out cert.pem 2>&1"}) {
    makeCertificate("third");
    shell(spoil);
    EXPECT_THAT(hangUp(), HasSubstr("kept the old certificate: ")) << spoil;
    EXPECT_THAT(handshake("-tls1_3").out, HasSubstr("second")) << spoil;
  }
  ::kill(server->pid(), SIGTERM);
  EXPECT_EQ(server->wait().status, 0);
}

TEST_F(Availability, AHangUpWithoutTlsChangesNothing) {
  serve("");
  EXPECT_THAT(hangUp(), HasSubstr("no certificate"));
  EXPECT_THAT(get("/healthz"), HasSubstr(" 200 "));
}

TEST_F(Availability, OneMachinesLockHoldsUpOnlyThatMachine) {
  join("ann");
  flush();
  turn();
  const std::string body = bodyOf(linesOf(logPath()));
  const Machine ann = listMachines(Layout(root + "/server")).front();
  const std::string store = "x-tacet-store: " + ann.id.text();
  std::optional<File> lock = openLocked(ann.layout.root() + "/lock", std::chrono::seconds(30));
  const auto deliver = [&, address = url, key = variables["TACET_INGEST_KEY"]] {
    const HttpRequest request{address + "/api/ingest", {store, "Authorization: Bearer " + key}, body};
    return HttpClient({.url = address}).post(request, std::chrono::minutes(1)).status;
  };
  std::array waiting{std::async(std::launch::async, deliver), std::async(std::launch::async, deliver)};

  EXPECT_EQ(answerTo(body, {"x-tacet-store: abc123"}), "409 other_store pause");
  EXPECT_EQ(post("/latest-checkpoint", "").status, 200);
  variables["TACET_INGEST_KEY"] = addKey({"--tenant", "acme", "--actor", "ann"});
  EXPECT_EQ(answerTo(body, {store}), "503 unavailable retry") << "her next key cannot take over yet";
  join("bob");
  turn();
  flush();
  EXPECT_EQ(tacet({"verify", "--online"}).status, 0);
  for (const char* path : {"/healthz", "/metrics"}) EXPECT_THAT(get(path), HasSubstr(" 200 "));
  EXPECT_EQ(askServer({"fleet"})["machines"].items().size(), 2U);
  askServer({"erase", "--session", "bob", "--reason", "request", "--yes"});

  lock.reset();
  for (auto& answer : waiting) EXPECT_THAT(answer.get(), ::testing::AnyOf(200, 503));
  EXPECT_EQ(deliver(), 200);
}

}  // namespace
}  // namespace tacet::test
