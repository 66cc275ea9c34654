#pragma once

// The losses that can befall a team. They are found by walking its folders, so a new kind of file is covered
// without a change here.

#include <map>
#include <random>

#include "tests/loss/team.h"

namespace tacet::test {

enum class Harm : std::uint8_t {
  None,
  Delete,
  PutBack,
  CutAtLine,
  CutMidLine,
  DropLine,
  ChangeCharacter,
  ChangeMeaning,  ///< Another person, outcome or state, and still well formed.
  // A laptop records a session, and that delivery is withheld:
  NeverQueue,
  Swallow,
  DropBatch,
};

struct Loss {
  Harm harm = Harm::None;
  std::string place;       ///< A laptop, or the server.
  std::string path;        ///< From the place's folder. Empty for a delivery.
  std::string label;       ///< The path, with names in the place of random ids.
  bool ofRecords = false;  ///< It befalls a log or a ledger.

  bool withholds() const { return harm >= Harm::NeverQueue; }
  std::string text() const;
};

/// Losses that differ only in the session, machine or key that they befall.
using LossKind = std::vector<Loss>;

/// Every kind once, and then again those that befall records themselves, until there are at least `count`.
/// Each is under a seed made from its name, since which caches and markers exist differs a little between
/// runs.
std::map<unsigned, LossKind> kindsOfLoss(const Team& team, std::size_t count);

/// Returns the details that it chose.
std::string inflict(const Loss& loss, Team& team, std::mt19937& random);

template <class Items>
const auto& oneOf(const Items& items, std::mt19937& random) {
  return items.at(random() % items.size());
}

}  // namespace tacet::test
