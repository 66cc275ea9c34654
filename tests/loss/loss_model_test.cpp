// Green must mean whole. Each seed takes a healthy team, inflicts one loss, lets the laptops report, runs
// every check, and asks the questions.
//
// LOSS_SEEDS="SEED SEED" plays only those, and LOSS_PROGRAMS=FOLDER tests another build's programs.

#include <algorithm>

#include "config/joining.h"
#include "config/settings.h"
#include "config/text.h"
#include "tests/loss/questions.h"

namespace tacet::test {
namespace {

constexpr unsigned kSeeds = 500;
constexpr unsigned kShards = 10;
/// The first shard is short, for the sanitizers: it has one seed in so many.
constexpr unsigned kStrideOfFirstShard = 50;

class Play {
 public:
  Play(Team& team, Loss loss, std::mt19937& random) : team_(team), loss_(std::move(loss)), random_(random) {}

  Oracle run() {
    team_.reset();
    const bool whileServing = loss_.place != kServer || random_() % 2 == 0;
    if (whileServing) team_.startServer();
    // The copy has made the index stale, and a stale one would hide what happens to it.
    if (contains(loss_.path, "store/cache/")) team_.tacet(loss_.place, {"sessions"});
    story = loss_.text() + " " + inflict(loss_, team_, random_);
    Oracle oracle(team_, loss_);
    if (!whileServing) team_.startServer();
    if (!whileServing) story += ", with the server stopped";

    const std::string laptop = loss_.place == kServer ? laptopConcerned() : loss_.place;
    const std::string session = sessionConcerned();
    if (loss_.withholds() || random_() % 2 == 0) workOn(laptop);
    report(oracle, laptop);
    askServer(oracle, session);
    askLaptop(oracle, laptop, session);
    return oracle;
  }

  std::string story;

 private:
  std::string laptopConcerned() {
    const auto named = std::ranges::find_if(
        kLaptops, [this](const std::string& name) { return contains(loss_.label, "<" + name); });
    return named != kLaptops.end() ? *named : oneOf(kLaptops, random_);
  }

  std::string sessionConcerned() {
    Strings candidates;
    for (const Turn& turn : team_.truth().turns) {
      if (loss_.place != kServer && turn.person != loss_.place) continue;
      if (contains(loss_.label, turn.session)) return turn.session;
      candidates.push_back(turn.session);
    }
    return oneOf(candidates, random_);
  }

  /// Work after a loss is what replaces a lost key or ledger.
  void workOn(const std::string& laptop) {
    const std::string session = laptop + (random_() % 2 == 0 ? "-1" : "-9");
    team_.work({laptop, session, "app", kSharedFile, "toolu_late"});
    story += "; then a turn in " + session;
  }

  /// A hook never replays a backlog, so after a withheld delivery the server must say what it waits for.
  void report(Oracle& oracle, const std::string& concerned) {
    for (const std::string& laptop : kLaptops) {
      if (laptop == concerned && loss_.withholds() && random_() % 3 != 0) {
        oracle.noteReport(laptop, team_.tacet(laptop, {"settle"}).status != 0);
        story += "; no flush";
      } else if (laptop == concerned || laptop == "bob" ||
                 loss_.place == kServer) {  // Or it has nothing to say.
        Questions(team_, oracle, laptop, random_).flush();
      }
    }
  }

  /// Starting programs is what this test costs. So where the loss spares what answers are read from, only
  /// some of the questions are asked.
  bool asks() {
    return loss_.harm == Harm::None || loss_.ofRecords || contains(loss_.path, "index.sqlite") ||
           random_() % 4 == 0;
  }

  void askServer(Oracle& oracle, const std::string& session) {
    Questions ask(team_, oracle, kServer, random_);
    ask.verify();
    ask.fleet();
    if (asks()) ask.sessions();
    if (asks()) ask.who();
    if (loss_.place != kServer && loss_.harm != Harm::None && !loss_.withholds()) return;
    ask.doctor();
    ask.keys();
    askTheRest(ask, loss_.withholds() ? loss_.place + "-8" : session);
  }

  void askLaptop(Oracle& oracle, const std::string& laptop, const std::string& session) {
    Questions ask(team_, oracle, laptop, random_);
    ask.doctor();
    ask.verifyOnline();
    if (loss_.place == kServer || loss_.withholds()) return;
    ask.verify();
    if (asks()) ask.sessions();
    if (asks()) ask.who();
    ask.prove(session);
    askTheRest(ask, session);
  }

  void askTheRest(Questions& ask, const std::string& session) {
    if (asks()) ask.show(session);
    for (const auto question : {&Questions::events, &Questions::coverage, &Questions::stats,
                                &Questions::usage, &Questions::holds, &Questions::report}) {
      if (asks()) (ask.*question)();
    }
    const bool healthy = loss_.harm == Harm::None;
    if (asks() && (healthy || random_() % 3 == 0)) ask.mcp(session);
    if (asks() && (healthy || random_() % 3 == 0)) ask.pages();
    if (asks()) ask.exportAndVerify();
  }

  Team& team_;
  const Loss loss_;
  std::mt19937& random_;
};

class LossModel : public Sandbox, public ::testing::WithParamInterface<unsigned> {
 protected:
  LossModel() : Sandbox(Medium::Memory), team(root, variables) {}

  Team team;
};

std::vector<unsigned> seedsOf(unsigned shard, const std::map<unsigned, LossKind>& kinds) {
  std::vector<unsigned> seeds;
  const auto chosen = processVariable("LOSS_SEEDS");
  for (const auto& [seed, kind] : kinds) {
    if (!chosen && shard == (seed % kStrideOfFirstShard == 0 ? 0 : 1 + seed % (kShards - 1)))
      seeds.push_back(seed);
  }
  const std::string list = chosen && shard == 0 ? *chosen : "";
  for (const std::string_view seed : split(list, ' '))
    seeds.push_back(static_cast<unsigned>(parseInteger(seed).value()));
  return seeds;
}

TEST_F(LossModel, AHealthyTeamGetsEveryAnswerAndNoWarning) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    std::mt19937 random(seed);
    Play play(team, {Harm::None, kLaptops.at(seed % 2)}, random);
    const Oracle oracle = play.run();
    EXPECT_TRUE(oracle.faults().empty()) << play.story << "\n  " << joined(oracle.faults(), "\n  ");
  }
}

TEST_P(LossModel, EveryAnswerIsTrueOrSaysThatItCannotBe) {
  const std::map<unsigned, LossKind> kinds = kindsOfLoss(team, kSeeds);
  EXPECT_EQ(kinds.size(), kSeeds) << "there are more kinds of loss than seeds";
  std::map<std::string, int> tally;
  for (const unsigned seed : seedsOf(GetParam(), kinds)) {
    std::mt19937 random(seed);
    Play play(team, oneOf(kinds.at(seed), random), random);
    const Oracle oracle = play.run();
    EXPECT_TRUE(oracle.faults().empty())
        << "seed " << seed << ", " << play.story << "\n  " << joined(oracle.faults(), "\n  ");
    ++tally[oracle.anyDoubted() ? "noticed" : "without a warning"];
    for (const std::string& name : oracle.blindSpotsUsed()) ++tally["where " + name];
  }
  for (const auto& [what, count] : tally) std::cout << count << " losses " << what << "\n";
}

INSTANTIATE_TEST_SUITE_P(Shard, LossModel, ::testing::Range(0U, kShards));

}  // namespace
}  // namespace tacet::test
