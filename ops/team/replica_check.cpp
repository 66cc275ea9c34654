#include "ops/team/replica_check.h"

#include <utility>

#include "ops/team/arrival.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/ledger_files.h"
#include "ops/team/replica.h"
#include "ops/team/uncosigned.h"
#include "store/session.h"

namespace tacet {
namespace {

class ReplicaCheck {
 public:
  ReplicaCheck(const Machine& machine, const ServerAudit& server, const std::optional<VerifierKey>& witness,
               std::optional<Timestamp> skimBefore)
      : machine_(machine),
        server_(server),
        listed_(server.state.machine(machine.tenant, machine.id)),
        skimBefore_(skimBefore),
        ledger_(auditLedger(machine.layout, {.witness = witness})) {}

  ReplicaFindings run() {
    found_.stoppedSealing = skimBefore_ && hasStoppedSealing(machine_, ledger_);
    found_.clockIsOff = arrivals_.correct(machine_.layout.ledger()).has_value();
    checkLedger();
    checkAgainstServersLedger();
    for (const SessionFile& file : machine_.sessions()) checkSession(file);
    for (const auto& [log, claim] : claims_) {
      if (!met_.contains(log) && !erasedByOperator(log)) noteHoles(log, claim, {});
    }
    return std::move(found_);
  }

 private:
  /// What the ledger says of a log, even after a hole.
  struct Claimed {
    Identifier session;
    std::map<Count, Hash> seals;
    std::vector<std::pair<Count, Count>> sealedAt;  ///< Each seal's place in the ledger, and its length.
    bool erased = false;
    Count vouchedFor = 0;  ///< The length that a cosignature covered before the machine erased it.
  };

  struct Held {
    std::optional<Identifier> log;
    RangeSet ranges;
    Count records = 0;
    Count last = 0;
  };

  void report(const std::optional<Identifier>& session, std::optional<Count> seq, Fault fault) {
    listProblem(found_.verdict.problems, {session, seq, fault});
  }

  bool erasedByOperator(const Identifier& log) const {
    if (!server_.ledger.covered(log).erased) return false;
    return server_.state.facts().erasedLogs.contains(log)
               ? erasureWasHere(server_.state.layout(), machine_, log)
               : erasedHere(machine_, log);
  }

  /// The server cosigns only what it holds, unless the checkpoint also covers the log's erasure.
  void noteErasure(Claimed& claim, Count seq) {
    claim.erased = true;
    // A hosted store erases only on the operator's order.
    if (listed_ == nullptr || machine_.hosted) return;
    const auto after = std::ranges::lower_bound(listed_->cosignedSizes, seq);
    if (after == listed_->cosignedSizes.begin()) return;
    for (const auto& [sealSeq, length] : claim.sealedAt) {
      if (sealSeq <= *std::prev(after)) claim.vouchedFor = length;
    }
  }

  void checkAgainstServersLedger() {
    const bool ranOn = machine_.hosted && !machine_.retiredAt && listed_ != nullptr &&
                       listed_->flagged(nameOf(IncidentKind::Rollback));
    if (ranOn || isBehindLedger(machine_, server_.state)) report({}, {}, Fault::MachineRolledBack);
  }

  /// Checks the links between neighbours that are both held.
  Held read(const std::string& path, const std::optional<Identifier>& session,
            const std::function<void(const Record&, const Hash& leaf)>& visit) {
    Held held;
    const auto file = File::openToRead(path);
    if (!file) return held;
    std::optional<Hash> head;
    // The log's gaps move with each jump of the machine's clock, and last of all to the server's.
    std::optional<Timestamp> clock;
    const auto setClock = [&, first = found_.gaps.size()](Timestamp to) {
      const std::int64_t step = to.ms - std::exchange(clock, to).value_or(to).ms;
      if (std::abs(step) < kClockJumpMs) return;
      for (Timestamp& gap : std::span(found_.gaps).subspan(first)) gap.ms += step;
    };
    LineReader(*file).forwards([&](std::string_view line) {
      const auto record = decodeRecord(line);
      if (!record || record->seq <= held.last) {
        report(session, held.last + 1, record ? Fault::Reordered : Fault::Malformed);
        return true;
      }
      if (!held.log) held.log = record->log;
      if (record->log != held.log || record->session != session) report(session, record->seq, Fault::Foreign);
      if (record->seq == held.last + 1 && record->prev != head) report(session, held.last, Fault::Edited);
      head = leafHash(line);
      held.ranges.add({record->seq, held.last = record->seq});
      ++held.records;
      setClock(record->at);
      if (session && record->fromLaterVersion()) ++found_.verdict.unrecognisedRecords;
      if (const auto* gap = record->as<Gap>(); gap != nullptr && !isRoutine(gap->reason))
        found_.gaps.push_back(record->at);
      visit(*record, *head);
      return true;
    });
    if (clock) setClock(arrivals_.correct(path, *clock).value_or(*clock));
    return held;
  }

