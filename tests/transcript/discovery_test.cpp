// Transcripts that are not where, or not in the form that, a plain shell would find them.

#include <zstd.h>

#include "store/file.h"
#include "tests/transcript/transcript_sandbox.h"

namespace tacet::test {
namespace {

std::string compressed(std::string_view text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  return packed;
}

class Compressed : public TranscriptSandbox {
 protected:
  std::string placeRollout() const {
    place("codex-full");
    return filesUnder(home + "/.codex/sessions").front();
  }

  static std::string compress(const std::string& path) {
    writeText(path + ".zst", compressed(readText(path)));
    removeFile(path);
    return path + ".zst";
  }

  const Totals served = totalsOf(manifestOf("codex-full"));
};

TEST_F(Compressed, ARolloutReadsAsItDidBefore) {
  const std::string plain = placeRollout();
  const std::string text = readText(plain);
  const Strings shown = view(plain);
  const std::string packed = compress(plain);
  EXPECT_EQ(view(packed), shown);
  expectEverywhere({home + "/.codex"}, served);
  EXPECT_THAT(tacet({"query", "--content", R"({ session(id: "last") { transcript { raw } } })"}).out,
              HasSubstr("session_meta"));
  // In two frames, and beside its unpacked form.
  writeText(packed, compressed(text.substr(0, 1000)) + compressed(text.substr(1000)));
  EXPECT_EQ(view(packed), shown);
  writeText(plain, text);
  EXPECT_EQ(view(home + "/.codex"), shown);
}

TEST_F(Compressed, ARecordedSessionStaysCompleteAndGainsNothing) {
  replay("codex-full");
  const std::string plain = placeRollout();
  succeed({"settle"});
  const std::string before = evidence();
  compress(plain);
  EXPECT_THAT(column(succeed({"audit"})["sessions"], "status"), ElementsAre("complete"));
  EXPECT_EQ(evidence(), before);
  send("Stop", R"("transcript_path":)" + jsonString(plain));
  succeed({"settle"});
  EXPECT_EQ(usage(), served);
  EXPECT_THAT(gaps(), Not(Contains("transcript_line_unread")));
}

TEST_F(Compressed, AForkFindsItsCompressedParent) {
  const std::string folder = home + "/.codex/sessions/2026/03/";
  const auto reading = [](const std::string& total) {
    return codexLine("event_msg",
                     R"("type":"token_count","info":{"total_token_usage":{"input_tokens":)" + total + "}}");
  };
  writeText(folder + "01/rollout-old.jsonl.zst",
            compressed(codexLine("session_meta", R"("id":"old")") + reading("100")));
  writeText(
      folder + "09/rollout-new.jsonl",
      codexLine("session_meta", R"("id":"new","forked_from_id":"old")") + reading("100") + reading("130"));
  EXPECT_EQ(usage({"--from", folder + "09"}).front(), 30);
}

TEST_F(Compressed, OneThatIsDamagedOrPastALimitIsNamedAndTheRestAreRead) {
  const std::string text = readText(placeRollout());
  const std::string whole = compressed(text);
  const std::string spaces = compressed(std::string(64 << 20, ' '));
  const std::string bad = home + "/.codex/archived_sessions/rollout-bad.jsonl.zst";
  const std::string_view asksFor1GiB("\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00", 9);
  for (const auto& [bytes, cause] : Variables{{whole.substr(0, whole.size() - 9), "cut short"},
                                              {text, "Zstandard says"},
                                              {compressed("no JSON\n"), "it is not UTF-8"},
                                              {std::string(asksFor1GiB), "too much memory"},
                                              {joined(Strings(65, spaces)), "more than 4 GiB"}}) {
    writeText(bad, bytes);
    const RunResult result = tacet({"import"});
    EXPECT_EQ(result.status, 1) << cause;
    EXPECT_THAT(result.err, ::testing::AllOf(HasSubstr(bad), HasSubstr(cause)));
    EXPECT_EQ(usage(), served);
  }
}

class MetFolders : public TranscriptSandbox {
 protected:
  /// Does `work` as a shell would in which `variable` names the second account's folder.
  void inSecondAccount(const std::function<void()>& work, const std::string& variable = "CLAUDE_CONFIG_DIR") {
    const Variables plain = variables;
    variables[variable] = second;
    makeFolders(second);
    work();
    variables = plain;
  }

  void writeUnrecorded() { writeText(second + "/projects/-project/unhooked.jsonl", lines.prompt("go")); }
  Strings audit() const { return column(tacet({"audit", "--json"}).json()["sessions"], "status"); }

  const std::string second = root + "/CANARY account";
  ClaudeLines lines;
};

TEST_F(MetFolders, InstallMakesAFolderKnownUntilUninstall) {
  succeed({"install"});
  writeUnrecorded();
  inSecondAccount([this] { tacet({"install", "--dry-run"}); });
  EXPECT_THAT(audit(), ElementsAre());
  inSecondAccount([this] { succeed({"install"}); });
  EXPECT_THAT(audit(), ElementsAre("never recorded"));
  inSecondAccount([this] { succeed({"uninstall"}); });
  EXPECT_THAT(audit(), ElementsAre());
  succeed({"install", "--settings", second + "/settings.json"});
  EXPECT_THAT(audit(), ElementsAre("never recorded"));
}

TEST_F(MetFolders, AHookMakesItsFolderKnownAndTheStoreDoesNotHoldThePath) {
  writeText(second + "/projects/-project/" + session + ".jsonl", lines.reply("msg_1", 5));
  inSecondAccount([this] { send("SessionStart"); });
  succeed({"settle"});
  EXPECT_EQ(usage().back(), 5);
  writeUnrecorded();
  EXPECT_THAT(audit(), ElementsAre("never recorded", "complete"));
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(MetFolders, CodexsHookDoesTooThoughItMissedTheStart) {
  const std::string path = second + "/sessions/2026/03/01/rollout-other.jsonl";
  writeText(path, codexLine("session_meta", R"("id":"other")") +
                      codexLine("event_msg", R"("type":"user_message","message":"go")"));
  inSecondAccount([&] { send("Stop", R"("transcript_path":)" + jsonString(path)); }, "CODEX_HOME");
  EXPECT_THAT(audit(), Contains("never recorded"));
}

TEST_F(MetFolders, TheDefaultFolderIsReadFromASecondAccountsShell) {
  writeText(transcriptPath("unhooked"), lines.prompt("go"));
  succeed({"install"});
  inSecondAccount([this] { EXPECT_THAT(audit(), ElementsAre("never recorded")); });
}

TEST_F(MetFolders, AnotherStoreDoesNotReadThem) {
  writeUnrecorded();
  inSecondAccount([this] { succeed({"install"}); });
  useFreshStore();
  EXPECT_EQ(tacet({"import", "--json"}).json()["found"].integer(), 0);
}

TEST_F(MetFolders, AListThatCannotBeWrittenCostsNoEvidence) {
  writeText(home + "/.local/state/tacet-client-folders", "");
  inSecondAccount([this] { EXPECT_EQ(hook(payload("SessionStart")).status, 0); });
  EXPECT_EQ(bodies<SessionStarted>().size(), 1U);
}

}  // namespace
}  // namespace tacet::test
