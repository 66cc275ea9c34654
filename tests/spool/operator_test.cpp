#include <netinet/in.h>
#include <sys/socket.h>

#include "config/text.h"
#include "spool/purge.h"
#include "tests/spool/spool_sandbox.h"

namespace tacet::test {
namespace {

class Operator : public SpoolSandbox {
 protected:
  JsonDocument drain(Strings arguments, int expectedStatus) const {
    arguments.insert(arguments.begin(), {"drain", "--json"});
    const RunResult result = spool(arguments);
    EXPECT_EQ(result.status, expectedStatus) << result.out << result.err;
    return result.json();
  }

  Strings ledgeredActs() const {
    Strings acts;
    for (const Record& record : records(layout().ledger())) {
      const auto* act = record.as<SpoolOperated>();
      if (act == nullptr) continue;
      acts.push_back(act->actorId.text() + " " + std::string(nameOf(act->act)) +
                     (act->reason ? " " + act->reason->text() : ""));
    }
    return acts;
  }
};

TEST_F(Operator, PausesAndResumesWithoutAConnectionAndTheLedgerSaysWhoAndWhy) {
  call();
  variables["TACET_ACTOR_ID"] = "ops_1";
  variables.erase("TACET_BACKGROUND");
  EXPECT_EQ(spool({"pause"}).status, 2);
  EXPECT_EQ(spool({"pause", "--reason", "cost review"}).status, 0);
  EXPECT_EQ(counts(), "0 2 0 0");
  EXPECT_EQ(spool({"resume", "--acknowledge", "approved"}).status, 0);
  sendLive();
  EXPECT_EQ(counts(), "3 0 0 0");
  EXPECT_FALSE(status()["circuit"].given());
  EXPECT_EQ(server.requests().size(), 0U);
  EXPECT_EQ(ledgeredActs(), (Strings{"ops_1 pause cost review", "ops_1 resume approved"}));
}

TEST_F(Operator, APauseReachesATargetThatOnlyTheHooksHaveSettingsFor) {
  MockServer loki;
  variables["TACET_LOKI_URL"] = loki.url();
  call();
  variables.erase("TACET_LOKI_URL");
  EXPECT_THAT(spool({"pause", "--reason", "stop"}).out, HasSubstr("loki: Delivery is paused"));
  variables["TACET_LOKI_URL"] = loki.url();
  call();
  sendLive();
  EXPECT_EQ(loki.requests().size() + server.requests().size(), 0U);
}

TEST_F(Operator, ACanaryIsOneBatchAndLeavesTheCircuitOpen) {
  makeBacklog(3);
  spool({"pause", "--reason", "quota"});
  EXPECT_EQ(spool({"canary"}).status, 0);
  EXPECT_EQ(counts(), "0 3 0 0");
  server.answer({503});
  const RunResult failed = spool({"canary"});
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.out, HasSubstr("http_503"));
  EXPECT_EQ(server.requests().size(), 2U);
  EXPECT_EQ(status()["circuit"]["code"].text(), "operator_pause");
}

TEST_F(Operator, EachBudgetStopsADrainBeforeTheRequestAndIsNamed) {
  makeBacklog(12);
  EXPECT_EQ(drain({"--max-batches", "2"}, 1)["stoppedBy"].text(), "max-batches");
  EXPECT_EQ(server.takeRequests().size(), 2U);
  EXPECT_EQ(drain({"--max-records", "3"}, 1)["stoppedBy"].text(), "max-records");
  const auto three = server.takeRequests();
  ASSERT_EQ(three.size(), 3U);
  EXPECT_THAT(three[0].body, HasSubstr("toolu_3"));
  EXPECT_THAT(three[2].body, HasSubstr("toolu_5"));
  EXPECT_EQ(drain({"--max-bytes", std::to_string(three[0].body.size() * 5 / 2)}, 1)["stoppedBy"].text(),
            "max-bytes");
  EXPECT_EQ(server.takeRequests().size(), 2U);

  // The request's own timeout would end as a retry.
  server.answer({MockReply::kHang});
  EXPECT_EQ(drain({"--max-elapsed-ms", "300"}, 1)["stoppedBy"].text(), "max-elapsed-ms");
  server.answer({});
  EXPECT_EQ(drain({}, 0)["deliveredBatches"].integer(), 5);
}

TEST_F(Operator, ABatchLargerThanTheBudgetIsNamedAndPassedOver) {
  makeBacklog(2);
  const RunResult result = spool({"drain", "--max-records", "2"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, HasSubstr("is larger than the whole budget"));
  EXPECT_EQ(counts(), "1 0 0 0");
}

TEST_F(Operator, ABudgetThatAdmitsNothingIsWhatADrainAsksToRaise) {
  variables["TACET_SPOOL_HARD_BATCHES"] = "1";
  makeBacklog(2);
  EXPECT_THAT(spool({"drain", "--backfill", "--max-bytes", "100"}).out, HasSubstr("until a larger budget"));
  drain({}, 0);
  EXPECT_THAT(spool({"drain", "--backfill", "--max-bytes", "100"}).out, HasSubstr("--max-bytes. Raise it"));
}

TEST_F(Operator, ADryRunForeseesTheDrainAndChangesNothing) {
  variables["TACET_SPOOL_HARD_BATCHES"] = "3";
  makeBacklog(5);
  const Strings before = filesUnder(layout().root());
  const JsonDocument foreseen = drain({"--dry-run", "--backfill"}, 1);
  EXPECT_EQ(filesUnder(layout().root()), before);
  EXPECT_EQ(server.requests().size(), 0U);
  EXPECT_EQ(foreseen["attemptedRecords"].integer(), std::ssize(stored()));
  const JsonDocument done = drain({"--backfill"}, 0);
  for (const char* spent : {"attemptedBatches", "attemptedRecords", "attemptedBytes"})
    EXPECT_EQ(foreseen[spent].integer(), done[spent].integer()) << spent;
}

TEST_F(Operator, ADamagedLogLineIsNamedAndTheRestIsDelivered) {
  for (int calls = 0; calls < 4; ++calls) call();
  shell("rm -r ../store/spool; sed -i '/toolu_2/s/^/x/' " + logPath());
  EXPECT_EQ(drain({"--backfill"}, 0)["damagedRecords"].integer(), 1);
  EXPECT_EQ(delivered(), stored());
  EXPECT_EQ(counts(), "0 0 0 1");
  EXPECT_EQ(status()["attention"].canonical(), R"(["damaged"])");
  EXPECT_THAT(spool({"backfill"}).out, HasSubstr("tacet verify"));
}

TEST_F(Operator, ADrainOrACanarySaysWhenTheCeilingsLeaveNoRoom) {
  variables["TACET_SPOOL_HARD_BYTES"] = "4000";
  makeBacklog(8);
  server.answer({401});
  EXPECT_THAT(spool({"drain"}).out, HasSubstr("rejected (http_401)"));
  EXPECT_EQ(drain({"--backfill", "--dry-run"}, 1)["stoppedBy"].text(), "no-room");
  EXPECT_EQ(drain({"--backfill"}, 1)["stoppedBy"].text(), "no-room");
  const RunResult canary = spool({"canary"});
  EXPECT_EQ(canary.status, 1);
  EXPECT_THAT(canary.out, HasSubstr("no room"));
}

TEST_F(Operator, ADrainGoesOnAfterARejectionAndEndsAtARetryOrAPause) {
  makeBacklog(6);
  const std::vector<MockReply> replies{
      {400}, {200}, {503}, {200}, {402, R"({"deliveryDisposition":"pause"})"}};
  server.respond([&replies, next = 0](const MockRequest&) mutable { return replies.at(next++); });
  EXPECT_EQ(drain({}, 1)["stoppedBy"].text(), "retry");
  EXPECT_EQ(counts(), "4 0 1 0");
  EXPECT_EQ(drain({}, 1)["stoppedBy"].text(), "pause");
  EXPECT_EQ(counts(), "0 3 1 0");
  EXPECT_EQ(server.requests().size(), 5U);
}

TEST_F(Operator, APauseFromAnotherTerminalEndsADrain) {
  makeBacklog(4);
  server.respond([this](const MockRequest&) {
    spool({"pause", "--reason", "stop"});
    return MockReply();
  });
  EXPECT_EQ(drain({}, 1)["stoppedBy"].text(), "pause");
  EXPECT_EQ(server.requests().size(), 1U);
  EXPECT_EQ(counts(), "0 4 0 0");
}

TEST_F(Operator, OnlyOneDrainRunsAtATime) {
  makeBacklog(2);
  server.answer({MockReply::kHang});
  Process first = start({programPath("tacet"), "spool", "drain"});
  ASSERT_TRUE(server.awaitRequests(1));
  const RunResult second = spool({"drain"});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("another drain is running"));
  EXPECT_EQ(server.requests().size(), 1U);
}

TEST_F(Operator, QuarantinedBatchesAreShownRequeuedOrDiscarded) {
  makeBacklog(3);
  server.answer({401});
  drain({}, 1);
  server.answer({});
  const Strings ids = column(spool({"quarantine", "--json"}).json().root(), "id");
  ASSERT_EQ(ids.size(), 3U);
  EXPECT_THAT(spool({"quarantine", "show", ids[1].substr(0, 8)}).out, HasSubstr("toolu_2"));
  EXPECT_EQ(spool({"quarantine", "show", "../lock"}).status, 1);
  EXPECT_EQ(spool({"quarantine", "requeue"}).status, 2);
  EXPECT_EQ(spool({"quarantine", "discard", ids[1]}).status, 2);

  EXPECT_EQ(spool({"quarantine", "discard", ids[1], "--reason", "malformed"}).status, 0);
  EXPECT_EQ(spool({"quarantine", "requeue", ids[0]}).status, 0);
  EXPECT_EQ(counts(), "3 0 1 1");
  EXPECT_EQ(spool({"quarantine", "requeue", "--all", "--reason", "new key"}).status, 0);
  drain({"--backfill"}, 0);
  EXPECT_EQ(delivered(), stored());
  EXPECT_EQ(ledgeredActs(),
            (Strings{"tester discard malformed", "tester requeue", "tester requeue new key"}));
}

TEST_F(Operator, BackfillQueuesWhatCameBeforeDeliveryAndResendsForARestoredServer) {
  const Variables delivering = variables;
  variables.erase("TACET_INGEST_URL");
  variables.erase("TACET_INGEST_KEY");
  recordSession(3);
  variables = delivering;
  EXPECT_EQ(status()["unqueuedRecords"].integer(), std::ssize(stored()));
  EXPECT_EQ(spool({"backfill", "--since", "2999-01-01", "--json"}).json()["queuedRecords"].integer(), 0);
  EXPECT_EQ(spool({"backfill"}).status, 0);
  sendLive();
  EXPECT_EQ(server.requests().size(), 0U);
  EXPECT_EQ(queued(), stored());
  drain({}, 0);
  EXPECT_EQ(spool({"backfill", "--json"}).json()["queuedRecords"].integer(), 0);
  EXPECT_EQ(spool({"backfill", "--resend", "--reason", "restored"}).status, 0);
  EXPECT_EQ(ledgeredActs(), Strings{"tester resend restored"});
  EXPECT_EQ(queued(), stored());
}

TEST_F(Operator, DrainWithBackfillAloneDeliversTwoThousandOfflineHooks) {
  const std::string online = variables["TACET_INGEST_URL"];
  // Bound but not listening, so that it refuses connections and no other test can be given its port.
  const File offline(::socket(AF_INET, SOCK_STREAM, 0), "socket");
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  ASSERT_EQ(::bind(offline.fd(), reinterpret_cast<sockaddr*>(&address), size), 0);
  ASSERT_EQ(::getsockname(offline.fd(), reinterpret_cast<sockaddr*>(&address), &size), 0);
  variables["TACET_INGEST_URL"] = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  for (int hooks = 0; hooks < 2000; ++hooks) {
    session = "session-" + std::to_string(hooks / 250);
    call();
    if (hooks < 3) sendLive();
  }
  EXPECT_EQ(status()["total"].integer(), 250);
  EXPECT_EQ(status()["lastOutcome"]["cause"].text(), "connect");
  variables["TACET_INGEST_URL"] = online;
  int drains = 1;
  while (spool({"drain", "--backfill", "--max-records", "600"}).status == 1 && drains < 10) ++drains;
  EXPECT_GT(drains, 3);
  EXPECT_EQ(delivered(), stored());
  EXPECT_EQ(spool({"status", "--check"}).status, 0);
  for (const MockRequest& request : server.requests()) EXPECT_FALSE(contains(request.body, "CANARY"));
}

TEST_F(Operator, PurgingALogLeavesTheOtherRecordsOfItsBatches) {
  call();
  const Identifier log = records(logPath()).front().log;
  removeFile(logPath());
  purgeSpool(layout(), {log});
  EXPECT_EQ(queued(), stored());
  EXPECT_EQ(drain({}, 0)["deliveredRecords"].integer(), std::ssize(stored()));
}

TEST_F(Operator, AWitnessRefusalNeedsAttentionThoughEverythingIsDelivered) {
  variables["TACET_WITNESS_URL"] = server.url();
  server.respond([](const MockRequest& request) {
    return request.path == "/add-checkpoint" ? MockReply{422, R"({"code":"fork"})"} : MockReply();
  });
  recordSession();
  tacet({"settle"});
  drain({"--backfill"}, 0);
  EXPECT_EQ(status()["attention"].canonical(), R"(["witness"])");
  const RunResult checked = spool({"status", "--check"});
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.out, HasSubstr("http_422:fork"));
}

TEST_F(Operator, DoctorNamesBacklogAndItsRemedy) {
  makeBacklog(2);
  EXPECT_THAT(tacet({"doctor"}).out, HasSubstr("2 batches of backlog"));
}

}  // namespace
}  // namespace tacet::test
