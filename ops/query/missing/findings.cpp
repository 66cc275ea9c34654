#include "ops/query/missing/findings.h"

#include "ops/query/ledger_clock.h"
#include "ops/query/scope.h"
#include "ops/query/store_access.h"
#include "ops/team/arrival.h"
#include "ops/team/ledger_files.h"
#include "ops/team/replica.h"
#include "ops/team/replica_check.h"

namespace tacet {
namespace {

/// How long a shell call may have gone on after the last record of its session.
constexpr Count kLastCallMs = 600'000;
/// A hook writes to a log, and lists it, within this time of making it.
constexpr Count kOpeningMs = 60'000;

/// A turn is sealed when it ends, so a session may have gone on after the last that is known of it.
Timestamp withLastTurn(Timestamp lastKnown) {
  return {lastKnown.ms + kDayMs};
}

bool hidesCalls(GapReason reason) {
  return reason <= GapReason::TornTail || reason == GapReason::EventUnread;
}

/// A reason that is not listed does, so that a new one fails closed.
bool hidesChanges(GapReason reason, bool imported) {
  if (reason == GapReason::TranscriptLineUnread) return imported;
  constexpr std::array kHarmless{GapReason::FileUnread,     GapReason::InventoryTooLong,
                                 GapReason::HistoryUnknown, GapReason::ForkUnresolved,
                                 GapReason::SessionKeyLost, GapReason::LinkKeyLost};
  return !isRoutine(reason) && std::ranges::count(kHarmless, reason) == 0;
}

DoubtScope scopeOfMachine(const std::optional<Provenance>& from) {
  DoubtScope scope;
  if (from && from->actor) scope.actors = {*from->actor};
  return scope;
}

bool isMisdated(const LogClaim& claim) {
  const auto last = std::max(claim.listedAt, claim.sealedAt);
  return claim.misdated || (last && isAhead(*last, Timestamp::now()));
}

/// A wrong clock rules out no time. Pruning is refused while the clock is wrong, so its own time holds.
void openPeriod(Doubt& doubt) {
  doubt.scope.since = doubt.lastActiveAt = std::nullopt;
  doubt.scope.until = doubt.cause == MissingCause::Pruned ? doubt.erasedAt : std::nullopt;
}

Closure closureBy(const auto& act, Timestamp at) {
  return {act.actorId, act.reason, at};
}

/// By its record if that has the period, and else by when the ledger listed and sealed it.
void scopeErasure(Doubt& doubt, const LogClaim& order, const LogClaim& history) {
  const bool pruned = order.erasure == ErasureCause::Retention;
  doubt.cause = pruned ? MissingCause::Pruned : MissingCause::Erased;
  doubt.records = 0;
  doubt.erasedAt = order.erasedAt;
  doubt.scope.since = order.activeFrom ? order.activeFrom : history.listedAt;
  doubt.scope.until = order.activeUntil ? order.activeUntil : order.erasedAt;
  doubt.lastActiveAt = order.activeUntil;
  if (!history.sealedAt) return;
  // A server drops what a machine goes on to record in an erased session.
  if (history.sealedAt > order.erasedAt) {
    doubt.scope.until = withLastTurn(*history.sealedAt);
    doubt.lastActiveAt.reset();
    doubt.subject += " " + std::to_string(history.sealed);
    if (pruned && !isMisdated(history)) doubt.cause = MissingCause::Dropped;
  } else if (!order.activeUntil) {
    doubt.scope.until =
        std::min(doubt.scope.until, {pruned ? *history.sealedAt : withLastTurn(*history.sealedAt)});
  }
}

std::optional<Record> actNamed(const std::map<std::string, std::string>& acts, const std::string& name) {
  const auto found = acts.find(name);
  return found == acts.end() ? std::nullopt : decodeRecord(found->second);
}

class DoubtFinder {
 public:
  DoubtFinder(Index& index, const Filter& filter, const Reliance& reliance)
      : index_(index), filter_(filter), reliance_(reliance) {}

