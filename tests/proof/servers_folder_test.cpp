#include "config/text.h"
#include "store/digests.h"
#include "store/machine.h"
#include "store/proof/vevb.h"
#include "tests/proof/proof_sandbox.h"

namespace tacet::test {
namespace {

/// A server's folder, laid out from machines' stores.
class ServersFolder : public ProofSandbox {
 protected:
  /// Puts the store that has been in use on the server, cosigned, and goes on with another.
  void deliver(const std::string& name, const std::string& actor, const char* of = "acme") {
    const Layout server(root + "/server");
    const Identifier tenant = Identifier::of(of);
    const Identifier id = Identifier::of(name);
    const Layout replica = Machine::layoutIn(server, tenant, id);
    writeText(replica.ledger(), readText(layout().ledger()));
    Machine{replica, tenant, id, id, LinkKey(kServersLinkKey).actor(actor)}.save();
    for (const SessionFile& file : layout().listSessions()) {
      const std::string folder = replica.sessions() + "/" + records(file.path).front().log.text();
      writeText(folder + "/" + file.id.text() + ".jsonl", readText(file.path));
    }
    Note note = *Note::parse(readText(layout().checkpoint()));
    note.add(note.signatureBy(witness));
    writeText(replica.checkpoint(), note.text());
    writeText(server.linkKey(), std::string(kServersLinkKey) + "\n");
    shell("rm -r $TACET_DIR");
  }
  void goToServer() {
    variables["TACET_DIR"] = root + "/server";
    succeed({"settle"});
  }
  /// Expects the second verifier to agree.
  Strings reasonsByWitness(const std::string& file) const {
    const std::string vkey = witness.verifier().text();
    Strings found = reasons({file, "--witness", vkey});
    EXPECT_EQ(run({"node", sourcePath("scripts/verify-bundle.js"), file, vkey}).status,
              found.empty() ? 0 : 1);
    return found;
  }

  static constexpr const char* kServersLinkKey =
      "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";
  SigningKey witness = SigningKey::generate("witness", KeyRole::Witness);
};

TEST_F(ServersFolder, EveryPartNeedsTheWitnessAndNoLogCountsTwice) {
  for (const char* name : {"ann", "bob"}) {
    sealedSession(name);
    deliver(name, name);
  }
  sealedSession("forged");
  succeed({"export", "forged", "-o", "forged"});
  goToServer();
  EXPECT_THAT(succeed({"export", "--all", "-o", "bundle"}), HasSubstr("--witness"));
  EXPECT_THAT(reasonsByWitness("bundle"), isEmpty());
  EXPECT_THAT(succeed({"verify", "bundle"}), HasSubstr("unauthenticated"));
  EXPECT_THAT(succeed({"verify"}), HasSubstr("Nothing vouches for the machines"));
  shell("cat bundle forged > after; cat forged bundle > before; cat bundle bundle > twice");
  for (const char* file : {"after", "before"})
    EXPECT_THAT(reasonsByWitness(file), ElementsAre("not_witnessed"));
  EXPECT_THAT(reasonsByWitness("twice"), ElementsAre("reordered", "reordered"));
  EXPECT_THAT(fail({"verify", "bundle", "--key", witness.verifier().text()}, 2), HasSubstr("with --witness"));
  EXPECT_THAT(fail({"verify", "bundle", "--witness", key()}, 2), HasSubstr("with --key"));
}

TEST_F(ServersFolder, OtherFormatsAndFiltersGoByTheIngestKey) {
  variables["TACET_ACTOR_ID"] = "claimed@example.invalid";
  for (const std::string name : {"ann", "bob"}) {
    sealedSession("same");
    deliver(name, name + "@example.invalid");
  }
  goToServer();
  const std::string ann = LinkKey(kServersLinkKey).actor("ann@example.invalid").text();
  const Strings command{"export", "--actor", "ann@example.invalid", "-o", "-", "--format"};
  const auto as = [&](const char* format) {
    Strings arguments = command;
    arguments.emplace_back(format);
    return succeed(arguments);
  };
  const std::string rows = as("csv");
  EXPECT_THAT(rows, ::testing::EndsWith(",acme,ann,,,,,"));
  EXPECT_THAT(rows, HasSubstr("Z," + ann + ","));
  writeText(project + "/vevb", as("vevb"));
  EXPECT_THAT(reasons({"vevb", "--key", key()}), isEmpty());
  const JsonDocument bundle(readText(project + "/vevb"));
  const JsonDocument edge{std::string(split(bundle["files"][kVevbEdges].text(), '\n').front())};
  EXPECT_EQ(edge["edge"]["to"]["id"].text(), ann);
  EXPECT_EQ(edge["edge"]["scope"]["tenantId"].text(), "acme");
}

TEST_F(ServersFolder, ALogErasedBeforeItHadAllArrivedLeavesUpToTheLastSealThatDid) {
  sealedSession("a", 2);
  Strings arrived = linesOf(logPath());
  arrived.resize(6);
  succeed({"erase", "--session", "a", "--reason", "request", "--yes"});
  writeLines(logPath(), arrived);
  deliver("ann", "ann");
  goToServer();
  succeed({"export", "--all", "-o", "bundle"});
  EXPECT_THAT(reasonsByWitness("bundle"), isEmpty());
  EXPECT_EQ(verdict({"bundle"})["records"].integer(), 5);
}

TEST_F(ServersFolder, AnExportNamesACosignedLogThatIsLostButNotOneThatWasErased) {
  for (const char* id : {"kept", "erased", "lost"}) sealedSession(id);
  deliver("ann", "ann");
  goToServer();
  succeed({"erase", "--session", "erased", "--reason", "request", "--yes"});
  succeed({"export", "--all", "-o", "bundle"});
  shell("find $TACET_DIR/machines -name lost.jsonl -delete");
  EXPECT_THAT(fail({"export", "--all", "-o", "bundle"}), HasSubstr("its log is lost (lost)"));
}

TEST_F(ServersFolder, OneTenantIsExportedErasedOrPrunedWithoutAnother) {
  for (const char* tenant : {"acme", "beta", "cora"}) {
    sealedSession(std::string("for-") + tenant);
    deliver("ann", "ann", tenant);
  }
  goToServer();
  succeed({"export", "--tenant", "beta", "-o", "bundle"});
  EXPECT_THAT(column(verdict({"bundle"})["logs"], "sessionId"), ElementsAre("for-beta"));
  EXPECT_THAT(fail({"export", "--all", "--format", "vevb", "-o", "vevb"}), HasSubstr("--tenant"));
  const JsonDocument vevb(succeed({"export", "--tenant", "beta", "--format", "vevb", "-o", "-"}));
  EXPECT_EQ(vevb["manifest"]["scope"]["tenantId"].text(), "beta");

  const auto taken = [this](Strings command) {
    command.insert(command.end(), {"--reason", "request", "--yes", "--json"});
    return column(JsonDocument(succeed(command))["sessions"], "tenantId");
  };
  EXPECT_THAT(taken({"erase", "--actor", "ann", "--tenant", "beta"}), ElementsAre("beta"));
  EXPECT_THAT(taken({"prune", "--older-than", "0s", "--tenant", "cora"}), ElementsAre("cora"));
  EXPECT_THAT(succeed({"prune", "--older-than", "0s", "--dry-run"}), HasSubstr("for-acme of acme"));
}

}  // namespace
}  // namespace tacet::test
