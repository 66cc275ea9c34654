#include "store/proof/manifest.h"

#include "config/joining.h"
#include "config/text.h"
#include "store/log.h"
#include "tests/serve/ingest_sandbox.h"
#include "tests/support/verify_page.h"

namespace tacet::test {
namespace {

using ::testing::AllOf;
using ::testing::Eq;
using ::testing::Not;

constexpr const char* kOddNote = "<img src=x> \"fine\" & =1";

class ExportManifest : public TeamSandbox {
 protected:
  ExportManifest() {
    for (const char* name : {"ann", "bob", "cyd"}) {
      join(name);
      turn();
      flush();
    }
    variables.erase("TACET_WITNESS_VKEY");
  }

  /// The manifest, and then each part.
  Strings exported() const {
    askServer({"export", "--all", "-o", "whole"});
    Strings pieces(1);
    for (const std::string& line : linesOf(project + "/whole")) {
      if (line.starts_with(R"({"bundle":)")) pieces.emplace_back();
      pieces.back() += line + "\n";
    }
    return pieces;
  }

  /// Ann commits, has a gap and a risky call that is reviewed. Bob is on hold, and Cyd is erased.
  void liveThroughAPeriod() {
    use("ann");
    send("PostToolUse", bashCall("risky", "sudo git push --force"));
    const std::vector<Body> more{CommitCreated{*CommitId::parse(commit), Digest()},
                                 Gap{.reason = GapReason::ScanFailed}};
    LogWriter(logPath(), Identifier::of(session), Identifier::of("local")).append(more, Timestamp::now());
    turn();
    flush();
    const Strings findings = column(askServer({"findings"}).root(), "id");
    askServer({"findings", "review", findings.at(0), "--note", kOddNote});
    askServer({"hold", "add", "--actor", "bob", "--reason", "case 12"});
    askServer({"erase", "--actor", "cyd", "--reason", "request 18", "--yes"});
    askServer({"export", "--since", "1d", "-o", "whole"});
    variables.erase("TACET_WITNESS_VKEY");
  }

  /// The export `whole`, with its manifest changed and signed again by the server's key.
  std::string resigned(const std::function<void(Manifest&)>& change) const {
    ManifestReader reader;
    std::string parts;
    for (const std::string& line : linesOf(project + "/whole")) {
      if (reader.wantsMore()) {
        reader.add(line);
      } else {
        parts += line + "\n";
      }
    }
    Manifest manifest = reader.manifest();
    change(manifest);
    return joined(manifest.signedBy(*SigningKey::load(Layout(root + "/server").witnessKey())), "\n") + "\n" +
           parts;
  }

  /// Gives the page every file that `verdictOn` was given, and expects it to agree. Returns what it showed.
  JsonDocument expectThePageToAgree() const {
    JsonDocument seen = run(verifyPageCommand(given_)).json();
    Strings titles = column(seen["shown"], "title");
    for (std::string& title : titles) title = title.substr(0, title.find(':'));
    EXPECT_EQ(titles, titles_);
    EXPECT_EQ(seen["problems"].canonical(), "[]");
    return seen;
  }

  /// Expects the second verifier to agree.
  JsonDocument verdictOn(const std::string& text, const std::string& key) {
    writeText(project + "/given", text);
    given_.insert(given_.end(), {key, project + "/given" + std::to_string(titles_.size())});
    writeText(given_.back(), text);
    Strings ours{"verify", "given", "--json"};
    Strings second{"node", sourcePath("scripts/verify-bundle.js"), "given"};
    if (!key.empty()) {
      ours.insert(ours.end(), {"--witness", key});
      second.push_back(key);
    }
    const RunResult result = tacet(ours);
    const RunResult other = run(second);
    EXPECT_EQ(other.status, result.status) << other.out << result.out;
    if (result.status == 0) {
      EXPECT_EQ(other.json()["manifest"].canonical(), result.json()["manifest"].canonical());
    }
    titles_.emplace_back(result.status != 0 ? "Not verified" : key.empty() ? "Not verified yet" : "Verified");
    return result.json();
  }

  RunResult askBundle(Strings question, const std::string& file = "whole") const {
    question.insert(question.end(), {"--bundle", file, "--witness", witness});
    return tacet(question);
  }

  /// Later than all that has been recorded.
  static std::string thisMoment() {
    const Timestamp begun = Timestamp::now();
    Timestamp now = begun;
    while (now == begun) now = Timestamp::now();
    return now.text();
  }