  std::vector<Doubt> run() {
    if (!wasEverUsed(index_.layout()))
      return {{.cause = MissingCause::NoStore, .subject = index_.layout().root()}};
    const std::vector<HeldLog> suspects = index_.suspectLogs(filter_);
    const std::vector<LogClaim> claims = index_.claimsWithoutLogs(sessionAsked());
    for (const HeldLog& log : index_.logsUnderOtherKeys(filter_, reliance_.linkKeyIds, reliance_.digests))
      add(MissingCause::OtherLinkKey, log);
    findInWhatIsReliedOn();
    for (const HeldLog& log : index_.repeatingLogs(filter_)) add(MissingCause::Repeated, log);
    for (const SessionFile& file : index_.emptyLogs()) findUnopened(file, claims);

    bool serves = pathExists(index_.layout().witnessKey()) || !index_.acts(ServerOperated::kAction).empty();
    const auto descriptions = index_.acts(MachineDescribed::kAction);
    // Last, since they point into the index.
    ledgers_ = index_.ledgers();
    for (const HeldLog& log : suspects) compare(log);
    findAbsentLogs(claims);
    for (const std::size_t place : undated_) {
      if (found_[place].cause != MissingCause::Misdated) openPeriod(found_[place]);
    }
    checkOwners(descriptions);
    if (filter_.log) return std::move(found_);
    for (const auto& [store, ledger] : ledgers_) {
      checkLedger(ledger);
      for (const LedgerNote& note : ledger.notes) addNoted(*ledger.source, note);
      // A server that lost its whole folder while it ran has nothing else to show what it is.
      serves =
          serves || std::ranges::count(ledger.notes, MissingCause::ServerRestored, &LedgerNote::cause) > 0;
    }
    if (serves) checkServer();
    return std::move(found_);
  }

 private:
  void findInWhatIsReliedOn() {
    if (reliance_.onCalls || reliance_.onChanges) {
      std::set<GapReason> reasons;
      for (const std::string_view name : kNames<GapReason>) {
        if (const auto reason = enumNamed<GapReason>(name); reason && matters(*reason, true))
          reasons.insert(*reason);
      }
      for (const HeldLog& log : index_.logsWithGaps(filter_, reasons)) findGaps(log);
    }
    if (reliance_.onChanges) {
      for (const HeldLog& log : index_.logsMarked(filter_, Mark::Unscanned)) findUnscanned(log);
    }
    if (reliance_.onReasons) {
      for (const HeldLog& log : index_.logsMarked(filter_, Mark::BeforeReasons))
        add(MissingCause::BeforeReasons, log);
    }
    if (reliance_.onDates) {
      for (const HeldLog& log : index_.misdatedLogs(filter_)) findMisdated(log);
    }
  }

  std::optional<Identifier> sessionAsked() const {
    if (!filter_.log) return std::nullopt;
    const std::string_view name = lastPartOf(*filter_.log);
    return Identifier::parse(name.substr(0, name.rfind('.'))).value_or(Identifier());
  }

  const LedgerSource* sourceOf(const std::string& store) const {
    const auto found = ledgers_.find(store);
    return found == ledgers_.end() ? nullptr : found->second.source;
  }

  /// Whether what the ledger's record `seq` vouches for may simply not have arrived yet.
  static bool mayBeOnItsWay(const LedgerSource& source, Count seq) {
    return source.delivered && (seq == 0 || seq > source.signedSize);
  }

