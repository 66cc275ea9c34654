#include "ops/team/orders_protocol.h"
#include "store/proof/notary.h"
#include "tests/support/mock_server.h"
#include "tests/support/team_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;

class OrdersTest : public TeamSandbox {
 protected:
  void deliverAs(const std::string& name, std::string key = {}) {
    join(name, "acme", std::move(key));
    send("Stop");
    flush();
  }

  std::string hold(Strings scope) const {
    scope.insert(scope.begin(), {"hold", "add", "--reason", "the case of Zed"});
    return std::string(askServer(scope).root().at(0)["holdId"].text());
  }

  void order(Strings scope) const {
    scope.insert(scope.begin(), {"erase", "--on-machines", "--reason", "asked", "--yes"});
    askServer(scope);
  }

  Strings holdsHere() const { return column(tacet({"hold", "list", "--json"}).json().root(), "holdId"); }
  RunResult prune(Strings options = {}) const {
    options.insert(options.begin(), {"prune", "--older-than", "0s", "--yes"});
    return tacet(options);
  }

  bool kept() const {
    const bool log = pathExists(logPath());
    EXPECT_EQ(pathExists(layout().sessionKey(Identifier::of(session))), log);
    return log;
  }

  Strings pending(const std::string& actor) const {
    return column(askServer({"fleet", "--actor", actor})["machines"].at(0)["pendingErasures"], "state");
  }

  OrdersQuestion question() const { return {records(layout().ledger()).front().log, Identifier::of("n1")}; }
};

TEST_F(OrdersTest, AHoldSparesTheSessionOnItsMachineUntilTheServerReleasesIt) {
  deliverAs("bob");
  deliverAs("ann");
  const std::string id = hold({"--session", "ann"});
  EXPECT_THAT(onServer({"fleet"}).out, HasSubstr("Hold " + id + " is not yet on machine"));

  // It has not heard of the hold when it starts.
  EXPECT_THAT(prune().out, HasSubstr("spare: hold " + id + " of the team's server"));
  const RunResult release = tacet({"hold", "release", id, "--reason", "mine"});
  EXPECT_EQ(release.status, 1);
  EXPECT_THAT(release.err, HasSubstr("only its operator can release it"));
  flush();
  EXPECT_THAT(onServer({"fleet"}).out, Not(HasSubstr("Hold ")));
  EXPECT_TRUE(storeLacks("Zed"));

  killServer();
  EXPECT_EQ(tacet({"erase", "--session", "ann", "--reason", "r", "--yes"}).status, 1);
  EXPECT_TRUE(kept());
  startServer();
  use("bob");
  flush();
  EXPECT_THAT(holdsHere(), IsEmpty());

  use("ann");
  askServer({"hold", "release", id, "--reason", "closed"});
  EXPECT_EQ(prune().status, 0);
  EXPECT_FALSE(kept());
  EXPECT_TRUE(verifies());
}

TEST_F(OrdersTest, EveryWayOfTalkingToTheServerBringsHoldsAndTheHookDoesNot) {
  deliverAs("ann");
  for (const Strings& command : std::vector<Strings>{{"settle"}, {"flush"}, {"spool", "drain"}, {"audit"}}) {
    const std::string id = hold({"--all"});
    send("Stop");
    tacet({"spool", "drain", "--dry-run"});
    EXPECT_THAT(holdsHere(), Not(::testing::Contains(id)));
    // An audit sends only where the background worker would.
    if (command.front() == "audit") {
      variables["TACET_BACKGROUND"] = "1";
    }
    tacet(command);
    EXPECT_THAT(holdsHere(), ::testing::Contains(id)) << command.front();
  }
}

