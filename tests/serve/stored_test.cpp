// What users stored with any version must open whole in this one. See tests/fixtures/stored/README.md.

#include <filesystem>

#include "config/text.h"
#include "tests/support/team_sandbox.h"

namespace tacet::test {
namespace {

Strings storedVersions() {
  Strings versions = listFolder(sourcePath("tests/fixtures/stored"));
  std::erase_if(versions, [](const std::string& name) { return name == "README.md" || name == "write"; });
  return versions;
}

/// An answer may gain members, and nothing else may differ.
void expectKept(Json before, Json now, const std::string& where) {
  if (before.isObject()) {
    for (const auto& [name, member] : before.members()) {
      expectKept(member, now[name], where + "." + std::string(name));
    }
  } else if (before.isArray()) {
    ASSERT_EQ(now.items().size(), before.items().size()) << where;
    for (std::size_t i = 0; i < before.items().size(); ++i) expectKept(before.at(i), now.at(i), where);
  } else {
    ASSERT_TRUE(now.present()) << where;
    EXPECT_EQ(now.canonical(), before.canonical()) << where;
  }
}

class Stored : public TeamSandbox, public ::testing::WithParamInterface<std::string> {
 protected:
  Stored() {
    std::filesystem::copy(sourcePath("tests/fixtures/stored/" + GetParam()), root,
                          std::filesystem::copy_options::recursive);
    variables["TACET_LINK_KEY_FILE"] = serverVariables["TACET_LINK_KEY_FILE"] = file("link.key");
    shell("chmod -R go= .. && git init -q && git remote add origin https://example.invalid/project");
  }

  std::string file(const std::string& name) const { return root + "/" + name; }

  std::string levelOf(Strings arguments) const {
    arguments.insert(arguments.begin(), {"verify", "--json"});
    const RunResult result = tacet(arguments);
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    EXPECT_EQ(result.json()["unrecognisedRecords"].integer(), 0);
    return std::string(result.json()["level"].text());
  }
};

TEST_P(Stored, GivesTheSameAnswers) {
  const Strings lines = linesOf(file("answers.jsonl"));
  ASSERT_FALSE(lines.empty());
  for (const std::string& line : lines) {
    const JsonDocument asked(line);
    variables["TACET_DIR"] = file(std::string(asked["folder"].text()));
    const auto words = split(asked["command"].text(), ' ');
    Strings arguments(words.begin(), words.end());
    arguments.emplace_back("--json");
    expectKept(asked["answer"], tacet(arguments).json().root(), variables["TACET_DIR"] + " " + arguments[0]);
  }
}

TEST_P(Stored, ProofsHold) {
  const std::string signer = "--key=" + file("signer.vkey");
  const std::string cosigner = "--witness=" + file("witness.vkey");
  EXPECT_EQ(levelOf({signer, "--checkpoint", file("checkpoint"), "--decode-all"}), "sealed");
  EXPECT_EQ(levelOf({file("server"), cosigner, "--decode-all"}), "witnessed");
  EXPECT_EQ(levelOf({file("laptop.tacet"), signer}), "sealed");
  EXPECT_EQ(levelOf({file("laptop.vevb.json"), signer}), "chained");
  EXPECT_EQ(levelOf({file("server.tacet"), cosigner}), "witnessed");
  writeText(file("text"), "Add a greeting");
  EXPECT_EQ(levelOf({file("fact.tacet"), signer, "--text", file("text")}), "sealed");
  const std::string seq =
      tacet({"verify", file("fact.tacet"), "--json"}).json()["opening"]["seq"].canonical();
  EXPECT_EQ(tacet({"prove", "edits", seq, "prompt"}, "Add a greeting").status, 0);
}

TEST_P(Stored, RecordingAndDeliveryGoOn) {
  startServer();
  variables["TACET_TENANT_ID"] = "acme";
  variables["TACET_INGEST_URL"] = url + "/api/ingest";
  variables["TACET_INGEST_KEY_FILE"] = file("ingest.key");
  variables["TACET_WITNESS_VKEY"] = witness;
  const JsonDocument status = tacet({"spool", "status", "--json"}).json();
  EXPECT_EQ(status["held"].integer(), 3);
  EXPECT_EQ(status["quarantined"].integer(), 1);
  EXPECT_EQ(status["unqueuedRecords"].integer(), 0);
  EXPECT_TRUE(status["circuit"].given());
  EXPECT_EQ(tacet({"erase", "--session", "edits", "--reason", "asked", "--yes"}).status, 1)
      << "the hold stands";

  EXPECT_EQ(tacet({"spool", "resume", "--acknowledge", "over"}).status, 0);
  EXPECT_EQ(tacet({"spool", "quarantine", "requeue", "--all"}).status, 0);
  session = "edits";
  turn();
  flush();
  EXPECT_EQ(levelOf({"--key", file("signer.vkey"), "--witness", file("witness.vkey")}), "witnessed");
  EXPECT_EQ(askServer({"show", session})["prompts"].integer(), 3);
}

INSTANTIATE_TEST_SUITE_P(Version, Stored, ::testing::ValuesIn(storedVersions()));

}  // namespace
}  // namespace tacet::test
