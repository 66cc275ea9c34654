#include <csignal>
#include <random>

#include "config/text.h"
#include "tests/serve/ingest_sandbox.h"
#include "tests/support/mock_server.h"

namespace tacet::test {
namespace {

TEST_F(Ingest, BatchesInAnyOrderAndRepeatsRebuildTheExactLogs) {
  join("ann");
  for (int turns = 0; turns < 8; ++turns) turn();
  Strings lines = linesOf(layout().ledger());
  std::ranges::copy(linesOf(logPath()), std::back_inserter(lines));
  Strings shuffled = lines;
  shuffled.insert(shuffled.end(), lines.begin(), lines.end());
  std::ranges::shuffle(shuffled, std::mt19937(7));
  for (auto batch = shuffled.begin(); batch != shuffled.end(); batch += 2)
    EXPECT_EQ(answerTo(bodyOf({batch, batch + 2})), "200");
  EXPECT_EQ(replicated(), lines);
  EXPECT_EQ(JsonDocument(post("/api/ingest", bodyOf(lines)).body)["repeated"].integer(), std::ssize(lines));
  EXPECT_EQ(askServer({"show", "ann"})["toolCalls"].items().size(), 8U);
}

TEST_F(Ingest, AMissingRangeIsIncompleteUntilItArrives) {
  join("ann");
  turn();
  Strings lines = linesOf(logPath());
  lines.erase(lines.begin() + 2);
  answerTo(bodyOf(linesOf(layout().ledger())));
  answerTo(bodyOf(lines));
  const JsonDocument verdict = onServer({"verify", "--json"}).json();
  EXPECT_EQ(column(verdict["problems"], "reason"), Strings{"not_arrived"});
  EXPECT_EQ(verdict["level"].text(), "chained");
  EXPECT_THAT(onServer({"show", "ann"}).err, HasSubstr("1 record has not arrived"));
  EXPECT_EQ(flagsOf("ann"), R"(["missing_ranges"])");
  EXPECT_EQ(flagsOf("ann", {"--grace", "1h"}), "");
  flush();
  EXPECT_EQ(onServer({"fleet", "--check"}).status, 0);
}

TEST_F(Ingest, OtherBytesForAHeldOrLinkedRecordAreAConflict) {
  join("ann");
  turn();
  const Strings lines = linesOf(logPath());
  answerTo(bodyOf({lines[0], lines[1], lines[4]}));
  const Strings before = replicated();
  EXPECT_EQ(answerTo(bodyOf({edited(lines[1], "startup", "resume")})), "409 conflict");
  EXPECT_EQ(answerTo(bodyOf({edited(lines[3], "succeeded", "failed")})), "409 conflict");
  EXPECT_EQ(answerTo(bodyOf({edited(lines[1], R"("session":"ann")", R"("session":"other")")})),
            "409 conflict");
  EXPECT_EQ(replicated(), before);
  EXPECT_THAT(flagsOf("ann"), HasSubstr("conflict"));
}

TEST_F(Ingest, WhatItCannotPlaceInALogIsAPauseAndWhatIsBrokenARejection) {
  join("ann");
  const std::string line = linesOf(logPath())[1];
  EXPECT_EQ(answerTo(bodyOf({line, R"({"v":2,"entry":7})"})), "422 upgrade_required pause");
  for (const std::string& body :
       {std::string(), std::string("[]"), std::string(R"({"events":[1]})"), bodyOf({"CANARY"}),
        bodyOf({line + "\n" + line}), std::string(100'000, '[')}) {
    EXPECT_EQ(answerTo(body), "400 malformed");
  }
  EXPECT_EQ(answerTo(R"({"events":[{"action":"user.login"}]})"), "422 unsupported_event");
  EXPECT_EQ(replicated(), Strings());
  EXPECT_EQ(answerTo("\xEF\xBB\xBF" + bodyOf({line}) + "\r\n"), "200");
}

TEST_F(Ingest, AWriteThatCannotBeSyncedIsNoSuccess) {
  join("ann");
  const Strings lines = linesOf(layout().ledger());
  EXPECT_EQ(answerTo(bodyOf({lines[0]})), "200");
  // The device takes every write, and refuses to sync.
  shell("cd ../server/machines/acme/*; mv ledger.jsonl kept; ln -s /dev/null ledger.jsonl");
  EXPECT_EQ(answerTo(bodyOf(lines)), "503 unavailable retry");
  shell("cd ../server/machines/acme/*; mv kept ledger.jsonl");
  EXPECT_EQ(answerTo(bodyOf(lines)), "200");
  EXPECT_EQ(replicated(), lines);
  ::kill(server->pid(), SIGTERM);
  EXPECT_THAT(server->wait().err, HasSubstr("sync"));
}

TEST_F(Ingest, KeysAreStoredHashedAndAttributeTheirSessions) {
  variables["TACET_ACTOR_ID"] = "someone_else";
  join("ann");
  flush();
  EXPECT_EQ(column(askServer({"sessions"}).root(), "actorId"), Strings{"ann"});
  const std::string key = variables["TACET_INGEST_KEY"];
  EXPECT_EQ(run({"grep", "-r", key.substr(key.size() - 32), root + "/server"}).status, 1);
  EXPECT_EQ(column(askServer({"serve", "key", "list"}).root(), "tenantId"), Strings{"acme"});
  for (const std::string& wrong :
       {key + "0", key.substr(0, 19), std::string("tacet_../lock_x"), std::string("x")}) {
    variables["TACET_INGEST_KEY"] = wrong;
    EXPECT_EQ(answerTo(bodyOf({})), "401 unknown_key");
  }
}

TEST_F(Ingest, AQuotaARevokedKeyAndAPausedTenantPauseTheMachine) {
  join("ann", "acme", addKey({"--tenant", "acme", "--actor", "ann", "--quota", "3"}));
  const auto pausedBy = [this] {
    turn();
    EXPECT_EQ(tacet({"flush"}).status, 1);
    std::string code = circuit();
    tacet({"spool", "resume", "--acknowledge", "seen"});
    return code;
  };
  EXPECT_EQ(pausedBy(), "monthly_event_quota_exceeded");
  askServer({"serve", "key", "revoke", column(askServer({"serve", "key", "list"}).root(), "id").at(0)});
  EXPECT_EQ(pausedBy(), "key_revoked");
  variables["TACET_INGEST_KEY"] = addKey({"--tenant", "acme", "--actor", "ann"});
  askServer({"serve", "pause", "acme"});
  EXPECT_EQ(pausedBy(), "operator_pause");
  askServer({"serve", "resume", "acme"});
  flush();
  EXPECT_EQ(askServer({"fleet"})["machines"].items().size(), 1U);
  EXPECT_EQ(onServer({"fleet", "--check"}).status, 0);
}

TEST_F(Ingest, AKeyTouchesNothingOfAnotherTenantOrPerson) {
  variables["TACET_TENANT_ID"] = "local";
  join("ann", "local", addKey({"--tenant", "acme", "--actor", "ann"}));
  turn();
  flush();
  const Strings lines = linesOf(logPath());
  const std::string store = records(layout().ledger()).front().log.text();
  const Strings annsStore{"x-tacet-store: " + store};
  const std::string before = shell("cd ../server/machines/acme; find . -type f | sort | xargs cat");

  variables["TACET_INGEST_KEY"] = addKey({"--tenant", "acme", "--actor", "bob"});
  EXPECT_EQ(answerTo(bodyOf(lines), annsStore), "403 store_taken pause");
  EXPECT_EQ(post("/latest-checkpoint", "tacet/" + store).status, 404);
  variables["TACET_INGEST_KEY"] = addKey({"--tenant", "rival", "--actor", "eve"});
  EXPECT_EQ(answerTo(bodyOf({edited(lines[1], R"("tenant":"local")", R"("tenant":"acme")")})),
            "403 wrong_tenant");
  EXPECT_EQ(answerTo(bodyOf({edited(lines[1], "startup", "resume")}), annsStore), "200");
  EXPECT_EQ(post("/latest-checkpoint", "tacet/" + store).status, 404);
  EXPECT_EQ(onServer({"show", "ann"}).status, 2);
  const RunResult erased = onServer({"erase", "--actor", "eve", "--reason", "asked", "--yes", "--json"});
  EXPECT_EQ(erased.json()["erased"].integer(), 1);
  EXPECT_EQ(erased.status, 1) << "her machine's ledger has not arrived";
  EXPECT_EQ(shell("cd ../server/machines/acme; find . -type f | sort | xargs cat"), before);
  EXPECT_EQ(askServer({"show", "ann"})["actorId"].text(), "ann");
}

TEST_F(Ingest, TheDefaultTenantIsNobodysOnlyWhileItHasNoKey) {
  join("ann", "local", addKey({"--tenant", "acme"}));
  const std::string body = bodyOf(linesOf(logPath()));
  const std::string own = addKey({"--tenant", "local"});
  EXPECT_EQ(answerTo(body), "403 wrong_tenant");
  EXPECT_EQ(replicated(), Strings());
  askServer({"serve", "key", "revoke", own});
  EXPECT_EQ(answerTo(body), "200");
  EXPECT_EQ(listFolder(root + "/server/machines"), Strings{"acme"});
}

TEST_F(Ingest, TakesTheBatchThatVeritiosHookReallySent) {
  const std::string sample = sharedPath("interop/samples/ingest-body.json");
  REQUIRE_OR_SKIP(!sample.empty(), "Veritio's sample is not beside the source tree");
  startServer();
  variables["TACET_INGEST_KEY"] = addKey({"--tenant", "acme"});
  const std::string body = readText(sample);
  EXPECT_EQ(answerTo(body), "200");
  EXPECT_EQ(answerTo(JsonDocument(body).root().canonical()), "200");
  const JsonDocument shown = askServer({"show", "last"});
  EXPECT_EQ(column(shown["toolCalls"], "tool"), Strings{"Edit"});
  EXPECT_EQ(column(shown["fileChanges"], "action"), Strings{"modified"});
  variables["TACET_INGEST_KEY"] = addKey({"--tenant", "rival"});
  EXPECT_EQ(answerTo(body), "403 wrong_tenant");
}

TEST_F(Ingest, AVeritioHooksBatchIsDigestedAgainIntoASealedChain) {
  startServer();
  variables["TACET_INGEST_KEY"] = addKey({"--tenant", "acme", "--actor", "ann"});
  const std::string hash(64, 'a');
  const auto event = [](const std::string& id, const std::string& action, const std::string& target,
                        const std::string& metadata) {
    return R"({"id":")" + id +
           R"(","schemaVersion":"2026-06-10","occurredAt":"2026-01-02T03:04:05.000Z","action":")" + action +
           R"(","target":)" + target + R"(,"scope":{"tenantId":"acme"},"metadata":{"sessionId":"s1",)" +
           metadata + "}}";
  };
  const std::string body =
      R"({"edges":[],"events":[)" +
      event("evt_session__s1", "agent.session.started", R"({"type":"agent_session","id":"s1"})",
            R"("branch":"CANARY")") +
      "," +
      event("evt_tool__tc_s1_0", "agent.tool.called", R"({"type":"tool_call","id":"tc_s1_0"})",
            R"("tool":"Bash","status":"failed","inputHash":"sha256:)" + hash + "\"") +
      "]}";
  EXPECT_EQ(answerTo(body), "200");
  EXPECT_EQ(answerTo(body), "200");
  EXPECT_EQ(flagsOf("ann"), "");
  EXPECT_EQ(answerTo(edited(body, "failed", "succeeded")), "409 conflict");
  EXPECT_EQ(answerTo(edited(body, "05.000Z", "06.000Z")), "409 conflict");
  EXPECT_EQ(answerTo(edited(edited(body, "evt_session__s1", "twice"), "evt_tool__tc_s1_0", "twice")),
            "409 conflict");
  EXPECT_EQ(answerTo(edited(body, "2026-06-10", "2027-01-01")), "422 upgrade_required pause");
  EXPECT_EQ(flagsOf("ann"), R"(["conflict"])");
  EXPECT_EQ(column(askServer({"show", "s1"})["toolCalls"], "status"), Strings{"failed"});
  EXPECT_EQ(run({"grep", "-rE", "CANARY|" + hash, root + "/server"}).status, 1);
  EXPECT_EQ(askServer({"verify"})["level"].text(), "sealed");

  askServer({"erase", "--session", "s1", "--reason", "asked", "--yes"});
  EXPECT_EQ(answerTo(body), "200");
  EXPECT_EQ(askServer({"verify"})["sessions"].integer(), 0);
  EXPECT_EQ(shell("find ../server/machines -type f -path '*/sessions/*'"), "");
}

TEST_F(Ingest, SpeaksTlsReportsItsHealthAndStopsCleanly) {
  join("ann");
  flush();
  EXPECT_THAT(get("/healthz"), HasSubstr("200 OK"));
  EXPECT_THAT(get("/metrics"),
              HasSubstr("\ntacet_records_stored_total " + std::to_string(replicated().size()) + "\n"));
  EXPECT_THAT(get("/api/ingest"), HasSubstr(" 405 "));
  EXPECT_THAT(onServer({"serve", "--listen", "0"}).err, HasSubstr("another server"));
  ::kill(server->pid(), SIGTERM);
  EXPECT_EQ(server->wait().status, 0);

  shell(
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem "
      "-subj /CN=test -addext subjectAltName=IP:127.0.0.1");
  startServer({"--tls-cert", "cert.pem", "--tls-key", "key.pem"});
  EXPECT_TRUE(url.starts_with("https:"));
  variables["TACET_INGEST_URL"] = url + "/api/ingest";
  variables["TACET_INGEST_CA_FILE"] = project + "/cert.pem";
  turn();
  flush();
}

TEST_F(Ingest, PassesRecordsOnUnderTheKeysActorAndBackfillsWhatItCouldNot) {
  MockServer clickhouse;
  serverVariables["TACET_CLICKHOUSE_URL"] = clickhouse.url();
  join("ann");
  turn();
  flush();
  ASSERT_TRUE(clickhouse.awaitRequests(1));
  EXPECT_THAT(get("/metrics"), HasSubstr("\ntacet_target_stopped{target=\"clickhouse\"} 0\n"));
  askServer({"spool", "pause", "--reason", "upgrade"});
  EXPECT_THAT(get("/metrics"), HasSubstr("\ntacet_target_stopped{target=\"clickhouse\"} 1\n"));
  turn();
  flush();
  killServer();
  askServer({"spool", "resume", "--acknowledge", "upgraded"});
  askServer({"spool", "drain", "--backfill"});
  std::string rows;
  for (const MockRequest& request : clickhouse.requests()) rows += request.body;
  for (const std::string& line : replicated()) EXPECT_TRUE(contains(rows, jsonString(line))) << line;
  EXPECT_THAT(rows, HasSubstr(R"("actor":"ann")"));
  EXPECT_THAT(onServer({"erase", "--session", "ann", "--reason", "asked", "--yes"}).out,
              HasSubstr("ALTER TABLE tacet.records DELETE WHERE log IN ('" +
                        records(logPath()).front().log.text() + "') AND tenant = 'acme'"));
}

}  // namespace
}  // namespace tacet::test
