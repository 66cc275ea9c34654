#include <set>

#include "config/text.h"
#include "store/jobs.h"
#include "store/store.h"
#include "tests/support/mock_server.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

/// Loki's push API with its default limits.
class StrictLoki {
 public:
  MockReply operator()(const MockRequest& request) {
    if (request.headers.at("content-type") != "application/json") return {415};
    const JsonDocument body(request.body);
    for (const Json stream : body["streams"].items()) {
      if (stream["stream"].members().empty() || stream["stream"].members().size() > 15)
        return {400, "labels"};
      Count& newest = streams[stream["stream"].canonical()];
      for (const Json entry : stream["values"].items()) {
        const Count ms = parseInteger(entry.at(0).text()).value_or(0) / 1'000'000;
        const Count now = Timestamp::now().ms;
        if (ms < now - 7 * 86'400'000LL || ms > now + 600'000 || ms < newest - 3'600'000)
          return {400, "entry too far behind"};
        for (const auto& [name, value] : entry.at(2).members()) {
          if (!value.string() || contains(name, ".")) return {400, "structured metadata"};
        }
        newest = std::max(newest, ms);
        lines.emplace(entry.at(1).text());
      }
    }
    return {204, ""};
  }

  std::map<std::string, Count> streams;
  std::set<std::string> lines;
};

/// Each member's path and JSON type.
void addShape(Json value, const std::string& path, std::set<std::string>& shape) {
  for (const Json item : value.isArray() ? value.items() : std::vector<Json>()) addShape(item, path, shape);
  for (const auto& [name, member] : value.members()) addShape(member, path + "." + std::string(name), shape);
  if (!value.isArray() && !value.isObject()) shape.insert(path + (value.string() ? " text" : " number"));
}

class LogService : public Sandbox {
 protected:
  std::string dispositionOf(const MockReply& reply) {
    hook(payload("Stop"));
    server.answer(reply);
    tacet({"spool", "canary"});
    return std::string(tacet({"spool", "status", "--json"}).json()["lastOutcome"]["disposition"].text());
  }

  Count storedRecords() const {
    const JsonDocument verdict = tacet({"verify", "--json"}).json();
    return *verdict["records"].integer() + *verdict["ledgerRecords"].integer();
  }

  MockServer server;
};

TEST_F(LogService, LokiTakesAMonthOldBacklogAfterNewerEntriesInOneStream) {
  Settings settings;
  settings.dir = layout().root();
  Store(settings)
      .openSession(Identifier::of("old"), Runtime::ClaudeCode)
      .append(TurnEnded{}, {Timestamp::now().ms - 30 * 86'400'000LL});
  StrictLoki loki;
  server.respond(std::ref(loki));
  variables.insert({{"TACET_LOKI_URL", server.url() + "/loki/api/v1/push"},
                    {"TACET_LOKI_USER", "me"},
                    {"TACET_LOKI_KEY", "word"},
                    {"TACET_LOKI_ORG_ID", "team"}});
  replay("claude-full");
  tacet({"settle"});
  EXPECT_FALSE(loki.lines.empty());
  EXPECT_EQ(tacet({"spool", "drain", "--backfill"}).status, 0);
  EXPECT_EQ(std::ssize(loki.lines), storedRecords());
  EXPECT_EQ(loki.streams.size(), 1U);
  for (const MockRequest& request : server.requests()) {
    EXPECT_EQ(request.headers.at("authorization"), "Basic bWU6d29yZA==");
    EXPECT_EQ(request.headers.at("x-scope-orgid"), "team");
    EXPECT_FALSE(contains(request.body, "CANARY"));
  }
}

TEST_F(LogService, LokisVerdicts) {
  variables["TACET_LOKI_URL"] = server.url();
  for (const auto& [status, disposition] : std::map<int, std::string>{{204, "delivered"},
                                                                      {260, "pause"},
                                                                      {400, "reject"},
                                                                      {401, "pause"},
                                                                      {429, "retry"},
                                                                      {500, "retry"}}) {
    EXPECT_EQ(dispositionOf({status, ""}), disposition) << status;
  }
}

TEST_F(LogService, OtlpHasTheShapeOfThePublishedExample) {
  const std::string example = sharedPath("public/otlp/logs.json");
  REQUIRE_OR_SKIP(!example.empty(), "OpenTelemetry's example is not beside the source tree");
  variables["TACET_OTLP_URL"] = server.url() + "/v1/logs";
  replay("claude-full");
  EXPECT_EQ(tacet({"spool", "drain"}).status, 0);

  std::set<std::string> published;
  std::set<std::string> ours;
  addShape(JsonDocument(readText(example)).root(), "", published);
  Count records = 0;
  for (const MockRequest& request : server.requests()) {
    const JsonDocument body(request.body);
    addShape(body.root(), "", ours);
    for (const Json record : body["resourceLogs"].at(0)["scopeLogs"].at(0)["logRecords"].items()) {
      records += decodeRecord(record["body"]["stringValue"].text()) ? 1 : 0;
      const Strings keys = column(record["attributes"], "key");
      EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), keys.size());
    }
    EXPECT_FALSE(contains(request.body, "CANARY"));
  }
  for (const std::string& member : ours) EXPECT_TRUE(published.contains(member)) << member;
  EXPECT_EQ(records, storedRecords());
}

TEST_F(LogService, OtlpsVerdicts) {
  variables["TACET_OTLP_URL"] = server.url();
  for (const int status : {429, 502, 503, 504}) EXPECT_EQ(dispositionOf({status}), "retry") << status;
  for (const int status : {400, 408, 500}) EXPECT_EQ(dispositionOf({status}), "reject") << status;
  EXPECT_EQ(dispositionOf({200, R"({"partialSuccess":{"rejectedLogRecords":"1"}})"}), "reject");
  EXPECT_EQ(dispositionOf({200, R"({"partialSuccess":{"errorMessage":"only a warning"}})"}), "delivered");
}

TEST_F(LogService, OneTargetsPauseOrWrongSettingStopsNoOther) {
  MockServer blocked;
  blocked.answer({260, ""});
  variables.insert({{"TACET_LOKI_URL", blocked.url()},
                    {"TACET_OTLP_URL", server.url()},
                    {"TACET_CLICKHOUSE_URL", "ftp://wrong"}});
  for (int turn = 0; turn < 2; ++turn) {
    hook(payload("Stop"));
    tacet({"settle"});
  }
  EXPECT_EQ(blocked.requests().size(), 1U);
  EXPECT_EQ(tacet({"spool", "status", "--check", "--target", "otlp"}).status, 0);
  const JsonDocument all = tacet({"spool", "status", "--json"}).json();
  EXPECT_EQ(all["attention"].canonical(), R"(["unqueued","setting"])");
  EXPECT_EQ(column(all["otherTargets"], "target"), (Strings{"loki", "otlp"}));
  EXPECT_EQ(all["otherTargets"].at(0)["circuit"]["code"].text(), "ingestion_blocked");
}

}  // namespace
}  // namespace tacet::test