  std::optional<Held> skim(const SessionFile& session) {
    const auto file = skimBefore_ ? File::openToRead(session.path) : std::nullopt;
    if (!file) return std::nullopt;
    const LineReader lines(*file);
    std::optional<Record> last;
    Hash head;
    lines.backwards([&](std::string_view line) {
      last = decodeRecord(line);
      head = leafHash(line);
      return false;
    });
    if (!last || last->at >= *skimBefore_ || arrivals_.correct(session.path, last->at) >= skimBefore_)
      return std::nullopt;
    // An erased log is cosigned with whatever holes it has.
    const LedgerAudit::Covered covered = ledger_.covered(last->log);
    const auto seals = ledger_.sealsOf(last->log);
    if (covered.erased || covered.length != last->seq || seals.back().head != head) return std::nullopt;
    if (const auto first = firstRecord(lines)) noteLinkKey(*first);
    Held held{.log = last->log, .records = last->seq, .last = last->seq};
    held.ranges.add({1, last->seq});
    return held;
  }

  void noteLinkKey(const Record& record) {
    if (const auto* opened = record.as<LogOpened>();
        opened != nullptr && record.at >= found_.latestSessionAt) {
      found_.latestSessionAt = record.at;
      found_.linkKeyId = opened->linkKeyId;
    }
  }

  void noteLedgerRecord(const Record& record) {
    // Past a hole, a store that was restored from a backup seals another history than the one held.
    if (record.seq == unbroken_ + 1) ++unbroken_;
    const bool abandoned = machine_.retiredAt && record.seq > unbroken_;
    const auto claim = [this](const auto& body) -> Claimed& {
      return claims_.try_emplace(body.logId, Claimed{body.sessionId}).first->second;
    };
    if (const auto* listed = record.as<SessionListed>()) claim(*listed);
    if (const auto* seal = record.as<SessionSealed>(); seal != nullptr && !abandoned) {
      claim(*seal).seals[seal->length] = seal->head;
      claim(*seal).sealedAt.emplace_back(record.seq, seal->length);
    }
    if (const auto* erased = record.as<SessionErased>()) noteErasure(claim(*erased), record.seq);
    if (const auto* changed = record.as<HooksChanged>()) {
      hooks_[changed->runtime] = changed->registered;
      if (!changed->registered) std::erase(blocked_, changed->runtime);
    }
    if (const auto* audit = record.as<AuditCompleted>()) {
      hooks_ = {{kDefaultRuntime, false}};
      for (const Runtime runtime : audit->hooksRegistered) hooks_[runtime] = true;
      blocked_ = audit->hooksBlocked;
      if (audit->neverRecorded > 0) found_.gaps.push_back(record.at);
    }
  }

  void checkLedger() {
    Verdict& verdict = found_.verdict = std::move(ledger_.verdict);
    const std::vector<Problem> audited = std::exchange(verdict.problems, {});
    const Held held = read(machine_.layout.ledger(), std::nullopt,
                           [this](const Record& record, const Hash&) { noteLedgerRecord(record); });
    const std::vector<SeqRange> holes = held.ranges.missing({1, std::max<Count>(held.last, 1)});
    for (const SeqRange& hole : holes) found_.missing.push_back({std::nullopt, hole});

    // A replica has no checkpoint until it is first witnessed, and its ledger's rules cannot be followed past
    // a hole.
    const bool witnessed = pathExists(machine_.layout.checkpoint());
    const bool linksHold = verdict.ok();
    for (const Problem& problem : audited) {
      const bool pastAHole =
          !holes.empty() && problem.seq >= holes.front().first && (verdict.checkpoint || !witnessed);
      const bool expected =
          pastAHole || (problem.fault == Fault::MissingSignature && !witnessed && !machine_.hosted);
      if (!expected && (linksHold || !problem.seq)) verdict.problems.push_back(problem);
    }
    verdict.unfinishedErasures = 0;
    found_.hooksDisabled =
        !blocked_.empty() ||
        (!hooks_.empty() && std::ranges::none_of(hooks_, [](const auto& hook) { return hook.second; }));
  }

  Held readSession(const SessionFile& file) {
    if (auto held = skim(file)) return std::move(*held);
    return read(file.path, file.id, [&](const Record& record, const Hash& leaf) {
      noteLinkKey(record);
      const auto claim = claims_.find(record.log);
      if (claim == claims_.end()) return;
      const auto seal = claim->second.seals.find(record.seq);
      if (seal != claim->second.seals.end() && seal->second != leaf)
        report(file.id, record.seq, Fault::Rechained);
    });
  }

  void checkSession(const SessionFile& file) {
    const Held held = readSession(file);
    if (!held.log) return;
    const Identifier& log = *held.log;
    if (!met_.insert(log).second) return report(file.id, {}, Fault::Foreign);
    if (erasedByOperator(log)) return report(file.id, {}, Fault::ErasedButPresent);

    const Claimed claim = claims_.contains(log) ? claims_.at(log) : Claimed{file.id};
    if (claim.session != file.id) report(file.id, {}, Fault::Foreign);
    if (claim.erased) found_.erasureRequests.push_back(file.id);
    const auto heldAfter = [&held](Count length) {
      Count records = 0;
      for (const SeqRange& range : held.ranges.ranges())
        records += std::max<Count>(0, range.last - std::max(length, range.first - 1));
      return records;
    };
    Verdict& verdict = found_.verdict;
    ++verdict.sessions;
    verdict.records += held.records;
    verdict.unsealedRecords += heldAfter(ledger_.covered(log).length);
    verdict.unwitnessedRecords += heldAfter(ledger_.witnessedLength(log));
    if (held.last > ledger_.witnessedLength(log))
      found_.firstUnwitnessed[file.path] = ledger_.witnessedLength(log) + 1;
    noteHoles(log, claim, held);
  }

