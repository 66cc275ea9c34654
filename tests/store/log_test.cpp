#include "store/log.h"

#include <algorithm>

#include "config/text.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

class LogTest : public Sandbox {
 protected:
  Strings lines() const {
    const std::string text = readText(logPath());
    const auto views = split(text, '\n');
    return {views.begin(), views.end()};
  }

  void rewrite(const Strings& all, const std::string& ending = "\n") const {
    std::string text;
    for (const std::string& line : all) text += line + ending;
    writeText(logPath(), text);
  }

  /// Each as "reason seq", all of them in this session.
  Strings problems() const {
    const RunResult result = tacet({"verify", "--json"});
    const JsonDocument verdict = result.json();
    Strings found;
    for (const Json problem : verdict["problems"].items()) {
      EXPECT_EQ(problem["sessionId"].text(), session);
      found.push_back(std::string(problem["reason"].text()) + " " + problem["seq"].canonical());
    }
    EXPECT_EQ(result.status, found.empty() ? 0 : 1);
    EXPECT_EQ(verdict["ok"].boolean(), found.empty());
    return found;
  }
};

TEST_F(LogTest, LinesOfAnyLengthReadAlikeInBothDirections) {
  Strings written;
  for (const std::size_t size : {0, 1, 2047, 2048, 4095, 4096, 8191, 8192, 8193, 0, 70'000, 3 << 20, 5}) {
    written.emplace_back(size, static_cast<char>('a' + written.size()));
  }
  rewrite(written);
  File::openToAppend(logPath()).write("torn");
  written[11] = "...";

  const File file = File::openToRead(logPath()).value();
  const LineReader reader(file);
  Strings read;
  const auto keep = [&read](std::string_view line) {
    read.emplace_back(line);
    return true;
  };
  EXPECT_EQ(reader.forwards(keep), reader.end());
  EXPECT_EQ(read, written);
  read.clear();
  reader.backwards(keep);
  std::ranges::reverse(read);
  EXPECT_EQ(read, written);
  EXPECT_EQ(reader.tornBytes(), 4);
}

TEST_F(LogTest, ReadingCanStartAtAnyRecord) {
  LogWriter log(logPath(), Identifier::of(session), Identifier::of("local"));
  log.append(std::vector<Body>(40, Gap{}), Timestamp::now());
  for (Count first = 1; first <= 41; ++first) {
    Count next = first;
    forEachRecord(
        log.lines(), [&](const Record& record, std::string_view) { EXPECT_EQ(record.seq, next++); }, first);
    EXPECT_EQ(next, 41);
  }
}

TEST_F(LogTest, EachRecordHoldsTheLeafHashOfTheLineBefore) {
  recordSession();
  const Strings all = lines();
  EXPECT_FALSE(JsonDocument(all[0])["prev"].given());
  for (std::size_t i = 1; i < all.size(); ++i) {
    EXPECT_EQ(JsonDocument(all[i])["prev"].text(), sha256(std::string(1, '\0') + all[i - 1]).text());
    EXPECT_EQ(JsonDocument(all[i])["seq"].integer(), i + 1);
  }
  EXPECT_EQ(problems(), Strings{});
  const JsonDocument verdict = tacet({"verify", "--json"}).json();
  EXPECT_EQ(verdict["level"].text(), "chained");
  EXPECT_EQ(verdict["records"].integer(), 7);
  EXPECT_EQ(verdict["unsealedRecords"].integer(), 7);
}

TEST_F(LogTest, VerifyNamesTheRecordAtFault) {
  recordSession();
  const Strings honest = lines();
  const auto after = [&](const auto& tamper) {
    Strings all = honest;
    tamper(all);
    rewrite(all);
    return problems();
  };
  EXPECT_EQ(after([](Strings& all) { all[4].replace(all[4].find("succeeded"), 9, "failed"); }),
            Strings{"edited 5"});
  EXPECT_EQ(after([](Strings& all) { all.erase(all.begin() + 2); }), Strings{"removed 3"});
  EXPECT_EQ(after([](Strings& all) { all.erase(all.begin()); }), Strings{"removed 1"});
  EXPECT_EQ(after([](Strings& all) { std::swap(all[2], all[3]); }), Strings{"reordered 3"});
  EXPECT_EQ(after([](Strings& all) { all.push_back(all.back()); }), Strings{"reordered 7"});
  EXPECT_EQ(after([](Strings& all) { all[3] = "garbage"; }), Strings{"malformed 4"});
  EXPECT_EQ(after([](Strings& all) { all.clear(); }), Strings{"missing_session null"});
  rewrite(honest, "\r\n");
  EXPECT_EQ(problems(), Strings{"resaved 1"});
}

TEST_F(LogTest, ADeletedSessionIsMissedEvenAfterItRecordsAgain) {
  recordSession();
  removeFile(logPath());
  EXPECT_EQ(problems(), Strings{"missing_session null"});
  recordSession();
  EXPECT_EQ(problems(), Strings{"missing_session null"});
}

TEST_F(LogTest, ADeletedLedgerFails) {
  recordSession();
  removeFile(layout().ledger());
  EXPECT_EQ(column(tacet({"verify", "--json"}).json()["problems"], "reason"), Strings{"missing_ledger"});
}

TEST_F(LogTest, ALogFromAnotherStoreIsUnknown) {
  recordSession();
  const std::string foreign = readText(logPath());
  const std::string name = std::exchange(session, "other");
  variables["TACET_DIR"] = root + "/second";
  recordSession();
  session = name;
  writeText(logPath(), foreign);
  EXPECT_EQ(problems(), Strings{"unknown_session null"});
}

TEST_F(LogTest, DamageNeverStopsCaptureAndStaysReported) {
  recordSession();
  Strings all = lines();
  all.back() = "garbage";
  rewrite(all);
  send("PreToolUse", bashCall("toolu_after"));
  EXPECT_EQ(records(logPath()).back().seq, 8);
  EXPECT_EQ(problems(), Strings{"malformed 7"});
  const RunResult shown = tacet({"show", session, "--json"});
  EXPECT_EQ(shown.status, 1);
  EXPECT_EQ(column(shown.json()["toolCalls"], "id"), (Strings{"toolu_1", "toolu_after"}));
}

TEST_F(LogTest, AChangeOfTenantStillVerifies) {
  recordSession();
  variables["TACET_TENANT_ID"] = "acme";
  recordSession();
  EXPECT_EQ(records(logPath()).back().tenant.text(), "acme");
  EXPECT_EQ(problems(), Strings{});
}

TEST_F(LogTest, TheStoreIsPrivateWhateverTheUmask) {
  run({"sh", "-c", "umask 0; exec \"$0\"", programPath("tacet-hook")}, payload("SessionStart"));
  EXPECT_EQ(shell("find ../store -printf '%y %m\\n' | sort -u"), "d 700\nf 600");
}

}  // namespace
}  // namespace tacet::test
