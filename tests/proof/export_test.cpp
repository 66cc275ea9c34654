#include <algorithm>

#include "config/text.h"
#include "ops/custody/export/csv.h"
#include "store/digests.h"
#include "store/line_reader.h"
#include "store/proof/manifest.h"
#include "store/proof/vevb.h"
#include "tests/proof/proof_sandbox.h"

namespace tacet::test {
namespace {

class Exporting : public ProofSandbox {
 protected:
  Strings exported(Strings choice) const {
    choice.insert(choice.begin(), {"export", "-o", "bundle"});
    succeed(choice);
    return column(verdict({"bundle"})["logs"], "sessionId");
  }
};

TEST_F(Exporting, ABundleVerifiesWithNoStoreAndSaysNothingOfOtherSessions) {
  const std::string pinned = key();
  sealedSession("unrelated", 2);
  const std::string otherLog = records(logPath()).front().log.text();
  succeed({"key", "rotate"});
  session = "wanted";
  turn();
  succeed({"export", "wanted", "wanted", "-o", "bundle"});
  for (const std::string& secret : Strings{"unrelated", otherLog, "CANARY", "PRIVATE"}) {
    EXPECT_THAT(readText(project + "/bundle"), Not(HasSubstr(secret)));
  }

  shell("rm -r $TACET_DIR");
  const JsonDocument found = verdict({"bundle", "--key", pinned, "--require", "sealed"});
  EXPECT_EQ(found["ok"].boolean(), true);
  EXPECT_EQ(found["records"].integer(), 5);
  EXPECT_THAT(succeed({"verify", "bundle"}), HasSubstr("unauthenticated"));
  EXPECT_FALSE(pathExists(layout().root()));
  EXPECT_THAT(reasons({"bundle", "--key", key()}), ElementsAre("foreign_signature"));
}

TEST_F(Exporting, ChoosesByTimeAndActor) {
  sealedSession("early");
  const std::string between = records(layout().ledger()).back().at.text();
  variables["TACET_ACTOR_ID"] = "dev@example.invalid";
  sealedSession("late");
  const std::string today = records(logPath()).back().at.text().substr(0, 10);
  EXPECT_THAT(exported({"--all"}), ElementsAre("early", "late"));
  EXPECT_THAT(exported({"--since", between}), ElementsAre("late"));
  EXPECT_THAT(exported({"--until", between}), ElementsAre("early"));
  EXPECT_THAT(exported({"--until", today}), ElementsAre("early", "late"));
  EXPECT_THAT(exported({"--actor", "DEV@example.invalid", "--since", "1h"}), ElementsAre("late"));
}

TEST_F(Exporting, AMachineSignsTheManifestOfItsOwnPeriod) {
  const std::string pinned = key();
  sealedSession("a");
  succeed({"key", "rotate"});
  sealedSession("b");
  succeed({"export", "--since", "1d", "-o", "bundle"});
  const JsonDocument found = verdict({"bundle", "--key", pinned});
  EXPECT_EQ(found["manifest"]["sessions"].integer(), 2);
  EXPECT_EQ(found["manifest"]["authenticated"].boolean(), true);
  EXPECT_EQ(verdict({"bundle"})["manifest"]["authenticated"].boolean(), false);
  EXPECT_EQ(tacet({"stats", "--bundle", "bundle", "--key", pinned}).out, tacet({"stats"}).out);

  ManifestReader reader;
  Strings lines = linesOf(project + "/bundle");
  for (const std::string& line : lines) {
    if (reader.wantsMore()) reader.add(line);
  }
  Manifest forged = reader.manifest();
  for (const KeyRole role : {KeyRole::Signer, KeyRole::Witness}) {
    const SigningKey forger = SigningKey::generate(forged.signer.name, role);
    forged.signer = forger.verifier();
    std::ranges::copy(forged.signedBy(forger), lines.begin());
    writeLines(project + "/forged", lines);
    const int status = role == KeyRole::Signer ? 1 : 0;
    EXPECT_EQ(run({"node", sourcePath("scripts/verify-bundle.js"), "forged", pinned}).status, status);
    EXPECT_EQ(verdict({"forged", "--key", pinned})["manifest"]["authenticated"].boolean(), false);
    EXPECT_THAT(fail({"sessions", "--bundle", "forged", "--key", pinned}, status),
                HasSubstr(status == 1 ? "does not verify" : "your key did not sign its manifest"));
  }

  shell("rm $TACET_DIR/keys/signing.key");
  EXPECT_THAT(tacet({"export", "--all", "-o", "bundle"}).err, HasSubstr("no manifest"));
}

TEST_F(Exporting, AFailedExportLeavesNoFileAndHarmsNone) {
  sealedSession("a");
  writeText(project + "/bundle", "earlier");
  EXPECT_THAT(fail({"export", "nothing", "-o", "bundle"}), HasSubstr("no session"));
  EXPECT_THAT(fail({"export", "--until", "2001-01-01", "-o", "bundle"}), HasSubstr("no session"));
  fail({"export", "-o", "bundle"}, 2);
  fail({"export", "a", "--format", "xml", "-o", "bundle"}, 2);
  EXPECT_THAT(fail({"export", "a", "-o", layout().ledger()}, 2), HasSubstr("inside the store"));
  writeText(logPath(), replaced(readText(logPath()), "succeeded", "failed"));
  for (const char* format : {"tacet", "vevb", "csv"}) {
    EXPECT_THAT(fail({"export", "a", "--format", format, "-o", "bundle"}),
                HasSubstr("cannot export session a"));
  }
  EXPECT_THAT(filesUnder(project), ElementsAre(project + "/bundle"));
  EXPECT_EQ(readText(project + "/bundle"), "earlier");
}

TEST_F(Exporting, ALostLogIsNamedAndACopiedOneLeavesOnce) {
  for (const char* id : {"a", "lost", "erased"}) sealedSession(id);
  succeed({"erase", "--session", "erased", "--reason", "request", "--yes"});
  shell("cd $TACET_DIR/sessions; mkdir copy; cp a.jsonl copy");
  EXPECT_THAT(exported({"--all"}), ElementsAre("a", "lost"));
  EXPECT_THAT(reasons({"bundle"}), isEmpty());
  shell("rm $TACET_DIR/sessions/lost.jsonl");
  EXPECT_THAT(fail({"export", "--all", "-o", "bundle"}), HasSubstr("its log is lost (lost)"));
  EXPECT_THAT(exported({"a"}), ElementsAre("a"));
}

TEST_F(Exporting, ABundleAndAKeyAreReadAsEditorsSaveThem) {
  sealedSession("a");
  succeed({"export", "a", "-o", "bundle"});
  writeText(project + "/key", "\xEF\xBB\xBF" + key() + "\r\n");
  shell(R"({ printf '\xef\xbb\xbf'; sed 's/$/\r\n/' bundle; } > windows; head -c -1 bundle > unended)");
  for (const char* file : {"windows", "unended"}) {
    EXPECT_EQ(succeed({"verify", file, "--key", "key"}), succeed({"verify", "bundle", "--key", key()}));
    EXPECT_EQ(run({"node", sourcePath("scripts/verify-bundle.js"), file, "key"}).status, 0);
  }
  shell("iconv -f UTF-8 -t UTF-16 bundle > wide; : > empty; truncate -s 300M huge");
  for (const char* file : {"wide", "empty", "key"}) EXPECT_THAT(reasons({file}), ElementsAre("not_a_bundle"));
  EXPECT_THAT(fail({"verify", "huge"}), HasSubstr("256 MiB"));
  EXPECT_THAT(fail({"verify", "absent"}, 2), HasSubstr("no file"));
  EXPECT_THAT(fail({"verify", "bundle", "--key", layout().signingKey()}, 2), HasSubstr("private key"));
  fail({"verify", "bundle", "--key", ""}, 2);
  EXPECT_EQ(run({"node", sourcePath("scripts/verify-bundle.js"), "bundle", "absent"}).status, 2);
  EXPECT_THAT(fail({"verify", "-"}, 2), HasSubstr("save it to a file"));
}

TEST_F(Exporting, TheCommandThatItSuggestsIsSafeToPaste) {
  sealedSession("a");
  EXPECT_THAT(succeed({"export", "a", "-o", "q4.tacet"}), HasSubstr("tacet verify q4.tacet --key " + key()));
  EXPECT_THAT(succeed({"export", "a", "-o", "Q4 (final)"}), HasSubstr("tacet verify FILE --key"));
}

TEST_F(Exporting, InputPastALimitIsRefused) {
  sealedSession("a");
  succeed({"export", "a", "-o", "bundle"});
  succeed({"prove", "a", "3", "prompt", "-o", "disclosure"}, "CANARY_PROMPT");
  const auto padded = [this](std::string text, std::size_t size) {
    text.resize(size, '\n');
    writeText(project + "/padded", text);
    return "padded";
  };
  for (const auto& [option, text] :
       Variables{{"--key", key()}, {"--checkpoint", readText(layout().checkpoint())}}) {
    succeed({"verify", option, padded(text, 65'536)});
    EXPECT_THAT(fail({"verify", option, padded(text, 65'537)}, 2), HasSubstr("65536 bytes"));
  }

  shell("truncate -s 134217729 text; truncate -s 524288001 huge");
  EXPECT_THAT(fail({"verify", "disclosure", "--text", "text"}, 2), HasSubstr("134217728 bytes"));
  EXPECT_THAT(shell(programPath("tacet") + " prove a 3 prompt < text 2>&1 || true"),
              HasSubstr("134217728 bytes"));
  EXPECT_THAT(run({"node", sourcePath("scripts/verify-bundle.js"), "huge"}).err, HasSubstr("500 MiB"));

  Strings lines = linesOf(project + "/bundle");
  lines.back().append(kMaxLineBytes, ' ');
  writeLines(project + "/bundle", lines);
  EXPECT_THAT(reasons({"bundle"}), Contains("malformed"));

  succeed({"hold", "add", "--all", "--reason", std::string(200, 'x')});
  fail({"hold", "add", "--all", "--reason", std::string(201, 'x')}, 2);
}

TEST_F(Exporting, OnlyTheFirstProblemsOfALogOrABundleAreListed) {
  sealedSession("a");
  succeed({"export", "a", "-o", "bundle"});
  shell("for i in $(seq 200); do cat bundle; done > many");
  EXPECT_EQ(reasons({"many"}).size(), 101);
  EXPECT_EQ(verdict({"many"})["problemsCutShort"].boolean(), true);
  for (const int lines : {20, 1}) {
    shell("seq " + std::to_string(lines) + " >> $TACET_DIR/sessions/a.jsonl");
    EXPECT_EQ(reasons().size(), 20);
    EXPECT_EQ(verdict()["problemsCutShort"].boolean(), lines == 1);
  }
  EXPECT_THAT(tacet({"verify"}).out,
              ::testing::AllOf(HasSubstr("at least 20 problems"), HasSubstr("later ones are not listed")));
}

TEST_F(Exporting, VevbIsSignedCanonicalAndChained) {
  const std::string first = key();
  sealedSession("a");
  succeed({"key", "rotate"});
  sealedSession("b");
  succeed({"export", "--all", "--format", "vevb", "-o", "bundle"});
  const std::string text = readText(project + "/bundle");
  const JsonDocument bundle(text);
  EXPECT_EQ(bundle.root().canonical() + "\n", text);
  const auto events = split(bundle["files"][kVevbEvents].text(), '\n');
  ASSERT_EQ(events.size(), 10);
  const JsonDocument last{std::string(events.back())};
  EXPECT_EQ(last.root().canonical(), events.back());
  EXPECT_EQ(last["event"]["metadata"]["record"].text(), linesOf(logPath()).back());

  const std::string bare(JsonDocument(succeed({"key", "show", "--json"}))["publicKeyHex"].text());
  for (const std::string& pinned : {first, key(), bare})
    EXPECT_EQ(verdict({"bundle", "--key", pinned})["authenticated"].boolean(), true);
  EXPECT_EQ(verdict({"bundle"})["sessions"].integer(), 2);
  EXPECT_THAT(succeed({"verify", "bundle"}), HasSubstr("signature unchecked"));
  writeText(project + "/bundle", replaced(text, R"("authority":"tacet")", R"("authority":"other")"));
  EXPECT_THAT(reasons({"bundle", "--key", bare}), ElementsAre("bad_signature"));
}

TEST_F(Exporting, VevbIsTheSameWhetherItIsStreamedOrMadeInMemory) {
  sealedSession("a");
  sealedSession("b");
  const std::string streamed = succeed({"export", "--all", "--format", "vevb", "-o", "-"});
  const JsonDocument bundle(streamed);
  VevbWriter writer;
  for (const std::string_view line : split(bundle["files"][kVevbEdges].text(), '\n'))
    writer.addEdge(JsonDocument(std::string(line))["edge"]);
  for (const std::string_view line : split(bundle["files"][kVevbEvents].text(), '\n'))
    writer.addEvent(JsonDocument(std::string(line))["event"]);
  const Timestamp createdAt = Timestamp::parse(bundle["manifest"]["createdAt"].text()).value();
  EXPECT_EQ(writer.finish(SigningKey::load(layout().signingKey()).value(), {}, createdAt), streamed);
}

TEST_F(Exporting, VeritiosBundlesGiveTheExpectedVerdict) {
  REQUIRE_OR_SKIP(!sharedPath("public").empty(), "the public test data is absent");
  const auto unpack = [&](const std::string& name) {
    const JsonDocument vector(
        readText(sharedPath("public/veritio/conformance/export-bundle-" + name + ".json")));
    writeText(project + "/" + name, vector["bundle"].canonical());
    return std::string(vector["publicKeyHex"].text());
  };
  const std::string golden = unpack("golden");
  EXPECT_THAT(reasons({"golden", "--key", golden}), isEmpty());
  EXPECT_THAT(reasons({"tampered", "--key", unpack("tampered")}), ElementsAre("manifest_mismatch", "edited"));
  for (const std::string scope : {"windowed", "filtered"}) {
    unpack(scope);
    EXPECT_THAT(reasons({scope}), isEmpty());
    EXPECT_EQ(verdict({scope})["chainScope"].text(), scope);
    EXPECT_THAT(reasons({scope, "--key", golden}), ElementsAre("missing_signature"));
    writeText(project + "/full",
              replaced(readText(project + "/" + scope), R"("chainScope":")" + scope + "\",", ""));
    EXPECT_THAT(reasons({"full"}), Contains("removed"));
  }
  const std::string sample = sharedPath("interop/samples/bundle-signed");
  EXPECT_THAT(reasons({sample + ".vevb.json", "--key", sample + ".pub.hex"}), isEmpty());
  EXPECT_THAT(reasons({sample + ".vevb.json", "--key", golden}), ElementsAre("foreign_signature"));
}

TEST_F(Exporting, CsvHasARowForEachRecord) {
  sealedSession("1e5");
  succeed({"export", "--all", "--format", "csv", "-o", "rows.csv"});
  const Strings rows = linesOf(project + "/rows.csv");
  ASSERT_EQ(rows.size(), 6);
  EXPECT_EQ(rows[0],
            "session,seq,at,action,occurredAt,actor,tool,toolCallId,category,status,risk,exitCode,durationMs,"
            "commit,data,tenant,machine,callSeq,reasons,labels,mode,asked\r");
  EXPECT_THAT(rows[4], ::testing::StartsWith("'1e5,4,"));
  EXPECT_THAT(rows[4],
              HasSubstr(R"(Z,local_developer,Bash,toolu_1,shell,succeeded,,,5,,"{""category"":""shell"",)"));
}

TEST(Csv, CellsStayText) {
  for (const std::string text :
       {"=1+1", "+1", "-x", "@SUM(A1)", "007", "12e34", "2026-12-25", "1:30", "TRUE", "SEPT2", "1-Mar"}) {
    EXPECT_EQ(csvTextCell(text), "'" + text);
  }
  for (const std::string text :
       {"", "Bash", "e", "march", "toolu_01", "4290b7d3-fb64", "2026-12-25T16:46:05.893Z"}) {
    EXPECT_EQ(csvTextCell(text), text);
  }
  EXPECT_EQ(csvTextCell("=a,\"b\""), R"("'=a,""b""")");
}

using Proving = ProofSandbox;

TEST_F(Proving, SaysWhetherATextIsWhatWasRecorded) {
  turn("first line\nPIN 482913");
  const Strings prompt{"prove", "last", "3", "prompt"};
  EXPECT_THAT(succeed(prompt, "first line\nPIN 482913"), HasSubstr("byte for byte"));
  succeed(prompt, "first line\nPIN 482913\n");
  succeed(prompt, "first line\nPIN 482913 \n\n");
  succeed(prompt,
          "\xEF\xBB\xBF"
          "first line\r\nPIN 482913\r\n");
  EXPECT_THAT(fail(prompt, 1, "first line\nPIN 482914"), HasSubstr("NO MATCH"));
  succeed({"prove", "last", "4", "input"}, "{\n  \"command\": \"echo CANARY_COMMAND\"\n}\n");
  succeed({"prove", "last", "4", "output"}, R"({"stdout":"CANARY_OUTPUT"})");
  EXPECT_THAT(fail({"prove", "last", "4", "prompt"}, 2), HasSubstr("input or output"));
  EXPECT_THAT(fail({"prove", "last", "99", "prompt"}, 2), HasSubstr("no record 99"));
  fail({"prove", "last", "3", "prompt", "-o", "disclosure"}, 1, "wrong");
  EXPECT_THAT(filesUnder(project), isEmpty());
  removeFile(layout().sessionKey(Identifier::of(session)));
  EXPECT_THAT(fail(prompt, 1, "first line\nPIN 482913"), HasSubstr("key is not in this store"));
}

TEST_F(Proving, ADisclosureOpensThatFieldAloneAndHoldsNoText) {
  sealedSession("a", 3);
  const std::string pinned = key();
  succeed({"prove", "a", "6", "prompt", "-o", "disclosure"}, "CANARY_PROMPT");
  const std::string text = readText(project + "/disclosure");
  EXPECT_THAT(text, Not(HasSubstr("CANARY")));
  EXPECT_THAT(text, Not(HasSubstr(std::string(trimmed(readText(layout().sessionKey(Identifier::of("a"))))))));
  const Hash disclosed =
      *Hash::parse(JsonDocument(linesOf(project + "/disclosure").front())["opening"]["key"].text());
  const auto opens = [&](const PromptRecorded& body) {
    return digestUnder(disclosed, sha256("CANARY_PROMPT")) == body.prompt;
  };
  EXPECT_EQ(std::ranges::count_if(bodies<PromptRecorded>(), opens), 1)
      << "all three prompts have the same text";

  shell("rm -r $TACET_DIR; echo CANARY_PROMPT > right; echo other > wrong");
  const JsonDocument found =
      verdict({"disclosure", "--key", pinned, "--text", "right", "--require", "sealed"});
  EXPECT_EQ(found["ok"].boolean(), true);
  EXPECT_EQ(found["records"].integer(), 3);
  EXPECT_EQ(found["opening"]["sha256"].text(), sha256("CANARY_PROMPT").text());
  EXPECT_THAT(reasons({"disclosure", "--text", "wrong"}), ElementsAre("wrong_text"));
  writeText(project + "/disclosure", replaced(text, sha256("CANARY_PROMPT").text(), sha256("other").text()));
  EXPECT_THAT(reasons({"disclosure", "--text", "wrong"}), ElementsAre("wrong_opening"));
}

}  // namespace
}  // namespace tacet::test
