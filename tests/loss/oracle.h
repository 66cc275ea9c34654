#pragma once

// The rule: every check and question gives the true answer, or says that it cannot.

#include <functional>

#include "tests/loss/losses.h"

namespace tacet::test {

/// What was asked where, and what came back.
struct Reply {
  std::string place;
  std::string question;
  RunResult result;
  /// It failed, warned, or marked its answer as incomplete. For a check, it was not green.
  bool doubts = false;
  /// Whether what it says holds, if this is what happened.
  std::function<bool(const Truth&)> holds;
};

/// A loss that nothing can notice, as docs/reference/threat-model.md describes it.
struct BlindSpot {
  std::string name;
  /// Whether the reply could not have known better.
  std::function<bool(const Reply&)> excuses;
};

/// Judges the replies that follow one loss.
class Oracle {
 public:
  /// Call it just after the loss, before anything else runs.
  Oracle(const Team& team, Loss loss);

  /// Takes in what a laptop has recorded since, and whether its report failed.
  void noteReport(const std::string& laptop, bool failed);
  void judge(const Reply& reply);

  /// Whether the store still has every record that it ever made.
  bool isWhole(const std::string& place, const Truth& truth) const;
  /// Whether the server has every record that this machine ever made.
  bool serverHolds(const std::string& machine, const Truth& truth) const;
  bool serverIsWhole(const Truth& truth) const;

  /// Each false green, wrong answer, crash, and warning without a cause.
  const Strings& faults() const { return faults_; }
  const std::set<std::string>& blindSpotsUsed() const { return blindSpotsUsed_; }
  bool anyDoubted() const { return anyDoubted_; }

 private:
  std::vector<BlindSpot> blindSpots() const;
  bool lostWholeStore() const;
  /// The records that the server has had, and those of this laptop that it can tell it lacks.
  Lines knownToServer(const std::string& laptop) const;
  /// The truth without the records and turns that went with the laptop's store.
  Truth withoutLostStore() const;

  const Team& team_;
  const Loss loss_;
  Truth truth_;
  Lines afterLoss_;  ///< Of the place that it befell.
  std::set<std::string> failedToReport_;
  Strings faults_;
  std::set<std::string> blindSpotsUsed_;
  bool anyDoubted_ = false;
};

}  // namespace tacet::test
