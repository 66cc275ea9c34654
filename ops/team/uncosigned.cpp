#include "ops/team/uncosigned.h"

#include <algorithm>

#include "ops/team/arrival.h"
#include "ops/team/replica.h"
#include "ops/team/replica_check.h"
#include "ops/text/wording.h"

namespace tacet {
namespace {

constexpr std::int64_t kSealsWithinMs = 3'600'000;

bool awaitsASeal(const Machine& machine, const Identifier& log, const LogState& state, Count covered) {
  const std::string path = replicaLogPath(machine.layout, log, state.session);
  const auto file = File::openToRead(path);
  if (!file) return false;
  bool uncovered = false;
  bool ended = false;
  LineReader(*file).backwards([&](std::string_view line) {
    const auto record = decodeRecord(line);
    if (!record) return true;
    if (record->seq <= covered) return false;
    uncovered = true;
    ended = record->as<TurnEnded>() != nullptr;
    return !ended;
  });
  const Timestamp now = Timestamp::now();
  return (uncovered && state.refused) ||
         (ended && std::abs(now.ms - arrivalOf(path).value_or(now).ms) > kSealsWithinMs);
}

}  // namespace

bool hasStoppedSealing(const Machine& machine, const LedgerAudit& ledger) {
  if (machine.hosted) return false;
  const Count cosigned = ledger.verdict.checkpoint ? ledger.verdict.checkpoint->tree.size : 0;
  const Count reset = ledger.verdict.resets.empty() ? 0 : ledger.verdict.resets.back().seq;
  const auto stands = [signedAgain = std::max(cosigned, reset)](const Ledgered<SealRefused>& refusal) {
    return !refusal.logId && refusal.seq > signedAgain;
  };
  return std::ranges::any_of(ledger.verdict.refusals, stands) ||
         std::ranges::any_of(ledger.rules.logs, [&](const auto& entry) {
           const auto& [log, state] = entry;
           return state.erasure == Erasure::None &&
                  awaitsASeal(machine, log, state, ledger.covered(log).length);
         });
}

CosigningAdvice::CosigningAdvice(const Layout& server) : server_(server), retired_(listMachines(server)) {
  std::erase_if(retired_, [](const Machine& machine) { return !machine.retiredAt; });
}

std::string CosigningAdvice::forSession(const SessionFile& session) const {
  const Provenance& from = session.from.value();
  const std::string copy =
      "`tacet show " + session.id.text() + "@" + from.machine.text() + " --json` prints the unsigned copy";
  const bool retired = std::ranges::any_of(retired_, [&from](const Machine& machine) {
    return machine.tenant == from.tenant && machine.id == from.machine;
  });
  if (retired) return "has no witnessed seal and can get none, since its machine is retired; " + copy;
  return "has no witnessed seal; run `tacet flush` on machine " + from.machine.text() +
         ". If that is gone, " + copy;
}

std::string CosigningAdvice::forRecords(Count unsealed) const {
  Count forGood = 0;
  if (!retired_.empty()) {
    const ServerAudit own(server_);
    for (const Machine& machine : retired_) forGood += checkReplica(machine, own, {}).verdict.unsealedRecords;
  }
  std::string advice;
  if (forGood > 0) {
    advice =
        "Retired machines left " + counted(forGood, "record") +
        " that can never be sealed, so the level stays as it is until their sessions are pruned or erased; "
        "`tacet export --all` names those that have no seal at all.";
  }
  if (forGood >= unsealed) return advice;
  return "`tacet flush` on each machine catches up; `tacet fleet` shows which are behind." +
         (advice.empty() ? "" : " " + advice);
}

}  // namespace tacet
