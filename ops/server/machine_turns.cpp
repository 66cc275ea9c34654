#include "ops/server/machine_turns.h"

#include "store/error.h"

namespace tacet {

MachineTurns::Turn::Turn(MachineTurns& turns, const Machine& machine)
    : turns_(turns), machine_(machine.name()) {
  constexpr std::chrono::seconds kLongestTurn{5};
  std::unique_lock lock(turns_.mutex_);
  while (true) {
    const auto now = std::chrono::steady_clock::now();
    const auto [current, taken] = turns_.begun_.try_emplace(machine_, now);
    if (taken) return;
    const auto overdue = current->second + kLongestTurn;
    if (now >= overdue)
      throw Error("machine " + machine_ + " is busy, or another process holds its lock", Error::Failure::Io);
    turns_.ended_.wait_until(lock, overdue);
  }
}

MachineTurns::Turn::~Turn() {
  const std::lock_guard lock(turns_.mutex_);
  turns_.begun_.erase(machine_);
  turns_.ended_.notify_all();
}

}  // namespace tacet