  Doubt& add(MissingCause cause, const HeldLog& log, Count records = 0) {
    DoubtScope scope{log.startedAt, log.lastSeenAt, log.runtime, log.actors, log.repositories, log.rootTags};
    scope.actors.erase(Identifier());
    for (const auto& [kind, key] : log.keys) {
      if (reliance_.linkKeyIds.contains(key)) continue;
      (kind == Mark::ActorKey ? scope.actorsUnmatchable : scope.repositoriesUnmatchable) = true;
    }
    // What is not known of a session that began outside any repository may have been in any.
    if (!log.startedInRepository && cause != MissingCause::OtherLinkKey) scope.repositories.clear();
    if (log.claim && isMisdated(*log.claim)) undated_.push_back(found_.size());
    return found_.emplace_back(
        Doubt{cause, log.file.from, std::to_string(log.key), records, std::move(scope), true, log.file.id});
  }

  /// For records that could be from any time in the session.
  Doubt& addLoss(MissingCause cause, const HeldLog& log, Count records) {
    Doubt& doubt = add(cause, log, records);
    const auto listedAt = log.claim ? log.claim->listedAt : std::nullopt;
    const auto sealedAt = log.claim ? log.claim->sealedAt : std::nullopt;
    doubt.scope.since = std::min(log.startedAt, listedAt.value_or(Timestamp{log.startedAt.ms - kDayMs}));
    doubt.scope.until = withLastTurn(std::max(log.lastSeenAt, sealedAt.value_or(log.lastSeenAt)));
    if (log.records == 0) doubt.scope.since = doubt.scope.until = std::nullopt;
    return doubt;
  }

  void findUnscanned(const HeldLog& log) {
    const UnscannedCalls& calls = log.unscanned;
    Doubt& doubt = add(MissingCause::Unscanned, log);
    doubt.subject += " " + std::to_string(calls.lastSeq);
    doubt.scope.since = calls.since;
    doubt.scope.until = Timestamp{calls.until.ms + kLastCallMs};
  }

  void findMisdated(const HeldLog& log) {
    const bool chosen = log.lastSeenAt >= filter_.since && (!filter_.until || log.startedAt < filter_.until);
    if (chosen && (filter_.since || filter_.until)) return;
    const auto [clock, isNew] = clocks_.try_emplace(storeKeyOf(log.file.from));
    if (isNew) clock->second = clockHistoryOf(storeOf(index_.layout(), log.file));
    const auto redated = clock->second.redated.find(log.file.id);
    if (redated == clock->second.redated.end()) return;
    Doubt& doubt = add(MissingCause::Misdated, log);
    doubt.scope.since.reset();
    doubt.scope.until = redated->second;
  }

  /// On a full disk the hook can make a log, and neither write to it nor list it.
  void findUnopened(const SessionFile& file, const std::vector<LogClaim>& claims) {
    const auto madeAt = arrivalOf(file.path);
    const auto lists = [&file, key = keyOfName(file.id)](const LogClaim& claim) {
      return claim.session == key && claim.store == storeKeyOf(file.from);
    };
    if (!madeAt || madeAt->ms + kOpeningMs > Timestamp::now().ms ||
        filter_.log.value_or(file.path) != file.path || std::ranges::any_of(claims, lists)) {
      return;
    }
    Doubt doubt{MissingCause::Unrecorded,  file.from, file.id.text(), 1,
                scopeOfMachine(file.from), false,     file.id};
    doubt.scope.since = madeAt;
    doubt.scope.until = withLastTurn(*madeAt);
    found_.push_back(std::move(doubt));
  }

  void addNoted(const LedgerSource& source, const LedgerNote& note) {
    Doubt doubt{note.cause, source.from, "ledger " + std::to_string(note.seq), note.sessions,
                scopeOfMachine(source.from)};
    doubt.scope.since = note.since;
    doubt.scope.until = note.until;
    doubt.gap = note.gap;
    // A torn line of a ledger is written again, and a lost key hides no event.
    if (note.gap && (!(reliance_.onCalls || reliance_.onChanges) || !hidesCalls(*note.gap) ||
                     note.gap == GapReason::TornTail))
      return;
    if (note.cause == MissingCause::ServerRestored) {
      const auto record = decodeRecord(note.closingLine);
      // Until then, `checkServer` finds it.
      if (!record || record->as<RestoreAcknowledged>() == nullptr) return;
      doubt.closed = closureBy(*record->as<RestoreAcknowledged>(), record->at);
      // What was delivered just after the backup was recorded before it.
      if (note.since) doubt.scope.since = Timestamp{note.since->ms - kDayMs};
    }
    found_.push_back(std::move(doubt));
  }