  void noteHoles(const Identifier& log, const Claimed& claim, const Held& held) {
    // The machine may have erased the rest before it could send it.
    const Count expected = claim.erased
                               ? claim.vouchedFor
                               : std::max(held.last, claim.seals.empty() ? 1 : claim.seals.rbegin()->first);
    for (const SeqRange& hole : held.ranges.missing({1, expected})) {
      if (!claim.erased && hole.first > ledger_.covered(log).length) {
        found_.missing.push_back({claim.session, hole});
      } else if (held.records == 0) {
        report(claim.session, {}, Fault::MissingSession);
      } else {
        report(claim.session, hole.first, hole.first > held.last ? Fault::Truncated : Fault::Removed);
      }
    }
  }

  const Machine& machine_;
  const ServerAudit& server_;
  const ListedMachine* listed_;
  std::optional<Timestamp> skimBefore_;
  LedgerAudit ledger_;
  Arrivals arrivals_{machine_};
  Count unbroken_ = 0;
  std::map<Identifier, Claimed> claims_;
  std::set<Identifier> met_;
  std::map<Runtime, bool> hooks_;
  std::vector<Runtime> blocked_;  ///< By the last heartbeat.
  ReplicaFindings found_;
};

}  // namespace

void ReplicaFindings::awaitMissing(const Machine& machine) {
  if (machine.retiredAt) return;
  for (const auto& [session, range] : missing)
    verdict.problems.push_back({session, range.first, Fault::NotArrived});
}

ReplicaFindings checkReplica(const Machine& machine, const ServerAudit& server,
                             const std::optional<VerifierKey>& witness, std::optional<Timestamp> skimBefore) {
  // The checkpoint is read first, and the witness stores one only after all that it covers. So records that
  // arrive meanwhile raise no alarm.
  return ReplicaCheck(machine, server, witness, skimBefore).run();
}

ServerAudit::ServerAudit(const Layout& server) : state(server, ServerState::Reading::Whole) {
  for (const AlteredFile& file : alteredFiles(state))
    problems.push_back({.fault = Fault::NotAsLedgered, .machine = file.machine});
  if (!state.facts().restores.empty()) problems.push_back({.fault = Fault::ServerRestored});
  ledger = auditLedger(server);
}

std::vector<Machine> missingMachines(const Layout& server) {
  return missingMachines(*ServerState::shared(server));
}

std::vector<Machine> missingMachines(const ServerState& server) {
  std::vector<Machine> missing;
  for (const auto& [name, listed] : server.facts().machines) {
    const Layout folder = Machine::layoutIn(server.layout(), listed.tenant, listed.id);
    if (auto described = server.described(listed.tenant, listed.id)) {
      if (!pathExists(folder.root())) missing.push_back(std::move(*described));
    } else if (!Machine::load(server.layout(), listed.tenant, listed.id)) {
      const IngestKey key = IngestKeys(server.layout()).key(listed.keyId).value_or(IngestKey());
      missing.push_back({folder, listed.tenant, listed.id, listed.keyId, key.actor, key.ephemeral});
    }
  }
  return missing;
}

Verdict verifyWithMachines(const Layout& layout, const Trust& trust, Decoding decoding) {
  Verdict verdict = verifyStore(layout, trust, decoding);
  const ServerState cached(layout, ServerState::Reading::Cached);
  if (!layout.isServers() && cached.facts().keys.empty() && cached.facts().restores.empty()) return verdict;
  verifyMachines(
      layout, trust, [](const Machine& /*machine*/) { return true; }, verdict);
  return verdict;
}

void verifyMachines(const Layout& layout, const Trust& trust,
                    const std::function<bool(const Machine&)>& wanted, Verdict& verdict) {
  const ServerAudit server(layout);
  std::vector<Machine> machines = server.state.machinesWithFolders();
  std::erase_if(machines, std::not_fn(wanted));
  std::ranges::copy_if(server.problems, std::back_inserter(verdict.problems), [&](const Problem& problem) {
    return !problem.machine || std::ranges::count(machines, *problem.machine, &Machine::id) > 0;
  });
  for (const Machine& machine : machines) {
    ReplicaFindings found = checkReplica(machine, server, trust.witness);
    found.awaitMissing(machine);
    for (Problem& problem : found.verdict.problems) problem.machine = machine.id;
    found.verdict.erasures.clear();
    verdict.absorb(found.verdict);
  }
  for (const Machine& machine : missingMachines(server.state)) {
    if (wanted(machine)) verdict.problems.push_back({.fault = Fault::MissingMachine, .machine = machine.id});
  }
}

}  // namespace tacet
