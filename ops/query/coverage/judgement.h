#pragma once

// What the recorded changes of one file say of a commit. Content decides where it can. Times only keep
// later work from being credited to an earlier commit, since a rebase changes them and clocks differ.

#include "ops/query/index/index.h"

namespace tacet {

enum class Covered : std::uint8_t { Exact, Changed, None, Unknown };
constexpr auto namesOf(Covered /*tag*/) {
  return nameList("exact", "changed", "none", "unknown");
}

/// A file before and after the commits, as its digests under each key. Empty where it did not exist.
struct Transition {
  std::set<Digest> before;
  std::set<Digest> after;
  bool deleted = false;
};

struct CommitFacts {
  Timestamp baseAt;
  Timestamp tipAt;
  std::set<Identifier> madeIn;  ///< The sessions in which the commits were made.
};

struct Judgement {
  Covered status = Covered::None;
  std::optional<Attribution> evidence;
};

/// `changes` are oldest first. `Unknown` means that the last of them has no digest of what it left or,
/// without evidence, that the change which matters may be anyone's.
Judgement judge(const Transition& file, std::vector<Attribution> changes, const CommitFacts& commit);

/// The changes that may have gone into the commits, beside the one that `judge` names. Where contents lead
/// from the base to the commit they decide, and otherwise all count that were made from `since` on.
/// A change in doubt counts too, since it may be its session's.
std::vector<Attribution> contributions(const Transition& file, std::vector<Attribution> changes,
                                       const CommitFacts& commit, Timestamp since);

}  // namespace tacet