  bool matters(GapReason reason, bool imported) const {
    return (reliance_.onCalls && hidesCalls(reason)) ||
           (reliance_.onChanges && hidesChanges(reason, imported));
  }

  void findGaps(const HeldLog& log) {
    for (const GapReason reason : log.gapReasons) {
      if (!matters(reason, log.imported)) continue;
      Doubt& doubt = add(MissingCause::Gap, log);
      doubt.gap = reason;
      doubt.subject += " " + std::string(nameOf(reason)) + " " + std::to_string(log.gaps);
      if (reason == GapReason::WorkNotFollowed) doubt.scope.repositories.clear();
      if (reason == GapReason::StartNotSeen) doubt.scope.since = Timestamp{log.startedAt.ms - kDayMs};
    }
  }

  void compare(const HeldLog& log) {
    const LedgerSource* source = sourceOf(storeKeyOf(log.file.from));
    if (source == nullptr) return;
    const LogClaim claim = log.claim.value_or(LogClaim());
    const Count lacking = std::max(log.lastSeq, claim.sealed) - log.records - log.unread;
    if (log.unread > 0) addLoss(MissingCause::Unreadable, log, log.unread);
    if (claim.erasure && source->delivered && (lacking > 0 || claim.activeUntil > log.lastSeenAt)) {
      // Its machine erased it before all of it was sent.
      scopeErasure(addLoss(MissingCause::Erased, log, 0), claim, claim);
    } else if (lacking > 0) {
      const bool awaited =
          mayBeOnItsWay(*source, claim.lastSealSeq) || (source->delivered && log.lastSeq > claim.sealed);
      addLoss(awaited ? MissingCause::Undelivered : MissingCause::Cut, log, lacking);
    }
    const bool unlikeItsSeal = claim.refused || (log.lastSeq == claim.sealed && log.head != claim.head);
    if (log.brokenLinks > 0 || (unlikeItsSeal && lacking <= 0 && log.unread == 0)) {
      Doubt& doubt = addLoss(MissingCause::Edited, log, 0);
      doubt.subject += " " + std::to_string(log.brokenLinks);
      // Whatever it says of its person, place or time may be what was changed.
      doubt.scope.repositories.clear();
      doubt.scope.runtime.reset();
      doubt.scope.actors = scopeOfMachine(log.file.from).actors;
    }
  }

  /// The claims on one log are together, with the store's own first: a server's erasure of a machine's log.
  void findAbsentLogs(const std::vector<LogClaim>& claims) {
    const LogClaim* order = nullptr;
    for (auto claim = claims.begin(); claim != claims.end(); ++claim) {
      if (order != nullptr && order->log != claim->log) order = nullptr;
      if (claim->store.empty() && claim->erasure) {
        order = &*claim;
        if (std::next(claim) != claims.end() && std::next(claim)->log == claim->log) continue;
      }
      if (const LedgerSource* source = sourceOf(claim->store); source != nullptr && isAsked(*source))
        addAbsent(*source, *claim, order != nullptr ? *order : *claim);
    }
  }

  bool isAsked(const LedgerSource& source) const {
    return !filter_.log || filter_.log->starts_with(source.layout.sessions() + "/");
  }

