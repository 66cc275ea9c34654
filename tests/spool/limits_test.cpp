#include "config/text.h"
#include "spool/target_state.h"
#include "store/log.h"
#include "tests/spool/spool_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::ElementsAre;

class Limits : public SpoolSandbox {
 protected:
  /// How many records each request since the last call carried.
  std::vector<std::size_t> requestSizes() {
    std::vector<std::size_t> sizes;
    for (const MockRequest& request : server.takeRequests()) sizes.push_back(linesIn(request).size());
    return sizes;
  }
};

TEST(Backoff, DoublesFromASecondToFiveMinutesAndASuccessEndsIt) {
  std::optional<LastOutcome> last;
  for (const int seconds : {1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300}) {
    last = LastOutcome::after(last, {Disposition::Retry}, {0});
    EXPECT_EQ(last->retryAt->ms, seconds * 1000);
  }
  last = LastOutcome::after(last, {Disposition::Delivered}, {0});
  EXPECT_FALSE(last->backingOff({0}));
  EXPECT_EQ(LastOutcome::after(last, {Disposition::Retry}, {0}).retryAt->ms, 1000);
}

TEST_F(Limits, RetryAfterInAnySpellingIsHonouredForADayAtMost) {
  for (const MockReply& reply : {MockReply{503, "{}", {{"Retry-After", "999999"}}},
                                 MockReply{503, R"({"retryAfterSeconds":9007199254740991})"}}) {
    server.answer(reply);
    call();
    sendLive();
    const JsonDocument after = status();
    const auto timeOf = [&after](const char* name) {
      return Timestamp::parse(after["lastOutcome"][name].text()).value().ms;
    };
    // Some versions of libcurl cut the header to six hours.
    EXPECT_GE(timeOf("retryAt") - timeOf("at"), reply.headers.empty() ? 86'400'000 : 21'600'000);
    EXPECT_LE(timeOf("retryAt") - timeOf("at"), 86'400'000);
    endBackoff();
  }
}

TEST_F(Limits, OnlyTheFirst64KiBOfAResponseAreRead) {
  const std::string body = R"({"code":"late"})";
  for (const std::size_t size : {65'536U, 65'537U}) {
    server.answer({400, std::string(size - body.size(), ' ') + body});
    call();
    sendLive();
  }
  EXPECT_EQ(column(spool({"quarantine", "--json"}).json().root(), "cause"),
            (Strings{"http_400:late", "http_400"}));
}