TEST_F(OrdersTest, AHoldOnAPersonReachesOnlyTheirMachines) {
  deliverAs("ann", addKey({"--tenant", "acme", "--actor", "ann@example.com"}));
  deliverAs("bob", addKey({"--tenant", "acme", "--actor", "bob@example.com"}));
  variables["TACET_ACTOR_ID"] = "cy";
  deliverAs("shared", addKey({"--tenant", "acme"}));
  const std::string onAnn = hold({"--actor", "ann@example.com"});
  const std::string onCy = hold({"--actor", "cy"});
  for (const auto& [name, holds] :
       std::map<std::string, Strings>{{"ann", {onAnn}}, {"bob", {}}, {"shared", {onCy}}}) {
    use(name);
    prune();
    EXPECT_EQ(holdsHere(), holds) << name;
    EXPECT_EQ(kept(), !holds.empty()) << name;
  }
}

TEST_F(OrdersTest, PruneWaitsForAServerThatCannotBeAsked) {
  deliverAs("ann");
  killServer();
  const RunResult waited = prune();
  EXPECT_THAT(waited.out, HasSubstr("the team's server may have a hold on it"));
  EXPECT_THAT(waited.err, HasSubstr("could not be asked for its holds (connect)"));
  EXPECT_TRUE(kept());
  prune({"--include-undelivered"});
  EXPECT_FALSE(kept());
}

TEST_F(OrdersTest, AnErasureReachesTheMachineOnlyIfAskedAndIsShownUntilItIsDone) {
  deliverAs("bob");
  deliverAs("ann");
  askServer({"erase", "--session", "ann", "--reason", "asked", "--yes"});
  flush();
  EXPECT_TRUE(kept());
  EXPECT_EQ(flagsOf("ann"), "");

  const std::string own(
      tacet({"hold", "add", "--all", "--reason", "mine", "--json"}).json().root().at(0)["holdId"].text());
  order({"--session", "ann"});
  EXPECT_THAT(pending("ann"), ElementsAre("waiting"));
  EXPECT_EQ(onServer({"fleet", "--check"}).status, 1);
  flush();
  const auto told = records(layout().ledger()).size();
  flush();
  EXPECT_EQ(records(layout().ledger()).size(), told);
  EXPECT_TRUE(kept());
  EXPECT_THAT(onServer({"fleet"}).out, HasSubstr("a hold keeps it (" + own + ")"));

  tacet({"hold", "release", own, "--reason", "over"});
  EXPECT_THAT(tacet({"spool", "drain"}).out, HasSubstr("Erased 1 session on the order"));
  EXPECT_FALSE(kept());
  tacet({"spool", "drain", "--backfill"});
  EXPECT_THAT(pending("ann"), ElementsAre("not_cosigned"));
  flush();
  EXPECT_EQ(onServer({"fleet", "--check"}).status, 0);
  EXPECT_THAT(column(tacet({"verify", "--json"}).json()["erasures"], "cause"), ElementsAre("order"));
  EXPECT_EQ(onServer({"verify", "--witness", witness}).status, 0);

  // The order was for the log that it named.
  send("SessionStart", R"("source":"resume")");
  flush();
  EXPECT_TRUE(kept());
  use("bob");
  flush();
  EXPECT_TRUE(kept());
}

TEST_F(OrdersTest, OneSettleErasesAndProvesIt) {
  deliverAs("ann");
  order({"--actor", "ann"});
  EXPECT_EQ(tacet({"settle"}).status, 0);
  EXPECT_FALSE(kept());
  EXPECT_THAT(pending("ann"), IsEmpty());
  EXPECT_EQ(tacet({"erase", "--actor", "ann", "--on-machines", "--reason", "r"}).status, 2);
}

TEST_F(OrdersTest, FleetSaysThatAMachineNeverAsksAndCountsAnErasureByHand) {
  join("ann");
  // Like release 0.1.0, it then delivers and is cosigned, and never asks.
  variables.erase("TACET_WITNESS_VKEY");
  flush();
  order({"--actor", "ann"});
  flush();
  EXPECT_TRUE(kept());
  EXPECT_THAT(pending("ann"), ElementsAre("never_asked"));
  EXPECT_EQ(flagsOf("ann"), R"(["erasure_pending"])");
  tacet({"erase", "--session", "ann", "--reason", "by hand", "--yes"});
  flush();
  EXPECT_EQ(flagsOf("ann"), "");
}

