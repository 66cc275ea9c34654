#include "store/proof/manifest.h"

#include "tests/serve/ingest_sandbox.h"

namespace tacet::test {
namespace {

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

  /// Expects the second verifier to agree.
  JsonDocument verdictOn(const std::string& text, const std::string& key) const {
    writeText(project + "/given", text);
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
    return result.json();
  }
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
  const std::string recounted = edited(shorter, R"("statements":4)", R"("statements":3)");
  EXPECT_EQ(column(verdictOn(recounted + p[1] + p[2], "")["problems"], "reason"), Strings{"bad_signature"});
  EXPECT_EQ(verdictOn(shorter + p[1] + p[2], "")["ok"].boolean(), false);
}

TEST_F(ExportManifest, APartDressedAsAnEarlierBundleOrListedByAForgerIsNotWitnessed) {
  const Strings p = exported();
  ManifestReader reader;
  for (const std::string& line : linesOf(project + "/whole")) {
    if (reader.wantsMore()) reader.add(line);
  }
  Manifest forged = reader.manifest();
  const SigningKey forger = SigningKey::generate(forged.signer.name, KeyRole::Witness);
  forged.signer = forger.verifier();
  forged.parts.resize(1);
  std::string relisted;
  for (const std::string& line : forged.signedBy(forger)) relisted += line + "\n";
  const std::string stripped = edited(p[1], R"("export":")" + forged.id.text() + R"(",)", "");

  for (const std::string& text : {relisted + p[1], stripped}) {
    EXPECT_THAT(column(verdictOn(text, witness)["problems"], "reason"), ::testing::Contains("not_witnessed"));
    EXPECT_EQ(verdictOn(text, "")["level"].text(), "sealed");
  }
  EXPECT_THAT(tacet({"verify", "given"}).out, HasSubstr("It has no manifest"));
}

TEST_F(ExportManifest, AnEarlierExportAndOneWithoutTheWitnesssKeySayThatTheyLackOne) {
  const std::string stored = sourcePath("tests/fixtures/stored/0.1.0/");
  const JsonDocument earlier = verdictOn(readText(stored + "server.tacet"), stored + "witness.vkey");
  EXPECT_EQ(earlier["level"].text(), "witnessed");
  EXPECT_EQ(earlier["manifest"].canonical(), "null");
  EXPECT_THAT(tacet({"verify", "given"}).out, HasSubstr("It has no manifest"));

  killServer();
  shell("rm -r ../server/keys");
  EXPECT_THAT(onServer({"export", "--all", "-o", "copy"}).err, HasSubstr("no manifest"));
  EXPECT_EQ(verdictOn(readText(project + "/copy"), witness)["level"].text(), "witnessed");
}

TEST(ManifestReader, PassesOverWhatALaterVersionStates) {
  const SigningKey key = SigningKey::generate("signer");
  const Strings statements{R"({"kind":"export","id":"e1","at":"2026-12-25T16:46:05.893Z","scope":{}})",
                           R"({"kind":"finding"})"};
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