  const std::string commit = std::string(40, 'c');

 private:
  Strings given_;
  Strings titles_;
};

TEST_F(ExportManifest, NoPieceCanBeCutRepeatedMovedOrTakenFromAnotherExport) {
  const Strings p = exported();
  const Strings other = exported();
  ASSERT_EQ(p.size(), 4U);
  const JsonDocument whole = verdictOn(p[0] + p[1] + p[2] + p[3], witness);
  EXPECT_EQ(whole["level"].text(), "witnessed");
  EXPECT_EQ(whole["manifest"]["parts"].integer(), 3);
  EXPECT_EQ(whole["manifest"]["sessions"].integer(), 3);
  EXPECT_EQ(whole["manifest"]["authenticated"].boolean(), true);
  EXPECT_THAT(tacet({"verify", "given"}).out, HasSubstr("manifest's signer is unauthenticated"));

  for (const std::string& text :
       {p[0] + p[2] + p[3], p[0] + p[1] + p[3], p[0] + p[1] + p[2], p[0] + p[2], p[0], p[1],
        p[1] + p[2] + p[3], p[0] + p[1] + p[1] + p[2] + p[3], p[0] + p[1] + p[2] + p[2],
        p[0] + p[2] + p[1] + p[3], p[0] + p[1] + other[2] + p[3], other[0] + p[1] + p[2] + p[3],
        p[0] + p[1] + p[2] + p[3] + other[3]}) {
    for (const std::string& key : {witness, std::string()})
      EXPECT_THAT(column(verdictOn(text, key)["problems"], "reason"),
                  ::testing::Contains("manifest_mismatch"));
  }
  const std::string machine = column(verdictOn(p[0] + p[1] + p[3], witness)["problems"], "machineId").at(0);
  EXPECT_THAT(p[2], HasSubstr("tacet/" + machine));

  const std::string shorter = p[0].substr(0, p[0].rfind(R"({"kind")"));
  const std::string recounted = edited(shorter, R"("statements":8)", R"("statements":7)");
  EXPECT_EQ(column(verdictOn(recounted + p[1] + p[2], "")["problems"], "reason"), Strings{"bad_signature"});
  EXPECT_EQ(verdictOn(shorter + p[1] + p[2], "")["ok"].boolean(), false);
  REQUIRE_OR_SKIP(verifyPageObstacle().empty(), verifyPageObstacle());
  expectThePageToAgree();
}

TEST_F(ExportManifest, WithoutTheServersManifestOnlyAnEarlierKindOfExportIsWitnessed) {
  const Strings p = exported();
  ManifestReader reader;
  for (const std::string& line : linesOf(project + "/whole")) {
    if (reader.wantsMore()) reader.add(line);
  }
  Manifest forged = reader.manifest();
  const SigningKey forger = SigningKey::generate(forged.signer.name, KeyRole::Witness);
  forged.signer = forger.verifier();
  forged.parts.resize(1);
  forged.sessions.resize(1);
  std::string relisted;
  for (const std::string& line : forged.signedBy(forger)) relisted += line + "\n";
  const std::string stripped = edited(p[1], R"("export":")" + forged.id.text() + R"(",)", "");

  for (const std::string& text : {relisted + p[1], stripped}) {
    EXPECT_THAT(column(verdictOn(text, witness)["problems"], "reason"), ::testing::Contains("not_witnessed"));
    EXPECT_EQ(verdictOn(text, "")["level"].text(), "sealed");
  }
  EXPECT_THAT(tacet({"verify", "given"}).out, HasSubstr("It has no manifest"));

  const std::string stored = sourcePath("tests/fixtures/stored/0.1.0/");
  const JsonDocument earlier = verdictOn(readText(stored + "server.tacet"), stored + "witness.vkey");
  EXPECT_EQ(earlier["level"].text(), "witnessed");
  EXPECT_EQ(earlier["manifest"].canonical(), "null");
  EXPECT_THAT(tacet({"verify", "given"}).out, HasSubstr("It has no manifest"));

  killServer();
  shell("rm -r ../server/keys");
  EXPECT_THAT(onServer({"export", "--all", "-o", "copy"}).err, HasSubstr("no manifest"));
  EXPECT_EQ(verdictOn(readText(project + "/copy"), witness)["level"].text(), "witnessed");
  for (const std::string& file : {stored + "server.tacet", project + "/copy"}) {
    const RunResult asked = tacet({"sessions", "--bundle", file, "--json"});
    EXPECT_EQ(std::ssize(asked.json().root().items()),
              tacet({"verify", file, "--json"}).json()["sessions"].integer());
    EXPECT_THAT(asked.err, HasSubstr("it has no manifest"));
  }
  REQUIRE_OR_SKIP(verifyPageObstacle().empty(), verifyPageObstacle());
  EXPECT_THAT(column(expectThePageToAgree()["shown"], "verdict").back(), HasSubstr("has no manifest"));
}

TEST_F(ExportManifest, GivesThePeriodsAccountAndItsSignerCannotMisstateTheRecords) {
  liveThroughAPeriod();
  const JsonDocument verdict = verdictOn(readText(project + "/whole"), witness);
  const Json manifest = verdict["manifest"];
  const auto findings = std::ssize(askServer({"findings"}).root().items());
  for (const auto& [name, count] : std::map<std::string, Count>{{"sessions", 2},
                                                                {"commits", 1},
                                                                {"gaps", 1},
                                                                {"erasures", 1},
                                                                {"holds", 1},
                                                                {"findings", findings}})
    EXPECT_EQ(manifest[name].integer(), count) << name;
  EXPECT_TRUE(Timestamp::parse(manifest["scope"]["since"].text()));
  EXPECT_EQ(column(manifest["checked"]["commits"], "commit"), Strings{commit});
  EXPECT_EQ(column(manifest["stated"]["erasures"], "sessionId"), Strings{"cyd"});
  EXPECT_EQ(manifest["stated"]["findings"].at(0)["note"].text(), kOddNote);
  EXPECT_THAT(tacet({"verify", "whole"}).out, HasSubstr("On the signer's word"));

  using Change = std::function<void(Manifest&)>;
  for (const Change& lie : std::vector<Change>{
           [](Manifest& m) { m.commits.clear(); }, [](Manifest& m) { m.gaps.clear(); },
           [](Manifest& m) { m.commits.push_back(m.commits.front()); },
           [](Manifest& m) { m.commits.front().sessionId = Identifier::of("bob"); },
           [](Manifest& m) { m.sessions.pop_back(); }, [](Manifest& m) { ++m.sessions.back().records; },
           [](Manifest& m) { m.sessions.push_back(m.sessions.front()); },
           [](Manifest& m) { m.scope->since = Timestamp::now(); },
           [](Manifest& m) { m.scope->until = m.scope->since; },
           [](Manifest& m) { m.scope->tenantId = Identifier::of("other"); },
           [](Manifest& m) { m.scope->party = Identifier::of("person"); }}) {
    EXPECT_EQ(column(verdictOn(resigned(lie), witness)["problems"], "reason"), Strings{"manifest_mismatch"});
  }
  EXPECT_EQ(verdictOn(resigned([](Manifest& m) { m.holds.clear(); }), witness)["ok"].boolean(), true);

  askServer({"export", "--actor", "ann", "-o", "narrowed"});
  const std::string narrowed = readText(project + "/narrowed");
  EXPECT_EQ(verdictOn(narrowed, witness)["manifest"]["scope"]["party"].text(), "person");
  EXPECT_THAT(narrowed,
              AllOf(Not(HasSubstr(R"("bob")")), Not(HasSubstr(R"("cyd")")), Not(HasSubstr("case 12"))));

  REQUIRE_OR_SKIP(verifyPageObstacle().empty(), verifyPageObstacle());
  const JsonDocument seen = expectThePageToAgree();
  const Json shown = seen["shown"].at(0);
  const auto cardOf = [&shown](std::string_view title) { return std::string(shown["cards"][title].text()); };
  EXPECT_EQ(shown["title"].text(), "Verified: witnessed");
  Count calls = 0;
  const JsonDocument sessions = askServer({"sessions"});
  for (const Json listed : sessions.root().items()) calls += listed["toolCalls"].integer().value();
  EXPECT_EQ(shown["figures"]["Tool calls"].text(), std::to_string(calls));
  EXPECT_EQ(shown["figures"]["Risky calls"].text(), "1");
  EXPECT_THAT(cardOf("Commits"), HasSubstr(commit + "\tann"));
  EXPECT_THAT(cardOf("Gaps"), HasSubstr("scan failed"));
  EXPECT_THAT(cardOf("Findings and their reviews"), HasSubstr(kOddNote));
  EXPECT_THAT(cardOf("Erasures"), HasSubstr("request 18"));
  EXPECT_THAT(cardOf("Holds"), HasSubstr("case 12"));
  EXPECT_EQ(seen["overflows"].boolean(), false);
  for (const Json each : seen["shown"].items()) {
    EXPECT_EQ(each["planted"].integer(), 0);
    EXPECT_EQ(each["cards"].members().empty(), each["title"].text() == "Not verified");
  }
}

TEST_F(ExportManifest, ABundleAnswersAsItsServerDoesAndLeavesNothingBehind) {
  liveThroughAPeriod();
  variables["TMPDIR"] = root + "/scratch";
  variables["TACET_DIR"] = root + "/scratch/no-store";
  makeFolders(root + "/scratch");
  for (const Strings& question : std::vector<Strings>{{"sessions"},
                                                      {"show", "ann"},
                                                      {"events", "--reason", "any"},
                                                      {"stats", "--actor", "ann"},
                                                      {"findings"}}) {
    const RunResult answer = askBundle(question);
    EXPECT_EQ(answer.status, 0) << answer.err;
    EXPECT_EQ(answer.out, onServer(question).out);
  }
  EXPECT_THAT(askBundle({"sessions"}).err,
              AllOf(HasSubstr("level witnessed"), HasSubstr("1 session was erased")));

  writeText(project + "/altered", edited(readText(project + "/whole"), "succeeded", "failed"));
  const RunResult refused = askBundle({"sessions"}, "altered");
  EXPECT_EQ(refused.status, 1);
  EXPECT_EQ(refused.out, "");
  EXPECT_THAT(refused.err, HasSubstr("does not verify"));
  EXPECT_EQ(askBundle({"events", "--follow"}).status, 2);
  EXPECT_EQ(tacet({"findings", "--bundle", "whole", "review", "f_", "--note", "no"}).status, 2);
  // A reader that has gone ends the command by a signal.
  shell("(" + programPath("tacet") + " events --bundle whole | true) 2>&1 | cat");
  EXPECT_EQ(listFolder(root + "/scratch"), Strings{});
}

TEST_F(ExportManifest, RecordsThatStayBehindFailTheirPeriodAndEachQuestionAboutTheirSession) {
  const std::string before = thisMoment();
  use("ann");
  send("UserPromptSubmit", R"("prompt":"go on")");
  ASSERT_EQ(tacet({"spool", "drain", "--backfill"}).status, 0);
  EXPECT_EQ(onServer({"export", "--until", before, "-o", "whole"}).status, 0);
  EXPECT_EQ(onServer({"export", "--all", "-o", "whole"}).status, 0);
  const RunResult archived = onServer({"export", "--until", thisMoment(), "-o", "whole"});
  EXPECT_EQ(archived.status, 1);
  EXPECT_THAT(archived.err, HasSubstr("do not prune"));

  for (const Strings& question :
       {Strings{"show", "ann"}, {"events", "--session", "ann"}, {"findings", "--session", "ann"}})
    EXPECT_THAT(askBundle(question).err, HasSubstr("1 record has not arrived (in session ann)"));
  EXPECT_EQ(column(askBundle({"show", "ann", "--json"}).json()["missing"], "cause"), Strings{"undelivered"});
  EXPECT_EQ(askBundle({"findings", "--check", "--session", "ann"}).status, 1);
  EXPECT_EQ(askBundle({"findings", "--check", "--session", "bob"}).status, 0);
}

TEST_F(ExportManifest, NamesWhatIsLostUnlessThatMayBeSomeoneElses) {
  const std::string machine(lastPartOf(
      trimmed(shell("dirname $(dirname $(dirname ../server/machines/acme/*/sessions/*/cyd.jsonl))"))));
  killServer();
  shell("rm -r ../server/machines/acme/*/sessions/*/bob.jsonl ../server/machines/acme/" + machine);
  EXPECT_EQ(onServer({"export", "--all", "-o", "whole"}).status, 1);
  const JsonDocument verdict = verdictOn(readText(project + "/whole"), witness);
  EXPECT_THAT(verdict["manifest"]["missing"].canonical(),
              AllOf(HasSubstr(R"("sessionId":"bob")"), HasSubstr(machine)));
  EXPECT_THAT(tacet({"verify", "whole"}).out,
              AllOf(HasSubstr("(session bob@"), HasSubstr("(machine " + machine)));
  const RunResult asked = askBundle({"show", "bob"});
  EXPECT_EQ(asked.status, 1);
  EXPECT_THAT(asked.err, AllOf(HasSubstr("its log is lost (bob); ask whoever made the export"),
                               Not(HasSubstr("tacet missing"))));
  onServer({"export", "--actor", "ann", "-o", "narrowed"});
  EXPECT_THAT(readText(project + "/narrowed"), AllOf(Not(HasSubstr(R"("bob")")), Not(HasSubstr(machine))));
  REQUIRE_OR_SKIP(verifyPageObstacle().empty(), verifyPageObstacle());
  const JsonDocument seen = expectThePageToAgree();
  EXPECT_THAT(std::string(seen["shown"].at(0)["cards"]["Missing or left out"].text()),
              AllOf(HasSubstr("are lost\tbob"), HasSubstr("gone from the server\t\t" + machine)));
}

TEST_F(ExportManifest, ALaptopsResumedSessionIsNotClearedWhileItsEarlierLogIsLost) {
  removeFile(logPath());
  const std::string since = thisMoment();
  turn();
  for (const Strings& scope : {Strings{"--since", "1d"}, {"--since", since}}) {
    EXPECT_EQ(tacet({"export", scope[0], scope[1], "-o", "own"}).status, 1);
    for (const Strings& question : {Strings{"show", "cyd", "--bundle", "own"},
                                    {"findings", "--check", "--session", "cyd", "--bundle", "own"}}) {
      const RunResult answer = tacet(question);
      EXPECT_EQ(answer.status, 1);
      EXPECT_THAT(answer.err, HasSubstr("its log is lost (cyd)"));
    }
  }
}

TEST_F(ExportManifest, ASessionThatStraddlesThePeriodKeepsItsReviewsAndCountsOnlyWhatIsInside) {
  liveThroughAPeriod();
  const std::string since = thisMoment();
  use("ann");
  turn();
  flush();
  variables.erase("TACET_WITNESS_VKEY");
  askServer({"export", "--since", since, "-o", "whole"});
  const JsonDocument verdict = verdictOn(readText(project + "/whole"), witness);
  EXPECT_EQ(verdict["manifest"]["findings"].integer(), 0);
  EXPECT_EQ(askBundle({"findings", "--json"}).json().root().canonical(), "[]");
  EXPECT_EQ(askBundle({"findings", "--check", "--since", since}).status, 0);
  EXPECT_THAT(askBundle({"findings", "--session", "ann"}).out,
              AllOf(HasSubstr(kOddNote), Eq(onServer({"findings", "--session", "ann"}).out)));
  for (const Strings& question :
       {Strings{"findings", "--check", "--since", "2001-01-01", "--until", "2001-02-01"},
        {"findings", "--check", "--until", thisMoment()},
        {"sessions", "--since", "1d"}}) {
    const RunResult answer = askBundle(question);
    EXPECT_EQ(answer.status, 1);
    EXPECT_THAT(answer.err, HasSubstr("outside the bundle's scope"));
  }
  REQUIRE_OR_SKIP(verifyPageObstacle().empty(), verifyPageObstacle());
  const JsonDocument seen = expectThePageToAgree();
  const Json shown = seen["shown"].at(0);
  for (const char* figure : {"Risky calls", "Commits", "Gaps"}) {
    EXPECT_EQ(shown["figures"][figure].text(), "0") << figure;
    EXPECT_THAT(std::string(shown["cards"][figure].text()), HasSubstr("Not listed: 1 "));
  }
}

TEST_F(ExportManifest, APeriodWhoseSessionsAreAllErasedStillHasOne) {
  askServer({"erase", "--actor", "cyd", "--reason", "request 18", "--yes"});
  askServer({"prune", "--older-than", thisMoment(), "--yes"});
  askServer({"export", "--since", "1d", "-o", "whole"});
  const std::string text = readText(project + "/whole");
  const JsonDocument verdict = verdictOn(text, witness);
  EXPECT_EQ(verdict["level"].text(), "witnessed");
  EXPECT_EQ(verdict["manifest"]["sessions"].integer(), 0);
  EXPECT_EQ(verdict["manifest"]["erasures"].integer(), 3);
  EXPECT_THAT(askBundle({"sessions"}).err, HasSubstr("1 session was erased (cyd)"));
  const std::string part = text.substr(text.find(R"({"bundle":)"));
  const std::string id(verdict["manifest"]["id"].text());
  EXPECT_EQ(verdictOn(edited(part, R"("export":")" + id + R"(",)", ""), "")["ok"].boolean(), false);
  REQUIRE_OR_SKIP(verifyPageObstacle().empty(), verifyPageObstacle());
  EXPECT_THAT(std::string(expectThePageToAgree()["shown"].at(0)["cards"]["Erasures"].text()),
              HasSubstr("request 18"));
}

TEST_F(ExportManifest, EachVerifierPassesOverBlanksUpToTheLongestLine) {
  const std::string whole = joined(exported(), "");
  const std::size_t room = kMaxLineBytes - 1 - whole.find('\n');
  EXPECT_EQ(verdictOn(std::string(room, ' ') + whole, witness)["ok"].boolean(), true);
  EXPECT_EQ(verdictOn(edited(whole, "\n", std::string(room + 1, ' ') + "\n"), witness)["ok"].boolean(),
            false);
}

TEST_F(ExportManifest, TheGuidesScriptsKeepItInWriteOnceStorageBeforeItIsPruned) {
  const std::string minio = sourcePath(".cache/minio-server/bin/minio");
  const std::string client = sourcePath(".cache/minio-client/bin");
  REQUIRE_OR_SKIP(pathExists(minio) && pathExists(client), "MinIO is not installed; run scripts/deps all");
  const std::string guide = readText(sourcePath("docs/guides/operator.md"));
  const auto script = [&guide](const std::string& name) {
    const std::size_t start = guide.find('\n', guide.find("```sh", guide.find("<!-- script: " + name))) + 1;
    return guide.substr(start, guide.find("```", start) - start);
  };
  // The storage takes the port that the server leaves.
  killServer();
  const Process storage({minio, "server", root + "/storage", "--address", url.substr(url.rfind('/') + 1)},
                        {{"HOME", root},
                         {"MINIO_ROOT_USER", "tester"},
                         {"MINIO_ROOT_PASSWORD", "test-only"},
                         {"MINIO_UPDATE", "off"},
                         {"MINIO_BROWSER", "off"}},
                        root);
  variables = serverVariables;
  variables["PATH"] = client + ":" + programPath("") + ":" + variables["PATH"];
  variables["MC_HOST_archive"] = edited(url, "://", "://tester:test-only@");
  writeText(project + "/witness.vkey", witness);
  writeText(project + "/archive.sh", script("archive"));
  shell("mc ready archive");
  shell("set -e; " + script("bucket"));
  shell("set -e; " + edited(edited(script("prune"), "365d", "0s"), "366d", Timestamp::now().text()));
  EXPECT_EQ(onServer({"sessions", "--json"}).json().root().items().size(), 0U);

  const JsonDocument kept(shell("mc ls --json --versions archive/evidence"));
  const std::string object = "archive/evidence/" + std::string(kept["key"].text());
  const std::string version = " --version-id " + std::string(kept["versionId"].text()) + " ";
  EXPECT_THAT(shell("mc rm" + version + object + " 2>&1 || true"), HasSubstr("WORM protected"));
  shell("mc cp" + version + object + " back.tacet");
  EXPECT_EQ(tacet({"sessions", "--bundle", "back.tacet", "--witness", witness, "--json"})
                .json()
                .root()
                .items()
                .size(),
            3U);
}

TEST(ManifestReader, PassesOverWhatALaterVersionStates) {
  const SigningKey key = SigningKey::generate("signer");
  const Strings statements{R"({"kind":"export","id":"e1","at":"2026-12-25T16:46:05.893Z","later":{}})",
                           R"({"kind":"later"})"};
  const std::string hash = sha256(statements[0] + "\n" + statements[1] + "\n").text();
  const Signature signature = key.sign("tacet.v1.manifest\n" + key.verifier().text() + "\n" + hash + "\n");
  ManifestReader reader;
  reader.add(R"({"manifest":"tacet.v1","signature":")" + signature.text() + R"(","signer":")" +
             key.verifier().text() + R"(","statements":2})");
  for (const std::string& line : statements) {
    EXPECT_EQ(reader.fault(), Fault::Incomplete);
    reader.add(line);
  }
  EXPECT_EQ(reader.fault(), std::nullopt);
  EXPECT_EQ(reader.manifest().id.text(), "e1");
}

}  // namespace
}  // namespace tacet::test