TEST_F(OrdersTest, MoreOrdersThanOneAnswerHoldsAllArrive) {
  deliverAs("ann");
  const Count many = kMaxOrders + 2;
  const Identifier ops = Identifier::of("ops");
  const Reason reason = Reason::parse("r").value();
  const auto ledger = [&](const auto& make) {
    std::vector<Body> bodies;
    for (Count each = 0; each < many; ++each)
      bodies.push_back(make(Identifier::of("x" + std::to_string(each))));
    Settings settings;
    settings.dir = root + "/server";
    const Store store(settings);
    Notary(store).record(bodies);
  };
  const Identifier machine = question().store;
  ledger([&](const Identifier& id) { return HoldPlaced{ops, id, reason}; });
  ledger([&](const Identifier& id) {
    return ErasureOrdered{ops, id, machine, reason, id, Identifier::of("acme")};
  });
  flush();
  EXPECT_EQ(std::ssize(holdsHere()), many);
  EXPECT_EQ(pending("ann"), Strings(many, "held"));
  ledger([&](const Identifier& id) { return HoldReleased{ops, id, reason}; });
  EXPECT_EQ(tacet({"flush", "--json"}).json()["erasedOnOrder"].integer(), many);
  EXPECT_THAT(holdsHere(), IsEmpty());
  EXPECT_THAT(pending("ann"), IsEmpty());
  EXPECT_TRUE(kept());
}

TEST_F(OrdersTest, OnlyTheServersAnswerToThisQuestionIsObeyed) {
  deliverAs("bob");
  const OrdersQuestion bobs = question();
  deliverAs("ann");
  order({"--actor", "ann"});
  EXPECT_EQ(post("/orders", bobs.text()).status, 409);
  EXPECT_EQ(post("/orders", "{}").status, 400);
  std::string earlier = post("/orders", question().text()).body;
  const SigningKey real = SigningKey::load(Layout(root + "/server").witnessKey()).value();
  const Orders orders = Orders::signedBy(earlier, question(), real.verifier()).value();
  ASSERT_EQ(orders.erasures.size(), 1U);

  using Reply = std::function<std::string(OrdersQuestion)>;
  MockServer other;
  variables["TACET_INGEST_URL"] = other.url() + "/api/ingest";
  const auto answerWith = [&](const Reply& reply) {
    other.respond([reply](const MockRequest& request) {
      const auto asked = OrdersQuestion::parse(request.body);
      return asked ? MockReply{.body = reply(*asked), .contentType = "text/plain"} : MockReply{};
    });
    tacet({"spool", "drain"});
  };
  const SigningKey forged = SigningKey::generate(real.verifier().name, KeyRole::Witness);
  for (const Reply& reply :
       std::vector<Reply>{[&](const OrdersQuestion&) { return earlier; },
                          [&](const OrdersQuestion& asked) { return orders.sign(asked, forged); },
                          [&](const OrdersQuestion& asked) {
                            return orders.sign({bobs.store, asked.nonce}, real);
                          }}) {
    answerWith(reply);
    EXPECT_THAT(prune().err, HasSubstr("(bad_signature)"));
    EXPECT_TRUE(kept());
  }
  answerWith([&](const OrdersQuestion& asked) { return orders.sign(asked, real); });
  EXPECT_FALSE(kept());
}

TEST_F(OrdersTest, AServerThatLostAHoldDoesNotReleaseItUntilItsOperatorDoes) {
  deliverAs("ann");
  Settings own;
  own.dir = layout().root();
  {
    const Store store(own);
    const Identifier name = Identifier::of("server");
    Notary(store).record(
        HoldPlaced{name, Identifier::of("h_lost"), Reason::parse("r").value(), {}, {}, name});
  }
  flush();
  EXPECT_THAT(holdsHere(), ElementsAre("h_lost"));
  askServer({"hold", "release", "h_lost", "--reason", "closed"});
  flush();
  EXPECT_THAT(holdsHere(), IsEmpty());
}

}  // namespace
}  // namespace tacet::test