TEST_F(Limits, EachBudgetHasAHardMaximum) {
  for (const auto& [flag, most] : std::map<std::string, Count>{{"--max-batches", 10'000},
                                                               {"--max-records", 1'000'000},
                                                               {"--max-bytes", 1'000'000'000},
                                                               {"--max-elapsed-ms", 600'000}}) {
    EXPECT_EQ(spool({"drain", flag, std::to_string(most)}).status, 0) << flag;
    for (const std::string& wrong : Strings{std::to_string(most + 1), "0", "x"}) {
      const RunResult refused = spool({"drain", flag, wrong});
      EXPECT_EQ(refused.status, 2) << flag << " " << wrong;
      EXPECT_THAT(refused.err, HasSubstr("from 1 to " + std::to_string(most)));
    }
  }
}

TEST_F(Limits, AReasonIsOneLineOfAtMost200Bytes) {
  for (const std::string& wrong : Strings{std::string(201, 'x'), "two\nlines", "\x1b[2J", ""})
    EXPECT_EQ(spool({"pause", "--reason", wrong}).status, 2);
  EXPECT_FALSE(status()["circuit"].given());
  EXPECT_EQ(spool({"pause", "--reason", std::string(200, 'x')}).status, 0);
}

TEST_F(Limits, ARequestMerges100LiveBatchesABatchHolds200RecordsAndADrainSends250) {
  variables["TACET_SPOOL_HARD_BATCHES"] = "300";
  call();
  sendLive();
  const std::size_t first = requestSizes().at(0);
  for (int calls = 0; calls < 260; ++calls) call();
  // Dated ahead, so that they are still live on a busy machine.
  const std::string soon = std::to_string(Timestamp::now().ms + 59'000);
  shell("cd ../store/spool/pending; for f in *; do mv $f " + soon +
        ".${f#*.}; done; cp -a .. ../../../queued");
  sendLive();
  EXPECT_THAT(requestSizes(), ElementsAre(100, 100, 60));

  shell("rm -r ../store/spool; mv ../queued ../store/spool");
  EXPECT_EQ(spool({"drain", "--dry-run", "--json"}).json()["attemptedBatches"].integer(), 250);

  shell("rm -r ../store/spool");
  EXPECT_EQ(spool({"drain", "--backfill"}).status, 0);
  EXPECT_THAT(requestSizes(), ElementsAre(200, 60 + first));
}

struct RequestLimit {
  std::string target;
  Count records = 0;
  Count bytes = 0;  ///< Of log lines.
};

class RequestSize : public SpoolSandbox, public ::testing::WithParamInterface<RequestLimit> {
 protected:
  RequestSize() {
    variables.erase("TACET_INGEST_URL");
    variables.erase("TACET_INGEST_KEY");
    const std::string prefix = "TACET_" + GetParam().target;
    variables.insert(
        {{prefix + "_URL", server.url()}, {prefix + "_KEY", "key"}, {prefix + "_TIMEOUT_MS", "30000"}});
    call();
    drain({});
  }

  void append(Count copies, const Body& body) const {
    LogWriter(logPath(), Identifier::of(session), Identifier::of("local"))
        .append(std::vector<Body>(copies, body), Timestamp::now());
  }

  /// How many records of that action each request carried.
  std::vector<Count> drain(std::string_view action) {
    EXPECT_EQ(spool({"drain", "--backfill", "--max-records", "100000", "--max-bytes", "1000000000",
                     "--max-elapsed-ms", "600000"})
                  .status,
              0);
    // Every target is sent each log line as a JSON string.
    const std::string start = R"({\"action\":\")" + std::string(action);
    std::vector<Count> carried;
    for (const MockRequest& request : server.takeRequests()) {
      Count& count = carried.emplace_back();
      for (auto at = request.body.find(start); at != std::string::npos; at = request.body.find(start, at + 1))
        ++count;
    }
    return carried;
  }
};

TEST_P(RequestSize, TheRecordPastTheCountGoesInAnother) {
  append(GetParam().records + 1, TurnEnded{});
  EXPECT_THAT(drain(TurnEnded::kAction), ElementsAre(GetParam().records, 1));
}

TEST_P(RequestSize, TheRecordPastTheBytesGoesInAnother) {
  const Count written = GetParam().bytes / 1024;
  append(written,
         CapabilitiesListed{std::vector(6, Capability{.name = Identifier::of(std::string(128, 'x'))})});
  const std::string log = readText(logPath());
  const auto lines = split(log, '\n');
  // A batch begins with a mark and the log's first line.
  Count room = GetParam().bytes - 1 - (std::ssize(lines.front()) + 1);
  Count fitting = 0;
  for (const std::string_view line : std::span(lines).last(written)) {
    room -= std::ssize(line) + 1;
    if (room >= 0) ++fitting;
  }
  EXPECT_THAT(drain(CapabilitiesListed::kAction), ElementsAre(fitting, written - fitting));
}

INSTANTIATE_TEST_SUITE_P(Limits, RequestSize,
                         ::testing::Values(RequestLimit{"INGEST", 200, 128 << 10},
                                           RequestLimit{"CLICKHOUSE", 5000, 2 << 20},
                                           RequestLimit{"LOKI", 1000, 512 << 10},
                                           RequestLimit{"OTLP", 1000, 512 << 10}),
                         [](const auto& each) { return each.param.target; });

class LongBacklog : public Limits {
 protected:
  /// Leaves that many batches of one record, from `toolu_2` on.
  void queue(int batches) {
    call();
    sendLive();
    makeBacklog(batches);
  }
};

TEST_F(LongBacklog, IsMergedAfterASuccessAndWithinEachBudget) {
  queue(240);
  spool({"drain", "--max-batches", "3"});
  EXPECT_THAT(requestSizes(), ElementsAre(1, 1, 1));
  spool({"drain", "--max-batches", "32"});
  EXPECT_THAT(requestSizes(), ElementsAre(1, 31));
  spool({"drain", "--max-records", "10"});
  EXPECT_THAT(requestSizes(), ElementsAre(1, 9));

  const auto bytesSent = [this] {
    Count bytes = 0;
    for (const MockRequest& request : server.takeRequests()) bytes += std::ssize(request.body);
    return bytes;
  };
  EXPECT_EQ(spool({"drain", "--max-bytes", "30000", "--json"}).json()["stoppedBy"].text(), "max-bytes");
  EXPECT_LE(bytesSent(), 30'000);
  const JsonDocument foreseen = spool({"drain", "--dry-run", "--json"}).json();
  EXPECT_EQ(spool({"drain"}).status, 0);
  EXPECT_EQ(server.requests().size(), 3U);
  EXPECT_EQ(foreseen["attemptedBytes"].integer(), bytesSent());
  EXPECT_EQ(counts(), "0 0 0 0");
}

TEST_F(LongBacklog, QuarantinesOnlyTheBatchThatIsRejectedAlone) {
  queue(40);
  server.respond(
      [](const MockRequest& request) { return MockReply{contains(request.body, "toolu_30") ? 400 : 200}; });
  const JsonDocument done = spool({"drain", "--json"}).json();
  EXPECT_EQ(done["rejectedBatches"].integer(), 1);
  EXPECT_EQ(done["deliveredBatches"].integer(), 39);
  EXPECT_EQ(done["attemptedRecords"].integer(), 1 + 39 + 39);
  EXPECT_EQ(counts(), "0 0 1 0");
  EXPECT_THAT(queued(), ElementsAre(HasSubstr("toolu_30")));
}

TEST_F(LongBacklog, StaysQueuedWhenAMergedRequestMeetsARetryOrAPause) {
  queue(40);
  MockReply toMerged{503};
  server.respond([&toMerged](const MockRequest& request) {
    return linesIn(request).size() > 1 ? toMerged : MockReply();
  });
  EXPECT_EQ(spool({"drain", "--json"}).json()["stoppedBy"].text(), "retry");
  EXPECT_EQ(counts(), "39 0 0 0");
  toMerged = {402, R"({"deliveryDisposition":"pause"})"};
  EXPECT_EQ(spool({"drain", "--json"}).json()["stoppedBy"].text(), "pause");
  EXPECT_EQ(counts(), "0 38 0 0");
  EXPECT_THAT(requestSizes(), ElementsAre(1, 39, 1, 38));
}

/// The mock stands for ClickHouse, whose backlog is always merged.
class MergedBacklog : public SpoolSandbox {
 protected:
  MergedBacklog() {
    variables.erase("TACET_INGEST_URL");
    variables.erase("TACET_INGEST_KEY");
    variables["TACET_CLICKHOUSE_URL"] = server.url();
    call();
    spool({"drain"});
    server.takeRequests();
  }

  /// How many rows each of the drain's inserts held.
  std::vector<Count> inserts(Strings budget) {
    budget.insert(budget.begin(), "drain");
    spool(budget);
    std::vector<Count> rows;
    for (const MockRequest& request : server.takeRequests())
      rows.push_back(std::ranges::count(request.body, '\n') - 1);
    return rows;
  }
};

TEST_F(MergedBacklog, GoesInHundredsAndTheBudgetsStillCountBatchesAndRecords) {
  for (int calls = 0; calls < 120; ++calls) call();
  EXPECT_THAT(inserts({"--max-batches", "5"}), ElementsAre(5));
  EXPECT_THAT(inserts({"--max-records", "3"}), ElementsAre(3));
  EXPECT_THAT(inserts({"--max-batches", "110"}), ElementsAre(100, 10));
  EXPECT_EQ(spool({"canary", "--json"}).json()["deliveredBatches"].integer(), 1);
  EXPECT_EQ(counts(), "1 0 0 0");
}

TEST_F(MergedBacklog, LeavesOutACorruptBatchAndIsRejectedAsAWhole) {
  for (int calls = 0; calls < 4; ++calls) call();
  shell("sed -i s/toolu_3/toolu_x/ ../store/spool/clickhouse/pending/*");
  server.answer({400, "Code: 27."});
  EXPECT_THAT(inserts({}), ElementsAre(3));
  EXPECT_EQ(counts(), "0 0 4 1");
}

}  // namespace
}  // namespace tacet::test
