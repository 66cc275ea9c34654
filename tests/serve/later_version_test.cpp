// A machine that was upgraded before its server.

#include "store/log.h"
#include "tests/serve/ingest_sandbox.h"

namespace tacet::test {
namespace {

class LaterVersion : public Ingest {
 protected:
  /// Appends a record as this version would, and then makes it a later one's.
  std::string appendEdited(const std::string& path, const Body& body, std::string_view from,
                           std::string_view to) {
    const auto owner = path == layout().ledger() ? std::nullopt : std::optional(Identifier::of(session));
    LogWriter(path, owner, Identifier::of("acme")).append(body, Timestamp::now());
    return editLast(path, from, to);
  }

  static std::string editLast(const std::string& path, std::string_view from, std::string_view to) {
    Strings lines = linesOf(path);
    lines.back() = edited(lines.back(), from, to);
    std::string text;
    for (const std::string& line : lines) text += line + "\n";
    writeText(path, text);
    return lines.back();
  }

  void expectWitnessedWith(Count unrecognised) {
    flush();
    EXPECT_EQ(circuit(), "");
    const JsonDocument verdict = askServer({"verify", "--witness", witness});
    EXPECT_EQ(verdict["level"].text(), "witnessed");
    EXPECT_EQ(verdict["unrecognisedRecords"].integer(), unrecognised);
    EXPECT_EQ(flagsOf("ann"), "");
  }
};

TEST_F(LaterVersion, ItsExactLinesAreKeptCosignedExportedAndCountedAsUnread) {
  join("ann");
  turn();
  Strings later;
  const Variables changes{{R"("v":1)", R"("v":2)"},
                          {R"(,"v":1})", R"(,"v":1,"w":{"log":"x"}})"},
                          {R"({"action")", R"({"about":1,"action")"},
                          {R"(,"prev")", R"(,"origin":"x","prev")"},
                          {R"("torn_tail")", R"("torn_tail","zone":[1])"},
                          {"torn_tail", "new_reason"},
                          {"evidence.gap", "evidence.future"}};
  for (const auto& [from, to] : changes) {
    for (const std::string& path : {logPath(), layout().ledger()})
      later.push_back(appendEdited(path, Gap{.reason = GapReason::TornTail}, from, to));
  }
  turn();
  expectWitnessedWith(std::ssize(later));
  for (const std::string& line : later) EXPECT_THAT(replicated(), ::testing::Contains(line));

  const RunResult shown = onServer({"show", "ann", "--json"});
  EXPECT_EQ(shown.json()["unreadRecords"].integer(), std::ssize(changes));
  EXPECT_EQ(shown.json()["toolCalls"].items().size(), 2U);
  EXPECT_THAT(shown.err, HasSubstr("later version"));
  for (const char* format : {"csv", "vevb", "tacet"})
    askServer({"export", "--all", "--format", format, "-o", "out"});
  EXPECT_EQ(tacet({"verify", "out", "--witness", witness, "--require", "witnessed"}).status, 0);
}

TEST_F(LaterVersion, AListingOrAnErasureWithNewMembersStillCountsInTheLedgersRules) {
  join("ann");
  flush();
  session = "listed-later";
  send("SessionStart", R"("source":"startup")");
  editLast(layout().ledger(), R"("logId")", R"("kind":"new","logId")");
  shell("rm -r $TACET_DIR/spool");  // It has a copy of that line as it was.
  turn();
  expectWitnessedWith(1);

  const SessionErased erased{Identifier::of("ann"),
                             ErasureCause::Request,
                             records(logPath()).front().log,
                             {},
                             Identifier::of(session)};
  appendEdited(layout().ledger(), erased, R"("request")", R"("court_order")");
  EXPECT_EQ(tacet({"settle"}).status, 0);
  EXPECT_FALSE(pathExists(logPath()));
  expectWitnessedWith(2);
  EXPECT_EQ(askServer({"fleet"})["machines"].at(0)["erasureRequests"].canonical(), R"(["listed-later"])");
}

}  // namespace
}  // namespace tacet::test