  void addAbsent(const LedgerSource& source, const LogClaim& claim, const LogClaim& order) {
    if (isMisdated(claim)) undated_.push_back(found_.size());
    Doubt& doubt = found_.emplace_back(
        Doubt{mayBeOnItsWay(source, claim.firstSealSeq) ? MissingCause::Undelivered : MissingCause::Deleted,
              source.from, std::to_string(claim.log), std::max<Count>(claim.sealed, 1),
              scopeOfMachine(source.from)});
    doubt.namedAt = claim.namedAt;
    doubt.scope.since = claim.listedAt;
    if (const auto last = std::max(claim.listedAt, claim.sealedAt)) doubt.scope.until = withLastTurn(*last);
    if (order.erasure) scopeErasure(doubt, order, claim);
  }

  void checkLedger(const LedgerExtent& ledger) {
    const LedgerSource& source = *ledger.source;
    std::vector<LedgerFlaw> flaws = ledger.flaws;
    if (ledger.id && !source.origin.empty() && source.origin != originOf(*ledger.id)) {
      flaws.push_back({1, source.signedSize, true});
    } else if (ledger.lastSeq < source.signedSize) {
      flaws.push_back({ledger.lastSeq + 1, source.signedSize, false, ledger.lastAt});
    } else if (ledger.lastSeq == 0 && shouldHaveLedger(source)) {
      flaws.push_back({1, 1});
    }
    for (const LedgerFlaw& flaw : flaws) {
      const bool awaited = !flaw.damaged && mayBeOnItsWay(source, flaw.first);
      Doubt doubt{awaited ? MissingCause::Undelivered : MissingCause::LedgerDamaged, source.from,
                  "ledger " + std::to_string(flaw.first), awaited ? flaw.last - flaw.first + 1 : 0,
                  scopeOfMachine(source.from)};
      // A lost seal is for a turn that began before it.
      if (flaw.since) doubt.scope.since = Timestamp{flaw.since->ms - kDayMs};
      if (flaw.until) doubt.scope.until = withLastTurn(*flaw.until);
      found_.push_back(std::move(doubt));
    }
  }

  /// A session's first record is written just before the ledger lists it.
  static bool shouldHaveLedger(const LedgerSource& source) {
    if (stampOf(source.layout.ledger().c_str()) != source.stamp) return false;
    if (source.delivered || source.layout.isServers()) return true;
    return std::ranges::any_of(source.layout.listSessions(), [](const SessionFile& session) {
      const auto file = File::openToRead(session.path);
      const auto last = file ? lastRecord(LineReader(*file)) : std::nullopt;
      return last && last->seq > 1;
    });
  }

  /// The index reads a ledger that has grown only from where it left off, while each machine's person is read
  /// anew. If the two differ, that record was changed after the index had checked its link.
  void checkOwners(const std::map<std::string, std::string>& descriptions) {
    for (const auto& [store, ledger] : ledgers_) {
      const auto& from = ledger.source->from;
      const auto record = from && isAsked(*ledger.source) ? actNamed(descriptions, store) : std::nullopt;
      const auto* described = record ? record->as<MachineDescribed>() : nullptr;
      if (described != nullptr && described->subjectId != from->actor)
        found_.push_back({.cause = MissingCause::LedgerDamaged, .subject = "owner of " + store});
    }
  }

  void checkServer() {
    const auto shared = ServerState::shared(index_.layout());
    const ServerState& server = *shared;
    if (const auto& restores = server.facts().restores; !restores.empty())
      found_.push_back({.cause = MissingCause::ServerRestored, .subject = restores.front().head.text()});
    for (const auto& [store, ledger] : ledgers_) {
      const auto& from = ledger.source->from;
      const auto machine = from ? server.described(from->tenant, from->machine) : std::nullopt;
      if (!machine) continue;
      const ListedMachine* listed = server.machine(machine->tenant, machine->id);
      const Count cosigned = cosignedSizeOf(*listed);
      for (const ListedMachine::Loss& loss : listed->givenUp) {
        Doubt& doubt = addPutBack(ledger, "given up " + std::to_string(loss.cosignedSize));
        doubt.scope.until = loss.retirement.at;
        doubt.closed = closureBy(loss.retirement.act, loss.retirement.at);
      }
      // The checkpoint is read again, since it may have been cosigned after the index saw it.
      const bool behind = ledger.source->signedSize < cosigned && isBehindLedger(*machine, server);
      if (behind || listed->unconfirmed())
        addPutBack(ledger, std::to_string(server.facts().generation) + " " + std::to_string(cosigned));
    }
    for (const Machine& machine : missingMachines(server)) {
      const Provenance from = machine.provenance();
      const Count cosigned = cosignedSizeOf(*server.machine(machine.tenant, machine.id));
      found_.push_back({MissingCause::MachineGone, from, std::to_string(cosigned), 0, scopeOfMachine(from)});
    }
  }

