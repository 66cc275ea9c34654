#include <httplib.h>

#include <csignal>
#include <random>
#include <thread>

#include "config/text.h"
#include "hook/input.h"
#include "ops/query/store_figures.h"
#include "store/log.h"
#include "store/store.h"
#include "tests/ui/ui_sandbox.h"

namespace tacet::test {
namespace {

class Ui : public UiSandbox {
 protected:
  httplib::Client client() const {
    httplib::Client made(origin);
    made.set_read_timeout(120);
    made.set_write_timeout(120);
    return made;
  }

  static httplib::Response replyIn(const httplib::Result& result) {
    if (!result) throw Error(httplib::to_string(result.error()));
    return *result;
  }

  httplib::Response get(const std::string& route, const httplib::Headers& headers = {}) const {
    return replyIn(client().Get("/t/" + token + route, headers));
  }

  httplib::Response post(const std::string& route, const std::string& body,
                         const httplib::Headers& headers = {}) const {
    return replyIn(client().Post("/t/" + token + route, headers, body, "application/json"));
  }

  /// Asks as an open page does, until the overview holds `text`.
  std::string overviewOnce(const std::string& text) const {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    httplib::Response reply = get("/");
    while (!contains(reply.body, text) && std::chrono::steady_clock::now() < deadline) {
      const httplib::Response next = get("/", {{"If-None-Match", reply.get_header_value("ETag")}});
      if (next.status != 304) reply = next;
    }
    return reply.body;
  }

