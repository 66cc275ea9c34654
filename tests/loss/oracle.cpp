#include "tests/loss/oracle.h"

#include <algorithm>

#include "config/text.h"

namespace tacet::test {
namespace {

bool mentions(const Lines& lines, const Turn& turn) {
  return std::ranges::any_of(
      lines, [&turn](const std::string& line) { return contains(line, '"' + turn.call + '"'); });
}

/// As if the laptop had done only what these lines show.
void keepOnly(Truth& truth, const std::string& laptop, const Lines& lines) {
  std::erase_if(truth.turns,
                [&](const Turn& turn) { return turn.person == laptop && !mentions(lines, turn); });
  std::erase_if(truth.lines.at(laptop), [&lines](const std::string& line) { return !lines.contains(line); });
}

std::string excerptOf(const RunResult& result) {
  return "exit " + std::to_string(result.status) + ": " + std::string(trimmed(result.err)).substr(0, 400) +
         " " + std::string(trimmed(result.out)).substr(0, 400);
}

}  // namespace

Oracle::Oracle(const Team& team, Loss loss) : team_(team), loss_(std::move(loss)), truth_(team.truth()) {
  if (!loss_.withholds()) afterLoss_ = linesUnder(team.store(loss_.place));
}

void Oracle::noteReport(const std::string& laptop, bool failed) {
  truth_.turns = team_.truth().turns;
  for (const std::string& line : linesUnder(team_.store(laptop))) {
    if (laptop != loss_.place || !afterLoss_.contains(line)) truth_.lines.at(laptop).insert(line);
  }
  if (failed) failedToReport_.insert(laptop);
}

bool Oracle::isWhole(const std::string& place, const Truth& truth) const {
  return std::ranges::includes(linesUnder(team_.store(place)), truth.lines.at(place));
}

bool Oracle::serverHolds(const std::string& machine, const Truth& truth) const {
  return std::ranges::includes(linesUnder(team_.store(kServer)), truth.lines.at(machine));
}

bool Oracle::serverIsWhole(const Truth& truth) const {
  const Lines held = linesUnder(team_.store(kServer));
  return std::ranges::all_of(truth.lines,
                             [&held](const auto& of) { return std::ranges::includes(held, of.second); });
}

void Oracle::judge(const Reply& reply) {
  const auto fault = [&](const std::string& what) {
    faults_.push_back(what + ": `" + reply.question + "` on " + reply.place + ", " + excerptOf(reply.result));
  };
  // The manual promises that deleting a cache is safe.
  const bool harmless =
      loss_.harm == Harm::None || (loss_.harm == Harm::Delete && contains(loss_.path + "/", "/cache/"));
  anyDoubted_ = anyDoubted_ || reply.doubts;
  if (reply.result.status > 2) return fault("CRASH");
  if (reply.doubts && harmless) return fault("FALSE WARNING");
  if (reply.doubts || reply.holds(truth_)) return;
  for (const BlindSpot& spot : blindSpots()) {
    if (harmless || !spot.excuses(reply)) continue;
    blindSpotsUsed_.insert(spot.name);
    return;
  }
  fault("FALSE GREEN");
}

std::vector<BlindSpot> Oracle::blindSpots() const {
  return {
      {"the server has no sign of what a laptop could not send, though the laptop's flush fails",
       [this](const Reply& reply) {
         Truth truth = truth_;
         for (const std::string& laptop : failedToReport_) keepOnly(truth, laptop, knownToServer(laptop));
         return reply.place == kServer && reply.holds(truth);
       }},
      {"work that never left a laptop went with its whole store",
       [this](const Reply& reply) {
         if (!lostWholeStore()) return false;
         Lines known = linesUnder(team_.store(loss_.place));
         known.merge(linesUnder(team_.healthy() + "/" + kServer));
         Truth truth = truth_;
         keepOnly(truth, loss_.place, known);
         return reply.holds(truth);
       }},
      {"a laptop's store that was put back or begun anew is sound in itself, until the server is asked",
       [this](const Reply& reply) {
         const bool asksServer =
             reply.question == "flush" || reply.question == "doctor" || contains(reply.question, "--online");
         return lostWholeStore() && reply.place == loss_.place && !asksServer &&
                reply.holds(withoutLostStore());
       }},
      {"a laptop that lost its person's id records under another, and its own lists go by that",
       [this](const Reply& reply) {
         const std::string settings = team_.folder() + "/" + loss_.place + "/.config/tacet/config.toml";
         const bool asks =
             reply.question != "flush" && reply.question != "doctor" && !reply.question.starts_with("verify");
         return loss_.place != kServer && reply.place == loss_.place && asks && team_.workedSinceReset() &&
                !contains(readFile(settings).value_or(""), "actor_id = \"" + loss_.place + '"');
       }},
      {"a server that was started without its folder is a new one, though every flush fails",
       [this](const Reply& reply) {
         return loss_.place == kServer && loss_.path == "store" && loss_.harm == Harm::Delete &&
                pathExists(team_.store(kServer) + "/keys/witness.key") && reply.place == kServer &&
                failedToReport_.size() == kLaptops.size();
       }},
  };
}

bool Oracle::lostWholeStore() const {
  return loss_.place != kServer && loss_.path == "store";
}

Lines Oracle::knownToServer(const std::string& laptop) const {
  Lines known = linesUnder(team_.healthy() + "/" + kServer);
  known.merge(linesUnder(team_.store(kServer)));
  // A record shows that all before it exist, and a ledger's record how long a session's log is at least.
  std::map<std::string, std::set<Count>> held;
  std::map<std::string, Count> reach;
  const auto reaches = [&reach](Json log, Count seq) {
    Count& last = reach[std::string(log.text())];
    last = std::max(last, seq);
  };
  for (const std::string& line : truth_.lines.at(laptop)) {
    if (!known.contains(line)) continue;
    const JsonDocument record(line);
    held[std::string(record["log"].text())].insert(*record["seq"].integer());
    reaches(record["log"], *record["seq"].integer());
    reaches(record["data"]["logId"], record["data"]["length"].integer().value_or(1));
  }
  for (const std::string& line : truth_.lines.at(laptop)) {
    const JsonDocument record(line);
    const std::string log(record["log"].text());
    if (*record["seq"].integer() <= reach[log] && !held[log].contains(*record["seq"].integer()))
      known.insert(line);
  }
  return known;
}

Truth Oracle::withoutLostStore() const {
  Truth truth = truth_;
  // A store from before the pruning has that session again.
  truth.turns.insert(truth.turns.end(), truth.prunedTurns.begin(), truth.prunedTurns.end());
  truth.lines.at(loss_.place) = linesUnder(team_.store(loss_.place));
  keepOnly(truth, loss_.place, Lines(truth.lines.at(loss_.place)));
  return truth;
}

}  // namespace tacet::test