  static Count cosignedSizeOf(const ListedMachine& machine) {
    return machine.cosigned ? machine.cosigned->size : 0;
  }

  Doubt& addPutBack(const LedgerExtent& ledger, std::string subject) {
    const auto& from = ledger.source->from;
    Doubt doubt{MissingCause::PutBack, from, std::move(subject), 0, scopeOfMachine(from)};
    if (ledger.lastAt && !isAhead(*ledger.lastAt, Timestamp::now()))
      doubt.scope.since = Timestamp{ledger.lastAt->ms - kDayMs};
    return found_.emplace_back(std::move(doubt));
  }

  Index& index_;
  const Filter& filter_;
  const Reliance& reliance_;
  std::map<std::string, LedgerExtent, std::less<>> ledgers_;
  std::map<std::string, ClockHistory> clocks_;
  std::vector<Doubt> found_;
  std::vector<std::size_t>
      undated_;  ///< The places in `found_` of those whose times come from a wrong clock.
};

}  // namespace

Identifier Doubt::id() const {
  constexpr std::size_t kDigits = 12;
  const std::string facts =
      std::string(nameOf(cause)) + " " + storeKeyOf(from) + " " + subject + " " + std::to_string(records);
  return Identifier::of("d_" + sha256(facts).text().substr(0, kDigits));
}

std::vector<Doubt> findDoubts(Index& index, const Filter& filter, const Reliance& reliance) {
  std::vector<Doubt> doubts = DoubtFinder(index, filter, reliance).run();
  std::erase_if(doubts, [](const Doubt& doubt) { return doubt.from && !isInScope(doubt.from); });
  return doubts;
}

void noteClosures(Index& index, std::vector<Doubt>& doubts) {
  if (doubts.empty()) return;
  const auto closures = index.acts(DoubtClosed::kAction);
  const auto machines = index.acts(ServerOperated::kAction);
  for (Doubt& doubt : doubts) {
    // Retiring a machine says that it will deliver no more.
    const bool awaited = doubt.cause == MissingCause::Undelivered;
    auto act = closures.empty() ? std::nullopt : actNamed(closures, doubt.id().text());
    if (!act && awaited) act = actNamed(machines, storeKeyOf(doubt.from));
    if (!act) continue;
    if (const auto* closed = act->as<DoubtClosed>()) doubt.closed = closureBy(*closed, act->at);
    if (const auto* retired = act->as<ServerOperated>();
        retired != nullptr && retired->act == ServerAct::MachineRetired) {
      doubt.closed = closureBy(*retired, act->at);
    }
  }
}

void nameSessions(const Layout& layout, std::vector<Doubt>& doubts, Count mostPruned) {
  std::optional<File> ledger;
  for (Doubt& doubt : doubts) {
    if (!doubt.namedAt || (doubt.cause == MissingCause::Pruned && mostPruned-- <= 0)) continue;
    const std::string path = storeOf(layout, {.from = doubt.from}).ledger();
    if (!ledger || ledger->path() != path) ledger = File::openToRead(path);
    if (ledger) doubt.session = LogClaim::sessionAt(*ledger, *doubt.namedAt);
  }
}

}  // namespace tacet