  /// Reads the session's event stream until it holds `last`. `meanwhile` is run once the first bytes have
  /// come.
  std::string streamUntil(const std::string& last, const httplib::Headers& headers,
                          std::function<void()> meanwhile = {}) const {
    std::string stream;
    client().Get("/t/" + token + "/runs/cc-" + session + "/events", headers,
                 [&](const char* bytes, std::size_t count) {
                   stream.append(bytes, count);
                   if (meanwhile) std::exchange(meanwhile, nullptr)();
                   return !contains(stream, last);
                 });
    return stream;
  }
};

TEST_F(Ui, EveryRouteNeedsTheTokenALoopbackHostAndItsOwnOrigin) {
  recordSession();
  startUi({"--accept-hooks"});
  const std::string log = readText(logPath());
  const httplib::Headers::value_type bearer{"Authorization", "Bearer " + token};
  for (const std::string& route :
       Strings{"/", "/sessions", "/session?id=last", "/findings", "/verdict", "/spool", "/acts", "/fleet",
               "/live.js", "/runs", "/runs/cc-" + session + "/events", "/graphql", "/hook"}) {
    const auto status = [&](const httplib::Headers& headers) {
      const bool posted = route == "/graphql" || route == "/hook";
      return replyIn(posted ? client().Post(route, headers, payload("Stop"), "application/json")
                            : client().Get(route, headers))
          .status;
    };
    EXPECT_EQ(status({}), 401) << route;
    EXPECT_EQ(status({{"Authorization", "Bearer " + token.substr(1)}}), 401) << route;
    EXPECT_EQ(status({bearer, {"Host", "localhost.example.invalid"}}), 403) << route;
    EXPECT_EQ(status({bearer, {"Origin", "http://example.invalid"}}), 403) << route;
    EXPECT_EQ(status({bearer, {"Origin", "http://127.0.0.1:1"}}), 403) << route;
    EXPECT_EQ(status({bearer, {"Origin", "null"}}), 403) << route;
  }
  EXPECT_EQ(readText(logPath()), log);
  EXPECT_EQ(replyIn(client().Get(url.substr(origin.size()))).status, 200);
  EXPECT_EQ(replyIn(client().Get("/runs", {bearer, {"Origin", origin}})).status, 200);
  EXPECT_EQ(get("/", {{"Host", "localhost:8000"}}).status, 200);
  EXPECT_THAT(get("/").get_header_value("Content-Security-Policy"), HasSubstr("default-src 'none'"));
}

TEST_F(Ui, WrongOptionsAreRefusedBeforeItListens) {
  writeText(root + "/short", "abc\n");
  EXPECT_THAT(tacet({"ui", "--listen", "0.0.0.0:0"}).err, HasSubstr("must be on loopback"));
  EXPECT_THAT(tacet({"ui", "--token-file", root + "/short"}).err, HasSubstr("16 or more"));
  EXPECT_THAT(tacet({"ui", "--origin", "*"}).err, HasSubstr("--origin must be"));
}

TEST_F(Ui, ATokenIsNewAtEachStartUnlessAFileGivesIt) {
  startUi();
  const std::string first = token;
  startUi();
  EXPECT_NE(token, first);
  writeText(root + "/token", "\xEF\xBB\xBF" + first + "\r\n");
  startUi({"--token-file", root + "/token"});
  EXPECT_EQ(token, first);
}

TEST_F(Ui, StartsBeforeAnyEvidenceAndRendersOnlyWhatHasChanged) {
  startUi();
  EXPECT_THAT(get("/").body, HasSubstr("Nothing has been recorded yet"));
  EXPECT_THAT(get("/verdict").body,
              AllOf(HasSubstr("Nothing has been recorded yet"), Not(HasSubstr("Verified"))));
  EXPECT_FALSE(pathExists(layout().root()));
  const std::string before = get("/").get_header_value("ETag");
  recordSession();
  EXPECT_THAT(get("/", {{"If-None-Match", before}}).body, HasSubstr(session));
  // A new minute is a change too, but cannot begin during both tries.
  const auto again = [this] {
    return get("/", {{"If-None-Match", get("/").get_header_value("ETag")}}).status;
  };
  EXPECT_TRUE(again() == 304 || again() == 304);

  operate({"erase", "--session", session, "--reason", "asked", "--yes"});
  EXPECT_THAT(get("/sessions").body,
              AllOf(HasSubstr("1 session was erased"), Not(HasSubstr("id=" + session))));
  EXPECT_EQ(get("/session?id=" + session).status, 404);
}

TEST_F(Ui, AnOverviewWithoutSessionsStillGivesTheVerdict) {
  recordSession();
  removeFile(logPath());
  startUi();
  EXPECT_THAT(get("/").body,
              AllOf(HasSubstr("Failed: 1 problem"), Not(HasSubstr("Nothing has been recorded"))));
}

TEST_F(Ui, ALargeStoreShowsItsLastVerdictWithItsAgeAndNeverOverKnownDamage) {
  const std::string small = std::exchange(session, "large");
  recordSession();
  {
    LogWriter log(logPath(), Identifier::of(session), Identifier::of("local"));
    const FilesChanged changed{
        std::vector<FileChange>(100, {FileAction::Modified, Digest(), Digest(), Digest()}),
        Identifier::of("key")};
    log.append(std::vector<Body>(160, changed), Timestamp::now());
  }
  session = small;
  recordSession();
  operate({"settle"});
  startUi();
  const auto green = HasSubstr(R"(class="verdict good")");
  EXPECT_THAT(get("/").body, AllOf(HasSubstr("Not verified yet"), HasSubstr(session), Not(green)));
  EXPECT_THAT(
      overviewOnce("Verified: sealed"),
      AllOf(green, HasSubstr("minute ago"), HasSubstr("That is as of"), Not(HasSubstr("not checked"))));
  EXPECT_THAT(cardOf(get("/verdict").body, "What was checked"), HasSubstr("2 sessions"));

  send("PostToolUse", bashCall("later", "rm -rf /srv/data"));
  EXPECT_THAT(get("/").body, AllOf(HasSubstr("Verified: sealed, "), HasSubstr("Records have come since"),
                                   HasSubstr(">All 1<")));
  EXPECT_THAT(overviewOnce("Verified: chained"), AllOf(green, Not(HasSubstr("not checked"))));

  removeFile(logPath());
  // The damage lies outside this page's period, but not outside its verdict.
  EXPECT_THAT(get("/?until=2001-01-01").body, AllOf(HasSubstr("found damaged or missing since"), Not(green)));
  EXPECT_THAT(overviewOnce("Failed: "), AllOf(HasSubstr("Failed: 1 problem, "), Not(green)));
}

/// All that a page can show of them.
std::string textOf(const Figures& figures, const std::map<Timestamp, ActivitySpan>& activity) {
  JsonWriter out;
  figures.stats.writeMembers(out);
  out.field("apiErrors", figures.apiErrors).field("risky", figures.riskyActs);
  out.field("first", figures.span->first).field("last", figures.span->last);
  for (const ListedEvent& act : figures.worstActs) out.field(act.file.id.text(), act.cursor.seq);
  out.field("cost", figures.costs.total.cost()).field("notes", figures.costs.notes());
  for (const UsageRow& day : figures.costs.days) out.field(day.key, day.cost()).value(day.counts.total());
  for (const auto& [start, span] : activity) {
    out.field(start.text(), std::vector{span.events, span.calls, span.errors, span.apiErrors,
                                        span.tokens ? span.tokens->total() : -1});
  }
  return out.take();
}

TEST_F(Ui, FiguresThatAreKeptEqualThoseWorkedOutAfreshThroughForksAndLosses) {
  Settings settings;
  settings.dir = layout().root();
  settings.pricesFile = root + "/prices.json";
  const auto setPrice = [&](const std::string& price) {
    writeText(settings.pricesFile,
              R"({"m":{"input_cost_per_token":)" + price + R"(,"output_cost_per_token":0.000002}})");
  };
  setPrice("0.000001");
  const Store store(settings);
  std::mt19937 random(1);
  const auto below = [&random](Count limit) { return static_cast<Count>(random() % limit); };
  const auto nameBelow = [&](const char* stem, Count limit) {
    return Identifier::of(stem + std::to_string(below(limit)));
  };
  const Timestamp start{Timestamp::now().ms - 9 * kDayMs};
  std::optional<Index> index;
  StoreFigures kept(1);
  for (int step = 0; step < 60; ++step) {
    const Identifier id = nameBelow("s", 20);
    const std::vector<Body> records{
        ToolCalled{.durationMs = below(9),
                   .risk = static_cast<Risk>(below(std::ssize(kNames<Risk>))),
                   .status = below(3) == 0 ? CallStatus::Failed : CallStatus::Succeeded,
                   .tool = nameBelow("tool", 12),
                   .toolCallId = Identifier::of("call" + std::to_string(step))},
        UsageRecorded{.counts = {1 + below(900), 0, 0, below(900)},
                      .model = Identifier::of(below(9) == 0 ? "unpriced" : "m"),
                      .responseId = nameBelow("response", 150)},
        below(5) == 0 ? Body(CostReported{below(90'000), {}, {start.ms + below(4) * kDayMs}}) : TurnEnded{}};
    if (step % 7 == 6) removeFile(layout().sessionLog(nameBelow("s", 20)));
    store.openSession(id, Runtime::ClaudeCode).append(records, {start.ms + below(9 * kDayMs)});
    if (step == 30) shell("rm $TACET_DIR/cache/index.sqlite");
    if (step == 40 || step == 50) setPrice(step == 40 ? "7" : "0.000003");
    index ? index->catchUp() : void(index.emplace(layout()));

    const std::vector<ListedSession> sessions = index->sessions();
    std::set<std::string> paths;
    for (const ListedSession& listed : sessions) paths.insert(listed.file.path);
    Figures fresh = Figures::of(*index, {}, sessions);
    fresh.costs = SessionCosts(*index, Pricing(settings), paths, {});
    kept.catchUp(*index, settings);
    const Count stretch = step < 20 ? kDayMs : 7 * kDayMs;
    ASSERT_EQ(textOf(kept.whole(), kept.activity(*index, stretch)),
              textOf(fresh, index->activity({}, stretch)))
        << step;
    for (const std::string& path : paths)
      EXPECT_EQ(kept.usageOf(path).value_or(UsageRow()).cost(), fresh.costs.byLog[path].cost()) << step;
  }
}

TEST_F(Ui, AnOpenFindingLinksToItsSession) {
  recordSession();
  send("PostToolUse", bashCall("secret", "cat .env"));
  startUi();
  EXPECT_THAT(cardOf(get("/findings").body, "Open findings"),
              AllOf(HasSubstr("secret_read"), HasSubstr("session?id=" + session)));
  operate({"findings", "review", "f_", "--note", "a test key"});
  const std::string page = get("/findings").body;
  EXPECT_EQ(rowsIn(cardOf(page, "Open findings")), 0);
  EXPECT_THAT(cardOf(page, "Reviews"), HasSubstr("a test key"));

  const std::string reviewed = std::exchange(session, "another");
  recordSession();
  EXPECT_EQ(rowsIn(cardOf(get("/findings?session=" + reviewed).body, "Reviews")), 1);
  for (const char* route : {"/findings?session=another", "/findings?reason=data_destroyed"})
    EXPECT_THAT(cardOf(get(route).body, "Reviews"), HasSubstr("No finding that matches has a review"))
        << route;
}

TEST_F(Ui, EveryPageNamesAConfigFileThatBreaksWhileItRuns) {
  recordSession();
  startUi();
  const std::string folder = variables.at("HOME") + "/.config/tacet";
  shell("mkdir -p " + folder);
  writeText(folder + "/config.toml", "x = = \n");
  for (const char* route :
       {"/", "/sessions", "/session?id=last", "/acts", "/findings", "/verdict", "/spool"}) {
    const httplib::Response reply = get(route);
    EXPECT_EQ(reply.status, 500) << route;
    EXPECT_THAT(reply.body, HasSubstr("config.toml line 1, column 5: not valid TOML")) << route;
  }
  removeFile(folder + "/config.toml");
  EXPECT_EQ(get("/").status, 200);
}

TEST_F(Ui, LinksKeepTheFiltersAndAPageNamesWhatItDoesNotApply) {
  recordSession();
  send("PostToolUse", bashCall("secret", "cat .env"));
  startUi();
  for (const std::string route : {"/", "/sessions", "/acts", "/findings"}) {
    EXPECT_THAT(get(route + "?since=7d&page=1").body,
                AllOf(HasSubstr("session?id=" + session + "&#38;since=7d"),
                      HasSubstr(R"(class="brand" href="./?since=7d")"), Not(HasSubstr("not narrowed"))))
        << route;
    EXPECT_THAT(get(route + "?limit=1&statuss=failed").body, HasSubstr("not narrowed by limit, statuss."));
  }
  EXPECT_THAT(get("/session?id=last&tool=Read&only=risks").body,
              AllOf(HasSubstr("not narrowed by tool."), Not(HasSubstr(R"(href="verdict")"))));
  EXPECT_THAT(get("/sessions?words=x&in=branch&sort=cost&order=reversed&token=" + token).body,
              Not(HasSubstr("not narrowed")));
}

TEST_F(Ui, ApiErrorsCountOnTheOverviewAndInTheReport) {
  recordSession();
  send("StopFailure", R"("error":"rate_limit")");
  startUi();
  const std::string paper = report();
  for (const std::string& page : {get("/").body, paper}) {
    EXPECT_THAT(page, HasSubstr("0 failed or refused, and 1 API error<"));
    EXPECT_THAT(cardOf(page, "Errors"), HasSubstr("API errors: 1"));
  }
  for (const char* title : {"Who", "Sessions"})
    EXPECT_THAT(cardOf(paper, title), HasSubstr(R"(<span class="bad">1<)")) << title;
}

TEST_F(Ui, ASessionsPageGivesItsOwnVerdict) {
  for (const char* id : {"edited", "deleted", "sound"}) {
    session = id;
    recordSession();
  }
  operate({"settle"});
  shell("sed -i s/Bash/Dash/ " + layout().sessionLog(Identifier::of("edited")));
  removeFile(layout().sessionLog(Identifier::of("deleted")));
  startUi();
  EXPECT_THAT(get("/session?id=edited").body,
              AllOf(HasSubstr("Failed: "), HasSubstr(">edited</span>"), Not(HasSubstr("Verified"))));
  EXPECT_THAT(get("/session?id=sound").body, HasSubstr("Verified: sealed"));
  send("SessionStart", R"("source":"resume")");
  EXPECT_THAT(get("/session?id=sound").body, HasSubstr("Verified: chained"));
}

TEST_F(Ui, SessionsThatStartInOneMinuteCanBeToldApart) {
  for (const char* id : {"01a2b129-8eea-7e72-8496-a5d00dc91c70", "01a2b129-9f01-7a10-9a2c-0c1d5e6f7a8b"}) {
    session = id;
    recordSession();
  }
  startUi();
  EXPECT_THAT(get("/sessions").body, AllOf(HasSubstr(">01a2b129-8eea<"), HasSubstr(">01a2b129-9f01<")));
}

TEST_F(Ui, AWrongAddressIsExplainedAndStaysText) {
  recordSession();
  startUi();
  EXPECT_THAT(get("/session?id=%3Cmarquee%3E").body,
              AllOf(HasSubstr("no session matches &#60;marquee"), Not(HasSubstr("<marquee"))));
  for (const char* route : {"/?since=soon", "/sessions?sort=x", "/acts?risk=x", "/spool?until=x",
                            "/sessions?order=x", "/session?id=last&only=x", "/?session=zzz",
                            "/sessions?session=zzz", "/acts?session=zzz", "/findings?session=zzz"})
    EXPECT_EQ(get(route).status, 400) << route;
  EXPECT_EQ(get("/session?id=last&from=9999&rows=-1&seq=x").status, 200);
  EXPECT_THAT(get("/sessions?page=-9").body, HasSubstr(session));
  EXPECT_EQ(get("/nowhere").status, 404);
  EXPECT_EQ(get("/runs/none/events").status, 404);
  EXPECT_EQ(post("/sessions", "{}").status, 405);
}

TEST_F(Ui, ALongTimelineIsPagedFromItsNewestEnd) {
  startUi({"--accept-hooks"});
  post("/hook", payload("SessionStart", R"("source":"startup")"));
  for (int call = 0; call < 300; ++call)
    post("/hook", payload("PostToolUse", bashCall("call" + std::to_string(call))));
  EXPECT_THAT(get("/session?id=last").body,
              AllOf(HasSubstr("page 1 of 2"), Not(HasSubstr("session started"))));
  EXPECT_THAT(get("/session?id=last&page=2").body,
              AllOf(HasSubstr("session started"), Not(HasSubstr("<b>Bash"))));
}

TEST_F(Ui, TheSessionPastTheFiftiethIsOnAnotherPage) {
  addSessions(layout(), 0, 50);
  startUi();
  const std::string whole = get("/sessions").body;
  EXPECT_EQ(rowsIn(whole), 50);
  EXPECT_THAT(whole, Not(HasSubstr("page 1 of")));
  addSessions(layout(), 50, 1);
  const std::string first = get("/sessions").body;
  const std::string second = get("/sessions?page=2").body;
  EXPECT_THAT(first, HasSubstr("page 1 of 2"));
  EXPECT_EQ(rowsIn(first), 50);
  EXPECT_EQ(rowsIn(second), 1);
  for (int number = 0; number <= 50; ++number)
    EXPECT_TRUE(contains(first + second, "session" + std::to_string(number) + "x")) << number;
}

TEST_F(Ui, APageListsAHundredActsAndSaysWhenThereAreMore) {
  recordSession();
  startUi();
  for (const int added : {100, 1}) {
    addPauses(layout(), added);
    for (const char* route : {"/verdict", "/spool"}) {
      const std::string page = get(route).body;
      EXPECT_EQ(rowsIn(page), 100) << route;
      EXPECT_EQ(contains(page, "These are the last 100 of"), added == 1) << route;
    }
  }
}

TEST_F(Ui, APageListsTwoHundredProblemsAndSaysWhenThereAreMore) {
  recordSession();
  startUi();
  int lost = 0;
  for (const int problems : {200, 201}) {
    std::vector<Body> listings;
    while (lost < problems) {
      const auto id = Identifier::of("lost" + std::to_string(++lost));
      listings.emplace_back(SessionListed{.logId = id, .sessionId = id});
    }
    LogWriter(layout().ledger(), std::nullopt, Identifier::of("local")).append(listings, Timestamp::now());
    const std::string page = get("/verdict").body;
    EXPECT_THAT(page, HasSubstr("Failed: " + std::to_string(problems) + " problems"));
    EXPECT_EQ(rowsIn(cardOf(page, "What was checked")), 200);
    EXPECT_EQ(contains(page, "These are the first 200"), problems > 200);
  }
  EXPECT_EQ(tacet({"verify", "--json"}).json()["problems"].items().size(), 201U);
}

TEST_F(Ui, StreamsATraceAsItGrowsAndResumesAfterTheLastEvent) {
  send("SessionStart", R"("source":"startup")");
  startUi();
  const std::string stream =
      streamUntil("run_finished", {}, [this] { send("SessionEnd", R"("reason":"other")"); });
  const std::string trace = readText(layout().runs() + "/cc-" + session + ".jsonl");
  const auto lines = split(trace, '\n');
  ASSERT_EQ(lines.size(), 2U);
  const std::string second = "id: 1\ndata: " + std::string(lines[1]) + "\n\n";
  EXPECT_EQ(stream, "id: 0\ndata: " + std::string(lines[0]) + "\n\n" + second);
  EXPECT_EQ(streamUntil("run_finished", {{"Last-Event-ID", "0"}}), second);
  EXPECT_EQ(streamUntil("run_finished", {{"Last-Event-ID", "none"}}), stream);

  const JsonDocument listed(get("/runs").body);
  EXPECT_EQ(column(listed["runs"], "id"), Strings{"cc-" + session});
  EXPECT_EQ(listed["runs"].at(0)["bytes"].integer(), std::ssize(trace));
}

TEST_F(Ui, StopsCleanlyWithAStreamOpen) {
  recordSession();
  startUi();
  streamUntil("never", {}, [this] { ::kill(ui->pid(), SIGINT); });
  EXPECT_EQ(ui->wait().status, 0);
}

TEST_F(Ui, ANamedOriginMayReadTheTracesAndNothingElse) {
  startUi({"--origin", "http://localhost:3210/"});
  const httplib::Headers canvas{{"Origin", "http://localhost:3210"}};
  EXPECT_EQ(get("/runs", canvas).get_header_value("Access-Control-Allow-Origin"), "http://localhost:3210");
  EXPECT_EQ(replyIn(client().Get("/runs", canvas)).status, 401);
  EXPECT_EQ(get("/", canvas).status, 403);
}

TEST_F(Ui, HooksAreRefusedUnlessAskedFor) {
  startUi();
  EXPECT_THAT(post("/hook", payload("Stop")).body, HasSubstr("--accept-hooks"));
  EXPECT_FALSE(pathExists(layout().root()));
}

TEST_F(Ui, PostedEventsAreRecordedOnceEachEvenAtTheSameTime) {
  startUi({"--accept-hooks"});
  std::vector<std::jthread> posters;
  for (int call = 0; call < 16; ++call) {
    posters.emplace_back([this, call] {
      EXPECT_EQ(
          post("/hook", payload("PostToolUse", bashCall("call" + std::to_string(call / 2), "echo PRIVATE")))
              .body,
          "{}");
    });
  }
  posters.clear();
  EXPECT_EQ(bodies<ToolCalled>().size(), 8U);
  EXPECT_TRUE(storeLacks("PRIVATE"));
  EXPECT_TRUE(verifies());
}

TEST_F(Ui, APostThatCannotBeReadLeavesAGap) {
  startUi({"--accept-hooks"});
  const httplib::Response broken = post("/hook", R"({"prompt":"PRIVATE)");
  EXPECT_EQ(broken.status, 400);
  EXPECT_THAT(broken.body, Not(HasSubstr("PRIVATE")));
  EXPECT_EQ(post("/hook", std::string(kMaxInputBytes + 1, ' ')).status, 413);
  EXPECT_THAT(readText(layout().ledger()), AllOf(HasSubstr("input_not_json"), HasSubstr("input_too_large")));
}

TEST_F(Ui, OnAServerOneLogsManyProblemsHideNoOthers) {
  const std::string laptop = std::exchange(variables["TACET_DIR"], root + "/server");
  const Variables onServer = variables;
  std::optional<Process> server;
  const JsonDocument announced = startListening(server, "serve");
  const JsonDocument added =
      tacet({"serve", "key", "add", "--tenant", "local", "--actor", "dev@example.com", "--json"}).json();
  variables["TACET_DIR"] = laptop;
  variables["TACET_INGEST_URL"] = std::string(announced["url"].text()) + "/api/ingest";
  variables["TACET_INGEST_KEY"] = added["key"].text();
  for (const char* name : {"first", "second"}) {
    session = name;
    recordSession();
  }
  operate({"flush"});
  variables = onServer;
  startUi();
  // The laptop has a link key of its own, but the ingest key says whose the sessions are.
  for (const std::string person : {"dev", "other"}) {
    const std::string found = get("/sessions?in=person&words=" + person + "@example.com").body;
    EXPECT_EQ(rowsIn(found), person == "dev" ? 2 : 0);
    EXPECT_THAT(found, Not(HasSubstr("link key")));
  }
  shell("for log in $(find ../server -name first.jsonl -o -name second.jsonl); do seq 150 >>$log; done");

  for (const std::string name : {"first", "second"})
    EXPECT_THAT(get("/session?id=" + name).body, HasSubstr("may differ from what was recorded")) << name;
  EXPECT_THAT(get("/verdict").body, HasSubstr("Failed: at least 40 problems"));
}

TEST_F(Ui, AServersFolderShowsItsMachinesUnderTheirKeysNames) {
  variables["TACET_DIR"] = root + "/server";
  const Variables onServer = variables;
  std::optional<Process> server;
  const JsonDocument announced = startListening(server, "serve");
  for (const std::string actor : {"build_bot", "review_bot"}) {
    variables = onServer;
    const JsonDocument added =
        tacet({"serve", "key", "add", "--tenant", "local", "--actor", actor, "--json"}).json();
    variables["TACET_DIR"] = root + "/" + actor;
    variables["TACET_INGEST_URL"] = std::string(announced["url"].text()) + "/api/ingest";
    variables["TACET_INGEST_KEY"] = added["key"].text();
    variables["TACET_WITNESS_VKEY"] = announced["witness"].text();
    recordSession();
    operate({"flush"});
  }
  // A third store tries the last one's key.
  variables["TACET_DIR"] = root + "/third";
  recordSession();
  EXPECT_EQ(tacet({"flush"}).status, 1);
  variables = onServer;
  startUi();

  const auto both = AllOf(HasSubstr("build_bot"), HasSubstr("review_bot"));
  EXPECT_THAT(get("/").body, AllOf(both, HasSubstr("Verified: sealed")));
  EXPECT_THAT(get("/fleet").body, AllOf(both, HasSubstr(">other_store<")));
  EXPECT_THAT(report(),
              AllOf(both, HasSubstr("Nothing vouches for the machines"), HasSubstr("--require witnessed")));
  variables["TACET_WITNESS_VKEY"] = announced["witness"].text();
  EXPECT_THAT(report(), AllOf(HasSubstr("Verified: witnessed"), Not(HasSubstr("Nothing vouches"))));
  startUi();
  // Both logs claim one session id, and each has a page and a run of its own.
  const std::string listing = get("/sessions").body;
  std::string pages;
  for (auto at = listing.find("session?id="); at != std::string::npos;
       at = listing.find("session?id=", at + 1)) {
    pages += get("/" + listing.substr(at, listing.find('"', at) - at)).body;
  }
  EXPECT_THAT(pages, AllOf(HasSubstr("For build_bot"), HasSubstr("For review_bot"),
                           HasSubstr("Verified: witnessed")));
  EXPECT_EQ(JsonDocument(get("/runs").body)["runs"].items().size(), 2U);
  EXPECT_EQ(get("/fleet?actor=nobody").status, 400);
  EXPECT_THAT(tacet({"fleet"}).out,
              HasSubstr("other_store: Its key was used by another store. Give that store a key of its own"));

  operate({"hold", "add", "--all", "--reason", "lawsuit"});
  EXPECT_THAT(get("/verdict").body, Not(HasSubstr("cannot be trusted")));
  shell("sed -i s/lawsuit/lawsuis/ " + root + "/server/ledger.jsonl");
  const auto untrusted = HasSubstr("the ledger cannot be trusted to show every hold");
  EXPECT_THAT(tacet({"hold", "list"}).err, untrusted);
  EXPECT_THAT(cardOf(get("/verdict").body, "Holds that stand"), untrusted);
  EXPECT_THAT(cardOf(report({}, 1), "Erasures and holds"), untrusted);
  EXPECT_THAT(get("/session?id=last").body, AllOf(HasSubstr("Failed: "), Not(HasSubstr("Verified"))));
}

}  // namespace
}  // namespace tacet::test
