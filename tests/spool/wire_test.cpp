#include "config/text.h"
#include "tests/spool/spool_sandbox.h"

namespace tacet::test {
namespace {

using Wire = SpoolSandbox;

TEST_F(Wire, CarriesTheKeyTheDeliveryHeaderAndTheSameBytesOnARetry) {
  server.answer({500});
  send("SessionStart", R"("source":"startup")");
  sendLive();
  spool({"drain"});
  const auto requests = server.requests();
  ASSERT_EQ(requests.size(), 2U);
  EXPECT_EQ(requests[0].path, "/api/ingest");
  EXPECT_EQ(requests[0].headers.at("authorization"), "Bearer KEYCANARY");
  EXPECT_EQ(requests[0].headers.at("x-veritio-delivery"), "live-v1");
  EXPECT_EQ(requests[1].headers.at("x-veritio-delivery"), "replay-v1");
  EXPECT_EQ(requests[0].body, requests[1].body);
  EXPECT_EQ(linesIn(requests[0]), stored());

  const JsonDocument body(requests[0].body);
  EXPECT_EQ(column(body["edges"], "relation"), Strings{"caused_by"});
  EXPECT_EQ(body["edges"].at(0)["to"]["id"].text(), "local_developer");
}

TEST_F(Wire, IsValidAgainstVeritiosSchemasAndHoldsNoContent) {
  const std::string schemas = sharedPath("public/veritio/schemas");
  if (schemas.empty()) GTEST_SKIP() << "Veritio's schemas are not beside the source tree";
  REQUIRE_OR_SKIP(pathExists("/usr/bin/jsonschema"), "python3-jsonschema is not installed");
  replay("claude-full");
  shell("git init -q; echo 1 >a; echo 1 >b; git add .; git commit -qm CANARY");
  send("UserPromptSubmit", R"("prompt":"CANARY")");
  send("PreToolUse", bashCall("work"));
  shell("echo 2 >a; rm b; echo 3 >CANARY; git commit -qam CANARY");
  send("PostToolUse", bashCall("work"));
  send("Stop");
  spool({"pause", "--reason", "audit"});
  spool({"resume", "--acknowledge", "over"});
  tacet({"settle"});
  EXPECT_EQ(spool({"drain", "--backfill"}).status, 0);
  EXPECT_EQ(delivered(), stored());

  for (const std::string kind : {"event", "edge"}) {
    Strings command{"/usr/bin/jsonschema"};
    std::set<std::string> ids;
    for (const MockRequest& request : server.requests()) {
      EXPECT_FALSE(contains(request.body, "CANARY"));
      const JsonDocument body(request.body);
      for (const Json item : body[kind + "s"].items()) {
        const std::string id(item["id"].text());
        EXPECT_TRUE(ids.insert(id).second) << id;
        for (const auto& [name, value] : item["metadata"].members()) {
          for (const char* redacted :
               {"password", "secret", "token", "apikey", "authorization", "email", "phone", "ssn"}) {
            EXPECT_FALSE(contains(lowercased(name), redacted)) << name;
          }
        }
        writeText(root + "/" + id, item.canonical());
        command.insert(command.end(), {"-i", root + "/" + id});
      }
    }
    command.push_back(schemas + "/" + kind + ".schema.json");
    const RunResult checked = run(command);
    EXPECT_EQ(checked.status, 0) << checked.err;
    EXPECT_GT(ids.size(), 30U);
  }
}

TEST_F(Wire, AnImportedEventIsDatedByItsSource) {
  ASSERT_EQ(tacet({"import", sourcePath("tests/fixtures/transcripts/claude-shell-edges")}).status, 0);
  ASSERT_EQ(spool({"drain", "--backfill"}).status, 0);
  int imported = 0;
  for (const MockRequest& request : server.requests()) {
    const JsonDocument body(request.body);
    for (const Json event : body["events"].items()) {
      const Record record = decodeRecord(event["metadata"]["record"].text()).value_or(Record{});
      if (record.occurredAt() == record.at) continue;
      EXPECT_EQ(event["occurredAt"].text(), record.occurredAt().text());
      ++imported;
    }
  }
  EXPECT_GT(imported, 5);
}

TEST_F(Wire, HttpsIsVerifiedAgainstTheCaFile) {
  shell(
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem "
      "-subj /CN=test -addext subjectAltName=IP:127.0.0.1");
  MockServer secure(project + "/cert.pem", project + "/key.pem");
  variables["TACET_INGEST_URL"] = secure.url();
  call();
  sendLive();
  EXPECT_EQ(status()["lastOutcome"]["cause"].text(), "tls");
  EXPECT_THAT(spool({"drain"}).out, HasSubstr("TACET_INGEST_CA_FILE"));
  EXPECT_EQ(secure.requests().size(), 0U);

  variables["TACET_INGEST_CA_FILE"] = project + "/cert.pem";
  EXPECT_EQ(spool({"drain"}).status, 0);
  EXPECT_EQ(linesIn(secure.requests().at(0)), stored());
}

TEST_F(Wire, PlainHttpOffLoopbackNeedsASettingAndThenObeysTheProxy) {
  variables["TACET_INGEST_URL"] = "http://ingest.invalid/api/ingest";
  variables["http_proxy"] = server.url();
  EXPECT_THAT(call().err, HasSubstr("must use https"));
  variables["TACET_INGEST_ALLOW_HTTP"] = "true";
  EXPECT_EQ(spool({"drain", "--backfill"}).status, 0);
  EXPECT_EQ(server.requests().at(0).path, "http://ingest.invalid/api/ingest");
}

TEST_F(Wire, PlainHttpOnLoopbackNeverGoesThroughAProxy) {
  MockServer proxy;
  variables["http_proxy"] = proxy.url();
  for (const char* allowed : {"false", "true"}) {
    variables["TACET_INGEST_ALLOW_HTTP"] = allowed;
    call();
    sendLive();
  }
  EXPECT_EQ(proxy.requests().size(), 0U);
  EXPECT_EQ(delivered(), stored());
}

}  // namespace
}  // namespace tacet::test
